"""The pan and zoom of the camera, measured on the layer of the scenery that the action lies in."""

from __future__ import annotations

import math

import cv2
import numpy as np

from trackfit.tracking.layers import TOLERANCE, Flags, Layer, Points, View, corners, flow, layers, refit
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 1000
"""Pictures are halved until they are no larger than this."""
_PROBE_CHANGE = 10
_FEWEST_CORNERS = 7


class Camera:
    """Give it frames in order, forwards or backwards. Each is measured against a key frame, so errors do not add up."""

    def __init__(self, first: Frame) -> None:
        self._step = 2 ** max(math.ceil(math.log2(max(first.width, first.height) / _LONGEST_SIDE)), 0)
        self._to_frame = View.of_step(self._step)
        self.view = View()
        """From the first frame's pixels to the latest frame's."""
        self._pace = View()
        self._set_key(first.grey(self._step), np.empty(0, np.complex64))
        self._set_probes(first, self._points)

    def advance(self, frame: Frame) -> bool:
        """Measure the next frame. False means a cut to another scene."""
        if self._is_resting and not self._probes_changed(frame):
            return True
        grey = frame.grey(self._step)
        expected = self._pace.after(self._since_key)
        guess = self._places + (self._places - self._places_before)
        guess = np.where(self._found & ~self._world, guess, expected.zoom * self._points + expected.shift)
        places, found = flow(self._key, grey, self._points, guess)
        groups = layers(self._points, places, found)
        explained = sum(int(layer.members.sum()) for layer in groups)
        if explained < 0.2 * self._explained and _is_another_scene(self._grey, grey):
            return False
        self._grey, self._explained = grey, explained
        world = self._world_layer(groups, places)
        view = refit(world.view, self._points[found], places[found]) if world else expected
        before = self._since_key
        if self._is_resting and self._distance(view, before) < 0.12:
            self._ignore_changed_probes(frame)
            return True
        self._is_resting = False
        self._pace, self._since_key = view.after(before.inverse()), view
        self._places_before = np.where(self._found, self._places, places)
        self._places, self._found = places, found
        self.view = self._to_frame.after(view).after(self._to_frame.inverse()).after(self._key_view)
        if world and all(self._distance(view, other.view) > 3 * TOLERANCE for other in groups if other is not world):
            self._world = world.members
        self._calm = self._calm + 1 if self._distance(view, before) < 0.03 else 0
        members = int(world.members.sum()) if world else 0
        self._most_members = max(self._most_members, int(self._world.sum()))
        far = self._distance(view, View()) > max(grey.shape) / 6 or abs(view.zoom - 1) > 0.04
        if self._calm > 8 or far or members < 0.6 * self._most_members or members < _FEWEST_CORNERS:
            resting = self._calm > 8
            self._set_key(grey, places[self._world & found])
            if resting:
                self._set_probes(frame, self._points)
        return True

    def _set_key(self, grey: Pixels, known: Points) -> None:
        """`known` are corners that are known to lie in the world."""
        height, width = grey.shape
        known = known[(abs(known.real - width / 2) < width / 2 - 6) & (abs(known.imag - height / 2) < height / 2 - 6)]
        known = known[:: len(known) // 40 + 1]
        fresh = corners(grey)
        fresh = fresh[abs(fresh[:, None] - known).min(axis=1, initial=np.inf) > 4]
        self._key = self._grey = grey
        self._key_view, self._since_key = self.view, View()
        self._points = self._places = self._places_before = np.concatenate([known, fresh])
        self._world: Flags = np.arange(len(self._points)) < len(known)
        self._found: Flags = np.zeros(len(self._points), bool)
        self._explained = len(self._points)
        self._most_members = self._calm = 0

    def _set_probes(self, frame: Frame, points: Points) -> None:
        """At rest, only a few pixels on the steep sides of each corner are read."""
        self._is_resting, self._pace = True, View()
        luma = frame.planes[0]
        centres = self._to_frame.zoom * points + self._to_frame.shift
        offsets = np.arange(-3, 4) * self._step
        rows = (centres.imag.astype(int)[:, None] + offsets.repeat(7)).clip(1, frame.height - 2)
        columns = (centres.real.astype(int)[:, None] + np.tile(offsets, 7)).clip(1, frame.width - 2)
        across = abs(luma[rows, columns + 1].astype(int) - luma[rows, columns - 1]).argmax(axis=1)
        down = abs(luma[rows + 1, columns].astype(int) - luma[rows - 1, columns]).argmax(axis=1)
        steepest = np.arange(len(points)), np.array([across, down])
        self._probes = rows[steepest].ravel(), columns[steepest].ravel()
        self._probe_values = luma[self._probes].astype(np.int16)
        self._alarm = max(len(points) // 16, 5)

    def _probes_changed(self, frame: Frame) -> bool:
        return np.count_nonzero(abs(frame.planes[0][self._probes] - self._probe_values) > _PROBE_CHANGE) >= self._alarm

    def _ignore_changed_probes(self, frame: Frame) -> None:
        self._probe_values = frame.planes[0][self._probes].astype(np.int16)

    def _distance(self, one: View, other: View) -> float:
        """How far two views differ, at the corners of the picture."""
        height, width = self._key.shape
        return max(abs(one.show(z) - other.show(z)) for z in (0j, complex(width, height)))

    def _world_layer(self, groups: list[Layer], places: Points) -> Layer | None:
        """Backdrops move more slowly than the world and the score line not at all, so it is the fastest wide layer."""
        known = [int((layer.members & self._world).sum()) for layer in groups]
        if max(known, default=0) >= max(4, self._world.sum() / 3):
            trusted = groups[int(np.argmax(known))]
            if self._distance(trusted.view, View()) > 3 * TOLERANCE:
                return trusted
        height = len(self._key)
        wide = [
            layer
            for layer in groups
            if layer.members.sum() >= max(_FEWEST_CORNERS, groups[0].members.sum() / 12)
            and layer.reach > min(self._key.shape) / 2.5
        ]
        # Clouds drift by themselves, but they stay in the sky.
        grounded = [layer for layer in wide if np.sort(places[layer.members].imag)[-2] > 0.6 * height]
        return max(grounded or wide, key=lambda layer: self._distance(layer.view, View()), default=None)


def _is_another_scene(before: Pixels, after: Pixels) -> bool:
    """Whether two pictures differ in more than brightness, even when blurred enough to hide a fast pan."""
    small = [cv2.resize(grey, (16, 12), interpolation=cv2.INTER_AREA) for grey in (before, after)]
    likeness = float(cv2.matchTemplate(*small, cv2.TM_CCOEFF_NORMED)[0, 0])
    return likeness < 0.7 and cv2.absdiff(*small).mean() > 4
