"""Marks on a frame that can be read on any background."""

import cv2
import numpy as np

from trackfit.tracks.record import Floats
from trackfit.video import Pixels

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
_BLACK = (0, 0, 0)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ((240, 228, 66), (86, 180, 233), (230, 159, 0), (204, 121, 167), (0, 158, 115), (213, 94, 0))
_FRACTION_BITS = 4


def colour_of(index: int) -> Colour:
    return _COLOURS[index % len(_COLOURS)]


def draw_line(picture: Pixels, points: Floats, colour: Colour) -> None:
    """A line through (n, 2) points."""
    fixed = [np.round(points * 2**_FRACTION_BITS).astype(np.int32)]
    for ink, width in ((_BLACK, 2), (colour, 1)):
        cv2.polylines(picture, fixed, False, ink, width * _weight(picture), cv2.LINE_AA, _FRACTION_BITS)


def draw_ring(picture: Pixels, centre: Floats, radius: float, angle: float | None, colour: Colour, name: str) -> None:
    """A ring round an object, with its name, and a tick that turns with it."""
    radius += 4
    around = np.linspace(0, 2 * np.pi, 49) + (angle or 0)
    rim = radius * np.column_stack([np.cos(around), -np.sin(around)])
    draw_line(picture, centre + (rim if angle is None else np.vstack([rim, 1.4 * rim[0]])), colour)
    draw_text(picture, name, centre[0] + 0.8 * radius, centre[1] - radius - 10 * _weight(picture), colour)


def draw_text(picture: Pixels, text: str, left: float, top: float, colour: Colour = WHITE) -> None:
    """Text on a black plate, kept inside the picture."""
    size = 0.42 * _weight(picture)
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    x = int(max(min(left, picture.shape[1] - width - 4), 0))
    y = int(max(min(top, picture.shape[0] - height - below - 2), 0))
    cv2.rectangle(picture, (x, y), (x + width + 3, y + height + below + 1), _BLACK, cv2.FILLED)
    cv2.putText(picture, text, (x + 2, y + height + 1), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)


def _weight(picture: Pixels) -> int:
    return max(round(max(picture.shape) / 1100), 1)
