"""The tracks in a grid of cells, with a note of what each column was taken to be."""

from dataclasses import replace

import numpy as np

from trackfit.errors import InputError
from trackfit.text import counted, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.bare import infer_columns
from trackfit.tracks.cells import check_alignment, measured_rows, refuse_huge
from trackfit.tracks.grid import Grid, Rows
from trackfit.tracks.grouping import Group, group_columns
from trackfit.tracks.headers import AXES, Column, is_unit_of
from trackfit.tracks.limits import FEWEST_ROWS
from trackfit.tracks.record import Floats, Track, Tracks
from trackfit.tracks.sections import Section, find_sections
from trackfit.tracks.stacking import by_name, by_restart, naming_column
from trackfit.tracks.tidy import combine

_SCREEN = ("screen_x", "screen_y")
_MILLISECOND_STEPS = (2, 250)
"""Steps between unitless times that suggest video frames counted in milliseconds."""
_MOST_LISTED = 24


def read_table(grid: Grid, given: list[Column] | None, has_fps: bool) -> Tracks:
    """The objects with their rows as they stand. `t` is NaN where the table has no times."""
    sections = find_sections(grid)
    parts, failures = [], []
    for section in sections:
        rows = section.rows[grid.is_number[section.rows].sum(axis=1) >= 2]
        try:
            parts.append(_read_section(grid, section, rows, given, has_fps, titled=len(sections) > 1))
        except InputError as error:
            # A small table of results may follow the data.
            if len(rows) >= 2 * FEWEST_ROWS or len(sections) == 1:
                raise
            failures.append((section, error))
    if not parts:
        raise failures[0][1]
    tracks = combine(parts)
    skipped = [f"Left out the table at {grid.place(section.rows[0] - 1)}: {error}" for section, error in failures]
    return replace(tracks, notes=(*tracks.notes, *skipped[:FEWEST_ROWS]))


def _read_section(
    grid: Grid, section: Section, rows: Rows, given: list[Column] | None, has_fps: bool, titled: bool
) -> Tracks:
    if len(rows) < FEWEST_ROWS and not titled:
        raise InputError(f"it has only {counted(len(rows), 'row')} of numbers. A track needs {FEWEST_ROWS} or more.")
    if not given:
        check_alignment(grid, section, rows)
    columns = _as_given(grid, section, rows, given) if given else section.columns or _inferred(grid, rows, has_fps)
    is_empty = ~(grid.is_number[section.rows] | grid.is_word[section.rows]).any(axis=0)
    columns = [replace(column, role=None) if empty else column for column, empty in zip(columns, is_empty, strict=True)]
    sample = grid.numbers[rows]
    groups = group_columns(
        columns, list(np.fmax.reduce(sample, initial=-np.inf) > np.fmin.reduce(sample, initial=np.inf))
    )
    _check_complete(groups, columns, has_fps)
    is_named = titled or ("_" in section.title and " " not in section.title)
    parts = [_read_group(grid, section, columns, group, section.title * is_named, bool(given)) for group in groups]
    tracks = combine(parts)
    return replace(tracks, notes=(_describe(columns, groups, is_empty, bool(section.columns or given)), *tracks.notes))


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
        unit = column.unit or own.unit * is_unit_of(column.role or "", own.unit)
        columns.append(Column(column.role, column.owner or own.owner * (own.role == column.role), unit, own.title))
    return columns


def _inferred(grid: Grid, rows: Rows, has_fps: bool) -> list[Column]:
    worded = np.flatnonzero(grid.is_word[rows].mean(axis=0) > 0.9)
    names = next((int(place) for place in worded if len(by_name(grid, rows, place)) <= len(rows) / FEWEST_ROWS), None)
    first = rows if names is None else by_name(grid, rows, names)[0][1]
    return infer_columns(grid.numbers[first], names, has_fps)


def _check_complete(groups: list[Group], columns: list[Column], has_fps: bool) -> None:
    titles = ", ".join([quoted(column.title) for column in columns if column.title][:_MOST_LISTED])
    if not groups:
        raise InputError(
            f"no column with numbers is named as a position; the columns are {titles}. "
            "Say which is which with --columns, such as t,x,y or t,_,y."
        )
    if not has_fps and not all("t" in group.places for group in groups):
        frames = "the column of frame numbers" if "frame" in groups[0].places else "each row, if it is one frame,"
        raise InputError(
            f"no column holds the time{f'; the columns are {titles}' * bool(titles)}. "
            f"Give --fps to turn {frames} into seconds, or name the time with --columns, such as t,x,y."
        )


def _read_group(grid: Grid, section: Section, columns: list[Column], group: Group, title: str, given: bool) -> Tracks:
    places, notes = group.places, []
    is_world = any(axis in places for axis in AXES)
    axes = {
        axis: places[role] for axis, role in zip(AXES, AXES if is_world else _SCREEN, strict=True) if role in places
    }
    clock = places.get("t", places.get("frame"))
    rows = measured_rows(grid, section.rows, [*[clock] * (clock is not None), *axes.values()], notes)
    if not len(rows):
        return Tracks(())
    unit, factors = _length_unit([columns[place] for place in axes.values()])
    if not is_world and "y" in axes:
        factors[-1] *= -1
        notes.append("The positions are image pixels, so y was negated to point up.")
    seconds = _seconds(columns[places["t"]], grid.numbers[rows, places["t"]], given) if "t" in places else 1
    for place in places.values():
        if place != places.get("object"):
            refuse_huge(grid, rows, place)

    def values(role: str, part: Rows) -> Floats | None:
        found = grid.numbers[part, places[role]] if role in places else None
        return None if found is None or np.isnan(found).all() else found

    def track(name: str, part: Rows) -> Track:
        position = np.full((len(part), 2), np.nan)
        position[:, [AXES.index(axis) for axis in axes]] = grid.numbers[np.ix_(part, list(axes.values()))] * factors
        t, frame, angle, quality, *screen = (
            values(role, part) for role in ("t", "frame", "angle", "quality", *_SCREEN)
        )
        if frame is not None and not (np.abs(frame) < 2**53).all() or frame is not None and (frame % 1).any():
            if t is None:
                raise InputError(f"column {places['frame'] + 1} does not hold whole frame numbers. Use --columns.")
            frame = None
        return Track(
            " ".join(filter(None, [name, group.owner])) or title,
            np.full(len(part), np.nan) if t is None else t * seconds,
            position,
            None if frame is None else frame.astype(np.int64),
            None if angle is None else angle * words.RADIANS[columns[places["angle"]].unit],
            None if any(column is None for column in screen) else np.column_stack(screen),
            quality,
        )

    parts = _objects(grid, section, rows, columns, group, clock, list(axes.values()), notes)
    error = values("scale_error", rows)
    scale_error = 0.0 if error is None else float(np.nanmax(np.abs(error)))
    return Tracks(tuple(track(*part) for part in parts), unit, scale_error=scale_error, notes=tuple(notes))


def _objects(
    grid: Grid,
    section: Section,
    rows: Rows,
    columns: list[Column],
    group: Group,
    clock: int | None,
    axes: list[int],
    notes: list[str],
) -> list[tuple[str, Rows]]:
    # An "id" that differs in every row numbers the rows, not the objects.
    if "object" in group.places:
        named = by_name(grid, rows, group.places["object"])
        if len(named) < len(rows):
            return named
        del group.places["object"]
    if clock is None:
        return [("", rows)]
    spare = [place for place, column in enumerate(columns) if column.role is None]
    if (place := naming_column(grid, rows, clock, spare)) is not None:
        group.places["object"] = place
        return by_name(grid, rows, place)
    parts = by_restart(grid, rows, clock, axes, section.rows[0])
    if len(parts) > 1:
        notes.append(
            f"The rows are {len(parts)} tracks, one under another; the second starts at {grid.place(parts[1][1][0])}."
        )
        return parts
    return [("", rows)]


def _length_unit(columns: list[Column]) -> tuple[str | None, list[float]]:
    """The unit of the result, and the factor to it for each column. One without a unit shares the other's."""
    stated = [column.unit for column in columns if is_unit_of("x", column.unit)]
    if not stated:
        return None, [1.0] * len(columns)
    if all(unit in words.PIXELS for unit in stated):
        return "px", [1.0] * len(columns)
    if any(unit in words.PIXELS for unit in stated):
        raise InputError(f"x is in {stated[0]} and y in {stated[1]}. Put both in one unit.")
    return "m", [words.METRES.get(column.unit, words.METRES[stated[0]]) for column in columns]


def _seconds(column: Column, t: Floats, given: bool) -> float:
    if column.unit in words.SECONDS:
        return words.SECONDS[column.unit]
    advice = "Give its unit with --columns, such as t_ms,x,y or t_s,x,y."
    if column.unit and ":" not in column.unit:
        raise InputError(f"the time column has the unit {quoted(column.unit)}, which trackfit does not know. {advice}")
    steps = np.diff(np.unique(t))
    if not given and len(steps) and _MILLISECOND_STEPS[0] <= (step := np.median(steps)) <= _MILLISECOND_STEPS[1]:
        raise InputError(f"the times go up by {step:.4g} and have no unit, so they may be milliseconds. {advice}")
    return 1


def _describe(columns: list[Column], groups: list[Group], is_empty: np.ndarray, is_named: bool) -> str:
    roles = {place: (role, group.owner) for group in groups for role, place in group.places.items()}
    said = []
    for place, column in enumerate(columns):
        if not is_empty[place]:
            role, owner = roles.get(place, ("not used", ""))
            owner = f" of {owner}" if owner and role in AXES and len(groups) > 1 else ""
            unit = column.unit or "s" * (role == "t")
            meaning = f"{'time' if role == 't' else role}{owner}{f' in {unit}' * bool(unit and place in roles)}"
            said.append(f"{quoted(column.title) if column.title else place + 1} = {meaning}")
    opening = "Columns" if is_named else "Columns, judged from the numbers (--columns overrides this)"
    return f"{opening}: {', '.join(said[:_MOST_LISTED])}{', ...' * (len(said) > _MOST_LISTED)}."
