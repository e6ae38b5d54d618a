"""With no click: follow whatever travels, and keep the objects, the one in flight first."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from trackfit.tracking.course import Sighting
from trackfit.tracking.follower import Follower
from trackfit.tracking.layers import Points, as_pairs
from trackfit.tracking.look import Look, Pose
from trackfit.tracking.outline import Outliner, Silhouette
from trackfit.tracking.survey import Lead, survey
from trackfit.tracking.sweep import Judge, Sweep, Trail
from trackfit.video import Frame

_MOST_LEADS = 24
_LEAST_SHARE = 0.1
"""Of the best object's merit."""
_TRIAL_BLOBS = 4
_SMALL_AREA = 150


def follow_movers(sweep: Sweep) -> list[Trail]:
    leads: dict[Trail, Lead] = {}
    found = [(lead, blob) for lead in survey(sweep) if (blob := lead.clear_view())]
    for lead, blob in found[:_MOST_LEADS]:
        if lead.travel > 0.03 * found[0][0].travel:
            leads[Trail(blob.frame, blob.point)] = lead
    if not leads:
        return []
    sweep.follow_forwards(list(leads), _Trial(sweep, leads))
    trails = _ranked(sweep, [trail for trail in leads if trail.sightings], 0.1 * _LEAST_SHARE)
    sweep.follow_backwards(trails)
    return _ranked(sweep, trails, _LEAST_SHARE)


class _Trial(Judge):
    """Drops, as early as can be, whatever is not an object or is not what the survey saw."""

    is_certain = False
    run_up = 8

    def __init__(self, sweep: Sweep, leads: dict[Trail, Lead]) -> None:
        self._sweep = sweep
        self._blobs = {
            trail: [blob for blob in lead.blobs if blob.frame > trail.frame][:_TRIAL_BLOBS]
            for trail, lead in leads.items()
        }

    def outline(self, trail: Trail, frame: Frame, earlier: Sequence[Frame]) -> Silhouette | None:
        # Earlier frames are at hand, but against them a trail counts as a part of the object.
        rough = Outliner(frame, trail.point)
        for other in earlier[:2]:
            rough.compare(other)
        shape = rough.silhouette()
        if shape and _is_pointer(Look.of(frame, shape, Pose(shape.centre))):
            return None
        shape = self._sweep.outline(trail.frame, [trail.point])[0]
        return shape and shape._replace(marker=None)

    def keeps(self, trail: Trail, follower: Follower, number: int) -> bool:
        blobs = self._blobs[trail]
        if not blobs or number != blobs[-1].frame:
            return True
        places = {seen.frame: seen.pose.position for seen in follower.sightings}
        agreed = sum(abs(places.get(one.frame, np.inf) - one.point) < follower.radius + one.size / 2 for one in blobs)
        return agreed > len(blobs) / 2 and not _is_pointer(trail.look) and not _is_scenery(follower.sightings)


def _is_scenery(sightings: Sequence[Sighting]) -> bool:
    """Whether it only moves as the camera makes it, at the pace of the world or of a backdrop."""
    pairs = list(pairwise(sightings[:: len(sightings) // 40 + 1]))
    own = np.array([b.pose.position - a.pose.position for a, b in pairs])
    carried = np.array([b.view.show(a.world) - a.pose.position for a, b in pairs])
    pace = np.clip(np.vdot(carried, own).real / (np.vdot(carried, carried).real + 1e-9), 0, 1.05)
    rest = own - pace * carried
    return bool(abs(rest).sum() < 0.2 * abs(own).sum() or abs(rest.cumsum()).max(initial=0) < 1)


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
    if len(path) < 5 or abs(path - path[0]).max() < 2 * look.radius + 4 or _is_pointer(look) or _is_scenery(sightings):
        return 0.0
    steps = np.diff(path)
    lengths = abs(steps)
    smooth_travel = np.maximum(lengths[1:] - abs(np.diff(steps)), 0).sum()
    merit = float(smooth_travel * np.mean([seen.quality for seen in sightings]) ** 3)
    # Sparks and exhaust fly too, but they are small and soon gone.
    merit *= np.sqrt(min(look.radius, 20) * stride * np.count_nonzero(lengths > 0.1 * lengths.mean()))
    side = max(sweep.video.width, sweep.video.height)
    has_turned = look.turn_share > 0.05 and np.ptp([seen.pose.angle for seen in sightings]) > 0.3
    is_steady = abs(steps - steps.mean()).mean() < 0.15 * lengths.mean()
    if is_steady and not has_turned and lengths.mean() * sweep.video.fps / stride < 0.06 * side:
        merit *= 0.1  # It drifts, like a cloud.
    if _is_colourless(look) and _fullness(look) < 0.6 and not has_turned:
        merit *= 0.05 if look.radius < side / 50 else 0.3  # Some other pointer, or a label.
    merit *= min(_fullness(look) / 0.35, 1) ** 2  # A sliver is the edge of something larger.
    return merit * len(sightings) / (sightings[-1].frame - sightings[0].frame + 1)


def _go_together(trail: Trail, other: Trail) -> bool:
    """Whether one is the other's label, shadow or flame, or the very same object."""
    places = {seen.frame: seen.pose.position for seen in other.sightings}
    shared = np.array([(seen.pose.position, places[seen.frame]) for seen in trail.sightings if seen.frame in places])
    if len(shared) < max(len(trail.sightings) / 3, 3):
        return False
    apart = np.median(abs(shared[:, 0] - shared[:, 1])) / (trail.look.radius + other.look.radius)
    steps = np.diff(shared[:: len(shared) // 40 + 1], axis=0)
    unlike = np.quantile(abs(steps[:, 0] - steps[:, 1]), 0.7) / (2 * np.quantile(abs(steps), 0.7) + 1e-9)
    is_twin = 0.85 < trail.look.area / other.look.area < 1.18
    return bool(apart < 0.5 or (apart < 5 and unlike < 0.12 and not is_twin))


def _fullness(look: Look) -> float:
    """1 for a disc, and less for anything long or ragged."""
    return min(look.area / (np.pi * (look.radius - 0.5) ** 2), 1.0)


def _is_colourless(look: Look) -> bool:
    """Whether it is black, grey or white. Video keeps colour so coarsely that the backdrop's tints a small thing."""
    tints, behind = look.colours[:, 1:] - 128, look.backdrop[1:] - 128
    bled = np.clip(tints @ behind / (behind @ behind + 1), 0, 1 if look.area < _SMALL_AREA else 0)
    return bool(np.median(abs(tints - bled[:, None] * behind).sum(axis=1)) < (12 if look.area < _SMALL_AREA else 20))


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
