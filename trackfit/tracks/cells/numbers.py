"""Cells as numbers, in the ways that people and programs write them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from trackfit.tracks.track import Floats

_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'", "\u200e": None, "\ufeff": None})
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[., '])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?")
_CLOCK = re.compile(r"(?P<sign>-?)(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d{1,9}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)")
_KINOVEA_CLOCK = re.compile(r"(-?\d:\d\d:\d\d):(\d{2,3})")


def parse_number(cell: str) -> float:
    """The cell's value, or NaN. A lone comma or point is the decimal mark; a time such as 1:02.5 is in seconds."""
    if not cell:
        return math.nan
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    text = text.strip().removesuffix("°")
    try:
        return math.nan if "_" in text else float(text.replace(",", "."))
    except ValueError:
        pass
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped["group"], "").replace(",", "."))
    if kinovea := _KINOVEA_CLOCK.fullmatch(text):
        text = f"{kinovea[1]}.{kinovea[2]}"
    if clock := _CLOCK.fullmatch(text):
        seconds = 3600 * int(clock["hours"] or 0) + 60 * int(clock["minutes"]) + parse_number(clock["seconds"])
        return -seconds if clock["sign"] else seconds
    return math.inf if text.lstrip("+-") == "∞" else math.nan


def parse_column(cells: Sequence[str]) -> Floats:
    text = ";".join(cells)
    if "_" not in text:
        plain = text.replace(",", ".").replace("−", "-").split(";")
        with suppress(ValueError):
            return np.array([float(cell or "nan") for cell in plain]).reshape(len(cells))
    values = {cell: parse_number(cell) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), float, len(cells))


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that are beyond doubt decimal in these numbers: the comma in 0,5 but not in 1,500."""
    text = "\n".join(cells)
    return {
        mark for mark in ".," if mark in text and re.search(rf"(?m)^(?!{_either_way(mark)}$).*\{mark}[^.,\n]*$", text)
    }


def first_doubtful(cells: Sequence[str], marks_in_table: set[str]) -> int | None:
    """The place in a column of a number such as 1,234 whose mark may as well group thousands."""
    text = "\n".join(cells)
    for mark in sorted(set(".,") - decimal_marks(cells)):
        found = mark in text and re.search(rf"(?m)^{_either_way(mark)}$", text)
        if found and ((marks_in_table - {mark} and mark not in marks_in_table) or re.search(r"(?m)^-?\d{3}$", text)):
            return text.count("\n", 0, found.start())
    return None


def _either_way(mark: str) -> str:
    return rf"[+\-−]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+"
