"""How long a runner takes to reach its speed from a stand, where that is too brief to show as a segment."""

from collections.abc import Sequence

import numpy as np

from trackfit.motion.arrays import Floats

_REACH = 14
"""In samples, on each side of a start."""
_DURATIONS = np.linspace(0.01, 16, 49)
_DELAYS = np.linspace(-9, 9, 73)
"""Both are in samples."""


def ramp_time(
    t: Floats, x: Floats, starts: Sequence[tuple[float, float]], noise: float, step: float
) -> tuple[float, float] | None:
    """The time and its error, given the rough moment and the final velocity of each start. None if it does not show."""
    total = np.zeros(len(_DURATIONS))
    for moment, velocity in starts:
        near = slice(*np.searchsorted(t, moment + np.array([-_REACH, _REACH]) * step))
        if len(t[near]) < _REACH:
            continue
        since = (t[near] - moment) / step - _DELAYS[:, None] + _DURATIONS[:, None, None] / 2
        gaining = np.clip(since, 0, _DURATIONS[:, None, None])
        covered = gaining**2 / (2 * _DURATIONS[:, None, None]) + np.maximum(since - gaining, 0)
        squares = np.var(x[near] - velocity * step * covered, axis=-1).min(axis=1) / noise**2
        if squares.min() < 4:
            # One start that is unlike the rest, as from a wall, must not outweigh them.
            total += 12 * np.log1p(len(t[near]) * (squares / squares.min() - 1) / 2 / 12)
    allowed = _DURATIONS[total < total.min() + 4]
    if total[0] < total.min() + 6 or allowed[-1] == _DURATIONS[-1]:
        return None
    return float(_DURATIONS[total.argmin()] * step), float((np.ptp(allowed) + _DURATIONS[1]) / 4 * step)
