"""The page's form of the choices, to and from the options of `run`. On the page a point is [x, y]."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.text import quoted
from trackfit.tracking import options as tracking
from trackfit.tracks.ranges import parse_fps
from trackfit.video import Video

type Form = Mapping[str, Any]
type Options = dict[str, Any]
"""None stands for each choice that is not made."""
type Faults = dict[str, str]
"""What is wrong, by where the page shows it: range, fps, ruler, plane, or "object 0" and so on."""

_UNITS = "m, cm, mm, km, in, ft, yd or mi"
_UNITLESS = re.compile(r"[^a-zA-Z]*")


def from_options(options: Mapping[str, Any], video: Video) -> Form:
    rate = parse_fps(options.get("fps"))
    times = np.arange(len(video)) / rate if rate else None
    first, last = tracking.frame_range(video, options.get("frames"), options.get("time"), times)
    ruler, plane = tracking.parse_ruler(options.get("ruler")), tracking.parse_plane(options.get("plane"))
    origin, length = tracking.parse_origin(options.get("origin")), options.get("ruler", "").partition("=")[2]
    return {
        "first": first,
        "last": last,
        "fps": options.get("fps", ""),
        "objects": [
            {"name": name, "point": _pair(point), "frame": first if frame is None else frame}
            for name, point, frame in tracking.parse_clicks(options.get("at"))
        ],
        "ruler": [_pair(ruler.start), _pair(ruler.end)] if ruler else [],
        # An option's bare number is in metres.
        "length": re.sub(r"^\s*[^\s±+]+", r"\g<0> m", length) if _UNITLESS.fullmatch(length) else length,
        "scale": tracking.parse_scale(options.get("scale")),
        "plane": [_pair(corner) for corner in plane.corners] if plane else [],
        "width": f"{plane.size.real:.10g} m" if plane else "",
        "height": f"{plane.size.imag:.10g} m" if plane else "",
        "origin": [] if origin is None else [_pair(origin)],
        "still": tracking.parse_camera(options.get("camera")),
        "file_clock": options.get("clock") == "file",
    }


def to_options(form: Form, video: Video) -> tuple[Options, Faults]:
    """The options of every choice that is complete, and what is wrong with the others."""
    faults: Faults = {}

    def checked(place: str, option: Callable[[Form], str | None]) -> str | None:
        try:
            return option(form)
        except InputError as error:
            faults[place] = str(error)
            return None

    frames = checked("range", _frames)
    for index, one in enumerate(form["objects"]):
        if frames and not form["first"] <= one["frame"] <= form["last"]:
            faults[f"object {index}"] = (
                f"This mark is in frame {one['frame']}, outside the range. "
                "Widen the range, or go to a frame within it and drag the mark onto its object."
            )
    clicks = tracking.parse_clicks([f"{one['name']}={_text(one['point'])}@{one['frame']}" for one in form["objects"]])
    # Each of these sets the unit of length, and overrides those after it.
    plane = checked("plane", _plane)
    ruler = None if plane else checked("ruler", _ruler)
    scale = float(form["scale"]) if form["scale"] and not (plane or ruler) else None
    return {
        "at": [str(click) for click in clicks] or None,
        "ruler": ruler,
        "scale": scale,
        "plane": plane,
        "origin": _text(*form["origin"]) or None,
        "frames": None if frames == f"0:{len(video) - 1}" else frames,
        "fps": checked("fps", _fps),
        "camera": "still" if form["still"] else None,
        "clock": "file" if form["file_clock"] else None,
    }, faults


def _pair(point: complex) -> list[float]:
    return [round(point.real, 2), round(point.imag, 2)]


def _text(*points: list[float]) -> str:
    return ",".join(tracking.format_point(complex(*point)) for point in points)


def _frames(form: Form) -> str:
    if form["last"] < form["first"]:
        raise InputError(f"The last frame, {form['last']}, is before the first, {form['first']}. Change one of them.")
    return f"{form['first']}:{form['last']}"


def _fps(form: Form) -> str | None:
    text = form["fps"].strip() or None
    try:
        parse_fps(text)
    except UsageError:
        raise InputError(f"{quoted(text)} is not a frame rate. Type a number such as 240, or nothing.") from None
    return text


def _ruler(form: Form) -> str | None:
    if not form["ruler"]:
        return None
    if len(form["ruler"]) < 2 or abs(complex(*form["ruler"][0]) - complex(*form["ruler"][1])) < 1:
        raise InputError("The ruler needs a second end. Click there, or remove the ruler.")
    _metres(form["length"], "the ruler's true length")
    return f"{_text(*form['ruler'])}={form['length'].strip()}"


def _plane(form: Form) -> str | None:
    if not form["plane"]:
        return None
    if len(form["plane"]) < 4:
        raise InputError(f"The plane has {len(form['plane'])} of its 4 corners. Click the next, or remove the plane.")
    width, height = (_metres(form[side], f"the rectangle's true {side}") for side in ("width", "height"))
    plane = f"{_text(*form['plane'])}={width:.10g}x{height:.10g}m"
    try:
        tracking.parse_plane(plane)
    except UsageError:
        raise InputError(
            "The plane's sides cross or cave in. Drag its corners into order round the rectangle."
        ) from None
    return plane


def _metres(length: str, what: str) -> float:
    """A length as typed. It must have a unit, or "164 feet" would be 164 m until its last word was finished."""
    if not length.strip():
        raise InputError(f"Type {what}, such as 4.9 m or 30 cm.")
    try:
        ruler = None if _UNITLESS.fullmatch(length) else tracking.parse_ruler(f"0,0,1,0={length}")
    except UsageError:
        ruler = None
    if ruler is None:
        raise InputError(f"{quoted(length)} is not a length. Type a number above zero and a unit: {_UNITS}.")
    return ruler.metres
