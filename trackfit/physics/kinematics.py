"""Velocity and acceleration from positions at uneven times, never smoothed across an event."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.tracks.record import Floats

Vectors = NDArray[np.complexfloating[Any, Any]]
Indices = NDArray[np.intp]
_MOST_TAPS_A_SIDE = 12


@dataclass(frozen=True, eq=False)
class Motion:
    """Smoothed motion at each sample. A gain is the error that unit noise in the positions leaves."""

    position: Vectors
    velocity: Vectors
    acceleration: Vectors
    velocity_gain: Floats
    acceleration_gain: Floats
    reach: int


def piece_bounds(piece: NDArray[Any]) -> tuple[Indices, Indices]:
    """The first and last index of each run of equal labels."""
    edges = np.flatnonzero(np.concatenate([[True], piece[1:] != piece[:-1], [True]])[: len(piece) + 1])
    return edges[:-1], edges[1:] - 1


def own_bounds(piece: Indices) -> tuple[Indices, Indices]:
    """For each sample, the first and last index of its run."""
    first, last = piece_bounds(piece)
    return np.repeat(first, last - first + 1), np.repeat(last, last - first + 1)


def smooth(t: Floats, position: Vectors, piece: Indices, reach: int, degree: int = 2) -> Motion:
    """Fit a polynomial round each sample, to `reach` samples a side, within the sample's own piece.

    Wide windows skip samples, which keeps the cost linear in the length of the track.
    """
    first, last = own_bounds(piece)
    span = np.minimum(2 * reach, last - first)
    stride = np.maximum(1, -(-span // (2 * _MOST_TAPS_A_SIDE)))
    start = np.clip(np.arange(len(t)) - reach, first, last - span)
    taps = np.arange(2 * min(reach, _MOST_TAPS_A_SIDE) + 1)[:, None] * stride
    used = taps <= span
    index = start + np.minimum(taps, span)
    width = np.where(span > 0, t[start + span] - t[start], 1.0) / 2
    offset, moved = (t[index] - t) / width, position[index] - position

    power, moments, sums = used.astype(float), [], []
    for order in range(2 * degree + 1):
        moments.append(power.sum(axis=0))
        if order <= degree:
            sums.append((power * moved).sum(axis=0))
        power = power * offset
    orders = np.arange(degree + 1)
    normal = np.array(moments).T[:, orders[:, None] + orders]
    # A short piece cannot pay for the high orders: a stiff prior holds them at zero.
    unaffordable = orders >= used.sum(axis=0)[:, None]
    normal[:, orders, orders] += np.where(unaffordable, 1e9, 1e-12)
    inverse = np.linalg.inv(normal)
    terms = np.einsum("nij,jn->in", inverse, np.array(sums))
    gains = np.where(unaffordable, np.inf, np.sqrt(np.abs(inverse[:, orders, orders]))).T
    return Motion(
        position + terms[0],
        terms[1] / width,
        2 * terms[2] / width**2,
        gains[1] / width,
        2 * gains[2] / width**2,
        reach,
    )


def path_length(position: Vectors) -> Floats:
    return np.concatenate([[0.0], np.cumsum(abs(np.diff(position)))])


def dot(a: Vectors | complex, b: Vectors | complex) -> Any:
    """Methods rather than NumPy's functions, which are several times slower on single numbers."""
    return (a * b.conjugate()).real
