"""Tables from ImageJ and Fiji: the Results window, and the plugins Manual Tracking, MTrackJ and TrackMate."""

from dataclasses import replace

import numpy as np

from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.table.headers import Column, is_unit_of, parse_header, unit_cell
from trackfit.tracks.table.section import Section, find_header, image_section, top_rows
from trackfit.tracks.track import Floats

_MEASUREMENTS = {"area", "mean", "stddev", "mode", "min", "max", "xm", "bx", "perim", "circ", "feret", "intden"}


def results_sections(grid: Grid) -> list[Section]:
    """Measurements, with no time or name. X and Y are the centroid, XM and YM the centre of mass."""
    for header, titles in enumerate(top_rows(grid)):
        x, y = ("x", "y") if "x" in titles else ("xm", "ym")
        is_measured = {x, y} <= {*titles} and ("slice" in titles or len(_MEASUREMENTS & {*titles}) >= 2)
        if is_measured and not any(parse_header(title).role in ("t", "object") for title in titles):
            counter = "frame" if "frame" in titles else "slice"
            columns: dict[str | int, Column] = {x: Column("x"), y: Column("y"), counter: Column("frame")}
            return [image_section(grid, header, columns, "ImageJ")]
    return []


def manual_tracking_sections(grid: Grid) -> list[Section]:
    """Track n°, Slice n°, X, Y, Distance, Velocity, Pixel Value."""
    if (header := find_header(grid, "x", "y", "velocity", "pixel value")) is None:
        return []
    columns: dict[str | int, Column] = {"x": Column("x", unit="px"), "y": Column("y", unit="px")}
    roles = {"track": "object", "slice": "frame"}
    columns |= {title: Column(roles[title[:5]]) for title in top_rows(grid)[header] if title[:5] in roles}
    return [image_section(grid, header, columns, "ImageJ's Manual Tracking")]


def mtrackj_sections(grid: Grid) -> list[Section]:
    """Nr, TID, PID, x [pixel], y [pixel], t [sec] and more. TID numbers the tracks."""
    if (header := find_header(grid, "tid", "pid")) is None:
        return []
    columns: dict[str | int, Column] = {"tid": Column("object")}
    columns |= {t: parse_header(t) for t in top_rows(grid)[header] if t.partition("[")[0].strip() in {*"xyzt"}}
    return [_without_default_interval(grid, image_section(grid, header, columns, "MTrackJ"))]


def trackmate_sections(grid: Grid) -> list[Section]:
    """The table of spots. Under its keys stand rows of names and, in brackets, of units."""
    if (header := find_header(grid, "track id", "position x", "position y")) is None:
        return []
    titles, *below_keys = top_rows(grid)[header:]
    columns: dict[str | int, Column] = {"track id": Column("object"), "frame": Column("frame")}
    for role in "xyzt":
        if (title := f"position {role}") in titles:
            below = (cells[titles.index(title)] for cells in below_keys)
            unit = next((unit_cell(cell) for cell in below if cell.startswith("(")), "")
            columns[title] = Column(role, unit=unit * is_unit_of(role, unit))
    section = image_section(grid, header, columns, "TrackMate")
    in_a_track = section.rows[grid.is_number[section.rows, titles.index("track id")]]
    return [_without_default_interval(grid, replace(section, rows=in_a_track))]


def _without_default_interval(grid: Grid, section: Section) -> Section:
    """For an image with no calibration of time, ImageJ counts frames and calls them seconds."""
    columns = [
        replace(column, unit="") if column.role == "t" and _steps_by_one(grid.numbers[section.rows, place]) else column
        for place, column in enumerate(section.columns)
    ]
    return replace(section, columns=columns)


def _steps_by_one(times: Floats) -> bool:
    return bool(np.diff(np.unique(times[np.isfinite(times)])).min(initial=np.inf) == 1)
