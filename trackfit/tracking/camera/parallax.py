"""Which layer of the scenery is the world that the action lies in.

The camera is still unless the scenery shows otherwise. Backdrops move more slowly than the world and the score line
not at all, so the world is the fastest layer of scenery. Evidence is pooled over each layer's whole time in view.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from trackfit.tracking.camera.layers import STILL, Layer, Motion
from trackfit.tracking.geometry import Points

DISTINCT = 3.0
"""The travel, in pixels, at which layers can be told apart."""
_FEWEST_CORNERS = 7
_LEAST_RATE = 0.04
"""A backdrop that is slower than this, beside the world, is too coarse a measure of it."""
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


@dataclass
class _Evidence:
    """What one layer has done. Each sum is weighted by how far the layer travelled."""

    travel: float = 0.0
    as_scenery: float = 0.0
    in_front: float = 0.0
    """While it kept its lead on a backdrop through a change of the camera's pace, as an object would not."""
    behind: list[tuple[float, int, float]] = field(default_factory=list)
    """The weight, the label of a nearer layer, and this one's rate over it."""
    velocities: list[complex] = field(default_factory=list)
    shifts: list[complex] = field(default_factory=lambda: [0j])
    """How far it had moved by each key frame, and below, the two corners of the box that it then filled."""
    boxes: list[tuple[complex, complex]] = field(default_factory=list)

    def add(self, layer: Layer, seconds: float) -> None:
        move, x, y = layer.motion.moves(layer.middle)[-1], layer.points.real, layer.points.imag
        self.travel += layer.travel
        self.velocities.append(move / seconds)
        self.shifts.append(self.shifts[-1] + move)
        self.boxes.append((complex(x.min(), y.min()), complex(x.max(), y.max())))

    def is_drift(self, size: complex) -> bool:
        """Whether it has crept along at one pace, like a cloud."""
        speed = abs(np.mean(self.velocities))
        is_steady = len(self.velocities) > 1 and np.std(self.velocities) < 0.1 * speed
        return bool(is_steady and speed < _SLOWEST_CAMERA * abs(size))

    def is_formation(self, size: complex) -> bool:
        """Whether it has marched about within the picture. Scenery comes in at one edge and leaves at another."""
        shifts, boxes = np.array(self.shifts[:-1]), np.array(self.boxes)
        axis = np.real if np.ptp(shifts.real) > np.ptp(shifts.imag) else np.imag
        shifts, (low, high), length = axis(shifts), axis(boxes).T, axis(size)
        growth = (high - shifts).max() - (low - shifts).min() - (high - low).max()
        is_inside = low.min() > 0.02 * length + 4 and high.max() < 0.98 * length - 4
        return bool(is_inside and np.ptp(shifts) > 0.08 * length and growth < 0.15 * np.ptp(shifts))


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
            evidence = self._evidence[label]
            evidence.add(layer, segment.seconds)
            if label in scenery and front is not None and scenery[label] <= 1.1 * scenery[front]:
                evidence.as_scenery += layer.travel
                if scenery[label] < 0.9 * scenery[front] and segment.layers[front].travel > layer.travel + DISTINCT:
                    evidence.behind.append((layer.travel, front, scenery[label] / scenery[front]))
        if front is not None and segment.layers[front].travel > DISTINCT:
            self._scrolled += segment.layers[front].travel
            for cell in set(_overlay_cells(segment.fixed)):
                self._overlay[cell] += segment.layers[front].travel
        self._rates.clear()
        self._verdicts = {label: is_it for label, is_it in self._verdicts.items() if label not in segment.layers}

    def world(self, segment: Segment) -> Motion | None:
        """The world's motion, from its own layer or else from a backdrop's. None if no layer is known as scenery."""
        known = [label for label in segment.layers if self._is_scenery(label) and self._rate(label) > _LEAST_RATE]
        if not known:
            return self._stand_in(segment)
        label = max(known, key=lambda label: round(self._rate(label), 1))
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
        return any(self._is_scenery(label) and self._rate(label) < 1 for label in list(self._evidence))

    def is_wide(self, layer: Layer) -> bool:
        """Whether it is spread out, unlike a few objects that travel together."""
        shorter = min(self._size.real, self._size.imag)
        return len(layer.points) >= _FEWEST_CORNERS and self._cells(layer.points) >= 4 and layer.reach > shorter / 2.5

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
                evidence.in_front += layer.travel
            if self.is_wide(layer) or evidence.in_front > 0.2 * evidence.travel:
                candidates.append(label)
        return max(candidates, key=scenery.__getitem__)

    def _is_scenery(self, label: int) -> bool:
        if label not in self._verdicts:
            one = self._evidence[label]
            is_own_motion = one.as_scenery <= 0.4 * one.travel or (
                not (one.behind or one.in_front) and (one.is_drift(self._size) or one.is_formation(self._size))
            )
            self._verdicts[label] = not is_own_motion
        return self._verdicts[label]

    def _rate(self, label: int) -> float:
        """How fast a layer moves, over the world."""
        if label not in self._rates:
            self._rates[label] = 1.0
            behind = [
                (rate * self._rate(front), weight)
                for weight, front, rate in self._evidence[label].behind
                if self._is_scenery(front)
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
