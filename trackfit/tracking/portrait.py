"""A clean picture of an object, made from several frames of its flight.

The frame of the click is often the worst one: the object sits in a slingshot or on the ground. In flight, the
scenery behind it is known from an earlier frame, and whatever does not travel with it drops out of the median.
"""

import cmath

import cv2
import numpy as np

from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Pose
from trackfit.tracking.outline import Silhouette, filled
from trackfit.video import Frame, Pixels, Window

_CHANNEL_WEIGHTS = np.array([[1.0, 0.7, 0.7]])
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_FAINT, _PLAIN = 6.0, 70.0
"""Differences from the scenery that mean nothing, and that mean full cover."""


class Portrait:
    """Its pixels are in the object's own axes."""

    def __init__(self, look: Look) -> None:
        self._look = look
        half = round(1.25 * look.radius / look.step) + 8
        self._canvas = Window(np.empty((2 * half + 1,) * 2), -half * look.step * (1 + 1j), look.step)
        first = np.zeros(self._canvas.pixels.shape, np.uint8)
        cells = np.round((look.solid - self._canvas.corner) / look.step)
        first[cells.imag.astype(int), cells.real.astype(int)] = 1
        self._first_area = look.area / look.step**2
        self._away = cv2.distanceTransform(1 - filled(first), cv2.DIST_L2, 3)
        self._near_first = self._away < half / 6 + 2
        self._pictures: list[Pixels] = []
        self._differences: list[Pixels] = []

    def __len__(self) -> int:
        return len(self._pictures)

    def add(self, frame: Frame, pose: Pose, empty: Frame, to_empty: View) -> None:
        """Add a sighting, with a frame in which that place is empty."""
        there = pose.seen_through(to_empty)
        if frame.holds(pose.position, self._look.radius) and empty.holds(there.position, self._look.radius):
            picture = self._upright(frame, pose)
            self._pictures.append(picture)
            self._differences.append(picture - self._upright(empty, there))

    def halve(self) -> None:
        del self._pictures[::2], self._differences[::2]

    def look(self, shape: Silhouette) -> Look:
        picture = self._canvas._replace(pixels=_middle(self._pictures))
        return Look(picture, shape, Pose(shape.centre), self._look.turns)

    def silhouette(self) -> Silhouette | None:
        """None if the sightings show no clear shape."""
        contrast = cv2.transform(abs(_middle(self._differences)), _CHANNEL_WEIGHTS)
        faint = _FAINT + float(np.median(contrast[~self._near_first]))
        full = np.clip(cv2.dilate(contrast, np.ones((3, 3), np.uint8)), 2.5 * faint, max(_PLAIN, 2.5 * faint))
        cover = np.clip((contrast - faint) / (full - faint), 0, 1)
        is_whole = self._is_larger_disc(cover)
        cover = cover if is_whole else self._without_wake(cover)
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(filled(cover > 0.5))
        if len(sizes) < 2:
            return None
        solid = (labels == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
        cover = np.maximum(cover * cv2.dilate(solid, _CROSS), cv2.erode(solid, _CROSS)).astype(np.float32)
        if not cover.sum() / self._first_area > 0.45 or (solid.sum() > 0.9 * self._near_first.sum() and not is_whole):
            return None
        return Silhouette(self._canvas._replace(pixels=cover))

    def _is_larger_disc(self, cover: Pixels) -> bool:
        """Whether the first outline was only a part of something round, which no wake makes it."""
        contours, _ = cv2.findContours((cover > 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not contours:
            return False
        contour = max(contours, key=cv2.contourArea)
        area, (_, radius) = cv2.contourArea(contour), cv2.minEnclosingCircle(contour)
        return area > max(1.4 * self._first_area, 0.7 * np.pi * radius**2) and radius < 0.48 * len(cover)

    def _without_wake(self, cover: Pixels) -> Pixels:
        """Skid marks and flames travel with it too, but they are thin, or reach far beyond its first outline."""
        is_new = self._away > 1.5
        _, parts = cv2.connectedComponents(((cover > 0.4) & is_new).view(np.uint8))
        trailing = np.isin(parts, parts[~self._near_first]) & (parts > 0)
        near_wake = cv2.dilate(trailing.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        thick = cv2.morphologyEx(cover, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
        cover = np.where(is_new, np.minimum(cover, cv2.dilate(thick, _CROSS)), cover)
        return np.where(near_wake, thick * ~is_new, cover)

    def _upright(self, frame: Frame, pose: Pose) -> Pixels:
        window = frame.around(pose.position, abs(self._canvas.corner) * pose.zoom, self._look.step)
        turn = cmath.rect(pose.zoom, pose.angle)
        corner = window.from_frame(pose.position + turn * self._canvas.corner)
        matrix = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        size = self._canvas.pixels.shape
        return cv2.warpAffine(window.pixels.astype(np.float32), matrix, size, None, flags, cv2.BORDER_REPLICATE)


def _middle(pictures: list[Pixels]) -> Pixels:
    """For each pixel, the mean of the middle third of its values."""
    cut = len(pictures) // 3
    return np.sort(pictures, axis=0)[cut : len(pictures) - cut].mean(axis=0)
