"""All the looks of one object: a main one, which is improved once, and a few for when it flaps, flashes or blurs."""

from __future__ import annotations

from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Match, Pose
from trackfit.tracking.outline import Outliner, Silhouette
from trackfit.tracking.portrait import Portrait
from trackfit.tracking.search import Searcher
from trackfit.video import Frame

_MOST_LOOKS = 5
_FIRST_SITTINGS = 7
_MOST_SITTINGS = 40
_WIDEST_SPACING = 5


class Wardrobe:
    def __init__(self, frame: Frame, silhouette: Silhouette) -> None:
        self.main = Look.of(frame, silhouette, Pose(silhouette.centre))
        self.spares: list[Look] = []
        self._searchers: dict[Look, Searcher] = {}
        self._portrait = Portrait(self.main, silhouette)
        self.is_sketch = True
        """Whether the main look is still the one from a single frame."""
        self.spacing = 0.5
        """How far, in radii, the object should travel between sittings."""

    def search(self, look: Look, frame: Frame, around: Pose, reach: float, count: int) -> list[Match]:
        if look not in self._searchers or abs(self._searchers[look].zoom / around.zoom - 1) > 0.1:
            self._searchers[look] = Searcher(look, around.zoom)
        return [look.align(frame, pose) for pose in self._searchers[look].candidates(frame, around, reach, count)]

    def sit(self, frame: Frame, pose: Pose, empty: Frame, to_empty: View) -> complex | None:
        """Add to a portrait. The first one becomes the main look, and then the shift of its centre is returned."""
        portrait = self._portrait
        portrait.add(frame, pose, empty, to_empty)
        if len(portrait) == _MOST_SITTINGS:
            # The second one only tells the centre, and does so best against the most varied backgrounds.
            self.spacing = 2 * self.spacing if self.spacing < _WIDEST_SPACING else float("inf")
            if self.spacing < float("inf"):
                portrait.halve()
        if not self.is_sketch or len(portrait) < _FIRST_SITTINGS:
            return None
        self.is_sketch, self.spacing = False, 1.5
        shape = portrait.silhouette()
        if shape is None:
            return None
        self.main, self.spares, self._searchers = portrait.look(shape), [], {}
        self._portrait = Portrait(self.main, shape)
        return shape.centre

    def centre(self) -> complex:
        """Where the centre of the silhouette lies, in the main look's axes."""
        count = len(self._portrait)
        shape = self._portrait.silhouette() if count >= 5 else None
        return shape.centre * count / (count + _FIRST_SITTINGS * (not self.is_sketch)) if shape else 0j

    def learn(self, frame: Frame, pose: Pose, is_matched: bool, empty: list[Frame]) -> tuple[Look, Pose] | None:
        """Add a look, if something of the object's size stands out near this pose from a frame that lacks it."""
        radius = self.main.radius * pose.zoom
        if not (empty and frame.holds(pose.position, 0.5 * radius)):
            return None
        outliner = Outliner(frame, pose.position, 2.5 * radius + 8)
        for other in empty[:2]:
            shape = outliner.against(other)
            if shape is None or not 0.75 < shape.area / pose.zoom**2 / self.main.area < 1.9:
                continue
            astray = abs(shape.centre - pose.position) / radius
            if astray > 0.6:
                continue
            if astray > 0.15 or not is_matched:
                pose = pose._replace(position=shape.centre)
            self.spares = [Look.of(frame, shape, pose, self.main.turns), *self.spares[: _MOST_LOOKS - 2]]
            self._searchers = {look: one for look, one in self._searchers.items() if look in (self.main, *self.spares)}
            return self.spares[0], pose
        return None
