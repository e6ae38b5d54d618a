"""Where a body stands still: frames that repeat, and true rest."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from trackfit.fitting.flight import Flight
from trackfit.fitting.noise import typical
from trackfit.physics.kinematics import Indices, Vectors, dot

Mask = NDArray[np.bool_]
_LONGEST_FREEZE = 12
"""In frames. A longer stop is rest."""
_SHORTEST_REST = 0.2
"""In seconds, between two flights."""


def runs(mask: Mask) -> tuple[Indices, Indices]:
    """Where each run of true values starts, and the index after its end."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]])))
    return edges[::2], edges[1::2]


def mask_of(starts: Indices, ends: Indices, length: int) -> Mask:
    return np.cumsum(np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1))[:length] > 0


def _stillness(flight: Flight) -> float:
    """How far a body that stands still may seem to move."""
    return max(5 * min(flight.noise, 0.01 * flight.extent), min(0.35 * flight.pixel, 25 * flight.noise))


def grain(flight: Flight) -> float:
    """A pixel if the positions move by whole pixels, and otherwise zero."""
    steps = np.diff(flight.z).view(float) / flight.pixel
    steps = steps[abs(steps) > 0.2]
    return flight.pixel * bool(len(steps) > 5 and np.mean(np.cos(2 * np.pi * steps)) > 0.6)


def repeats(flight: Flight) -> Mask:
    """Samples that show the one before again: an abrupt stop in the midst of steady motion."""
    steps = np.diff(flight.z)
    size = abs(steps)
    if len(steps) < 4:
        return np.zeros(len(flight), bool)
    widest = sliding_window_view(np.pad(size, _LONGEST_FREEZE), _LONGEST_FREEZE).max(axis=1)
    around = np.minimum(widest[: len(size)], widest[_LONGEST_FREEZE + 1 :])
    starts, ends = runs((size < 0.15 * around) & (size < max(0.6 * flight.pixel, 4 * flight.noise)))
    if not len(starts):
        return np.zeros(len(flight), bool)
    before, after = steps[starts - 1], steps[ends]
    largest = np.maximum.reduceat(size, np.column_stack([starts, ends]).ravel())[::2]
    floor = max(1.5 * grain(flight), min(_stillness(flight), 2 * flight.pixel))
    abrupt = (np.minimum(abs(before), abs(after)) > np.maximum(4 * largest, floor)) & (ends - starts <= _LONGEST_FREEZE)
    # A bounce between two frames also leaves a short step, but never none at all.
    repeated = abrupt & ((dot(before, after) > 0) | (largest < 0.01 * abs(before)))
    return mask_of(starts[repeated] + 1, ends[repeated] + 1, len(flight))


def resting(flight: Flight) -> Mask:
    """Samples at which the body stays put for longer than a turning point would take."""
    z, count, near = flight.z, len(flight), _stillness(flight)
    if np.max(abs(z - z.mean())) < max(1.5 * near + grain(flight), 5 * flight.noise * (count >= 20)):
        return np.ones(count, bool)
    window = int(np.clip(_SHORTEST_REST / flight.step, 4, max(4, count // 4)))
    held = np.ones(max(count - window, 0), bool)
    for share in (1, 2, 3, 4):
        held &= abs(z[window * share // 4 :][: len(held)] - z[: len(held)]) < near
    starts, ends = runs(held)
    spans = [(start, end + window) for start, end in zip(starts, ends, strict=True)]
    spans += [(0, _steps_within(z, z[0], near)), (count - _steps_within(z[::-1], z[-1], near), count)]
    rest = np.zeros(count, bool)
    for start, end in spans:
        place = complex(np.median(z[start:end].real), np.median(z[start:end].imag))
        away = max(4 * near, 2.5 * grain(flight))
        # Under a steady force, getting four times as far takes only as long again.
        leaving = [_steps_within(side[: end - start], place, away) for side in (z[end:], z[:start][::-1]) if len(side)]
        lingers = leaving and end - start >= 3 and end - start > 1.5 * (sum(leaving) + len(leaving))
        strays = np.max(abs(z[start:end] - place)) > 2 * near + grain(flight)
        if lingers and not strays and not _creeps(z[start:end], 0.7 * flight.pixel + grain(flight)):
            rest[start:end] = True
    return rest


def _creeps(z: Vectors, least: float) -> bool:
    """Steady slow motion, judged by its own noise: an uneven clock swells that of the faster parts."""
    if len(z) < 12:
        return False
    first, second = np.diff([part.mean() for part in np.array_split(z, 5)[1:-1]])
    return bool(abs(first + second) > max(least, 3 * typical(abs(np.diff(z, 2)))) + 2 * abs(first - second))


def _steps_within(z: Vectors, place: complex, distance: float) -> int:
    beyond = abs(z - place) >= distance
    return int(np.argmax(beyond)) if beyond.any() else len(z)
