"""The game loop: play a world from its start to its end, tick by tick."""

import math

import numpy as np

from trackfit.errors import UsageError
from trackfit.physics.encounters import Surface, obey, surfaces
from trackfit.physics.integrators import CONTINUOUS, Integrator
from trackfit.physics.mover import Mover, State
from trackfit.physics.run import Run
from trackfit.physics.world import World

MOST_STEPS = 200_000
"""In one run, over all its bodies."""
_SLACK = 1e-10
"""Of the world's size: a length that counts as none."""
_STEP_ERROR = 10.0
"""In slacks: what one step of exact motion may be out by."""
_FARTHEST = 1e30
"""In slacks: a body that gets this far has been flung away by its integrator."""
_MOMENT = 1e-9
"""Of a tick: a time that counts as none."""
_HALVINGS = 40


def play(world: World) -> tuple[Run, ...]:
    """One run for each actor. It ends early at an impact, at rest, or with a `diverge` event if the numbers blow up."""
    ticks = (world.end - world.start) / world.tick
    if ticks * len(world.actors) > MOST_STEPS:
        raise UsageError(
            f"{world.end - world.start:g} s at {1 / world.tick:g} ticks a second is {ticks * len(world.actors):,.0f} "
            f"steps, and the limit is {MOST_STEPS:,}. Shorten --duration or lower --tick."
        )
    with np.errstate(all="ignore"):
        return _Loop(world).play(max(math.ceil(ticks - 1e-6), 1))


def _size(world: World) -> float:
    lengths = [pair.reach for pair in world.pairs]
    for actor in world.actors:
        lengths += [abs(actor.position), abs(actor.velocity) * 60 * world.tick]
        lengths += [abs(action.centre) for action in actor.law if action.is_central]
    return max(lengths) or 1.0


class _Loop:
    def __init__(self, world: World):
        self.world, self.slack, self.moment = world, _SLACK * _size(world), _MOMENT * world.tick
        self.movers = [Mover(actor, world, self.slack) for actor in world.actors]
        self.surfaces = list(surfaces(self.movers, world))
        self.is_exact = world.integrator is CONTINUOUS
        self.stride = world.tick
        """The longest step that exact motion has lately been able to take."""
        self.spare_steps = MOST_STEPS

    def play(self, ticks: int) -> tuple[Run, ...]:
        world, movers = self.world, self.movers
        for mover in movers:
            mover.record(world.start)
        for count in range(ticks):
            start, end = world.start + count * world.tick, world.start + (count + 1) * world.tick
            end = min(end, world.end) if self.is_exact else end
            try:
                self._glide(start, end) if self.is_exact else self._tick(start, end, is_first=not count)
            except ArithmeticError:
                for mover in movers:
                    mover.log("diverge", start)
                break
            still = [mover.is_over or mover.settle(end) for mover in movers]
            for mover in movers:
                mover.record(end, mover.lead(end) if world.is_fitted else 0j)
            if all(still):
                break
        return tuple(mover.run() for mover in movers)

    def _tick(self, start: float, end: float, is_first: bool) -> None:
        """A tick that holds a hit is taken as exact motion, so that the hit falls at its own time within it."""
        world, movers = self.world, self.movers
        if not world.is_fitted:
            self._obey(start, due=start + world.tick / 2)
        for mover in movers:
            mover.prepare(start, end)
            if is_first and world.is_fitted:
                mover.velocity -= mover.lead(start)
            mover.steer(start, end)
        after = self._stepped(world.integrator, start, world.tick)
        is_cued = world.is_fitted and self._next_cue() < end
        if not is_cued and not self._reached(world.integrator, start, world.tick, after):
            return self._take(after, start, world.tick)
        for mover in movers:
            mover.velocity += mover.lead(start)
        self._glide(start, end)
        for mover in movers:
            mover.velocity -= mover.lead(end)

    def _glide(self, t: float, end: float) -> None:
        takes_cues = self.is_exact or self.world.is_fitted
        while end - t > self.moment:
            if takes_cues:
                self._obey(t, due=t + self.moment)
            until = min(end, self._next_cue()) if takes_cues else end
            if self.is_exact:
                until = min(until, *(mover.next_change(t + self.moment) for mover in self.movers))
            for mover in self.movers:
                mover.prepare(t, until) if self.is_exact else mover.feel_supports()
            span, after = self._accurate_step(t, until - t)
            met = None
            if reached := self._reached(CONTINUOUS, t, span, after):
                span, met = min(((self._meeting(t, *each), each[0]) for each in reached), key=lambda hit: hit[0])
                after = self._stepped(CONTINUOUS, t, span)
            self._take(after, t, span)
            t += span
            if met:
                met.meet(t)
            if end - t > self.moment:
                self._spend(1, t)
        for mover in self.movers:
            mover.feel_supports()

    def _next_cue(self) -> float:
        return min((mover.cues[0].t for mover in self.movers if mover.cues), default=math.inf)

    def _obey(self, t: float, due: float) -> None:
        for mover in self.movers:
            while mover.cues and mover.cues[0].t <= due:
                obey(mover, mover.cues.popleft(), t, self.movers)

    def _stepped(self, integrator: Integrator, t: float, span: float) -> list[State]:
        return [mover.stepped(integrator, t, span) for mover in self.movers]

    def _take(self, states: list[State], t: float, span: float) -> None:
        if not all(abs(z) + abs(v) * self.world.tick < _FARTHEST * self.slack for z, v in states):
            raise OverflowError
        for mover, state in zip(self.movers, states, strict=True):
            mover.take(state, t, span)

    def _accurate_step(self, t: float, longest: float) -> tuple[float, list[State]]:
        """The step is halved until two half steps agree with it."""
        while self.stride > 1e-3 * self.moment:
            span = longest if longest < 1.01 * self.stride else self.stride
            whole, half = self._stepped(CONTINUOUS, t, span), self._stepped(CONTINUOUS, t, span / 2)
            halves = [m.stepped(CONTINUOUS, t + span / 2, span / 2, s) for m, s in zip(self.movers, half, strict=True)]
            error = sum(
                abs(a[0] - b[0]) + abs(a[1] - b[1]) * self.world.tick for a, b in zip(whole, halves, strict=True)
            )
            allowed = _STEP_ERROR * max(self.slack, *(_SLACK * abs(z) for z, _ in half))
            if error < allowed:
                self.stride = min(self.stride * (2 if 32 * error < allowed else 1), self.world.tick)
                return span, halves
            self.stride = span / 2
        raise FloatingPointError

    def _reached(
        self, integrator: Integrator, t: float, span: float, after: list[State]
    ) -> list[tuple[Surface, float, float]]:
        """Each surface that the step runs into, with a span that is past it and the gap that counts as touching."""
        before, reached = [(mover.position, mover.velocity) for mover in self.movers], []
        for surface in self.surfaces:
            if surface.applies(gap := surface.gap(before)):
                touching, share = min(gap, 0.0), surface.nearest(before, after)
                deepest = after if share == 1 else self._stepped(integrator, t, share * span)
                if surface.gap(deepest) < touching - self.slack:
                    reached.append((surface, share * span, touching))
        return reached

    def _meeting(self, t: float, surface: Surface, late: float, touching: float) -> float:
        self._spend(_HALVINGS // 4, t)
        early = 0.0
        for _ in range(_HALVINGS):
            middle = (early + late) / 2
            is_past = surface.gap(self._stepped(CONTINUOUS, t, middle)) < touching
            early, late = (early, middle) if is_past else (middle, late)
        return late

    def _spend(self, steps: int, t: float) -> None:
        self.spare_steps -= steps * len(self.movers)
        if self.spare_steps < 0:
            raise UsageError(
                f"By {t:.4g} s, hits and sharp turns have taken {MOST_STEPS:,} steps between ticks, which is the "
                "limit. Shorten --duration."
            )
