"""All the looks of one object: a main one, which is improved once, and a few for when it flaps, flashes or blurs."""

from collections.abc import Iterator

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
_SAME_PART = 0.6


class Wardrobe:
    def __init__(self, frame: Frame, silhouette: Silhouette, point: complex) -> None:
        """`point` is where the object was pointed at."""
        self._handle = point - silhouette.centre
        self._wear(Look.of(frame, silhouette, Pose(silhouette.centre)))
        self.is_sketch = True
        """Whether the main look is still the one from a single frame."""
        self.spacing = 0.5
        """How far, in radii, the object should travel between sittings."""

    def _wear(self, main: Look, offset: complex = 0j) -> None:
        """Start again from a new main look, whose centre has this place in the axes of the old one."""
        self.main = main
        self.spares: list[Look] = []
        self._searchers: dict[Look, Searcher] = {}
        self._portrait = Portrait(main)
        self._handle -= offset

    @property
    def looks(self) -> list[Look]:
        return [self.main, *self.spares]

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
        self._wear(portrait.look(shape), shape.centre)
        return shape.centre

    def centre(self) -> complex:
        """Where the centre of the silhouette lies, in the main look's axes."""
        count = len(self._portrait)
        shape = self._portrait.silhouette() if count >= 5 else None
        return shape.centre * count / (count + _FIRST_SITTINGS * (not self.is_sketch)) if shape else 0j

    def learn(
        self, frame: Frame, pose: Pose, placed_by: Look | None, empty: list[Frame], worn: Look
    ) -> tuple[Look, Pose] | None:
        """Add a look, if something of the object's size stands out near this pose.

        `empty` are frames that lack the object at that place, `placed_by` is the look that gave the pose, if any, and
        `worn` is the latest one.
        """
        radius = self.main.radius * pose.zoom
        if not frame.holds(pose.position, 0.5 * radius):
            return None
        for shape in _outlines(frame, pose.position, radius, empty):
            area = shape.area / pose.zoom**2
            if not self._is_of_its_size(area, worn):
                continue
            astray = abs(shape.centre - pose.position) / radius
            if astray > 0.6:
                continue
            # Trust the main look over the outline, which may take in the pointer. Errors of other looks would add up.
            if astray > (0.0 if placed_by is None else 0.4 if placed_by is self.main else 0.15):
                pose = pose._replace(position=shape.centre)
            self.spares = [Look.of(frame, shape, pose, self.main.turns), *self.spares[: _MOST_LOOKS - 2]]
            self._searchers = {look: one for look, one in self._searchers.items() if look in self.looks}
            return self.spares[0], pose
        return None

    def discard(self, spare: Look) -> None:
        self.spares = [look for look in self.spares if look is not spare]

    def shed(
        self, frame: Frame, pose: Pose, empty: list[Frame], before: Frame, was_at: Pose
    ) -> tuple[complex, Pose] | None:
        """Keep only the part that was pointed at, if that has left the rest behind: a flame, or a slingshot.

        This gives the shift of the centre, and the new pose.
        """
        if not self.main.is_in_the_open(frame, pose):
            return None
        for shape in _outlines(frame, pose.moved(self._handle).position, self.main.radius * pose.zoom, empty):
            if not 0.2 < shape.area / pose.zoom**2 / self.main.area < 0.8:
                continue
            now = pose._replace(position=shape.centre)
            then = Look.of(frame, shape, now, self.main.turns).align(before, was_at.moved(pose.offset_of(shape.centre)))
            if then.score > _SAME_PART:
                now = now._replace(angle=now.angle + was_at.angle - then.pose.angle)
                offset = was_at.offset_of(then.pose.position)
                self._wear(Look.of(frame, shape, now), offset)
                return offset, now
        return None

    def _is_of_its_size(self, area: float, worn: Look) -> bool:
        """A body that tumbles shows ever more or less of itself, but by degrees."""
        share = area / self.main.area
        return 0.65 < share < 1.6 or (0.35 < share < 2.5 and 0.7 < area / worn.area < 1.4)


def _outlines(frame: Frame, point: complex, radius: float, empty: list[Frame]) -> Iterator[Silhouette]:
    """What stands out at this point: from frames that lack the object there, or else from its surroundings."""
    if frame.holds(point):
        outliner = Outliner(frame, point, 2.5 * radius + 8)
        yield from filter(None, map(outliner.against, empty[:2]) if empty else [outliner.alone()])
