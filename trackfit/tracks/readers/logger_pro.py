"""Logger Pro's own files (.cmbl, .xmbl), whose data sets are read as plain tables."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from trackfit.tracks.cells.grid import Grid, make_grid

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def is_document(root: Element) -> bool:
    return root.tag == "Document" and root.find("DataSet") is not None


def data_sets(root: Element) -> Iterator[tuple[str, Grid]]:
    """Each data set that has cells, with its name. Calculated columns store none."""
    for data_set in root.iterfind("DataSet"):
        columns = [
            [_title(column), *cells.removeprefix("\n").splitlines()]
            for column in data_set.iterfind("DataColumn")
            if (cells := column.findtext("ColumnCells", "")).strip()
        ]
        if columns:
            yield data_set.findtext("DataSetName", ""), make_grid(enumerate(zip_longest(*columns, fillvalue="")))


def _title(column: Element) -> str:
    unit = column.findtext("ColumnUnits", "").strip()
    return column.findtext("DataObjectName", "") + f" ({unit})" * bool(unit)
