"""The tracks in one group of a table's columns, in seconds and in one unit of length."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from trackfit.errors import InputError
from trackfit.text import counted, from_cell, one_line, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells.grid import Grid, Rows, block
from trackfit.tracks.reading import DOUBT_SEPARATOR, Y_NEGATED, Reading
from trackfit.tracks.table.grouping import Group
from trackfit.tracks.table.headers import AXES, SCREEN, Column, is_unit_of
from trackfit.tracks.table.rows import measured_rows, refuse_huge
from trackfit.tracks.table.section import Section
from trackfit.tracks.table.stacking import by_name, by_restart, naming_column
from trackfit.tracks.track import Floats, Track

_LEAST_LIKELIHOOD = 0.5


def extract(grid: Grid, section: Section, group: Group, has_fps: bool) -> Reading:
    """`group` learns which column, if any, holds the names, and whether its time column counts frames."""
    return _Extraction(grid, section, group).read(has_fps)


@dataclass
class _Extraction:
    grid: Grid
    section: Section
    group: Group
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.columns, self.places = self.section.columns, self.group.places
        self.is_world = any(axis in self.places for axis in AXES)
        roles = AXES if self.is_world else SCREEN
        self.axes = {axis: self.places[role] for axis, role in enumerate(roles) if role in self.places}
        self.measured = list(self.axes.values()) or [self.places["angle"]]

    @property
    def clock(self) -> int | None:
        return self.places.get("t", self.places.get("frame"))

    def read(self, has_fps: bool) -> Reading:
        every = self.section.rows
        rows = self._likely(
            measured_rows(self.grid, every, self.clock, self.measured, self._lacking(every), self.notes)
        )
        if not len(rows):
            return Reading((), notes=tuple(self.notes))
        for role, place in self.places.items():
            if role not in ("object", "t", *AXES):
                refuse_huge(self.grid, rows, place)
        unit, factors = _length_unit([self.columns[place] for place in self.axes.values()])
        if 1 in self.axes and (self.section.is_y_down or not self.is_world):
            factors[-1] *= -1
            self.notes.append(Y_NEGATED)
        seconds = self._seconds(rows, has_fps)
        objects = tuple(
            self._track(f"{name} {self.group.owner}".strip() or self.section.title, part, seconds, factors)
            for name, part in self._objects(rows, top=every[0])
        )
        return Reading(
            objects,
            unit,
            tuple(self.notes),
            scale_error=self._largest("scale_error", rows) or 0.0,
            time_error=self._largest("time_error", rows) or 0.0,
            doubts=self._doubts(rows),
            pixel_size=max(self._largest("pixel_size", rows) or 0.0, 0.0),
            game_pixel=max(round(self._largest("game_pixel", rows) or 1), 1),
            is_exact=self.section.is_exact,
        )

    def _likely(self, rows: Rows) -> Rows:
        """Without the rows that the program which measured them did not believe."""
        likelihood = self._values("likelihood", rows)
        if likelihood is None or not len(unlikely := rows[likelihood < _LEAST_LIKELIHOOD]):
            return rows
        self.notes.append(
            f"Left out {counted(len(unlikely), 'row')} of {quoted(self.group.owner or 'the object')} "
            f"with a likelihood under {_LEAST_LIKELIHOOD}, first {self.grid.place(unlikely[0])}."
        )
        return np.setdiff1d(rows, unlikely)

    def _seconds(self, rows: Rows, has_fps: bool) -> float:
        """The unit of the time column. One with no unit is in seconds only if its steps are shorter than 1."""
        if (t := self._values("t", rows)) is None:
            return 1
        column, cell = self.columns[self.places["t"]], self.grid.columns[self.places["t"]][rows[-1]]
        if column.unit in words.SECONDS:
            return words.SECONDS[column.unit]
        advice = "give its unit with --columns, such as t_s,x,y or t_ms,x,y."
        if column.unit and ":" not in column.unit:
            raise InputError(f"the time column has the unit {quoted(column.unit)}, which is not known: {advice}")
        steps = np.diff(np.unique(t))
        if ":" in cell or not len(steps) or (step := np.median(steps)) < 0.999:
            return 1
        if has_fps and ("frame" in self.places or (step == 1 and not (t % 1).any())):
            self.places.setdefault("frame", self.places.pop("t"))
            return 1
        frames = "--fps" if step == 1 else "--fps and --columns frame,x,y"
        raise InputError(
            f"the times go up by {step:.6g} and have no unit, so they may be milliseconds, frames or seconds. "
            f"If they are frames, give {frames}. If not, {advice}"
        )

    def _doubts(self, rows: Rows) -> tuple[str, ...]:
        cells = dict.fromkeys(
            self.grid.columns[self.places["doubts"]][rows].tolist() if "doubts" in self.places else []
        )
        doubts = (one_line(doubt) for cell in cells for doubt in from_cell(cell).split(DOUBT_SEPARATOR))
        return tuple(dict.fromkeys(filter(None, doubts)))

    def _lacking(self, section: Rows) -> NDArray[np.bool_]:
        """For each row and axis: whether the row's object has only the other coordinate throughout."""
        axes = self.measured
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
        parts = by_restart(self.grid, rows, self.clock, self.measured, top)
        if len(parts) == 1:
            return [("", rows)]
        second = self.grid.place(parts[1][1][0])
        self.notes.append(f"The rows are {len(parts)} tracks, one under another; the second starts at {second}.")
        return parts

    def _track(self, name: str, rows: Rows, seconds: float, factors: list[float]) -> Track:
        position = np.full((len(rows), 2), np.nan)
        for (axis, place), factor in zip(self.axes.items(), factors, strict=True):
            position[:, axis] = self.grid.numbers[rows, place] * factor
        if (height := self._largest("object_height", rows)) is not None:
            height *= words.METRES.get(self.columns[self.places["object_height"]].unit, 1)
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
            height,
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

    def _largest(self, role: str, rows: Rows) -> float | None:
        values = self._values(role, rows)
        return None if values is None else float(np.nanmax(np.abs(values)))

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
