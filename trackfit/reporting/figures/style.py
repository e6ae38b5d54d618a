"""The one look of every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties, findfont, get_font

from trackfit.reporting.colours import GRID, INK, MUTED
from trackfit.text import one_line

DPI = 200
DASHES: tuple[Any, ...] = ("-", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 1.5)))
"""A second sign of which line is which, for print in grey."""
SMALL = 9.5
_LONGEST_NAME = 34
_SETTINGS = {
    "font.size": 10.5,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "legend.fontsize": SMALL,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.3,
    "agg.path.chunksize": 5000,
    "pdf.fonttype": 42,
    "svg.hashsalt": "trackfit",
}


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings in place of the user's own, which are put back afterwards."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)  # type: ignore[arg-type]
        yield


def drawable(name: str, place: int) -> str:
    """A name short enough for a figure, or its number if the font would draw it as empty boxes."""
    name, font = one_line(name), get_font(findfont(FontProperties()))
    if not name or not all(font.get_char_index(ord(letter)) for letter in name):
        return f"object {place + 1}"
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"
