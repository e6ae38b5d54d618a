"""How large the errors of a track are, measured with no law."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trackfit.motion.arrays import Floats, Indices, Vectors, extent_of, middle, typical

_FINEST = 1e-7
"""Of the track's extent: below this, errors are the arithmetic's and not the data's."""
_COARSEST_PIXEL = 6
"""In the video's pixels."""


@dataclass(frozen=True)
class Noise:
    position: float
    """The standard deviation of one coordinate."""
    jitter: float = 0.0
    """How far a sample's true time lies from its stated one, in seconds."""


def roughness(t: Floats, z: Vectors, windows: Indices) -> Vectors:
    """What no polynomial through all but one sample of each window explains, scaled to the noise of one sample."""
    times = t[windows]
    apart = (times[:, None] - times) / (times[-1] - times[0]) + np.eye(len(windows))[:, :, None]
    weights = 1 / apart.prod(axis=1)
    return (weights * (z[windows] - z[windows[0]])).sum(axis=0) / np.sqrt((weights**2).sum(axis=0))


def roughness_along_path(t: Floats, z: Vectors, width: int) -> tuple[Vectors, Floats]:
    """The roughness along the path (real part) and across it, and the speed, of each window in which the body moves.

    A still picture is measured the same every time, so rest says nothing of the noise in flight.
    """
    windows = np.arange(max(len(t) - width + 1, 0)) + np.arange(width)[:, None]
    chord, rough = z[windows[-1]] - z[windows[0]], roughness(t, z, windows)
    # A leap across the screen is no measure of speed, so the fastest chord must outlast two of those.
    fastest = sliding_window_view(abs(chord), min(3 * width, len(chord))).min(axis=1).max() if len(chord) else 0
    moves = abs(chord) > max(0.1 * fastest, 10 * middle(abs(rough), 0.3))
    moves |= moves.sum() < 6
    speed = abs(chord) / (t[windows[-1]] - t[windows[0]])
    return (rough * np.exp(-1j * np.angle(chord)))[moves], speed[moves]


def grain_of(z: Vectors, pixel: float, game_pixel: int = 1) -> float:
    """The spacing of the grid that the positions are rounded to, on its coarser axis, or zero if there is none.

    The picture's own `game_pixel`, in the video's pixels, needs less proof: a change of pose may leave that grid.
    """
    grain, drawn = max(_grain_on_axis(values, pixel, extent_of(z)) for values in (z.real, z.imag)), pixel * game_pixel
    if game_pixel < 2 or grain >= drawn:
        return grain
    steps = np.diff(z).view(float)
    return drawn if not grain or np.cos(2 * np.pi * steps[abs(steps) > pixel / 2] / drawn).mean() > 0.4 else grain


def _grain_on_axis(values: Floats, pixel: float, extent: float) -> float:
    steps, changes = np.diff(values), abs(np.diff(values, 2))
    steps, changes = steps[abs(steps) > 0.3 * pixel], changes[changes > _FINEST * extent]
    if len(steps) < 12 or not len(changes):
        return pixel * (len(steps) > 5 and np.cos(2 * np.pi * steps / (pixel or 1)).mean() > 0.7)
    sizes = pixel * np.arange(_COARSEST_PIXEL, 0, -1) if pixel else np.array([min(changes.min(), 0.02 * extent)])
    counts = steps / sizes[:, None]
    is_whole = np.mean(np.cos(2 * np.pi * counts) * (abs(counts) > 0.5), axis=1) > 0.7
    # Motion at one steady speed lies on a grid of its own stride, so a coarse grid must also show in its changes.
    is_varied = np.count_nonzero(np.rint(changes / sizes[:, None]) == 1, axis=1) > 0.15 * len(steps)
    # Each length of step counts, so that a long run at one speed does not outvote the rest.
    _, same, repeats = np.unique(np.rint(abs(steps) / sizes[-1]), return_inverse=True, return_counts=True)
    is_whole &= np.average(np.cos(2 * np.pi * counts), axis=1, weights=repeats[same] ** -0.5) > 0.7
    # A steady stride that is nearly a whole number is found out over several steps.
    is_whole &= np.mean(np.cos(2 * np.pi * (values[5:] - values[:-5]) / sizes[:, None]), axis=1) > 0.5
    return float(np.max(sizes * (is_whole & (is_varied | (sizes == pixel)))))


def measure_noise(t: Floats, z: Vectors, least: float, axes: int) -> Noise:
    """From high-order differences, which take out any smooth motion."""
    floor = max(_FINEST * extent_of(z), least) or 1e-12 * (abs(z[0]) or 1)
    rough, speed = roughness_along_path(t, z, 5 if len(t) > 7 else 4)
    # Where kicks come every few frames, most windows hold one.
    along, across = (
        min(typical(part), 5 * middle(abs(part), 0.3) if len(part) > 40 else np.inf)
        for part in (rough.real, rough.imag)
    )
    plain = Noise(max(float(np.hypot(along, across) / np.sqrt(axes)), floor))
    if len(rough) < 12 or along < 2 * max(across, floor):
        return plain
    # An uneven clock shows along the path, in proportion to the speed.
    order = np.argsort(speed)
    (slow, slow_speed), (fast, fast_speed) = (
        ((middle(abs(rough.real[part]), 0.6) / 0.84) ** 2, np.mean(speed[part] ** 2))
        for part in (order[: len(order) // 3], order[len(order) // 2 :])
    )
    at_rest = 0.0 if across > 0.01 * along else along**2
    if fast_speed > 4 * slow_speed:
        at_rest = max(0.0, float((slow * fast_speed - fast * slow_speed) / (fast_speed - slow_speed)))
    if 2 * at_rest > fast or (across < 1e-6 * along and fast < 6 * slow):
        return plain
    noise = max(across, min(np.sqrt(at_rest), 3 * across) if across else np.sqrt(at_rest), 0.02 * along, floor)
    return Noise(float(noise), float(np.sqrt(max(fast - noise**2, 0) / fast_speed)))
