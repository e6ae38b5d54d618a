"""How large a track file may be, and the ways to open one that hold it to that."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trackfit.errors import InputError

MOST_BYTES = 200_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 40_000_000
MOST_SHEET_CELLS = 10_000_000
MOST_TAGS = 5_000_000
MOST_OBJECTS = 1_000
FEWEST_ROWS = 3
LARGEST = 1e30
"""Beyond this a number counts as infinite: its powers would overflow in a fit."""

_HEADER_ROWS = 100
_ADVICE = "Save the part that you need as a smaller file."


def read_bytes(path: Path) -> bytes:
    try:
        facts = path.stat()
        if stat.S_ISDIR(facts.st_mode):
            raise InputError("it is a folder. Name a track file in it.")
        _check_bytes(facts.st_size, "it")
        with path.open("rb") as file:
            data = file.read(facts.st_size or MOST_BYTES + 1)  # A pipe states no size.
    except FileNotFoundError:
        raise InputError("there is no such file. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"it cannot be opened: {error.strerror}. Check its name and permissions.") from error
    _check_bytes(len(data), "it")
    if not data:
        raise InputError("the file is empty. Save or export it again.")
    return data


def check_shape(rows: int, columns: int = 1) -> None:
    if rows > MOST_ROWS + _HEADER_ROWS:
        raise InputError(f"it has more rows than the limit of {MOST_ROWS:,}. {_ADVICE}")
    if columns > MOST_COLUMNS:
        raise InputError(f"it has more columns than the limit of {MOST_COLUMNS:,}. Give each moment its own row.")
    check_count(rows * columns, MOST_CELLS, "cells")


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise InputError(f"it has more {things} than the limit of {most:,}. {_ADVICE}")


def check_objects(count: int) -> None:
    check_count(count, MOST_OBJECTS, "objects")


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise InputError("the archive is damaged, cut off or locked by a password. Save it again.") from error


def check_unzipped(members: list[zipfile.ZipInfo]) -> None:
    _check_bytes(sum(member.file_size for member in members), "once unzipped, it")
    # zipfile bounds its output only for these two methods.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError("the archive is packed by an unusual method. Unpack it and name the file inside.")


def _check_bytes(size: int, subject: str) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{subject} is larger than the limit of {MOST_BYTES // 10**6} MB for a track file. {_ADVICE}")
