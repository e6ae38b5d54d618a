"""Sort the paths of corners into layers that each move as one."""

from typing import NamedTuple

import numpy as np

from trackfit.tracking.geometry import Indices, Points, View
from trackfit.tracks.record import Floats

STILL = 0.3
"""A move, in pixels, that is taken for noise."""
FEWEST_CORNERS = 4
_TOLERANCE = 0.45
"""How far, in pixels, a corner may stray from its layer."""
_HYPOTHESES = 24


class Motion(NamedTuple):
    """A view for each of several pictures, from the first of them."""

    factors: Points
    shifts: Points

    @classmethod
    def steady(cls, count: int, step: complex = 0j) -> Motion:
        return cls(np.ones(count, complex), step * np.arange(count))

    def view(self, index: int) -> View:
        return View(complex(self.factors[index]), complex(self.shifts[index]))

    def moves(self, point: complex | Points) -> Points:
        """How far it has carried a point, or each of a column of them, in each picture."""
        return (self.factors - 1) * point + self.shifts

    def scaled(self, rate: float) -> Motion:
        """The motion of a layer that pans and zooms `rate` times as fast."""
        return self if rate == 1 else Motion(1 + rate * (self.factors - 1), rate * self.shifts)


class Layer(NamedTuple):
    motion: Motion
    members: Indices
    points: Points
    """Where its corners are in the first picture."""
    travel: float
    """How far its corners typically get from there."""

    @property
    def middle(self) -> complex:
        return complex(self.points.mean())

    @property
    def reach(self) -> float:
        """The width or the height that its corners span, whichever is more, but for one stray at each end."""
        x, y = np.sort(self.points.real), np.sort(self.points.imag)
        return float(max(x[-2] - x[1], y[-2] - y[1]))

    def rate_over(self, other: Layer) -> float | None:
        """How many times as fast as the other it moves, if it keeps in step with it as parallax would have it."""
        own, others = (one.motion.moves(self.points[[0, -1], None]) for one in (self, other))
        # Pixel art moves a slow layer by a whole pixel now and then, so any one place of it may be off, even the first.
        swift = max(own, others, key=lambda moves: abs(moves).max())
        swift = swift - swift.mean(axis=1, keepdims=True)
        rate = np.vdot(swift, own).real / (np.vdot(swift, others).real or 1e-9)
        misses = own - rate * others
        jerks = np.sort(abs(np.diff(misses[0], 2)))
        rounding = jerks[len(jerks) * 3 // 4] if len(jerks) > 2 else 0.0
        allowed = 0.06 * self.travel + STILL * max(rate, 1) + 0.8 * rounding
        return float(rate) if 0 < rate < 25 and abs(misses).max() < allowed else None


def find_layers(paths: Points, most: int = 6) -> list[Layer]:
    """The layers among (pictures, corners) paths, largest first, by RANSAC. Corners that got lost are left out."""
    layers: list[Layer] = []
    left = np.flatnonzero(np.isfinite(paths[-1]))
    some = paths[sorted({0, *((len(paths) - 1) * quarter // 4 for quarter in (1, 2, 3, 4))})]
    while len(left) >= FEWEST_CORNERS and len(layers) < most:
        misses = _consensus(some[:, left])
        if np.count_nonzero(misses < _TOLERANCE) < FEWEST_CORNERS:
            break
        misses = _misses(_fit(some[:, left[misses < _TOLERANCE]], rounds=1), some[:, left], some[0, left])
        if len(members := left[misses < _TOLERANCE]) < FEWEST_CORNERS:
            break
        layers.append(layer_of(paths, members))
        left = left[misses > 2 * _TOLERANCE]
    return sorted(layers, key=lambda layer: -len(layer.members))


def layer_of(paths: Points, members: Indices) -> Layer:
    own = paths[:, members]
    travel = float(np.sort(abs(own - own[0]).max(axis=0))[len(members) * 2 // 3])
    return Layer(_fit(own) if travel > STILL else Motion.steady(len(paths)), members, own[0], travel)


def _misses(motion: Motion, paths: Points, start: Points) -> Floats:
    return abs(motion.factors[..., None] * start + motion.shifts[..., None] - paths).max(axis=-2)


def _consensus(paths: Points) -> Floats:
    """How far each corner strays from the motion that the most agree on."""
    # A corner proposes a pan, and with the corner that is half the list away, a zoom and a roll.
    count = paths.shape[1]
    chosen = np.arange(0, count, count // _HYPOTHESES + 1)
    spans = (paths[:, chosen] - paths[:, chosen - count // 2]).T
    factors = np.concatenate([np.ones_like(spans), spans / (spans[:, :1] + 1e-6)])
    anchors = np.tile(paths[:, chosen].T, (2, 1))
    misses = _misses(Motion(factors[:, 1:], (anchors - factors * anchors[:, :1])[:, 1:]), paths[1:], paths[0])
    votes = np.maximum(1 - misses / (2 * _TOLERANCE), 0).sum(axis=1)
    votes[len(chosen) :] = 0.8 * votes[len(chosen) :] - 2  # Two layers side by side can pass for a zoom.
    return misses[votes.argmax()]


def _fit(paths: Points, rounds: int = 2) -> Motion:
    """The motion that best fits these paths, by reweighted least squares. It zooms or rolls only if they say so."""
    paths, weights = paths.astype(complex), np.ones(paths.shape[1])
    for _ in range(rounds):
        weights /= weights.sum()
        middles = paths @ weights
        arms = paths[0] - middles[0]
        stretch = paths - middles[:, None] - arms
        leverage = weights @ abs(arms) ** 2 + 1e-9
        growth = stretch @ (weights * arms.conj()) / leverage
        errors = (abs(stretch - growth[:, None] * arms) ** 2).max(axis=0)
        scatter = weights @ errors + 0.03**2
        weights = 1 / (errors + scatter)
    least = 4 * np.sqrt(scatter / (leverage * min(len(arms), 30)))
    factors = 1 + growth.real * (abs(growth.real).max() > least) + 1j * growth.imag * (abs(growth.imag).max() > least)
    return Motion(factors, middles - factors * middles[0])
