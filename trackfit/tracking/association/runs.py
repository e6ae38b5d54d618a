"""With hindsight, which runs of sightings were the object."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from trackfit.tracking.association.motion_model import Sighting

_FEWEST_ROWS = 4
SPENT_SECONDS = 0.5
"""After a flight and a rest this long, a look-alike that sets off is the next attempt, and was not knocked away."""


def split(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    return [list(run) for _, run in groupby(sightings, lambda seen: seen.run)]


def until_spent(sightings: Sequence[Sighting], radius: float) -> list[Sighting]:
    """Without most of the rest that it ends in, if it ends in one."""
    path = np.array([seen.world for seen in sightings])
    away = np.flatnonzero(abs(path - path[-1]) > rest_reach(radius))
    landing = sightings[int(away[-1]) + 1 if len(away) else -1].time
    return [seen for seen in sightings if seen.time <= landing + SPENT_SECONDS]


def rest_reach(radius: float) -> float:
    """How far an object may seem to move while it lies still, as when something is drawn over it."""
    return 1 + 0.15 * radius


def credible(sightings: Sequence[Sighting], start: int, radius: float) -> list[Sighting]:
    """The run that it started in, and others that last, match as well and move. Each is without its weak ends."""
    runs = split(sightings)
    usual = np.median([seen.quality for run in runs if run[0].frame <= start <= run[-1].frame for seen in run])
    kept = []
    for run in runs:
        quality, path = np.array([seen.quality for seen in run]), np.array([seen.world for seen in run])
        is_lasting = len(run) >= _FEWEST_ROWS and abs(path - path[0]).max() > radius
        if run[0].frame <= start <= run[-1].frame or (is_lasting and np.quantile(quality, 0.7) > 0.88 * usual):
            good = np.flatnonzero(quality > 0.75 * usual)
            first, last = (
                end if abs(end - edge) < _FEWEST_ROWS else edge
                for end, edge in ((good[0], 0), (good[-1], len(run) - 1))
            )
            kept += run[first : last + 1]
    return kept
