"""Go on to the next shot, while the last one still lies where it landed."""

from trackfit.tracking.association.follower import Follower
from trackfit.tracking.association.motion_model import Sighting
from trackfit.tracking.association.runs import SPENT_SECONDS, credible, rest_reach
from trackfit.tracking.camera.motion import Moment

_LEAST_FLIGHT = 4
"""In radii."""


class Relay:
    """While an object rests, an heir looks out for a look-alike. Its finds count if the object never moves again."""

    def __init__(self, follower: Follower) -> None:
        self._follower, self._rest = follower, _Rest(follower)
        self._heir: tuple[Follower, _Rest] | None = None

    def step(self, now: Moment) -> None:
        """Call it after the follower's own step."""
        if self._heir is None:
            if self._rest.is_spent():
                heir = self._follower.heir(now)
                self._heir = heir, _Rest(heir)
            return
        heir, rest = self._heir
        if abs(self._follower.sightings[-1].world - heir.sightings[0].world) > self._follower.radius:
            self._heir = None
            return
        heir.step(now)
        if not heir.missed and rest.is_spent():
            heir.let_go()

    def finish(self) -> None:
        """Put the later attempts in place of the rest."""
        if self._heir:
            own, radius = self._follower.sightings, self._follower.radius
            spent, *later = self._heir[0].sightings
            flight = [seen for seen in own if seen.frame <= spent.frame]
            later = [seen for seen in later if seen.run != spent.run]
            if later and credible(flight + later, own[0].frame, radius)[-1].frame >= later[0].frame:
                own[:] = flight + later


class _Rest:
    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._start = self._since = follower.sightings[0]
        self._has_flown = False
        for seen in follower.sightings:
            self._add(seen)

    def is_spent(self) -> bool:
        self._add(seen := self._follower.sightings[-1])
        return self._has_flown and seen.time - self._since.time > SPENT_SECONDS

    def _add(self, seen: Sighting) -> None:
        radius = self._follower.radius
        if abs(seen.world - self._since.world) > rest_reach(radius):
            self._since = seen
            self._has_flown |= abs(seen.world - self._start.world) > _LEAST_FLIGHT * radius
