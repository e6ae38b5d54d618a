"""What a player's keys do to the speed along one line, read from the segments of the motion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from trackfit.motion.arrays import Floats
from trackfit.motion.segments import Segments, clusters

_ALIKE = 0.1
"""Accelerations that differ by less than this share are taken for one."""
_MOST_LEVELS = 4


@dataclass(frozen=True)
class Controls:
    pushes: tuple[float, ...]
    """The gains of speed, the most used first."""
    slowings: tuple[float, ...]
    drag: float
    drags_always: bool
    """If not, the drag acts only while no key is held."""
    coasts: bool
    """Whether it is seen with nothing but that drag acting."""
    top_speed: float | None


def read_controls(lines: Sequence[Segments]) -> Iterator[Controls]:
    """The simplest readings of the motion along these lines, which share their controls."""
    velocity, acceleration, error, count, duration, blur = (
        np.concatenate([getattr(line, name).real for line in lines])
        for name in ("velocity", "acceleration", "error", "count", "duration", "velocity_error")
    )
    speed = abs(velocity)
    moves = (count > 3) & ((speed > 4 * blur) | (abs(acceleration) > 4 * error))
    if moves.sum() < 2:
        return
    # A segment that turns round in its middle is under a push.
    gain = np.where(speed < abs(acceleration) * duration / 4, abs(acceleration), acceleration * np.sign(velocity))
    speed, gain, count, duration = speed[moves], gain[moves], count[moves], duration[moves]
    error = np.hypot(1.5 * error[moves], 0.01 * np.quantile(abs(gain), 0.9))
    is_flat = (abs(gain) < 2.5 * error) & (abs(gain) * duration < 0.06 * speed)
    at_top = is_flat & (speed > 0.95 * np.max(speed, where=count >= min(6, count.max()), initial=0))
    top = float(np.average(speed[at_top], weights=count[at_top])) if at_top.any() else None
    speed, gain, error, count = speed[~at_top], gain[~at_top], error[~at_top], count[~at_top]

    rates = np.concatenate([-gain / (speed + 1e-100), -np.diff(gain) / (np.diff(speed) + 1e-100)])
    rates = rates[(rates > 0.05 / duration.sum()) & (rates < 3 / np.median(duration))]
    rates = np.array(clusters(rates, 0.01 * rates, np.ones(len(rates)), 0.08, 4))
    readings = [_reading(speed, gain, error, count, 0.0, True, top)]
    for always in (True, False) if len(rates) else ():
        options = [_reading(speed, gain, error, count, rate, always, top) for rate in rates]
        readings.append(min(options, key=lambda reading: reading[0]))
    least = min(cost for cost, _ in readings)
    yield from (controls for cost, controls in readings if controls.pushes and cost < 1.3 * least + 8)


def _reading(
    speed: Floats, gain: Floats, error: Floats, count: Floats, drag: float, always: bool, top: float | None
) -> tuple[float, Controls]:
    """How badly, and with which levels, the segments are described under this drag."""
    error = np.hypot(error, 0.03 * drag * speed)
    coasting = abs(gain + drag * speed) / error
    coasts = coasting < 2.5
    push = (gain + drag * speed * always)[~coasts]
    levels = clusters(push, error[~coasts], count[~coasts], _ALIKE, _MOST_LEVELS)
    misses = abs(push - np.array([np.inf, *levels])[:, None]) / np.hypot(error[~coasts], 0.02 * push)
    cost = np.minimum(misses.min(axis=0), 3) @ np.minimum(misses.min(axis=0), 3) + coasting[coasts] @ coasting[coasts]
    # Smooth motion passes through every level, and stays at none.
    is_keyed = count[~coasts] @ (misses.min(axis=0) > 3) < 0.3 * count.sum()
    pushes, slowings = tuple(v for v in levels if v > 0 and is_keyed), tuple(-v for v in levels if v < 0)
    is_seen = bool(np.any(coasts & (count > 5) & (error < 0.1 * np.max(abs(gain), initial=0))))
    return float(cost) + 10 * (len(levels) + (drag > 0)), Controls(pushes, slowings, drag, always, is_seen, top)
