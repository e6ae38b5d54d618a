"""A local video file, with frames by exact number and each frame's own timestamp."""

import math
import os
import tempfile
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from trackfit.errors import InputError
from trackfit.text import counted
from trackfit.video.display import Display
from trackfit.video.frame import Frame, Pixels, Planes
from trackfit.video.timing import real_timing

LARGEST_SIDE = 8192

# Containers that hold their own pictures. Playlists and the like name other files and hosts, so they are left out.
_CONTAINERS = "mov,matroska,avi,gif,apng,mpegts,mpeg,flv,asf,ogg,ivf,nut,mxf,dv,h264,hevc,m4v,yuv4mpegpipe"
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
_ADVICE = "trackfit reads MP4, MOV, MKV, WebM, AVI and GIF."

# Going backwards, a stretch is decoded forwards and kept: in memory if it is short, or else in a temporary file.
_STRETCH_BYTES = 2**30
_SPARE_BYTES, _SPARE_BYTES_IF_LONG, _LONG = 160 * 2**20, 32 * 2**20, 3000
"""For frames in memory. A clip of more frames needs it for what is seen in them, and gains little from keeping any."""
_FEWEST_THREADS = min((os.cpu_count() or 1) + 1, 6)
_MOST_IN_HAND = 8
"""Frames being decoded, and as many that wait. With several, even two cores go on while a frame is looked at."""
_LEAST_HASTY_STRIDE = 4
"""Encoders seldom put more than three frames that no other depends on in a row."""
_SKIPPING_DECODERS = ("h264", "hevc")
"""These heed `skip_frame` for each packet. Others, such as AV1's, read it only when they open."""

type _Numbered = tuple[int, av.VideoFrame]


class _Packet(NamedTuple):
    stamp: int | None
    duration: int
    is_key: bool
    is_hidden: bool


class Video:
    """Frames count from 0 in display order. Nothing stays open between calls, so threads may share one."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._check_file(os.fspath(path))
        self._damaged: set[int] = set()
        with self._open() as container:
            stream, packets = self._longest_stream(container)
            self._check_size(stream.codec_context.width, stream.codec_context.height)
            self.codec, self._stream_index = stream.codec_context.name, stream.index
            self._index(container, stream, packets)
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

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the file's clock, and any damage in the frames decoded so far, as plain sentences."""
        if not (damaged := sorted(self._damaged)):
            return self._timing_notes
        damage = (
            f"The file is damaged at {counted(len(damaged), 'frame')}, first at frame {damaged[0]}. "
            "Pictures just after the damage may be missing or smeared."
        )
        return (*self._timing_notes, damage)

    def frames(self, first: int = 0, last: int | None = None) -> Generator[Frame]:
        """The frames from `first` to `last`, both included, but for any that are damaged or have no own time."""
        last = len(self) - 1 if last is None else last
        if first > last:
            return
        for number, picture in self._pictures(first, threads=True):
            if first <= number <= last:
                yield self._frame(number, partial(self._display.planes, picture))
            if number >= last:
                return

    def glances(self, first: int, last: int, stride: int) -> Generator[Frame]:
        """About one frame in every `stride`. If that is few, only those that others depend on are decoded, roughly."""
        due = first
        is_hasty = stride >= _LEAST_HASTY_STRIDE and self._can_skip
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
            if self.fits_in_memory(last - start + 1):
                yield from reversed(list(self.frames(start, last)))
            else:
                yield from self._reversed_on_disk(self.frames(start, last))
            last = start - 1

    def ahead(self, frames: Generator[Frame]) -> Generator[Frame]:
        """The same frames, from a thread that keeps the decoder busy while they are looked at."""
        count = self._frames_in_hand
        with closing(frames), ThreadPoolExecutor(1) as reader:
            coming = reader.submit(list, islice(frames, count))
            while batch := coming.result():
                coming = reader.submit(list, islice(frames, count))
                yield from batch

    def fits_in_memory(self, count: int) -> bool:
        """Whether this many frames are few enough to keep."""
        return count * self._frame_bytes <= self._spare_bytes

    @property
    def _spare_bytes(self) -> int:
        return _SPARE_BYTES if len(self) <= _LONG else _SPARE_BYTES_IF_LONG

    @property
    def _frames_in_hand(self) -> int:
        return min(max(self._spare_bytes // _MOST_IN_HAND // self._frame_bytes, 1), _MOST_IN_HAND)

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
        # Of frames with one timestamp, the first stands for all.
        number = int(self._stamps.searchsorted(self._stamps[number]))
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
    def _open(self, is_known: bool = False) -> Iterator[InputContainer]:
        # Opening decodes some frames to learn about the stream, which is needed only once.
        probing = {"skip_frame": "all"} if is_known else {}
        # Otherwise a GIF's delay of 10 ms is read as 100.
        options = _OPTIONS | ({"min_delay": "1"} if self.path.suffix.lower() == ".gif" else {})
        try:
            # With "file:" in front, a colon in the name is not taken for a protocol.
            container = av.open(f"file:{self.path}", container_options=options, options=probing)
        except PermissionError:
            raise InputError(f"{self.path} may not be read. Check its permissions.") from None
        except av.FFmpegError:
            raise InputError(
                f"{self.path} is not a video, or its recording was cut off before its index was written. {_ADVICE}"
            ) from None
        with container:
            yield container

    def _longest_stream(self, container: InputContainer) -> tuple[av.VideoStream, list[_Packet]]:
        """The video stream with the most frames, and its packets. Others are cover pictures or previews."""
        cover = av.stream.Disposition.attached_pic
        streams = [one for one in container.streams.video if one.codec_context and not one.disposition & cover]
        if not streams:
            raise InputError(f"{self.path} holds no video that can be decoded. {_ADVICE}")
        packets: dict[int, list[_Packet]] = {stream.index: [] for stream in streams}
        for packet in _packets(container, *streams):
            if packet.size:
                entry = _Packet(packet.pts, packet.duration or 0, packet.is_keyframe, packet.is_discard)
                packets[packet.stream_index].append(entry)
        longest = max(streams, key=lambda stream: len(packets[stream.index]))
        return longest, packets[longest.index]

    def _index(self, container: InputContainer, stream: av.VideoStream, packets: list[_Packet]) -> None:
        """List the frames from the packets, without decoding: headers misstate both their rate and their count."""
        shown = [packet for packet in packets if not packet.is_hidden]
        known = [packet.stamp for packet in shown if packet.stamp is not None]
        self.has_timestamps = len(known) == len(shown) and 2 * len(set(known)) >= len(shown)
        self._stamps = np.sort(known) if self.has_timestamps else np.arange(len(shown))
        tick = float(stream.time_base if self.has_timestamps and stream.time_base else 1 / (stream.guessed_rate or 25))
        played = self._stamps * tick
        timing = real_timing(played, container.format.name, container.metadata | stream.metadata)
        self.times = timing.times
        """Seconds for each frame: on the file's own clock, unless `notes` says otherwise."""
        self.time_error = timing.error
        """The relative uncertainty of those seconds, one standard deviation."""
        self._timing_notes = timing.notes
        if len(repeats := np.flatnonzero(np.diff(self._stamps) == 0)):
            self._timing_notes += (
                f"Left out {counted(len(repeats), 'frame')} with the timestamp of the one before, "
                f"first frame {repeats[0] + 1}.",
            )
        # AVI stamps packets in the order of decoding, so reordered frames can only be counted.
        self._numbered_by_stamp = self.has_timestamps and not (
            container.format.name == "avi" and stream.codec_context.has_b_frames
        )
        self._can_skip = self._numbered_by_stamp and self.codec in _SKIPPING_DECODERS
        keys = [packet.stamp or 0 for packet in packets if packet.is_key and self._numbered_by_stamp]
        self._key_frames = np.unique([0, *np.searchsorted(self._stamps, keys)]).astype(int)
        held = shown[-1].duration * tick if shown and self.has_timestamps else 0.0
        end = float(played.max(initial=0) + held + 2 * np.diff(played).max(initial=0))
        self.is_cut_off = len(self) > 1 and _promised_seconds(container, stream) > end + 0.05
        """Whether the header promises more than the file holds."""

    def _key_frame_before(self, number: int) -> int:
        return int(self._key_frames[np.searchsorted(self._key_frames, number, side="right") - 1])

    def _pictures(self, first: int, threads: bool, only_references: bool = False) -> Generator[_Numbered]:
        """Numbered pictures, from `first` or earlier on."""
        key, retreat = int(np.searchsorted(self._key_frames, first, side="right")) - 1, 1
        # A seek may land late, and with intra refresh a key packet gives no picture until much later.
        while True:
            with closing(self._decoded(int(self._key_frames[key]), first, threads, only_references)) as pictures:
                head = next(pictures, None)
                if not key or (head and head[0] <= first):
                    yield from chain([head] if head else [], pictures)
                    return
            key, retreat = max(key - retreat, 0), 2 * retreat

    def _decoded(self, key: int, first: int, threads: bool, only_references: bool) -> Generator[_Numbered]:
        """Numbered pictures from a key frame on. Before `first`, those that no other depends on may be left out."""
        with self._open(is_known=self._can_skip) as container:
            stream = container.streams[self._stream_index]
            assert isinstance(stream, av.VideoStream)
            decoder = _decoder(stream)
            decoder.thread_type = "AUTO" if threads else "NONE"
            decoder.thread_count = max(self._frames_in_hand, _FEWEST_THREADS) if threads else 1
            if only_references:
                decoder.options = {"skip_loop_filter": "bidir"}
            if key:
                container.seek(int(self._stamps[key]), stream=stream)
            wanted_from = math.inf if only_references else int(self._stamps[first]) if first else -math.inf
            previous = -1
            for picture in _decode(decoder, _packets(container, stream), wanted_from if self._can_skip else -math.inf):
                number = previous + 1
                if self._numbered_by_stamp and picture.pts is not None:
                    number = int(self._stamps.searchsorted(picture.pts))
                if not previous < number < len(self):
                    continue
                if not only_references and (previous >= 0 or not key):
                    self._note_damage(range(max(previous + 1, first), number))
                if picture.is_corrupt or picture.decode_error_flags:
                    self._damaged.add(number)
                previous = number
                yield number, picture

    def _note_damage(self, missing: range) -> None:
        self._damaged.update(n for n in missing if not n or self._stamps[n] != self._stamps[n - 1])


def _packets(container: InputContainer, *streams: av.VideoStream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A recording that was cut off gives what it has.
        yield from container.demux(*streams)


def _decoder(stream: av.VideoStream) -> av.VideoCodecContext:
    """WebM keeps alpha beside the picture, where only libvpx looks for it."""
    has_alpha = any(name.lower() == "alpha_mode" and value == "1" for name, value in stream.metadata.items())
    name = {"vp8": "libvpx", "vp9": "libvpx-vp9"}.get(stream.codec_context.name)
    decoder = av.CodecContext.create(name, "r") if has_alpha and name else stream.codec_context
    assert isinstance(decoder, av.VideoCodecContext)
    return decoder


def _decode(decoder: av.VideoCodecContext, packets: Iterator[av.Packet], wanted_from: float) -> Iterator[av.VideoFrame]:
    """Before the stamp `wanted_from`, only the pictures that others depend on."""
    for packet in packets:
        is_early = packet.pts is not None and packet.pts < wanted_from
        decoder.skip_frame = "NONREF" if is_early else "DEFAULT"
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)
    with suppress(av.FFmpegError):
        yield from decoder.decode(None)


def _promised_seconds(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0
