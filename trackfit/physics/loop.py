"""The game loop: play a world from its start to its end, tick by tick."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from trackfit.errors import UsageError
from trackfit.physics.encounters import Obstacle, obey, obstacles
from trackfit.physics.mover import EXACT, Mover, State
from trackfit.physics.run import DIVERGES, Happening, Run
from trackfit.physics.step import Stepping
from trackfit.physics.world import World, event

MOST_STEPS = 200_000
"""In one run, over all its bodies."""
_SLACK = 1e-10
"""Of the world's size: a length that counts as none."""
_STEP_ERROR = 10.0
"""In slacks: what one step of exact motion may be out by."""
_FITTED_STEP_ERROR = 1e4
"""The same for a fitted law, whose constants are far less sure than that."""
_FARTHEST = 1e30
"""In slacks: a body that gets this far has been flung away by its integrator."""
_MOMENT = 1e-6
"""Of a tick: a time that counts as none."""
_SHORTEST_CONSTRAINED = 1 / 8
"""Of a tick. A constraint corrects each step, so halving does not converge quickly under one."""
_HALVINGS = 40


def play(world: World) -> tuple[Run, ...]:
    """One run for each actor. It ends early at a hit, at rest, or with a `diverge` event if the numbers blow up."""
    ticks = (world.end - world.start) / world.tick
    if ticks * len(world.actors) > max(MOST_STEPS, 3 * len(world.moments) * len(world.actors)):
        raise UsageError(
            f"{world.end - world.start:g} s at {1 / world.tick:g} ticks a second is {ticks * len(world.actors):,.0f} "
            f"steps, and the limit is {MOST_STEPS:,}. Shorten --duration or lower --tick."
        )
    with np.errstate(all="ignore"):
        return _Loop(world).play()


def _times(world: World) -> list[float]:
    """When each step begins, and when the last ends."""
    known = np.append(world.start, world.moments[(world.moments > world.start) & (world.moments <= world.end)])
    counts = np.maximum(np.rint(np.diff(known) / world.tick), 1)
    between = np.interp(np.arange(counts.sum() + 1), np.append(0, np.cumsum(counts)), known)
    more = max(math.ceil((world.end - known[-1]) / world.tick - _MOMENT), len(known) == 1)
    return [*between.tolist(), *(known[-1] + world.tick * np.arange(1, more + 1)).tolist()]


def _size(world: World) -> float:
    lengths = []
    for actor in world.actors:
        lengths += [abs(actor.position), abs(actor.velocity) * 60 * world.tick, *(pair.reach for pair in actor.pairs)]
        lengths += map(abs, actor.law.centres.values())
    return max(lengths) or 1.0


class _Loop:
    def __init__(self, world: World):
        self.world, self.slack, self.moment = world, _SLACK * _size(world), _MOMENT * world.tick
        self.now = world.start
        others = dict(world.paths)
        self.movers = [Mover(actor, world, self.slack, others) for actor in world.actors]
        others |= {
            m.actor.name: self._path_of(m) for m in self.movers if not (world.is_replay and m.actor.name in others)
        }
        self.obstacles = list(obstacles(self.movers))
        self.is_exact = self.movers[0].is_exact
        self.stride = world.tick
        """The longest step that exact motion has lately been able to take."""
        self.spare_steps = MOST_STEPS + 10 * len(world.moments)

    def _path_of(self, mover: Mover) -> Callable[[Any], Any]:
        """Where it is within the present step, for a body that it acts on."""

        def position(t: float) -> complex:
            stored = -mover.world.stepping.lead * mover.world.tick
            return mover.position + (t - self.now) * (mover.velocity + mover.gain * ((t - self.now) / 2 - stored))

        return position

    def play(self) -> tuple[Run, ...]:
        world, movers = self.world, self.movers
        if world.is_fitted:
            self._obey(world.start, due=world.start + self.moment)
        for mover in movers:
            mover.prepare(world.start, world.start + world.tick)
            mover.record(world.start, mover.velocity)
            if world.is_fitted:
                mover.use_stored_velocity(world.start)
        for start, end in pairwise(_times(world)):
            end = min(end, world.end) if self.is_exact or world.is_fitted else end
            try:
                self._glide(start, end) if self.is_exact else self._tick(start, end)
            except ArithmeticError:
                for mover in movers:
                    mover.happenings.append(Happening(event(DIVERGES, start), mover.position, 0j, 0j))
                break
            if world.is_fitted:
                self._obey_between_ticks(end)
            still = [mover.is_over or mover.is_settled(end) for mover in movers]
            for mover in movers:
                mover.record(end, mover.velocity + (mover.lead(end, mover.velocity) if world.is_fitted else 0j))
            if all(still) and not (world.is_replay and not all(mover.is_over for mover in movers)):
                break
        return tuple(mover.run() for mover in movers)

    def _tick(self, start: float, end: float) -> None:
        """A tick that holds a hit is taken as exact motion, so that the hit falls at its own time within it."""
        world, movers = self.world, self.movers
        if world.is_fitted:
            self._obey_between_ticks(start)
        else:
            self._obey(start, due=start + world.tick / 2)
        for mover in movers:
            mover.prepare(start, end)
        after = self._stepped(world.stepping, start, end - start)
        for mover in movers if world.is_fitted else ():
            mover.note_idle_cues(end - self.moment)
        is_cued = world.is_fitted and self._next_cue() < end - self.moment
        is_whole = abs(end - start - world.tick) < (0.5 if world.is_replay else 0.01) * world.tick
        if is_whole and not is_cued and not self._reached(world.stepping, start, end - start, after):
            return self._take(after, start, end - start)
        for mover in movers:
            mover.use_path_velocity(start)
        self._glide(start, end)
        for mover in movers:
            mover.prepare(end, end + world.tick, looks=False)
            mover.use_stored_velocity(end)

    def _obey_between_ticks(self, t: float) -> None:
        if self._next_cue() <= t + self.moment:
            for mover in self.movers:
                mover.prepare(t, t + self.world.tick, looks=False)
                mover.use_path_velocity(t)
            self._obey(t, due=t + self.moment)
            for mover in self.movers:
                mover.prepare(t, t + self.world.tick, looks=False)
                mover.use_stored_velocity(t)

    def _glide(self, t: float, end: float) -> None:
        takes_cues = self.is_exact or self.world.is_fitted
        while end - t > self.moment:
            if takes_cues:
                self._obey(t, due=t + self.moment)
            until = min(end, self._next_cue()) if takes_cues else end
            until = min(until, *(mover.switching.next_change(t + self.moment) for mover in self.movers))
            for mover in self.movers:
                mover.prepare(t, until, looks=self.is_exact)
            span, after = self._accurate_step(t, until - t)
            met = None
            if reached := self._reached(EXACT, t, span, after):
                span, met = min(((self._meeting(t, *each), each[0]) for each in reached), key=lambda hit: hit[0])
                after = self._stepped(EXACT, t, span)
            self._take(after, t, span)
            t += span
            if met:
                met.meet(t)
            if end - t > self.moment:
                self._spend(1, t)

    def _next_cue(self) -> float:
        return min((mover.cues[0].t for mover in self.movers if mover.cues), default=math.inf)

    def _obey(self, t: float, due: float) -> None:
        velocities = {mover.actor.name: mover.velocity for mover in self.movers}
        for mover in self.movers:
            while mover.cues and mover.cues[0].t <= due:
                obey(mover, mover.cues.popleft(), t, velocities)

    def _stepped(self, stepping: Stepping, t: float, span: float) -> list[State]:
        return [mover.stepped(stepping, t, span) for mover in self.movers]

    def _take(self, states: list[State], t: float, span: float) -> None:
        if not all(abs(z) + abs(v) * self.world.tick < _FARTHEST * self.slack for z, v in states):
            raise OverflowError
        for mover, state in zip(self.movers, states, strict=True):
            mover.take(state, t, span)
        self.now = t + span

    def _accurate_step(self, t: float, longest: float) -> tuple[float, list[State]]:
        """The step is halved until two half steps agree with it."""
        world = self.world
        is_constrained = any(level for m in self.movers for _, level, _ in m.dynamics.constraints)
        while self.stride > 1e-6 * self.moment:
            span = longest if longest < 1.01 * self.stride else self.stride
            whole, half = self._stepped(EXACT, t, span), self._stepped(EXACT, t, span / 2)
            halves = [m.stepped(EXACT, t + span / 2, span / 2, s) for m, s in zip(self.movers, half, strict=True)]
            error = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) * world.tick for a, b in zip(whole, halves, strict=True))
            allowed = _FITTED_STEP_ERROR if world.is_fitted else _STEP_ERROR
            allowed *= max(self.slack, *(_SLACK * abs(z) for z, _ in half))
            if error < allowed or (is_constrained and span <= _SHORTEST_CONSTRAINED * world.tick and error < math.inf):
                self.stride = min(self.stride * (2 if 32 * error < allowed else 1), 1.5 * world.tick)
                return span, halves
            self.stride = span / 2
        raise FloatingPointError

    def _reached(
        self, stepping: Stepping, t: float, span: float, after: list[State]
    ) -> list[tuple[Obstacle, float, float]]:
        """Each obstacle that the step runs into, with a span that is past it and the gap that counts as touching."""
        before, reached = [(mover.position, mover.velocity) for mover in self.movers], []
        for obstacle in self.obstacles:
            if obstacle.applies(gap := obstacle.gap(before), after):
                touching, share = min(gap, 0.0), obstacle.nearest(before, after)
                deepest = after if share == 1 else self._stepped(stepping, t, share * span)
                if obstacle.gap(deepest) < touching - self.slack:
                    reached.append((obstacle, share * span, touching))
        return reached

    def _meeting(self, t: float, obstacle: Obstacle, late: float, touching: float) -> float:
        self._spend(_HALVINGS // 4, t)
        early = 0.0
        for _ in range(_HALVINGS):
            middle = (early + late) / 2
            is_past = obstacle.gap(self._stepped(EXACT, t, middle)) < touching
            early, late = (early, middle) if is_past else (middle, late)
        return late

    def _spend(self, steps: int, t: float) -> None:
        self.spare_steps -= steps * len(self.movers)
        if self.spare_steps < 0:
            raise UsageError(
                f"By {t:.4g} s, hits and sharp turns have taken {MOST_STEPS:,} steps between ticks, which is the "
                "limit. Shorten --duration."
            )
