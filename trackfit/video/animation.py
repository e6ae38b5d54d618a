"""Write pictures as an MP4 or a GIF."""

import itertools
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph

from trackfit.errors import InputError, UsageError
from trackfit.output import PathLike, atomic_file
from trackfit.video.frame import Pixels

_MARK = "Drawn by trackfit"
_GIF_MARK = b"\x21\xfe" + bytes([len(_MARK)]) + _MARK.encode() + b"\x00"  # A comment block.
_FASTEST_GIF = 50  # Browsers slow down any GIF that is faster.


def check_animation_name(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".mp4", ".gif"):
        raise UsageError(f"{path}: an animation's name must end in .mp4 or .gif.")


def write_animation(path: PathLike, pictures: Iterable[Pixels], fps: float, *, inputs: Iterable[PathLike] = ()) -> None:
    """Encode (height, width, 3) RGB pictures one at a time. This replaces only an animation that trackfit wrote."""
    check_animation_name(path)
    with atomic_file(path, inputs=inputs, is_ours=_is_ours) as staged:
        remaining = iter(pictures)
        first = next(remaining, None)
        if first is None:
            raise InputError(f"{path} was not written: there are no frames to put in it.")
        write = _write_gif if staged.suffix.lower() == ".gif" else _write_mp4
        write(staged, itertools.chain([first], remaining), first.shape[1::-1], Fraction(fps).limit_denominator(1001))


def _write_mp4(path: Path, pictures: Iterable[Pixels], size: tuple[int, ...], rate: Fraction) -> None:
    with av.open(f"file:{path}", "w", format="mp4", container_options={"movflags": "faststart"}) as container:
        container.metadata["comment"] = _MARK
        stream = container.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast"})
        width, height = size
        codec = stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2  # H.264 needs even sides.
        codec.colorspace = 6  # SMPTE 170M, which is what the conversion from RGB uses.
        codec.thread_type = "AUTO"
        for picture in pictures:
            even = np.pad(picture, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(even, "rgb24")))
        container.mux(stream.encode())


def _write_gif(path: Path, pictures: Iterable[Pixels], size: tuple[int, ...], rate: Fraction) -> None:
    stride = -(-rate // _FASTEST_GIF)
    rate /= stride
    graph = Graph()
    source = graph.add_buffer(width=size[0], height=size[1], format=av.VideoFormat("rgb24"), time_base=1 / rate)
    split, count = graph.add("split"), graph.add("palettegen", "stats_mode=single:reserve_transparent=0")
    paint, sink = graph.add("paletteuse", "new=1:dither=none"), graph.add("buffersink")
    source.link_to(split)
    split.link_to(paint, 0, 0)
    split.link_to(count, 1, 0)
    count.link_to(paint, 0, 1)
    paint.link_to(sink)
    graph.configure()
    with av.open(f"file:{path}", "w", format="gif") as container:
        stream = container.add_stream("gif", rate)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = size[0], size[1], "pal8"
        for number, picture in enumerate(itertools.islice(pictures, 0, None, stride)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = number, 1 / rate
            graph.vpush(frame)
            container.mux(stream.encode(graph.vpull()))
        container.mux(stream.encode())
    data = path.read_bytes()
    after_palette = 13 + (6 << (data[10] & 7) if data[10] & 0x80 else 0)
    path.write_bytes(data[:after_palette] + _GIF_MARK + data[after_palette:])


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        if path.suffix.lower() == ".gif":
            return _GIF_MARK in file.read(1024)
        try:
            with av.open(file, "r", format="mp4") as container:
                return container.metadata.get("comment") == _MARK
        except av.FFmpegError:
            return False
