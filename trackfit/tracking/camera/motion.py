"""The pan, zoom and roll of the camera, frame by frame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched, count
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.camera.corners import UNLABELLED, Corners
from trackfit.tracking.camera.layers import FEWEST_CORNERS, STILL, Layer, Motion, find_layers, layer_of
from trackfit.tracking.camera.parallax import DISTINCT, Parallax, Segment
from trackfit.tracking.camera.probes import Probes
from trackfit.tracking.geometry import Points, View, step_for
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 700
"""Pictures are halved until they are no larger than this."""
_LONGEST_BURST, _BURST_PIXELS = 8, 16_000_000
_LONGEST_SEGMENT = 120
_CALM_FRAMES = 6
_MOST_ZOOM = 0.04
"""Beyond this zoom or roll, a corner no longer looks as it did in the key frame."""
_PLENTY = 30


class Views(NamedTuple):
    """A moment without its picture."""

    world: View
    backdrop: View
    shot: int


class Moment(NamedTuple):
    """A frame, with the camera's motion as far as it was known by then."""

    frame: Frame
    view: View = View()
    """From the world to the frame's pixels."""
    backdrop: View = View()
    """The same for the largest other layer of scenery."""
    shot: int = 0
    """The number of the first frame after the last cut."""
    steps: tuple[View, ...] = ()
    """How each layer of scenery has moved since the frame before."""

    @property
    def views(self) -> Views:
        return Views(self.view, self.backdrop, self.shot)


def layer_maps(start: Views, end: Views) -> list[View]:
    """The maps from one frame to another for the world, the backdrop and the score line. Only that outlasts a cut."""
    if start.shot != end.shot:
        return [View()]
    return list(dict.fromkeys([end.world.since(start.world), end.backdrop.since(start.backdrop), View()]))


class Camera:
    """Corners are followed from key frame to key frame, and sorted into layers, of which `Parallax` picks one."""

    _corners: Corners
    _grey: Pixels
    _latest: Moment

    def __init__(self, width: int, height: int, is_still: bool = False) -> None:
        self.cuts: list[int] = []
        """The first frames of new scenes."""
        self.unmeasured: list[int] = []
        """The frames in which a moving camera had no scenery to go by. `views` finds them."""
        self._is_still = is_still
        self._step = step_for(max(width, height), _LONGEST_SIDE)
        self._shape = height // self._step, width // self._step
        self._burst = min(_BURST_PIXELS // (width * height) + 2, _LONGEST_BURST)
        self.parallax = Parallax(self._shape)
        self._segments: list[Segment] = []
        self._labels = count()
        self._shots: dict[int, int] = {}
        self._probes: Probes | None = None
        self._times: dict[int, float] = {}
        """Of the frames that the corners have been followed through."""
        self._pending: list[Frame] = []

    def watch(self, frames: Iterable[Frame]) -> Iterator[Moment]:
        """Each frame with a provisional view. They come in bursts, which suits the processor's caches too."""
        for burst in batched(frames, self._burst, strict=False):
            yield from [now for frame in burst for now in self._take(frame)]
        if len(self._times) > 1:
            yield from self._release(self._close())

    def views(self) -> dict[int, View]:
        """For each frame that was watched, from the first frame of its scene to its own pixels, with hindsight."""
        since_key: dict[int, tuple[int, View]] = {}
        pace, end, self.unmeasured = 0j, -1, []
        for segment in self._segments:
            motion = self.parallax.world(segment)
            if motion is None and abs(pace) > STILL and segment.numbers[0] == end and len(segment.fixed) < 40:
                motion = Motion.steady(len(segment.numbers), pace)
                self.unmeasured += segment.numbers[1:]
            if motion is not None:
                pace, end = motion.shifts[-1] - motion.shifts[-2], segment.numbers[-1]
                for index, number in enumerate(segment.numbers[1:], 1):
                    since_key[number] = segment.numbers[0], self._in_frame(motion.view(index))
        views: dict[int, View] = {}
        view = View()
        for number, shot in self._shots.items():
            if number in since_key:
                key, move = since_key[number]
                view = move.after(views[key])
            views[number] = view = View() if number == shot else view
        far = complex(*self._shape[::-1]) * self._step
        has_moved = any(abs(view.show(z) - z) > self._step for view in set(views.values()) for z in (0j, far))
        return views if has_moved else dict.fromkeys(views, View())

    def may_be_formation(self) -> bool:
        """Whether what was taken for scenery could be objects that go to and fro together under a still camera."""
        return self.parallax.is_formation(self._segments)

    def _take(self, frame: Frame) -> list[Moment]:
        """The moments that are ready once this frame has been looked at."""
        if not self._shots:
            ready = [self._start_shot(frame)]
        elif self._is_still or self._rests(frame):
            self._latest = Moment(frame, *self._latest.views)
            self._times = {frame.number: frame.time}
            ready = [self._latest]
        else:
            self._probes = None
            ready = self._advance(frame)
        self._shots[frame.number] = self._latest.shot
        return ready

    def _start_shot(self, frame: Frame) -> Moment:
        self._latest = Moment(frame, shot=frame.number)
        if not self._is_still:
            self._grey = self._shrunk(frame)
            self._set_key(frame, None)
            self._probes = Probes(frame, self._corners.paths[0], self._step)
        return self._latest

    def _set_key(self, frame: Frame, earlier: Corners | None) -> None:
        self._corners, self._times = Corners(self._grey, earlier), {frame.number: frame.time}
        followed = self._segments[-1].layers.items() if earlier else ()
        self._layers: list[Layer] = []
        """Those that have been seen to move since the key frame, or just before it."""
        for label, layer in followed:
            if len(members := np.flatnonzero(self._corners.labels == label)) > 5 and self._is_worth_keeping(
                label, layer
            ):
                self._layers.append(layer._replace(members=members, motion=Motion.steady(1)))

    def _rests(self, frame: Frame) -> bool:
        """Whether the camera was at rest and still is: the probes are quiet, or else the corners are in place."""
        if not (self._probes and self._probes.have_changed(frame)):
            return self._probes is not None
        corners = self._corners
        corners.follow(self._shrunk(frame))
        moved = np.count_nonzero(abs(corners.paths[-1] - corners.paths[0]) > STILL / 2)
        is_in_place = moved <= FEWEST_CORNERS and len(corners.alive) >= 0.7 * len(corners)
        corners.retract()
        return bool(is_in_place) and self._probes.dismiss(frame)

    def _advance(self, frame: Frame) -> list[Moment]:
        corners, grey, ready = self._corners, self._shrunk(frame), []
        before = [len(corners.alive), *self._survivors()]
        corners.follow(grey)
        is_halved = [
            2 * now <= then for now, then in zip([len(corners.alive), *self._survivors()], before, strict=True)
        ]
        is_cut = is_halved[0] and _differ(self._grey, grey) and self._is_cut(grey)
        if is_cut or (any(is_halved) and before[0] > FEWEST_CORNERS and len(self._times) > 1):
            # End the segment while it still has its corners.
            corners.retract()
            ready = self._release(self._close()) if len(self._times) > 1 else []
            if is_cut:
                self.cuts.append(frame.number)
                return [*ready, self._start_shot(frame)]
            self._set_key(self._latest.frame, corners)
            return ready + self._advance(frame)
        self._grey, self._times[frame.number] = grey, frame.time
        self._pending.append(frame)
        if self._is_stale():
            ready = self._release(self._close())
            self._set_key(frame, corners)
        elif len(self._pending) >= self._burst:
            segment = self._segment(is_final=False)
            resting = self._resting()
            if resting is not None and not self._is_panning(segment):
                ready = self._release(self._close())
                self._set_key(frame, corners)
                points = self._corners.paths[0]
                is_fixed = abs(points[:, None] - resting).min(axis=1, initial=np.inf) > 8
                self._probes = Probes(frame, points[is_fixed], self._step)
            else:
                ready = self._release(segment)
        return ready

    def _is_cut(self, grey: Pixels) -> bool:
        """Whether the picture shares no scenery with the one before it, but for a score line."""
        corners = Corners(self._grey)
        corners.follow(grey)
        shared = [layer for layer in find_layers(np.array(corners.paths)) if self.parallax.is_wide(layer)]
        return sum(len(layer.members) * (1 if layer.travel > STILL else 0.3) for layer in shared) <= len(corners) / 5

    def _is_stale(self) -> bool:
        """Whether so many corners are lost, or have gone so far, that a new key frame is due."""
        corners = self._corners
        if len(self._times) >= _LONGEST_SEGMENT:
            return True
        left = self._survivors()
        for layer, survivors in zip(self._layers, left, strict=True):
            if survivors < 0.65 * len(layer.members) or abs(layer.motion.factors[-1] - 1) > _MOST_ZOOM:
                return True
        moves = np.abs(corners.paths[-1] - corners.paths[0])[corners.alive]
        is_far = np.count_nonzero(moves > max(self._shape) / 5) > max(len(moves) / 10, 12)
        return bool(is_far or (len(corners) > 16 and len(moves) < 0.5 * len(corners) and sum(left) < _PLENTY))

    def _is_worth_keeping(self, label: int, layer: Layer) -> bool:
        may_be_scenery = layer.reach > min(self._shape) / 8 or self.parallax.is_scenery(label)
        return len(layer.members) > 5 and layer.travel > STILL and may_be_scenery

    def _survivors(self) -> list[int]:
        """How many corners each layer still has."""
        return [int(np.isfinite(self._corners.paths[-1][layer.members]).sum()) for layer in self._layers]

    def _resting(self) -> Points | None:
        """If most corners have lately been at rest, the places of the others."""
        recent = np.array(self._corners.paths[-_CALM_FRAMES:])[:, self._corners.alive]
        is_moving = abs(recent - recent[0]).max(axis=0) > 0.08
        return recent[-1, is_moving] if is_moving.sum() <= max(len(is_moving) / 2, 12) else None

    def _is_panning(self, segment: Segment) -> bool:
        return any(
            self.parallax.is_wide(layer) and np.ptp(abs(layer.motion.moves(layer.middle)[-_CALM_FRAMES:])) > 0.08
            for layer in segment.layers.values()
        )

    def _close(self) -> Segment:
        segment = self._segment(is_final=True)
        self.parallax.add(segment)
        self._segments.append(segment)
        return segment

    def _segment(self, is_final: bool) -> Segment:
        """The layers since the key frame. Each has the label that most of its corners had, or else a new one."""
        corners = self._corners
        paths, alive = np.array(corners.paths), corners.alive
        travels = abs(paths - paths[0])[:, alive].max(axis=0)
        fixed = alive[travels <= STILL]
        found = find_layers(paths) if len(fixed) <= len(alive) - FEWEST_CORNERS else []
        layers: dict[int, Layer] = {}
        for layer in found:
            if layer.travel > DISTINCT or (layer.travel > STILL and (corners.labels[layer.members] < 0).mean() > 0.8):
                votes = Counter(corners.labels[layer.members].tolist())
                known = (one for one, count in votes.most_common() if count > 2 and one not in {UNLABELLED, *layers})
                layers[label if (label := next(known, None)) is not None else next(self._labels)] = layer
        # Layers that have hardly moved cannot be told apart by this segment, but may have been by an earlier one.
        slow = alive[travels <= DISTINCT + 1]
        for label, size in Counter(corners.labels[slow].tolist()).items():
            if size >= FEWEST_CORNERS and label not in {UNLABELLED, *layers}:
                layers[label] = layer_of(paths, slow[corners.labels[slow] == label])
        for label, layer in layers.items() if is_final else ():
            corners.labels[layer.members] = label
        first, *_, last = self._times.values()
        layers = dict(sorted(layers.items(), key=lambda item: -len(item[1].members)))
        return Segment(
            list(self._times), last - first, layers, paths[0, fixed], paths[[0, -1]][:, alive[travels > STILL]]
        )

    def _release(self, segment: Segment) -> list[Moment]:
        """The frames that have waited for this look at their layers."""
        world = self.parallax.likely_world(segment)
        wide = [one.motion for one in segment.layers.values() if one.travel > STILL and self.parallax.is_wide(one)]
        backdrop = next((motion for motion in wide if motion is not world), world)
        motions = [] if world is None else [world, *(motion for motion in wide if motion is not world)]
        ready = []
        for index, frame in enumerate(self._pending, len(segment.numbers) - len(self._pending)):
            steps = tuple(self._in_frame(motion.view(index).since(motion.view(index - 1))) for motion in motions)
            _, view, behind, shot, _ = self._latest
            if steps:
                view, behind = steps[0].after(view), steps[backdrop is not world].after(behind)
            self._latest = Moment(frame, view, behind, shot, steps)
            ready.append(self._latest)
        self._pending = []
        self._layers = [layer for label, layer in segment.layers.items() if self._is_worth_keeping(label, layer)]
        return ready

    def _in_frame(self, view: View) -> View:
        return view.within(View.of_step(self._step).inverse())

    def _shrunk(self, frame: Frame) -> Pixels:
        return cv2.GaussianBlur(frame.grey(self._step), (3, 3), 0)


def _differ(before: Pixels, after: Pixels) -> bool:
    """Whether two pictures are unlike even when they are blurred enough to hide a fast pan."""
    old, new = (cv2.resize(grey, (16, 12), interpolation=cv2.INTER_AREA) for grey in (before, after))
    return bool(cv2.absdiff(old, new).mean() > 4 and cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED)[0, 0] < 0.9)
