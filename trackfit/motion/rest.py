"""Where a body stands still."""

import numpy as np

from trackfit.motion.arrays import Floats, Mask, extent_of, middle
from trackfit.motion.polynomials import Windows
from trackfit.motion.samples import Samples


def resting(samples: Samples) -> Mask:
    """Runs of segments in which the body stays put, other than the turning points of smooth motion."""
    z, windows = samples.z, samples.windows
    near = max(samples.noise, 0.3 * samples.grain, min(0.3 * samples.pixel, 0.002 * samples.extent))
    places = windows.mean(z)
    scatter = np.sqrt(windows.mean(abs(z - windows.spread(places)) ** 2) / samples.axes)
    spans: list[list[int]] = []
    for index in np.flatnonzero((scatter < 1.7 * near) & (windows.count >= 3)).tolist():
        if spans and spans[-1][1] == index - 1 and abs(places[index] - places[spans[-1][0]]) < 3 * near:
            spans[-1][1] = index
        else:
            spans.append([index, index])
    rest = np.zeros(len(z), bool)
    for first, last in spans:
        start, end = windows.first[first], windows.last[last] + 1
        rest[start:end] = extent_of(z[start:end]) < 12 * near and not _is_passed_through(samples, start, end)
    return rest


def fidgeting(samples: Samples) -> Mask:
    """Whole pieces in which the body goes nowhere, as when a standing figure changes its pose."""
    if not len(samples):
        return np.zeros(0, bool)
    pieces, near = (
        Windows(samples.t, samples.piece),
        min(2.5 * max(samples.pixel, samples.grain), 0.03 * samples.extent),
    )
    off = abs(samples.z - pieces.spread(pieces.mean(samples.z)))
    return pieces.spread(np.maximum.reduceat(off, pieces.first) < near)


def _is_passed_through(samples: Samples, start: int, end: int) -> bool:
    """Whether one parabola runs through this stretch and on beyond it, as at the top of a swing."""
    reach = max((end - start) // 2, 2)
    around = slice(max(start - reach, 0), end + reach)
    t, z = samples.t[around], samples.z[around]
    if len(t) < end - start + reach or np.ptp(samples.piece[around]):
        return False
    squares: Floats = abs(z - Windows(t, np.zeros(len(t), np.intp)).motion(z, 0.0, degree=2).position) ** 2
    return bool(squares.mean() < 2 * samples.axes * middle(samples.errors[around]) ** 2)


def last_hit(samples: Samples) -> int | None:
    """The sample in the second half at which the body is checked hardest, if it stays slow from then on."""
    starts, velocity = samples.windows.first, samples.motion.velocity
    starts = starts[(starts > len(samples) // 2) & (starts < len(samples) - 5)]
    onward = np.cumsum(abs(velocity)[::-1])[::-1][starts] / (len(samples) - starts)
    starts = starts[onward < 0.5 * abs(velocity[starts - 1])]
    return int(starts[np.argmax(abs(velocity[starts - 1]) - abs(velocity[starts]))]) - 1 if len(starts) else None
