"""DeepLabCut's tables: rows of scorer, individuals, bodyparts and coords, then a row for each frame."""

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.table.headers import Column
from trackfit.tracks.table.section import Section, find_header, image_section


def sections(grid: Grid) -> list[Section]:
    header, parts = find_header(grid, "coords", "x", "y"), find_header(grid, "bodyparts")
    if header is None or parts is None:
        return []
    levels = [grid.row(row) for row in (find_header(grid, "individuals"), parts) if row is not None]
    columns: dict[str | int, Column] = {"coords": Column("frame")}
    for place, role in enumerate(map(str.lower, grid.row(header))):
        if role in ("x", "y", "likelihood"):
            columns[place] = Column(role, " ".join(level[place] for level in levels), "px" * (role in "xy"))
    return [image_section(grid, header, columns, "DeepLabCut")]
