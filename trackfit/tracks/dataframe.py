"""Tracks to and from a pandas DataFrame."""

from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from trackfit.text import cell
from trackfit.tracks.grid import Grid, make_grid
from trackfit.tracks.limits import check_shape
from trackfit.tracks.record import Tracks
from trackfit.tracks.workbook import cell_text
from trackfit.tracks.writer import column_names, number_columns

if TYPE_CHECKING:
    import pandas as pd


def to_dataframe(tracks: Tracks) -> pd.DataFrame:
    import pandas as pd

    numbers = np.vstack([np.column_stack(number_columns(track, tracks.scale_error)) for track in tracks])
    table = pd.DataFrame(numbers, columns=column_names(tracks)[1:]).astype({"frame": "Int64"})
    table.insert(0, "object", np.repeat([track.name for track in tracks], [len(track) for track in tracks]))
    return table


def to_grid(table: pd.DataFrame) -> Grid:
    """The cells as a file would hold them. A named index is a column; numbered columns have no header."""
    check_shape(*table.shape)
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.columns]
    values = table.astype(object).where(table.notna(), "").itertuples(index=False)
    rows = ((number, [*map(_text, row)]) for number, row in enumerate(values))
    return make_grid(rows if all(map(str.isdigit, header)) else chain([(-1, header)], rows))


def _text(value: object) -> str:
    # The reader takes a leading apostrophe for a spreadsheet's guard, which a DataFrame does not have.
    return cell(value) if isinstance(value, str) and value.startswith("'") else cell_text(value)
