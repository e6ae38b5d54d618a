"""The records that pass from tracking and the readers to fitting.

World axes have y up, with camera motion removed. Pixel (0, 0) is the centre of the top-left pixel as displayed, y down.
Angles are radians, counter-clockwise, and not wrapped.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Track:
    """One object, with a row for each moment at which it was measured, in order of strictly rising time."""

    name: str
    t: Floats
    """(n,) seconds on the file's own clock."""
    position: Floats
    """(n, 2) world x and y. A coordinate that the source does not have is NaN in every row."""
    frame: NDArray[np.int64] | None = None
    angle: Floats | None = None
    screen: Floats | None = None
    """(n, 2) pixels in each row's own frame."""
    quality: Floats | None = None
    """(n,) from 0 to 1, where 1 is a clean match."""
    height: float | None = None
    """How tall the object is, in the unit of length."""
    picture: NDArray[np.uint8] | None = None
    """(height, width, 3) RGB: a small picture of the object, to tell it from the others."""

    def __len__(self) -> int:
        return len(self.t)

    def rows(self, which: slice | NDArray[Any]) -> Track:
        """The same object with only these rows."""
        columns: dict[str, Any] = {
            key: value[which] for key, value in vars(self).items() if isinstance(value, np.ndarray) and key != "picture"
        }
        return replace(self, **columns)


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture of the world to draw on: pixel = (origin x + scale * x, origin y - scale * y)."""

    image: NDArray[np.uint8]
    """(height, width, 3) RGB."""
    origin: tuple[float, float]
    scale: float


@dataclass(frozen=True, eq=False)
class Tracks:
    """The objects of one video or file, on one clock and in one unit of length."""

    objects: tuple[Track, ...]
    length_unit: str | None = None
    """ "m", "px", or None where the source does not say."""
    source: str = ""
    """The file's name, without its folder."""
    scale_error: float = 0.0
    """The relative uncertainty of the unit of length, one standard deviation."""
    scene: Scene | None = None
    notes: tuple[str, ...] = ()
    """What was assumed, corrected or lost on the way in, as plain sentences."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The options that made these tracks, as JSON values under their command-line names."""
    time_error: float = 0.0
    """The relative uncertainty of the unit of time, one standard deviation."""
    doubts: tuple[str, ...] = ()
    """Why the world positions may be wrong, as plain sentences. With any, no law is `good`."""
    game_pixel: int = 1
    """How many pixels of the video one pixel of the game is wide, where that is a whole number."""

    def __len__(self) -> int:
        return len(self.objects)

    def __iter__(self) -> Iterator[Track]:
        return iter(self.objects)

    def __getitem__(self, key: int | str) -> Track:
        if isinstance(key, str):
            return {track.name: track for track in self.objects}[key]
        return self.objects[key]

    def to_dataframe(self) -> pd.DataFrame:
        """The rows and columns of tracks.csv."""
        from trackfit.tracks.dataframe import to_dataframe

        return to_dataframe(self)

    @staticmethod
    def from_dataframe(table: pd.DataFrame, **options: Any) -> Tracks:
        """Tracks from any table that `trackfit.read` would take as a file, with the same options."""
        from trackfit.tracks.reader import read

        return read(table, **options)
