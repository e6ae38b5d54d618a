"""A clean picture of an object, made from several frames of its flight.

The frame of the click is often the worst one: the object sits in a slingshot or on the ground. In flight, the
scenery behind it is known from an earlier frame, and whatever does not travel with it drops out of the median.
"""

from __future__ import annotations

import cmath

import cv2
import numpy as np

from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Pose, resample
from trackfit.tracking.outline import Silhouette, filled
from trackfit.video import Frame, Pixels, Window

_SITTINGS = 7
_CHANNEL_WEIGHTS = np.array([[1.0, 0.5, 0.5]])
_FAINT, _PLAIN = 6.0, 45.0
"""Differences from the scenery that mean nothing, and that mean full cover."""


class Portrait:
    """Its pixels are in the object's own axes."""

    def __init__(self, look: Look, silhouette: Silhouette) -> None:
        self._look = look
        half = round(1.25 * look.radius / look.step) + 8
        self._canvas = Window(np.empty((2 * half + 1,) * 2), -half * look.step * (1 + 1j), look.step)
        first = resample(silhouette.cover._replace(corner=silhouette.cover.corner - silhouette.centre), self._canvas)
        self._first_area = float(first.sum())
        self._near_first = cv2.distanceTransform((first < 0.5).view(np.uint8), cv2.DIST_L2, 3) < half / 8 + 1
        self._pictures: list[Pixels] = []
        self._differences: list[Pixels] = []

    def add(self, frame: Frame, pose: Pose, empty: Frame, to_empty: View) -> bool:
        """Add a sighting, with a frame in which that place is empty. True means that there are enough."""
        there = Pose(to_empty.show(pose.position), pose.angle, to_empty.zoom * pose.zoom)
        if frame.holds(pose.position, self._look.radius) and empty.holds(there.position, self._look.radius):
            picture = self._upright(frame, pose)
            self._pictures.append(picture)
            self._differences.append(cv2.transform(cv2.absdiff(picture, self._upright(empty, there)), _CHANNEL_WEIGHTS))
        return len(self._pictures) >= _SITTINGS

    def finish(self) -> tuple[Look, complex] | None:
        """The new look and where its centre lies in the old one's axes; None if the sightings show no clear shape."""
        contrast = np.sort(self._differences, axis=0)[2:-2].mean(axis=0)
        faint = _FAINT + float(np.median(contrast[~self._near_first]))
        full = np.clip(cv2.dilate(contrast, np.ones((3, 3), np.uint8)), 2.5 * faint, max(_PLAIN, 2.5 * faint))
        cover = np.clip((contrast - faint) / (full - faint), 0, 1) * self._near_first
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(filled(cover > 0.5))
        if len(sizes) < 2:
            return None
        solid = (labels == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        cover = np.maximum(cover * cv2.dilate(solid, cross), cv2.erode(solid, cross)).astype(np.float32)
        if not 0.6 < cover.sum() / self._first_area or solid.sum() > 0.9 * self._near_first.sum():
            return None
        shape = Silhouette(self._canvas._replace(pixels=cover))
        picture = self._canvas._replace(pixels=np.sort(self._pictures, axis=0)[2:-2].mean(axis=0))
        return Look(picture, shape, Pose(shape.centre), self._look.turns), shape.centre

    def _upright(self, frame: Frame, pose: Pose) -> Pixels:
        window = frame.around(pose.position, abs(self._canvas.corner) * pose.zoom, self._look.step)
        turn = cmath.rect(pose.zoom, pose.angle)
        corner = window.from_frame(pose.position + turn * self._canvas.corner)
        matrix = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        size = self._canvas.pixels.shape
        return cv2.warpAffine(window.pixels.astype(np.float32), matrix, size, None, flags, cv2.BORDER_REPLICATE)
