"""What changes a simulated velocity at once: the obstacles that a body meets, and the cues that it is given."""

import cmath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from trackfit.motion.arrays import dot, unit
from trackfit.physics.components import Bounce, Collision, Impact, Impulse
from trackfit.physics.mover import Mover, State
from trackfit.physics.records import Event
from trackfit.physics.restoring import rule_of
from trackfit.physics.world import Cue, Pair, Pause, TakeUp, Wall, event


@dataclass
class Obstacle:
    """Something that a mover meets when the gap between them closes."""

    mover: Mover
    index: int

    def gap(self, states: Sequence[State]) -> float:
        raise NotImplementedError

    def meet(self, t: float) -> None:
        raise NotImplementedError

    def applies(self, gap: float, after: Sequence[State]) -> bool:
        return not self.mover.waits

    def nearest(self, before: Sequence[State], after: Sequence[State]) -> float:
        """The share of a step at which the gap is least. A fast body may be out again by the step's end."""
        return 1.0


@dataclass
class Flat(Obstacle):
    wall: Wall

    def gap(self, states: Sequence[State]) -> float:
        return self.wall.height(states[self.index][0])

    def applies(self, gap: float, after: Sequence[State]) -> bool:
        mover, wall = self.mover, self.wall
        is_before = gap > -10 * mover.slack and wall.spans(after[self.index][0])
        return is_before and wall not in mover.supports and not mover.waits

    def meet(self, t: float) -> None:
        mover, wall = self.mover, self.wall
        mover.position -= wall.normal * wall.height(mover.position)
        meeting = wall.meeting and replace(wall.meeting, t=t)
        if wall.restitution is None:
            return mover.undergo(meeting or event(Impact.kind, t))
        # Ever smaller hops would never end, so one that is shorter than half a tick is not made.
        pressed = -dot(mover.dynamics.acceleration(t, mover.position, mover.velocity), wall.normal)
        hops = -wall.restitution * dot(mover.velocity, wall.normal) > pressed * mover.world.tick / 4
        bounce = event(Bounce.kind, t, restitution=wall.restitution * hops, normal=cmath.phase(wall.normal))
        mover.undergo(bounce, meeting)


@dataclass
class Round(Obstacle):
    centre: complex
    radius: float

    def offset(self, states: Sequence[State]) -> complex:
        return states[self.index][0] - self.centre

    def gap(self, states: Sequence[State]) -> float:
        return abs(self.offset(states)) - self.radius

    def nearest(self, before: Sequence[State], after: Sequence[State]) -> float:
        start = self.offset(before)
        chord = self.offset(after) - start
        share = -dot(start, chord) / abs(chord) ** 2 if abs(chord) > self.mover.slack else 1.0
        return share if 0 < share < 1 and abs(start + share * chord) < self.radius else 1.0

    def meet(self, t: float) -> None:
        self.mover.undergo(event(Impact.kind, t))


@dataclass
class Guard(Round):
    """Where the state switches a term. If the term has a field, it is this round."""

    term: int

    def gap(self, states: Sequence[State]) -> float:
        return self.mover.switching.guard(self.term, *states[self.index]) * (1 if self.mover.is_on[self.term] else -1)

    def nearest(self, before: Sequence[State], after: Sequence[State]) -> float:
        return 1.0 if self.mover.is_on[self.term] else super().nearest(before, after)

    def meet(self, t: float) -> None:
        self.mover.cross(self.term, t)


@dataclass
class OtherBody(Round):
    other: Mover
    other_index: int
    pair: Pair

    def offset(self, states: Sequence[State]) -> complex:
        return states[self.index][0] - states[self.other_index][0]

    def applies(self, gap: float, after: Sequence[State]) -> bool:
        return not (self.mover.is_over or self.other.is_over)

    def meet(self, t: float) -> None:
        one, other, pair = self.mover, self.other, self.pair
        velocities = {mover.actor.name: mover.velocity for mover in (one, other)}
        for own, partner, ratio in ((one, other, pair.mass_ratio), (other, one, 1 / pair.mass_ratio)):
            values = {"restitution": pair.restitution, "mass_ratio": ratio}
            normal = cmath.phase(unit(own.position - partner.position))
            obey(own, event(Collision.kind, t, partner.actor.name, normal=normal, **values), t, velocities)


def obstacles(movers: Sequence[Mover]) -> Iterator[Obstacle]:
    names = [mover.actor.name for mover in movers]
    for index, mover in enumerate(movers):
        actor, centres = mover.actor, mover.law.centres
        yield from (Flat(mover, index, wall) for wall in actor.walls)
        yield from (Round(mover, index, centres[rock.term], rock.radius) for rock in actor.rocks)
        # A game looks at the state only as a tick begins.
        for term in mover.is_on if mover.is_exact else ():
            yield Guard(mover, index, centres.get(term, 0j), mover.law[term].edge or 0.0, term)
        for pair in actor.pairs:
            if (other := names.index(pair.other)) > index:
                yield OtherBody(mover, index, 0j, pair.reach, movers[other], other, pair)


def obey(mover: Mover, cue: Cue, t: float, velocities: Mapping[str, complex]) -> None:
    """`velocities` are those of all the bodies, before anything happens at this time."""
    if isinstance(cue, Pause):
        mover.pause(cue)
    elif isinstance(cue, TakeUp):
        mover.take_up(cue)
    elif mover.world.is_replay or mover.is_grounded or not rule_of(cue.kind).needs_ground(cue):
        other = velocities.get(cue.other or "", 0j)
        mover.undergo(replace(cue, t=t), None, other_vx=other.real, other_vy=other.imag)


def tap(t: float, **parts: float) -> Event:
    """The player's tap, which sets `vx` or `vy`, or adds `dvx` or `dvy`."""
    return event(Impulse.kind, t, None, **parts)
