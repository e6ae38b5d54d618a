"""With no click: follow whatever travels, and keep the objects, the one in flight first."""

from __future__ import annotations

import cv2
import numpy as np

from trackfit.tracking.follower import Follower
from trackfit.tracking.layers import Points, as_pairs
from trackfit.tracking.look import Look
from trackfit.tracking.survey import survey
from trackfit.tracking.sweep import Sweep, Trail

_MOST_LEADS = 24
_LEAST_SHARE = 0.12
"""Of the best object's merit."""


def follow_movers(sweep: Sweep) -> list[Trail]:
    leads = [(lead.travel, blob) for lead in survey(sweep) if (blob := lead.clear_view())][:_MOST_LEADS]
    trails = [Trail(blob.frame, blob.point) for travel, blob in leads if travel > 0.04 * leads[0][0]]
    if not trails:
        return []
    sweep.follow_forwards(trails, is_wanted=_is_wanted)
    trails = _ranked(sweep, [trail for trail in trails if trail.follower], 0.2 * _LEAST_SHARE)
    sweep.follow_backwards(trails)
    return _ranked(sweep, trails, _LEAST_SHARE)


def _is_wanted(follower: Follower) -> bool:
    return not _is_pointer(follower.look)


def _ranked(sweep: Sweep, trails: list[Trail], least_share: float) -> list[Trail]:
    merits = {trail: _merit(sweep, trail) for trail in trails}
    least = least_share * max(merits.values(), default=0)
    kept: list[Trail] = []
    for trail in sorted(trails, key=lambda one: -merits[one] * _fullness(one.look) ** 2):
        if merits[trail] > least and not any(_go_together(trail, other) for other in kept):
            kept.append(trail)
    return sorted(kept, key=lambda one: -merits[one])


def _merit(sweep: Sweep, trail: Trail) -> float:
    """How far it travels through the world, marked down for whatever is unlike a body in flight."""
    look, sightings = trail.look, trail.sightings
    stride = max(min(round(sweep.video.fps / 10), len(sightings) // 10), 1)
    path = np.array([sweep.views[seen.frame].undo(seen.pose.position) for seen in sightings[::stride]])
    if len(path) < 5 or abs(path - path[0]).max() < 2 * look.radius + 4 or _is_pointer(look):
        return 0.0
    steps = np.diff(path)
    lengths = abs(steps)
    merit = float(np.minimum(lengths[1:], 2 * lengths[:-1]).sum() * np.mean([seen.quality for seen in sightings]) ** 3)
    side = max(sweep.video.width, sweep.video.height)
    is_steady = abs(steps - steps.mean()).mean() < 0.15 * lengths.mean()
    if is_steady and lengths.mean() * sweep.video.fps / stride < 0.06 * side:
        merit *= 0.1  # It drifts, like a cloud.
    has_turned = np.ptp([seen.pose.angle for seen in sightings]) > 0.3
    if _is_colourless(look) and _fullness(look) < 0.6 and not has_turned:
        merit *= 0.3  # Some other pointer, or a label.
    return merit


def _go_together(trail: Trail, other: Trail) -> bool:
    """Whether one is the other's label, shadow or flame, or the very same object."""
    places = {seen.frame: seen.pose.position for seen in other.sightings}
    shared = np.array([(seen.pose.position, places[seen.frame]) for seen in trail.sightings if seen.frame in places])
    if len(shared) < max(len(trail.sightings) / 3, 3):
        return False
    apart = np.median(abs(shared[:, 0] - shared[:, 1])) / (trail.look.radius + other.look.radius)
    steps = np.diff(shared[:: len(shared) // 40 + 1], axis=0)
    unlike = abs(steps[:, 0] - steps[:, 1]).sum() / (abs(steps).sum() + 1e-9)
    is_twin = 0.85 < trail.look.area / other.look.area < 1.18
    return bool(apart < 0.5 or (apart < 5 and unlike < 0.12 and not is_twin))


def _fullness(look: Look) -> float:
    """1 for a disc, and less for anything long or ragged."""
    return min(look.area / (np.pi * (look.radius - 0.5) ** 2), 1.0)


def _is_colourless(look: Look) -> bool:
    return bool(np.median(abs(look.colours[:, 1:] - 128).sum(axis=1)) < 20)


def _is_pointer(look: Look) -> bool:
    """Whether it is a mouse pointer: a black and white arrow with its tip at the top left."""
    points = look.solid - complex(look.solid.real.min(), look.solid.imag.min())
    width, height = points.real.max() + 1, points.imag.max() + 1
    if not (_is_colourless(look) and 1.1 < height / width < 2.3):
        return False
    tip = points[points.imag < 0.2 * height]
    return bool(tip.real.mean() < 0.3 * width and _left_edge_share(points, height) > 0.55)


def _left_edge_share(points: Points, height: float) -> float:
    """The share of its height along which it touches the left side of its box."""
    return cv2.boundingRect(as_pairs(points[points.real < 0.06 * height + 1]))[3] / height
