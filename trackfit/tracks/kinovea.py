"""Read Kinovea's JSON export."""

import json

import numpy as np

from trackfit.errors import InputError
from trackfit.tracks import vocabulary as words
from trackfit.tracks.limits import LARGEST, check_shape
from trackfit.tracks.record import Track, Tracks
from trackfit.tracks.tidy import combine


def read_json(text: bytes) -> Tracks:
    check_shape(text.count(b"[") + text.count(b"{"))
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the JSON is broken or cut off ({error}). Export it again.") from None
    if "format_version" in document:
        raise InputError("it is the result of a fit, not a track. Give the tracks.csv beside it.")
    try:
        return combine([_series(series) for series in document["data"]["timeseries"]])
    except InputError:
        raise
    except LookupError, TypeError, ValueError, AttributeError, OverflowError:
        raise InputError("it is JSON, but holds no trajectory from Kinovea. Export the positions as CSV.") from None


def _series(series: dict) -> Tracks:
    time_unit, unit = words.fold(series["timeUnit"]), words.fold(series["dataUnit"])
    if time_unit not in words.SECONDS:
        raise InputError("its times are not in seconds or milliseconds. Change Kinovea's timecode and export again.")
    t = np.array(series["time"], float) * words.SECONDS[time_unit]
    objects = []
    for key, points in series["data"].items():
        position = np.array(points, float).reshape(len(t), 2) * words.METRES.get(unit, 1)
        name = f"{series['name']}" + f"/{key}" * (len(series["data"]) > 1)
        objects.append(Track(name, t, position).rows((np.abs(np.column_stack([t, position])) < LARGEST).all(axis=1)))
    length_unit = "m" if unit in words.METRES else "px" if unit in words.PIXELS else None
    return Tracks(tuple(objects), length_unit, notes=("Read the trajectories of a Kinovea export.",))
