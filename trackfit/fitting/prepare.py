"""From tracks to flights: take out repeats, rest and bad points, recover the clock, and split at kinks."""

from dataclasses import dataclass, replace

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.clock import Timeline, file_clock, recover
from trackfit.fitting.flight import Flight
from trackfit.fitting.kinks import spikes, split_at_kinks
from trackfit.fitting.noise import with_noise
from trackfit.fitting.stillness import Mask, repeats, resting
from trackfit.tracks.record import Floats, Track, Tracks

FEWEST_SAMPLES = 4
_PIXELS_ACROSS = 600
"""What a track is taken to span where its pixels are unknown."""


@dataclass(frozen=True, eq=False)
class Subject:
    """One object, ready to be fitted."""

    whole: Flight
    """Every row of its track."""
    rest: Mask
    flight: Flight
    """Empty if it never flies."""


def prepare(tracks: Tracks, tick_hz: float | None) -> tuple[Timeline, list[Subject]]:
    if max((len(track) for track in tracks), default=0) < FEWEST_SAMPLES:
        raise InputError(
            f"{tracks.source or 'The tracks'}: the longest track has {max(map(len, tracks), default=0)} points, and a "
            f"fit needs {FEWEST_SAMPLES}. Give more frames, or a wider range."
        )
    times = np.unique(np.concatenate([track.t for track in tracks]))
    wholes = [with_noise(_whole(track, tracks, times)) for track in tracks]
    repeated = _repeated_frames(wholes, len(times))
    timeline = file_clock(times, repeated)
    rests, flights = [], []
    for whole in wholes:
        fresh = ~repeated[whole.rows]
        fresh[:1] = True
        distinct = with_noise(whole.take(fresh)) if repeated.any() else whole
        rest = resting(distinct) if len(distinct) >= FEWEST_SAMPLES else np.zeros(len(distinct), bool)
        rests.append(rest[np.cumsum(fresh) - 1])
        flights.append(distinct.cut(1 + np.flatnonzero(np.diff(rest))).take(~rest))
    cleaned = [_cleaned(flight, trust_clock=False) for flight in flights]
    timeline = recover(timeline, cleaned, 1 / tick_hz if tick_hz else None)
    flights = [_on_clock(timeline, *pair) if len(pair[1]) else pair[1] for pair in zip(flights, cleaned, strict=True)]
    if timeline.source == "assumed" and any(flight.jitter > 0.1 * flight.step for flight in flights):
        timeline = replace(timeline, tick=None, source="none")
        flights = [replace(flight, tick=None) for flight in flights]
    return timeline, [Subject(*parts) for parts in zip(wholes, rests, flights, strict=True)]


def _on_clock(timeline: Timeline, moving: Flight, cleaned: Flight) -> Flight:
    """Once the clock is even, kinks are found afresh; while it is not, those seen as turns are kept."""
    flight = timeline.retimed(cleaned)
    if flight.jitter < 0.05 * flight.step and len(cleaned.bounds[0]) > len(moving.bounds[0]):
        flight = replace(
            timeline.retimed(moving.take(np.isin(moving.rows, cleaned.rows))), noise=flight.noise, jitter=flight.jitter
        )
    return _cleaned(flight, trust_clock=True)


def _whole(track: Track, tracks: Tracks, times: Floats) -> Flight:
    has_x, has_y = (np.isfinite(column).any() for column in track.position.T)
    z = np.ascontiguousarray(np.nan_to_num(track.position), float).view(complex)[:, 0]
    heading = np.exp(1j * track.angle) if track.angle is not None and np.isfinite(track.angle).all() else None
    axis = None if has_x and has_y else 1j if has_y else 1 + 0j
    flight = Flight(track.t, z, np.zeros(len(z), np.intp), np.searchsorted(times, track.t), heading, axis, 1.0)
    if tracks.length_unit == "px" or not len(flight):
        return flight
    return replace(
        flight, pixel=1 / tracks.scene.scale if tracks.scene else _pixel(track) or flight.extent / _PIXELS_ACROSS
    )


def _pixel(track: Track) -> float | None:
    """From the track's own screen positions, unless the camera moved."""
    if (
        track.screen is None
        or not np.isfinite(track.screen + track.position).all()
        or not np.ptp(track.screen, axis=0).any()
    ):
        return None
    world, screen = (np.hypot(*(points - points[0]).T) for points in (track.position, track.screen))
    pixel = float(world @ screen / (screen @ screen))
    return pixel if np.max(abs(world - pixel * screen)) < 0.1 * np.max(world) else None


def _repeated_frames(wholes: list[Flight], count: int) -> Mask:
    """Frames in which one object stops dead and none moves."""
    stopped, moved = np.zeros((2, count), bool)
    for whole in wholes:
        again = repeats(whole)
        stopped[whole.rows[again]] = True
        moved[whole.rows[1:][~again[1:] & (abs(np.diff(whole.z)) > whole.pixel) & (np.diff(whole.rows) == 1)]] = True
    return stopped & ~moved


def _cleaned(flight: Flight, trust_clock: bool) -> Flight:
    if len(flight) < FEWEST_SAMPLES:
        return flight.take(slice(0))
    if (bad := spikes(flight, trust_clock)).any():
        flight = with_noise(flight.take(~bad))
    split = split_at_kinks(flight, trust_clock).without_scraps()
    same = len(split) == len(flight) and len(split.bounds[0]) == len(flight.bounds[0])
    return flight if same else with_noise(split)
