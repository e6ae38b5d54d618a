"""With no click: follow whatever travels on trial, and keep the objects, the subject first."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from trackfit.tracking.association.follower import Follower
from trackfit.tracking.association.motion_model import Sighting
from trackfit.tracking.association.runs import until_spent
from trackfit.tracking.camera.motion import Camera, Moment
from trackfit.tracking.detection.foreground import Blob, find_blobs
from trackfit.tracking.detection.linking import Tracklet, link, most_promising
from trackfit.tracking.detection.pointer import is_pointer
from trackfit.tracking.detection.ranking import are_alike, distinct, moves_with_scenery, ranked
from trackfit.tracking.geometry import View, step_for
from trackfit.tracking.passes import Passes, Target
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.video import Frame

MOST_OBJECTS = 40
_GLANCES_PER_SECOND = 12
_LEAST_SHARE = 0.1
"""Of the subject's substance."""
_PATIENCE = 9
"""For how many frames an object on trial may be missing, once it has been seen in a few."""
_FREE_SEARCHES = (4, 40)
"""How many searches a trial may need, from the least promising to the most."""
_SEARCH_SHARE = 0.2
"""In this share of its frames, it may need one more."""
_SCENERY_TEST_SECONDS = 0.7


def find_objects(passes: Passes) -> tuple[list[Target], bool]:
    """The objects, and whether there were more than could be followed.

    Each is followed for as long as that is easy. Only the subject is then sought through the whole clip.
    """
    video = passes.video
    tracklets = link(find_blobs(_glances(passes)), complex(video.width, video.height))
    trial = _Trial(video.fps, most_promising(tracklets))
    if not trial.guesses:
        return [], False
    passes.forwards(list(trial.guesses), trial.keeps)
    pieces = distinct(video, [one for one in trial.guesses if one.sightings and one not in trial.failed])
    groups = _attempts(pieces)
    wholes = {_joined(group): group for group in groups}
    if not (chosen := [wholes[whole] for whole in ranked(video, list(wholes), _LEAST_SHARE / 2)]):
        return [], False
    subject, others = chosen[0][0], [piece for group in chosen[1:] for piece in group]
    passes.keep_only({subject, *others})
    if chosen[0][1:]:
        subject.sightings = _flight(subject)
    # The way back is unbroken, and teaches how it turns and poses before it must be found again after a gap.
    passes.backwards([subject, *others], others, trial.is_easy)
    passes.onwards([subject])
    seen = {one.frame for one in _flight(subject)}
    chosen[0][1:] = [piece for piece in chosen[0][1:] if seen.isdisjoint(one.frame for one in _flight(piece))]
    first, *rest = (_joined(group) for group in chosen)
    rest = [one for one in ranked(video, distinct(video, [first, *rest], first), _LEAST_SHARE) if one is not first]
    if rest:
        opening = video.frame(passes.first)
        rest = [one for one in rest if not _is_everywhere(one, opening, passes.views[passes.first])]
    targets = [first, *rest]
    return targets[:MOST_OBJECTS], len(targets) > MOST_OBJECTS


def _is_everywhere(target: Target, frame: Frame, view: View) -> bool:
    """Whether one frame shows it at most of the places that it was seen in, as it would a stretch of a plain wall."""
    probes = target.sightings[:: len(target.sightings) // 7 + 1]
    places = np.array([seen.world for seen in probes])
    if np.median(abs(places - places[:, None])) < 3 * target.template.radius:
        return False
    poses = (seen.pose.seen_through(view.since(seen.view)) for seen in probes)
    scores = [target.template.align(frame, pose).score if frame.holds(pose.position) else 0.0 for pose in poses]
    return bool(np.median(scores) > 0.8 * np.median([seen.quality for seen in probes]))


def _glances(passes: Passes) -> Iterator[Moment]:
    video = passes.video
    stride = max(min(round(video.fps / _GLANCES_PER_SECOND), (passes.last - passes.first) // 30), 1)
    for now in Camera(video.width, video.height, passes.is_still).watch(
        video.ahead(video.glances(passes.first, passes.last, stride))
    ):
        passes.report("Finding what moves", now.frame.number - passes.first)
        yield now


class _Guess(NamedTuple):
    size: float
    following: list[Blob]
    promise: float
    """Its tracklet's substance, over that of the best."""


class _Trial:
    """Drops, as early as can be, whatever is not an object or is not what the survey saw."""

    def __init__(self, fps: float, tracklets: list[Tracklet]) -> None:
        self.guesses: dict[Target, _Guess] = {}
        for tracklet in tracklets:
            shared: list[Blob] = []
            starts = [(start, shared) for start in tracklet.starts] + [(tracklet.alone, [])] * bool(tracklet.alone)
            for (blob, *following), tries in starts:
                guess = _Guess(blob.size, following, tracklet.substance / tracklets[0].substance)
                self.guesses[
                    Target(
                        blob.frame,
                        blob.point,
                        partial(_outline, blob, tries, 2 + round(2 * guess.promise + min(blob.size / 20, 2))),
                    )
                ] = guess
        self.failed: set[Target] = set()
        self._scenery_test = round(_SCENERY_TEST_SECONDS * fps) + 6

    def keeps(self, target: Target, follower: Follower, number: int) -> bool:
        size, following, _ = self.guesses[target]
        if following and number == following[-1].frame:
            places = {seen.frame: seen.pose.position for seen in target.sightings}
            reach = follower.radius + size / 2
            agreed = sum(blob.frame in places and abs(places[blob.frame] - blob.point) < reach for blob in following)
            if agreed < len(following) / 2:
                self.failed.add(target)
        if number == target.frame + self._scenery_test and moves_with_scenery(target.sightings):
            self.failed.add(target)
        return target not in self.failed and self.is_easy(target, follower, number)

    def is_easy(self, target: Target, follower: Follower, number: int) -> bool:
        promise = np.sqrt(self.guesses[target].promise)
        allowed = np.interp(promise, (0, 1), _FREE_SEARCHES) + _SEARCH_SHARE * abs(number - target.frame)
        patience = min(2 * len(target.sightings), _PATIENCE)
        return follower.missed < patience and bool(follower.searches < allowed)


def _outline(blob: Blob, tries: list[Blob], most_tries: int, frame: Frame) -> Silhouette | None:
    """The start of a trial, unless its tracklet has had enough of them or has proved to be the pointer."""
    if len(tries) >= most_tries:
        return None
    if is_pointer(frame.around(blob.point, 1.5 * blob.size + 8, step_for(blob.size, 40)), blob.size):
        tries += [blob] * most_tries
        return None
    tries.append(blob)
    return blob.outline(frame)


def _attempts(pieces: list[Target]) -> list[list[Target]]:
    """Groups of look-alikes that are never seen together but for those that are spent, each in the order given."""
    groups: list[tuple[list[Target], set[int]]] = []
    for piece in pieces:
        frames = {seen.frame for seen in _flight(piece)}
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
    if more := [seen._replace(run=seen.run or -one.frame - 1) for one in group[1:] for seen in _flight(one)]:
        by_frame = {seen.frame: seen for seen in more + _flight(whole)}
        whole.sightings = [by_frame[number] for number in sorted(by_frame)]
    return whole


def _flight(target: Target) -> list[Sighting]:
    return until_spent(target.sightings, target.template.radius)
