"""Cut a track into constant, linear and quadratic segments by dynamic programming, and find where it is kicked."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats, Indices, Mask, bounds_of
from trackfit.motion.polynomials import integrate_twice
from trackfit.thresholds import THRESHOLDS

_STARTS_AT_ONCE, _JOINS_AT_ONCE, _LABELS_AT_ONCE = 1500, 400, 15_000
_JOIN_REACHES = (12, 30)
"""In samples. The longer finds a sharp corner in coarse data."""
_KNOTS = np.array([-2.0, -1.0, -0.4, 0.0, 0.4, 1.0, 2.0])
"""Where the acceleration may jump in a smooth join, in samples from the boundary."""


def segment(
    t: Floats, z: NDArray[Any], piece: Indices, noise: Floats, axes: int, price: float, degree: int = 2
) -> tuple[Indices, float]:
    """A label for each sample, and the score of that description. No segment spans two pieces.

    A segment that is rougher than the noise is scored with its own variance, so a noisy stretch is not shredded.
    """
    tables = []
    for count, crosses, squares in _squared_residuals(t, z, piece, noise, degree):
        costs = [_misfit(left, axes * count) + price * (1 + axes * terms) for terms, left in enumerate(squares, 1)]
        tables.append(np.where(crosses, np.inf, np.minimum.reduce(costs)).astype(np.float32))
    starts, score = _cheapest_partition(np.concatenate(tables))
    return np.cumsum(np.bincount(starts, minlength=len(t))) - 1, score + 2 * axes * float(np.log(noise).sum())


def label_modes(
    t: Floats, z: NDArray[Any], piece: Indices, noise: Floats, accelerations: Sequence[NDArray[Any]], price: float
) -> Indices:
    """For each sample, the index of the acceleration that the track follows there."""
    if len(t) > _LABELS_AT_ONCE and (half := int(np.searchsorted(piece, piece[len(t) // 2]))):
        halves = slice(half), slice(half, None)
        return np.concatenate(
            [label_modes(t[at], z[at], piece[at], noise[at], [a[at] for a in accelerations], price) for at in halves]
        )
    axes, tables = 1 + np.iscomplexobj(z), []
    for acceleration in accelerations:
        blocks = _squared_residuals(t, z - integrate_twice(t, acceleration), piece, noise, degree=1)
        costs = [np.where(crosses, np.inf, _misfit(left[1], axes * count)) for count, crosses, left in blocks]
        tables.append(np.concatenate(costs).astype(np.float32))
    starts, _ = _cheapest_partition(np.minimum.reduce(tables) + price * (1 + axes))
    lengths = np.diff(starts, append=len(t))
    chosen = np.array([table[starts, lengths - 1] for table in tables]).T
    # A change of mode must pay for itself, or modes that agree would alternate with the noise.
    totals, origins = chosen[0], []
    for own, is_joined in zip(chosen[1:], np.diff(piece[starts]) == 0, strict=True):
        options = totals + (price if is_joined else 0.1 * price) * (1 - np.eye(len(totals)))
        origins.append(options.argmin(axis=1))
        totals = options.min(axis=1) + own
    modes = [totals.argmin()]
    for origin in reversed(origins):
        modes.append(origin[modes[-1]])
    return np.repeat(modes[::-1], lengths)


def kicks(t: Floats, z: NDArray[Any], labels: Indices, noise: Floats, axes: int, least: float) -> Mask:
    """For each boundary between segments, whether position or velocity jumps there, by `least` in chi-squared."""
    first, last = bounds_of(labels)
    if len(first) < 2:
        return np.zeros(0, bool)
    blocks = [slice(start, start + _JOINS_AT_ONCE + 1) for start in range(0, len(first) - 1, _JOINS_AT_ONCE)]
    gains = [
        [_gains_of_break(t, z, first[at], last[at], noise, axes, reach) for at in blocks] for reach in _JOIN_REACHES
    ]
    return np.any([np.concatenate(each) > least for each in gains], axis=0)


def _gains_of_break(
    t: Floats, z: NDArray[Any], first: Indices, last: Indices, noise: Floats, axes: int, reach: int
) -> Floats:
    index = first[1:, None] + np.arange(-reach, reach)
    used = (index >= first[:-1, None]) & (index <= last[1:, None])
    index = np.clip(index, first[:-1, None], last[1:, None])
    weight, span = used / noise[index], t[index[:, -1:]] - t[index[:, :1]]
    u = (t[index] - (t[first[1:]] + t[last[:-1]])[:, None] / 2) / span
    seen, after = (z[index] - z[first[1:], None]) * weight, u > 0
    quadratic = np.stack([weight, weight * u, weight * u * u], axis=-1)
    sides, free = _regress(np.concatenate([quadratic, quadratic * after[..., None]], axis=-1), seen)
    count = used.sum(axis=1, keepdims=True)
    joins = np.empty((len(_KNOTS), *u.shape, 5))
    joins[..., :3], joins[..., 3] = quadratic, weight * u**3 * (count > 7)
    joins[..., 4] = (
        weight * np.maximum(u - _KNOTS[:, None, None] * (reach / 12) ** 1.5 / (count - 1), 0) ** 2 * (count > 9)
    )
    variance = np.maximum(free / (axes * np.maximum(count[:, 0] - 6, 1)), 1)
    # On a tight curve, parabolas meet at a slight angle with no kick at all.
    step = 1 / (count[:, 0] - 1)
    bend = 2 * np.maximum(abs(sides[:, 2]), abs(sides[:, 2] + sides[:, 5])) * step**2
    is_sharp = abs(sides[:, 3]) + abs(sides[:, 4]) * step > reach**2 / 72 * bend
    return is_sharp * (_regress(joins, seen)[1].min(axis=0) - free) / variance


def _regress(design: Floats, seen: NDArray[Any]) -> tuple[NDArray[Any], Floats]:
    """The coefficients and the summed squared residuals of a stack of small regressions."""
    across = design.swapaxes(-1, -2)
    normal = across @ design
    normal += 1e-13 * normal[..., :1, :1] * np.eye(design.shape[-1])
    coefficients = np.linalg.solve(normal, across @ seen[..., None])
    return coefficients[..., 0], np.sum(abs(seen - (design @ coefficients)[..., 0]) ** 2, axis=-1)


def _misfit(squares: Floats, count: Any) -> Floats:
    """Minus twice the log likelihood, at the better of the known variance and the segment's own."""
    return np.minimum(squares, count) + count * np.log(np.maximum(squares / count, 1))


def _squared_residuals(
    t: Floats, z: NDArray[Any], piece: Indices, noise: Floats, degree: int
) -> Iterator[tuple[Indices, Mask, list[Floats]]]:
    """For blocks of starts by lengths: the length, whether it leaves its piece, and each degree's squared residuals."""
    count = np.arange(1, THRESHOLDS.longest_segment + 1)
    for block in range(0, len(t), _STARTS_AT_ONCE):
        start = np.arange(block, min(block + _STARTS_AT_ONCE, len(t)))[:, None]
        index = np.minimum(start + count - 1, len(t) - 1)
        crosses = (start + count > len(t)) | (piece[index] != piece[start])
        time, moved, weight = t[index] - t[start], z[index] - z[start], (noise**-2.0)[index]
        powers = [weight]
        for _ in range(2 * degree):
            powers.append(powers[-1] * time)
        m = [np.cumsum(power, axis=1) for power in powers]
        b = [np.cumsum(power * moved, axis=1) for power in powers[: degree + 1]]
        squares = [np.cumsum(weight * _square(moved), axis=1) - _square(b[0]) / m[0]]
        # Gram-Schmidt on the running sums, one order at a time.
        mean = m[1] / m[0]
        spread, slope = m[2] - mean * m[1] + 1e-300, b[1] - mean * b[0]
        squares.append(np.where(count > 2, squares[0] - _square(slope) / spread, 0))
        if degree == 2:
            lean = (m[3] - mean * m[2]) / spread
            norm = m[4] - m[2] ** 2 / m[0] - lean**2 * spread
            bend = b[2] - m[2] / m[0] * b[0] - lean * slope
            squares.append(np.where(count > 3, squares[1] - _square(bend) / np.where(norm > 0, norm, np.inf), 0))
        yield count, crosses, squares


def _square(values: NDArray[Any]) -> Floats:
    return (values * values.conjugate()).real


def _cheapest_partition(costs: Floats) -> tuple[Indices, float]:
    """The starts of the segments and their summed cost, given the cost of each start and length."""
    count, longest = costs.shape
    onward, lengths = np.zeros(count + longest), [0] * count
    for start in range(count - 1, -1, -1):
        totals = costs[start] + onward[start + 1 : start + 1 + longest]
        best = totals.argmin()
        onward[start], lengths[start] = totals[best], best + 1
    starts = [0]
    while (following := starts[-1] + lengths[starts[-1]]) < count:
        starts.append(following)
    return np.array(starts), float(onward[0])
