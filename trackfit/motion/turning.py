"""The rate at which a body turns while a key is held."""

import numpy as np

from trackfit.motion.arrays import Floats, runs, typical

_REACH = 2


def turn_rate(t: Floats, angle: Floats) -> tuple[float, float] | None:
    """In radians a second, with its error. None unless the body turns at one steady rate whenever it turns."""
    if len(t) < 8 * _REACH:
        return None
    rates = (angle[2 * _REACH :] - angle[: -2 * _REACH]) / (t[2 * _REACH :] - t[: -2 * _REACH])
    noise = typical(np.diff(angle, 2)) / np.sqrt(6) + 1e-9
    starts, ends = runs(abs(rates) > 0.75 * np.quantile(abs(rates), 0.98))
    spread = moved = 0.0
    turns = []
    for start, end in zip(starts + _REACH, ends + _REACH, strict=True):
        if end - start >= 4:
            times, angles = (values[start + 1 : end - 1] - values[start + 1 : end - 1].mean() for values in (t, angle))
            turns.append((times, angles * np.sign(times @ angles)))
            spread, moved = spread + times @ times, moved + times @ turns[-1][1]
    if not turns:
        return None
    rate = float(moved / spread)
    misses = np.concatenate([angles - rate * times for times, angles in turns])
    # A tracker's errors of angle come back with the angle, so neighbours do not average away fully.
    error = 2 * float(max(np.std(misses), noise) / np.sqrt(spread))
    steady = np.mean((abs(rates) > 0.3 * rate) & (abs(rates) < 0.7 * rate)) < 0.6 * np.mean(abs(rates) > 0.7 * rate)
    return (rate, error) if steady and rate > 15 * error else None
