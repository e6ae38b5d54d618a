"""One table in a grid, as a reader describes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from trackfit.tracks.cells.grid import Grid, Rows
from trackfit.tracks.table.headers import Column
from trackfit.tracks.vocabulary import fold

_TOP_ROWS = 20
"""How far down a program's header may have been pushed by titles."""


@dataclass(frozen=True, eq=False)
class Section:
    rows: Rows
    """Every row below the header, down to the next one."""
    columns: list[Column]
    """Empty if there is no header."""
    header: int | None = None
    title: str = ""
    """The name of its object, if no column gives one."""
    is_y_down: bool = False
    is_exact: bool = False
    notes: tuple[str, ...] = ()


def as_words(title: str) -> str:
    """A title in lower case, with single spaces between its words: "track id" for TRACK_ID."""
    return re.sub(r"[_.\s]+", " ", fold(title)).strip()


def top_rows(grid: Grid) -> list[list[str]]:
    """The cells where a program's header is to be found, `as_words`."""
    return [[as_words(cell) for cell in grid.row(row)] for row in range(min(len(grid), _TOP_ROWS))]


def find_header(grid: Grid, *titles: str) -> int | None:
    """The first row near the top that has all these titles, which are given `as_words`."""
    return next((row for row, cells in enumerate(top_rows(grid)) if {*titles} <= {*cells}), None)


def image_section(grid: Grid, header: int, columns: Mapping[str | int, Column], program: str) -> Section:
    """A program's table in image coordinates. `columns` gives those in use, by place or by title `as_words`."""
    described = [
        replace(columns.get(place) or columns.get(as_words(title)) or Column(), title=title)
        for place, title in enumerate(grid.row(header))
    ]
    rows = np.arange(header + 1, len(grid))
    return Section(rows, described, header, is_y_down=True, notes=(f"Read it as a table from {program}.",))
