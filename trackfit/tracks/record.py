"""The record that passes from tracking and the readers to fitting."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from trackfit.tracks.csv_table import Columns
from trackfit.tracks.reading import DOUBT_SEPARATOR
from trackfit.tracks.track import Floats, Scene, Track

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Floats", "Scene", "Track", "Tracks"]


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
    pixel_size: float = 0.0
    """The width of a pixel of the video in the unit of length, or zero where that is not known."""

    @property
    def pixel(self) -> float:
        """`pixel_size`, which goes without saying where lengths are pixels."""
        return self.pixel_size or float(self.length_unit == "px")

    def __len__(self) -> int:
        return len(self.objects)

    def __iter__(self) -> Iterator[Track]:
        return iter(self.objects)

    def __getitem__(self, key: int | str) -> Track:
        if isinstance(key, str):
            return {track.name: track for track in self.objects}[key]
        return self.objects[key]

    def columns(self, track: Track) -> Columns:
        """One object's rows of tracks.csv, with NaN for what it does not have."""
        unit = f"_{self.length_unit}" if self.length_unit else ""
        screen = (None, None) if track.screen is None else track.screen.T
        values: dict[str, Any] = {"object": track.name, "frame": track.frame, "t_s": track.t}
        values |= {f"x{unit}": track.position[:, 0], f"y{unit}": track.position[:, 1], "angle_rad": track.angle}
        values |= {"screen_x_px": screen[0], "screen_y_px": screen[1], "quality": track.quality}
        # These are on every row, so that any part of the table still has them.
        optional = {
            "scale_error": self.scale_error,
            "time_error": self.time_error,
            "game_pixel": self.game_pixel > 1 and self.game_pixel,
            "pixel_size": self.pixel_size,
            "doubts": DOUBT_SEPARATOR.join(self.doubts),
        }
        if any(other.height is not None for other in self):
            values[f"object_height{unit}"] = track.height
        values |= {name: value for name, value in optional.items() if value}
        return {
            name: np.broadcast_to(np.asarray(value, object if isinstance(value, str) else float), len(track))
            for name, value in values.items()
        }

    def to_dataframe(self) -> pd.DataFrame:
        """The rows and columns of tracks.csv."""
        import pandas as pd

        tables = [pd.DataFrame(self.columns(track)) for track in self]
        return pd.concat(tables, ignore_index=True).astype({"frame": "Int64"})

    @staticmethod
    def from_dataframe(table: pd.DataFrame, **options: Any) -> Tracks:
        """Tracks from any table that `trackfit.read` would take as a file, with the same options."""
        from trackfit.tracks.readers.files import load

        return Tracks(**load(table, **options))
