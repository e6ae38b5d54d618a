"""Where an object has been, and where it should be next."""

import cmath
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from trackfit.tracking.camera.motion import Moment
from trackfit.tracking.geometry import Pose, View


class Sighting(NamedTuple):
    frame: int
    time: float
    pose: Pose
    """On the screen."""
    view: View
    quality: float
    template: int
    """The number of the template that was matched."""
    run: int = 0
    """Sightings share a run while each follows on from the one before. A wrap or another attempt starts a new one."""

    @property
    def world(self) -> complex:
        return complex(self.view.undo(self.pose.position))

    def moved(self, offset: complex) -> Sighting:
        return self._replace(pose=self.pose.moved(offset))


def recent(sightings: Sequence[Sighting], count: int) -> list[Sighting]:
    """The last few of the latest run."""
    return [seen for seen in sightings[-count:] if seen.run == sightings[-1].run]


def predictions(sightings: Sequence[Sighting], now: Moment) -> list[Pose]:
    """The likeliest pose, and then the one of a repeated frame or a stop, and that of a body on a tight circle."""
    run = recent(sightings, 7)
    last = run[-1]
    resting = last.pose.seen_through(now.view.since(last.view))
    if len(run) == 1:
        return [resting, last.pose] if abs(resting.position - last.pose.position) > 1 else [resting]
    ahead, interval, step = now.frame.time - last.time, last.time - run[-2].time, last.world - run[-2].world
    move = step * ahead / interval + _acceleration(run) * ahead * (ahead + interval) / 2
    # The rate of turn is taken over more frames for a longer gap.
    base = run[max(-1 - round(ahead / interval + 0.6), -len(run))]
    angle = resting.angle + (last.pose.angle - base.pose.angle) * ahead / (last.time - base.time)
    poses = [Pose(now.view.show(last.world + move), angle, resting.zoom), resting]
    on_screen = last.pose.position + (last.pose.position - run[-2].pose.position) * ahead / interval
    if now.view != run[-2].view and abs(on_screen - poses[0].position) > 4:
        poses.append(poses[0]._replace(position=on_screen))  # The camera's jerk may have been a mistake.
    if len(run) > 2 and abs(before := run[-2].world - run[-3].world) > 2 and 0.7 < abs(step / before) < 1.4:
        bend = cmath.phase(step / before)
        poses.append(Pose(now.view.show(last.world + step * cmath.rect(1, bend)), resting.angle + bend, resting.zoom))
    return [poses[0], *(pose for pose in poses[1:] if abs(pose.position - poses[0].position) > 1)]


def _acceleration(run: Sequence[Sighting]) -> complex:
    if len(run) < 7:
        return 0j
    a, b, c = run[-7::3]
    middle = b.world
    return 2 * ((c.world - middle) / (c.time - b.time) - (middle - a.world) / (b.time - a.time)) / (c.time - a.time)


def stride(sightings: Sequence[Sighting]) -> float:
    """The longest recent step from one frame to the next, in pixels of the screen."""
    steps = (abs((b.world - a.world) / (b.frame - a.frame)) * b.view.zoom for a, b in pairwise(recent(sightings, 6)))
    return max(steps, default=0.0)
