"""Which of the things that were followed are objects, and which of those is the subject."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from trackfit.tracking.association.motion_model import Sighting
from trackfit.tracking.association.runs import split
from trackfit.tracking.detection.linking import is_central, smooth_travel
from trackfit.tracking.detection.pointer import is_colourless, is_pointer
from trackfit.tracking.geometry import Flags, Points
from trackfit.tracking.passes import Target
from trackfit.tracking.templates.template import Template
from trackfit.video import Video


def distinct(video: Video, targets: Sequence[Target], first: Target | None = None) -> list[Target]:
    """Those that travel, with each body listed once, by its fullest track or else by `first`."""
    worth = {one: substance(video, one) * _fullness(one.template) * one.template.radius for one in targets}
    kept: list[Target] = []
    for target in sorted(targets, key=lambda one: (one is not first, -worth[one])):
        if worth[target] > 0 and not any(_go_together(target, other) for other in kept):
            kept.append(target)
    return kept


def ranked(video: Video, targets: Sequence[Target], least_share: float) -> list[Target]:
    """The subject, and the others with at least this share of its substance, or less if they have its shape."""
    substances = {target: substance(video, target) for target in targets}

    def prominence(target: Target) -> float:
        """Rocks and enemies come in crowds, and the player does not."""
        crowd = sum(are_alike(target, other) for other in targets if substances[other] >= 0.1 * substances[target])
        size = min(target.template.radius, 20)
        return float(np.sqrt(substances[target] * np.sqrt(size) / crowd) * _agency(video, target))

    order = sorted((target for target in targets if substances[target] > 0), key=prominence, reverse=True)
    return [
        target
        for target in order
        if substances[target] >= least_share * substances[order[0]] * (0.1 if _match_in_shape(target, order[0]) else 1)
    ]


def substance(video: Video, target: Target) -> float:
    """How far and how long it travels through the world, marked down for whatever is unlike a body."""
    template, sightings = target.template, target.sightings
    stride = _stride(video, target)
    paths = _paths(target, stride)
    if not paths or is_pointer(template.picture, math.sqrt(template.area)) or moves_with_scenery(sightings):
        return 0.0
    side, turn = max(video.width, video.height), np.ptp([seen.pose.angle for seen in sightings])
    has_turned = template.turn_share > 0.05 and turn > 0.3
    if max(abs(path - path[0]).max() for path in paths) < min(2 * template.radius, side / 25) + 4:
        return 0.0
    lengths = np.abs(np.concatenate([np.diff(path) for path in paths]))
    merit = float(sum(map(smooth_travel, paths)) * np.mean([seen.quality for seen in sightings]) ** 3)
    # Sparks and exhaust fly too, but they are small and soon gone.
    merit *= np.sqrt(min(template.radius, 20) * stride * np.count_nonzero(lengths > 0.1 * lengths.mean()))
    if _is_steady(paths) and not has_turned and lengths.mean() * video.fps / stride < 0.06 * side:
        merit *= 0.1  # It drifts, like a cloud.
    if is_colourless(template) and _fullness(template) < 0.6 and not has_turned and template.radius < side / 50:
        merit *= 0.05 if len(target.bank) < 4 else 1  # Some other pointer, or a label.
    if _is_pinned(video, target):
        merit *= 0.01
    merit *= np.interp(template.rim_share, (0.55, 0.85), (0.02, 1))  # A piece of the scenery fades into the rest.
    merit *= min(0.1 * len(sightings) / len(target.bank), 1)  # Smoke and fire never look the same twice.
    thickness = template.area / template.radius / 2
    return merit * min(max(_fullness(template) / 0.35, thickness / 12), 1) ** 2  # A sliver is the edge of something.


def moves_with_scenery(sightings: Sequence[Sighting]) -> bool:
    """Whether it only moves as the camera makes it, at the pace of the world or of a backdrop."""
    own, carried = _screen_steps(sightings)
    across, down = (
        np.clip(axis(carried) @ axis(own) / (axis(carried) @ axis(carried) + 1e-9), 0, 1.05)
        for axis in (np.real, np.imag)
    )
    rest = own - across * carried.real - 1j * down * carried.imag
    is_locked = max(across, down) < 0.02 and abs(carried).sum() > 10
    return not is_locked and bool(abs(rest).sum() < 0.2 * abs(own).sum() or abs(rest.cumsum()).max(initial=0) < 1)


def are_alike(one: Target, other: Target) -> bool:
    return 0.7 < one.template.area / other.template.area < 1.4 and one.bank.palette.overlap(other.bank.palette) > 0.8


def _match_in_shape(one: Target, other: Target) -> bool:
    ratios = one.template.radius / other.template.radius, math.sqrt(one.template.area / other.template.area)
    return all(0.8 < ratio < 1.25 for ratio in ratios)


def _agency(video: Video, target: Target) -> float:
    """How like a player or a body in flight it is: rocks drift; paddles and platforms are flat and keep to a line."""
    stride = _stride(video, target)
    driven = max(_accelerated_share(_paths(target, stride * factor)) for factor in (1, 3))
    paths = _paths(target, stride)
    spreads = np.sum([np.linalg.svdvals([(path - path.mean()).real, (path - path.mean()).imag]) for path in paths], 0)
    is_on_a_line = spreads[1] < 0.02 * spreads[0]
    agency = 0.07 + 0.3 * math.sqrt(driven) if is_on_a_line else 0.3 + 0.7 * math.sqrt(driven)
    if _is_steady(_paths(target, 3 * stride) or paths):
        agency = 0.03
    solid = target.template.solid
    if not target.bank.has_turned and np.ptp(solid.real) > 2.5 * np.ptp(solid.imag):
        agency *= 0.3
    return float(agency * (5 if _is_followed(video, target) else 1))


def _is_followed(video: Video, target: Target) -> bool:
    """Whether the camera keeps it near the middle of the picture."""
    own, carried = _screen_steps(target.sightings)
    pans: Flags = abs(carried) > 0.3 * abs(carried).max(initial=0) + 1
    along = (own[pans] / carried[pans]).real
    return bool(pans.sum() > 2 and np.median(abs(along)) < 0.5 and _is_central(video, target))


def _is_central(video: Video, target: Target) -> bool:
    return is_central(np.array([seen.pose.position for seen in target.sightings]), complex(video.width, video.height))


def _is_steady(paths: Sequence[Points]) -> bool:
    """Whether each keeps to one velocity."""
    steps = [np.diff(path) for path in paths]
    return bool(sum(abs(one - one.mean()).sum() for one in steps) < 0.15 * sum(abs(one).sum() for one in steps))


def _accelerated_share(paths: Sequence[Points]) -> float:
    """The share of the way along which it gains or loses speed the same way for several steps in a row."""
    accelerated, total = 0.0, 1e-9
    for path in paths:
        speeds, gains = np.abs(np.diff(path))[1:-2], np.diff(path, 2)
        middle = gains[1:-1]
        agree = [(others * middle.conj()).real > 0.3 * abs(middle) ** 2 for others in (gains[:-2], gains[2:])]
        accelerated += speeds[agree[0] & agree[1] & (abs(middle) > 0.03 * speeds + 0.7)].sum()
        total += speeds.sum()
    return accelerated / total


def _stride(video: Video, target: Target) -> int:
    return max(min(round(video.fps / 12), len(target.sightings) // 10), 1)


def _paths(target: Target, stride: int) -> list[Points]:
    """Each run's path through the world."""
    return [
        np.array([seen.world for seen in run[::stride]]) for run in split(target.sightings) if len(run) > 3 * stride
    ]


def _screen_steps(sightings: Sequence[Sighting]) -> tuple[Points, Points]:
    """Some of its steps on the screen, and those that it would have made as a part of the world."""
    pairs = [(a, b) for a, b in pairwise(sightings[:: len(sightings) // 80 + 1]) if a.run == b.run]
    own = np.array([b.pose.position - a.pose.position for a, b in pairs])
    return own, np.array([b.view.show(a.world) - a.pose.position for a, b in pairs])


def _is_pinned(video: Video, target: Target) -> bool:
    """Whether it keeps to the screen for want of a life of its own, like the score line or a far cloud."""
    poses = np.array([seen.pose for seen in target.sightings])
    screen, radius = poses[:, 0], target.template.radius
    reach = abs(screen - screen[0]).max()
    if reach < 2 * radius and not _is_central(video, target):
        return True
    if np.ptp(poses[:, 1].real) > 0.5 or len(target.bank) > 2:
        return False
    carried = np.array([seen.world for seen in target.sightings]) - screen
    causes = np.column_stack(
        [np.ones(len(screen)), [seen.time for seen in target.sightings], carried.real, carried.imag]
    )
    own = screen - causes @ np.linalg.lstsq(causes, screen)[0]
    return bool(reach < 0.35 * abs(carried - carried[0]).max() + 2 and abs(own).std() < 1 + 0.05 * radius)


def _go_together(target: Target, other: Target) -> bool:
    """Whether one is the other's label, shadow, flame or part, or the very same object."""
    places = {seen.frame: seen.world for seen in other.sightings}
    shared = np.array([(seen.world, places[seen.frame]) for seen in target.sightings if seen.frame in places])
    if len(shared) < max(min(len(target.sightings), len(other.sightings)) / 3, 3):
        return False
    apart = np.median(abs(shared[:, 0] - shared[:, 1])) / max(target.template.radius, other.template.radius)
    steps = np.diff(shared[:: len(shared) // 40 + 1], axis=0)
    unlike = np.quantile(abs(steps[:, 0] - steps[:, 1]), 0.7) / (2 * np.quantile(abs(steps), 0.7) + 1e-9)
    is_twin = _match_in_shape(target, other) and _fullness(target.template) > 0.7
    return bool(apart < 1.15 or (apart < 10 and unlike < (0.01 if is_twin else 0.09)))


def _fullness(template: Template) -> float:
    """1 for a disc, and less for anything long or ragged."""
    return min(template.area / (np.pi * (template.radius - 0.5) ** 2), 1.0)
