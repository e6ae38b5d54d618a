"""Corners of the scenery, followed from one picture to another and sorted into layers that move as one."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from trackfit.video import Pixels

Points = NDArray[np.complexfloating]
Flags = NDArray[np.bool_]

_TOLERANCE = 0.45
"""How far, in pixels, a corner may stray from its layer."""
_SAME, _CLOSE_FIT, _POOR_FIT = 0.3, 0.4, 0.7
_CELLS = 8
_MOST_CORNERS = 256
_FEWEST_CORNERS = 4
_MOST_LAYERS = 6


class View(NamedTuple):
    """A pan and a zoom, which take a point z to zoom * z + shift."""

    zoom: float = 1.0
    shift: complex = 0j

    @classmethod
    def of_step(cls, step: int) -> View:
        """From the pixels of a picture that was shrunk by `step` to those of the original."""
        return cls(step, (step - 1) / 2 * (1 + 1j))

    def show(self, point: complex) -> complex:
        return self.zoom * point + self.shift

    def show_all(self, points: Points) -> Points:
        return self.zoom * points + self.shift

    def move(self, point: complex) -> complex:
        return self.show(point) - point

    def undo(self, point: complex) -> complex:
        return (point - self.shift) / self.zoom

    def after(self, first: View) -> View:
        return View(self.zoom * first.zoom, self.show(first.shift))

    def inverse(self) -> View:
        return View(1 / self.zoom, self.undo(0j))

    def matrix(self) -> Pixels:
        return np.array([[self.zoom, 0, self.shift.real], [0, self.zoom, self.shift.imag]])


class Layer(NamedTuple):
    view: View
    members: Flags
    middle: complex
    reach: float
    """The width or the height that its corners span, whichever is more."""

    def is_in_front_of(self, other: Layer) -> bool:
        """Whether it moves the same way as the other but faster, as nearer scenery does when the camera moves."""
        own, behind = self.view.move(self.middle), other.view.move(self.middle)
        if abs(behind) < 0.5 or abs(own - behind) < 1.5:
            return False
        ratio = own / behind
        return 1.15 < ratio.real < 25 and abs(ratio.imag) < ratio.real * (0.08 + 0.15 / abs(behind))


def step_for(length: float, longest: float) -> int:
    """The power of two by which to shrink a length so that it is no more than `longest`."""
    return 2 ** max(math.ceil(math.log2(length / longest)), 0)


def as_pairs(points: Points) -> Pixels:
    """Points in the form that OpenCV takes."""
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(1, -1, 2)


def corners(grey: Pixels) -> Points:
    """The best few corners in each part of the picture, so that a bold score line cannot take them all."""
    found = cv2.goodFeaturesToTrack(grey, 1500, 0.0002, 6, blockSize=5)
    if found is None:
        return np.empty(0, np.complex64)
    points = found.reshape(-1, 2).astype(np.float32).view(np.complex64)[:, 0]
    points = within(points, grey)
    height, width = grey.shape
    cells = (points.real * _CELLS // width) * _CELLS + points.imag * _CELLS // height
    order = np.argsort(cells, kind="stable")
    rank = np.empty(len(points))
    rank[order] = np.arange(len(points)) - cells[order].searchsorted(cells[order])
    # Strength counts too, so that a lone planet has enough of them to make a layer.
    return points[np.argsort(rank + 6 * np.sqrt(np.arange(len(points)) / 100), kind="stable")[:_MOST_CORNERS]]


def within(points: Points, grey: Pixels) -> Points:
    """The points that are clear of the picture's edges."""
    height, width = grey.shape
    return points[(abs(points.real - width / 2) < width / 2 - 6) & (abs(points.imag - height / 2) < height / 2 - 6)]


def flow(before: Pixels, after: Pixels, points: Points, guess: Points) -> tuple[Points, Flags]:
    """Where the points have gone, and which of them were found."""
    # Near the guess first: from afar, a repeating pattern is easily matched one period off.
    moved, error = _flow(before, after, points, guess, levels=0)
    contrast = _contrast(_patches(before, points))
    again = np.flatnonzero((error > _CLOSE_FIT * contrast) | (abs(moved - guess) > 2))
    further, further_error = _flow(before, after, points[again], guess[again], levels=3)
    better = further_error < 0.7 * error[again]
    moved[again[better]], error[again[better]] = further[better], further_error[better]
    return moved, error < _POOR_FIT * contrast


def fits(before: Pixels, after: Pixels, points: Points, places: Points) -> Flags:
    """Which of the points are found at these very places."""
    moved, error = _flow(before, after, points, places, levels=0)
    return (error < _CLOSE_FIT * _contrast(_patches(before, points))) & (abs(moved - places) < 1)


def stay(before: Pixels, after: Pixels, points: Points) -> Flags:
    """Which of the points look as they did, without having moved."""
    old = _patches(before, points)
    return abs(old - _patches(after, points)).mean(axis=1) < _SAME * _contrast(old)


def _contrast(patches: Pixels) -> Pixels:
    """The mean deviation in each patch, which is the error that a blank patch would make."""
    return abs(patches - patches.mean(axis=1, keepdims=True)).mean(axis=1)


def _patches(grey: Pixels, points: Points) -> Pixels:
    offsets = (np.arange(-5, 6)[:, None] * grey.shape[1] + np.arange(-5, 6)).ravel()
    centres = points.imag.astype(int) * grey.shape[1] + points.real.astype(int)
    return grey.take(centres[:, None] + offsets, mode="clip").astype(np.float32)


def _flow(before: Pixels, after: Pixels, points: Points, guess: Points, levels: int) -> tuple[Points, Pixels]:
    if not len(points):
        return points, np.zeros(0)
    moved, status, error = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        as_pairs(points),
        as_pairs(guess).copy(),
        winSize=(11, 11),
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=5e-5,
    )
    return moved.reshape(-1, 2).view(np.complex64)[:, 0], np.where(status, error, np.inf).ravel()


def layers(before: Points, after: Points, found: Flags) -> list[Layer]:
    """The groups of points that share a pan and a zoom, largest first."""
    groups: list[Layer] = []
    left = np.flatnonzero(found)
    while len(left) >= _FEWEST_CORNERS and len(groups) < _MOST_LAYERS:
        view = consensus(before[left], after[left])
        misses = np.abs(view.show_all(before[left]) - after[left])
        inside = misses < _TOLERANCE
        if inside.sum() < _FEWEST_CORNERS:
            break
        members = np.zeros(len(before), bool)
        members[left[inside]] = True
        spread = np.sort(as_pairs(before[members])[0], axis=0)
        groups.append(Layer(view, members, complex(before[members].mean()), float((spread[-2] - spread[1]).max())))
        left = left[misses > 2 * _TOLERANCE]
    return groups


def consensus(before: Points, after: Points, may_zoom: bool = True) -> View:
    """The view that the most points agree on."""
    # Each point proposes a pan, and with the point that is half the list away, a zoom.
    some = slice(None, None, len(before) // 48 + 1)
    span, new_span = (points[some] - np.roll(points, len(points) // 2)[some] for points in (before, after))
    zooms = np.concatenate([np.ones(len(span), np.float32), (new_span / (span + 1e-6)).real.clip(0.5, 2)])
    shifts = np.tile(after[some], 2) - zooms * np.tile(before[some], 2)
    misses = abs(zooms[:, None] * before + shifts[:, None] - after)
    votes = np.maximum(1 - misses / (2 * _TOLERANCE), 0).sum(axis=1)
    votes[len(span) :] = 0.8 * votes[len(span) :] - 2  # Two layers side by side can pass for a zoom.
    best = int(votes[: None if may_zoom else len(span)].argmax())
    view = View(float(zooms[best]), complex(shifts[best]))
    for _ in range(2):
        view = _refit(view, before, after, may_zoom)
    return view


def _refit(view: View, before: Points, after: Points, may_zoom: bool) -> View:
    """The view that best fits the points that agree with this one. It zooms only if they clearly say so."""
    misses = np.abs(view.show_all(before) - after)
    weights = np.maximum(1 - (misses / (1.5 * _TOLERANCE)) ** 2, 0).astype(float) ** 2
    total = weights.sum()
    if total < 1:
        return view
    middle, new_middle = weights @ before / total, weights @ after / total
    arms, stretch = before - middle, after - new_middle - (before - middle)
    leverage = weights @ abs(arms) ** 2 + 1e-9
    growth = weights @ (stretch * arms.conj()).real / leverage
    scatter = weights @ abs(stretch - growth * arms) ** 2 / total + 0.03**2
    zoom = 1 + float(growth) if may_zoom and growth**2 * leverage > 9 * scatter else 1.0
    return View(zoom, complex(new_middle - zoom * middle))
