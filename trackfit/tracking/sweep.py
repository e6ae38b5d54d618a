"""Pass through the frames, forwards and then backwards, with the camera and all the followers."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from trackfit.tracking.camera import Camera
from trackfit.tracking.follower import Follower, Sighting, Viewed
from trackfit.tracking.layers import View
from trackfit.tracking.outline import Outliner, Silhouette
from trackfit.video import Frame, Video

Progress = Callable[[str, int, int | None], None]

_LONGEST_WAIT_SECONDS = 20.0
"""How long an object may rest after its click and still be outlined by its motion."""
_DELAYS = (1, 2, 4, 8, 16, 32, 64, 128)


@dataclass
class Trail:
    """One object: where it starts, and then where it was seen, in order of time."""

    frame: int
    silhouette: Silhouette
    follower: Follower | None = None
    sightings: list[Sighting] = field(default_factory=list)


class Sweep:
    def __init__(self, video: Video, first: int, last: int, progress: Progress | None = None) -> None:
        self.video, self.first, self.last = video, first, last
        self.views: dict[int, View] = {}
        """For each frame that was looked at, from the world to its pixels."""
        self.cuts: set[int] = set()
        """The first frames of new scenes."""
        self._progress = progress

    def outline(self, number: int, points: Sequence[complex]) -> list[Silhouette | None]:
        """The silhouettes at these points of one frame, told from the scenery by what happens next."""
        end = min(self.last, number + round(_LONGEST_WAIT_SECONDS * self.video.fps))
        frames = self.video.frames(number, end)
        start = next(frames, None) or self.video.frame(number)
        outliners = [Outliner(start, point) for point in points]
        if end - number < 4 <= number - self.first:
            frames = self.video.frames_backwards(number - 1, max(self.first, number - 16))
        changed: dict[Outliner, int] = {}
        waiting = list(outliners)
        for count, frame in enumerate(frames):
            for outliner in tuple(waiting):
                if outliner not in changed and outliner.has_changed(frame):
                    changed[outliner] = count
                delay = count - changed.get(outliner, count)
                is_last = outliner in changed and frame.number == end
                if (delay in _DELAYS or is_last) and (outliner.compare(frame) or delay == _DELAYS[-1]):
                    waiting.remove(outliner)
            if not waiting:
                break
        frames.close()
        return [outliner.silhouette() for outliner in outliners]

    def follow(self, trails: Sequence[Trail]) -> None:
        """Fill in the trails' sightings. One that starts on an object that is already being followed gets none."""
        starts = [trail.frame for trail in trails]
        self._pass(self.video.frames(min(starts), self.last), trails, forwards=True)
        if starts := [trail.frame for trail in trails if trail.sightings and trail.frame > self.first]:
            self._pass(self.video.frames_backwards(max(starts), self.first), trails, forwards=False)

    def _pass(self, frames: Iterable[Frame], trails: Sequence[Trail], forwards: bool) -> None:
        waiting = [trail for trail in trails if forwards or trail.sightings]
        followers: list[tuple[Trail, Follower]] = []
        recent: deque[Viewed] = deque(maxlen=2)
        older: deque[Viewed] = deque(maxlen=2)
        for frame, view, is_cut in self._viewed(frames, forwards):
            active = [follower for _, follower in followers if follower.active]
            earlier = [*reversed(recent), *reversed(older)]
            for follower in active:
                if is_cut:
                    follower.active = False
                else:
                    follower.step(frame, view, earlier, [other for other in active if other is not follower])
            for trail in [trail for trail in waiting if trail.frame == frame.number]:
                waiting = [other for other in waiting if other is not trail]
                shape = trail.silhouette
                if trail.follower:
                    followers.append((trail, trail.follower.turned_back(frame, view)))
                elif not any(other.covers(frame.number, shape.centre, shape.radius) for _, other in followers):
                    trail.follower = Follower(frame, view, shape)
                    followers.append((trail, trail.follower))
            if frame.number % 4 == 0:
                (recent if frame.number % 32 else older).append((frame, view))
            # Backwards, the camera goes on to the first frame, whose pixels define the world.
            if not waiting and (is_cut or (forwards and not any(follower.active for _, follower in followers))):
                break
        for trail, follower in followers:
            trail.sightings[:0] = follower.sightings if forwards else follower.sightings[:0:-1]

    def _viewed(self, frames: Iterable[Frame], forwards: bool) -> Iterator[tuple[Frame, View, bool]]:
        """Each frame with the camera's view, and whether a cut comes before it."""
        camera, base = None, View()
        for frame in frames:
            number = frame.number
            if self._progress and number % 16 == 0:
                done = number - self.first if forwards else self.last - number
                self._progress("Tracking" if forwards else "Tracking backwards", done, self.last - self.first)
            if camera is None and (number - 1 not in self.views or forwards):
                camera, base = Camera(frame), self.views.setdefault(number, View())
            elif camera:
                if not camera.advance(frame):
                    self.cuts.add(number if forwards else number + 1)
                    camera, base = Camera(frame), View()
                self.views[number] = camera.view.after(base)
            yield frame, self.views[number], (number if forwards else number + 1) in self.cuts
