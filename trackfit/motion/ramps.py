"""How long a runner takes to reach its top speed from a stand, and to stop, where that is too brief for a segment."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from trackfit.motion.arrays import Floats, long_runs, runs
from trackfit.motion.samples import Samples

_REACH = 40
_DURATIONS = np.append(0.01, np.geomspace(1.5, 60, 60))
_DELAYS = np.linspace(-3, 3, 25)
"""All are in samples. A delay is from the moment at which the smoothed speed is half the top one."""


@dataclass(frozen=True, eq=False)
class Ramp:
    """What all the starts, or all the stops, of a runner share."""

    seconds: float
    error: float
    middles: Floats
    """The moment of half speed in each that has this shape."""
    ways: Floats
    """1 for each that is to the right, and -1 for each to the left."""


def read_ramps(samples: Samples, top: float) -> tuple[Ramp | None, Ramp | None]:
    """The start and the stop, from the sideways motion alone. One that seems sudden or has no one shape is None."""
    step = samples.step
    t = np.arange(samples.t[0], samples.t[-1], step)
    if len(t) > 20 * len(samples):
        return None, None
    # A gap is most likely a rest.
    x = np.interp(t, samples.t, samples.z.real) / (top * step)
    pace = uniform_filter1d(np.gradient(x), 5)
    starts, ends = runs(long_runs(pace > 0.5, 4) | long_runs(pace < -0.5, 4))
    edges = np.column_stack([starts, ends]).ravel() - 0.5
    bounds = np.concatenate([[0], (edges[1:] + edges[:-1]) / 2, [len(t)]]).astype(np.intp)
    ways, noise = np.sign(pace[starts]), samples.noise / (top * step)

    def ramp(side: int) -> Ramp | None:
        """A stop is a start with time run backwards."""
        sense, totals, delays, kept = 1 - 2 * side, np.zeros(len(_DURATIONS)), [], []
        for run, edge in enumerate(edges[side::2]):
            near = np.arange(*np.clip(bounds[2 * run + side :][:2], int(edge) - _REACH, int(edge) + _REACH).tolist())
            if not (len(near) > 8 and near[0] + 3 < edge < near[-1] - 3):
                continue
            squares = np.var(sense * ways[run] * x[near] - _covered(sense * (near - edge)), axis=-1) / noise**2
            if (least := max(squares.min(), 0.5)) < 4:
                # One that is unlike the rest, as at a wall, must not outweigh them.
                totals += 12 * np.log1p(len(near) * np.maximum(squares.min(axis=1) - squares.min(), 0) / least / 24)
                delays.append(np.where(squares.min(axis=1) < 2 * least, _DELAYS[squares.argmin(axis=1)], np.nan))
                kept.append(run)
        best, allowed = totals.argmin(), _DURATIONS[totals < totals.min() + 4]
        if totals[0] < totals.min() + 6 or allowed[-1] == _DURATIONS[-1]:
            return None
        middles = t[0] + step * (edges[side::2][kept] + sense * np.array(delays)[:, best])
        error, fits = np.ptp(allowed) / 4 + 0.02 * _DURATIONS[best], np.isfinite(middles)
        return Ramp(float(_DURATIONS[best] * step), float(error * step), middles[fits], ways[kept][fits])

    return ramp(0), ramp(1)


def _covered(since: Floats) -> Floats:
    """(durations, delays, samples): how far a start has gone by each time from its middle, at a top speed of 1."""
    durations = _DURATIONS[:, None, None]
    since = since - _DELAYS[:, None] + durations / 2
    gaining = np.clip(since, 0, durations)
    return gaining**2 / (2 * durations) + np.maximum(since - gaining, 0)
