"""Read a track file of any kind."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trackfit.output import PathLike
from trackfit.tracks.ranges import RangeLike
from trackfit.tracks.record import Tracks

if TYPE_CHECKING:
    import pandas as pd


def read(
    path: PathLike | pd.DataFrame,
    *,
    columns: str | Sequence[str] | None = None,
    fps: float | str | None = None,
    frames: RangeLike | None = None,
    time: RangeLike | None = None,
) -> Tracks:
    """Read a table (text, workbook or DataFrame), or a file of Tracker, Kinovea or Logger Pro.

    `columns` says what each column of a table is, as in "t_ms,x,y". `fps` turns frame numbers into times. `frames` and
    `time` choose a part, as "A:B" or (A, B). The result's `notes` say what was assumed or left out.
    """
    from trackfit.tracks.readers.files import load

    return Tracks(**load(path, columns=columns, fps=fps, frames=frames, time=time))
