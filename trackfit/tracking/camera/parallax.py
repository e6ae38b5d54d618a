"""Which layer of the scenery is the world that the action lies in.

The camera is still unless the scenery shows otherwise. Backdrops move more slowly than the world and the score line
not at all, so the world is the fastest layer of scenery. Evidence is pooled over each layer's whole time in view.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trackfit.tracking.camera.layers import STILL, Layer, Motion
from trackfit.tracking.geometry import Points

DISTINCT = 3.0
"""The travel, in pixels, at which layers can be told apart."""
_FEWEST_CORNERS = 7
_LEAST_RATE = 0.04
"""A backdrop that is slower than this, beside the world, is too coarse a measure of it."""
_DENSE_CELLS = 8
"""A layer that fills this many cells is more than a few enemies who walk in step."""
_PASSING, _LASTING = 0.15, 0.6
"""A sparse layer that leads another for less than the first share of its way is objects; past the second, scenery."""
_OVERLAY_CELL = 24
_BORDER = 0.2
"""The share of the picture, along each edge, in which what stays put may be the score line."""
_SLOWEST_CAMERA = 0.025
"""In diagonals of the picture a second."""


class Segment(NamedTuple):
    """The frames from one key frame to the next."""

    numbers: list[int]
    seconds: float
    layers: dict[int, Layer]
    """By label, largest first. A layer keeps its label from one segment to the next."""
    fixed: Points
    """The corners that stayed where they were."""
    moving: Points
    """The first and the last place of each of the others."""


class _Lead(NamedTuple):
    """A faster layer, seen from a slower one in one segment."""

    travel: float
    front: int
    rate: float
    """Of the slower, over the faster."""


@dataclass
class _Evidence:
    """What one layer has done. Each sum is weighted by how far it travelled and how much of the picture it filled."""

    cells: int = 0
    travel: float = 0.0
    as_scenery: float = 0.0
    in_front: float = 0.0
    """While it kept its lead on a backdrop through a change of the camera's pace, as an object would not."""
    behind: list[_Lead] = field(default_factory=list)
    ahead_of: dict[int, float] = field(default_factory=dict)
    """The labels of the slower layers, with their rates over this one."""
    velocities: list[complex] = field(default_factory=list)

    @property
    def is_solid(self) -> bool:
        """Whether it cannot be a few objects that go the same way."""
        return self.cells >= _DENSE_CELLS or self.in_front > 0.2 * self.travel

    def share_behind(self, rate: float) -> float:
        """For how much of its way it had about this rate over some faster layer."""
        return sum(lead.travel for lead in self.behind if 0.8 < lead.rate / rate < 1.25) / self.as_scenery

    def is_drift(self, size: complex) -> bool:
        """Whether it has crept along at one pace, like a cloud."""
        speed = abs(np.mean(self.velocities))
        is_steady = len(self.velocities) > 1 and np.std(self.velocities) < 0.1 * speed
        return bool(is_steady and speed < _SLOWEST_CAMERA * abs(size))


class Parallax:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._size = complex(shape[1], shape[0])
        self._evidence: defaultdict[int, _Evidence] = defaultdict(_Evidence)
        self._scrolled = 0.0
        """How far scenery has been seen to travel, and below, for how much of that each cell held a fixed corner."""
        self._overlay: defaultdict[complex, float] = defaultdict(float)
        self._rates: dict[int, float] = {}
        self._verdicts: dict[int, bool] = {}

    def add(self, segment: Segment) -> None:
        scenery = self._scenery(segment)
        front = self._front(segment, scenery)
        for label, layer in segment.layers.items():
            if layer.travel <= STILL:
                continue
            evidence, weight = self._evidence[label], self._weight(layer)
            evidence.travel += weight
            evidence.velocities.append(layer.motion.moves(layer.middle)[-1] / segment.seconds)
            evidence.cells = max(evidence.cells, self._cells(layer.points))
            if label in scenery and front is not None and scenery[label] <= 1.1 * scenery[front]:
                evidence.as_scenery += weight
                if scenery[label] < 0.9 * scenery[front] and segment.layers[front].travel > layer.travel + DISTINCT:
                    evidence.behind.append(lead := _Lead(weight, front, scenery[label] / scenery[front]))
                    self._evidence[front].ahead_of[label] = lead.rate
        if front is not None and segment.layers[front].travel > DISTINCT:
            self._scrolled += segment.layers[front].travel
            for cell in set(_overlay_cells(segment.fixed)):
                self._overlay[cell] += segment.layers[front].travel
        self._rates.clear()
        for label in segment.layers:
            for affected in {label, *(lead.front for lead in self._evidence[label].behind)}:
                self._verdicts.pop(affected, None)

    def world(self, segment: Segment) -> Motion | None:
        """The world's motion, from its own layer or else from a backdrop's. None if no layer is known as scenery."""
        known = [label for label in segment.layers if self.is_scenery(label) and self._rate(label) > _LEAST_RATE]
        if not known:
            return self._stand_in(segment)
        label = max(known, key=lambda label: (round(self._rate(label), 1), self._evidence[label].as_scenery))
        return segment.layers[label].motion.scaled(1 / self._rate(label))

    def _stand_in(self, segment: Segment) -> Motion | None:
        """Once the camera is known to move, a lesser layer will do, where nothing but the score line stays put."""
        layers = [one for one in segment.layers.values() if one.travel > DISTINCT and one.reach > abs(self._size) / 12]
        if not layers or self._scrolled < abs(self._size) / 8:
            return None
        most = max(len(layer.members) for layer in layers)
        at_rest = sum(self._overlay[cell] < 0.2 * self._scrolled for cell in _overlay_cells(segment.fixed))
        fastest = max((layer for layer in layers if len(layer.members) > most / 2), key=lambda layer: layer.travel)
        return fastest.motion if most > at_rest else None

    def likely_world(self, segment: Segment) -> Motion | None:
        """The same for a segment that has not been added, and whose layers may be new."""
        if (motion := self.world(segment)) is None and (scenery := self._scenery(segment)):
            wide = [label for label in scenery if self.is_wide(segment.layers[label])]
            return segment.layers[max(wide, key=scenery.__getitem__)].motion
        return motion

    def has_depth(self) -> bool:
        """Whether scenery was seen in front of other scenery."""
        return any(self.is_scenery(label) and self._rate(label) < 1 for label in list(self._evidence))

    def is_formation(self, segments: Iterable[Segment]) -> bool:
        """Whether all that passes for scenery goes to and fro within the picture, with nothing coming in or leaving."""
        seen = [(one, next(iter(one.layers.values()))) for one in segments if self.world(one) is not None]
        if not seen or self.has_depth():
            return False
        steps = [np.diff(one.motion.moves(one.middle)) for _, one in seen]
        path = np.cumulative_sum(np.concatenate(steps), include_initial=True)
        axis = np.real if np.ptp(path.real) > np.ptp(path.imag) else np.imag
        length, travels = axis(self._size), np.array([abs(axis(one)).sum() for one in steps])
        is_inside = [abs(axis(one.points) / length - 0.5).max() < 0.47 for _, one in seen]
        # Where corners come and go at the edges, their middle does not keep up with them.
        middles = np.array([np.median(axis(one.points)) for _, one in seen])
        lags = abs(np.diff(middles) - [axis(one.sum()) for one in steps[:-1]])
        is_joined = [before.numbers[-1] == after.numbers[0] for (before, _), (after, _) in pairwise(seen)]
        return bool(
            0.08 * length < np.ptp(axis(path)) < 0.7 * travels.sum()
            and travels @ is_inside > 0.75 * travels.sum()
            and lags @ is_joined <= 0.5 * travels[:-1] @ is_joined
        )

    def is_ambiguous(self) -> bool:
        """Whether a sparse layer outran the rest for too long to be surely objects, and too briefly to be the world."""
        return any(_PASSING < self._support(label) < _LASTING for label in self._evidence)

    def is_wide(self, layer: Layer) -> bool:
        """Whether it is spread out, unlike a few objects that travel together."""
        shorter = min(self._size.real, self._size.imag)
        return len(layer.points) >= _FEWEST_CORNERS and self._cells(layer.points) >= 4 and layer.reach > shorter / 2.5

    def _weight(self, layer: Layer) -> float:
        """How much its motion tells: a lone crate says little against the ground that it was seen to move with."""
        return layer.travel * self._cells(layer.points)

    def _cells(self, points: Points) -> int:
        """How much of the picture they are spread over, in cells of an eighth of its diagonal."""
        return len(set(np.round(points * 8 / abs(self._size)).tolist()))

    def _scenery(self, segment: Segment) -> dict[int, float]:
        """The layers that a moving camera would explain, with their rates. None, unless it beats a still camera."""
        moving = {label: layer for label, layer in segment.layers.items() if layer.travel > STILL}
        best: dict[int, float] = {}
        points: Points = np.empty(0, complex)
        for main in filter(self.is_wide, moving.values()):
            rates = {label: rate for label, layer in moving.items() if (rate := layer.rate_over(main))}
            explained = np.concatenate([moving[label].points for label in rates] or [points[:0]])
            if len(explained) > len(points):
                best, points = rates, explained
        if not best:
            return {}
        # Faint corners stray from their layer, but still go its way. Objects go their own, and clouds hardly move.
        starts, ends = segment.moving
        moves = np.array([moving[label].motion.view(-1).show(starts) - starts for label in best])
        is_brisk = abs(ends - starts) > 0.25 * abs(moves).max(axis=0)
        contrary = np.count_nonzero(is_brisk & (abs(ends - starts - moves) > 0.2 * abs(moves) + 1).all(axis=0))
        return best if len(points) > 1.2 * contrary and self._outweighs(points, segment.fixed) else {}

    def _outweighs(self, moving: Points, fixed: Points) -> bool:
        """Whether what stays put is only a score line or a backdrop. It is the ground, if it lies below what moves."""
        x, y = fixed.real / self._size.real, fixed.imag / self._size.imag
        inner = y[(abs(x - 0.5) < 0.5 - _BORDER) & (abs(y - 0.5) < 0.5 - _BORDER)]
        lowest = np.sort(moving.imag)[-3] / self._size.imag
        if len(inner) < max(_FEWEST_CORNERS, len(moving) / 6):
            return bool(lowest > 0.55 or np.count_nonzero(y > lowest) < _FEWEST_CORNERS)
        return bool(lowest > max(np.quantile(inner, 0.9), 0.55) and self._cells(moving) > self._cells(fixed) / 9)

    def _front(self, segment: Segment, scenery: dict[int, float]) -> int | None:
        """The fastest layer that is wide, or that has proved to be scenery though it is small, as a planet may be."""
        if not scenery:
            return None
        largest = segment.layers[next(iter(scenery))]
        candidates = []
        for label in scenery:
            layer, evidence = segment.layers[label], self._evidence[label]
            lead = layer.motion.moves(layer.middle) - largest.motion.moves(layer.middle)
            unsteadiness = abs(lead - np.linspace(0, lead[-1], len(lead))).max()
            if layer is not largest and unsteadiness > 1 and _keeps_step(layer, largest, unsteadiness / 3):
                evidence.in_front += self._weight(layer)
            if self.is_wide(layer) or evidence.in_front > 0.2 * evidence.travel:
                candidates.append(label)
        return max(candidates, key=scenery.__getitem__)

    def is_scenery(self, label: int) -> bool:
        if label not in self._verdicts:
            one = self._evidence[label]
            is_own_motion = one.as_scenery <= 0.4 * one.travel or (
                not (one.behind or one.in_front) and one.is_drift(self._size)
            )
            self._verdicts[label] = not is_own_motion and self._support(label) >= _LASTING
        return self._verdicts[label]

    def _support(self, label: int) -> float:
        """If it is sparse and outruns others, the share of the main one's way that bears out its lead. Otherwise 1."""
        one = self._evidence[label]
        if one.is_solid or not one.ahead_of:
            return 1.0
        slower = max(one.ahead_of, key=lambda other: self._evidence[other].as_scenery)
        return self._evidence[slower].share_behind(one.ahead_of[slower])

    def _rate(self, label: int) -> float:
        """How fast a layer moves, over the world."""
        if label not in self._rates:
            self._rates[label] = 1.0
            behind = [
                (rate * self._rate(front), weight)
                for weight, front, rate in self._evidence[label].behind
                if self.is_scenery(front)
            ]
            if behind:
                rates, weights = np.transpose(behind)
                self._rates[label] = float(np.quantile(rates, 0.5, weights=weights, method="inverted_cdf"))
        return self._rates[label]


def _overlay_cells(points: Points) -> list[complex]:
    return list(np.round(points / _OVERLAY_CELL).tolist())


def _keeps_step(layer: Layer, backdrop: Layer, allowed: float) -> bool:
    own, behind = layer.motion.moves(layer.middle), backdrop.motion.moves(layer.middle)
    return bool(abs(own - behind * np.vdot(own, own).real / (np.vdot(own, behind).real + 1e-9)).max() < allowed)
