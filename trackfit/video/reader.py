"""A local video file, with frames by exact number and each frame's own timestamp."""

import math
import os
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from trackfit.errors import InputError
from trackfit.video.display import Display
from trackfit.video.frame import Frame, Pixels, Planes

LARGEST_SIDE = 8192

# Containers that hold their own pictures. Playlists and the like name other files and hosts, so they are left out.
_CONTAINERS = "mov,matroska,avi,gif,apng,mpegts,mpeg,flv,asf,ogg,ivf,nut,mxf,dv,h264,hevc,m4v,yuv4mpegpipe"
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
_ADVICE = "trackfit reads MP4, MOV, MKV, WebM, AVI and GIF."

# Going backwards, a stretch is decoded forwards and kept: in memory if it is short, or else in a temporary file.
_STRETCH_BYTES = 2**30
_STRETCH_BYTES_IN_MEMORY = 100 * 2**20
_DECODER_THREADS = min(max(os.cpu_count() or 1, 6), 16)
"""Each holds one frame. With several in hand, even two cores go on decoding while a frame is looked at."""
_LEAST_HASTY_STRIDE = 4
"""Encoders seldom put more than three frames that no other depends on in a row."""


class Video:
    """Frames count from 0 in display order. Nothing stays open between calls, so threads may share one."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.time_error = 0.0
        """The relative uncertainty of the file's clock, one standard deviation."""
        self.notes: tuple[str, ...] = ()
        """What the file's clock is based on and what is wrong with the file, as plain sentences."""
        self._check_file(os.fspath(path))
        with self._open() as (container, stream):
            self._check_size(stream.codec_context.width, stream.codec_context.height)
            self.codec = stream.codec_context.name
            self._index(container, stream)
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
        with closing(self._pictures(0, threads=False)) as pictures:
            first_number, first = next(pictures, (0, None))
        if first is None:
            raise InputError(f"{self.path} has no frame that can be decoded. Record or export it again.")
        self._display = Display(first, pixel_aspect)
        self.width, self.height = self._display.size
        self._check_size(self.width, self.height)
        self._first = self._frame(first_number, partial(self._display.planes, first))
        self._frame_bytes = sum(plane.size for plane in self._first.planes)

    def __len__(self) -> int:
        return len(self.times)

    @property
    def fps(self) -> float:
        """The mean frame rate, from the timestamps."""
        duration = self.times[-1] - self.times[0]
        return float((len(self) - 1) / duration) if duration else 1.0

    def frames(self, first: int = 0, last: int | None = None) -> Generator[Frame]:
        """The frames from `first` to `last`, both included, but for any that cannot be decoded."""
        last = len(self) - 1 if last is None else last
        if first > last:
            return
        for number, picture in self._pictures(first, threads=True):
            if first <= number <= last:
                yield self._frame(number, partial(self._display.planes, picture))
            if number >= last:
                return

    def glances(self, first: int, last: int, stride: int) -> Generator[Frame]:
        """About one frame in every `stride`. If that is few, only those that others depend on are decoded."""
        due = first
        is_hasty = stride >= _LEAST_HASTY_STRIDE and self._numbered_by_stamp
        for number, picture in self._pictures(first, threads=True, only_references=is_hasty):
            if number > last:
                return
            if number >= due - is_hasty and number >= first:
                due = number + stride
                yield self._frame(number, partial(self._display.planes, picture))

    def frames_backwards(self, last: int, first: int = 0) -> Generator[Frame]:
        """The frames from `last` down to `first`."""
        longest = max(_STRETCH_BYTES // self._frame_bytes, 1)
        while last >= first:
            start = max(first, last - longest + 1, self._key_frame_before(last))
            if (last - start + 1) * self._frame_bytes <= _STRETCH_BYTES_IN_MEMORY:
                yield from reversed(list(self.frames(start, last)))
            else:
                yield from self._reversed_on_disk(self.frames(start, last))
            last = start - 1

    def _reversed_on_disk(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        with tempfile.TemporaryFile() as store:
            kept = []
            for frame in frames:
                kept.append((frame.number, store.tell(), [plane.shape for plane in frame.planes]))
                for plane in frame.planes:
                    store.write(np.ascontiguousarray(plane).data)
            for number, offset, shapes in reversed(kept):
                store.seek(offset)
                planes = [np.frombuffer(store.read(h * w), np.uint8).reshape(h, w) for h, w in shapes]
                yield self._frame(number, partial(tuple, planes))

    def _frame(self, number: int, planes: Callable[[], Planes]) -> Frame:
        return Frame(number, float(self.times[number]), self._display.size, self._display.to_rgb, planes)

    def frame(self, number: int) -> Frame:
        if not 0 <= number < len(self):
            raise InputError(f"{self.path} has frames 0 to {len(self) - 1}, and no frame {number}.")
        if number == self._first.number:
            return self._first
        for frame in self.frames(number, number):
            return frame
        raise InputError(f"{self.path}: frame {number} is damaged and cannot be decoded. Choose another frame.")

    def picture(self, number: int) -> Pixels:
        """One frame as displayed: (height, width, 3) RGB."""
        return self.frame(number).rgb()

    def _check_file(self, as_typed: str) -> None:
        if not self.path.exists():
            if "://" in as_typed:
                raise InputError(
                    f"{as_typed} is a web address, and trackfit opens only local files. Download it first."
                )
            raise InputError(f"{self.path} does not exist. Check the name and the folder.")
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a regular file. Give the name of a video file.")
        if not self.path.stat().st_size:
            raise InputError(f"{self.path} is empty (0 bytes). Record or copy it again.")

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > LARGEST_SIDE:
            raise InputError(
                f"{self.path} is {width} x {height} px, and the limit is {LARGEST_SIDE} px a side. Scale it down first."
            )

    @contextmanager
    def _open(self, is_known: bool = False) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        # Opening decodes some frames to learn about the stream, which is needed only once.
        probing = {"skip_frame": "all"} if is_known else {}
        try:
            # With "file:" in front, a colon in the name is not taken for a protocol.
            container = av.open(f"file:{self.path}", container_options=_OPTIONS, options=probing)
        except PermissionError:
            raise InputError(f"{self.path} may not be read. Check its permissions.") from None
        except av.FFmpegError:
            raise InputError(
                f"{self.path} is not a video, or its recording was cut off before its index was written. {_ADVICE}"
            ) from None
        with container:
            cover = av.stream.Disposition.attached_pic
            streams = [stream for stream in container.streams.video if not stream.disposition & cover]
            if not streams or streams[0].codec_context is None:
                raise InputError(f"{self.path} holds no video that can be decoded. {_ADVICE}")
            yield container, streams[0]

    def _index(self, container: InputContainer, stream: av.VideoStream) -> None:
        """List the frames from the packets, without decoding: headers misstate both their rate and their count."""
        packets = [
            (packet.pts, packet.is_keyframe, packet.is_discard) for packet in _packets(container, stream) if packet.size
        ]
        stamps = [pts for pts, _, hidden in packets if not hidden]
        known = [pts for pts in stamps if pts is not None]
        self.has_timestamps = len(set(known)) == len(stamps)
        self._stamps = np.sort(known) if self.has_timestamps else np.arange(len(stamps))
        rate = 1 / stream.time_base if self.has_timestamps and stream.time_base else stream.guessed_rate
        self.times = self._stamps / float(rate or 25)
        """Seconds on the file's own clock, for each frame."""
        # AVI stamps packets in the order of decoding, so reordered frames can only be counted.
        self._numbered_by_stamp = self.has_timestamps and not (
            container.format.name == "avi" and stream.codec_context.has_b_frames
        )
        keys = [pts or 0 for pts, is_key, _ in packets if is_key and self._numbered_by_stamp]
        self._key_frames = np.unique([0, *np.searchsorted(self._stamps, keys)]).astype(int)
        longest = float(np.diff(self.times).max(initial=0))
        end = float(self.times[-1]) if stamps else 0.0
        self.is_cut_off = len(self) > 1 and _promised_seconds(container, stream) > end + 2 * longest + 0.05
        """Whether the header promises more than the file holds."""

    def _key_frame_before(self, number: int) -> int:
        return int(self._key_frames[np.searchsorted(self._key_frames, number, side="right") - 1])

    def _pictures(
        self, first: int, threads: bool, only_references: bool = False
    ) -> Generator[tuple[int, av.VideoFrame]]:
        """Numbered pictures, from the key frame before `first` on."""
        key = self._key_frame_before(first)
        with self._open(is_known=self._numbered_by_stamp) as (container, stream):
            stream.codec_context.thread_type = "AUTO" if threads else "NONE"
            stream.codec_context.thread_count = _DECODER_THREADS if threads else 1
            if key:
                # Some containers seek by the time of decoding, which is a little earlier, and then land after it.
                earlier = self._key_frame_before(key - 1) if container.format.name.startswith("mpeg") else key
                container.seek(int(self._stamps[earlier]), stream=stream)
            previous = -1
            wanted_from = math.inf if only_references else self._stamps[first] if first else -math.inf
            for picture in _decode(container, stream, wanted_from if self._numbered_by_stamp else -math.inf):
                number = previous + 1
                if self._numbered_by_stamp and picture.pts is not None:
                    number = int(self._stamps.searchsorted(picture.pts))
                if previous < number < len(self):
                    previous = number
                    yield number, picture


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A recording that was cut off gives what it has.
        yield from container.demux(stream)


def _decode(container: InputContainer, stream: av.VideoStream, wanted_from: float) -> Iterator[av.VideoFrame]:
    """Before the stamp `wanted_from`, only the pictures that others depend on."""
    for packet in _packets(container, stream):
        is_early = packet.pts is not None and packet.pts < wanted_from
        stream.codec_context.skip_frame = "NONREF" if is_early else "DEFAULT"
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.decode(None)


def _promised_seconds(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0
