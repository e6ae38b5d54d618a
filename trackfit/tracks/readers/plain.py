"""Plain tables, from no program that is known: each header, with its units and names, and the rows below it."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np

from trackfit.errors import InputError
from trackfit.text import from_cell, one_line, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells.grid import Grid, Rows, make_grid
from trackfit.tracks.cells.numbers import parse_number
from trackfit.tracks.limits import FEWEST_ROWS
from trackfit.tracks.table.headers import AXES, POSITIONS, Column, is_unit_row, parse_header
from trackfit.tracks.table.section import Section
from trackfit.tracks.vocabulary import fold

_REACH = 6
"""How many rows of units, remarks or nothing may lie between a header and its numbers."""
_MOST_ROWS_ACROSS = 20
_TRACKERS_NAME = re.compile(r"\S*_\S*")


def find_sections(grid: Grid) -> list[Section]:
    counts = grid.is_number.sum(axis=1)
    numeric = np.flatnonzero(counts >= 2)
    if not len(numeric):
        found = "only one column of numbers" if (counts > 0).sum() > 2 else "no rows of numbers"
        cells = (cell for row in range(min(len(grid), 50) - 1, -1, -1) for cell in grid.row(row))
        if odd := next((cell for cell in cells if cell[:1].isdigit() and np.isnan(parse_number(cell))), None):
            found += f", and cells such as {quoted(odd)} are not plain numbers"
        raise InputError(f"it has {found}. A track needs a column of times and one or two of positions, such as t,x,y.")
    headers: list[int] = []
    notes = []
    # Only rows near the top of a block of numbers can be headers, so a long file costs no more to search.
    has_number = np.flatnonzero(counts > 0)
    starts = has_number[np.diff(has_number, prepend=-1) > 1]
    for start in starts[starts <= numeric[-1]].tolist():
        above = [row for row in range(start - 1, max(start - _REACH, 0) - 1, -1) if not counts[row:start].any()]
        ranked = [(_telling(grid, row), _has_units(grid, row), row) for row in above if grid.is_word[row].sum() >= 2]
        telling, _, best = max(ranked, default=(0, False, 0))
        # Below a first table, t,vx,vy is a header too: its rows must not pass for more positions.
        is_another = bool(headers) and telling == 1 and grid.is_word[best, grid.is_number[start]].all()
        if headers and telling >= 2 and _carries_on(grid, headers[-1], best, start):
            notes.append(f"The header is repeated at {grid.place(best)}, and the same track carries on below it.")
        elif telling >= 2 or is_another:
            headers.append(best)
    if not headers or (numeric < headers[0]).sum() > (numeric > headers[0]).sum():
        return [replace(_without_known_header(grid, numeric), title="")]
    if (skipped := (numeric < headers[0]).sum()) >= FEWEST_ROWS:
        notes.append(f"Left out {skipped} rows of numbers above the header.")
    sections = [_section(grid, header, end) for header, end in pairwise([*headers, len(grid)])]
    # Over a lone table a title is not a name, unless it is written as Tracker writes one: mass_A.
    is_named = (
        len([one for one in sections if (counts[one.rows] >= 2).sum() >= FEWEST_ROWS and _has_positions(one)]) > 1
    )
    return [
        replace(one, title=one.title * (is_named or bool(_TRACKERS_NAME.fullmatch(one.title))), notes=tuple(notes[-2:]))
        for one in sections
    ]


def _has_positions(section: Section) -> bool:
    return any(column.role in POSITIONS for column in section.columns)


def upright(grid: Grid) -> Grid:
    """The grid, turned over if its header runs down the first column."""
    if len(grid) > _MOST_ROWS_ACROSS:
        return grid
    roles = {parse_header(grid.columns[0][row]).role for row in np.flatnonzero(grid.is_number.sum(axis=1) > 2)}
    runs_across = roles & {"t", "frame"} and roles & {*AXES}
    return make_grid(enumerate((column.tolist() for column in grid.columns), 1)) if runs_across else grid


def _titles(grid: Grid, row: int) -> list[str]:
    cells = grid.row(row)
    return [*cells[1:], ""] if grid.separator == " " and cells[0] in ("#", "%") else cells


def _telling(grid: Grid, row: int) -> int:
    """How many kinds of column the row names, if it is fit to be a header."""
    titles = _titles(grid, row)
    roles = [parse_header(title).role for title in titles if title]
    # Split at spaces, a remark such as "# time in s, position in m" would pass for a header.
    is_prose = grid.separator == " " and len(roles) > grid.widths[row + 1 : row + 50 * _REACH].max(initial=0)
    return 0 if is_prose or (is_unit_row(titles) and "x" not in titles) else len(set(roles) - {None})


def _has_units(grid: Grid, header: int) -> bool:
    return is_unit_row(_titles(grid, header + 1)) and not grid.is_number[header + 1].any()


def _carries_on(grid: Grid, header: int, again: int, start: int) -> bool:
    """Whether a header is only repeated, as at the top of a page: time and position go on below it as above it."""
    titles = _titles(grid, header)
    roles = [parse_header(title).role for title in titles]
    clock = next((place for place, role in enumerate(roles) if role in ("t", "frame")), None)
    if clock is None or titles != _titles(grid, again):
        return False
    places = [clock, *(place for place, role in enumerate(roles) if role in POSITIONS)]
    before = grid.numbers[max(again - _REACH, header) : again, places]
    before, after = before[np.isfinite(before[:, 0])], grid.numbers[start : start + _REACH, places]
    is_titled = grid.is_filled[again - 1].any() and not grid.is_number[again - 1, clock]
    if is_titled or not len(before) or not before[-1, 0] < after[0, 0]:
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        usual = np.fmax.reduce(np.abs(np.vstack([np.diff(before, axis=0), np.diff(after, axis=0)])), initial=0)
        jump = np.abs(after[0] - before[-1])
        return bool(jump[0] <= 2.5 * usual[0] and np.nansum(jump[1:]) <= 2.5 * usual[1:].sum())


def _section(grid: Grid, header: int, end: int) -> Section:
    titles = _titles(grid, header)
    below = _titles(grid, header + 1)
    has_units = _has_units(grid, header)
    columns = [parse_header(title, unit if has_units else "") for title, unit in zip(titles, below, strict=True)]
    names = _names_above(grid, header, columns)
    columns = [_under(column, name) for column, name in zip(columns, names, strict=True)]
    title = grid.label(header - 1) or grid.label(header - 2) * (not grid.is_word[header - 1].any())
    return Section(np.arange(header + 1 + has_units, end), columns, header, title)


def _names_above(grid: Grid, header: int, columns: list[Column]) -> list[str]:
    """The name that stands over each column, where a row of names divides the columns into groups."""
    cells = grid.row(header - 1) if header else []
    places = [place for place, cell in enumerate(cells) if cell]
    roles = [column.role for column in columns]
    is_divided = len(places) > 1 and any(roles.count(axis) > 1 for axis in AXES)
    is_trackers = places == [1] and roles[0] == "t"
    if not (is_divided or is_trackers) or grid.is_number[header - 1].sum() == len(places) > roles.count("x"):
        return [""] * len(columns)
    names = [cells[place] for place in places]
    starts = [place for place, role in enumerate(roles) if role == next((r for r in roles if r in AXES), "x")]
    if len(starts) == len(places) and any(place <= start for place, start in zip(places[1:], starts, strict=False)):
        places = starts  # The names are listed one after another, not over their columns.
    return [names[index - 1] if (index := bisect_right(places, place)) else "" for place in range(len(columns))]


def _under(column: Column, name: str) -> Column:
    name = one_line(from_cell(name))
    if not name or column.role is None:
        return column
    said = parse_header(f"{name}: x" if column.owner else f"x {name}")
    if column.role in POSITIONS and said.role is None and fold(name.split()[0]) in words.DERIVED:
        return Column(title=column.title)
    if said.role and not said.owner:
        return replace(column, unit=column.unit or said.unit * (column.role in AXES))
    return replace(column, owner=f"{name} {column.owner}".strip())


def _without_known_header(grid: Grid, numeric: Rows) -> Section:
    """The table has a header all the same if a word stands over every column of numbers."""
    used = grid.is_number[numeric].mean(axis=0) > 0.5
    first = int(numeric[np.argmax(grid.is_number[numeric][:, used].all(axis=1))])
    for row in range(first - 1, max(first - _REACH, 0) - 1, -1):
        is_remark = (grid.columns[0][row].startswith(("#", "%")) and not _telling(grid, row)) or (
            grid.separator == " " and grid.widths[row] != grid.widths[first]
        )
        is_named = grid.is_word[row, used].sum() >= max(2, used.sum() - 1) and not grid.is_number[row].any()
        if is_named and not is_remark:
            return _section(grid, row - (row > 0 and is_unit_row(grid.row(row))), len(grid))
    return Section(np.arange(len(grid)), [])
