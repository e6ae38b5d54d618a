"""Find the point that a spinning object turns about, so that its track does not wobble."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trackfit.tracking.geometry import Points
from trackfit.tracks.record import Floats

_LEAST_NOISE = 0.02
_ROUGH = 4
"""A stretch that leaves this many times the noise's variance is not smooth, and counts for ever less."""
_LENGTHS = (10, 14, 20, 28, 42, 68, 110, 170, 260)
_MOST_SAMPLES = 2000
_MOST_STRETCHES = 48
_FURTHEST = 0.3
"""How far, in radii, a pivot may lie from the centre of the silhouette."""
_USUAL_OFFSET = 0.02
"""How far, in radii, the centre is usually from the pivot. More than that needs ever more evidence."""
_GAIN_PER_RADIUS = 20
"""The further an offset would move the track, the more it must gain."""


def snapped_offset(screen: Points, turns: Points, radius: float) -> complex | None:
    """The d that puts screen + d * turns on a grid of whole pixels, where many games draw. None if no d does."""
    moved = np.flatnonzero(abs(np.diff(screen)) > 0.7)
    some = moved[:: len(moved) // 200 + 1]
    screen, turns = screen[some], turns[some]
    if len(some) < 30 or abs(turns - turns.mean()).mean() < 0.25:
        return None
    offsets = np.arange(-1, 1, 0.02)[:, None] * min(_FURTHEST * radius, 5)

    def agreement(places: Floats, along: Floats, across: Floats) -> Floats:
        by_x, by_y = np.exp(2j * np.pi * (places + offsets * along)), np.exp(2j * np.pi * offsets * across)
        return abs(by_x @ by_y.T) / len(some)

    both = np.minimum(agreement(screen.real, turns.real, -turns.imag), agreement(screen.imag, turns.imag, turns.real))
    x, y = np.unravel_index(both.argmax(), both.shape)
    return complex(offsets[x, 0], offsets[y, 0]) if both.max() > 0.65 else None


def smoothest_offset(times: Floats, path: Points, turns: Points, radius: float) -> complex:
    """The d for which path + d * turns is smoothest, or 0 where the motion does not tell.

    Each overlapping stretch scores the logarithm of what a smooth curve leaves of it. Where d only stands in for the
    path's own bend, the stretches disagree about it, and their sum does not favour it.
    """
    changed = np.flatnonzero(abs(np.diff(path + radius * turns, prepend=np.inf)) > 0.3)[:_MOST_SAMPLES]
    if len(changed) < 2 * _LENGTHS[0] or abs(turns[changed] - turns[0]).max() < 0.3:
        return 0j

    def stretches(length: int) -> _Stretches:
        count = min(8 * (len(changed) - length) // length + 2, _MOST_STRETCHES)
        rows = changed[np.linspace(0, len(changed) - length, count).astype(int)[:, None] + np.arange(length)]
        return _Stretches(times[rows] - times[rows[:, :1]], path[rows] - path[rows[:, :1]], turns[rows])

    jitter = (_across_path(stretches(_LENGTHS[0]), 4)[..., 2] ** 2).sum(axis=1)
    noise = max(float(np.median(jitter)) / (_LENGTHS[0] - 5), _LEAST_NOISE**2)
    products, weights = [], []
    for length in (length for length in _LENGTHS if length <= len(changed)):
        some = stretches(length)
        wobbles = [model(some, degree) for model in (_in_time, _across_path) for degree in (1, 2, 4)]
        wobbles += [_in_swept_area(some, degree) for degree in (1, 3) if length > 40]
        products += [one.transpose(0, 2, 1) @ one / one.shape[1] for one in wobbles]
        weights += [min(len(changed) / length / len(some.path), 0.125)] * len(some.path) * len(wobbles)
    return _best_offset(np.concatenate(products), np.array(weights), noise, radius)


def _best_offset(products: Floats, weights: Floats, noise: float, radius: float) -> complex:
    """Minimise the sum of the scores, by reweighted least squares from the best of the stretches' own answers."""

    def spreads(offsets: Floats) -> Floats:
        points = np.column_stack([offsets, np.ones(len(offsets))])
        return (points[:, :, None] * points[:, None]).reshape(-1, 9) @ products.reshape(-1, 9).T + noise

    def solve(sums: Floats) -> Floats:
        return -np.linalg.solve(sums[:, :2, :2] + 1e-9 * np.eye(2), sums[:, :2, 2:])[..., 0]

    def costs(offsets: Floats) -> Floats:
        prior = np.log1p((offsets**2).sum(axis=1) / (_USUAL_OFFSET * radius) ** 2)
        scales = spreads(offsets) / (_ROUGH * noise)
        return np.asarray(np.where(scales < 1, np.log(scales), 1 - 1 / scales) @ weights + prior)

    starts = solve(products)
    starts = starts[np.hypot(*starts.T) < _FURTHEST * radius]
    starts = np.vstack([[0, 0], starts[:: len(starts) // 200 + 1]])
    offsets = starts[costs(starts).argsort()[:4]]
    for _ in range(12):
        scales = spreads(offsets)
        offsets = solve(np.tensordot(weights / scales * (_ROUGH * noise / scales).clip(max=1), products, 1))
    offsets = np.vstack([[0, 0], offsets[np.hypot(*offsets.T) < _FURTHEST * radius]])
    gains = costs(offsets)[0] - costs(offsets)
    gains -= _GAIN_PER_RADIUS * np.hypot(*offsets.T) / radius
    return complex(*offsets[gains.argmax()])


class _Stretches(NamedTuple):
    """Overlapping parts of a track, one to a row, each from its own start.

    Each of the three kinds of smoothness below gives what it leaves unexplained of an offset in x, of an offset in y
    and of the path itself, as (stretches, samples, 3) pixels.
    """

    times: Floats
    path: Points
    turns: Points


def _in_time(some: _Stretches, degree: int) -> Floats:
    left = _remainder(_powers(some.times, degree), np.stack([some.turns, 1j * some.turns, some.path], axis=-1))
    return np.concatenate([left.real, left.imag], axis=1)


def _across_path(some: _Stretches, degree: int) -> Floats:
    """A game's uneven clock shifts positions along the path, but not across it."""
    heading = np.exp(-1j * np.angle(some.path[:, -1:]))
    path, turns = some.path * heading, some.turns * heading
    return _remainder(_powers(path.real, degree), np.stack([turns.imag, turns.real, path.imag], axis=-1))


def _in_swept_area(some: _Stretches, degree: int) -> Floats:
    """An orbit can bend as fast as a sprite spins, but it sweeps out area about its centre steadily."""

    def running(values: NDArray[Any]) -> NDArray[Any]:
        return np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))

    def swept(one: Points, other: Points) -> Points:
        return running(one[:, :-1].conj() * other[:, 1:])

    steps = np.diff(some.path)
    gain = running(swept(steps, steps).imag)  # What explicit Euler adds.
    basis = np.dstack([some.path.real, some.path.imag, gain, _powers(some.times, degree)])
    factors = (np.linalg.pinv(basis) @ swept(some.path, some.path).imag[..., None])[..., 0]
    arms = some.path - (factors[:, 1] - 1j * factors[:, 0])[:, None]
    by_offset = swept(arms, some.turns) - swept(some.turns, arms).conj()
    areas = np.stack([by_offset.imag, by_offset.real, swept(arms, arms).imag], axis=-1)
    return _remainder(basis, areas) / (1.3 * abs(arms).mean(axis=1)[:, None, None] + 1e-9)


def _powers(steps: Floats, degree: int) -> Floats:
    return np.clip(2 * steps / (steps[:, -1:] + 1e-9) - 1, -2, 2)[..., None] ** np.arange(degree + 1)


def _remainder(basis: Floats, columns: NDArray[Any]) -> NDArray[Any]:
    axes, _ = np.linalg.qr(basis)
    return columns - axes @ (axes.transpose(0, 2, 1) @ columns)
