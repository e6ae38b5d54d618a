"""Read a Tracker project (.trk): the marks of its point masses, in its calibration and on its clock."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from trackfit.errors import InputError
from trackfit.text import counted, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.limits import LARGEST
from trackfit.tracks.reading import Reading
from trackfit.tracks.track import Floats, Track

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_AGAIN = "Open it in Tracker and save it again."


def is_project(root: Element) -> bool:
    return root.get("class", "").endswith(".TrackerPanel")


def read_project(root: Element) -> Reading:
    try:
        with np.errstate(all="raise", under="ignore"):
            return replace(_tracks(root), is_exact=True)
    except InputError:
        raise
    except (ValueError, ArithmeticError, IndexError) as error:
        raise InputError(f"its marks, clock or calibration hold an impossible value. {_AGAIN}") from error


def _tracks(root: Element) -> Reading:
    items = root.findall("property[@name='tracks']/property/object")
    shift = int(_number(_child(root, "videoclip"), "frameshift", 0))
    marks = [
        (_text(item, "name"), *_frame_data(item, ("x", "y"), shift))
        for item in items
        if item.get("class", "").endswith(".PointMass")
    ]
    marks = [mark for mark in marks if len(mark[1])]
    if not marks:
        raise InputError("the project has no point mass with marks. Mark one in Tracker, or export its table.")
    keys, axes = _frame_data(_child(root, "coords"), ("xorigin", "yorigin", "angle", "xscale", "yscale"), shift)
    if not len(keys):
        keys, axes = np.zeros(1, int), np.array([[0, 0, 0, 1, 1.0]])
    notes = ["Read the point masses of a Tracker project, with its axes, scale and clock."]
    reference = next((mark for mark in marks if mark[0] == _text(root, "referenceframe")), None)
    if reference:
        marks = [mark for mark in marks if mark is not reference]
        notes.append(f"Positions are relative to {quoted(reference[0])}, the project's reference frame.")
    elif name := _text(root, "referenceframe"):
        notes.append(f"The reference frame {quoted(name)} has no marks, so positions are on the fixed axes.")
    objects = []
    for name, frame, pixels in marks:
        placed = axes[_held(keys, frame)]
        origin = reference[2][_held(reference[1], frame)] if reference else placed[:, :2]
        u, v = ((pixels - origin) / placed[:, 3:]).T
        cos, sin = np.cos(np.radians(placed[:, 2])), np.sin(np.radians(placed[:, 2]))
        world = np.column_stack([u * cos - v * sin, -u * sin - v * cos])
        # Tracker counts pixels from their corner.
        track = Track(name, np.zeros(len(frame)), world, frame, screen=pixels - 0.5)
        objects.append(_in_clip(track, root, shift, notes))
    unit = words.fold(_text(root, "length_unit"))
    if (axes[:, 3:] == 1).all():
        return Reading(tuple(objects), "px", notes=(*notes, "The project has no calibration, so lengths are pixels."))
    objects = [replace(track, position=track.position * words.METRES.get(unit, 1)) for track in objects]
    return Reading(tuple(objects), "m" if unit in words.METRES else None, notes=tuple(notes))


def _in_clip(track: Track, root: Element, shift: int, notes: list[str]) -> Track:
    """The marks that Tracker shows, with their times."""
    clip = _child(root, "videoclip")
    start = int(_number(clip, "startframe", 0)) - shift
    assert track.frame is not None
    size, count = int(_number(clip, "stepsize", 1)), _number(clip, "stepcount", 1e18)
    step, between = np.divmod(track.frame - start, size)
    shown = (between == 0) & (step >= 0) & (step < count)
    if not shown.all():
        hidden = counted(int((~shown).sum()), "mark")
        notes.append(f"Left out {hidden} of {quoted(track.name)} outside the project's clip settings.")
    frame = track.frame[shown]
    steps = (frame - start).astype(float)
    listed = _text(_child(clip, "video"), "start_times", "/property").strip("{}")
    stamps = np.array(listed.split(",") if listed else [], float)
    end = int(min(start + (count - 1) * size, len(stamps) - 1))
    if end >= frame.max(initial=0) and end > start >= 0:
        # Tracker's frame duration is the mean over the clip's frames, not over the whole video's.
        mean = (stamps[end] - stamps[start]) / (end - start)
        # Stamps are in milliseconds, rounded: only a real departure from an even rate is worth keeping.
        uneven = (stamps[frame] - stamps[start]) / mean
        steps = uneven if np.abs(uneven - steps).max(initial=0) * mean > 1 else steps
    duration = _number(_child(root, "clipcontrol"), "delta_t")
    if duration <= 0:
        raise InputError(f"its frame duration is {duration:g} ms. Set the frame rate in Tracker's clip settings.")
    return replace(track.rows(shown), t=(_number(clip, "starttime", 0) + steps * duration) / 1000)


def _held(keys: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """For each frame, the last key at or before it; before the first, the first."""
    return (np.searchsorted(keys, frames, side="right") - 1).clip(min=0)


def _frame_data(owner: Element | None, names: tuple[str, ...], shift: int) -> tuple[np.ndarray, Floats]:
    """The frame numbers of a sparse array, in order, and the named numbers in each."""
    slots = [] if owner is None else owner.findall("property[@name='framedata']/property[object]")
    frames = np.array([int(slot.get("name", "").strip("[]")) - shift for slot in slots], np.int64)
    values = np.array([[_number(slot.find("object"), name) for name in names] for slot in slots])
    return np.sort(frames), values.reshape(-1, len(names))[np.argsort(frames)]


def _child(owner: Element | None, name: str) -> Element | None:
    return None if owner is None else owner.find(f"property[@name='{name}']/object")


def _text(owner: Element | None, name: str, below: str = "") -> str:
    return "" if owner is None else owner.findtext(f"property[@name='{name}']{below}", "").strip()


def _number(owner: Element | None, name: str, default: float = np.nan) -> float:
    text = _text(owner, name)
    try:
        value = float(text or default)
    except ValueError:
        value = np.nan
    if not abs(value) < LARGEST:
        raise InputError(f"its property {name} is {quoted(text) if text else 'missing'}, not a number. {_AGAIN}")
    return value
