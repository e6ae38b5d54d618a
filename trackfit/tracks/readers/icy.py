"""Icy's tracks, one under another: a row "track #" and its number, a header t, x, y, z, virtual, and the rows."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.limits import check_objects
from trackfit.tracks.table.headers import Column
from trackfit.tracks.table.section import Section, find_header, image_section

_COLUMNS: dict[str | int, Column] = {"t": Column("frame"), **{axis: Column(axis, unit="px") for axis in "xyz"}}


def sections(grid: Grid) -> list[Section]:
    if find_header(grid, "track #") is None or find_header(grid, "t", "x", "y", "virtual") is None:
        return []
    titles = np.flatnonzero(grid.columns[0][:-1] == "track #").tolist()
    check_objects(len(titles))
    return [
        replace(
            image_section(grid, title + 1, _COLUMNS, "Icy"),
            rows=np.arange(title + 2, end),
            title=f"track {grid.columns[1][title]}",
        )
        for title, end in pairwise([*titles, len(grid)])
    ]
