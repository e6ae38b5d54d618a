"""Split the text of a table into cells."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator

from trackfit.errors import InputError
from trackfit.tracks.cells.grid import Grid, make_grid
from trackfit.tracks.cells.numbers import parse_number
from trackfit.tracks.limits import check_shape

# In order of preference: a comma is the separator only if it cannot be the decimal mark.
_SEPARATORS = ("\t", ";", "|", " ", ",")
_SAMPLE_BYTES = 20_000
_LONGEST_LINE = 1_000_000
_MOST_LINES_IN_A_CELL = 4
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]")
# Brackets hold a unit together, as in "Zeit (in s)", and quotes a name.
_WORD = re.compile(r'"[^"]*"|[^ \t\r\n(\[]+ ?[(\[][^()\[\]]{0,20}[)\]]|[^ \t\r\n]+')


def to_utf8(data: bytes) -> bytes:
    from bs4 import UnicodeDammit

    text = (UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or "").encode()
    if len(_BINARY.findall(text[:_SAMPLE_BYTES])) > 3:
        raise InputError("it is not text, a workbook or a Tracker project. Export the positions as CSV in UTF-8.")
    return text.replace(b"\0", b"")


def split_text(text: bytes) -> Grid:
    """The cells of a table in UTF-8, whatever its separator."""
    rows = max(text.count(b"\n"), text.count(b"\r"))
    check_shape(rows)
    sample = _sample(text)
    separator = _separator(sample)
    if separator != " ":
        check_shape(rows, text.count(separator.encode()) // (rows + 1))
    elif not _has_empty_cells(sample):
        return make_grid(enumerate(map(_words, _lines(text)), 1), " ")
    return make_grid(_records(_lines(text), separator), separator)


def _lines(text: bytes) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(text), "utf-8")
    while line := file.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise InputError(f"a line is over {_LONGEST_LINE:,} characters long. Give each moment its own row.")
        yield line


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    line = 1
    try:
        for cells in reader:
            if reader.line_num - line >= _MOST_LINES_IN_A_CELL * len(cells) > 0:
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line} has an unclosed quote or a huge cell. Correct that line.") from None


def _words(line: str) -> list[str]:
    if line.isascii() and not ('"' in line or "(" in line or "[" in line):
        return line.split()
    return [word.strip('"') for word in _WORD.findall(line)]


def _sample(text: bytes) -> list[str]:
    """Lines with digits, from the start, the middle and the end."""
    starts = {0, max(0, len(text) - _SAMPLE_BYTES) // 2, max(0, len(text) - _SAMPLE_BYTES)}
    parts = [text[start : start + _SAMPLE_BYTES].decode(errors="ignore").splitlines() for start in starts]
    lines = [line for part in parts for line in (part[1:-1] if len(part) > 8 else part)[:100]]
    return [line for line in lines if re.search(r"\d", line) and not line.startswith("# ")]


def _separator(sample: list[str]) -> str:
    scores = {separator: sum(_is_numeric(line, separator) for line in sample) for separator in _SEPARATORS}
    if not any(scores.values()):
        return max("\t;,", key=lambda separator: sum(separator in line for line in sample))
    return next(separator for separator, score in scores.items() if score >= 0.7 * max(scores.values()))


def _is_numeric(line: str, separator: str) -> bool:
    cells = _words(line) if separator == " " else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    others = [cell for cell in cells if math.isnan(parse_number(cell))]
    # Spaces are not the separator in "run 1 2,0.5,1.5" or in "1, 2, 3".
    return len(cells) - len(others) >= 2 and not (separator == " " and any("," in cell for cell in others))


def _has_empty_cells(sample: list[str]) -> bool:
    """Whether each single space separates, as in Tracker's export, rather than each run of them."""
    rows = [line for line in sample if _is_numeric(line, " ")]
    return len({len(line.split()) for line in rows}) > 1 and len({line.count(" ") for line in rows}) == 1
