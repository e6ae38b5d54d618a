"""Find the game's tick, and the tick that each frame shows, from how far ahead or behind each frame is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trackfit.fitting.flight import Flight
from trackfit.physics.kinematics import Indices, Vectors, dot, smooth
from trackfit.tracks.record import Floats

_ROUND_RATES = np.array(
    [5, 8, 10, 12, 15, 16, 20, 24, 25, 30, 40, 48, 50, 60, 64, 72, 75, 80, 90, 100, 120, 125, 144, 240]
)
_MOST_TICKS_A_FRAME = 6.5
_COMB_SAMPLES = 1500


@dataclass(frozen=True, eq=False)
class Lags:
    """For each frame in which something moves: the moment of the game that it seems to show."""

    frames: Indices
    moment: Floats
    lag: Floats
    """That moment, less the frame's time on the present clock."""
    error: Floats
    joined: NDArray[np.bool_]
    """Whether some body flies unbroken from each frame to the next."""


def lags_from(flights: Sequence[Flight], paths: Sequence[tuple[Vectors, Vectors]]) -> Lags:
    """A miss along a smooth path, given by its position and velocity at each sample, is a lag."""
    size = max(int(flight.rows[-1]) for flight in flights) + 1
    now, weight, lag, unbroken = np.zeros((4, size))
    for flight, (position, velocity) in zip(flights, paths, strict=True):
        sharpness = (abs(velocity) / flight.noise) ** 2 + 1e-6 / flight.step**2
        weight[flight.rows] += sharpness
        now[flight.rows] = flight.t
        lag[flight.rows] += dot(flight.z - position, velocity) / flight.noise**2
        unbroken[flight.rows[:-1]] += np.diff(flight.piece) == 0
    frames = np.flatnonzero(weight)
    lag = lag[frames] / weight[frames]
    return Lags(frames, now[frames] + lag, lag, weight[frames] ** -0.5, unbroken[frames[:-1]] > 0)


def smooth_path(flight: Flight) -> tuple[Vectors, Vectors]:
    """Wide enough to average a stutter away, yet narrow enough to follow the turns."""
    steps = np.diff(flight.z)
    turn = float(np.quantile(abs(np.angle(steps[1:] * np.conj(steps[:-1]))), 0.6)) if len(steps) > 1 else 0.0
    longest = np.median(np.repeat(length := flight.bounds[1] - flight.bounds[0] + 1, length))
    motion = smooth(flight.t, flight.z, flight.piece, int(np.clip(0.9 / (turn + 1e-9), 4, 7)), 3 if longest > 25 else 2)
    return motion.position, motion.velocity


def steady_path(flight: Flight) -> tuple[Vectors, Vectors]:
    """Only the sideways motion, which kinks leave alone in a scrolling game or a run of bounces."""
    motion = smooth(flight.t, flight.z.real + 0j, 0 * flight.piece, 10)
    return motion.position + 1j * flight.z.imag, motion.velocity


def likely_ticks(lags: Lags, step: float) -> list[float]:
    """The lengths of tick on whose multiples the steps from frame to frame gather, the likeliest first."""
    spans, errors = np.diff(lags.moment), np.hypot(lags.error[1:], lags.error[:-1])
    telling = lags.joined & (errors < 0.2 * step) & (spans < 4.5 * step)
    spans, errors = spans[telling][:_COMB_SAMPLES], errors[telling][:_COMB_SAMPLES]
    if len(spans) < 8:
        return []
    ticks = step * np.geomspace(1 / _MOST_TICKS_A_FRAME, 2.2, 260)[:, None]
    width = np.hypot(errors, np.hypot(0.06 * ticks, 0.025 * spans))
    off = spans - ticks * np.maximum(np.rint(spans / ticks), 1)
    fit = np.sum(np.log(0.03 + 0.97 * ticks / (width * np.sqrt(2 * np.pi)) * np.exp(-0.5 * (off / width) ** 2)), axis=1)
    peaks = np.flatnonzero((fit[1:-1] > fit[:-2]) & (fit[1:-1] >= fit[2:]) & (fit[1:-1] > 0)) + 1
    return [float(ticks[peak, 0]) for peak in peaks[np.argsort(-fit[peaks])][:4]]


def count_ticks(lags: Lags, tick: float) -> Floats:
    """The tick of each frame. Where motion is too slow to tell, a frame stays near the time that it has now."""
    now = lags.moment - lags.lag
    sure = lags.error < 0.15 * tick
    if sure.sum() < 2:
        return np.rint((now - now[0]) / tick)
    counted = np.concatenate([[0.0], np.cumsum(np.rint(np.diff(lags.moment[sure]) / tick).clip(0))])
    seen = np.interp(now, now[sure], counted - lags.moment[sure] / tick) + lags.moment / tick
    drift = counted - now[sure] / tick
    usual = np.convolve(np.pad(drift, 3, mode="edge"), np.full(7, 1 / 7), mode="valid")
    expected = np.interp(now, now[sure], usual) + now / tick
    belief = 1 / (1 + (lags.error / (0.3 * tick)) ** 2)
    return np.maximum.accumulate(np.rint(np.where(sure, seen, belief * seen + (1 - belief) * expected)))


def tick_length(times: Floats, counts: Floats) -> tuple[float, float]:
    """Seconds of the file for each tick, and the relative error of that. A round rate is taken where it fits."""
    spread = counts - counts.mean()
    tick = float(spread @ times / (spread @ spread))
    lag = times - times.mean() - tick * spread
    # A lag that wanders moves the rate by its whole swing; one that only flickers averages away.
    blocks = [part.mean() for part in np.array_split(lag, min(6, len(lag)))]
    error = float(max(np.std(lag) * np.sqrt(12 / len(lag)), 2.5 * np.std(blocks)) / np.ptp(times))
    nearest = float(_ROUND_RATES[np.argmin(abs(_ROUND_RATES * tick - 1))])
    if abs(nearest * tick - 1) < min(3 * error + 1e-6, 0.004):
        return 1 / nearest, 0.0
    return tick, error
