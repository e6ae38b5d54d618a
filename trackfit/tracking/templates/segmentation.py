"""Find an object's silhouette from a point on it.

The background is whatever can be reached from outside without crossing an edge that has moved since another frame.
So a slingshot that the object rests in is left out, and so are a trail and the object's own later image.
"""

from collections.abc import Sequence
from functools import cached_property, reduce

import cv2
import numpy as np

from trackfit.tracking.camera.corners import Corners
from trackfit.tracking.camera.layers import STILL, find_layers
from trackfit.tracking.camera.motion import Moment, layer_maps
from trackfit.tracking.geometry import step_for
from trackfit.tracking.reel import Reel
from trackfit.tracking.templates.silhouette import (
    CHANGE,
    SQUARE,
    Silhouette,
    difference,
    disc,
    enclosed,
    registered,
    smoothed,
)
from trackfit.video import Pixels, Window

_EDGES = (7, 14, 28, 56)
_SMALLEST_AREA = 7
_MARKER_SHARE = 1 / 5
_ENOUGH_TO_AGREE = 3
_LONGEST_WAIT_SECONDS = 20.0
"""How long an object may rest after its click and still be outlined by its motion."""
_DELAYS = (1, 2, 4, 7, 11, 16, 21, 28, 36, 48, 64, 96, 128)
"""The frames, counted from its first move, with which an object's place is compared."""
_LEAST_DELAY = 16
_PATCH_EDGES = 200
"""How many pixels of edge a patch needs, when the object has no outline."""


def outline(reel: Reel, number: int, points: Sequence[complex]) -> list[Silhouette | None]:
    """The silhouettes at these points of one frame, told from the scenery by what happens next."""
    end = min(reel.last, number + round(_LONGEST_WAIT_SECONDS * reel.video.fps))
    moments = reel.preview(number)
    start = next(moments, None) or Moment(reel.video.frame(number))
    outliners = [Outliner(start, point) for point in points]
    if end - number < 4 <= number - reel.first:
        end = max(reel.first, number - _LEAST_DELAY)
        moments = (start._replace(frame=frame) for frame in reel.backwards(number - 1))
    changed: dict[Outliner, int] = {}
    waiting = list(outliners)
    for count, now in enumerate(moments):
        for outliner in tuple(waiting):
            if outliner not in changed and outliner.has_changed(now):
                changed[outliner] = count
            delay = count - changed.get(outliner, count)
            if delay in _DELAYS or (outliner in changed and now.frame.number == end):
                is_sure = outliner.compare(now) and delay >= _LEAST_DELAY
                if is_sure or delay == _DELAYS[-1]:
                    waiting.remove(outliner)
        if not waiting or now.frame.number == end:
            break
    moments.close()
    return [
        one.silhouette() or Outliner(start, point, 3).silhouette() or (one.patch() if one in changed else None)
        for one, point in zip(outliners, points, strict=True)
    ]


def completed(pixels: Pixels, rough: Pixels) -> Pixels:
    """The body that a rough mask stands for, if it is clear of other things. Otherwise that mask."""
    edges, area = _edges(smoothed(pixels)), cv2.countNonZero(rough)
    for edge in _EDGES[1:3] if area else ():
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(enclosed(edges > edge))
        shares = np.bincount(labels[rough > 0].astype(int), minlength=2)[1:] / area
        if shares.max() > 0.4:
            left, top, width, height, size = boxes[1 + shares.argmax()]
            body = labels == 1 + shares.argmax()
            is_inside = min(left, top) > 1 and max(left + width, top + height) < len(rough) - 1
            is_convex = size > 0.85 * cv2.contourArea(cv2.convexHull(cv2.findNonZero(body.view(np.uint8))))
            is_alone = is_convex and np.count_nonzero(edges[~body] > _EDGES[1]) < 0.05 * (body.size - size)
            if is_inside and (
                size < 2.5 * area if is_alone else size < 1.25 * area and (is_convex or shares.max() > 0.6)
            ):
                return body.view(np.uint8)
    return rough


def ball_in_a_row(window: Window, point: complex, moving: Pixels | None) -> Silhouette | None:
    """The ball at a point, if it touches others of its size and colour. The row may run out of the window.

    It has to make up most of the mask of what moves there, which two round patches of a sprite do not.
    """
    local = window.from_frame(point)
    _, parts = cv2.connectedComponents(enclosed(_unlike(smoothed(window.pixels), local) < 3 * CHANGE))
    if not (own := parts[round(local.imag), round(local.real)]):
        return None
    row = (parts == own).view(np.uint8)
    if moving is not None and cv2.mean(row, moving)[0] < 0.5:
        return None
    depth = cv2.distanceTransform(row, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    count, cores, _, centres = cv2.connectedComponentsWithStats((depth > max(0.8 * depth.max(), 4)).view(np.uint8))
    if count < 3:
        return None
    nearest = 1 + abs(centres[1:] @ [1, 1j] - local).argmin()
    centre, radius = complex(*centres[nearest]), float(depth[cores == nearest].max())
    beyond = _distances(row, centre) - radius
    is_whole = window.holds(window.to_frame(centre), (radius + 4) * window.step)
    if not is_whole or row[(beyond > 1.5) & (beyond < 3 + radius / 8)].mean() > 0.35:
        return None
    return Silhouette.of(window, (beyond < 2).view(np.uint8))._replace(is_in_a_row=True)


class Outliner:
    """Outlines the object at one point of one frame."""

    def __init__(self, start: Moment, point: complex, widening: float = 1) -> None:
        frame, self._views = start.frame, start.views
        self._reach = widening * max(min(frame.width, frame.height) / 6, 90)
        self._point = point
        self._window = frame.around(point, self._reach, step_for(self._reach, 200))
        self._smooth = smoothed(self._window.pixels)
        self._edges = _edges(self._smooth)
        self._local = self._window.from_frame(point)
        self._masks: list[Pixels] = []
        self._scenery_moves = False
        self._last_change: Pixels | None = None

    def has_changed(self, other: Moment) -> bool:
        """Whether anything has happened next to the point."""
        x, y = round(self._local.real), round(self._local.imag)
        corner = self._window.to_frame(complex(x - 10, y - 10))
        near = Window(self._smooth[y - 10 : y + 11, x - 10 : x + 11], corner, self._window.step)
        return bool((_least_change(near.pixels, self._registered(near, other)) > 2 * CHANGE).sum() >= 4)

    def _registered(self, window: Window, other: Moment) -> list[Pixels]:
        """What another frame shows in a window, for each layer of the scenery, the world first."""
        return [registered(other.frame, view, window) for view in layer_maps(self._views, other.views)]

    def compare(self, other: Moment) -> bool:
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
        has_gone = cv2.mean((change > CHANGE).view(np.uint8), mask)[0] > 0.8
        # What it has uncovered stays the same, unless a backdrop slides past there.
        return has_gone and (self._scenery_moves or cv2.mean(cv2.absdiff(change, earlier), mask)[0] < CHANGE)

    def patch(self) -> Silhouette | None:
        """Whatever is round the point, out to where that holds enough edges to follow."""
        distances = _distances(self._edges, self._local)
        on_edges = np.sort(distances[self._edges > _EDGES[2]])
        if len(on_edges) <= _PATCH_EDGES or on_edges[_PATCH_EDGES] > len(distances) / 4:
            return None
        cover = (distances < max(on_edges[_PATCH_EDGES], 12)).astype(np.float32)
        return Silhouette(self._window._replace(pixels=cover))

    def silhouette(self) -> Silhouette | None:
        """The silhouette that the compared frames agree on, or else the best that this frame shows."""
        masks = self._masks
        # The later the frame, the likelier it is that the object has left its place.
        votes = [sum(1.5**i * _overlap(mask, one) ** 2 for i, one in enumerate(masks)) for mask in masks]
        moving = masks[int(np.argmax(votes))] if masks else None
        if ball := ball_in_a_row(self._window, self._point, moving):
            return ball
        if moving is None:
            return None if self._plain is None else Silhouette.of(self._window, self._plain)
        body = Silhouette.of(self._window, moving)
        return body._replace(marker=self._marker(body))

    @cached_property
    def _plain(self) -> Pixels | None:
        """The mask that this frame shows by itself."""
        mask = self._enclosed(None)
        return self._off_its_line() if mask is None else mask

    def _change(self, other: Moment) -> Pixels:
        pictures = self._registered(self._window, other)
        change = _least_change(self._smooth, pictures)
        share = self._changed_share(change)
        self._scenery_moves |= len(pictures) > 1
        if share > 0.25:
            change = self._without_scenery(change, pictures[0])
            self._scenery_moves |= self._changed_share(change) < share / 2
        return change

    def _without_scenery(self, change: Pixels, other: Pixels) -> Pixels:
        """The change that is left after following each layer that is wide, or lies away from the point."""
        corners = Corners(cv2.extractChannel(self._smooth, 0))
        corners.follow(cv2.extractChannel(other, 0))
        # On a bare backdrop, a large body would pass for scenery, but its motion explains nothing beyond it.
        beyond = ((self._edges > _EDGES[1]) & (change > CHANGE)).view(np.uint8)
        if self._plain is not None:
            beyond[self._plain > 0] = 0
        for layer in find_layers(np.array(corners.paths)):
            is_elsewhere = np.median(abs(layer.points - self._local)) > len(other) / 8
            if layer.travel > STILL and (is_elsewhere or layer.reach > len(other) / 3):
                left = difference(self._smooth, layer.motion.view(1).pull(other))
                if cv2.mean((left < CHANGE).view(np.uint8), beyond)[0] > 0.2:
                    change = cv2.min(change, left)
        return change

    def _changed_share(self, change: Pixels) -> float:
        """The share of the strong edges that have changed."""
        return cv2.mean((change > CHANGE).view(np.uint8), (self._edges > _EDGES[1]).view(np.uint8))[0]

    def _enclosed(self, change: Pixels | None) -> Pixels | None:
        moved = True if change is None else change > CHANGE
        for edge in _EDGES:
            mask = self._part_at_point(enclosed((self._edges > edge) & moved))
            if mask is not None:
                return mask
        return None

    def _off_its_line(self) -> Pixels | None:
        """What is left at the point once the lines that it touches, such as the markings of a pitch, are taken away."""
        inside = enclosed(self._edges > _EDGES[1])
        for width in (7, 11, 17, 25):
            mask = self._part_at_point(cv2.morphologyEx(inside, cv2.MORPH_OPEN, disc(width)))
            if mask is not None:
                return mask
        return None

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

    def _marker(self, body: Silhouette) -> complex | None:
        """A round spot that was clicked in its middle and is far smaller than its body, such as a sticker on a cart."""
        x, y = round(self._local.real), round(self._local.imag)
        unlike = _unlike(self._smooth, self._local)
        half = round(1.5 * _MARKER_SHARE * body.radius / self._window.step)
        around = float(np.median(unlike[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1]))
        mask = self._part_at_point(enclosed(unlike < around / 2))
        if mask is None:
            return None
        spot = Silhouette(self._window._replace(pixels=smoothed(mask.astype(np.float32))))
        radius = spot.radius
        is_round = spot.area > 0.55 * np.pi * radius**2 and abs(spot.centre - self._point) < radius / 2
        return spot.centre if is_round and 4 < radius < _MARKER_SHARE * body.radius else None


def _least_change(pixels: Pixels, others: Sequence[Pixels]) -> Pixels:
    return reduce(cv2.min, (difference(pixels, other) for other in others))


def _unlike(pixels: Pixels, point: complex) -> Pixels:
    """How much each pixel differs from the one at a point."""
    return difference(pixels, np.full_like(pixels, pixels[round(point.imag), round(point.real)]))


def _distances(picture: Pixels, point: complex) -> Pixels:
    rows, columns = np.indices(picture.shape)
    return np.asarray(np.hypot(columns - point.real, rows - point.imag))


def _edges(pixels: Pixels) -> Pixels:
    return difference(cv2.dilate(pixels, SQUARE), cv2.erode(pixels, SQUARE))


def _overlap(one: Pixels, other: Pixels) -> float:
    return cv2.countNonZero(cv2.bitwise_and(one, other)) / cv2.countNonZero(cv2.bitwise_or(one, other))
