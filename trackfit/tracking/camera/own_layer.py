"""Whether the layer that the camera was measured on is the object's own, and not a far backdrop."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trackfit.tracking.geometry import Indices, Points
from trackfit.tracking.templates.silhouette import CHANGE, SQUARE, difference
from trackfit.tracks.record import Floats
from trackfit.video import Video

_WINDOW_SECONDS = 0.5
_REST_SECONDS = 0.2


def is_own_layer(video: Video, frames: Indices, screen: Points, world: Points, radius: float) -> bool:
    """Whether the object's motion bears it out, or the camera moves too little for it to matter."""
    carried = world - screen
    if _extent(carried) < max(0.05 * _extent(world), 20):
        return True
    rate = _smoothest_rate(screen, carried, round(_WINDOW_SECONDS * video.fps))
    if rate is not None and rate > 0.9:
        return rate < 1.15
    return _is_kicked(world, video.fps) or _rests_on_something(video, frames, screen, world, radius)


def _extent(path: Points) -> float:
    return float(np.hypot(np.ptp(path.real), np.ptp(path.imag)))


def _smoothest_rate(screen: Points, carried: Points, length: int) -> float | None:
    """The k for which screen + k * carried is smoothest, where the camera jerks and the object does not."""
    if not 6 <= length <= len(screen):
        return None
    axes, _ = np.linalg.qr(np.linspace(-1, 1, length)[:, None] ** np.arange(3))
    own, cameras = (sliding_window_view(path, length)[:: length // 4] for path in (screen, carried))
    own, cameras = own - own @ axes @ axes.T, cameras - cameras @ axes @ axes.T
    power = (abs(cameras) ** 2).mean(axis=1) + 1e-9
    rates = -(own * cameras.conj()).real.mean(axis=1) / power
    left = (abs(own + rates[:, None] * cameras) ** 2).mean(axis=1)
    telling = rates[(power > 0.1) & (left < 0.2 * rates**2 * power) & (rates > 0.8)]
    is_agreed = len(telling) >= 2 and np.median(abs(telling / np.median(telling) - 1)) < 0.1
    return float(np.median(telling)) if is_agreed else None


def _is_kicked(world: Points, fps: float) -> bool:
    """Whether it turns back or lands abruptly, as only something in its own layer makes it."""
    steps = np.diff(world.imag[:: max(round(fps / 15), 1)])
    before, after = steps[:-2], steps[2:]
    return (
        bool(((before > 0.4 * np.quantile(abs(steps), 0.95) + 1) & (after < 0.1 * before)).any())
        if steps.size
        else False
    )


def _rests_on_something(video: Video, frames: Indices, screen: Points, world: Points, radius: float) -> bool:
    """Whether it is ever at rest with scenery close round it."""
    length = max(round(_REST_SECONDS * video.fps), 3)
    moves: Floats = abs(world[length:] - world[:-length])
    if not moves.size or moves.min() > 1:
        return False
    row = int((moves <= 1).argmax())
    window = video.frame(int(frames[row])).around(complex(screen[row]), 3 * radius)
    edges = difference(cv2.dilate(window.pixels, SQUARE), cv2.erode(window.pixels, SQUARE)) > 2 * CHANGE
    rows, columns = np.nonzero(edges)
    return bool(np.count_nonzero(abs(columns + 1j * rows - window.from_frame(screen[row])) > radius + 4) > 4 * radius)
