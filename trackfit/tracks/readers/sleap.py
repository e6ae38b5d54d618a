"""SLEAP's analysis CSV: track, frame_idx, instance.score, then NODE.x, NODE.y and NODE.score for each node."""

from dataclasses import replace

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.table.headers import Column
from trackfit.tracks.table.section import Section, as_words, find_header, image_section

_ROLES = {"x": "x", "y": "y", "score": "likelihood"}


def sections(grid: Grid) -> list[Section]:
    if (header := find_header(grid, "track", "frame idx", "instance score")) is None:
        return []
    columns: dict[str | int, Column] = {"track": Column("object"), "frame idx": Column("frame")}
    for place, title in enumerate(grid.row(header)):
        node, _, ending = as_words(title).rpartition(" ")
        if (role := _ROLES.get(ending)) and node != "instance":
            columns[place] = Column(role, title[: -len(ending) - 1], "px" * (role in "xy"))
    section = image_section(grid, header, columns, "SLEAP")
    # Among tracked instances, one with no track belongs to none of them.
    is_tracked = grid.is_filled[section.rows, [column.role for column in section.columns].index("object")]
    return [replace(section, rows=section.rows[is_tracked]) if is_tracked.any() else section]
