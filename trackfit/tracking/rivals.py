"""Tell an object that is being searched for from its twins."""

from trackfit.tracking.course import Sighting, stride
from trackfit.tracking.layers import View
from trackfit.tracking.look import Look, Match, Pose
from trackfit.tracking.wardrobe import Wardrobe
from trackfit.video import Frame

_ALIKE = 0.8
"""A twin has at least this share of the score of the match that it explains."""


class Rivals:
    """The look-alikes that were in the picture along with the object, when it was last seen."""

    def __init__(self, wardrobe: Wardrobe, frame: Frame, view: View) -> None:
        """`frame` and `view` are those of the last sighting."""
        self.places: list[complex] = []
        """In the world."""
        self._wardrobe, self._frame, self._view = wardrobe, frame, view

    def explain(self, match: Match, view: View, astray: float, sightings: list[Sighting]) -> bool:
        """Whether this is a twin that was already there, or on its way there.

        `astray` is how far the object would have had to leave its course to be there instead.
        """
        place, last, places = view.undo(match.pose.position), sightings[-1], self.places
        radius = self._wardrobe.main.radius * last.pose.zoom
        reach = min(astray, 6 * radius + 2 * stride(sightings[-6:]))
        if not any(abs(place - rival) < radius for rival in places):
            pose = Pose(self._view.show(place), match.pose.angle, last.pose.zoom)
            twins = self._twins(match.look, pose, reach, _ALIKE * match.score)
            places += [self._view.undo(twin) for twin in twins if abs(twin - last.pose.position) > radius]
        nearest = min(range(len(places)), key=lambda i: abs(place - places[i]), default=None)
        if nearest is None or abs(place - places[nearest]) > reach:
            return False
        places[nearest] = place
        return True

    def _twins(self, look: Look, pose: Pose, reach: float, least_score: float) -> list[complex]:
        twins = [look.align(self._frame, pose)]
        if twins[0].score < least_score:
            twins = self._wardrobe.search(look, self._frame, pose, reach * self._view.zoom, 2)
        return [twin.pose.position for twin in twins if twin.score > least_score]
