"""Read a track file of any kind. Its content decides the kind, not its extension."""

import os
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from trackfit.errors import InputError, UsageError
from trackfit.output import PathLike
from trackfit.suffixes import UNREAD_FORMATS, VIDEO_SUFFIXES
from trackfit.text import one_line, quoted
from trackfit.tracks import limits, workbook
from trackfit.tracks.dataframe import to_grid
from trackfit.tracks.delimited import split_text, to_utf8
from trackfit.tracks.grid import Grid, make_grid
from trackfit.tracks.headers import parse_columns_option
from trackfit.tracks.kinovea import read_json
from trackfit.tracks.ranges import RangeLike, format_range, parse_fps, parse_range
from trackfit.tracks.record import Tracks
from trackfit.tracks.sections import runs_across
from trackfit.tracks.table import read_table
from trackfit.tracks.tidy import combine, tidy
from trackfit.tracks.tracker import read_project
from trackfit.tracks.writer import HEADER_START

if TYPE_CHECKING:
    import pandas as pd

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Reading = tuple[Tracks, bool]
"""Rows as they stand in the source, and whether its times are exact."""


def read(
    path: PathLike | pd.DataFrame,
    *,
    columns: str | Sequence[str] | None = None,
    fps: float | str | None = None,
    frames: RangeLike | None = None,
    time: RangeLike | None = None,
) -> Tracks:
    """Read a table (text, workbook or DataFrame), a Tracker project or a Kinovea export.

    `columns` says what each column of a table is, as in "t_ms,x,y". `fps` turns frame numbers into times. `frames` and
    `time` choose a part, as "A:B" or (A, B). The result's `notes` say what was assumed or left out.
    """
    given = None if columns is None else parse_columns_option(columns)
    rate, frame_range, time_range = parse_fps(fps), parse_range(frames, "--frames"), parse_range(time)
    file = Path(path) if isinstance(path, str | os.PathLike) else None
    if file is None and not hasattr(path, "itertuples"):
        raise UsageError(f"read takes the path of a file or a DataFrame, not a {type(path).__name__}.")

    def from_grid(grid: Grid) -> Reading:
        if len(grid.columns) == 1 and grid.is_word.mean() > 0.5:
            # A spreadsheet that expected another separator keeps each whole line in one cell.
            grid = split_text("\n".join(grid.columns[0].tolist()).encode(errors="replace"))
        if runs_across(grid):
            grid = make_grid(enumerate((column.tolist() for column in grid.columns), 1))
        is_own = len(grid) > 0 and ",".join(grid.row(0)).startswith(HEADER_START)
        return read_table(grid, given, has_fps=bool(rate)), is_own

    try:
        raw, is_exact = _read_file(file, from_grid) if file else from_grid(to_grid(path))
        tracks = tidy(raw, fps=rate, frames=frame_range, time=time_range, is_exact=is_exact)
    except InputError as error:
        raise InputError(f"{file or 'DataFrame'}: {error}") from error.__cause__
    settings = {
        "columns": columns if columns is None or isinstance(columns, str) else ",".join(columns),
        "fps": rate,
        "frames": frame_range and format_range(frame_range),
        "time": time_range and format_range(time_range),
    }
    source = one_line(file.name) if file else ""
    return replace(tracks, source=source, settings={name: value for name, value in settings.items() if value})


def _read_file(path: Path, from_grid: Callable[[Grid], Reading]) -> Reading:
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
                return _parts("project", _projects(archive))
            workbook.check_archive(archive)
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _parts("sheet", ((name, partial(from_grid, grid)) for name, grid in workbook.sheets(data)))
    data = to_utf8(data)
    start = data[:200].lstrip()
    if start.startswith((b"<?xml", b"<object", b"<!", b"<html")):
        return read_project(data), True
    if start.startswith(b"{"):
        return read_json(data), False
    return from_grid(split_text(data))


def _projects(archive: zipfile.ZipFile) -> Iterable[tuple[str, Callable[[], Reading]]]:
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
            data = file.read(member.file_size)
        yield PurePosixPath(member.filename).stem, partial(lambda data: (read_project(to_utf8(data)), True), data)


def _parts(kind: str, parts: Iterable[tuple[str, Callable[[], Reading]]]) -> Reading:
    """All the sheets or projects that hold tracks. Where several do, each object is named after its own."""
    found: list[tuple[str, Tracks, bool]] = []
    failures = []
    for name, read_part in parts:
        try:
            found.append((one_line(name), *read_part()))
        except InputError as error:
            failures.append(f"{kind} {quoted(name)}: {error}")
    if not found:
        raise InputError("\n".join(failures[:3]) or "the workbook is empty. Put the table in a visible sheet.")
    several = len(found) > 1
    tracks = combine(
        [
            replace(part, objects=tuple(replace(t, name=f"{name * several} {t.name}".strip()) for t in part))
            for name, part, _ in found
        ]
    )
    notes = (*tracks.notes, *(f"Left out {failure}" for failure in failures))
    return replace(tracks, notes=notes), all(is_exact for *_, is_exact in found)
