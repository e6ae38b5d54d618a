"""Give a file to the reader of its format. Its content decides which that is, not its extension."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from trackfit.errors import InputError, UsageError
from trackfit.output import PathLike
from trackfit.suffixes import UNREAD_FORMATS, VIDEO_SUFFIXES
from trackfit.text import one_line, quoted
from trackfit.tracks import limits
from trackfit.tracks.cells import workbook
from trackfit.tracks.cells.dataframe import to_grid
from trackfit.tracks.cells.delimited import split_text, to_utf8
from trackfit.tracks.cells.grid import Grid
from trackfit.tracks.cells.xml import parse_xml
from trackfit.tracks.ranges import RangeLike, format_range, parse_fps, parse_range
from trackfit.tracks.readers import (
    deeplabcut,
    icy,
    imagej,
    kinovea,
    logger_pro,
    plain,
    pymecavideo,
    sleap,
    tracker,
    trackpy,
    tracks_csv,
)
from trackfit.tracks.reading import Reading, combine
from trackfit.tracks.table.assembly import read_table
from trackfit.tracks.table.headers import Column, parse_columns_option
from trackfit.tracks.tidy import tidy

if TYPE_CHECKING:
    import pandas as pd

type _GridReader = Callable[[Grid], Reading]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TABLE_FORMATS = (
    tracks_csv.sections,
    kinovea.csv_sections,
    kinovea.text_sections,
    kinovea.workbook_sections,
    pymecavideo.sections,
    deeplabcut.sections,
    sleap.sections,
    trackpy.sections,
    imagej.trackmate_sections,
    imagej.mtrackj_sections,
    imagej.manual_tracking_sections,
    imagej.results_sections,
    icy.sections,
    plain.find_sections,
)
"""Each gives the sections of a grid in its own format, and none for any other. The last takes all that is left."""


def load(
    source: PathLike | pd.DataFrame,
    *,
    columns: str | Sequence[str] | None = None,
    fps: float | str | None = None,
    frames: RangeLike | None = None,
    time: RangeLike | None = None,
) -> dict[str, Any]:
    """The fields of `Tracks`, for the arguments of `read`."""
    given = None if columns is None else parse_columns_option(columns)
    rate, frame_range, time_range = parse_fps(fps), parse_range(frames, "--frames"), parse_range(time)
    file = Path(source) if isinstance(source, str | os.PathLike) else None
    if file is None and not hasattr(source, "itertuples"):
        raise UsageError(f"read takes the path of a file or a DataFrame, not a {type(source).__name__}.")
    read_grid = partial(_read_grid, given=given, has_fps=bool(rate))
    try:
        raw = _read_file(file, read_grid) if file else read_grid(to_grid(source))
        reading = tidy(raw, fps=rate, frames=frame_range, time=time_range)
    except InputError as error:
        raise InputError(f"{file or 'DataFrame'}: {error}") from error.__cause__
    settings = {
        "columns": columns if columns is None or isinstance(columns, str) else ",".join(columns),
        "fps": rate,
        "frames": frame_range and format_range(frame_range),
        "time": time_range and format_range(time_range),
    }
    return {name: value for name, value in vars(reading).items() if name != "is_exact"} | {
        "source": one_line(file.name) if file else "",
        "settings": {name: value for name, value in settings.items() if value},
    }


def _read_grid(grid: Grid, given: list[Column] | None, has_fps: bool) -> Reading:
    if len(grid.columns) == 1 and grid.is_word.mean() > 0.5:
        # A spreadsheet that expected another separator keeps each whole line in one cell.
        grid = split_text("\n".join(grid.columns[0].tolist()).encode(errors="replace"))
    grid = plain.upright(grid)
    return read_table(grid, next(filter(None, (sections(grid) for sections in _TABLE_FORMATS))), given, has_fps)


def _read_file(path: Path, read_grid: _GridReader) -> Reading:
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        raise InputError("it is a video, not a track file. Use: trackfit run VIDEO")
    data = limits.read_bytes(path)
    if suffix in UNREAD_FORMATS:
        raise InputError(
            f"trackfit does not read {UNREAD_FORMATS[suffix]}'s own format. Export the table from there as CSV."
        )
    if data.startswith(_ZIP):
        with limits.open_zip(data) as archive:
            if not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                return _parts("project", _projects(archive), lambda text: _read_xml(to_utf8(text), read_grid))
            workbook.check_archive(archive)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _parts("sheet", workbook.sheets(data), read_grid)
    data = to_utf8(data)
    start = data[:200].lstrip()
    if start.startswith((b"<?xml", b"<object", b"<Document", b"<!", b"<html")):
        return _read_xml(data, read_grid)
    return kinovea.read_json(data) if start.startswith(b"{") else read_grid(split_text(data))


def _read_xml(text: bytes, read_grid: _GridReader) -> Reading:
    root = parse_xml(text)
    if tracker.is_project(root):
        return tracker.read_project(root)
    if logger_pro.is_document(root):
        return _parts("data set", logger_pro.data_sets(root), read_grid)
    raise InputError("it is XML, but not a Tracker project or a Logger Pro file. Export the positions as CSV.")


def _projects(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    members = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(".trk") and not PurePosixPath(member.filename).name.startswith("._")
    ]
    if not members:
        raise InputError("the archive holds no Tracker project (.trk) and is no workbook. Unpack it and name a table.")
    limits.check_unzipped(members)
    for member in members:
        with archive.open(member) as file:
            yield PurePosixPath(member.filename).stem, file.read(member.file_size)


def _parts[Part](kind: str, parts: Iterable[tuple[str, Part]], read_part: Callable[[Part], Reading]) -> Reading:
    """All the sheets, projects or data sets that hold tracks. Where several do, each object is named after its own."""
    found: list[tuple[str, Reading]] = []
    failures = []
    for name, part in parts:
        try:
            found.append((one_line(name), read_part(part)))
        except InputError as error:
            failures.append(f"{kind} {quoted(name)}: {error}")
    if not found:
        raise InputError("\n".join(failures[:3]) or f"it is empty. Put the table in a visible {kind}.")
    several = len(found) > 1
    reading = combine(
        [
            replace(one, objects=tuple(replace(t, name=f"{name * several} {t.name}".strip()) for t in one.objects))
            for name, one in found
        ]
    )
    return replace(reading, notes=(*reading.notes, *(f"Left out {failure}" for failure in failures)))
