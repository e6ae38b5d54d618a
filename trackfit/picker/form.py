"""The page's form of the choices, to and from the options of `track`. On the page a point is [x, y]."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.text import quoted
from trackfit.tracking.options import format_point, frame_range, parse_clicks, parse_origin, parse_ruler
from trackfit.tracks.ranges import parse_fps
from trackfit.video import Video

_LENGTHS = "such as 4.9 m, 30 cm or 4.9 ± 0.1 m"


def _pair(point: complex) -> list[float]:
    return [round(point.real, 2), round(point.imag, 2)]


def from_options(options: Mapping[str, Any], video: Video) -> dict[str, Any]:
    rate = parse_fps(options.get("fps"))
    times = np.arange(len(video)) / rate if rate else None
    first, last = frame_range(video, options.get("frames"), options.get("time"), times)
    ruler, origin = parse_ruler(options.get("ruler")), parse_origin(options.get("origin"))
    return {
        "first": first,
        "last": last,
        "objects": [
            {"name": name, "point": _pair(point), "frame": first if frame is None else frame}
            for name, point, frame in parse_clicks(options.get("at"))
        ],
        "ruler": [_pair(ruler.start), _pair(ruler.end)] if ruler else None,
        "length": options.get("ruler", "").partition("=")[2],
        "origin": None if origin is None else _pair(origin),
        "scale": options.get("scale"),
        "fps": options.get("fps"),
    }


def to_options(form: Mapping[str, Any], video: Video) -> dict[str, Any]:
    """None stands for each choice that is not made."""
    clicks = parse_clicks([f"{one['name']}={_text(one['point'])}@{one['frame']}" for one in form["objects"]])
    is_whole_clip = (form["first"], form["last"]) == (0, len(video) - 1)
    return {
        "at": [str(click) for click in clicks] or None,
        "ruler": form["ruler"] and _ruler(form["ruler"], form["length"].strip()),
        "scale": None if form["ruler"] else form["scale"],
        "origin": form["origin"] and _text(form["origin"]),
        "frames": None if is_whole_clip else f"{form['first']}:{form['last']}",
        "fps": form["fps"],
    }


def _text(point: list[float]) -> str:
    return format_point(complex(*point))


def _ruler(ends: list[list[float]], length: str) -> str:
    if not length:
        raise InputError(f"Type the ruler's true length, {_LENGTHS}, or remove the ruler.")
    if abs(complex(*ends[0]) - complex(*ends[1])) < 1:
        raise InputError("The ruler is shorter than one pixel. Drag it over something of known length.")
    ruler = f"{_text(ends[0])},{_text(ends[1])}={length}"
    try:
        parse_ruler(ruler)
    except UsageError:
        raise InputError(f"The ruler's length is {quoted(length)}. Type a length above zero, {_LENGTHS}.") from None
    return ruler
