"""Velocity and acceleration from positions at uneven times, never smoothed across an event."""

from dataclasses import dataclass

import numpy as np

from trackfit.motion.arrays import Floats, Indices, Vectors, bounds_of
from trackfit.motion.polynomials import Motion

_MOST_TAPS_A_SIDE = 12


@dataclass(frozen=True, eq=False)
class Smoothed(Motion):
    """Smoothed motion at each sample. A gain is the error that unit noise in the positions leaves."""

    velocity_gain: Floats
    acceleration_gain: Floats
    reach: int


def smooth(t: Floats, position: Vectors, piece: Indices, reach: int, degree: int = 2) -> Smoothed:
    """Fit a polynomial round each sample, to `reach` samples a side, within the sample's own piece.

    Wide windows skip samples, which keeps the cost linear in the length of the track.
    """
    starts, ends = bounds_of(piece)
    first, last = np.repeat(starts, ends - starts + 1), np.repeat(ends, ends - starts + 1)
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
    return Smoothed(
        position + terms[0],
        terms[1] / width,
        2 * terms[2] / width**2,
        gains[1] / width,
        2 * gains[2] / width**2,
        reach,
    )
