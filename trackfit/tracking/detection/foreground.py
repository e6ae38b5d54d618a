"""What stands out from the scenery, in small copies of about twelve frames a second."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.camera.motion import Moment
from trackfit.tracking.geometry import View, step_for
from trackfit.tracking.templates.segmentation import ball_in_a_row, completed
from trackfit.tracking.templates.silhouette import SQUARE, Silhouette, difference, disc, filled
from trackfit.video import Frame, Pixels, Window

_LONGEST_SIDE = 700
_CHANGE = 22
_MOST_BLOBS = 60
_SPAN = 32
"""The background is taken from up to this many glances before, and as many after."""
_CENTRE = 0.3
"""Within this share of the picture from its middle, what stays put while the scenery moves may be the player."""


class Blob(NamedTuple):
    frame: int
    point: complex
    world: complex
    size: float
    colour: Pixels
    mask: Window

    def outline(self, frame: Frame) -> Silhouette | None:
        """None for one that is too thin to have an inside, such as a flickering horizon."""
        rough = Silhouette(self.mask._replace(pixels=self.mask.pixels.astype(np.float32)))
        step = step_for(rough.radius, 100)
        window = frame.around(rough.centre, 1.5 * rough.radius + 8 * step, step)
        moving = (rough.over(window) > 0.4).view(np.uint8)
        if ball := ball_in_a_row(window, self.point, moving):
            return ball
        body = completed(window.pixels, moving)
        return Silhouette.of(window, body) if body.any() else None


class _Glance(NamedTuple):
    number: int
    window: Window
    view: View
    steps: tuple[View, ...]
    stretch: int
    """Glances share it while the camera rests."""
    activity: Pixels | None
    """Where it differs from the glance before, unless a cut lies between them."""


def find_blobs(moments: Iterable[Moment]) -> Iterator[list[Blob]]:
    """For each moment, what is in it and is neither in the past nor in the future. So a lasting trail is left out."""
    glances: deque[_Glance] = deque(maxlen=2 * _SPAN + 1)
    plates = _Plates(glances)
    ahead = 0
    for glance in _glances(moments):
        glances.append(glance)
        if ahead == _SPAN:
            yield _blobs(glances, len(glances) - 1 - ahead, plates)
        ahead = min(ahead + 1, _SPAN)
    for index in range(len(glances) - ahead, len(glances)):
        yield _blobs(glances, index, plates)


def _glances(moments: Iterable[Moment]) -> Iterator[_Glance]:
    last = None
    for frame, view, _, shot, steps in moments:
        window = frame.whole(step_for(max(frame.width, frame.height), _LONGEST_SIDE))
        window = _softened(window)
        far = complex(frame.width, frame.height)
        is_moving = any(abs(step.show(z) - z) > 0.3 * window.step for step in steps for z in (0j, far))
        steps = tuple(step.within(View(window.step, window.corner)) for step in steps if is_moving)
        if last is None or shot == frame.number:
            last = _Glance(frame.number, window, view, (), frame.number, None)
        else:
            activity = _differs(window.pixels, last.window.pixels)
            last = _Glance(frame.number, window, view, steps, frame.number if steps else last.stretch, activity)
        yield last


def _softened(window: Window) -> Window:
    """The mean of each 2x2 pixels, to within two levels. OpenCV's box filter is several times slower at this size."""
    halves = cv2.copyMakeBorder(window.pixels, 1, 0, 1, 0, cv2.BORDER_REFLECT_101) >> 1
    halves = (halves[1:] + halves[:-1]) >> 1
    return Window(halves[:, 1:] + halves[:, :-1], window.to_frame(-0.5 - 0.5j), window.step)


class _Plates:
    """The background before or after a glance: the median of three others, while the camera rests."""

    def __init__(self, glances: deque[_Glance]) -> None:
        self._glances = glances
        self._latest: dict[int, tuple[int, int, Pixels]] = {}

    def beside(self, index: int, way: int) -> Pixels | None:
        glances, own = self._glances, self._glances[index]
        others = [one for one in list(glances)[index::way][1:] if one.stretch == own.stretch]
        if not others:
            return None
        stretch, uses, plate = self._latest.get(way, (-1, 0, own.window.pixels))
        if stretch != own.stretch or uses >= min(len(others) // 4, _SPAN // 4):
            a, b, c = (others[(len(others) - 1) * share // 4].window.pixels for share in (2, 3, 4))
            uses, plate = 0, cv2.max(cv2.min(a, b), cv2.min(cv2.max(a, b), c))
        self._latest[way] = own.stretch, uses + 1, plate
        return plate


def _blobs(glances: deque[_Glance], index: int, plates: _Plates) -> list[Blob]:
    glance = glances[index]
    after = glances[min(index + 1, len(glances) - 1)]
    if after is glance or glance.activity is None or after.activity is None:
        return []
    pixels, activity = glance.window.pixels, cv2.bitwise_or(glance.activity, after.activity)
    if not cv2.countNonZero(activity):
        return []
    sides = []
    for way, other, steps in (
        (-1, glances[index - 1], [one.inverse() for one in glance.steps]),
        (1, after, after.steps),
    ):
        plate = plates.beside(index, way)
        sides.append(_unexplained(pixels, other.window.pixels, steps) if plate is None else _differs(pixels, plate))
    mask = cv2.bitwise_and(*sides)
    if glance.steps or after.steps:
        activity = _with_locked(mask, cv2.bitwise_and(glance.activity, after.activity))
        mask = cv2.bitwise_and(mask, activity)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, SQUARE)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = sorted((one for one in contours if len(one) > 3), key=len, reverse=True)[:_MOST_BLOBS]
    return [blob for contour in largest if (blob := _blob(glance, contour, activity))]


def _differs(one: Pixels, other: Pixels) -> Pixels:
    return cv2.threshold(difference(one, other), _CHANGE, 1, cv2.THRESH_BINARY)[1]


def _unexplained(pixels: Pixels, other: Pixels, steps: Iterable[View]) -> Pixels:
    """Where a picture differs from another, whichever layer of the scenery each pixel is taken to move with."""
    mask = np.ones(pixels.shape[:2], np.uint8)
    for step in steps:
        mask &= _differs(pixels, step.pull(other))
    return mask


def _with_locked(unexplained: Pixels, activity: Pixels) -> Pixels:
    """Add the middle of the picture, where the camera may be locked to the player, unless a fixed backdrop fills it."""
    middle = tuple(slice(round(side * (0.5 - _CENTRE)), round(side * (0.5 + _CENTRE))) for side in activity.shape)
    if (unexplained[middle] > activity[middle]).mean() < 0.03:
        activity[middle] = 1
    return activity


def _blob(glance: _Glance, contour: Pixels, activity: Pixels) -> Blob | None:
    """The part of a patch that lies between its changing pixels, without ropes and trails."""
    left, top, width, height = cv2.boundingRect(contour)
    box = np.s_[top : top + height, left : left + width]
    mask = cv2.drawContours(np.zeros((height, width), np.uint8), [contour], 0, (1,), cv2.FILLED, offset=(-left, -top))
    if (changing := cv2.findNonZero(mask & activity[box])) is None:
        return None
    mask = cv2.bitwise_and(mask, cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(changing), (1,)))
    mask = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    if min(width, height) > 6 and (thickness := cv2.distanceTransform(mask, cv2.DIST_L1, 3).max()) > 3:
        opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(min(int(thickness * 0.6) + 1, 5)), borderValue=(0,))
        parts, _ = cv2.findContours(opened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if parts:
            mask = filled(cv2.drawContours(np.zeros_like(mask), [max(parts, key=cv2.contourArea)], 0, (1,)))
    moments, window = cv2.moments(mask, binaryImage=True), glance.window
    if moments["m00"] < 3 or moments["m00"] > activity.size / 10:
        return None
    small = Window(mask, window.to_frame(complex(left - 1, top - 1)), window.step)
    point = small.to_frame(complex(moments["m10"], moments["m01"]) / moments["m00"])
    colour = np.array(cv2.mean(window.pixels[box], mask[1:-1, 1:-1])[:3])
    return Blob(glance.number, point, glance.view.undo(point), math.sqrt(moments["m00"]) * window.step, colour, small)
