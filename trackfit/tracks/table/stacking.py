"""Part the rows of a table into objects: by a column of names, or where one track is stacked on another."""

import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np

from trackfit.text import from_cell, one_line
from trackfit.tracks.cells.grid import Grid, Rows, block
from trackfit.tracks.limits import FEWEST_ROWS, MOST_OBJECTS, check_objects
from trackfit.tracks.track import Floats
from trackfit.tracks.vocabulary import fold

_FEWEST_UNMARKED = 5
"""Rows on each side of a step back in time, with nothing else to mark it, for it to start a new track."""


def by_name(grid: Grid, rows: Rows, place: int) -> list[tuple[str, Rows]]:
    """In order of first appearance. An empty cell continues the name above it, as merged cells do."""
    cells = grid.columns[place][rows].tolist()
    counts = Counter(cells)
    check_objects(len(counts))
    # A name typed once or twice as "Ball." among many "ball" is the same name.
    usual = {fold(cell).rstrip("."): cell for cell, count in counts.items() if count >= FEWEST_ROWS}
    meant = {cell: cell if n >= FEWEST_ROWS else usual.get(fold(cell).rstrip("."), cell) for cell, n in counts.items()}
    names = {cell: unicodedata.normalize("NFC", one_line(from_cell(meant[cell]))) for cell in counts}
    codes = {name: code for code, name in enumerate(dict.fromkeys(names.values()))}
    code_of = {cell: codes[name] for cell, name in names.items()}
    coded = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
    coded = coded[np.maximum.accumulate(np.where(coded != codes.get("", -1), np.arange(len(cells)), 0))]
    parts = np.split(rows[np.argsort(coded, kind="stable")], np.cumsum(np.bincount(coded, minlength=len(codes)))[:-1])
    return [(name, part) for name, part in zip(codes, parts, strict=True) if len(part)]


def holds_names(grid: Grid, rows: Rows, place: int) -> bool:
    """Whether the column's cells repeat as the names of objects do, unlike remarks or an id for each row."""
    return len(set(grid.columns[place][rows].tolist())) <= max(1, 0.9 * len(rows))


def naming_column(grid: Grid, rows: Rows, clock: int, spare: list[int]) -> int | None:
    """Where times repeat: a column with a few values, under each of which they do not."""
    t = grid.numbers[rows, clock]
    if len(np.unique(t)) > 0.8 * len(t):
        return None
    for place in spare:
        if 1 < len(set(grid.columns[place][rows].tolist())) <= min(MOST_OBJECTS, len(rows) / FEWEST_ROWS):
            parts = [grid.numbers[part, clock] for _, part in by_name(grid, rows, place)]
            if len(parts) > 1 and all(len(np.unique(part)) == len(part) for part in parts):
                return place
    return None


def by_restart(grid: Grid, rows: Rows, clock: int, axes: list[int], top: int) -> list[tuple[str, Rows]]:
    """Tracks one under another, with the names above them. `top` is the first row under the header."""
    t, position = grid.numbers[rows, clock], block(grid.numbers, rows, axes)
    has_name = bool(_name_above(grid, rows[0], clock, top))
    is_other = np.isnan(grid.numbers[:, clock])
    is_marked = np.diff(np.cumsum(is_other)[rows]) > 0
    goes_back = np.diff(t) < 0
    edges = [0, *(np.flatnonzero(goes_back | (is_marked & has_name)) + 1).tolist(), len(rows)]
    starts = [0]
    for (before, start), (_, end) in pairwise(pairwise(edges)):
        if min(start - before, end - start) < (FEWEST_ROWS if is_marked[start - 1] else _FEWEST_UNMARKED):
            continue
        name = _name_above(grid, rows[start], clock, rows[start - 1] + 1) if has_name else ""
        if name or _disagree(t[before:start], position[before:start], t[start:end], position[start:end]):
            starts.append(start)
            check_objects(len(starts))
    parts = np.split(rows, starts[1:])
    return [(_name_above(grid, part[0], clock, top) if has_name else "", part) for part in parts]


def _name_above(grid: Grid, row: int, clock: int, top: int) -> str:
    for above in range(row - 1, max(row - 3, top - 1), -1):
        if grid.is_number[above, clock]:
            break
        if name := grid.label(above):
            return name
    return ""


def _disagree(t: Floats, position: Floats, later_t: Floats, later_position: Floats) -> bool:
    """Whether two runs of rows are in different places at the same times, and so are not one track in disorder."""
    shared = (later_t >= t[0]) & (later_t <= t[-1])
    if shared.sum() < FEWEST_ROWS - 1 or ((t >= later_t[0]) & (t <= later_t[-1])).sum() < FEWEST_ROWS - 1:
        return False
    expected = np.column_stack([np.interp(later_t[shared], t, column) for column in position.T])
    apart = np.abs(expected - later_position[shared]).sum(axis=1)
    is_same_time = np.isin(later_t[shared], t)
    step = np.median(np.abs(np.diff(position, axis=0)).sum(axis=1))
    return bool(np.mean(apart > np.where(is_same_time, 0, step / 2)) >= 0.5)
