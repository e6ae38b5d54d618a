"""Kinovea's exports of trajectories: CSV, text, workbook and JSON."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.errors import InputError
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.limits import LARGEST, check_objects, check_shape
from trackfit.tracks.readers import plain
from trackfit.tracks.reading import Y_NEGATED, Reading, combine
from trackfit.tracks.table.headers import Column, parse_header
from trackfit.tracks.table.section import Section, as_words, top_rows
from trackfit.tracks.track import Floats, Track

_POINT_TITLE = re.compile(r"(?i)(.+)/([^/]+)/([xy])")
_READ = "Read the trajectories of a Kinovea export."
_UNSTATED = (
    "This export of Kinovea's states no units, so y was taken to point up. "
    "If it is in image pixels, say so with --columns, such as t,pixel_x,pixel_y."
)


def csv_sections(grid: Grid) -> list[Section]:
    """The header is Time, then SERIES/POINT/X and SERIES/POINT/Y for each point."""
    for header, cells in enumerate(top_rows(grid)):
        titles = grid.row(header)
        points = [_POINT_TITLE.fullmatch(title) for title in titles[1:] if title]
        if cells[:1] == ["time"] and points and all(points) and all(titles[: len(points) + 1]):
            parts = [point.groups() for point in points if point]
            counts = Counter(series for series, _, _ in parts)
            columns = [Column(axis.lower(), _name(series, key, counts[series] // 2)) for series, key, axis in parts]
            columns = [Column("t"), *columns, *[Column()] * titles.count("")]
            columns = [replace(column, title=title) for column, title in zip(columns, titles, strict=True)]
            return [Section(np.arange(header + 1, len(grid)), columns, header, notes=(_UNSTATED,))]
    return []


def text_sections(grid: Grid) -> list[Section]:
    """A plain table under the line "#Kinovea Trajectory data export"."""
    if not any(cells[0].startswith("#kinovea") for cells in top_rows(grid) if cells):
        return []
    return [replace(section, notes=(_UNSTATED,)) for section in plain.find_sections(grid)]


def workbook_sections(grid: Grid) -> list[Section]:
    """Each trajectory is its name, a row of its points' keys, a header such as Time (s), X (px), Y (px), and rows."""
    if len(grid.columns) < 3:
        return []
    first, x, y = grid.columns[:3]
    starts = np.strings.startswith
    is_header = starts(first, "Time (") & starts(x, "X (") & starts(y, "Y (")
    headers = [row for row in np.flatnonzero(is_header).tolist() if _is_under_name_and_keys(grid, row)]
    check_objects(len(headers))
    ends = np.append(np.flatnonzero(~grid.is_number[:, 0]), len(grid))
    sections = []
    for header in headers:
        series, keys = first[header - 2], grid.row(header - 1)[1::2]
        count = sum(map(bool, keys))
        columns = [
            replace(parse_header(title), owner=_name(series, keys[(place - 1) // 2], count) if place else "")
            for place, title in enumerate(grid.row(header))
        ]
        rows = np.arange(header + 1, ends[np.searchsorted(ends, header, side="right")])
        sections.append(Section(rows, columns, header, series, notes=(_READ,)))
    is_y_down = all(_is_image(one.columns[1].unit, grid.numbers[one.rows, 1:]) for one in sections)
    return [replace(section, is_y_down=is_y_down) for section in sections]


def _is_under_name_and_keys(grid: Grid, header: int) -> bool:
    filled = grid.is_filled
    has_keys = header >= 2 and filled[header - 1, 1] and not filled[header - 1, ::2].any()
    return bool(has_keys and filled[header - 2, 0] and filled[header - 2].sum() == 1)


def read_json(text: bytes) -> Reading:
    check_shape(text.count(b"[") + text.count(b"{"))
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the JSON is broken or cut off ({error}). Export it again.") from None
    if "format_version" in document:
        raise InputError("it is the result of a fit, not a track. Give the tracks.csv beside it.")
    try:
        found = combine([_series(series) for series in document["data"]["timeseries"]])
    except InputError:
        raise
    except LookupError, TypeError, ValueError, AttributeError, OverflowError:
        raise InputError("it is JSON, but holds no trajectory from Kinovea. Export the positions as CSV.") from None
    if not all(_is_image(found.length_unit, track.position) for track in found.objects):
        return found
    upright = tuple(replace(track, position=track.position * [1, -1]) for track in found.objects)
    return replace(found, objects=upright, notes=(*found.notes, Y_NEGATED))


def _series(series: dict[str, Any]) -> Reading:
    time_unit, unit = as_words(series["timeUnit"]), as_words(series["dataUnit"])
    if time_unit not in words.SECONDS.keys() | words.FRAME:
        raise InputError("its times are not in seconds or frames. Change Kinovea's timecode and export again.")
    times = np.array(series["time"], float)
    objects = []
    for key, points in series["data"].items():
        position = np.array(points, float).reshape(len(times), 2) * words.METRES.get(unit, 1)
        kept = (np.abs(np.column_stack([times, position])) < LARGEST).all(axis=1)
        frame = times[kept].clip(-(2**53), 2**53).round().astype(np.int64) if time_unit in words.FRAME else None
        t = times[kept] * words.SECONDS.get(time_unit, np.nan)
        objects.append(Track(_name(str(series["name"] or ""), key, len(series["data"])), t, position[kept], frame))
    length_unit = "m" if unit in words.METRES else "px" if unit in words.PIXELS else None
    return Reading(tuple(objects), length_unit, (_READ,))


def _name(series: str, key: str, points: int) -> str:
    return f"{series}/{key}" if points > 1 else series


def _is_image(unit: str | None, coordinates: Floats) -> bool:
    """Kinovea's image pixels are never negative. Its uncalibrated world, also in px, has y up from the middle."""
    return unit in words.PIXELS and not (coordinates < 0).any()
