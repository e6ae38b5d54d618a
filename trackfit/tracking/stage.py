"""Which layer of the scenery is the world that the action lies in, and how it has moved since a key frame."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trackfit.tracking.layers import Flags, Layer, Points, View, consensus, corners, fits, flow, layers, stay, within
from trackfit.video import Pixels

_FEWEST_CORNERS = 7
_DISTINCT = 2.5
"""The move, in pixels, at which layers can be told apart."""


class Shot(NamedTuple):
    """The key frame's corners in another frame."""

    places: Points
    found: Flags
    layers: list[Layer]


class Spot(NamedTuple):
    """A round part of a picture."""

    centre: complex
    radius: float


class Stage:
    """The corners of one key frame, and what is known about them."""

    def __init__(self, grey: Pixels, known: Points, depth: float | None = None) -> None:
        """`known` are corners that are known to lie in the world."""
        known = within(known, grey)
        known = known[:: len(known) // 40 + 1]
        fresh = corners(grey)
        self.grey = grey
        self.points = np.concatenate([known, fresh[abs(fresh[:, None] - known).min(axis=1, initial=np.inf) > 4]])
        self.world: Flags = np.arange(len(self.points)) < len(known)
        self.depth = depth
        """How many times as fast as the backdrop the world moves, where that has been seen."""
        self._depth_baseline = 4.0 if depth else 0.0
        self._contenders: deque[tuple[Flags, complex, complex]] = deque(maxlen=24)
        """The small layers that seemed to be in front of the backdrop, with how far each of the two had moved."""
        self.is_splitting = False
        """Whether layers have begun to part, but cannot be told apart yet."""

    def shoot(self, grey: Pixels, guess: Points, objects: Sequence[Spot]) -> Shot:
        """Find the corners in another frame. Those that move with one of the objects are left out."""
        places, found = flow(self.grey, grey, self.points, guess)
        # A fixed backdrop that repeats, such as rows of windows, also fits where the camera would have taken it.
        far = np.flatnonzero(~self.world & (abs(places - self.points) > 4))
        fixed = far[stay(self.grey, grey, self.points[far])]
        found[far[stay(self.grey, grey, places[far])]] = False  # Matched to a twin that was there all along.
        places[fixed], found[fixed] = self.points[fixed], True
        kept: list[Layer] = []
        for layer in layers(self.points, places, found):
            at = layer.view.show(layer.middle)
            is_object = any(max(abs(at - centre), layer.reach / 2) < radius for centre, radius in objects)
            if is_object or any(self._is_echo(layer, larger.view, grey) for larger in kept):
                found &= ~layer.members
            else:
                kept.append(layer)
        return Shot(places, found, kept)

    def _is_echo(self, layer: Layer, view: View, grey: Pixels) -> bool:
        """Whether a layer fits this other view as well: it is a repeating pattern, matched one period off."""
        own, other = layer.view.move(layer.middle), view.move(layer.middle)
        if min(abs(own), abs(other)) < 0.5 or abs(own - other) < 4:
            return False
        points = self.points[layer.members][:12]
        return bool(fits(self.grey, grey, points, view.show_all(points)).mean() > 0.6)

    def distance(self, one: View, other: View | None = None) -> float:
        """How far a view is from another, or from the key frame's, at the corners of the picture."""
        height, width = self.grey.shape
        return max(abs(one.show(z) - (other or View()).show(z)) for z in (0j, complex(width, height)))

    def learn(self, shot: Shot) -> View | None:
        """Find out which corners lie in the world, and give its view."""
        known = self.view(shot)
        front = self._front_layer(shot)
        if front is None:
            return known
        at = front.middle
        move = front.view.move(at)
        if known is not None:
            shared = (front.members & self.world).sum()
            # While most of the world is in view elsewhere, a layer that is nearly in step is a false match.
            leeway = 0.0 if (shot.found & self.world).sum() > max(2 * shared, _FEWEST_CORNERS) else 0.1
            is_same = abs(known.move(at) - move) < 1 + leeway * abs(known.move(at))
            is_nearer = not shared and front.is_in_front_of(front._replace(view=known))
            if not (is_same or is_nearer):
                return known
        others = [layer for layer in shot.layers if layer is not front and layer.members.sum() > _FEWEST_CORNERS]
        gap = min(abs(view.move(at) - move) for view in (View(), *(other.view for other in others)))
        if gap < _DISTINCT:
            return known or front.view
        self.world = front.members
        behind = shot.layers[0].view.move(at)
        if front.is_in_front_of(shot.layers[0]) and abs(behind) > self._depth_baseline:
            self.depth, self._depth_baseline = (move / behind).real, abs(behind)
        return self.view(shot) or front.view

    def view(self, shot: Shot, may_zoom: bool = True) -> View | None:
        """The world's view, from its own corners or else from the backdrop's. None if neither is known."""
        implied = None
        if self.depth and shot.layers and shot.layers[0].reach > min(self.grey.shape) / 2:
            zoom, shift = shot.layers[0].view
            implied = View(1 + self.depth * (zoom - 1), self.depth * shift)
        used = shot.found & self.world
        if used.sum() < 3:
            return implied
        before, after = self.points[used], shot.places[used]
        view = consensus(before, after, may_zoom)
        inside = np.abs(view.show_all(before) - after) < 0.6
        if inside.sum() < max(3, used.sum() / 4):
            return implied
        if implied and may_zoom and before[inside].std() < min(self.grey.shape) / 10:
            # A lone planet tells the pan well, but not the zoom.
            return View(implied.zoom, complex((after - implied.zoom * before)[inside].mean()))
        return view

    def _front_layer(self, shot: Shot) -> Layer | None:
        """Backdrops move more slowly than the world and the score line not at all, so it is the fastest layer."""
        scenery = [layer for layer in shot.layers if self._is_scenery(layer, shot)]
        if not scenery:
            return None
        largest, *rest = scenery
        distinct = [layer for layer in rest if self.distance(layer.view, largest.view) >= _DISTINCT]
        self.is_splitting = any(
            layer.members.sum() > largest.members.sum() / 4 and self.distance(layer.view, largest.view) < _DISTINCT
            for layer in rest
        )
        fastest = max(largest, *distinct, key=lambda layer: self.distance(layer.view)) if distinct else largest
        # The world may be no more than one planet in front of the stars. In front of ground, that is an object.
        nearer = [
            layer
            for layer in shot.layers
            if layer.members.sum() > 4 and layer.is_in_front_of(fastest) and (not distinct or self._is_wide(layer))
        ]
        return next((layer for layer in nearer if self._keeps_its_depth(layer, fastest)), fastest)

    def _keeps_its_depth(self, layer: Layer, backdrop: Layer) -> bool:
        """Whether it has moved in step with the backdrop for a while, as an object or a false match does not."""
        members = layer.members
        if self.world[members].mean() > 0.5 and not self.world[backdrop.members].any():
            return True
        own, behind = layer.view.move(layer.middle), backdrop.view.move(layer.middle)
        earlier = [moves for others, *moves in self._contenders if others[members].mean() > 0.5]
        self._contenders.append((members, own, behind))
        in_step = [
            abs(was_behind - was_own * behind / own) < 0.15 + 0.02 * abs(was_behind)
            for was_own, was_behind in earlier
            if abs(was_own - own) > 0.25 * abs(own)
        ]
        return len(earlier) >= 2 and sum(in_step) > 0.7 * len(in_step)

    def _is_wide(self, layer: Layer) -> bool:
        return layer.reach > min(self.grey.shape) / 2.5

    def _is_scenery(self, layer: Layer, shot: Shot) -> bool:
        """Whether it is wide, unlike a few objects that travel together, and reaches down, unlike clouds."""
        members = shot.places[layer.members]
        if len(members) < max(_FEWEST_CORNERS, shot.layers[0].members.sum() / 9):
            return False
        cells = np.unique(np.floor(members.view(np.float32) * 8 / max(self.grey.shape)).view(np.complex64))
        return bool(len(cells) >= 4 and self._is_wide(layer) and np.sort(members.imag)[-3] > 0.55 * len(self.grey))
