"""Pass through the frames, forwards and then backwards, with the camera and all the followers."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from trackfit.tracking.camera import Camera
from trackfit.tracking.course import Sighting
from trackfit.tracking.follower import Follower, Moment, Viewed
from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Pose
from trackfit.tracking.outline import Outliner, Silhouette
from trackfit.tracking.wardrobe import Wardrobe
from trackfit.video import Frame, Video

Progress = Callable[[str, int, int | None], None]

_LONGEST_WAIT_SECONDS = 20.0
"""How long an object may rest after its click and still be outlined by its motion."""
_DELAYS = (1, 2, 4, 7, 11, 16, 21, 28, 36, 48, 64, 96, 128)
"""The frames, counted from its first move, with which an object's place is compared."""
_LEAST_DELAY = 16
_LONGEST_BURST, _BURST_PIXELS = 6, 12_000_000


@dataclass(eq=False)
class Trail:
    """One object: where it starts, and then where it was seen, in order of time."""

    frame: int
    point: complex
    silhouette: Silhouette | None = None
    wardrobe: Wardrobe | None = None
    sightings: list[Sighting] = field(default_factory=list)

    @property
    def look(self) -> Look:
        assert self.wardrobe
        return self.wardrobe.main


class Judge:
    """Decides which trails are worth following. Those that a user pointed at always are."""

    is_certain = True
    """Whether all that is followed is known to be an object, and no part of the scenery."""
    run_up = 0
    """How many frames before a trail's start `outline` wants to have seen."""

    def outline(self, trail: Trail, frame: Frame, earlier: Sequence[Frame]) -> Silhouette | None:
        return trail.silhouette

    def keeps(self, trail: Trail, follower: Follower, number: int) -> bool:
        return True


class _Memory:
    """A few earlier frames, latest first, that show the scenery without the object in front of it."""

    def __init__(self) -> None:
        self._recent: deque[Viewed] = deque(maxlen=2)
        self._older: deque[Viewed] = deque(maxlen=2)
        self._count = 0
        self.frames: list[Viewed] = []

    def add(self, frame: Frame, view: View) -> None:
        if self._count % 4 == 0:
            (self._recent if self._count % 32 else self._older).append((frame, view))
            self.frames = sorted([*self._recent, *self._older], key=lambda old: abs(old[0].number - frame.number))
        self._count += 1


class Sweep:
    def __init__(
        self, video: Video, first: int, last: int, progress: Progress | None = None, is_still: bool = False
    ) -> None:
        self.is_still = is_still
        self.video, self.first, self.last = video, first, last
        self.views: dict[int, View] = {}
        """For each frame that was looked at, from the world to its pixels."""
        self.cuts: set[int] = set()
        """The first frames of new scenes."""
        self.unmeasured: set[int] = set()
        """The frames in which a moving camera had no scenery to go by."""
        self._progress = progress

    def report(self, stage: str, done: int) -> None:
        if self._progress:
            self._progress(stage, done, self.last - self.first)

    def outline(self, number: int, points: Sequence[complex]) -> list[Silhouette | None]:
        """The silhouettes at these points of one frame, told from the scenery by what happens next."""
        end = min(self.last, number + round(_LONGEST_WAIT_SECONDS * self.video.fps))
        frames = self.video.frames(number, end)
        start = next(frames, None) or self.video.frame(number)
        outliners = [Outliner(start, point) for point in points]
        if end - number < 4 <= number - self.first:
            end = max(self.first, number - _LEAST_DELAY)
            frames = self.video.frames_backwards(number - 1, end)
        changed: dict[Outliner, int] = {}
        waiting = list(outliners)
        for count, frame in enumerate(frames):
            for outliner in tuple(waiting):
                if outliner not in changed and outliner.has_changed(frame):
                    changed[outliner] = count
                delay = count - changed.get(outliner, count)
                if delay in _DELAYS or (outliner in changed and frame.number == end):
                    is_sure = outliner.compare(frame) and delay >= _LEAST_DELAY
                    if is_sure or delay == _DELAYS[-1]:
                        waiting.remove(outliner)
            if not waiting:
                break
        frames.close()
        return [outliner.silhouette() for outliner in outliners]

    def follow_forwards(self, trails: Sequence[Trail], judge: Judge | None = None) -> None:
        """Give each trail its sightings, unless it starts on an object that is being followed."""
        judge = judge or Judge()
        first = max(min(trail.frame for trail in trails) - judge.run_up, self.first)
        for trail, follower in self._pass(self._in_bursts(first), trails, judge, forwards=True).items():
            trail.sightings = follower.finish()

    def _in_bursts(self, first: int) -> Iterator[Frame]:
        """Decoding empties the processor's caches, so frames are looked at a few in a row."""
        frames = self.video.frames(first, self.last)
        count = min(_BURST_PIXELS // (self.video.width * self.video.height) + 1, _LONGEST_BURST)
        while burst := list(islice(frames, count)):
            yield from burst

    def follow_backwards(self, trails: Sequence[Trail]) -> None:
        """Add the sightings before each trail's start."""
        if trails := [trail for trail in trails if trail.frame > self.first]:
            frames = self.video.frames_backwards(max(trail.frame for trail in trails), self.first)
            for trail, follower in self._pass(frames, trails, Judge(), forwards=False).items():
                later = [seen.moved(follower.shift) for seen in trail.sightings]
                trail.sightings = follower.finish()[:0:-1] + later

    def _pass(
        self, frames: Iterable[Frame], trails: Sequence[Trail], judge: Judge, forwards: bool
    ) -> dict[Trail, Follower]:
        waiting = list(trails)
        followers: dict[Trail, Follower] = {}
        memory = _Memory()
        with closing(self._viewed(frames, forwards, followers.values() if judge.is_certain else ())) as viewed:
            for frame, view, is_cut in viewed:
                active = [follower for follower in followers.values() if follower.active]
                if is_cut:
                    memory = _Memory()
                for follower in active:
                    if is_cut:
                        follower.active = False
                    else:
                        follower.step(Moment(frame, view, memory.frames, active))
                for trail in [trail for trail in waiting if trail.frame == frame.number]:
                    waiting.remove(trail)
                    if new := _start(trail, frame, view, memory, active, judge):
                        followers[trail] = new
                        active.append(new)
                for trail in [trail for trail, one in followers.items() if not judge.keeps(trail, one, frame.number)]:
                    del followers[trail]
                memory.add(frame, view)
                # Backwards, the camera goes on to the first frame, whose pixels define the world.
                if not waiting and not any(one.active for one in followers.values()) and (forwards or is_cut):
                    break
        return followers

    def _viewed(
        self, frames: Iterable[Frame], forwards: bool, objects: Iterable[Follower]
    ) -> Generator[tuple[Frame, View, bool]]:
        """Each frame with the camera's view, and whether a cut comes before it."""
        camera = None
        earliest = min(self.views, default=0)
        try:
            for frame in frames:
                number = frame.number
                if forwards:
                    self.report("Tracking", number - self.first)
                else:
                    self.report("Tracking backwards", self.last - number)
                if self.is_still:
                    yield frame, self.views.setdefault(number, View()), False
                    continue
                border = number if forwards else number + 1
                if camera and not camera.advance(frame, (one.whereabouts for one in objects if one.active)):
                    self.cuts.add(border)
                    camera = None
                if camera is None and (forwards or number <= earliest):
                    camera = Camera(frame, self.views, self.unmeasured)
                yield frame, self.views[number], border in self.cuts
        finally:
            if camera:
                camera.settle()


def _start(
    trail: Trail, frame: Frame, view: View, memory: _Memory, others: list[Follower], judge: Judge
) -> Follower | None:
    if trail.wardrobe:
        return Follower(trail.wardrobe, frame, view, trail.sightings[0].pose)
    if trail.silhouette is None and any(other.covers(frame.number, trail.point, 1) for other in others):
        return None
    shape = trail.silhouette = judge.outline(trail, frame, [old for old, _ in memory.frames])
    if shape is None or any(other.covers(frame.number, shape.centre, 0.5) for other in others):
        return None
    trail.wardrobe = Wardrobe(frame, shape, trail.point)
    return Follower(trail.wardrobe, frame, view, Pose(shape.centre))
