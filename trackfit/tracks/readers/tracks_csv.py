"""trackfit's own tracks.csv: a plain table whose times were never rounded."""

from dataclasses import replace

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.csv_table import HEADER_START
from trackfit.tracks.readers import plain
from trackfit.tracks.table.section import Section


def sections(grid: Grid) -> list[Section]:
    if not (len(grid) and ",".join(grid.row(0)).startswith(HEADER_START)):
        return []
    return [replace(section, is_exact=True) for section in plain.find_sections(grid)]
