"""Repeated frames, and the tick of the game that each other frame shows."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, median_filter

from trackfit.motion.arrays import Floats, Mask, Vectors, dot, mask_of, middle, runs, typical
from trackfit.motion.beat import Beat
from trackfit.motion.noise import roughness_along_path
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

_MEMORY = 0.9
"""The share of a frame's lag that the next one is expected to make up."""
_ROUGHEST_TRACKING = 0.7
"""In pixels. A game's track that is rougher everywhere is so because of its clock."""
_ROUGHEST = 100.0
"""In variances. A rougher window holds a kick, whatever the clock."""


def repeats(samples: Samples) -> Mask:
    """Samples that show the one before again: a dead stop in the midst of motion that goes on as it was."""
    steps, reach = np.diff(samples.z), THRESHOLDS.longest_freeze
    size, none = np.abs(steps), np.zeros(len(samples), bool)
    if len(steps) < 4:
        return none
    widest = sliding_window_view(np.pad(size, reach), reach).max(axis=1)
    around = np.minimum(widest[: len(size)], widest[reach + 1 :])
    starts, ends = runs((size < 0.15 * around) & (size < max(0.6 * samples.pixel, 4 * samples.noise)))
    if not len(starts):
        return none
    before, after = steps[starts - 1], steps[ends]
    largest = np.maximum.reduceat(size, np.column_stack([starts, ends]).ravel())[::2]
    least = max(
        1.5 * samples.grain, min(5 * min(samples.noise, 3 * steady_noise(samples)), 2 * samples.pixel or np.inf)
    )
    is_abrupt = (np.minimum(abs(before), abs(after)) > np.maximum(4 * largest, least)) & (ends - starts <= reach)
    goes_on = is_abrupt & (dot(before, after) > 0.5 * abs(before * after))
    if goes_on.sum() < 3:
        goes_on &= np.minimum(abs(before), abs(after)) > 2.5 * least
    # A bounce between two frames can look the same, so it counts only in a recording that repeats elsewhere.
    repeated = goes_on | (is_abrupt & (largest < 0.02 * abs(before)) & (ends - starts <= 2) & (goes_on.sum() > 3))
    return mask_of(starts[repeated] + 1, ends[repeated] + 1, len(samples))


def is_uneven(samples: Samples) -> bool:
    """Whether enough frames are out of step along the path for a stutter to be worth looking for."""
    rough, _ = roughness_along_path(samples.t, samples.z, 4)
    return int(np.sum(abs(rough.real) > 4 * steady_noise(samples))) > max(3, 0.02 * len(rough))


def count_jolts(samples: Samples) -> int:
    """How often the motion along the path is far from smooth."""
    rough, _ = roughness_along_path(samples.t, samples.z, 4)
    return len(runs(maximum_filter1d(abs(rough.real), 3) > 2 * THRESHOLDS.outlier * samples.noise)[0])


def steady_noise(samples: Samples) -> float:
    """The noise that would be left on an even clock: that across the path, or of its smoothest stretches."""
    rough, speed = roughness_along_path(samples.t, samples.z, 4)
    floor = max(samples.least_noise, 0.01 * middle(speed) * samples.step, 1e-100)
    smoothest = middle(abs(rough), 0.3) / (0.84 if samples.axis is None else 0.39)
    across = typical(rough.imag)
    noise = (
        min(smoothest, across) if across > 0.05 * smoothest or not (samples.axis or samples.is_straight) else smoothest
    )
    return float(max(min(noise, _ROUGHEST_TRACKING * samples.pixel or noise), floor))


def is_fast(paths: Sequence[Vectors]) -> Mask:
    """The steps round which some path, in units of its noise, moves so fast that each tick shows."""
    strides = np.nan_to_num(np.fmax.reduce([abs(np.diff(path)) for path in paths]))
    usual = median_filter(strides, 7, mode="nearest")
    return usual > max(10, 0.2 * middle(usual, 0.9))


def count_ticks(
    frames: Floats, paths: Sequence[Vectors], rates: Sequence[float], round_rates: Floats
) -> tuple[Floats, float]:
    """The tick that each frame shows, and the price of so many choices.

    `frames` is the file's time in frames, and each path is in units of its noise, with NaN where it was not seen.
    `rates` are the rough numbers of ticks a frame to try. The Viterbi algorithm picks the steps that make the paths
    smoothest, first at each rate and then, keeping near the file's clock, at the one that the best of those shows
    and at the `round_rates` next to it.
    """
    gaps = np.diff(frames)
    some = slice(0, THRESHOLDS.excerpt)
    excerpts = [path[: some.stop + 1] for path in paths]
    steps, costs = _steps_at_rates(gaps[some], excerpts, np.array(rates), 1, 0.0)
    best = int(np.argmin(costs + THRESHOLDS.clear_lead * np.arange(len(rates))))
    clear = is_fast(excerpts) & (gaps[some] < THRESHOLDS.longest_gap)

    def rate_of(steps: Floats) -> float:
        return float(steps[clear].sum() / gaps[some][clear].sum()) if np.sum(steps[clear] > 0) > 8 else rates[best]

    rate = rate_of(steps[best])
    if abs(rate / rates[best] - 1) > 0.03:
        rate = rate_of(_steps_at_rates(gaps[some], excerpts, np.array([rate]), 3, 0.0)[0][0])
    near = round_rates[np.argsort(abs(round_rates - rate))[:2]]
    finalists = np.array([rates[best], *[rate, *near[abs(near / rates[best] - 1) > 0.01]] * (len(rates) > 1)])
    steps, costs = _steps_at_rates(gaps, paths, finalists, 2, _MEMORY)
    best = int(np.argmin(costs + THRESHOLDS.clear_lead * np.array([0, 3, 2, 2])[: len(costs)]))
    steps, rate = steps[best], finalists[best]
    counts = np.concatenate([[0.0], np.cumsum(steps)])
    lags = np.rint(counts - np.polyval(np.polyfit(frames, counts, 1), frames))
    return counts, 2 * min(_information(steps - np.rint(rate * gaps)), _information(lags))


def count_on_beat(frames: Floats, paths: Sequence[Vectors], beats: Sequence[Beat]) -> tuple[Beat, Floats, float]:
    """The beat that suits the paths best, the tick that each frame shows, and the price of departing from the beat."""
    steady = np.array([beat.counts(frames) for beat in beats])
    steps, costs = _smoothest_steps(np.diff(frames), paths, np.diff(steady).T, np.zeros(len(beats)), 1, _MEMORY)
    best = int(np.argmin(costs + THRESHOLDS.clear_lead * np.array([beat.rate for beat in beats])))
    counts = np.concatenate([[0.0], np.cumsum(steps[best])])
    lags = counts - steady[best]
    price = 2 * THRESHOLDS.price(len(frames)) + 2 * min(_information(np.diff(lags)), _information(lags))
    return beats[best], counts, price


def _information(choices: Floats) -> float:
    """In nats: what it takes to write these down."""
    counts = np.unique(choices, return_counts=True)[1]
    return float(-counts @ np.log(counts / len(choices)))


def _steps_at_rates(
    gaps: Floats, paths: Sequence[Vectors], rates: Floats, reach: int, memory: float
) -> tuple[Floats, Floats]:
    # Where frames fall between ticks, up to half a tick's lag is nobody's fault.
    slack = np.minimum(2 * abs(rates - np.rint(rates)), 0.5)
    return _smoothest_steps(gaps, paths, gaps[:, None] * rates, slack, reach, memory)


def _smoothest_steps(
    gaps: Floats, paths: Sequence[Vectors], expected: Floats, slack: Floats, reach: int, memory: float
) -> tuple[Floats, Floats]:
    """(clocks, gaps) ticks from frame to frame, and each clock's cost, given the (gaps, clocks) that each expects.

    A state is the last two steps, and the ticks so far modulo three: a slip for good must not crowd out a passing lag.
    """
    options = np.maximum(np.rint(expected), reach)[..., None] + np.arange(-reach, reach + 1)
    late = options - expected[..., None]
    is_near, blocks = gaps < THRESHOLDS.longest_gap, (slice(at, at + 502) for at in range(0, len(gaps) - 2, 500))
    rough = chain.from_iterable(
        _roughness_of_choices(options[at], [path[at.start : at.stop + 1] for path in paths], is_near[at])
        for at in blocks
    )
    price = THRESHOLDS.lag_price
    slips, width = 3 if memory else 1, 2 * reach + 1
    slip, clock, second, third = np.indices((slips, len(slack), width, width))
    before = (slip - third) % slips
    total = np.where(
        slip == (second + third) % slips, price * (abs(late[0])[:, :, None] + abs(late[1])[:, None, :]), np.inf
    )
    lag = memory * late[0][:, :, None] + late[1][:, None, :] + 0 * slip
    origins, forgiven = [], slack[:, None, None, None]
    for own, table in zip(late[2:], rough, strict=True):
        lags = (memory * lag)[..., None] + own[:, None, None, :]
        costs = total[..., None] + table + price * np.maximum(abs(lags) - forgiven, 0)
        first = costs.argmin(axis=2)[before, clock, second, third]
        origins.append(first.astype(np.int8))
        total, lag = costs[before, clock, first, second, third], lags[before, clock, first, second, third]
    every, ends = np.arange(len(slack)), total.swapaxes(0, 1).reshape(len(slack), -1)
    at, *picks = np.unravel_index(ends.argmin(axis=1), (slips, width, width))
    picks.reverse()
    for origin in reversed(origins):
        picks.append(origin[at, every, picks[-1], picks[-2]])
        at = (at - picks[-3]) % slips
    chosen = np.take_along_axis(options, np.array(picks[::-1])[..., None], axis=2)[..., 0]
    return chosen.T, ends.min(axis=1)


def _roughness_of_choices(options: Floats, paths: Sequence[Vectors], is_near: Mask) -> Floats:
    """(windows, clocks, first, second, third): the robust cost of the third difference over each three steps."""
    # A step of no ticks is a very short one, which only a body that has not moved makes smoothly.
    options = np.maximum(options, 0.02).astype(np.float32)
    a, b, c = options[:-2, :, :, None, None], options[1:-1, :, None, :, None], options[2:, :, None, None, :]
    early, late = 1 / (a * (a + b) * (a + b + c)), 1 / (c * (b + c) * (a + b + c))
    between = early - 1 / (a * b * (b + c))
    variance = early**2 + (between - early) ** 2 + (late - between) ** 2 + late**2
    total = np.zeros(variance.shape, np.float32)
    for path in paths:
        moves = np.where(is_near, np.diff(path), np.nan).astype(np.complex64)[:, None, None, None, None]
        # A flap or a bounce often leaves one axis as smooth as ever.
        for axis in (moves.real, np.where(np.isnan(moves), np.nan, moves.imag)):
            squares = (early * axis[:-2] + between * axis[1:-1] + late * axis[2:]) ** 2 / variance
            total += 4 * np.log1p(np.fmin(squares, _ROUGHEST) / 4)
    return total
