"""One body while it is simulated: its state, the forces on it just now, and what has happened to it."""

import cmath
import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.motion.arrays import dot, unit
from trackfit.physics.component import Surroundings
from trackfit.physics.components import Stop, Surface
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.records import Event
from trackfit.physics.restoring import rule_of
from trackfit.physics.run import Happening, Run
from trackfit.physics.step import Dynamics, Stepping
from trackfit.physics.switching import Switching
from trackfit.physics.world import Actor, Pause, TakeUp, Wall, World, event, values_of

type State = tuple[complex, complex]
"""Position and velocity."""
EXACT = Stepping(CONTINUOUS)
_GRIP = 1 / 240
"""In seconds. Exact motion has no tick, but dry friction needs a time in which to stop a body."""


class Mover:
    def __init__(self, actor: Actor, world: World, slack: float, others: Mapping[str, Callable[[Any], Any]]):
        """Lengths under `slack` are rounding."""
        self.actor, self.world, self.slack = actor, world, slack
        self.position, self.velocity = actor.position, actor.velocity
        self.gain = 0j
        """Its mean acceleration over the last step."""
        self.waits, self.is_hidden, self.is_over = actor.waits, False, False
        self.cues = deque(sorted(actor.cues, key=lambda cue: (cue.t, isinstance(cue, Pause))))
        self.is_exact = world.stepping.integrator is CONTINUOUS and not world.is_replay
        self.law, self._carrier = actor.law, dict[Wall, int]()
        for wall in (wall for wall in actor.walls if wall.restitution is not None or not wall.meeting):
            self._carrier[wall] = len(self.law) if wall.term is None else wall.term
            if wall.term is None:
                self.law += Surface().term(slope=cmath.phase(-1j * wall.normal))
        self.switching = Switching(self.law, world.is_replay)
        self.is_on = {index: self.guard(index) > slack for index in self.switching.guarded}
        self.can_grip = any(term.component.resists or term.component.switched for term in self.law)
        self.supports: list[Wall] = []
        self.happenings: list[Happening] = []
        self.taken_up: list[float] = []
        self.rows: list[tuple[float, complex, complex, float]] = []
        tick = world.tick / world.stepping.ticks
        # A game turns and then pushes. A fit has found for itself how a measured heading lags.
        lag = 0.0 if world.stepping.integrator is CONTINUOUS or (actor.heading and actor.heading.is_measured) else tick
        step = min(tick, _GRIP) if self.is_exact and not world.is_fitted else tick
        self.surroundings = Surroundings(step, lambda t: self.angle(t + lag), others)
        self._levels: list[Any] = [0.0] * len(self.law)
        self.dynamics = Dynamics(self.law, self._levels, self.surroundings)

    def angle(self, t: float) -> float:
        return self.actor.heading.at(t) if self.actor.heading else 0.0

    def guard(self, index: int) -> float:
        return self.switching.guard(index, self.position, self.velocity)

    def prepare(self, start: float, end: float, looks: bool = True) -> None:
        """Settle which terms act over this span. Unless it `looks`, those that the state switches stay as they are."""
        levels = self.switching.levels(start, end)
        for index in self.is_on:
            levels[index] = self._guarded_level(index, start, end) if looks else self._levels[index]
        for index in self._carrier.values():
            levels[index] = 0.0
        self.supports = [wall for wall in self._carrier if self._lies_on(wall)]
        if self.supports:
            free = Dynamics(self.law, levels, self.surroundings).acceleration(start, self.position, self.velocity)
            self.supports = [wall for wall in self.supports if dot(free, wall.normal) <= 0]
        for wall in self.supports:
            levels[self._carrier[wall]] = 1.0
        if levels != self._levels:
            self._levels, self.dynamics = levels, Dynamics(self.law, levels, self.surroundings)

    def _guarded_level(self, index: int, start: float, end: float) -> float:
        depth, soon = self.guard(index), 1e-3 * (end - start)
        gain = self.dynamics.acceleration(start, self.position, self.velocity) * soon
        rate = (self.switching.guard(index, self.position + self.velocity * soon, self.velocity + gain) - depth) / soon
        # On the edge itself, the way that it is going decides.
        if (depth > 0 if abs(depth) > self.slack else rate > 0) != self.is_on[index]:
            self.cross(index, start)
        if self.world.is_fitted and not self.is_exact:
            # A fitted edge is only known to a tick's travel, so the fit lets it fall within a tick.
            return min(max(0.5 + depth / (abs(rate) * (end - start) + self.slack), 0.0), 1.0)
        return float(self.is_on[index])

    def _lies_on(self, wall: Wall) -> bool:
        height, rising = wall.height(self.position), dot(self.velocity, wall.normal) * self.world.tick
        if not wall.spans(self.position) or rising > self.slack:
            return False
        if -wall.depth < height < -10 * self.slack:
            self.position, self.velocity = self.position - wall.normal * height, self._along(wall)
            return True
        return bool(abs(height) < 10 * self.slack and rising > -self.slack)

    def _along(self, wall: Wall) -> complex:
        return self.velocity - wall.normal * dot(self.velocity, wall.normal)

    @property
    def is_grounded(self) -> bool:
        return any(wall.spans(self.position) and abs(wall.height(self.position)) < wall.depth for wall in self._carrier)

    def stepped(self, stepping: Stepping, t: float, span: float, state: State | None = None) -> State:
        position, velocity = state or (self.position, self.velocity)
        if self.waits:
            return position, 0j
        dynamics, late = self.dynamics, 1 + 0j
        if (heading := self.actor.heading) and heading.steers:
            # A game turns a car's velocity at once, before it pushes. Exact motion turns it half before, half after.
            then = heading.at(t + (span / 2 if stepping.integrator is CONTINUOUS else span))
            velocity *= cmath.rect(1, then - heading.at(t))
            late = cmath.rect(1, heading.at(t + span) - then)
            dynamics.forward = cmath.rect(1, then)
        if self.is_exact and (left := self.time_to_stop(t, position, velocity)) < span + self.surroundings.step:
            moving = min(left, span)
            return position + velocity * moving * (1 - moving / (2 * left)), velocity * (1 - moving / left) * late
        moved, after = dynamics.step(stepping, t, position, velocity, span)
        if not velocity and abs(after) * self.world.tick < 1e-3 * self.slack:
            # Straight down is not quite straight in floating point, which would slide it along a floor.
            return position, 0j
        return complex(moved), complex(after * late)

    def time_to_stop(self, t: float, position: complex, velocity: complex) -> float:
        """How soon friction stops the body, if it then holds it."""
        if not (self.can_grip and velocity):
            return math.inf
        slowing = -dot(self.dynamics.acceleration(t, position, velocity), unit(velocity))
        if abs(velocity) > 2 * slowing * self.world.tick:
            return math.inf
        sharp = Dynamics(self.law, self._levels, replace(self.surroundings, step=1e-9 * self.surroundings.step))
        sharp.forward = self.dynamics.forward
        slowing, creeping = (-dot(sharp.acceleration(t, position, v), unit(v)) for v in (velocity, velocity * 1e-3))
        is_held = creeping > 0.5 * slowing > 0 and abs(sharp.acceleration(t, position, 0j)) < 1e-9 * slowing
        return abs(velocity) / slowing if is_held else math.inf

    def lead(self, t: float, stored: complex) -> complex:
        """The path's velocity less the one that the integrator stores."""
        stepping = self.world.stepping
        if self.waits or not stepping.lead:
            return 0j
        _, allowed = self.dynamics.constrained(self.position, stored)
        return stepping.lead * (self.dynamics.step(stepping, t, self.position, stored, self.world.tick)[1] - allowed)

    def use_path_velocity(self, t: float) -> None:
        self.velocity += self.lead(t, self.velocity)

    def use_stored_velocity(self, t: float) -> None:
        stored = self.velocity
        for _ in range(4):
            stored = self.velocity - self.lead(t, stored)
        self.velocity = complex(stored)

    def take(self, state: State, t: float, span: float) -> None:
        self.gain = (state[1] - self.velocity) / span if span > 1e-3 * self.world.tick else self.gain
        is_still = abs(state[1]) * self.world.tick < 1e-3 * self.slack
        if (
            is_still
            and not self.world.is_replay
            and (left := self.time_to_stop(t, self.position, self.velocity)) < math.inf
        ):
            self.happenings.append(Happening(event(Stop.kind, t + left), state[0], 0j, 0j))
            state = state[0], 0j
        self.position, self.velocity = state

    def is_settled(self, t: float) -> bool:
        """Whether it is at rest with nothing to come that would move it. If so, rounding is taken off its velocity."""
        tick = self.world.tick
        if abs(self.velocity) * tick > 1e-3 * self.slack or self.cues or self.switching.next_change(t) < math.inf:
            return False
        self.prepare(t, t + tick)
        if not abs(self.stepped(EXACT, t, tick)[1]) * tick < 1e-3 * self.slack:
            return False
        self.velocity = 0j
        return True

    def cross(self, index: int, t: float) -> None:
        """The state switches a term on or off."""
        term, self.is_on[index] = self.law[index], not self.is_on[index]
        crossing = term.component.crossing(term, self.is_on[index], t, self.position, self.velocity)
        if crossing and not self.world.is_replay:
            self.undergo(crossing)

    def undergo(self, happening: Event, told_as: Event | None = None, **more: float) -> None:
        """Apply an event's rule, with these values beside its own."""
        rule, place, before = rule_of(happening.kind), self.position, self.velocity
        self.position, self.velocity = rule.reset(place, before, values_of(happening.parameters) | more)
        self.waits, self.is_hidden = rule.ends_flight, False
        self.happenings.append(Happening(told_as or happening, place, before, self.velocity))
        if rule.is_hit and not self.world.is_replay and not any(isinstance(cue, TakeUp) for cue in self.cues):
            self.cues = deque(cue for cue in self.cues if isinstance(cue, Event) and rule_of(cue.kind).sets_off)
        if rule.is_hit and not self.cues:
            self.record(happening.t, before)
            self.is_over = True

    def note_idle_cues(self, until: float) -> None:
        """Log the next events if they change nothing, so that their tick can be an ordinary one."""
        while self.cues and isinstance(cue := self.cues[0], Event) and cue.t < until and not (self.waits or cue.other):
            state, rule = (self.position, self.velocity), rule_of(cue.kind)
            if rule.ends_flight or rule.reset(*state, values_of(cue.parameters)) != state:
                return
            place = self.position + self.velocity * (cue.t - self.rows[-1][0])
            self.happenings.append(Happening(cue, place, self.velocity, self.velocity))
            self.cues.popleft()

    def pause(self, cue: Pause) -> None:
        self.velocity, self.waits, self.is_hidden = 0j, True, cue.is_hidden

    def take_up(self, cue: TakeUp) -> None:
        own, was_waiting = (self.position, self.velocity), self.waits
        self.position, self.velocity, self.waits, self.is_hidden = cue.position, cue.velocity, False, False
        if cue.is_stored:
            self.prepare(cue.t, cue.t + self.world.tick)
            self.use_path_velocity(cue.t)
        if cue.tolerance and not was_waiting:
            if abs(own[0] - self.position) + abs(own[1] - self.velocity) * cue.duration < cue.tolerance:
                self.position, self.velocity = own
            else:
                self.taken_up.append(cue.t)

    def record(self, t: float, velocity: complex) -> None:
        if self.is_over or (self.is_hidden and self.rows):
            return
        if self.rows and t - self.rows[-1][0] < 1e-6 * self.world.tick:
            self.rows.pop()
        self.rows.append((t, self.position, velocity, self.angle(t)))

    def run(self) -> Run:
        t, position, velocity, angle = map(np.array, zip(*self.rows, strict=True))
        return Run(
            self.actor.name,
            self.actor.law.name,
            t,
            np.column_stack([position.real, position.imag]),
            np.column_stack([velocity.real, velocity.imag]),
            self.law.potential(position),
            angle if self.actor.heading else None,
            tuple(self.happenings),
            taken_up=tuple(self.taken_up),
        )
