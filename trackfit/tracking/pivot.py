"""Find the point that a spinning object turns about, so that its track does not wobble."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trackfit.tracks.record import Floats

Complexes = NDArray[np.complex128]

_LEAST_NOISE = 0.02
_LENGTHS = (10, 16, 26, 42, 68)
_MOST_STRETCHES = 60
_LEAST_SWING = 0.08
"""In stretches that turn less than this, in radians, noise in the angle would pass for a wobble."""


def snapped_offset(screen: Complexes, turns: Complexes, radius: float) -> complex | None:
    """The d that puts screen + d * turns on a grid of whole pixels, where many games draw. None if no d does."""
    moved = np.flatnonzero(abs(np.diff(screen)) > 0.7)
    some = moved[:: len(moved) // 200 + 1]
    screen, turns = screen[some], turns[some]
    if len(some) < 30 or abs(turns - turns.mean()).mean() < 0.25:
        return None
    offsets = np.arange(-1, 1, 0.02)[:, None] * min(0.3 * radius, 5)

    def agreement(places: Floats, along: Floats, across: Floats) -> Floats:
        return abs(np.exp(2j * np.pi * (places + offsets * along)) @ np.exp(2j * np.pi * offsets * across).T) / len(
            some
        )

    both = np.minimum(agreement(screen.real, turns.real, -turns.imag), agreement(screen.imag, turns.imag, turns.real))
    x, y = np.unravel_index(both.argmax(), both.shape)
    return complex(offsets[x, 0], offsets[y, 0]) if both.max() > 0.65 else None


def smoothest_offset(times: Floats, path: Complexes, turns: Complexes, radius: float) -> complex:
    """The d for which path + d * turns is smoothest, or 0 where the motion does not tell.

    A game's uneven clock shifts positions along the path, so the wobble across it is also tried by itself.
    """
    moved = np.concatenate([[True], abs(np.diff(path)) > 0.3])
    times, path, turns = times[moved], path[moved], turns[moved]
    if len(path) < 2 * _LENGTHS[0] or abs(turns - turns[0]).max() < 0.5:
        return 0j
    _, wobble = _stretches(None, path, turns, _LENGTHS[0], 4)
    noise = max(float(np.median((wobble**2).sum(axis=1))) / (_LENGTHS[0] - 5), _LEAST_NOISE**2)
    estimates = [
        _estimate(*_stretches(clock, path, turns, length, degree), noise, len(path) / length)
        for clock in (times, None)
        for length in _LENGTHS
        for degree in (2, 4)
        if 2 * length <= len(path)
    ]
    variance, offset = min(estimates, key=lambda estimate: estimate[0])
    is_credible = 4 * variance < abs(offset) ** 2 < radius**2
    return offset * (1 - variance / abs(offset) ** 2) if is_credible else 0j


def _stretches(
    times: Floats | None, path: Complexes, turns: Complexes, length: int, degree: int
) -> tuple[Floats, Floats]:
    """For overlapping stretches, what a smooth curve leaves of the effect of an offset, and of the path itself."""
    count = min(3 * len(path) // length - 2, _MOST_STRETCHES)
    rows = np.linspace(0, len(path) - length, count).astype(int)[:, None] + np.arange(length)
    chords = path[rows[:, -1:]] - path[rows[:, :1]] + 1e-9
    heading = chords.conj() / abs(chords)
    local, arms = (path[rows] - path[rows[:, :1]]) * heading, turns[rows] * heading
    steps = local.real if times is None else times[rows] - times[rows[:, :1]]
    along = np.clip(2 * steps / (steps[:, -1:] + 1e-9) - 1, -2, 2)
    basis, _ = np.linalg.qr(np.polynomial.polynomial.polyvander(along, degree))
    columns = np.stack([arms, 1j * arms, local], axis=-1)
    columns -= basis @ (basis.transpose(0, 2, 1) @ columns)
    columns = columns.imag if times is None else np.concatenate([columns.real, columns.imag], axis=1)
    return columns[..., :2], columns[..., 2]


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
