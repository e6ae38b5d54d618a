"""Errors and notes in the page's words: marks, tools and fields, where the command line speaks of options."""

import re
from collections.abc import Sequence

from trackfit.errors import Fault, InputError
from trackfit.text import printable

_FAULTS: dict[Fault | None, str] = {
    "outside_picture": "{subject} lies outside the picture. Remove it, and place it again.",
    "no_object": "Nothing stands out from the background at {subject}. Drag the mark onto its object, or remove it.",
    "same_object": "{subject} is on an object that another mark already follows. Remove one of the two.",
    "still": "The object at {subject} does not move, so it shows no law. Drag the mark onto one that does.",
    "nothing_moves": "Nothing was found moving in this range. Mark an object with the Object tool, or widen it.",
}
_CONTROLS = {
    r"give --scale or --ruler": "draw a ruler",
    r"(?:with |or )?`trackfit \w+`": "on this page",
    r"--at(?: X,Y(?:@FRAME)?)?": "a mark",
    r"--(?:ruler|scale)": "a ruler",
    r"--plane": "the Plane tool",
    r"--origin": "the Origin tool",
    r"--(?:frames|time)": "the range",
    r"--fps": "the Frame rate field",
    r"--camera still": "the switch “The camera is still”",
    r"--clock file": "the switch “Trust the file's clock”",
}
_PLACES = {"ruler": "ruler", "scale": "ruler", "plane": "plane", "frames": "range", "fps": "fps"}


def reworded(text: str) -> str:
    """A sentence from the library, with the page's controls in place of options."""
    for option, control in _CONTROLS.items():
        text = re.sub(rf"(?:^|(?<=\. )){option}", control[0].upper() + control[1:], text)
        text = re.sub(option, control, text)
    return printable(text)


def explained(error: InputError, marks: Sequence[str]) -> dict[str, str | None]:
    """The error's `text`, and the `place` on the page that is at fault, given the names of the marks."""
    name, option = error.facts.get("name"), str(error.facts.get("option"))
    place = f"object {marks.index(str(name))}" if name in marks else _PLACES.get(option)
    if error.fault not in _FAULTS or not (place or error.fault == "nothing_moves"):
        return {"text": reworded(str(error)), "place": place}
    text = _FAULTS[error.fault].format(subject=f"the mark “{name}”" if name in marks else f"the {place}")
    return {"text": printable(text[0].upper() + text[1:]), "place": place}
