"""Write tracks.csv."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

from trackfit.output import PathLike, atomic_file, check_file
from trackfit.tracks.csv_table import HEADER_START, write_csv
from trackfit.tracks.record import Tracks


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
    write_csv(file, map(tracks.columns, tracks))


def _is_tracks_csv(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HEADER_START)) == HEADER_START.encode()
