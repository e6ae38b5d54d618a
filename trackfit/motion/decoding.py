"""Which keys were down at each sample, however briefly, given just what each key does.

A tap is too short to bend a segment, and shows only in the velocity that it leaves behind. So this is a beam search
over the sequences of modes, in which each survivor carries its own alpha-beta filter of position and velocity
(per-survivor processing).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from trackfit.motion.arrays import Floats, Indices, Mask, Vectors, middle
from trackfit.motion.polynomials import integrate_twice
from trackfit.motion.samples import Samples
from trackfit.motion.segments import Segments
from trackfit.thresholds import THRESHOLDS

_BEAM, _MEMORY = 80, 12
"""How many survivors are kept, and for how many samples two must agree to be taken for one."""
_PLAY = 0.07
"""Of a key's push: how far the acceleration may be out, as it is in the sample that holds a switch."""
_FRESH_START = 6.0
"""In the price of a switch."""
_FREEDOM = 8


def decode_modes(
    samples: Samples, z: NDArray[Any], velocity: NDArray[Any], accelerations: Sequence[NDArray[Any]], price: float
) -> Indices:
    """For each sample, the index of the acceleration that `z` follows there. `velocity` is its rough one."""
    pushes, options = np.array(accelerations).T, len(accelerations)
    spans = np.diff(samples.t, append=samples.t[-1] + samples.step)
    is_break, is_gap = np.diff(samples.piece) != 0, spans > THRESHOLDS.longest_gap * samples.step
    reaches = np.where(is_gap, samples.step, spans)
    gains = pushes * ((reaches + np.roll(reaches, 1)) / 2)[:, None]
    doubt = _PLAY * middle(abs(pushes - pushes[:, :1]).max(axis=1), 0.7) * reaches**2
    alpha, beta = _filter_gains(doubt / samples.errors, is_gap)
    weights = (1 - alpha) / (_FREEDOM * np.roll(samples.errors, -1) ** 2)
    prices, every = price * (1 - np.eye(options)), np.arange(options)
    # A history is a number with a digit for each sample. That of a fresh start is unlike any other.
    afresh = every + options * sum(options**digit for digit in range(0, _MEMORY - 1, 2))

    cost, place, speed = np.zeros(options), np.full(options, z[0]), np.full(options, velocity[0])
    history, trail = every, []
    for at in range(len(z) - 1):
        speed = speed[:, None] + gains[at]
        miss = (z[at + 1] - place)[:, None] - speed * spans[at]
        place, speed = z[at + 1] - (1 - alpha[at]) * miss, speed + beta[at] / spans[at] * miss
        before, history = cost[:, None] + prices[history % options], history[:, None] * options + every
        cost = (before + (_FREEDOM + 1) * np.log1p((miss * miss.conj()).real * weights[at])).ravel()
        origins = np.arange(len(cost))
        if is_break[at]:
            best = before.argmin(axis=0) * options + every
            cost = np.append(cost + 1e9 * is_gap[at], before.min(axis=0) + _FRESH_START * price * ~is_gap[at])
            place, speed = np.append(place, [z[at + 1]] * options), np.append(speed, [velocity[at + 1]] * options)
            origins, history = np.append(origins, best), np.append(history, afresh)
        order, history = cost.argsort()[: 3 * _BEAM], history.ravel() % options**_MEMORY
        kept = order[np.sort(np.unique(history[order], return_index=True)[1])[:_BEAM]]
        cost, place, speed, history = cost[kept], place.ravel()[kept], speed.ravel()[kept], history[kept]
        trail.append(origins[kept].astype(np.int16))
    modes, survivor = [], 0
    for step in reversed(trail):
        survivor, mode = divmod(int(step[survivor]), options)
        modes.append(mode)
    found = np.array([*modes[::-1], modes[0]])
    # Nothing shows the mode of the last sample before a gap, so it is that of the one before.
    return np.where(is_gap, np.roll(found, 1), found)


def _filter_gains(index: Floats, is_gap: Mask) -> tuple[Floats, Floats]:
    """Those of the Kalman filter, for this ratio of a step's doubt to a measurement's (Kalata's tracking index).

    Soon after a gap they are those of a line through the few samples since.
    """
    root, every = (4 + index - np.sqrt(8 * index + index**2)) / 4, np.arange(len(index))
    seen = every - np.maximum.accumulate(every * is_gap) + 4
    line = 2 / (seen * (seen + 1))
    return np.maximum(1 - root**2, (2 * seen - 1) * line), np.maximum(2 * (1 - root) ** 2, 3 * line)


def without_explained_breaks(samples: Samples, acceleration: Vectors) -> Samples:
    """Without the breaks through which the track goes straight on, once this acceleration is taken out of it."""
    left = Segments(replace(samples, z=samples.z - integrate_twice(samples.t, acceleration)))
    first, last, offset = left.windows.first[1:], left.windows.last[:-1], left.windows.offset
    gap = samples.t[first] - samples.t[last]
    # A switch nearby may be out by a sample.
    push = maximum_filter1d(abs(np.diff(acceleration, prepend=acceleration[0])), _MEMORY)[first]
    blur = 4 * np.hypot(left.velocity_error[1:], left.velocity_error[:-1]) + 1.5 * push * gap
    leap = np.diff(left.position) + left.velocity[1:] * offset[first] - left.velocity[:-1] * (offset[last] + gap)
    goes_on = (abs(np.diff(left.velocity)) < blur) & (abs(leap) < 5 * samples.errors[first] + 3 * blur * gap)
    is_new = np.diff(samples.piece, prepend=-1) != 0
    is_new[first[goes_on & (gap < THRESHOLDS.longest_gap * samples.step)]] = False
    return samples.with_pieces(np.cumsum(is_new))
