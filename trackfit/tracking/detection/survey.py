"""With no click: follow whatever travels on trial, and keep the objects, the subject first."""

import heapq
from collections.abc import Iterator
from copy import copy
from functools import partial

import numpy as np

from trackfit.tracking.association.follower import Follower
from trackfit.tracking.camera.motion import Camera, Moment
from trackfit.tracking.detection.foreground import Blob, find_blobs
from trackfit.tracking.detection.linking import Tracklet, link
from trackfit.tracking.detection.pointer import is_pointer
from trackfit.tracking.detection.ranking import are_alike, distinct, moves_with_scenery, ranked
from trackfit.tracking.passes import Passes, Target
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.video import Frame

MOST_OBJECTS = 40
_GLANCES_PER_SECOND = 12
_MOST_TRACKLETS = 100
_LEAST_SHARE = 0.1
"""Of the subject's substance."""
_PATIENCE = 9
"""For how many frames an object on trial may be missing."""
_FREE_SEARCHES = (4, 40)
"""How many searches a trial may need, from the least promising to the most."""
_SEARCH_SHARE = 0.15
"""In this share of its frames, it may need one more."""
_SCENERY_TEST_SECONDS = 0.7


def find_objects(passes: Passes) -> tuple[list[Target], bool]:
    """The objects, and whether there were more than could be followed.

    Each is followed for as long as that is easy. Only the subject is then sought through the whole clip.
    """
    video = passes.video
    tracklets = link(find_blobs(_glances(passes)), max(video.width, video.height) / 4)
    best = heapq.nlargest(_MOST_TRACKLETS, tracklets, key=lambda one: one.substance)
    trial = _Trial(video.fps, [one for one in best if one.substance > 0.01 * best[0].substance])
    if not trial.tracklets:
        return [], False
    passes.forwards(list(trial.tracklets), trial.keeps)
    pieces = distinct(video, [one for one in trial.tracklets if one.sightings and one not in trial.failed])
    groups = _attempts(pieces)
    wholes = {_joined(group): group for group in groups}
    if not (chosen := [wholes[whole] for whole in ranked(video, list(wholes), _LEAST_SHARE / 2)]):
        return [], False
    subject, others = chosen[0][0], [piece for group in chosen[1:] for piece in group]
    passes.keep_only({subject, *others})
    passes.onwards([subject])
    passes.backwards([subject, *others], others, trial.is_easy)
    seen = {one.frame for one in subject.sightings}
    chosen[0][1:] = [piece for piece in chosen[0][1:] if seen.isdisjoint(one.frame for one in piece.sightings)]
    first, *rest = (_joined(group) for group in chosen)
    targets = [
        first,
        *(one for one in ranked(video, distinct(video, [first, *rest], first), _LEAST_SHARE) if one is not first),
    ]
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

    def __init__(self, fps: float, tracklets: list[Tracklet]) -> None:
        self.tracklets = {
            Target(one.start.frame, one.start.point, partial(_outline, one.start)): one for one in tracklets
        }
        self.failed: set[Target] = set()
        self._most = max((one.substance for one in tracklets), default=0.0)
        self._scenery_test = round(_SCENERY_TEST_SECONDS * fps) + 6

    def keeps(self, target: Target, follower: Follower, number: int) -> bool:
        tracklet = self.tracklets[target]
        if tracklet.following and number == tracklet.following[-1][0]:
            places = {seen.frame: seen.pose.position for seen in target.sightings}
            reach = follower.radius + tracklet.start.size / 2
            agreed = sum(frame in places and abs(places[frame] - at) < reach for frame, at in tracklet.following)
            if agreed < len(tracklet.following) / 2:
                self.failed.add(target)
        if number == target.frame + self._scenery_test and moves_with_scenery(target.sightings):
            self.failed.add(target)
        return target not in self.failed and self.is_easy(target, follower, number)

    def is_easy(self, target: Target, follower: Follower, number: int) -> bool:
        promise = np.sqrt(self.tracklets[target].substance / self._most)
        allowed = np.interp(promise, (0, 1), _FREE_SEARCHES) + _SEARCH_SHARE * abs(number - target.frame)
        return follower.missed < _PATIENCE and bool(follower.searches < allowed)


def _outline(blob: Blob, frame: Frame) -> Silhouette | None:
    return None if is_pointer(frame, blob.point, blob.size) else blob.outline(frame)


def _attempts(pieces: list[Target]) -> list[list[Target]]:
    """Groups of look-alikes that are never seen together, each in the order given."""
    groups: list[tuple[list[Target], set[int]]] = []
    for piece in pieces:
        frames = {seen.frame for seen in piece.sightings}
        for group, taken in groups:
            if are_alike(piece, group[0]) and taken.isdisjoint(frames):
                group.append(piece)
                taken |= frames
                break
        else:
            groups.append(([piece], frames))
    return [group for group, _ in groups]


def _joined(group: list[Target]) -> Target:
    """The first of them, with the sightings of the others as more runs."""
    whole = copy(group[0])
    more = [seen._replace(run=seen.run or -one.frame - 1) for one in group[1:] for seen in one.sightings]
    whole.sightings = sorted(
        {seen.frame: seen for seen in more + whole.sightings}.values(), key=lambda seen: seen.frame
    )
    return whole
