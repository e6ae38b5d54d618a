"""The tracks in a grid of cells, with a note of what each column was taken to be."""

from dataclasses import replace

import numpy as np

from trackfit.errors import InputError
from trackfit.text import counted, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells.grid import Grid, Rows
from trackfit.tracks.limits import FEWEST_ROWS, check_objects
from trackfit.tracks.reading import Reading, combine
from trackfit.tracks.table.bare import infer_columns
from trackfit.tracks.table.extraction import extract
from trackfit.tracks.table.grouping import Group, group_columns
from trackfit.tracks.table.headers import AXES, POSITIONS, Column, is_unit_of
from trackfit.tracks.table.rows import check_alignment
from trackfit.tracks.table.section import Section
from trackfit.tracks.table.stacking import by_name, holds_names

_MOST_LISTED = 24


def read_table(grid: Grid, found: list[Section], given: list[Column] | None, has_fps: bool) -> Reading:
    """The objects in the sections that a reader found. `given` holds the columns of --columns."""
    sections = [(one, one.rows[grid.is_number[one.rows].sum(axis=1) >= 2]) for one in found]
    longest = max(len(rows) for _, rows in sections)
    if longest < FEWEST_ROWS:
        raise InputError(f"it has only {counted(longest, 'row')} of numbers. A track needs {FEWEST_ROWS} or more.")
    check_objects(len(sections))
    kept, notes = [], []
    has_positions = [any(column.role in POSITIONS for column in section.columns) for section, _ in sections]
    for (section, rows), has_own in zip(sections, has_positions, strict=True):
        if len(rows) >= FEWEST_ROWS and (has_own or not any(has_positions)):
            kept.append((section, rows))
        elif len(rows):
            notes.append(f"Left out the table at {grid.place(rows[0])}, which is too short or has no positions.")
    if not kept:
        raise InputError(f"none of its tables has {FEWEST_ROWS} rows of positions. Name the columns t, x and y.")
    tracks = combine([_read_section(grid, *section, given, has_fps) for section in kept])
    return replace(tracks, notes=(*tracks.notes, *notes))


def _read_section(grid: Grid, section: Section, rows: Rows, given: list[Column] | None, has_fps: bool) -> Reading:
    if not given:
        check_alignment(grid, section, rows)
    columns = _as_given(grid, section, rows, given) if given else section.columns or _inferred(grid, rows, has_fps)
    is_empty = [not filled.any() for filled in grid.is_filled[section.rows].T]
    columns = [replace(column, role=None) if empty else column for column, empty in zip(columns, is_empty, strict=True)]
    columns = [
        replace(column, role=None) if column.role == "object" and not holds_names(grid, rows, place) else column
        for place, column in enumerate(columns)
    ]
    groups = group_columns(columns, grid.numbers[rows])
    _check_complete(groups, columns, has_fps)
    tracks = combine([extract(grid, replace(section, columns=columns), group, has_fps) for group in groups])
    description = _describe(columns, groups, is_empty, bool(section.columns or given))
    return replace(tracks, notes=(*section.notes, *[description] * (not section.is_exact), *tracks.notes))


def _as_given(grid: Grid, section: Section, rows: Rows, given: list[Column]) -> list[Column]:
    """The columns of --columns, with the header's units and names where it gives none."""
    width = len(grid.columns)
    for place, column in enumerate(given):
        if column.role not in (None, "object") and (place >= width or not grid.is_number[rows, place].any()):
            raise InputError(
                f"--columns calls column {place + 1} {quoted(column.title)}, but the table has no numbers there. "
                "Name the columns in order, with _ for one to skip."
            )
    columns = []
    for place, own in enumerate(section.columns or [Column()] * width):
        column = given[place] if place < len(given) else Column()
        if own.role == "likelihood" and column.role is None:
            column = own
        unit = column.unit or own.unit * is_unit_of(column.role or "", own.unit) or "s" * (column.role == "t")
        columns.append(Column(column.role, column.owner or own.owner * (own.role == column.role), unit, own.title))
    return columns


def _inferred(grid: Grid, rows: Rows, has_fps: bool) -> list[Column]:
    worded = np.flatnonzero(grid.is_word[rows].mean(axis=0) > 0.9).tolist()
    names = next((place for place in worded if holds_names(grid, rows, place)), None)
    first = rows if names is None else max((part for _, part in by_name(grid, rows, names)), key=len)
    return infer_columns(grid.numbers[first], names, has_fps)


def _check_complete(groups: list[Group], columns: list[Column], has_fps: bool) -> None:
    titles = ", ".join([quoted(column.title) for column in columns if column.title][:_MOST_LISTED])
    if not groups:
        angle = " For an angle alone, state its unit: t,angle_deg." * any(
            words.fold(column.title) in words.ANGLE | words.SWING for column in columns
        )
        raise InputError(
            f"no column with numbers is named as a position; the columns are {titles}. "
            f"Say which is which with --columns, such as t,x,y or t,_,y.{angle}"
        )
    if not has_fps and not all("t" in group.places for group in groups):
        frames = "the column of frame numbers" if "frame" in groups[0].places else "each row, if it is one frame,"
        raise InputError(
            f"no column holds the time{f'; the columns are {titles}' * bool(titles)}. "
            f"Give --fps to turn {frames} into seconds, or name the time with --columns, such as t,x,y."
        )


def _describe(columns: list[Column], groups: list[Group], is_empty: list[bool], is_named: bool) -> str:
    roles = {
        place: (role, group.owner or f"object {n}")
        for n, group in enumerate(groups, 1)
        for role, place in group.places.items()
    }
    said = []
    for place, column in enumerate(columns):
        if not is_empty[place]:
            role, owner = roles.get(place, ("not used", ""))
            owner = f" of {owner}" if role in AXES and len(groups) > 1 else ""
            unit = column.unit or "s" * (role == "t")
            meaning = f"{'time' if role == 't' else role}{owner}{f' in {unit}' * bool(unit and place in roles)}"
            said.append(f"{quoted(column.title) if column.title else place + 1} = {meaning}")
    opening = "Columns" if is_named else "Columns, judged from the numbers (--columns overrides this)"
    return f"{opening}: {', '.join(said[:_MOST_LISTED])}{', ...' * (len(said) > _MOST_LISTED)}."
