"""Read the options that name pixels and frames: --at, --scale, --ruler, --plane, --origin and the ranges."""

import cmath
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
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}
_SPELLINGS = {
    **{f"{prefix[:1]}m": f"{prefix}met(er|re)s?" for prefix in ("", "centi", "milli", "kilo")},
    **{"in": "inch(es)?", "ft": "foot|feet", "yd": "yds|yards?", "mi": "miles?"},
}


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


class Plane(NamedTuple):
    """A rectangle in the plane of motion, as the picture shows it."""

    corners: tuple[complex, ...]
    """Bottom left, bottom right, top right and top left, in pixels."""
    size: complex
    """Its width + 1j * its height, in metres."""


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
            raise UsageError(
                f"--at {quoted(text)} is not a point. Give [NAME=]X,Y[@FRAME], such as bird=317,328@30.", option="at"
            )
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
        raise UsageError(
            f"--origin {quoted(origin)} is not a point. Give X,Y in pixels, such as --origin 640,360.", option="origin"
        )
    return complex(*map(float, found.groups()))


def parse_scale(scale: float | str | None) -> float | None:
    if scale is None:
        return None
    if not (re.fullmatch(_NUMBER, str(scale)) and float(scale) > 0):
        raise UsageError(
            f"--scale {quoted(scale)} is not a scale. Give pixels per metre, above zero, such as 12.8.", option="scale"
        )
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
        raise UsageError(f"--ruler {quoted(ruler)} is not a ruler. {advice}", option="ruler")
    x1, y1, x2, y2 = map(float, ends.groups())
    value, unit, error, error_unit = length.groups()
    unit = unit or (error_unit if error_unit != "%" else "") or "m"
    metres = float(value) * _metres_in(unit, "ruler")
    if metres <= 0 or math.hypot(x2 - x1, y2 - y1) < 1:
        raise UsageError(
            f"--ruler {quoted(ruler)} needs two different pixels and a length above zero. {advice}", option="ruler"
        )
    share = float(error or 0) * (0.01 if error_unit == "%" else _metres_in(error_unit or unit, "ruler") / metres)
    if not 0 <= share < 1:
        raise UsageError(
            f"--ruler {quoted(ruler)} needs an uncertainty that is smaller than the length. {advice}", option="ruler"
        )
    return Ruler(complex(x1, y1), complex(x2, y2), metres, share)


def parse_plane(plane: str | None) -> Plane | None:
    """Read "X1,Y1,X2,Y2,X3,Y3,X4,Y4=2x1.5m": corners in order round a rectangle, whose first side is the width."""
    if plane is None:
        return None
    advice = "Give four corners in order round the rectangle and its size, such as 90,400,560,380,540,90,110,60=2x1.5m."
    corners_text, _, size_text = str(plane).partition("=")
    found = re.fullmatch(",".join([_POINT] * 4), corners_text)
    size = re.fullmatch(rf"{_NUMBER}([a-z]*?)\s*[x×]{_NUMBER}([a-z]*)\s*", size_text.lower())
    if not found or not size:
        raise UsageError(f"--plane {quoted(plane)} is not a rectangle. {advice}", option="plane")
    numbers = list(map(float, found.groups()))
    corners = [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
    width = float(size[1]) * _metres_in(size[2] or size[4] or "m", "plane")
    height = float(size[3]) * _metres_in(size[4] or size[2] or "m", "plane")
    sides = [corners[(n + 1) % 4] - corners[n] for n in range(4)]
    bends = [(sides[n - 1].conjugate() * sides[n]).imag for n in range(4)]
    if min(width, height) <= 0 or not (min(bends) > 1 or max(bends) < -1):
        raise UsageError(
            f"--plane {quoted(plane)} needs sides above zero that neither cross nor cave in. {advice}", option="plane"
        )
    if bends[0] > 0:
        corners = [corners[n] for n in (1, 0, 3, 2)]
    # The side that runs most nearly to the right is the bottom, so that up stays up.
    first = min(range(4), key=lambda n: abs(cmath.phase(corners[(n + 1) % 4] - corners[n])))
    return Plane((*corners[first:], *corners[:first]), complex(height, width) if first % 2 else complex(width, height))


def parse_camera(camera: str | None) -> bool:
    """Whether the camera is to be taken as still."""
    if camera not in (None, "auto", "still"):
        raise UsageError(f"--camera {quoted(camera)} is neither auto nor still.", option="camera")
    return camera == "still"


def _metres_in(unit: str, option: str) -> float:
    unit = next((short for short, spelling in _SPELLINGS.items() if re.fullmatch(spelling, unit)), unit)
    if unit not in _METRES:
        raise UsageError(
            f"--{option} has the unit {quoted(unit)}, and the known ones are {', '.join(_METRES)}.", option=option
        )
    return _METRES[unit]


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


def check_inside(video: Video, point: complex, what: str, **facts: object) -> None:
    if not (-0.5 <= point.real <= video.width and -0.5 <= point.imag <= video.height):
        raise InputError(
            f"{what} lies outside the picture, which is {video.width} x {video.height} px with 0,0 at the top left. "
            "`trackfit inspect` draws a frame with a pixel grid.",
            "outside_picture",
            **facts,
        )


def format_point(point: complex) -> str:
    return f"{point.real:.10g},{point.imag:.10g}"


def _as_text(point: object) -> str:
    return ",".join(f"{value:.10g}" for value in point) if isinstance(point, tuple | list) else str(point)
