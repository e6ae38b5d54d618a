"""With no click: follow whatever travels on trial, and keep the objects, the subject first."""

import heapq
from collections.abc import Iterator

from trackfit.tracking.association.follower import Follower
from trackfit.tracking.camera.motion import Camera, Moment
from trackfit.tracking.detection.foreground import find_blobs
from trackfit.tracking.detection.linking import Tracklet, link
from trackfit.tracking.detection.pointer import is_pointer
from trackfit.tracking.detection.ranking import are_alike, moves_with_scenery, ranked, substance
from trackfit.tracking.passes import Passes, Target

MOST_OBJECTS = 40
_GLANCES_PER_SECOND = 12
_MOST_TRACKLETS = 100
_LEAST_SHARE = 0.1
"""Of the subject's substance."""
_PATIENCE_SECONDS = 0.5
_SOUGHT = 2
"""This many lost objects are searched for until the end, in case they come back for another attempt."""


def find_objects(passes: Passes) -> tuple[list[Target], bool]:
    """The objects, and whether there were more than could be followed."""
    video = passes.video
    tracklets = link(find_blobs(_glances(passes)), max(video.width, video.height) / 4)
    best = heapq.nlargest(_MOST_TRACKLETS, tracklets, key=lambda one: one.substance)
    trial = _Trial(passes, [one for one in best if one.substance > 0.01 * best[0].substance])
    if not trial.tracklets:
        return [], False
    passes.forwards(list(trial.tracklets), is_clicked=False, keeps=trial.keeps)
    started = [target for target in trial.tracklets if target.sightings and target not in trial.failed]
    targets = ranked(video, started, _LEAST_SHARE / 3)
    trial.sought = dict.fromkeys(targets[:1], float("inf"))
    passes.backwards(targets, keeps=trial.is_in_reach)
    targets = ranked(video, _with_attempts_joined(targets), _LEAST_SHARE)
    return targets[:MOST_OBJECTS], len(targets) > MOST_OBJECTS


def _glances(passes: Passes) -> Iterator[Moment]:
    video = passes.video
    stride = max(min(round(video.fps / _GLANCES_PER_SECOND), (passes.last - passes.first) // 30), 1)
    for now in Camera(video.width, video.height, passes.is_still).watch(
        video.glances(passes.first, passes.last, stride)
    ):
        passes.report("Finding what moves", now.frame.number - passes.first)
        yield now


class _Trial:
    """Drops, as early as can be, whatever is not an object or is not what the survey saw."""

    def __init__(self, passes: Passes, tracklets: list[Tracklet]) -> None:
        self.tracklets = {Target(one.start.frame, one.start.point, one.start.outline): one for one in tracklets}
        self.failed: set[Target] = set()
        self.sought: dict[Target, float] = {}
        self._video = passes.video
        self._patience = round(_PATIENCE_SECONDS * passes.video.fps) + 6
        self._least = 0.05 * tracklets[0].substance if tracklets else 0.0

    def keeps(self, target: Target, follower: Follower, number: int) -> bool:
        tracklet = self.tracklets[target]
        if tracklet.following and number == tracklet.following[-1][0]:
            places = {seen.frame: seen.pose.position for seen in target.sightings}
            reach = follower.radius + tracklet.start.size / 2
            agreed = sum(frame in places and abs(places[frame] - at) < reach for frame, at in tracklet.following)
            if agreed < len(tracklet.following) / 2 or is_pointer(target.template):
                self.failed.add(target)
        if number == target.frame + 2 * self._patience and moves_with_scenery(target.sightings):
            self.failed.add(target)
        if follower.missed == self._patience and (merit := substance(self._video, target)) > self._least:
            self.sought = dict(
                heapq.nlargest(_SOUGHT, (self.sought | {target: merit}).items(), key=lambda pair: pair[1])
            )
        return target not in self.failed and self.is_in_reach(target, follower, number)

    def is_in_reach(self, target: Target, follower: Follower, number: int) -> bool:
        return follower.missed < self._patience or target in self.sought


def _with_attempts_joined(targets: list[Target]) -> list[Target]:
    """Look-alikes that are never seen together are one object."""
    joined: list[Target] = []
    for target in targets:
        frames = {seen.frame for seen in target.sightings}
        for other in joined:
            if are_alike(target, other) and frames.isdisjoint(seen.frame for seen in other.sightings):
                runs = [seen._replace(run=seen.run or -target.frame - 1) for seen in target.sightings]
                other.sightings = sorted(other.sightings + runs, key=lambda seen: seen.frame)
                break
        else:
            joined.append(target)
    return joined
