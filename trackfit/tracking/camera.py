"""The pan and zoom of the camera, frame by frame."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.layers import Points, View, corners, flow, layers, step_for
from trackfit.tracking.probes import Probes
from trackfit.tracking.stage import Shot, Spot, Stage
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 1000
"""Pictures are halved until they are no larger than this."""
_STILL = 0.3
"""A move, in pixels, that is taken for noise."""
_CALM_FRAMES = 10
_FALSE_ALARM_FRAMES = 4


class _Take(NamedTuple):
    number: int
    view: View
    """From the key frame to this one."""
    shot: Shot


class Camera:
    """Give it frames in order, forwards or backwards. Each is measured against a key frame, so errors do not add up."""

    _takes: list[_Take]
    _explained: int
    """How many corners the last frame's layers held."""
    _most_members: int

    def __init__(self, first: Frame, views: dict[int, View], unmeasured: set[int]) -> None:
        """Each frame's view is written into `views`, and may be corrected until `settle` is called.

        Frames in which the camera was moving but no scenery could be found are added to `unmeasured`.
        """
        self._views, self._unmeasured = views, unmeasured
        self._step = step_for(max(first.width, first.height), _LONGEST_SIDE)
        self._latest = views.setdefault(first.number, View())
        self._pace = View()
        self._grey = first.grey(self._step)
        self._set_stage(Stage(self._grey, np.empty(0, np.complex64)))
        self._probes: Probes = Probes(first, self._stage.points, self._step)
        self._is_resting = self._was_resting = True

    def advance(self, frame: Frame, objects: Iterable[Spot] = ()) -> bool:
        """Measure the next frame. False means a cut to another scene, and the end of this camera.

        `objects` are where things that are known to be no scenery may be.
        """
        if self._is_resting and not self._probes.have_changed(frame):
            self._views[frame.number] = self._latest
            return True
        stage, grey = self._stage, frame.grey(self._step)
        previous = self._takes[-1].view if self._takes else View()
        expected = self._pace.after(previous)
        spots = [Spot(centre / self._step, radius / self._step) for centre, radius in objects]
        shot = stage.shoot(grey, self._guess(expected), spots)
        explained = sum(int(layer.members.sum()) for layer in shot.layers)
        if explained < 0.3 * self._explained and _is_another_scene(self._grey, grey):
            self.settle()
            return False
        self._grey, self._explained, self._is_resting = grey, explained, False
        view = stage.learn(shot)
        is_blind = view is None and self._pace != View()
        if is_blind:
            self._unmeasured.add(frame.number)
        view = view or expected
        self._pace = view.after(previous.inverse()) if stage.distance(view) > _STILL else View()
        self._takes.append(_Take(frame.number, view, shot))
        self._place(frame.number, view)

        is_calm = self._is_calm(view)
        if (is_calm and not stage.is_splitting) or is_blind or self._is_stale(view, shot):
            self._start_afresh(frame, shot, is_calm)
        return True

    def settle(self) -> bool:
        """Go over the frames since the key frame again, now that the world's corners are known. Has it moved?

        At the start of a pan, all layers are too close together to be told apart.
        """
        takes, self._takes = self._takes, []
        least = 2 * _STILL if self._was_resting else 0.1
        has_moved = any(self._stage.distance(take.view) > least for take in takes)
        may_zoom = any(take.view.zoom != 1 for take in takes[-3:] + takes[len(takes) // 2 :][:1])
        for number, view, shot in takes:
            self._place(number, (self._stage.view(shot, may_zoom) or view) if has_moved else View())
        return has_moved

    def _is_calm(self, view: View) -> bool:
        """Whether the view has held for a while. After a false alarm, a shorter while will do."""
        count = _FALSE_ALARM_FRAMES if self._was_resting and self._stage.distance(view) < 0.03 else _CALM_FRAMES
        recent = self._takes[-count:]
        return len(recent) == count and all(self._stage.distance(take.view, view) < 0.08 for take in recent)

    def _is_stale(self, view: View, shot: Shot) -> bool:
        members = int((self._stage.world & shot.found).sum())
        self._most_members = max(self._most_members, members)
        is_far = self._stage.distance(view) > max(self._grey.shape) / 6 or abs(view.zoom - 1) > 0.04
        longest = 240 if self._explained > len(shot.found) / 3 else 30
        return is_far or len(self._takes) >= longest or members < 0.6 * self._most_members

    def _start_afresh(self, frame: Frame, shot: Shot, is_calm: bool) -> None:
        has_moved = self.settle()
        if has_moved or not is_calm:
            self._set_stage(Stage(self._grey, shot.places[self._stage.world & shot.found], self._stage.depth))
        if is_calm and has_moved:
            self._probes = Probes(frame, self._stage.points, self._step)
        elif is_calm:
            self._probes.drop_changed(frame)
        self._is_resting, self._was_resting = is_calm, is_calm or not has_moved
        self._pace = View() if is_calm else self._pace

    def _set_stage(self, stage: Stage) -> None:
        self._stage, self._key_view = stage, self._latest
        self._takes = []
        self._explained, self._most_members = len(stage.points), 0

    def _place(self, number: int, since_key: View) -> None:
        to_frame = View.of_step(self._step)
        self._views[number] = self._latest = to_frame.after(since_key).after(to_frame.inverse()).after(self._key_view)

    def _guess(self, expected: View) -> Points:
        """Each corner keeps its own pace; one that has none goes with the world."""
        points = self._stage.points
        guess = expected.show_all(points)
        if not self._takes:
            return guess
        last = self._takes[-1].shot
        before, known = self._takes[-2].shot[:2] if self._takes[1:] else (points, True)
        own = np.where(known, 2 * last.places - before, last.places)
        return np.where(last.found & ~self._stage.world, own, guess)


def _is_another_scene(before: Pixels, after: Pixels) -> bool:
    """Whether two pictures share little scenery, and differ even when blurred enough to hide a fast pan."""
    old, new = (cv2.resize(grey, (16, 12), interpolation=cv2.INTER_AREA) for grey in (before, after))
    likeness = float(cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED)[0, 0])
    if likeness > 0.7 or cv2.absdiff(old, new).mean() < 4:
        return False
    points = corners(before)
    return sum(layer.members.sum() for layer in layers(points, *flow(before, after, points, points))) <= len(points) / 4
