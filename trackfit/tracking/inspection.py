"""`inspect`: a clip's facts, and a picture of what moves in it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from trackfit.errors import UsageError
from trackfit.output import PathLike, atomic_file
from trackfit.text import counted
from trackfit.tracking.drawing import colour_of, draw_line, draw_ring, draw_text
from trackfit.tracking.notes import camera_notes, clip_notes
from trackfit.tracking.options import Click, default_name, frame_range
from trackfit.tracking.passes import Passes, Progress, Target
from trackfit.tracking.world import World
from trackfit.tracks.ranges import RangeLike
from trackfit.tracks.record import Track
from trackfit.video import Pixels, Video

_MARK = b"Drawn by trackfit"


@dataclass(frozen=True)
class Mover:
    """An object that was found: a point on it, in a frame that shows it clearly, and its track in pixels."""

    x: int
    y: int
    frame: int
    radius: float
    track: Track

    @property
    def at(self) -> str:
        """The value of --at that follows it."""
        return str(Click(self.track.name, complex(self.x, self.y), self.frame))


@dataclass(frozen=True, eq=False)
class Inspection:
    video: Video
    first: int
    last: int
    objects: tuple[Mover, ...]
    """The subject first."""
    notes: tuple[str, ...]
    picture: Pixels
    """The first frame in RGB, with a pixel grid and the objects' paths."""

    def __str__(self) -> str:
        video = self.video
        steps = np.diff(video.times)
        uneven = len(steps) and steps.max() > 1.4 * steps.min()
        pace = f" on average ({steps.min() * 1e3:.3g} to {steps.max() * 1e3:.3g} ms apart)" if uneven else ""
        lines = [
            f"{video.path.name}: {video.codec}, {video.width} x {video.height} px",
            f"Frames 0 to {len(video) - 1}, from {video.times[0]:.6g} s to {video.times[-1]:.6g} s, "
            f"{video.fps:.4g} a second{pace}",
            *self.notes,
            f"{counted(len(self.objects), 'moving object')} found in frames {self.first} to {self.last}",
        ]
        for number, one in enumerate(self.objects, 1):
            size = f"{2 * one.radius:.0f} px wide"
            lines.append(f"  {number}. --at {one.at}  ({size}, seen in {counted(len(one.track), 'frame')})")
        return "\n".join([*lines, f"The picture shows frame {self.first}."])

    def save(self, path: PathLike) -> None:
        """Write the picture as a PNG. This replaces only a picture that trackfit drew."""
        if Path(path).suffix.lower() != ".png":
            raise UsageError(f"{path}: the picture's name must end in .png.")
        _, encoded = cv2.imencode(".png", self.picture[..., ::-1])
        with atomic_file(path, inputs=[self.video.path], is_ours=lambda old: old.read_bytes().endswith(_MARK)) as new:
            new.write_bytes(encoded.tobytes() + _MARK)


def inspect(
    video: PathLike, *, frames: RangeLike | None = None, time: RangeLike | None = None, progress: Progress | None = None
) -> Inspection:
    """Find what moves in a clip. Print the result for its facts, and `save` its picture."""
    from trackfit.tracking.detection.survey import find_objects

    clip = Video(video)
    passes = Passes(clip, *frame_range(clip, frames, time), progress)
    targets, _ = find_objects(passes)
    picture = clip.picture(passes.first)
    _draw_grid(picture)
    movers, notes = [], clip_notes(clip, passes.last)
    if targets:
        world = World.of(passes, targets)
        notes += camera_notes(passes, world)
        for index, target in enumerate(targets):
            movers.append(_mover(target, world.track(default_name(index + 1, len(targets)), target, clip.times)))
            path = world.pixels(movers[-1].track.position)
            draw_line(picture, path, colour_of(index))
            draw_ring(picture, path[0], target.template.radius, None, colour_of(index), str(index + 1))
    return Inspection(clip, passes.first, passes.last, tuple(movers), tuple(notes), picture)


def _mover(target: Target, track: Track) -> Mover:
    assert track.frame is not None and track.screen is not None
    x, y = track.screen[abs(track.frame - target.frame).argmin()].tolist()
    return Mover(round(x), round(y), target.frame, target.template.radius, track)


def _draw_grid(picture: Pixels) -> None:
    height, width = picture.shape[:2]
    spacing = next(size for size in (50, 100, 200, 500, 1000) if max(width, height) / size <= 16)
    for line in (picture[::spacing], picture[:, ::spacing]):
        line[:] = np.where(line.mean(axis=2, keepdims=True) > 128, line // 2, line // 2 + 128)
    for x in range(spacing, width - spacing // 3, spacing):
        draw_text(picture, str(x), x + 1, 0)
    for y in range(spacing, height - spacing // 3, spacing):
        draw_text(picture, str(y), 0, y + 1)
