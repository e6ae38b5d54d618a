"""The one writer of CSV files: numbers that read back whole, and text that a spreadsheet does not run."""

import csv
import math
from collections.abc import Container, Iterable, Mapping
from typing import IO, Any

from numpy.typing import NDArray

from trackfit.text import cell

type Columns = Mapping[str, NDArray[Any]]
"""A table as columns of equal length under their headers. A column holds numbers or text."""

HEADER_START = "object,frame,t_s,"
"""How tracks.csv begins."""
_ROWS_AT_ONCE = 20_000


def write_csv(file: IO[str], tables: Iterable[Columns], *, rounded: Container[str] = ()) -> None:
    """Write the rows of tables that share one header. A number that is not finite becomes an empty cell.

    Numbers have 15 digits, which survive a spreadsheet, or 10 in the columns named in `rounded`.
    """
    writer = csv.writer(file, lineterminator="\n")
    for index, table in enumerate(tables):
        if not index:
            writer.writerow(map(cell, table))
        for start in range(0, max(map(len, table.values())), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            columns = [_cells(column[rows], ".10g" if name in rounded else ".15g") for name, column in table.items()]
            writer.writerows(zip(*columns, strict=True))


def _cells(column: NDArray[Any], number_format: str) -> list[str]:
    if column.dtype.kind in "fi":
        # Adding zero turns -0 into 0.
        return [format(value, number_format) if math.isfinite(value) else "" for value in (column + 0.0).tolist()]
    texts = column.tolist()
    cells = {text: cell(text) for text in set(texts)}
    return [cells[text] for text in texts]
