"""Find each pose's own offset from the continuity of the motion, so that a run cycle does not shake the track.

Over a short window, each axis of the path is at rest, steady or evenly accelerated. The offsets are those that make
it so in the most windows, by iteratively reweighted least squares. A window that holds a kick fits nothing and drops
out, and a pose that no window tells about keeps the place at which it was aligned. Windows pass over poses that are
seen only briefly, as in a turn, and those take their offsets from their neighbours in time.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trackfit.tracking.geometry import Flags, Indices, Points
from trackfit.tracks.record import Floats

_LENGTHS = (6, 12)
_MOST_WINDOWS, _MOST_POSES = 400, 48
_PRIOR = 0.15
"""How far, in radii, a pose may be expected to lie from where it was aligned."""
_LEAST_NOISE = 0.1
_ROUNDING = 0.3
"""The scatter from whole pixels, the video's or the game's. More comes from an uneven clock, and tells of no offset."""
_LEAST_AGREEMENT = 0.1
"""The share of a pose's windows that must bear out its offset. In a rough path, a few fit any offset by chance."""
_ROUNDS = 10


class _Windows(NamedTuple):
    """For each degree of polynomial, reading of the path and window: what the polynomial leaves unexplained."""

    residuals: Floats
    """(degrees, readings, windows, samples)"""
    design: Floats
    """(degrees, windows, samples, unknowns)"""


def pose_offsets(
    times: Floats, paths: Points, turns: Points, poses: Indices, runs: Indices, radius: float, pixel: int
) -> Points:
    """For each row, what to add to its position, in the object's own axes.

    `paths` has readings of the path that may be smooth: in the world, and on the screen if the camera follows it.
    """
    _, which, uses = np.unique(poses, return_inverse=True, return_counts=True)
    free = np.argsort(-uses, kind="stable")[1:_MOST_POSES]
    # An offset for a pose that is seen only briefly, as in a bounce, would just smooth away what happened.
    free = free[uses[free] > _LENGTHS[0]]
    lasting = np.flatnonzero(np.isin(which, [uses.argmax(), *free]))
    usable = lasting[~_is_repeat(paths[0])[lasting]]
    lengths = [length for length in _LENGTHS if length <= len(usable)]
    if not (len(free) and lengths):
        return np.zeros(len(times), complex)
    is_pose = which[:, None] == free
    is_break = (np.diff(runs) != 0) | (np.diff(times) > 3.5 * np.median(np.diff(times)))
    stretches = np.cumulative_sum(is_break, include_initial=True)
    groups, plain = [], []
    for length in lengths:
        rows = sliding_window_view(usable, length)
        rows = rows[stretches[rows[:, 0]] == stretches[rows[:, -1]]]
        has_switch = np.ptp(which[rows], axis=1) > 0
        # An offset could stand in for a kick at either end, where nothing else in the window has that pose.
        is_tied = np.all([(which[rows] == which[rows[:, [end]]]).sum(axis=1) > 1 for end in (0, -1)], 0)
        rows, others = rows[has_switch & is_tied], rows[~has_switch]
        is_kicked = _starts_or_stops(paths[0][rows], radius)
        groups.append(_windows(rows, times, paths, turns, is_pose, ~is_kicked))
        plain += _spreads(_windows(others, times, paths[:1], turns, is_pose[:, :0], np.ones(len(others), bool)))
    noise = float(np.clip(np.median(plain or [0]), _LEAST_NOISE, _ROUNDING * (1 + pixel)))
    offsets = np.zeros(2 * len(free))
    for tolerance in np.geomspace(max(_PRIOR * radius, 2 * noise), noise, _ROUNDS).clip(1.5 * noise):
        information, pull = np.eye(len(offsets)) / (_PRIOR * radius) ** 2, np.zeros(len(offsets))
        fitting, asked = np.zeros((2, len(offsets)))
        for residuals, design in groups:
            length, every = residuals.shape[-1], np.arange(residuals.shape[2])
            spread = ((residuals + (design @ offsets)[:, None]) ** 2).mean(axis=-1)
            prices = spread + np.arange(3)[:, None, None] * 4 * tolerance**2 / length
            degree, reading = np.divmod(prices.reshape(3 * len(paths), -1).argmin(axis=0), len(paths))
            weights = 1 / (1 + (spread[degree, reading, every] / tolerance**2) ** 2) ** 2
            chosen = design[degree, every]
            leverage = (chosen**2).sum(axis=1)
            fitting, asked = fitting + weights @ leverage, asked + leverage.sum(axis=0)
            weighted = (chosen * (weights / (tolerance / 1.5) ** 2 / length)[:, None, None]).reshape(-1, len(offsets))
            information += weighted.T @ chosen.reshape(weighted.shape)
            pull -= weighted.T @ residuals[degree, reading, every].ravel()
        offsets = np.linalg.solve(information, pull)
    offsets *= fitting > _LEAST_AGREEMENT * asked
    found = is_pose[lasting] @ (offsets[: len(free)] + 1j * offsets[len(free) :])
    return np.asarray(np.interp(times, times[lasting], found), complex)


def on_grid(screen: Points, offsets: Points, poses: Indices, pixel: int) -> Points:
    """Round the offsets of an upright sprite, where it is drawn on a grid, so that all its poses are on the same."""
    numbers, uses = np.unique(poses, return_counts=True)
    offsets = offsets.copy()
    for axis in (np.real, np.imag):
        phases = np.exp(2j * np.pi * axis(screen + offsets) / pixel)
        main = phases[poses == numbers[uses.argmax()]].mean()
        for number in numbers[uses > 2] if abs(main) > 0.75 else ():
            if abs(own := phases[poses == number].mean()) > 0.75:
                axis(offsets)[poses == number] += np.angle(main / own) * pixel / (2 * np.pi)
    return offsets


def _is_repeat(path: Points) -> Flags:
    """Whether it halts for a row or two at full pace, as when the recorder repeats a frame."""
    steps: Floats = np.abs(np.diff(path, prepend=np.nan))
    near = sliding_window_view(np.pad(np.nan_to_num(steps), 2), 5)
    return np.asarray(steps < 0.1 * np.minimum(near[:, :2].max(axis=1), near[:, 3:].max(axis=1)))


def _starts_or_stops(paths: Points, radius: float) -> Flags:
    """Whether it keeps its height at one end and rises or falls fast elsewhere: a jump or a landing."""
    steps = abs(np.diff(paths.imag))
    return (steps[:, [0, -1]] < 0.3).any(axis=1) & (steps > 0.35 * radius).any(axis=1)


def _windows(rows: Indices, times: Floats, paths: Points, turns: Points, is_pose: Flags, uses_y: Flags) -> _Windows:
    """The two axes count as windows of their own, since games treat them apart."""
    some = np.s_[:: len(rows) // _MOST_WINDOWS + 1]
    rows, used = rows[some], np.append(np.ones_like(uses_y[some]), uses_y[some])
    axes, _ = np.linalg.qr((times[rows] - times[rows[:, :1]])[..., None] ** np.arange(3))
    remainders = np.eye(rows.shape[1]) - np.einsum("wid,wjd->dwij", axes, axes).cumsum(axis=0)
    residuals = np.einsum("dwij,rwj->drwi", remainders, paths[:, rows] - paths[:, rows[:, :1]])
    effects = is_pose[rows] * turns[rows][..., None]
    along, across = remainders @ effects.real, remainders @ effects.imag
    design = np.concatenate([np.concatenate(pair, axis=-1) for pair in ((along, -across), (across, along))], axis=1)
    return _Windows(np.concatenate([residuals.real, residuals.imag], axis=2)[:, :, used], design[:, used])


def _spreads(windows: _Windows) -> list[float]:
    """The scatter about a parabola, in the windows in which it moves."""
    at_rest, _, smooth = np.sqrt((windows.residuals[:, 0] ** 2).mean(axis=-1))
    return list(1.2 * smooth[at_rest > 1])
