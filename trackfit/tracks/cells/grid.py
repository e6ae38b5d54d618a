"""A rectangle of cells, whether it came from text, a workbook or a DataFrame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.text import one_line
from trackfit.tracks.cells.numbers import parse_column
from trackfit.tracks.limits import check_shape
from trackfit.tracks.track import Floats

type Rows = NDArray[np.intp]
_ROWS_AT_ONCE = 2_000
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[NDArray[Any]]
    """The text of each column's cells, without surrounding space."""
    numbers: Floats
    """(rows, columns), NaN where a cell is not a number."""
    lines: Rows
    """Where each row is in its file, from 1."""
    widths: Rows
    """How many cells each row had before it was padded."""
    separator: str = ""
    """Empty unless the source is text. A space stands for any run of white space."""

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def place(self, row: int, column: int | None = None) -> str:
        line = f"{'line' if self.separator else 'row'} {self.lines[row]}"
        return line if column is None else f"{line}, column {column + 1}"

    def label(self, row: int) -> str:
        """The text of a row that holds just a name, such as "# Ball"."""
        if row < 0 or not self.is_word[row].any() or (self.separator != " " and self.is_filled[row].sum() > 1):
            return ""
        return one_line(" ".join(self.row(row))).strip("#: ")

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.numbers)

    @cached_property
    def is_filled(self) -> NDArray[np.bool_]:
        return np.array([column != "" for column in self.columns], bool).T.reshape(self.numbers.shape)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return self.is_filled & ~self.is_number


def block(cells: NDArray[Any], rows: Rows, columns: list[int]) -> NDArray[Any]:
    return cells[rows[:, None], columns]


def make_grid(rows: Iterable[tuple[int, Sequence[str]]], separator: str = "") -> Grid:
    """Gather numbered rows a few at a time, so that a large table never exists as Python strings."""
    rows = iter(rows)
    lines: list[int] = []
    widths: list[int] = []
    texts: list[list[NDArray[Any]]] = []
    values: list[list[Floats]] = []
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        numbering, cells = zip(*chunk, strict=True)
        check_shape(len(lines) + len(chunk), max(len(texts), *map(len, cells)))
        columns = list(zip_longest(*cells, fillvalue=""))
        while len(texts) < len(columns):
            texts.append([np.full(len(lines), "", _TEXT)])
            values.append([np.full(len(lines), np.nan)])
        columns += [("",) * len(chunk)] * (len(texts) - len(columns))
        for text, value, column in zip(texts, values, columns, strict=True):
            stripped = list(map(str.strip, column))
            text.append(np.array(stripped, _TEXT))
            value.append(parse_column(stripped))
        lines += numbering
        widths += map(len, cells)
    numbers = np.empty((len(lines), len(texts)), order="F")
    for index in range(len(texts)):
        np.concatenate(values.pop(0), out=numbers[:, index])
    joined = [np.concatenate(texts.pop(0)) for _ in range(len(texts))]
    return Grid(joined, numbers, np.array(lines, np.intp), np.array(widths, np.intp), separator)
