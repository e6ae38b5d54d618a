"""What changes a simulated velocity at once: the surfaces that a body meets, and the cues that it is given."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trackfit.physics.events import Event
from trackfit.physics.forces import unit_vector
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.kinematics import dot
from trackfit.physics.mover import Mover, State
from trackfit.physics.world import Pair, Wall, World, values_of


@dataclass
class Surface:
    """Something that a mover meets when the gap between them closes."""

    mover: Mover
    index: int

    def gap(self, states: Sequence[State]) -> float:
        raise NotImplementedError

    def meet(self, t: float) -> None:
        raise NotImplementedError

    def applies(self, gap: float) -> bool:
        return not self.mover.waits

    def nearest(self, before: Sequence[State], after: Sequence[State]) -> float:
        """The share of a step at which the gap is least. A fast body may be out again by the step's end."""
        return 1.0


@dataclass
class Flat(Surface):
    wall: Wall

    def gap(self, states: Sequence[State]) -> float:
        return self.wall.height(states[self.index][0])

    def applies(self, gap: float) -> bool:
        return gap > -10 * self.mover.slack and self.wall not in self.mover.supports and not self.mover.waits

    def meet(self, t: float) -> None:
        mover, wall = self.mover, self.wall
        mover.position -= wall.normal * wall.height(mover.position)
        if wall.restitution is None:
            return mover.halt("impact", t)
        # Ever smaller hops would never end, so one that is shorter than half a tick is not made.
        pressed = -wall.component(mover.acceleration(t, mover.position, mover.velocity))
        hops = -wall.restitution * wall.component(mover.velocity) > pressed * mover.world.tick / 4
        mover.bounce(wall.normal, wall.restitution * hops, t)


@dataclass
class Round(Surface):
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


class Rock(Round):
    def meet(self, t: float) -> None:
        self.mover.halt("impact", t)


@dataclass
class Edge(Round):
    place: int

    def gap(self, states: Sequence[State]) -> float:
        return -super().gap(states) if self.mover.inside[self.place] else super().gap(states)

    def nearest(self, before: Sequence[State], after: Sequence[State]) -> float:
        return 1.0 if self.mover.inside[self.place] else super().nearest(before, after)

    def meet(self, t: float) -> None:
        self.mover.cross(self.place, t)


@dataclass
class OtherBody(Round):
    other: Mover
    pair: Pair

    def offset(self, states: Sequence[State]) -> complex:
        return states[self.index][0] - states[self.pair.second][0]

    def applies(self, gap: float) -> bool:
        return not (self.mover.is_over or self.other.is_over)

    def meet(self, t: float) -> None:
        normal = unit_vector(self.mover.position - self.other.position)
        collide(self.mover, self.other, normal, self.pair.mass_ratio, self.pair.restitution, t)


def surfaces(movers: Sequence[Mover], world: World) -> Iterator[Surface]:
    for index, mover in enumerate(movers):
        yield from (Flat(mover, index, wall) for wall in mover.actor.walls)
        yield from (Rock(mover, index, mover.law[place].centre, size) for place, size in mover.actor.rocks.items())
        # A game looks at a field's edge only as a tick begins.
        for place, field in mover.fields.items() if world.integrator is CONTINUOUS else ():
            yield Edge(mover, index, field.centre, field.values["field_radius"], place)
    for pair in world.pairs:
        yield OtherBody(movers[pair.first], pair.first, 0j, pair.reach, movers[pair.second], pair)


def collide(one: Mover, other: Mover, normal: complex, mass_ratio: float, restitution: float, t: float) -> None:
    """`normal` points towards `one`, and `mass_ratio` is the other's mass over its own."""
    closing = dot(other.velocity - one.velocity, normal)
    if closing <= 0:
        return
    push = (1 + restitution) * closing * normal / (1 + mass_ratio)
    for mover, partner, change, ratio in (
        (one, other, push * mass_ratio, mass_ratio),
        (other, one, -push, 1 / mass_ratio),
    ):
        mover.restart(mover.position, mover.velocity + change)
        direction = cmath.phase(change)
        mover.log("collision", t, partner.actor.name, restitution=restitution, mass_ratio=ratio, normal=direction)


def obey(mover: Mover, cue: Event, t: float, movers: Sequence[Mover]) -> None:
    given, velocity = values_of(cue.parameters), mover.velocity
    normal = cmath.rect(1, given.get("normal", 0))
    if cue.kind == "restart":
        mover.restart(complex(given["x"], given["y"]), complex(given["vx"], given["vy"]))
    elif cue.kind == "launch":
        mover.restart(mover.position, cmath.rect(given["speed"], given["direction"]) if "direction" in given else 0j)
        mover.log("launch", t, speed=abs(mover.velocity))
    elif cue.kind == "impulse":
        vx = given.get("vx", velocity.real + given.get("dvx", 0))
        vy = given.get("vy", velocity.imag + given.get("dvy", 0))
        mover.velocity = complex(vx, vy)
        mover.log("impulse", t, vx=vx, vy=vy, dvx=vx - velocity.real, dvy=vy - velocity.imag)
    elif cue.kind == "bounce" and (into := -dot(velocity, normal)) > 0:
        # The energy tells the path's own rebound, which is half a tick's gravity away from a game's restitution.
        kept = 1 - 2 * given["energy_lost"] / into**2 if "energy_lost" in given else given["restitution"] ** 2
        mover.bounce(normal, math.sqrt(max(kept, 0)), t)
    elif cue.kind == "collision":
        for other in (other for other in movers if other.actor.name == cue.other):
            collide(mover, other, normal, given["mass_ratio"], given["restitution"], t)
    elif cue.kind in ("impact", "stop"):
        mover.halt(cue.kind, t)
