"""The pan and zoom of the camera, measured on the layer of the scenery that the action lies in."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.layers import Flags, Layer, Points, View, consensus, corners, flow, layers, step_for, within
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 1000
"""Pictures are halved until they are no larger than this."""
_PROBE_CHANGE = 10
_FEWEST_CORNERS = 7
_STILL, _DISTINCT = 0.3, 2.5
"""Moves, in pixels, that are taken for noise, and at which layers can be told apart."""
_CALM_FRAMES = 10


class _Shot(NamedTuple):
    number: int
    view: View
    """From the key frame to this one."""
    places: Points
    found: Flags


class _Probes:
    """A few pixels on the steep sides of each corner: all that is read while the camera rests."""

    def __init__(self, frame: Frame, points: Points, step: int) -> None:
        luma = frame.planes[0]
        offsets = np.arange(-3, 4) * step
        rows = ((points.imag * step).astype(int)[:, None] + offsets.repeat(7)).clip(1, frame.height - 2)
        columns = ((points.real * step).astype(int)[:, None] + np.tile(offsets, 7)).clip(1, frame.width - 2)
        across = abs(luma[rows, columns + 1].astype(int) - luma[rows, columns - 1]).argmax(axis=1)
        down = abs(luma[rows + 1, columns].astype(int) - luma[rows - 1, columns]).argmax(axis=1)
        steepest = np.arange(len(points)), np.array([across, down])
        self._rows, self._columns = rows[steepest].ravel(), columns[steepest].ravel()
        self._values = luma[self._rows, self._columns].astype(np.int16)
        self._alarm = max(len(points) // 12, 5)

    def have_changed(self, frame: Frame) -> bool:
        return np.count_nonzero(self._changed(frame)) >= self._alarm

    def drop_changed(self, frame: Frame) -> None:
        """Stop watching what changes by itself, unless that is most of the picture, as when the light changes."""
        kept = ~self._changed(frame)
        if kept.mean() > 0.5 and kept.sum() > 6 * self._alarm:
            self._rows, self._columns = self._rows[kept], self._columns[kept]
        self._values = frame.planes[0][self._rows, self._columns].astype(np.int16)

    def _changed(self, frame: Frame) -> Flags:
        return abs(frame.planes[0][self._rows, self._columns] - self._values) > _PROBE_CHANGE


class Camera:
    """Give it frames in order, forwards or backwards. Each is measured against a key frame, so errors do not add up."""

    def __init__(self, first: Frame, views: dict[int, View]) -> None:
        """Each frame's view is written into `views`, and may be corrected until `settle` is called."""
        self._views = views
        self._step = step_for(max(first.width, first.height), _LONGEST_SIDE)
        self._latest = views.setdefault(first.number, View())
        self._pace = View()
        self._set_key(first.grey(self._step), np.empty(0, np.complex64))
        self._probes = _Probes(first, self._points, self._step)
        self._is_resting = self._was_resting = True
        self._is_splitting = False

    def advance(self, frame: Frame) -> bool:
        """Measure the next frame. False means a cut to another scene, and the end of this camera."""
        if self._is_resting and not self._probes.have_changed(frame):
            self._views[frame.number] = self._latest
            return True
        grey = frame.grey(self._step)
        previous = self._shots[-1].view if self._shots else View()
        expected = self._pace.after(previous)
        places, found = flow(self._key, grey, self._points, self._guess(expected))
        groups = layers(self._points, places, found)
        explained = sum(int(layer.members.sum()) for layer in groups)
        if explained < 0.2 * self._explained and _is_another_scene(self._grey, grey):
            self.settle()
            return False
        self._grey, self._explained, self._is_resting = grey, explained, False
        world = self._world_layer(groups, places)
        view = world.view if world else expected
        if world and self._distance(view, View()) > _DISTINCT:
            self._world = world.members
        self._pace = view.after(previous.inverse()) if self._distance(view, View()) > _STILL else View()
        self._record(_Shot(frame.number, view, places, found))
        self._most_members = max(self._most_members, int(self._world.sum()))

        recent = self._shots[-_CALM_FRAMES:]
        is_calm = len(recent) == _CALM_FRAMES and all(self._distance(shot.view, view) < 0.08 for shot in recent)
        is_calm = is_calm and not self._is_splitting
        is_far = self._distance(view, View()) > max(grey.shape) / 6 or abs(view.zoom - 1) > 0.04
        is_stale = len(self._shots) >= 240 or (explained < 0.5 * len(self._points) and len(self._shots) >= 30)
        has_thinned = self._world.sum() < 0.6 * self._most_members or (not world and self._pace != View())
        if is_calm or is_far or is_stale or has_thinned:
            has_moved = self.settle()
            if has_moved or not is_calm:
                self._set_key(grey, places[self._world & found])
                self._probes = _Probes(frame, self._points, self._step) if is_calm else self._probes
            else:
                self._probes.drop_changed(frame)
            self._was_resting = not has_moved or is_calm
            self._is_resting, self._pace = is_calm, View() if is_calm else self._pace
        return True

    def settle(self) -> bool:
        """Go over the frames since the key frame again, now that the world's corners are known. Has it moved?

        At the start of a pan, all layers are too close together to be told apart.
        """
        shots, self._shots = self._shots, []
        has_moved = any(
            self._distance(shot.view, View()) > (2 * _STILL if self._was_resting else 0.1) for shot in shots
        )
        is_pan = all(shot.view.zoom == 1 for shot in shots[-3:])
        for shot in shots:
            view, used = shot.view, shot.found & self._world
            if has_moved and used.sum() >= 4:
                view = consensus(self._points[used], shot.places[used], may_zoom=not is_pan)
            self._place(shot.number, view if has_moved else View())
        return has_moved

    def _record(self, shot: _Shot) -> None:
        self._shots.append(shot)
        self._place(shot.number, shot.view)

    def _place(self, number: int, since_key: View) -> None:
        to_frame = View.of_step(self._step)
        self._views[number] = self._latest = to_frame.after(since_key).after(to_frame.inverse()).after(self._key_view)

    def _guess(self, expected: View) -> Points:
        """Each corner keeps its own pace; one that has none goes with the world."""
        guess = expected.zoom * self._points + expected.shift
        if not self._shots:
            return guess
        last = self._shots[-1]
        before, known = (self._shots[-2].places, self._shots[-2].found) if self._shots[1:] else (self._points, True)
        return np.where(last.found & known & ~self._world, 2 * last.places - before, guess)

    def _set_key(self, grey: Pixels, known: Points) -> None:
        """`known` are corners that are known to lie in the world."""
        known = within(known, grey)
        known = known[:: len(known) // 40 + 1]
        fresh = corners(grey)
        fresh = fresh[abs(fresh[:, None] - known).min(axis=1, initial=np.inf) > 4]
        self._key = self._grey = grey
        self._key_view = self._latest
        self._points = np.concatenate([known, fresh])
        self._world: Flags = np.arange(len(self._points)) < len(known)
        self._shots: list[_Shot] = []
        self._explained, self._most_members = len(self._points), 0

    def _distance(self, one: View, other: View) -> float:
        """How far two views differ, at the corners of the picture."""
        height, width = self._key.shape
        return max(abs(one.show(z) - other.show(z)) for z in (0j, complex(width, height)))

    def _world_layer(self, groups: list[Layer], places: Points) -> Layer | None:
        """Backdrops move more slowly than the world and the score line not at all, so it is the fastest wide layer."""
        known = [int((layer.members & self._world).sum()) for layer in groups]
        if max(known, default=0) >= max(4, self._world.sum() / 3):
            trusted = groups[int(np.argmax(known))]
            if self._distance(trusted.view, View()) > _DISTINCT:
                return trusted
        wide = [layer for layer in groups if self._is_wide(layer, places, groups[0])]
        # Clouds drift by themselves, but they stay in the sky.
        grounded = [layer for layer in wide if np.sort(places[layer.members].imag)[-2] > 0.6 * len(self._key)] or wide
        if not grounded:
            return None
        largest = grounded[0]
        close = [layer for layer in grounded[1:] if self._distance(layer.view, largest.view) < _DISTINCT]
        self._is_splitting = any(layer.members.sum() > largest.members.sum() / 4 for layer in close)
        distinct = (layer for layer in grounded if not any(layer is other for other in close))
        return max(distinct, key=lambda layer: self._distance(layer.view, View()))

    def _is_wide(self, layer: Layer, places: Points, largest: Layer) -> bool:
        """Whether it is scenery, and not a few objects that travel together."""
        members = places[layer.members] * 8 / max(self._key.shape)
        cells = np.unique(np.floor(members.real) + 1j * np.floor(members.imag))
        is_large = len(members) >= max(_FEWEST_CORNERS, largest.members.sum() / 9)
        return is_large and len(cells) >= 4 and layer.reach > min(self._key.shape) / 2.5


def _is_another_scene(before: Pixels, after: Pixels) -> bool:
    """Whether two pictures differ in more than brightness, even when blurred enough to hide a fast pan."""
    small = [cv2.resize(grey, (16, 12), interpolation=cv2.INTER_AREA) for grey in (before, after)]
    likeness = float(cv2.matchTemplate(*small, cv2.TM_CCOEFF_NORMED)[0, 0])
    return likeness < 0.7 and cv2.absdiff(*small).mean() > 4
