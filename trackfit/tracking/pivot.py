"""Find the point that a spinning object turns about, so that its track does not wobble."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Complexes = NDArray[np.complex128]

_DOUBT = 0.06
"""How far the pivot is likely to be from the centre of the silhouette, as a share of the radius."""
_LENGTHS = (10, 16, 26, 42, 68, 110, 180)
_MOST_STRETCHES = 120
_DEGREE = 4
_LEAST_SWING = 0.08
"""In stretches that turn less than this, in radians, noise in the angle would pass for a wobble."""


def pivot_offset(path: Complexes, turns: Complexes, radius: float) -> complex:
    """The d for which path + d * turns is smoothest, or near 0 where the motion does not tell.

    Only the wobble across the path counts, since a game's uneven clock shifts positions along it.
    """
    moved = np.concatenate([[True], abs(np.diff(path)) > 0.3])
    path, turns = path[moved], turns[moved]
    estimates = [_estimate(path, turns, length, _DOUBT * radius) for length in _LENGTHS if length <= len(path)]
    return min(estimates, key=lambda estimate: estimate[0], default=(0, 0j))[1]


def _estimate(path: Complexes, turns: Complexes, length: int, doubt: float) -> tuple[float, complex]:
    """The variance and the value of the offset, from stretches of this many samples."""
    count = min(2 * len(path) // length - 1, _MOST_STRETCHES)
    rows = np.linspace(0, len(path) - length, count).astype(int)[:, None] + np.arange(length)
    chords = path[rows[:, -1:]] - path[rows[:, :1]] + 1e-9
    heading = chords.conj() / abs(chords)
    local, arms = (path[rows] - path[rows[:, :1]]) * heading, turns[rows] * heading
    along = np.clip(2 * local.real / abs(chords) - 1, -2, 2)
    basis, _ = np.linalg.qr(along[..., None] ** np.arange(_DEGREE + 1))
    columns = np.stack([arms.imag, arms.real, local.imag], axis=-1)
    columns -= basis @ (basis.transpose(0, 2, 1) @ columns)
    design, wobble = columns[..., :2], columns[..., 2]
    offset = np.zeros(2)
    for _ in range(5):
        scatter = ((wobble + design @ offset) ** 2).sum(axis=1) / (length - _DEGREE - 1)
        # Neighbouring errors are alike and stretches overlap, so a stretch is worth only a few samples.
        weights = 2 / length / np.maximum(scatter, max(np.quantile(scatter, 0.3), 0.02**2))
        weights *= (design**2).sum(axis=(1, 2)) > length * _LEAST_SWING**2
        information = np.einsum("s,sni,snj->ij", weights, design, design) + np.eye(2) / doubt**2
        offset = -np.linalg.solve(information, np.einsum("s,sni,sn->i", weights, design, wobble))
    return float(np.trace(np.linalg.inv(information))), complex(*offset)
