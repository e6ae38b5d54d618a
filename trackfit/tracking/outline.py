"""Find an object's silhouette from a point on it.

The background is whatever can be reached from outside without crossing an edge that has moved since another frame.
So a slingshot that the object rests in is left out, and so are a trail and the object's own later image.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.layers import corners, flow, layers, step_for
from trackfit.video import Frame, Pixels, Window

_SQUARE = np.ones((3, 3), np.uint8)
_CHANNEL_WEIGHTS = np.array([[1.0, 1.3, 1.3]])
_CHANGE = 14
_EDGES = (7, 14, 28, 56)
_SMALLEST_AREA = 7
_MARKER_SHARE = 1 / 5
_ENOUGH_TO_AGREE = 3


class Silhouette(NamedTuple):
    """How much of each pixel the object covers, from 0 to 1."""

    cover: Window
    marker: complex | None = None
    """The centre of a small spot on it that the user pointed at."""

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


def difference(one: Pixels, other: Pixels) -> Pixels:
    """How unlike two pictures are at each pixel, on the scale of the luma."""
    return cv2.transform(cv2.absdiff(one, other), _CHANNEL_WEIGHTS)


def scenery_change(pixels: Pixels, others: Sequence[Pixels], spared: complex | None = None) -> list[Pixels]:
    """How much each pixel differs from each other picture, whichever layer of the scenery it belongs to.

    A small layer may be an object. If the one object of interest is at `spared`, any other counts as scenery.
    """
    grey = cv2.extractChannel(pixels, 0)
    points = corners(grey)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    changes = []
    for other in others:
        change = difference(pixels, other)
        groups = layers(points, *flow(grey, cv2.extractChannel(other, 0), points, points))
        wide = [layer for layer in groups if layer.reach > min(grey.shape) / 3]
        for layer in groups:
            is_elsewhere = spared is not None and np.median(abs(points[layer.members] - spared)) > len(grey) / 8
            is_scenery = is_elsewhere or any(layer is one or layer.is_in_front_of(one) for one in wide)
            if is_scenery and (abs(layer.view.shift) > 0.2 or layer.view.zoom != 1):
                moved = cv2.warpAffine(other, layer.view.matrix(), grey.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
                change = cv2.min(change, difference(pixels, moved))
        changes.append(change)
    return changes


class Outliner:
    """Outlines the object at one point of one frame."""

    def __init__(self, frame: Frame, point: complex, reach: float | None = None) -> None:
        """`reach` is how far from the point the object may extend."""
        self._reach = reach or max(min(frame.width, frame.height) / 6, 90)
        self._point = point
        self._window = frame.around(point, self._reach, step_for(self._reach, 200))
        self._smooth = cv2.GaussianBlur(self._window.pixels, (3, 3), 0.8)
        self._edges = difference(cv2.dilate(self._smooth, _SQUARE), cv2.erode(self._smooth, _SQUARE))
        self._local = self._window.from_frame(point)
        self._masks: list[Pixels] = []
        self._scenery_moves = False
        self._last_change: Pixels | None = None

    def has_changed(self, other: Frame) -> bool:
        """Whether anything has happened next to the point."""
        window = self._window
        near = other.around(self._point, 8 * window.step, window.step)
        offset = window.from_frame(near.corner)
        side, left, top = len(near.pixels), round(offset.real), round(offset.imag)
        before = window.pixels[top : top + side, left : left + side]
        return bool((cv2.blur(difference(near.pixels, before), (3, 3)) > 2 * _CHANGE).sum() >= 4)

    def compare(self, other: Frame) -> bool:
        """Learn from a frame that is further away than those before it. True means that no more are needed."""
        change = self._change(other)
        if self._scenery_moves and self._masks and self._changed_share(change) > 0.65:
            return True  # The scenery has moved too far to be matched, and would join the object.
        mask = self._enclosed(change if self._last_change is None else cv2.min(change, self._last_change))
        earlier, self._last_change = self._last_change, change
        if mask is None:
            return False
        self._masks.append(mask)
        if earlier is None or sum(_overlap(mask, one) > 0.93 for one in self._masks) < _ENOUGH_TO_AGREE:
            return False
        has_gone = cv2.mean((change > _CHANGE).view(np.uint8), mask)[0] > 0.8
        return has_gone and cv2.mean(cv2.absdiff(change, earlier), mask)[0] < _CHANGE

    def alone(self) -> Silhouette | None:
        """The silhouette that this frame shows by itself."""
        mask = self._enclosed(None)
        return None if mask is None else self._soften(mask)

    def silhouette(self) -> Silhouette | None:
        """The silhouette that the compared frames agree on, or else the best that this frame shows."""
        masks = self._masks
        if not masks:
            return self.alone() or self._off_its_line()
        # The later the frame, the likelier it is that the object has left its place.
        votes = [sum(1.5**i * _overlap(mask, one) ** 2 for i, one in enumerate(masks)) for mask in masks]
        body = self._soften(masks[int(np.argmax(votes))])
        return body._replace(marker=self._marker(body))

    def against(self, other: Frame) -> Silhouette | None:
        """The silhouette, given a frame in which the object is elsewhere."""
        change = self._change(other)
        mask = self._part_at_point(self._inside(change > _CHANGE))
        return None if mask is None else self._soften(mask)

    def _change(self, other: Frame) -> Pixels:
        pixels = cv2.GaussianBlur(other.around(self._point, self._reach, self._window.step).pixels, (3, 3), 0.8)
        change = difference(self._smooth, pixels)
        share = self._changed_share(change)
        if share > 0.25:
            change = scenery_change(self._smooth, [pixels], self._local)[0]
            self._scenery_moves |= self._changed_share(change) < share / 2
        return change

    def _changed_share(self, change: Pixels) -> float:
        """The share of the strong edges that have changed."""
        return cv2.mean((change > _CHANGE).view(np.uint8), (self._edges > _EDGES[1]).view(np.uint8))[0]

    def _enclosed(self, change: Pixels | None) -> Pixels | None:
        moved = True if change is None else change > _CHANGE
        for edge in _EDGES:
            mask = self._part_at_point(self._inside((self._edges > edge) & moved))
            if mask is not None:
                return mask
        return None

    def _off_its_line(self) -> Silhouette | None:
        """What is left at the point once the lines that it touches, such as the markings of a pitch, are taken away."""
        inside = self._inside(self._edges > _EDGES[1])
        for width in (7, 11, 17, 25):
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
            mask = self._part_at_point(cv2.morphologyEx(inside, cv2.MORPH_OPEN, disc))
            if mask is not None:
                return self._soften(mask)
        return None

    def _inside(self, walls: Pixels) -> Pixels:
        """The walls and all that they shut in, without thin lines."""
        closed = cv2.morphologyEx(walls.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE)
        return cv2.morphologyEx(filled(closed), cv2.MORPH_OPEN, _SQUARE)

    def _part_at_point(self, mask: Pixels) -> Pixels | None:
        """The part that holds the point or nearly does, unless it runs out of the window."""
        x, y = round(self._local.real), round(self._local.imag)
        rows, columns = np.nonzero(mask[y - 3 : y + 4, x - 3 : x + 4])
        if not len(rows):
            return None
        nearest = np.hypot(rows - 3, columns - 3).argmin()
        seed = int(x - 3 + columns[nearest]), int(y - 3 + rows[nearest])
        area, _, _, (left, top, width, height) = cv2.floodFill(mask, None, seed, (2,), flags=8)
        if area < _SMALLEST_AREA or min(left, top) < 2 or max(left + width, top + height) > len(mask) - 2:
            return None
        return (mask == 2).view(np.uint8)

    def _soften(self, mask: Pixels) -> Silhouette:
        """Put the edge where the colour is half way from the background's to the object's."""
        left, top, width, height = cv2.boundingRect(cv2.dilate(mask, _SQUARE, iterations=3))
        box = np.s_[top : top + height, left : left + width]
        mask, pixels = mask[box], self._window.pixels[box]
        rows, columns = nearest_outside(mask)
        contrast = difference(pixels, self._smooth[box][rows, columns]).astype(np.float32) * mask
        cover = np.clip(contrast / np.maximum(cv2.dilate(contrast, _SQUARE), 2 * _CHANGE) * 1.4 - 0.2, 0, 1)
        solid = filled(cover > 0.5)
        cover = np.maximum(cover, cv2.bitwise_or(cv2.erode(solid, _SQUARE), cv2.erode(mask, _SQUARE, iterations=3)))
        if (cover > 0.5).sum() < 4:
            cover = mask.astype(np.float32)
        return Silhouette(Window(cover, self._window.to_frame(complex(left, top)), self._window.step))

    def _marker(self, body: Silhouette) -> complex | None:
        """A round spot that was clicked in its middle and is far smaller than its body, such as a sticker on a cart."""
        x, y = round(self._local.real), round(self._local.imag)
        unlike = difference(self._smooth, np.broadcast_to(self._smooth[y, x], self._smooth.shape).copy())
        half = round(1.5 * _MARKER_SHARE * body.radius / self._window.step)
        around = float(np.median(unlike[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1]))
        mask = self._part_at_point(self._inside(unlike < around / 2))
        if mask is None:
            return None
        spot = Silhouette(self._window._replace(pixels=cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.8)))
        radius = spot.radius
        is_round = spot.area > 0.55 * np.pi * radius**2 and abs(spot.centre - self._point) < radius / 2
        return spot.centre if is_round and 4 < radius < _MARKER_SHARE * body.radius else None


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


def _overlap(one: Pixels, other: Pixels) -> float:
    return cv2.countNonZero(cv2.bitwise_and(one, other)) / cv2.countNonZero(cv2.bitwise_or(one, other))
