"""The beat between a game that ticks evenly and a recorder that takes frames evenly at another rate.

Frame i then shows tick floor(rate * i + phase), so its lag is a sawtooth. That is two constants for the whole clock,
and they hold through rests and kicks, where no tick can be counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import next_fast_len, rfft

from trackfit.motion.arrays import Floats, Vectors, dot, middle
from trackfit.thresholds import THRESHOLDS

_PADDING, _PHASES, _HARMONICS = 32, 24, 4
_LARGEST = 2.2
"""In frames. A sawtooth's third difference is at most two ticks, so a larger one is a kick."""


@dataclass(frozen=True)
class Beat:
    rate: float
    """Ticks a frame."""
    phase: float

    def counts(self, frames: Floats) -> Floats:
        return np.floor(self.rate * frames + self.phase)


def beats(frames: Floats, paths: Sequence[Vectors]) -> list[Beat]:
    """Those that the paths suggest, or none. The lag shows how a rate ends far more clearly than its whole part.

    `frames` are whole numbers from zero, and each path is in units of its noise, with NaN where it was not seen.
    """
    every = sum((_lag_differences(frames, path) for path in paths), np.zeros((2, 2, int(frames[-1]) - 2)))
    (weighted, weights), (weighted_elsewhere, weights_elsewhere) = every
    length = next_fast_len(_PADDING * len(weights), real=True)
    power = abs(rfft(weighted, length)) ** 2
    if power.max() <= (np.log(len(weights)) + THRESHOLDS.clear_lead / 2) * (weighted @ weighted):
        return []
    # The strongest line may be any of the first harmonics, folded over.
    line = float(power.argmax() / length)
    shares = [(k + way * line) / h % 1 for h in range(1, _HARMONICS + 1) for k in range(h) for way in (1, -1)]
    phases, found = np.arange(_PHASES) / _PHASES, []
    for share in shares:
        shapes = np.diff(np.floor(share * np.arange(len(weights) + 3) + phases[:, None]), 3)
        matches, norms = shapes @ weighted, shapes**2 @ weights + 1e-100
        at = np.argmax(gains := matches * abs(matches) / norms)
        tick, norm = matches[at] / norms[at], shapes[at] ** 2 @ weights_elsewhere
        # Whole pixels make a sawtooth too, but only at one speed.
        is_general = shapes[at] @ weighted_elsewhere + 2 * np.sqrt(norm) >= 0.75 * tick * norm
        found.append((gains[at], share, phases[at], tick * is_general))
    wholes = range(1, THRESHOLDS.most_ticks_a_frame)
    return [
        Beat(whole + share, phase)
        for _, share, phase, tick in sorted(found)[-2:]
        for whole in wholes
        if 0.5 < tick * (whole + share) < 1.5
    ]


def _lag_differences(frames: Floats, path: Vectors) -> Floats:
    """(2, 2, windows): the third difference of the lag that the path shows, in frames and weighted, and its weight.

    They are given for all windows, and then for those that are not at the usual speed.
    """
    even = np.full(int(frames[-1]) + 1, complex(np.nan))
    even[frames.astype(np.intp)] = path
    stride = (even[3:] - even[:-3]) / 3
    squares = abs(stride) ** 2 + 1e-100
    lags = dot(np.diff(even, 3), stride) / squares
    # The noise of a third difference has twenty times the variance of a sample's.
    weights = squares / (20 + 0.1 * squares)
    found = np.where(abs(lags) < _LARGEST + 3 * np.sqrt(20 / squares), [weights * lags, weights], 0)
    return np.array([found, found * (abs(np.log(squares / (middle(squares[found[1] > 0.5]) or 1))) > 0.7)])
