"""One body while it is simulated: its state, the forces on it just now, and what has happened to it."""

import cmath
import math
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence

import numpy as np

from trackfit.physics.events import Event
from trackfit.physics.forces import unit_vector
from trackfit.physics.integrators import CONTINUOUS, Acceleration, Integrator
from trackfit.physics.kinematics import dot
from trackfit.physics.run import Run
from trackfit.physics.world import Actor, Wall, World, event

State = tuple[complex, complex]
"""Position and velocity."""
_CREEP = 1e-100
"""A speed at which friction has its full size, and drag none."""


class Mover:
    def __init__(self, actor: Actor, world: World, slack: float):
        """Lengths under `slack` are rounding."""
        self.actor, self.law, self.world, self.slack = actor, actor.law, world, slack
        self.position, self.velocity = actor.position, actor.velocity
        self.waits, self.is_over = actor.waits, False
        self.cues = deque(sorted(actor.cues, key=lambda cue: cue.t))
        self.fields = {place: self.law[place] for place in self.law.fields}
        self.inside = {place: self._depth(place) > slack for place in self.fields}
        self.switches = {
            place: action.switches.tolist() for place, action in enumerate(self.law) if action.switches is not None
        }
        turns = actor.heading.t.tolist() if actor.heading and not world.is_fitted else []
        self.changes = [*sorted(t for times in (turns, *self.switches.values()) for t in times), math.inf]
        self.can_grip = any(action.force.resists or action.force.switched for action in self.law)
        self.supports: list[Wall] = []
        self.events: list[Event] = []
        self.rows: list[tuple[float, complex, complex, float]] = []
        self._setting: tuple[list[float], float, float] | None = None

    def next_change(self, t: float) -> float:
        """When an engine or a turn next starts or ends."""
        return self.changes[bisect_right(self.changes, t)]

    def prepare(self, start: float, end: float) -> None:
        """Settle which forces act over this span, and which way the body points."""
        heading, turn_rate, angle = self.actor.heading, 0.0, 0.0
        is_exact = self.world.integrator is CONTINUOUS
        if heading:
            angle = heading.at(start)
            turn_rate = (heading.at(end) - angle) / (end - start)
        for place in self.fields:
            # On the edge itself, the way that it is going decides.
            depth = self._depth(place)
            if (depth > 0 if abs(depth) > self.slack else self._sinking(place) > 0) != self.inside[place]:
                self.cross(place, start)
        shares = [self._share(place, start, end) for place in range(len(self.law.actions))]
        if heading and turn_rate and is_exact:
            self._setting, self._free = (
                None,
                self._turning(shares, angle - turn_rate * start, turn_rate, heading.steers),
            )
        elif (setting := (shares, angle, turn_rate)) != self._setting:
            facing = cmath.rect(1, angle + turn_rate * (end - start))
            self._setting, self._free = setting, self.law.acceleration(shares, facing)
        self.feel_supports()

    def steer(self, start: float, end: float) -> None:
        """A game turns a car's velocity at once, before it pushes."""
        if (heading := self.actor.heading) and heading.steers:
            self.velocity *= cmath.rect(1, heading.at(end) - heading.at(start))

    def _turning(self, shares: Sequence[float], angle: float, rate: float, steers: bool) -> Acceleration:
        def acceleration(t: float, position: complex, velocity: complex) -> complex:
            pushed = self.law.acceleration(shares, cmath.rect(1, angle + rate * t))(t, position, velocity)
            return pushed + 1j * rate * velocity * steers

        return acceleration

    def _share(self, place: int, start: float, end: float) -> float:
        if place in self.fields:
            if self.world.is_fitted and self.world.integrator is not CONTINUOUS:
                # A fitted radius is only known to a tick's travel, so the fit lets an edge fall within a tick.
                stride = abs(self._sinking(place)) * (end - start) + self.slack
                return min(max(0.5 + self._depth(place) / stride, 0.0), 1.0)
            return float(self.inside[place])
        if place not in self.switches:
            return 1.0
        passed = bisect_right(self.switches[place], start)
        if passed == bisect_right(self.switches[place], end):
            return float(passed % 2)
        return float(self.law[place].on_share(start, end))

    def _depth(self, place: int) -> float:
        return self.fields[place].values["field_radius"] - abs(self.position - self.fields[place].centre)

    def _sinking(self, place: int) -> float:
        return dot(self.velocity, unit_vector(self.fields[place].centre - self.position))

    def feel_supports(self) -> None:
        """Find the walls that it lies on or slides along."""
        self.supports = [
            wall
            for wall in self.actor.walls
            if abs(wall.height(self.position)) < 10 * self.slack
            and abs(wall.component(self.velocity)) * self.world.tick < self.slack
        ]

    def acceleration(self, t: float, position: complex, velocity: complex) -> complex:
        if self.waits:
            return 0j
        acceleration = complex(self._free(t, position, velocity))
        for wall in self.supports:
            left = acceleration - wall.normal * min(wall.component(acceleration), 0)
            # Straight down is not quite straight in floating point, and the rest would slide a body along its floor.
            acceleration = left if abs(left) > 1e-12 * abs(acceleration) else 0j
        return acceleration

    def lead(self, t: float) -> complex:
        """The path's velocity less the one that the integrator stores."""
        ahead = self.world.integrator.lead * self.world.tick
        return ahead and ahead * self.acceleration(t, self.position, self.velocity)

    def stepped(self, integrator: Integrator, t: float, span: float, state: State | None = None) -> State:
        position, velocity = state or (self.position, self.velocity)
        if self.can_grip and (left := self._time_to_stop(t, position, velocity, span)) is not None:
            return position + velocity * left * (0.5 - integrator.lead), 0j
        moved, gained = integrator.step(self.acceleration, t, position, velocity, span)
        return position + moved, velocity + gained

    def _time_to_stop(self, t: float, position: complex, velocity: complex, span: float) -> float | None:
        """If friction stops the body within the span and then holds it. A plain step would push it backwards."""
        slowing = -dot(self.acceleration(t, position, velocity), unit_vector(velocity))
        if abs(velocity) > slowing * span:
            return None
        pushed = unit_vector(self.acceleration(t, position, 0j)) or 1 + 0j
        is_held = dot(self.acceleration(t, position, _CREEP * pushed), pushed) < -math.sqrt(_CREEP)
        return (abs(velocity) / slowing if velocity else 0.0) if is_held else None

    def take(self, state: State, t: float, span: float) -> None:
        if self.velocity and not state[1] and (left := self._time_to_stop(t, self.position, self.velocity, span)):
            self.log("stop", t + left)
        self.position, self.velocity = state

    def settle(self, t: float) -> bool:
        """Whether it is at rest with nothing to come that would move it. If so, rounding is taken off its velocity."""
        tick = self.world.tick
        if abs(self.velocity) * tick > 1e-3 * self.slack or self.cues or self.next_change(t) < math.inf:
            return False
        if not abs(self.stepped(CONTINUOUS, t, tick)[1]) * tick < 1e-3 * self.slack:
            return False
        self.velocity = 0j
        return True

    def log(self, kind: str, t: float, other: str | None = None, **parameters: float) -> None:
        self.events.append(event(kind, t, other, x=self.position.real, y=self.position.imag, **parameters))

    def cross(self, place: int, t: float) -> None:
        self.inside[place] = not self.inside[place]
        if not self.inside[place]:
            return self.log("leave_field", t, speed=abs(self.velocity))
        factor = self.fields[place].values.get("speed_factor", 1.0)
        steepness = math.asin(min(max(self._sinking(place) / (abs(self.velocity) or 1), -1), 1))
        self.log("enter_field", t, speed=abs(self.velocity), entry_angle=steepness, speed_factor=factor)
        self.velocity *= factor

    def restart(self, position: complex, velocity: complex) -> None:
        self.position, self.velocity, self.waits = position, velocity, False

    def bounce(self, normal: complex, restitution: float, t: float) -> None:
        before = self.velocity
        self.velocity -= (1 + restitution) * dot(before, normal) * normal
        lost = (abs(before) ** 2 - abs(self.velocity) ** 2) / 2
        self.log("bounce", t, restitution=restitution, normal=cmath.phase(normal), speed=abs(before), energy_lost=lost)

    def halt(self, kind: str, t: float) -> None:
        """Stop dead: for good, unless another launch is to come."""
        self.log(kind, t, speed=abs(self.velocity))
        if kind != "stop" and not any(cue.kind in ("launch", "restart") for cue in self.cues):
            self.record(t)
            self.is_over = True
            self.cues.clear()
        self.velocity, self.waits = 0j, True

    def record(self, t: float, lead: complex = 0j) -> None:
        if self.is_over:
            return
        if self.rows and t - self.rows[-1][0] < 1e-6 * self.world.tick:
            self.rows.pop()
        heading = self.actor.heading
        self.rows.append((t, self.position, self.velocity + lead, heading.at(t) if heading else 0.0))

    def run(self) -> Run:
        t, position, velocity, angle = map(np.array, zip(*self.rows, strict=True))
        return Run(
            self.actor.name,
            self.law.name,
            t,
            np.column_stack([position.real, position.imag]),
            np.column_stack([velocity.real, velocity.imag]),
            self.law.potential(position),
            angle if self.actor.heading else None,
            tuple(self.events),
            **self.actor.scenery(),
        )
