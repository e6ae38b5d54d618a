"""Where an object has been, where it should be next, and whether its path makes sense."""

import math
from itertools import pairwise
from typing import NamedTuple

from trackfit.tracking.layers import View
from trackfit.tracking.look import Pose

HINDSIGHT = 8
"""How many sightings on either side of a step are used to judge it."""
_LONGEST_LEAP = 6
"""A step may be this many times as fast as the fastest one near it."""


class Sighting(NamedTuple):
    frame: int
    time: float
    pose: Pose
    """On the screen."""
    view: View
    quality: float

    @property
    def world(self) -> complex:
        return self.view.undo(self.pose.position)

    def moved(self, offset: complex) -> Sighting:
        return self._replace(pose=self.pose.moved(offset))


def predict(sightings: list[Sighting], time: float, view: View) -> Pose:
    last = sightings[-1]
    world, angle, ahead = last.world, last.pose.angle, time - last.time
    if len(sightings) > 1:
        before = sightings[-2]
        interval = last.time - before.time
        world += (world - before.world) * ahead / interval + _acceleration(sightings) * ahead * (ahead + interval) / 2
        # The rate of turn is taken over more frames for a longer gap.
        base = sightings[max(-1 - round(ahead / interval + 0.6), -len(sightings))]
        angle += (angle - base.pose.angle) * ahead / (last.time - base.time)
    return Pose(view.show(world), angle, last.pose.zoom * view.zoom / last.view.zoom)


def _acceleration(sightings: list[Sighting]) -> complex:
    if len(sightings) < 7:
        return 0j
    a, b, c = sightings[-7::3]
    middle = b.world
    return 2 * ((c.world - middle) / (c.time - b.time) - (middle - a.world) / (b.time - a.time)) / (c.time - a.time)


def stride(sightings: list[Sighting]) -> float:
    """The longest step from one frame to the next among these sightings, in pixels of the screen."""
    steps = (abs((b.world - a.world) / (b.frame - a.frame)) * b.view.zoom for a, b in pairwise(sightings))
    return max(steps, default=0.0)


def is_leap(sightings: list[Sighting], index: int, radius: float) -> bool:
    """Whether the step to this sighting is far beyond its speed before and after: a jump to something else."""
    start, end = sightings[index - 1], sightings[index]
    distance = abs(end.world - start.world) * end.view.zoom - 2 * radius
    if distance <= 0:
        return False
    leap = end.world - start.world
    nearby = [*pairwise(sightings[max(index - HINDSIGHT, 0) : index]), *pairwise(sightings[index : index + HINDSIGHT])]
    back = min(nearby, key=lambda pair: abs(pair[1].world - pair[0].world + leap), default=None)
    if back and len(nearby) > 4 and abs(back[1].world - back[0].world + leap) < 0.3 * abs(leap):
        nearby.remove(back)  # Jumping back again is no excuse.
    usual = max((stride(list(pair)) for pair in nearby), default=math.inf)
    return distance > _LONGEST_LEAP * usual * abs(end.frame - start.frame)
