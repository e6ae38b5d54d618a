"""Read a track file."""

from pathlib import Path

from trackfit.output import PathLike
from trackfit.text import from_cell
from trackfit.tracks.ranges import RangeLike, parse_range
from trackfit.tracks.record import Track, Tracks


def read(
    path: PathLike,
    *,
    columns: str | None = None,
    fps: float | str | None = None,
    frames: RangeLike | None = None,
    time: RangeLike | None = None,
) -> Tracks:
    """Read tracks.csv, or a table with the columns t, x and y."""
    import pandas as pd

    table = pd.read_csv(path, dtype={"object": str}).rename(columns={"t": "t_s"})
    unit = next((unit for unit in ("m", "px") if f"x_{unit}" in table), None)
    if span := parse_range(time):
        table = table[table.t_s.between(*span)]
    table = table.assign(object=table.get("object", "object")).dropna(axis=1, how="all")
    objects = tuple(
        Track(
            from_cell(name),
            rows.t_s.to_numpy(float),
            rows.reindex(columns=[f"{axis}_{unit}" if unit else axis for axis in "xy"]).to_numpy(float),
            rows.frame.to_numpy(int) if "frame" in rows else None,
            rows.angle_rad.to_numpy(float) if "angle_rad" in rows else None,
            rows[["screen_x_px", "screen_y_px"]].to_numpy(float) if "screen_x_px" in rows else None,
            rows.quality.to_numpy(float) if "quality" in rows else None,
        )
        for name, rows in table.groupby("object", sort=False)
    )
    return Tracks(objects, unit, Path(path).name)
