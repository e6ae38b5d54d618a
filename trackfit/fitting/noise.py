"""How large the errors of a track are, and how far they hang together."""

from dataclasses import replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.physics.kinematics import Indices, Vectors
from trackfit.tracks.record import Floats

_FINEST = 1e-7
"""Of the flight's extent: below this, misses are the arithmetic's and not the data's."""


def typical(values: Floats) -> float:
    """A root mean square that a few wild values do not move."""
    if not len(values):
        return 0.0
    squares = np.sort(values * values)
    level = squares[int(0.7 * (len(squares) - 1))]
    for _ in range(3):
        level = squares[: max(1, np.searchsorted(squares, 12 * level, side="right"))].mean()
    return float(np.sqrt(level))


def roughness(t: Floats, z: Vectors, windows: Indices) -> Vectors:
    """What no polynomial through all but one sample of each window explains, scaled to the noise of one sample."""
    times = t[windows]
    apart = (times[:, None] - times) / (times[-1] - times[0]) + np.eye(len(windows))[:, :, None]
    weights = 1 / apart.prod(axis=1)
    return (weights * (z[windows] - z[windows[0]])).sum(axis=0) / np.sqrt((weights**2).sum(axis=0))


def with_noise(flight: Flight) -> Flight:
    """The flight with its noise and its clock's jitter, measured without any law."""
    least = _FINEST * flight.extent
    for width in (5, 4, 3):
        windows = np.arange(max(len(flight) - width + 1, 0)) + np.arange(width)[:, None]
        windows = windows[:, flight.piece[windows[0]] == flight.piece[windows[-1]]]
        if windows.shape[1] >= 3:
            break
    else:
        return replace(flight, noise=max(0.3 * flight.pixel, least), jitter=0.0)
    rough = roughness(flight.t, flight.z, windows)
    velocity = (flight.z[windows[-1]] - flight.z[windows[0]]) / (flight.t[windows[-1]] - flight.t[windows[0]])
    if flight.axis is not None:
        velocity = abs(velocity) * flight.axis
    rough = rough * np.exp(-1j * np.angle(velocity))
    along, across = typical(rough.real), typical(rough.imag)
    plain = replace(flight, noise=max(np.hypot(along, across) / np.sqrt(flight.axes), least), jitter=0.0)
    # Whole pixels alone leave 0.3 px along a straight path and none across it.
    if len(rough) < 12 or along < max(
        2 * across, 0.1 * flight.pixel if across > 0.01 * flight.pixel else 0.4 * flight.pixel
    ):
        return plain

    order = np.argsort(abs(velocity))
    (slow, slow_speed), (fast, fast_speed) = (
        (typical(rough.real[part]) ** 2, np.mean(abs(velocity[part]) ** 2))
        for part in (order[: len(order) // 3], order[len(order) // 2 :])
    )
    at_rest = 0.0 if across > 0.01 * along else along**2
    if fast_speed > 4 * slow_speed:
        at_rest = max(0.0, (slow * fast_speed - fast * slow_speed) / (fast_speed - slow_speed))
    if 2 * at_rest > fast:
        return plain
    noise = max(across, min(np.sqrt(at_rest), 3 * across) if across else np.sqrt(at_rest), 0.02 * along)
    return replace(flight, noise=noise, jitter=float(np.sqrt(max(fast - noise**2, 0) / fast_speed)))


def slow_power(white: Vectors, blocks: int) -> float:
    """The part of the summed squares that lies in the means of so many stretches."""
    starts = np.arange(blocks + 1) * len(white) // blocks
    return float(np.sum(abs(np.add.reduceat(white, starts[:-1])) ** 2 / np.diff(starts)))


def inflation(white: Vectors, axes: int, unknowns: int) -> float:
    """How many times more the misses add up over long stretches than independent ones would."""
    count = len(white)
    total = float(np.sum(abs(white) ** 2))
    if not total or axes * count <= unknowns:
        return 1.0
    worst = 1.0
    # The fit itself has soaked up the slowest swings, one for each unknown.
    for spare in (14, 40):
        blocks = (unknowns + spare) // axes
        if 2 * blocks <= count:
            power = slow_power(white, blocks)
            worst = max(worst, power / (axes * blocks - unknowns) / (total / (axes * count - unknowns)))
    return float(worst)
