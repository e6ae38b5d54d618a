"""A pandas DataFrame as a grid."""

from itertools import chain
from typing import TYPE_CHECKING

from trackfit.text import cell
from trackfit.tracks.cells.grid import Grid, make_grid
from trackfit.tracks.cells.workbook import cell_text
from trackfit.tracks.limits import check_shape

if TYPE_CHECKING:
    import pandas as pd


def to_grid(table: pd.DataFrame) -> Grid:
    """The cells as a file would hold them. A named index is a column; numbered columns have no header."""
    check_shape(*table.shape)
    # DeepLabCut's tables have a row of header for each level, and frame numbers in an unnamed index.
    has_levels = "coords" in table.columns.names
    if has_levels:
        levels = table.columns.names
        headers = [[str(name), *map(str, table.columns.get_level_values(name))] for name in levels]
    else:
        if any(name is not None and name not in table.columns for name in table.index.names):
            table = table.reset_index()
        header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.columns]
        headers = [] if all(map(str.isdigit, header)) else [header]
    values = table.astype(object).where(table.notna(), "").itertuples(index=has_levels, name=None)
    return make_grid(enumerate(chain(headers, ([*map(_text, row)] for row in values)), -len(headers)))


def _text(value: object) -> str:
    # The reader takes a leading apostrophe for a spreadsheet's guard, which a DataFrame does not have.
    return cell(value) if isinstance(value, str) and value.startswith("'") else cell_text(value)
