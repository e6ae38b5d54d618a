"""An object's silhouette, and the operations on masks that lead to one."""

from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.geometry import View
from trackfit.video import Frame, Pixels, Window

SQUARE = np.ones((3, 3), np.uint8)
CHANGE = 14
"""The least difference between two pictures that compression does not make."""
_CHROMA_WEIGHT = 1.3


class Silhouette(NamedTuple):
    """How much of each pixel the object covers, from 0 to 1."""

    cover: Window
    marker: complex | None = None
    """The centre of a small spot on it that the user pointed at."""
    is_in_a_row: bool = False
    """Whether it was cut from touching balls that look the same."""

    @property
    def area(self) -> float:
        return float(self.cover.pixels.sum()) * self.cover.step**2

    @property
    def centre(self) -> complex:
        moments = cv2.moments(self.cover.pixels)
        return self.cover.to_frame(complex(moments["m10"], moments["m01"]) / moments["m00"])

    @property
    def radius(self) -> float:
        rows, columns = np.nonzero(self.cover.pixels > 0.3)
        return (float(abs(columns + 1j * rows - self.cover.from_frame(self.centre)).max()) + 0.5) * self.cover.step

    @classmethod
    def of(cls, window: Window, mask: Pixels) -> Silhouette:
        """From a rough mask. The edge is put where the colour is half way from the background's to the object's."""
        left, top, width, height = cv2.boundingRect(cv2.dilate(mask, SQUARE, iterations=3))
        box = np.s_[top : top + height, left : left + width]
        mask, pixels = mask[box], window.pixels[box]
        rows, columns = nearest_outside(mask)
        contrast = difference(pixels, smoothed(pixels)[rows, columns]).astype(np.float32) * mask
        cover = np.clip(contrast / np.maximum(cv2.dilate(contrast, SQUARE), 2 * CHANGE) * 1.4 - 0.2, 0, 1)
        solid = filled(cover > 0.5)
        cover = np.maximum(cover, cv2.bitwise_or(cv2.erode(solid, SQUARE), cv2.erode(mask, SQUARE, iterations=3)))
        if (cover > 0.5).sum() < 4:
            cover = mask.astype(np.float32)
        return cls(Window(cover, window.to_frame(complex(left, top)), window.step))

    def over(self, window: Window) -> Pixels:
        """The cover of each pixel of another window."""
        zoom = window.step / self.cover.step
        pixels = cv2.blur(self.cover.pixels, (int(zoom) | 1,) * 2) if zoom > 1 else self.cover.pixels
        matrix = View(zoom, self.cover.from_frame(window.corner)).matrix()
        return cv2.warpAffine(pixels, matrix, window.pixels.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def smoothed(pixels: Pixels) -> Pixels:
    return cv2.GaussianBlur(pixels, (3, 3), 0.8)


def registered(frame: Frame, view: View, window: Window) -> Pixels:
    """What a frame shows, smoothed, in a square window of another frame, from which `view` maps to it."""
    step, half = window.step, len(window.pixels) / 2
    to_frame = view.after(View(step, window.corner))
    there = frame.around(to_frame.show(half * (1 + 1j)), (half + 1) * to_frame.zoom, step)
    return View(step, there.corner).inverse().after(to_frame).pull(smoothed(there.pixels), window.pixels.shape)


def difference(one: Pixels, other: Pixels) -> Pixels:
    """How unlike two pictures are at each pixel, on the scale of the luma."""
    luma, blue, red = cv2.split(cv2.absdiff(one, other))
    return cv2.addWeighted(luma, 1, cv2.add(blue, red), _CHROMA_WEIGHT, 0)


def enclosed(walls: Pixels) -> Pixels:
    """The walls and all that they shut in, without thin lines."""
    closed = cv2.morphologyEx(walls.view(np.uint8), cv2.MORPH_CLOSE, SQUARE)
    return cv2.morphologyEx(filled(closed), cv2.MORPH_OPEN, SQUARE)


def disc(width: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width | 1, width | 1))


def filled(mask: Pixels) -> Pixels:
    """The mask without its holes."""
    solid = mask.astype(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(solid, contours, -1, (1,), cv2.FILLED)


def nearest_outside(mask: Pixels) -> tuple[Pixels, Pixels]:
    """For each pixel, the row and column of the nearest pixel that is not in the mask."""
    _, labels = cv2.distanceTransformWithLabels(mask, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    rows, columns = np.nonzero(mask == 0)
    nearest = labels.astype(np.intp) - 1
    return rows[nearest], columns[nearest]
