"""trackpy's features: y, x, mass, size, ecc and so on, with frame and, once linked, particle."""

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.table.headers import Column
from trackfit.tracks.table.section import Section, find_header, image_section

_COLUMNS: dict[str | int, Column] = {
    "x": Column("x", unit="px"),
    "y": Column("y", unit="px"),
    "z": Column("z", unit="px"),
    "frame": Column("frame"),
    "particle": Column("object"),
}


def sections(grid: Grid) -> list[Section]:
    header = find_header(grid, "x", "y", "frame", "mass", "ecc")
    return [] if header is None else [image_section(grid, header, _COLUMNS, "trackpy")]
