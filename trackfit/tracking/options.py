"""Read the options that name pixels and frames: --at, --scale, --ruler, --origin, --frames and --time."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from trackfit.errors import InputError, UsageError
from trackfit.text import distinct, one_line, quoted
from trackfit.tracks.ranges import RangeLike, format_range, parse_range

if TYPE_CHECKING:
    from trackfit.tracks.record import Floats
    from trackfit.video import Video

PointLike = str | Sequence[float]
ClicksLike = PointLike | Sequence[PointLike] | Mapping[str, PointLike]

_NUMBER = r"\s*([-+]?(?:\d{1,12}\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)\s*"
_POINT = rf"\s*\(?{_NUMBER},{_NUMBER}\)?\s*"
_CLICK = re.compile(rf"(?:(.*)=)?{_POINT}(?:[@,]\s*(\d{{1,12}})\s*)?", re.DOTALL)
_LENGTH = re.compile(rf"{_NUMBER}([a-z]*)\s*(?:(?:\+/?-|±){_NUMBER}([a-z]*|%))?\s*")
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048}


class Click(NamedTuple):
    name: str
    point: complex
    frame: int | None
    """None stands for the first frame of the range."""

    def __str__(self) -> str:
        return f"{self.name}={format_point(self.point)}" + ("" if self.frame is None else f"@{self.frame}")


class Ruler(NamedTuple):
    start: complex
    end: complex
    metres: float
    relative_error: float

    @property
    def scale(self) -> float:
        return abs(self.end - self.start) / self.metres


def parse_clicks(at: ClicksLike | None) -> list[Click]:
    """Read "[NAME=]X,Y[@FRAME]", (x, y) or (x, y, frame); or a list of those; or a mapping from names to them."""
    if at is None or not len(at):
        return []
    if isinstance(at, Mapping):
        texts = [f"{name}={_as_text(point)}" for name, point in at.items()]
    elif isinstance(at, str) or not hasattr(at[0], "__len__"):
        texts = [_as_text(at)]
    else:
        texts = [_as_text(point) for point in at]
    clicks = []
    for number, text in enumerate(texts, 1):
        found = _CLICK.fullmatch(text)
        if not found:
            raise UsageError(f"--at {quoted(text)} is not a point. Give [NAME=]X,Y[@FRAME], such as bird=317,328@30.")
        name, x, y, frame = found.groups()
        name = one_line(name or "") or default_name(number, len(texts))
        clicks.append(Click(name, complex(float(x), float(y)), int(frame) if frame else None))
    names = distinct(click.name for click in clicks)
    return [click._replace(name=name) for click, name in zip(clicks, names, strict=True)]


def default_name(number: int, count: int) -> str:
    return "object" if count == 1 else f"object{number}"


def parse_origin(origin: PointLike | None) -> complex | None:
    if origin is None:
        return None
    found = re.fullmatch(_POINT, _as_text(origin))
    if not found:
        raise UsageError(f"--origin {quoted(origin)} is not a point. Give X,Y in pixels, such as --origin 640,360.")
    return complex(*map(float, found.groups()))


def parse_scale(scale: float | str | None) -> float | None:
    if scale is None:
        return None
    if not (re.fullmatch(_NUMBER, str(scale)) and float(scale) > 0):
        raise UsageError(f"--scale {quoted(scale)} is not a scale. Give pixels per metre, above zero, such as 12.8.")
    return float(scale)


def parse_ruler(ruler: str | None) -> Ruler | None:
    """Read "X1,Y1,X2,Y2=4.9m". The length may have an uncertainty: 4.9+-0.1m, 4.9m±10cm or 4.9m+-2%."""
    if ruler is None:
        return None
    advice = "Give two pixels and the length between them, such as 120,300,120,362=4.9m or 120,300,120,362=4.9+-0.1m."
    ends_text, _, length_text = str(ruler).partition("=")
    ends = re.fullmatch(f"{_POINT},{_POINT}", ends_text)
    # A comma before exactly three digits could as well part thousands.
    length = _LENGTH.fullmatch(re.sub(r",(?!\d{3}(?!\d))", ".", length_text.lower()))
    if not ends or not length:
        raise UsageError(f"--ruler {quoted(ruler)} is not a ruler. {advice}")
    x1, y1, x2, y2 = map(float, ends.groups())
    value, unit, error, error_unit = length.groups()
    unit = unit or (error_unit if error_unit != "%" else "") or "m"
    for word in (unit, error_unit):
        if word and word != "%" and word not in _METRES:
            raise UsageError(f"--ruler has the unit {quoted(word)}, and the known ones are {', '.join(_METRES)}.")
    metres = float(value) * _METRES[unit]
    if metres <= 0 or math.hypot(x2 - x1, y2 - y1) < 1:
        raise UsageError(f"--ruler {quoted(ruler)} needs two different pixels and a length above zero. {advice}")
    share = float(error or 0) * (0.01 if error_unit == "%" else _METRES[error_unit or unit] / metres)
    if not 0 <= share < 1:
        raise UsageError(f"--ruler {quoted(ruler)} needs an uncertainty that is smaller than the length. {advice}")
    return Ruler(complex(x1, y1), complex(x2, y2), metres, share)


def frame_range(
    video: Video, frames: RangeLike | None = None, time: RangeLike | None = None, times: Floats | None = None
) -> tuple[int, int]:
    """The first and last frame that both ranges allow. `times` replaces the video's own clock."""
    times = video.times if times is None else times
    first, last = 0, len(video) - 1
    if numbers := parse_range(frames, "--frames"):
        if numbers[0] > last:
            raise InputError(
                f"{video.path} has frames 0 to {last}, and --frames {format_range(numbers)} lies outside them. "
                "Choose a range within the clip."
            )
        first, last = int(max(numbers[0], 0)), int(min(numbers[1], last))
    if seconds := parse_range(time):
        start, end = times[first], times[last]
        first = max(first, int(times.searchsorted(seconds[0] - 1e-6)))
        last = min(last, int(times.searchsorted(seconds[1] + 1e-6)) - 1)
        if first > last:
            raise InputError(
                f"{video.path}: the frames run from {start:.6g} s to {end:.6g} s, and --time {format_range(seconds)} "
                "holds none of them. Choose a range within the clip."
            )
    return first, last


def check_inside(video: Video, point: complex, what: str) -> None:
    if not (-0.5 <= point.real <= video.width and -0.5 <= point.imag <= video.height):
        raise InputError(
            f"{what} lies outside the picture, which is {video.width} x {video.height} px with 0,0 at the top left. "
            "`trackfit inspect` draws a frame with a pixel grid."
        )


def format_point(point: complex) -> str:
    return f"{point.real:.10g},{point.imag:.10g}"


def _as_text(point: object) -> str:
    return ",".join(f"{value:.10g}" for value in point) if isinstance(point, tuple | list) else str(point)
