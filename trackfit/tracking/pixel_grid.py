"""Tell whether a video shows a game's pixels enlarged by a whole number."""

import cv2
import numpy as np

from trackfit.video import Frame, Pixels

_SHARP = 28
_LARGEST = 8


def game_pixel(frame: Frame) -> int:
    """The largest spacing at which nearly all the sharp edges lie, both across and down."""
    luma = frame.planes[0]
    across, down = luma[:: frame.height // 200 + 1], luma[:, :: frame.width // 200 + 1].T.copy()
    edges = [np.sqrt(_edges(lines).sum(axis=0)) for lines in (across, down)]
    return next((size for size in range(_LARGEST, 1, -1) if all(_is_spaced(one, size) for one in edges)), 1)


def _edges(lines: Pixels) -> Pixels:
    """Where each line has a sharp step. Compression smears one, so only its steepest part counts."""
    steps = cv2.absdiff(lines[:, 1:], lines[:, :-1])
    return (steps > _SHARP) & (steps == cv2.dilate(steps, np.ones((1, 3), np.uint8)))


def _is_spaced(edges: np.ndarray, size: int) -> bool:
    """Whether they share a phase, and many are just one step apart, which those of plain large tiles are not."""
    totals = np.bincount(np.arange(len(edges)) % size, edges**2, size)
    used = edges[totals.argmax() :: size] > 0
    # Compression adds edges in every phase, and chance puts one in `size` on the grid.
    return bool(totals.max() > (0.55 + 0.45 / size) * totals.sum() and np.count_nonzero(used[1:] & used[:-1]) >= 12)
