"""The sheets of a workbook (.xlsx, .xls, .ods) as grids."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator

from trackfit.errors import InputError
from trackfit.tracks.cells.grid import Grid, make_grid
from trackfit.tracks.limits import MOST_SHEET_CELLS, check_count, check_shape, check_unzipped

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that is too large before the library, which holds whole sheets in memory, sees it."""
    check_unzipped(archive.infolist())
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                if extent := _EXTENT.search(sheet.read(4096)):
                    columns = sum(26**power * (letter - 64) for power, letter in enumerate(reversed(extent[1])))
                    check_count(int(extent[2]) * columns, MOST_SHEET_CELLS, "cells, from A1 to its last,")


def sheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet that has any cell, with its name."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for facts in book.sheets_metadata:
            if facts.visible == calamine.SheetVisibleEnum.Visible and facts.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(facts.name, load_merged_cells=False)
                if sheet.end:
                    check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
                    yield facts.name, make_grid(enumerate(([*map(cell_text, row)] for row in sheet.iter_rows()), 1))
    except calamine.CalamineError as error:
        raise InputError(
            f"the workbook cannot be opened ({error}). Save it again, with no password, or as CSV."
        ) from None


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, datetime.timedelta):
        # As a clock shows it, which leaves no doubt about its unit.
        minutes, seconds = divmod(round(abs(value.total_seconds()), 9), 60)
        return f"{'-' * (value.total_seconds() < 0)}{minutes:.0f}:{seconds:012.9f}"
    return str(value)
