"""The part of a video or track file to use, and its frame rate: the options that both kinds of input share."""

import math
from collections.abc import Sequence

from trackfit.errors import UsageError
from trackfit.text import quoted

RangeLike = str | Sequence[float | None]
Range = tuple[float, float]

_EXAMPLES = {"--frames": "30:329", "--time": "0.5:4"}


def parse_range(value: RangeLike | None, option: str = "--time") -> Range | None:
    """Read "A:B" or (A, B), given for `option`: "--time" or "--frames". Both ends are included.

    An end that is left out is -inf or +inf. For "--frames" the other ends are ints.
    """
    if value is None:
        return None
    advice = f"Give it as START:END, such as {option} {_EXAMPLES[option]}; either end may be left out."
    try:
        start, end = (part.strip().replace(",", ".") for part in value.split(":")) if isinstance(value, str) else value
        first = -math.inf if start in ("", None) else float(start)
        last = math.inf if end in ("", None) else float(end)
    except TypeError, ValueError:
        raise UsageError(f"{option} {quoted(value)} is not a range. {advice}") from None
    if not first <= last or first == math.inf or last == -math.inf:
        raise UsageError(f"{option} {quoted(value)} ends before it starts. {advice}")
    if option == "--time":
        return first, last
    if any(math.isfinite(bound) and (bound < 0 or bound % 1) for bound in (first, last)):
        raise UsageError(f"{option} {quoted(value)} must hold whole frame numbers, counted from 0. {advice}")
    return int(first) if math.isfinite(first) else first, int(last) if math.isfinite(last) else last


def format_range(bounds: Range) -> str:
    """The text that `parse_range` reads as these bounds."""
    return ":".join(f"{bound:.15g}" if math.isfinite(bound) else "" for bound in bounds)


def parse_fps(value: float | str | None) -> float | None:
    """Read a frame rate: 30, "29.97" or "30000/1001"."""
    if value is None:
        return None
    frames, _, seconds = str(value).replace(",", ".").partition("/")
    try:
        fps = float(frames) / float(seconds or 1)
    except ValueError, ZeroDivisionError:
        fps = math.nan
    if not 0 < fps < math.inf:
        raise UsageError(f"--fps {quoted(value)} is not a frame rate. Give a number above zero, such as --fps 60.")
    return fps
