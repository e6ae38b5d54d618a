"""Write tracks.csv."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from trackfit.output import PathLike, atomic_file, check_file
from trackfit.text import cell
from trackfit.tracks.record import Floats, Track, Tracks

HEADER_START = "object,frame,t_s,"
_ROWS_AT_ONCE = 50_000


def write(tracks: Tracks, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Save the tracks as tracks.csv. This replaces an earlier tracks.csv, but no other file and none of `inputs`."""
    with (
        atomic_file(path, inputs=inputs, is_ours=_is_tracks_csv) as staged,
        staged.open("w", encoding="utf-8", newline="") as file,
    ):
        write_text(tracks, file)


def check_target(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse now what `write` would refuse after long work."""
    check_file(Path(path), inputs, _is_tracks_csv)


def write_text(tracks: Tracks, file: IO[str]) -> None:
    """Write the content of tracks.csv to an open file."""
    file.write(",".join(column_names(tracks)) + "\n")
    for track in tracks:
        name = io.StringIO()
        csv.writer(name, lineterminator="").writerow([cell(track.name)])
        for start in range(0, len(track), _ROWS_AT_ONCE):
            columns = number_columns(track.rows(slice(start, start + _ROWS_AT_ONCE)), tracks.scale_error)
            file.writelines(f"{name.getvalue()},{line}\n" for line in _lines(columns))


def column_names(tracks: Tracks) -> list[str]:
    unit = f"_{tracks.length_unit}" if tracks.length_unit else ""
    names = ["object", "frame", "t_s", f"x{unit}", f"y{unit}", "angle_rad", "screen_x_px", "screen_y_px", "quality"]
    return [*names, "scale_error"] if tracks.scale_error else names


def number_columns(track: Track, scale_error: float) -> list[Floats]:
    """Every column after the object's name, with NaN for what the track does not have."""
    empty = np.full(len(track), np.nan)
    screen = (empty, empty) if track.screen is None else track.screen.T
    columns = [track.frame, track.t, *track.position.T, track.angle, *screen, track.quality]
    if scale_error:
        columns.append(np.full(len(track), scale_error))
    return [empty if column is None else column.astype(float) for column in columns]


def _lines(columns: list[Floats]) -> list[str]:
    # Fifteen digits survive a spreadsheet, and read back to the very same text.
    present = [not np.isnan(column).all() for column in columns]
    template = ",".join("%.15g" if used else "" for used in present)
    rows = zip(*((column + 0.0).tolist() for column, used in zip(columns, present, strict=True) if used), strict=True)
    return [(template % row).replace("nan", "") for row in rows]


def _is_tracks_csv(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HEADER_START)) == HEADER_START.encode()
