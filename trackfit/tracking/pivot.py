"""Find the point that a spinning object turns about, so that its track does not wobble."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trackfit.tracks.record import Floats

Complexes = NDArray[np.complex128]

_LEAST_NOISE = 0.02
_LENGTHS = (10, 16, 26, 42, 68, 110, 150, 190, 260)
_MOST_SAMPLES = 2000
_MOST_STRETCHES = 24
_FURTHEST = 0.3
"""How far, in radii, a pivot may lie from the centre of the silhouette."""
_LEAST_SWING = 0.05
"""In stretches that turn less than this, in radians, noise in the angle would pass for a wobble."""


def snapped_offset(screen: Complexes, turns: Complexes, radius: float) -> complex | None:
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


def smoothest_offset(times: Floats, path: Complexes, turns: Complexes, radius: float) -> complex:
    """The d for which path + d * turns is smoothest, or 0 where the motion does not tell."""
    moved = np.flatnonzero(abs(np.diff(path, prepend=np.inf)) > 0.3)[:_MOST_SAMPLES]
    if len(moved) < 2 * _LENGTHS[0] or abs(turns[moved] - turns[0]).max() < 0.5:
        return 0j

    def stretches(length: int) -> _Stretches:
        count = min(4 * len(moved) // length + 2, _MOST_STRETCHES)
        rows = moved[np.linspace(0, len(moved) - length, count).astype(int)[:, None] + np.arange(length)]
        return _Stretches(times[rows] - times[rows[:, :1]], path[rows] - path[rows[:, :1]], turns[rows])

    jitter = (_across_path(stretches(_LENGTHS[0]), 4)[..., 2] ** 2).sum(axis=1)
    noise = max(float(np.median(jitter)) / (_LENGTHS[0] - 5), _LEAST_NOISE**2)
    estimates = []
    for length in (length for length in _LENGTHS if 1.15 * length <= len(moved)):
        some = stretches(length)
        wobbles = [model(some, degree) for model in (_in_time, _across_path) for degree in (2, 4) if length < 80]
        wobbles += [_in_swept_area(some, degree) for degree in (1, 3) if length > 40]
        estimates += [_estimate(one[..., :2], one[..., 2], noise, len(moved) / length) for one in wobbles]
    variance, offset = min(estimates, key=lambda estimate: estimate[0])
    is_credible = 4 * variance < abs(offset) ** 2 < (_FURTHEST * radius) ** 2
    return offset * (1 - variance / abs(offset) ** 2) if is_credible else 0j


class _Stretches(NamedTuple):
    """Overlapping parts of a track, one to a row, each from its own start.

    Each of the three kinds of smoothness below gives what it leaves unexplained of an offset in x, of an offset in y
    and of the path itself, as (stretches, samples, 3) pixels.
    """

    times: Floats
    path: Complexes
    turns: Complexes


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

    def swept(one: Complexes, other: Complexes) -> Complexes:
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


def _estimate(design: Floats, wobble: Floats, noise: float, separate: float) -> tuple[float, complex]:
    """The variance and the value of the offset, from the stretches that a smooth curve and an offset can explain."""
    length = wobble.shape[1]
    products, pulls = design.transpose(0, 2, 1) @ design, np.einsum("sni,sn->si", design, wobble)
    gains = (pulls * np.linalg.solve(products + 1e-9 * np.eye(2), pulls[..., None])[..., 0]).sum(axis=1)
    is_smooth = (wobble**2).sum(axis=1) - gains < 3 * noise * length
    usable = is_smooth & (np.trace(products, axis1=1, axis2=2) > length * _LEAST_SWING**2)
    if usable.sum() < 3:
        return np.inf, 0j
    design, wobble, products, pulls = design[usable], wobble[usable], products[usable], pulls[usable]
    weights = np.ones(len(wobble))
    for _ in range(4):
        information = np.tensordot(weights, products, 1) + 1e-9 * np.eye(2)
        offset = -np.linalg.solve(information, weights @ pulls)
        excess = ((wobble + design @ offset) ** 2).mean(axis=1) / noise
        weights = 1 / np.maximum(excess, 1)
    # What the stretches disagree on is the path's own shape, and that does not average out within a stretch.
    disagreement = np.median(excess * length - ((wobble**2).sum(axis=1) - gains[usable]) / noise)
    overlap = max(len(usable) / separate, 1)
    return float(np.trace(np.linalg.inv(information)) * noise * overlap * max(disagreement, 2)), complex(*offset)
