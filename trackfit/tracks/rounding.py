"""Undo the rounding of evenly spaced times, which a fit would otherwise see as noise."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from trackfit.tracks.track import Floats

_FEWEST_TIMES = 5
_FINEST = 1e-9
_SLACK = 0.8
"""How far, in units of the last digit, a time may lie from the fitted line. Rounding alone allows a half."""


def even_times(t: Floats, frames: NDArray[np.int64] | None = None) -> tuple[Floats, Floats] | None:
    """The even clock that these ascending times are a rounding of, and each one's count of steps; or None."""
    if len(t) < _FEWEST_TIMES or t[-1] <= t[0]:
        return None
    digit = _last_digit(t)
    for counts in _countings(t, frames):
        if (np.diff(counts) <= 0).any():
            continue
        weights = (digit.min() / digit) ** 2
        centre, middle = np.average(counts, weights=weights), np.average(t, weights=weights)
        step = (weights * (counts - centre)) @ (t - middle) / ((weights * (counts - centre)) @ (counts - centre))
        line = middle + step * (counts - centre)
        if step > 0 and (np.abs(line - t) <= _SLACK * digit).all():
            return _at_usual_rate(t, counts, step, digit, line), counts
    return None


def _countings(t: Floats, frames: NDArray[np.int64] | None) -> Iterator[Floats]:
    if frames is not None:
        yield (frames - frames[0]).astype(float)
    yield np.arange(len(t), dtype=float)
    gaps = np.diff(t)
    usual = np.quantile(gaps, 0.5, method="higher")
    if usual > 0:
        step = gaps[np.abs(gaps - usual) <= 0.55 * usual].mean()
        yield np.concatenate([[0], np.cumsum(np.round(gaps / step))])


def _last_digit(t: Floats) -> Floats:
    """The place of each time's last digit. Exports keep a number of decimals or of digits, so it goes by decade."""
    sizes = np.abs(t)
    decades, which = np.unique(np.floor(np.log10(np.maximum(sizes, sizes[sizes > 0].min()))), return_inverse=True)
    digits: list[float] = []
    for values in (t[which == index] for index in range(len(decades))):
        places = (10.0**power for power in range(0, -9, -1))
        digit = next((p for p in places if np.abs(values / p - np.round(values / p)).max() < 1e-4), _FINEST)
        # One or two values may be round by chance, as a last time of 10.0 is.
        digits.append(min(digit, 10 * digits[-1]) if digits and len(values) < 3 else digit)
    return np.minimum.accumulate(digits[::-1])[::-1][which]


def _at_usual_rate(t: Floats, counts: Floats, step: float, digit: Floats, line: Floats) -> Floats:
    """Prefer a whole frame rate, or one like 29.97, where it rounds to the very same times."""
    rates = [rate for rate in (round(1 / step), round(1.001 / step) / 1.001) if rate]
    for rate in sorted(rates, key=lambda rate: abs(rate * step - 1)):
        exact = (counts + np.round(t[0] * rate)) / rate
        if (np.abs(exact - t) <= 0.5001 * digit).all():
            return exact
    return line
