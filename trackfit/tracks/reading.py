"""What a reader finds in a file, or in one table of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from trackfit.errors import InputError
from trackfit.tracks.track import Track

DOUBT_SEPARATOR = " | "
"""Between the sentences in a cell of the column `doubts`."""
Y_NEGATED = "In the file y points down, as in an image, so it was negated to point up."


@dataclass(frozen=True, eq=False)
class Reading:
    """The fields mean what they do in `Tracks`. Rows may be out of order, and `t` is NaN if there are no times."""

    objects: tuple[Track, ...]
    length_unit: str | None = None
    notes: tuple[str, ...] = ()
    scale_error: float = 0.0
    time_error: float = 0.0
    doubts: tuple[str, ...] = ()
    game_pixel: int = 1
    pixel_size: float = 0.0
    is_exact: bool = False
    """Whether the times were never rounded, and even a very short track belongs."""


def combine(parts: Sequence[Reading]) -> Reading:
    """The objects of several tables of one file."""
    units = {part.length_unit for part in parts if part.objects}
    if len(units) > 1:
        listed = " and ".join(sorted(unit or "no unit" for unit in units))
        raise InputError(f"its tracks are in different units: {listed}. Give all one unit, or a file each.")
    return Reading(
        tuple(track for part in parts for track in part.objects),
        next(iter(units), None),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        scale_error=max(part.scale_error for part in parts),
        time_error=max(part.time_error for part in parts),
        doubts=tuple(dict.fromkeys(doubt for part in parts for doubt in part.doubts)),
        pixel_size=max(part.pixel_size for part in parts),
        game_pixel=max(part.game_pixel for part in parts),
        is_exact=all(part.is_exact for part in parts),
    )
