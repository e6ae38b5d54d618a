"""Decide which rows of a table are measurements, and refuse cells that could be misread."""

import re

import numpy as np
from numpy.typing import NDArray

from trackfit.errors import InputError
from trackfit.text import counted, quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.cells.grid import Grid, Rows, block
from trackfit.tracks.cells.numbers import decimal_marks, first_doubtful
from trackfit.tracks.limits import LARGEST
from trackfit.tracks.table.section import Section

_SAMPLE = 5_000
_SUMMARY_ROWS = 12
_SPREADSHEET_ERROR = re.compile(r"#.*[!?]|Err:\d+")


def check_alignment(grid: Grid, section: Section, rows: Rows) -> None:
    """Refuse rows of numbers that do not line up with their header, as when commas have two jobs."""
    if not grid.separator or not len(rows):
        return
    advice = "Export it again with tabs or semicolons between the columns"
    if section.header is not None:
        width = grid.widths[section.header]
        beyond = grid.is_number[rows, width:].any(axis=1)
        if beyond.any():
            row = rows[np.argmax(beyond)]
            cause = f"A comma may be both the separator and part of a number. {advice}, or name"
            raise InputError(
                f"{grid.place(row)} has {grid.widths[row]} cells and the header has {width}. "
                f"{cause if grid.separator == ',' else 'Name'} every column in the header or with --columns."
            )
    elif grid.separator == ",":
        cells = [cell for column in grid.columns for cell in column[rows[:_SAMPLE]].tolist()]
        if not decimal_marks(cells) and any(re.fullmatch(r"0\d+|-0", cell) for cell in cells):
            raise InputError(f"a comma seems to be both the separator and the decimal mark. {advice}.")


def measured_rows(
    grid: Grid, rows: Rows, clock: int | None, axes: list[int], lacking: NDArray[np.bool_], notes: list[str]
) -> Rows:
    """The rows with a number in each of these columns that their object is not `lacking`.

    Others that look like data are noted or refused.
    """
    places = axes if clock is None else [clock, *axes]
    is_number = block(grid.is_number, rows, places)
    is_number[:, -len(axes) :] |= lacking
    if len(totals := _summaries(grid, rows[is_number.any(axis=1)])):
        notes.append(f"Left out {counted(len(totals), 'row')} of totals, from {grid.place(totals[0])}.")
        rows, is_number = rows[rows < totals[0]], is_number[rows < totals[0]]
    is_whole = is_number.all(axis=1)
    whole = rows[is_whole]
    _refuse_misspelt(grid, rows, whole, places)
    # A time alone is how Tracker marks a frame without a point, and needs no remark.
    has_position = block(grid.is_filled, rows, axes).any(axis=1)
    if len(whole) and len(partial := rows[~is_whole & is_number.any(axis=1) & has_position & (rows >= whole[0] - 1)]):
        notes.append(
            f"Left out {counted(len(partial), 'row')} without a number for the time or a coordinate, "
            f"first {grid.place(partial[0])}."
        )
    _refuse_doubtful_marks(grid, whole, places)
    for place in places:
        refuse_huge(grid, whole, place)
    if clock is not None and (count := _unlabelled_summaries(grid, whole, places)):
        notes.append(
            f"Left out {counted(count, 'row')} that did not continue the table, from {grid.place(whole[-count])}."
        )
        return whole[:-count]
    return whole


def refuse_huge(grid: Grid, rows: Rows, place: int) -> None:
    huge = np.abs(grid.numbers[rows, place]) > LARGEST
    if huge.any():
        raise _bad_cell(grid, rows[np.argmax(huge)], place, "is infinite or too large. Correct it or empty the cell.")


def _summaries(grid: Grid, rows: Rows) -> Rows:
    """The last rows, if they are marked by words such as Total that the rows before them do not have."""
    last = [
        {words.fold(grid.columns[place][row]).strip(".: ") for place in np.flatnonzero(grid.is_word[row])}
        & words.SUMMARY
        for row in rows[-_SUMMARY_ROWS:]
    ]
    count = next((count for count, found in enumerate(reversed(last)) if not found or last.count(found) > 1), len(last))
    return rows[len(rows) - count :]


def _unlabelled_summaries(grid: Grid, rows: Rows, places: list[int]) -> int:
    """How many last rows are sums, or stand below an empty row with a time that does not follow on."""
    if len(rows) < _SUMMARY_ROWS // 2:
        return 0
    values = block(grid.numbers, rows, places)
    if values[-1].any() and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3, atol=0):
        return 1
    t = values[:, 0]
    for count in (1, 2):
        if not grid.is_filled[rows[-count] - 1].any() and t[-count] < t[-count - 1] > t[-count - 2]:
            return count
    return 0


def _refuse_misspelt(grid: Grid, rows: Rows, whole: Rows, places: list[int]) -> None:
    """Refuse a cell such as "(0.75)" or "12 cm": leaving out all the rows that have one would bend the track."""
    first, last = (whole[0], whole[-1]) if len(whole) else (-1, len(grid))
    is_word, has_number = block(grid.is_word, rows, places), block(grid.is_number, rows, places).any(axis=1)
    is_inside = (first < rows) & (rows < last)
    suspect = is_word.any(axis=1) & (has_number & (rows >= first - 1) | is_word.all(axis=1) & is_inside)
    for row, is_among_numbers in zip(rows[suspect], (is_inside & has_number)[suspect], strict=True):
        if grid.columns[0][row].startswith("#") or (grid.separator == " " and grid.columns[0][row].isalpha()):
            continue
        for place in places:
            cell = grid.columns[place][row]
            has_digit = re.search(r"\d", cell) if is_among_numbers else re.match(r"\W{0,2}\d", cell)
            if has_digit and grid.is_word[row, place] and not _SPREADSHEET_ERROR.fullmatch(cell):
                advice = "Write a plain number, such as -1.5, with any unit in the header."
                raise _bad_cell(grid, row, place, f"is not a number that trackfit can read. {advice}")


def _refuse_doubtful_marks(grid: Grid, rows: Rows, places: list[int]) -> None:
    if not any((np.strings.find(grid.columns[place][rows], ",") >= 0).any() for place in places):
        return
    columns = {place: grid.columns[place][rows].tolist() for place in places}
    marks = set().union(*map(decimal_marks, columns.values()))
    for place, cells in columns.items():
        if (index := first_doubtful(cells, marks)) is not None:
            advice = "Save the table with one decimal mark and no thousands separator."
            raise _bad_cell(grid, rows[index], place, f"may be a decimal or a number of thousands. {advice}")


def _bad_cell(grid: Grid, row: int, place: int, problem: str) -> InputError:
    return InputError(f"{grid.place(row, place)}: {quoted(grid.columns[place][row])} {problem}")
