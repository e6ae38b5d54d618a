"""Pass through the frames with the camera and all the followers: forwards, and then backwards."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from trackfit.tracking.association.follower import Follower
from trackfit.tracking.association.motion_model import Sighting
from trackfit.tracking.association.relay import Relay
from trackfit.tracking.association.runs import credible
from trackfit.tracking.camera.motion import Camera, Moment, Views
from trackfit.tracking.camera.skyline import Skyline
from trackfit.tracking.geometry import Pose, View, step_for
from trackfit.tracking.panorama import Panorama
from trackfit.tracking.reel import Reel
from trackfit.tracking.templates.bank import Bank
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.tracking.templates.template import Template
from trackfit.video import Frame, Video, Window

type Progress = Callable[[str, int, int | None], None]


@dataclass(eq=False)
class Target:
    """One object: the frame and the point at which it starts, and then where it was seen."""

    frame: int
    point: complex
    outline: Callable[[Frame], Silhouette | None]
    marker: complex | None = None
    """The centre of a small spot on it that the user pointed at."""
    sightings: list[Sighting] = field(default_factory=list)
    """In order of time, once the passes are over."""
    bank: Bank = field(init=False)
    surroundings: Window = field(init=False)
    """In RGB, in the frame of its start."""

    @property
    def template(self) -> Template:
        return self.bank.main


type Verdict = Callable[[Target, Follower, int], bool]
"""Whether a target is still worth following."""


class Passes:
    def __init__(self, video: Video, first: int, last: int, progress: Progress | None, is_still: bool = False) -> None:
        self.video, self.first, self.last, self.is_still = video, first, last, is_still
        self.reel = Reel(video, first, last, self._watched(), is_still)
        self.camera = Camera(video.width, video.height, is_still)
        self.views: dict[int, View] = {}
        """For each frame, from the pixels of the first frame of its scene to its own."""
        self.panorama, self.skyline = Panorama(), Skyline()
        self._progress = progress
        self._moments: dict[int, Views] = {}
        self._occupied: defaultdict[int, dict[Target, complex]] = defaultdict(dict)

    def report(self, stage: str, done: int) -> None:
        if self._progress:
            self._progress(stage, done, self.last - self.first)

    def forwards(self, targets: Sequence[Target], trial: Verdict | None = None) -> None:
        """Give each target its sightings from its start on, unless it starts on an object that is being followed.

        A click on a later attempt of that object takes the attempt over. With `trial`, the targets are not clicks
        but guesses, which get less effort.
        """
        waiting = _grouped(targets, lambda target: target.frame)
        self._follow(
            self.reel.play(max(waiting, default=self.first)),
            waiting,
            partial(self._start, is_on_trial=bool(trial)),
            trial,
        )
        self.views = dict.fromkeys(self._moments, View())
        if not self.camera.may_be_formation() or self.skyline.unexplained_shifts(self.views):
            self.views = self.camera.views()
        self._moments = {number: one._replace(world=self.views[number]) for number, one in self._moments.items()}
        for target in targets:
            target.sightings = [seen._replace(view=self.views[seen.frame]) for seen in target.sightings]

    def keep_only(self, targets: Collection[Target]) -> None:
        """Free the places of all the others."""
        for number, places in self._occupied.items():
            self._occupied[number] = {one: at for one, at in places.items() if one in targets}

    def onwards(self, targets: Sequence[Target]) -> None:
        """Take up again those whose trial ended before the last frame."""
        ended = [target for target in targets if target.sightings[-1].frame < self.last]
        if waiting := _grouped(ended, lambda target: target.sightings[-1].frame):
            self._follow(self._again(self.video.frames(min(waiting), self.last), "Tracking on"), waiting, self._resume)
        _keep_credible(ended)

    def backwards(
        self, targets: Sequence[Target], on_trial: Collection[Target] = (), trial: Verdict | None = None
    ) -> None:
        """Add the sightings before each target's start, and drop the runs that are not credible."""
        late = [target for target in targets if target.frame > self.first]
        for target in late:
            target.sightings.reverse()
        waiting = _grouped(late, lambda target: target.frame)
        while waiting:
            moments = self._again(self.reel.backwards(max(waiting)), "Tracking backwards")
            self._follow(moments, waiting, partial(self._resume, on_trial=on_trial), trial, is_backwards=True)
        for target in late:
            target.sightings.reverse()
        _keep_credible(targets)

    def _watched(self) -> Generator[Moment]:
        for now in self.camera.watch(self.video.ahead(self.video.frames(self.first, self.last))):
            self.report("Tracking", now.frame.number - self.first)
            self._moments[now.frame.number] = now.views
            self.panorama.watch(now)
            if not self.is_still:
                self.skyline.watch(now.frame, now.shot)
            yield now
        self.panorama.finish()

    def _again(self, frames: Iterable[Frame], stage: str) -> Iterator[Moment]:
        for count, frame in enumerate(frames):
            self.report(stage, count)
            if frame.number in self._moments:
                yield Moment(frame, *self._moments[frame.number])

    def _follow(
        self,
        moments: Iterable[Moment],
        waiting: dict[int, list[Target]],
        start: Callable[[Target, Moment, dict[Target, Follower]], Follower | None],
        trial: Verdict | None = None,
        is_backwards: bool = False,
    ) -> None:
        followers: dict[Target, Follower] = {}
        relays: dict[Follower, Relay] = {}
        for now in moments:
            for target, follower in list(followers.items()):
                follower.step(now)
                if follower in relays:
                    relays[follower].step(now)
                self._occupy(target, now)
                if trial and follower.is_on_trial and not trial(target, follower, now.frame.number):
                    del followers[target]
            for target in waiting.pop(now.frame.number, ()):
                if new := start(target, now, followers):
                    followers[target] = new
                    if not (trial or is_backwards or target.bank.is_in_a_row):
                        relays[new] = Relay(new)
                    self._occupy(target, now)
            if self.views and not followers:
                break
        for follower in relays.keys() & followers.values():
            relays[follower].finish()

    def _occupy(self, target: Target, now: Moment) -> None:
        if (seen := target.sightings[-1]).frame == now.frame.number:
            self._occupied[seen.frame][target] = seen.pose.position

    def _occupants(self, now: Moment, point: complex, radii: float) -> list[Target]:
        places = self._occupied[now.frame.number].items()
        return [other for other, place in places if abs(place - point) < radii * other.template.radius]

    def _is_taken(self, asking: Target, number: int, point: complex, radius: float) -> bool:
        return any(
            abs(place - point) < 0.3 * radius and other is not asking and 0.7 < other.template.radius / radius < 1.4
            for other, place in self._occupied.get(number, {}).items()
        )

    def _start(
        self, target: Target, now: Moment, followers: dict[Target, Follower], is_on_trial: bool
    ) -> Follower | None:
        if is_on_trial and any(not other.bank.is_sketch for other in self._occupants(now, target.point, 0.8)):
            return None
        if (shape := target.outline(now.frame)) is None:
            return None
        for other in self._occupants(now, shape.centre, 0.8 if is_on_trial else 0.5):
            if is_on_trial and other.bank.is_sketch and other.template.radius > 1.3 * shape.radius:
                continue  # That first outline may have taken in more than one thing.
            if is_on_trial or not self._hand_over(other):
                return None
            del followers[other]
        pose, target.marker = Pose(shape.centre), shape.marker
        window = now.frame.around(shape.centre, 3 * shape.radius, step_for(shape.radius, 48))
        target.surroundings = window._replace(pixels=now.frame.in_rgb(window.pixels))
        target.bank = Bank(Template.of(now.frame, shape, pose), shape.is_in_a_row)
        target.sightings = [Sighting(now.frame.number, now.frame.time, pose, now.view, 1.0, target.template.number)]
        return self._resume(target, now, followers, [target] if is_on_trial else [])

    def _resume(
        self, target: Target, now: Moment, _: dict[Target, Follower], on_trial: Collection[Target] = ()
    ) -> Follower:
        return Follower(target.bank, target.sightings, now, partial(self._is_taken, target), target in on_trial)

    def _hand_over(self, target: Target) -> bool:
        """Give up its latest run, if that is not the one that it started in."""
        run = target.sightings[-1].run
        while run and target.sightings[-1].run == run:
            self._occupied[target.sightings.pop().frame].pop(target, None)
        return bool(run)


def _keep_credible(targets: Sequence[Target]) -> None:
    for target in targets:
        target.sightings = credible(target.sightings, target.frame, target.template.radius)


def _grouped(targets: Sequence[Target], frame_of: Callable[[Target], int]) -> dict[int, list[Target]]:
    return {frame: list(group) for frame, group in groupby(sorted(targets, key=frame_of), frame_of)}
