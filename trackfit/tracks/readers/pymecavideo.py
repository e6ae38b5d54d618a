"""pymecavideo's files: comments that give the unit and the axes, then the time and an x and y for each point."""

import re

import numpy as np

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.table.headers import Column
from trackfit.tracks.table.section import Section
from trackfit.tracks.vocabulary import fold

_MOST_COMMENTS = 100
# With no ruler, older versions take one pixel for one metre.
_IN_PIXELS = re.compile(r"positions? (en|in) pixel|echelle 1\.0* m pour 1\.0* pixel")
_IN_METRES = re.compile(r"positions? (en|in) met")
_Y_DOWN = re.compile(r"(sens axe des y|sens_y) = -1")


def sections(grid: Grid) -> list[Section]:
    lines = [fold(" ".join(filter(None, grid.row(row)))) for row in range(min(len(grid), _MOST_COMMENTS))]
    comments = [row for row, line in enumerate(lines) if line.startswith("#")]
    text = "\n".join(lines[row] for row in comments)
    unit = "px" if _IN_PIXELS.search(text) else "m" if _IN_METRES.search(text) else ""
    if "pymecavideo" not in text or not unit:
        return []
    points = [Column(axis, str(point + 1), unit) for point in range(len(grid.columns) // 2) for axis in "xy"]
    columns = [Column("t", unit="s"), *points][: len(grid.columns)]
    rows, note = np.arange(comments[-1] + 1, len(grid)), "Read it as a table from pymecavideo."
    return [Section(rows, columns, is_y_down=bool(_Y_DOWN.search(text)), notes=(note,))]
