"""The video with the tracks drawn on it, to see what was followed."""

from collections.abc import Iterator, Sequence

import numpy as np

from trackfit.output import PathLike
from trackfit.tracking.drawing import colour_of, draw_line, draw_ring, draw_text
from trackfit.tracking.geometry import View, step_for
from trackfit.tracking.passes import Passes
from trackfit.tracking.world import World
from trackfit.tracks.record import Track
from trackfit.video import Pixels, write_animation

_LONGEST_SIDE = 1920
_TAIL_SECONDS = 2.0


def write_overlay(
    path: PathLike, passes: Passes, world: World, tracks: Sequence[Track], radii: Sequence[float]
) -> None:
    write_animation(path, _pictures(passes, world, tracks, radii), passes.video.fps, inputs=[passes.video.path])


def _pictures(passes: Passes, world: World, tracks: Sequence[Track], radii: Sequence[float]) -> Iterator[Pixels]:
    video = passes.video
    step = step_for(max(video.width, video.height), _LONGEST_SIDE)
    tail = round(_TAIL_SECONDS * video.fps)
    for frame in video.frames(passes.first, passes.last):
        passes.report("Drawing the overlay", frame.number - passes.first)
        picture = frame.rgb(step)
        for index, (track, radius) in enumerate(zip(tracks, radii, strict=True)):
            assert track.frame is not None
            start, end = track.frame.searchsorted([frame.number - tail, frame.number + 1])
            if start == end or frame.number not in world.views:
                continue
            view = View.of_step(step).inverse().after(world.views[frame.number])
            points = world.pixels(track.position[start:end], view)
            for piece in np.split(points, np.flatnonzero(np.diff(track.frame[start:end]) > 1) + 1):
                draw_line(picture, piece, colour_of(index))
            if track.frame[end - 1] == frame.number:
                angle = None if track.angle is None else track.angle[end - 1]
                draw_ring(picture, points[-1], radius * view.zoom, angle, colour_of(index), track.name)
        draw_text(picture, f"frame {frame.number}", 0, len(picture))
        yield picture
