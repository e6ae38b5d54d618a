"""From a file's timestamps to the real time of each frame, where the two are known to differ."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Seconds = NDArray[np.float64]

_GIF_STEP = 0.01
_GIF_ERROR = _GIF_STEP / 3
"""Encoders round a delay or cut it off, so it is wrong by up to one step: three of these."""
_CAPTURE_RATE = "com.android.capture.fps"


class Timing(NamedTuple):
    times: Seconds
    error: float = 0.0
    """The relative uncertainty of the unit of time, one standard deviation."""
    notes: tuple[str, ...] = ()


def real_timing(times: Seconds, container: str, tags: Mapping[str, str]) -> Timing:
    """The timing of frames that play at `times`, in a file of this container format with these tags."""
    steps = np.diff(np.unique(times))
    if not len(steps):
        return Timing(times)
    step = float(np.median(steps))
    return _gif_timing(times, step) if container == "gif" else _captured_timing(times, step, tags)


def _gif_timing(times: Seconds, step: float) -> Timing:
    counts = np.arange(len(times))
    even = np.polyval(np.polyfit(counts, times, 1), counts)
    # Delays such as 30, 40, 30 ms that keep to a line come from an encoder that carried its rounding forward.
    if np.ptp(np.diff(times)) > _GIF_STEP / 2 and np.ptp(times - even) < 1.1 * _GIF_STEP:
        note = "A GIF's delays come in steps of 10 ms. These keep to an even rate, so the frames were spaced evenly."
        return Timing(even - even[0] + times[0], _GIF_ERROR / float(np.ptp(times)), (note,))
    error = _GIF_ERROR / step
    note = (
        f"A GIF's delays come in steps of 10 ms, so its {1 / step:.3g} frames a second are uncertain by {error:.0%}. "
        "The error bars include that, unless --fps gives the true rate."
    )
    return Timing(times, error, (note,))


def _captured_timing(times: Seconds, step: float, tags: Mapping[str, str]) -> Timing:
    """A phone's slow motion or time-lapse plays at another rate than the one in its tag."""
    try:
        rate = float(tags.get(_CAPTURE_RATE, ""))
    except ValueError:
        return Timing(times)
    slowing = rate * step
    # Ordinary clips have the tag too, and in dim light they fall to half of its 30 or 60 frames a second.
    if not (0 < slowing < 0.45 or (1.5 if rate > 90 else 2.2) < slowing < np.inf):
        return Timing(times)
    counts = np.concatenate([[0], np.cumsum(np.round(np.diff(times) / step).clip(min=1))])
    note = (
        f"The file plays at {1 / step:.4g} frames a second, and says that it was captured at {rate:.4g}. "
        "Times are those of the capture, unless --fps gives another rate."
    )
    return Timing(counts / rate, notes=(note,))
