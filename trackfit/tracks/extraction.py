"""The tracks in one group of a table's columns, in seconds and in one unit of length."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from trackfit.errors import InputError
from trackfit.text import quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells import measured_rows, refuse_huge
from trackfit.tracks.grid import Grid, Rows, block
from trackfit.tracks.grouping import Group
from trackfit.tracks.headers import AXES, SCREEN, Column, is_unit_of
from trackfit.tracks.record import Floats, Track, Tracks
from trackfit.tracks.stacking import by_name, by_restart, naming_column

_MILLISECOND_STEPS = (2, 250)
"""Steps between unitless times that suggest video frames counted in milliseconds."""


def extract(grid: Grid, rows: Rows, columns: list[Column], group: Group, title: str) -> Tracks:
    """`title` names an object that has no other name. `group` learns which column, if any, holds the names."""
    return _Extraction(grid, columns, group).tracks(rows, title)


@dataclass
class _Extraction:
    grid: Grid
    columns: list[Column]
    group: Group
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.places = places = self.group.places
        self.is_world = any(axis in places for axis in AXES)
        roles = AXES if self.is_world else SCREEN
        self.axes = {axis: places[role] for axis, role in enumerate(roles) if role in places}
        self.clock = places.get("t", places.get("frame"))

    def tracks(self, section: Rows, title: str) -> Tracks:
        rows = measured_rows(
            self.grid, section, self.clock, list(self.axes.values()), self._lacking(section), self.notes
        )
        if not len(rows):
            return Tracks(())
        for role, place in self.places.items():
            if role not in ("object", "t", *AXES):
                refuse_huge(self.grid, rows, place)
        unit, factors = _length_unit([self.columns[place] for place in self.axes.values()])
        if not self.is_world and 1 in self.axes:
            factors[-1] *= -1
            self.notes.append("The positions are image pixels, so y was negated to point up.")
        t = self._values("t", rows)
        seconds = 1 if t is None else _seconds(self.columns[self.places["t"]], t)
        objects = tuple(
            self._track(f"{name} {self.group.owner}".strip() or title, part, seconds, factors)
            for name, part in self._objects(rows, top=section[0])
        )
        error = self._values("scale_error", rows)
        scale_error = 0.0 if error is None else float(np.nanmax(np.abs(error)))
        return Tracks(objects, unit, scale_error=scale_error, notes=tuple(self.notes))

    def _lacking(self, section: Rows) -> NDArray[np.bool_]:
        """For each row and axis: whether the row's object has only the other coordinate throughout."""
        axes = list(self.axes.values())
        lacking = np.zeros((len(self.grid), len(axes)), bool)
        has_number = block(self.grid.is_number, section, axes)
        if "object" in self.places and (has_number[:, 0] != has_number[:, -1]).any():
            for _, rows in by_name(self.grid, section[has_number.any(axis=1)], self.places["object"]):
                lacking[rows] = ~block(self.grid.is_filled, rows, axes).any(axis=0)
        return lacking[section]

    def _objects(self, rows: Rows, top: int) -> list[tuple[str, Rows]]:
        if "object" in self.places:
            return by_name(self.grid, rows, self.places["object"])
        if self.clock is None:
            return [("", rows)]
        spare = [place for place, column in enumerate(self.columns) if column.role is None]
        if (place := naming_column(self.grid, rows, self.clock, spare)) is not None:
            self.places["object"] = place
            return by_name(self.grid, rows, place)
        parts = by_restart(self.grid, rows, self.clock, list(self.axes.values()), top)
        if len(parts) == 1:
            return [("", rows)]
        second = self.grid.place(parts[1][1][0])
        self.notes.append(f"The rows are {len(parts)} tracks, one under another; the second starts at {second}.")
        return parts

    def _track(self, name: str, rows: Rows, seconds: float, factors: list[float]) -> Track:
        position = np.full((len(rows), 2), np.nan)
        position[:, list(self.axes)] = block(self.grid.numbers, rows, list(self.axes.values())) * factors
        t, angle = self._values("t", rows), self._values("angle", rows)
        screen = [values for role in SCREEN if (values := self._values(role, rows)) is not None]
        return Track(
            name,
            np.full(len(rows), np.nan) if t is None else t * seconds,
            position,
            self._frames(rows),
            None if angle is None else angle * words.RADIANS[self.columns[self.places["angle"]].unit],
            np.column_stack(screen) if len(screen) == 2 else None,
            self._values("quality", rows),
        )

    def _frames(self, rows: Rows) -> NDArray[np.int64] | None:
        frame = self._values("frame", rows)
        if frame is not None and (np.abs(frame) < 2**53).all() and not (frame % 1).any():
            return frame.astype(np.int64)
        if frame is not None and "t" not in self.places:
            raise InputError(
                f"column {self.places['frame'] + 1} does not hold whole frame numbers. "
                "If it holds times, say so with --columns, such as t,x,y."
            )
        return None

    def _values(self, role: str, rows: Rows) -> Floats | None:
        found = self.grid.numbers[rows, self.places[role]] if role in self.places else None
        return None if found is None or np.isnan(found).all() else found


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


def _seconds(column: Column, t: Floats) -> float:
    if column.unit in words.SECONDS:
        return words.SECONDS[column.unit]
    advice = "Give its unit with --columns, such as t_ms,x,y or t_s,x,y."
    if column.unit and ":" not in column.unit:
        raise InputError(f"the time column has the unit {quoted(column.unit)}, which trackfit does not know. {advice}")
    steps = np.diff(np.unique(t))
    if len(steps) and _MILLISECOND_STEPS[0] <= (step := np.median(steps)) <= _MILLISECOND_STEPS[1]:
        raise InputError(f"the times go up by {step:.4g} and have no unit, so they may be milliseconds. {advice}")
    return 1
