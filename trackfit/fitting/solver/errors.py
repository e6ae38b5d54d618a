"""The errors of a track as they really are: noise of any smoothness, and the bend of a lens.

Residuals are split by a cosine transform into bands from slow to fast, and each band has its own variance (a Whittle
likelihood). So a smooth miss widens the error bars, and is not mistaken for a hundred independent ones.
"""

import math
from functools import cache

import numpy as np
from scipy.fft import dct

from trackfit.motion.arrays import Floats, Indices, Vectors, dot, extent_of
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

LENS_TERMS = 7
_BAND_GROWTH = 2.5
_QUIETEST = 0.3
"""Of the noise's variance. A law gains nothing by fitting more closely."""


def lens_bends(samples: Samples, path: Vectors, velocity: Vectors) -> Vectors:
    """(LENS_TERMS, samples): how perspective, a lens's barrel and an uneven pixel would each move the fitted path.

    The last is a lean with the speed, as when a swing is not quite flat. Bending the measured positions instead would
    let a lens gain by shrinking their noise.
    """
    reach = extent_of(samples.z) / 2
    s = (path - samples.middle) / reach
    square, lean = dot(s, s), 1j * velocity / (abs(velocity).max() + 1e-300)
    bends = reach * np.array([s * s.real, s * s.imag, s * square, square / 2, 0.5j * square, s.conj() / 2, lean])
    return bends if samples.axis is None else (bends / samples.axis).real * samples.axis


def spectrum(residuals: Floats, count: int) -> Floats:
    """(..., 2, count): the cosine transform of each axis, from x and y interleaved on the last axis."""
    pairs = residuals[..., : 2 * count].reshape(*residuals.shape[:-1], count, 2)
    return dct(pairs.swapaxes(-1, -2), norm="ortho")


@cache
def _band_starts(count: int) -> Indices:
    starts, following = [0], float(THRESHOLDS.slowest_band)
    while 1.6 * following < count:
        starts.append(round(following))
        following *= _BAND_GROWTH
    return np.array(starts)


def _pooled(powers: list[float], counts: list[float], fewest: float = 0) -> list[list[float]]:
    """[power, count, bands] of pooled bands, whose variance never grows from slow to fast."""
    pools: list[list[float]] = []
    for power, count in zip(powers, counts, strict=True):
        pools.append([power, count, 1])
        while len(pools) > 1 and (pools[-2][1] < fewest or pools[-2][0] * pools[-1][1] < pools[-1][0] * pools[-2][1]):
            last = pools.pop()
            pools[-1] = [mine + theirs for mine, theirs in zip(pools[-1], last, strict=True)]
    return pools


def misfit(cosines: Floats) -> float:
    """Minus twice the log likelihood of a `spectrum` of residuals that are in units of the noise."""
    starts = _band_starts(cosines.shape[-1])
    counts, total = np.diff(starts, append=cosines.shape[-1]).tolist(), 0.0
    for powers in np.add.reduceat(cosines * cosines, starts, axis=-1).tolist():
        total += sum(count * math.log(_QUIETEST + power / count) for power, count, _ in _pooled(powers, counts))
    return total


def variances(cosines: Floats, unknowns: int, samples: Samples) -> Floats:
    """(2, count): the variance of each cosine of the errors, given that the fit has soaked up the slowest ones."""
    count = cosines.shape[-1]
    starts, found = _band_starts(count), np.zeros(cosines.shape)
    ends = np.append(starts[1:], count)
    soaked = min(unknowns / samples.axes, count - 1)
    spare = (np.maximum(ends, soaked) - np.maximum(starts, soaked)).tolist()
    for axis, powers in enumerate(np.add.reduceat(cosines * cosines, starts, axis=-1).tolist()):
        band = 0
        for power, freedom, bands in _pooled(powers, spare, THRESHOLDS.slowest_band):
            # Student's t is wider than the normal distribution by about this much.
            found[axis, starts[band] :] = max(power / freedom * (1 + 2.4 / max(freedom, 2)), _QUIETEST)
            band += int(bands)
    slowest = found[:, : THRESHOLDS.slowest_band]
    np.maximum(slowest, (samples.drift / samples.noise) ** 2 * count / THRESHOLDS.slowest_band, out=slowest)
    return found
