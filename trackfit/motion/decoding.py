"""Which keys were down at each sample, however briefly, given just what each key does.

A tap is too short to bend a segment, and shows only in the velocity that it leaves behind. So this is a beam search
over the sequences of modes, in which each survivor carries its own alpha-beta filter of position and velocity
(per-survivor processing).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Indices, middle
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

_BEAM, _MEMORY = 80, 12
"""How many survivors are kept, and for how many samples two must agree to be taken for one."""
_PLAY = 0.15
"""Of a key's push: how far the acceleration may be out, as it is in the sample that holds a switch."""
_FRESH_START = 4.0
"""In the price of a switch."""
_FREEDOM = 8


def decode_modes(
    samples: Samples, z: NDArray[Any], velocity: NDArray[Any], accelerations: Sequence[NDArray[Any]], price: float
) -> Indices:
    """For each sample, the index of the acceleration that `z` follows there. `velocity` is its rough one."""
    count, options = len(z), len(accelerations)
    spans = np.diff(samples.t, append=samples.t[-1] + samples.step)
    gains = np.array(accelerations).T * ((spans + np.append(spans[0], spans[:-1])).clip(max=4 * samples.step) / 2)[:, None]
    push = middle(np.abs(np.array(accelerations) - accelerations[0]).max(axis=0), 0.7)
    alpha, beta = _steady_gains(_PLAY * push * spans**2 / samples.errors)
    scale = ((1 - alpha) / (_FREEDOM * np.roll(samples.errors, -1) ** 2)).tolist()
    prices, every = price * (1 - np.eye(options)), np.arange(options)
    is_break = np.append(np.diff(samples.piece) != 0, False)

    cost, place, speed = np.zeros(options), np.full(options, z[0]), np.full(options, velocity[0])
    history, trail = every, []
    for at in range(count - 1):
        speed = speed[:, None] + gains[at]
        miss = (z[at + 1] - place)[:, None] - speed * spans[at]
        misfit = (_FREEDOM + 1) * np.log1p((miss * miss.conj()).real * scale[at])
        place, speed = z[at + 1] - (1 - alpha[at]) * miss, speed + beta[at] / spans[at] * miss
        cost, history = cost[:, None] + prices[history % options], history[:, None] * options + every
        origins = np.arange(cost.size)
        if is_break[at]:
            is_free = spans[at] > THRESHOLDS.longest_gap * samples.step
            best = np.argmin(cost, axis=0) * options + every
            fresh = cost.ravel()[best] + _FRESH_START * price * (not is_free)
            cost, origins = np.append(cost + misfit + 1e9 * is_free, fresh), np.append(origins, best)
            place, speed = np.append(place, [z[at + 1]] * options), np.append(speed, [velocity[at + 1]] * options)
            history = np.append(history, every + options * sum(options**place for place in range(0, _MEMORY - 1, 2)))
        else:
            cost += misfit
        cost, history = cost.ravel(), history.ravel() % options**_MEMORY
        order = cost.argsort()[: 3 * _BEAM]
        kept = order[np.sort(np.unique(history[order], return_index=True)[1])[:_BEAM]]
        cost, place, speed, history = cost[kept], place.ravel()[kept], speed.ravel()[kept], history[kept]
        trail.append(origins[kept].astype(np.int16))
    modes, survivor = [], 0
    for origins in reversed(trail):
        survivor, mode = divmod(int(origins[survivor]), options)
        modes.append(mode)
    return np.array([*modes[::-1], modes[0]])


def _steady_gains(index: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Those of the Kalman filter, for this ratio of a step's doubt to a measurement's (Kalata's tracking index)."""
    root = (4 + index - np.sqrt(8 * index + index**2)) / 4
    return 1 - root**2, 2 * (1 - root) ** 2
