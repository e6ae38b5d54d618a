"""Fit a law's simulated trajectory to the positions, by Gauss-Newton on every step at once."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.solver import errors
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.grid import Grid
from trackfit.fitting.solver.jacobian import Switches, defects, differentiate, stepped
from trackfit.fitting.solver.linear import Linearisation
from trackfit.fitting.solver.system import System
from trackfit.motion.arrays import Floats, Vectors
from trackfit.motion.polynomials import cubic_between
from trackfit.motion.samples import Samples
from trackfit.physics.component import Constraint, Surroundings
from trackfit.physics.law import Key, Law
from trackfit.physics.step import Dynamics, Stepping
from trackfit.thresholds import THRESHOLDS

_MOST_ITERATIONS = 16
_RELAXATIONS = 6
_USUAL_SLOW_VARIANCE = 3.0
"""Of the errors that a lens can be confused with, over the noise's."""


@dataclass(frozen=True, eq=False)
class Problem:
    """All that stays the same while a law is fitted."""

    samples: Samples
    grid: Grid
    surroundings: Surroundings
    stepping: Stepping
    switch_slack: float = 2.0
    """How many samples a switch time may easily move by in one iteration."""

    @cached_property
    def tick_surroundings(self) -> Surroundings:
        return replace(self.surroundings, step=self.grid.step / self.stepping.ticks, blur=0.0)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A law, and the integrator's stored state at each node."""

    law: Law
    z: Vectors
    v: Vectors


class Iterate:
    """The problem linearised about one trajectory. The columns are the constants in `keys` and then the lens's terms.

    `others` are more ways of stepping, whose residuals are wanted too.
    """

    def __init__(self, problem: Problem, at: Trajectory, keys: list[Key], others: Sequence[Stepping] = ()):
        samples, grid = problem.samples, problem.grid
        self.problem, self.at = problem, at
        self.constants, self.switches = Constants(at.law, keys, samples), Switches.of(at.law, grid)
        jacobian = differentiate(
            self.constants, self.switches, problem.stepping, grid, problem.tick_surroundings, at.z, at.v, samples.extent
        )
        damping = 1e-2 if at.law.has(Constraint) else 1e-7
        self.system = System(samples, grid, jacobian, self.switches, problem.switch_slack, damping)
        differences = [self._defects_under(other) - jacobian.defects for other in others]
        pushes = np.concatenate(
            [jacobian.by_constant, np.reshape(differences, (-1, len(grid), 4)), jacobian.defects[None]]
        )
        del jacobian
        response = self.system.respond(pushes, (samples.z - at.z[grid.of_sample])[None])
        self._state, self._states = response.states[-1], response.states[: len(keys)]
        self.other_residuals = response.residuals[len(keys) : -1] + response.residuals[-1]
        self.linear = Linearisation(response.residuals[-1], response.residuals[: len(keys)], self.constants.room())

    def through_lens(self, lens: float) -> Iterate:
        """With columns for the terms of a lens, each of which has this standard deviation. Zero is no lens."""
        if not lens:
            return self
        grid, own, other = self.problem.grid, self.linear, copy(self)
        bends = errors.lens_bends(self.problem.samples, self.at.z[grid.of_sample], self.at.v[grid.of_sample])
        response = self.system.respond(np.zeros((1, len(grid), 4)), -bends)
        prior = np.append(own.prior, np.full(errors.LENS_TERMS, _USUAL_SLOW_VARIANCE / lens**2))
        other._states = np.concatenate([self._states, response.states])
        other.linear = Linearisation(own.residuals, np.concatenate([own.slopes, response.residuals]), own.room, prior)
        return other

    def _defects_under(self, stepping: Stepping) -> Floats:
        other = replace(self.problem, stepping=stepping)
        at = restepped(self.problem, self.at, stepping)
        return defects(
            stepped(at.law, stepping, other.grid, other.tick_surroundings, at.z, at.v), other.grid, at.z, at.v
        )

    @property
    def state_slopes(self) -> Floats:
        """(columns, nodes, 4)"""
        return self._states

    def moved(self, changes: Floats, fraction: float = 1.0) -> Trajectory:
        law, grid = self.constants.moved(fraction * changes), self.problem.grid
        shift = fraction * (self._state + np.tensordot(changes, self._states, 1)).view(complex)
        delays = self.linear.after(changes)[2 * len(self.problem.samples) :]
        for index in np.unique(self.switches.term).tolist():
            own, schedule = self.switches.term == index, law[index].schedule
            assert schedule is not None
            times = schedule.times.copy()
            moves = fraction * np.clip(delays[own], -3, 3) * self.system.slack
            # One at a break, where it costs less, leaves only for a clear gain.
            is_at_break, which = self.switches.is_at_break[own] > 0, self.switches.which[own]
            leaves = is_at_break & (abs(moves) > 0.4 * grid.step)
            times[which[leaves]] = grid.t[self.switches.node[own] - (moves < 0)][leaves]
            times[which] += moves * (leaves | ~is_at_break)
            law = law.replacing(index, law[index].scheduled(schedule.moved_to(times)))
        return Trajectory(law, self.at.z + shift[:, 0], self.at.v + shift[:, 1] / grid.step)


@dataclass(frozen=True, eq=False)
class Fit:
    """A law at its best on one set of samples."""

    problem: Problem
    trajectory: Trajectory
    iterate: Iterate
    changes: Floats
    """Those that lead from the last iterate to the least residuals."""
    converged: bool
    lens: float = 0.0

    @property
    def samples(self) -> Samples:
        return self.problem.samples

    @property
    def law(self) -> Law:
        return self.trajectory.law

    def through_lens(self, lens: float) -> Fit:
        """With the residuals that a lens would leave, to first order. The trajectory stays the plain one."""
        iterate = self.iterate.through_lens(lens)
        changes = iterate.linear.best(range(len(iterate.linear.slopes))) if lens else self.changes
        return replace(self, iterate=iterate, changes=changes, lens=lens)

    @cached_property
    def residuals(self) -> Vectors:
        """Whitened and in units of the noise, with the lens's bend taken out."""
        return self.iterate.linear.after(self.changes)[: 2 * len(self.samples)].view(complex)

    @cached_property
    def excess(self) -> float:
        """The residuals' variance over the noise's. For a body that steers, only that along its path tests the law."""
        if self.samples.curve is not None:
            return float(np.mean(self.residuals.real**2))
        return float(np.mean(abs(self.residuals) ** 2)) / self.samples.axes

    @property
    def miss(self) -> float:
        """The root mean square of the residuals, as a length."""
        return self.samples.noise * math.sqrt(self.excess * self.samples.axes)

    @property
    def misses_hopelessly(self) -> bool:
        # A stretch that weighs little is still missed by its whole length.
        squares = abs(self.residuals) ** 2
        miss = self.miss * math.sqrt(np.sum(squares / self.samples.weights**2) / (squares.sum() + 1e-300))
        return miss > THRESHOLDS.hopeless_miss * self.samples.extent and self.excess > 3 * THRESHOLDS.at_noise

    @property
    def is_pliant(self) -> bool:
        """Whether it has the freedom to follow a path that obeys another law."""
        return len(self.iterate.switches) > (0 if self.law.has_controls else 2) or len(self.law.free) > 5

    @property
    def lens_terms(self) -> Floats:
        return self.changes[len(self.iterate.constants) :]

    @cached_property
    def unknowns(self) -> int:
        starts = 2 * self.samples.axes * len(self.samples.bounds[0])
        return len(self.iterate.constants) + len(self.iterate.switches) + starts

    @cached_property
    def variances(self) -> Floats:
        return errors.variances(
            errors.spectrum(self.residuals.view(float), len(self.samples)), self.unknowns, self.samples
        )

    @property
    def slow_variance(self) -> float:
        """Of the errors that a law's constants can be confused with, over the noise's."""
        return float(self.variances[:, 0].sum()) / self.samples.axes


def acceleration_at_nodes(problem: Problem, at: Trajectory) -> Vectors:
    """The mean over the step from each node."""
    grid = problem.grid
    return (stepped(at.law, problem.stepping, grid, problem.tick_surroundings, at.z, at.v)[1] - at.v) / grid.span


def restepped(problem: Problem, at: Trajectory, stepping: Stepping) -> Trajectory:
    """The same path, with the velocities that another way of stepping would store."""
    if not (lead := problem.stepping.lead - stepping.lead):
        return at
    return replace(at, v=at.v + acceleration_at_nodes(problem, at) * (lead * problem.grid.step))


def first_trajectory(problem: Problem, law: Law, start: Fit | None) -> Trajectory:
    """From an earlier fit where it has the same rows, and otherwise from the smoothed track."""
    samples, grid, motion = problem.samples, problem.grid, problem.samples.motion
    if start is not None and start.law.steered == law.steered:
        earlier = restepped(start.problem, start.trajectory, problem.stepping)
        if start.problem.grid is grid:
            return replace(earlier, law=law)
    z, v = motion.position, motion.velocity - motion.acceleration * (problem.stepping.lead * grid.step)
    if start is not None and start.law.steered == law.steered:
        _, here, there = np.intersect1d(samples.t, start.samples.t, assume_unique=True, return_indices=True)
        z, nodes = z.copy(), start.problem.grid.of_sample[there]
        z[here], v[here] = earlier.z[nodes], earlier.v[nodes]
    if len(grid) == len(samples):
        return Trajectory(law, z, v)
    # A straight line through a long gap could pass through a centre.
    return Trajectory(law, cubic_between(samples.t, z, v, grid.t), grid.spread(v))


def solve(problem: Problem, law: Law, start: Fit | None = None, hopeless: float = math.inf) -> Fit | None:
    """The best fit near these constants, or None if it blows up. It gives up on an `excess` above `hopeless`."""
    with np.errstate(all="ignore"):
        try:
            return _descend(problem, first_trajectory(problem, law, start), hopeless, is_near=start is not None)
        except np.linalg.LinAlgError:
            return None


def _descend(problem: Problem, at: Trajectory, hopeless: float, is_near: bool) -> Fit | None:
    keys, count = at.law.free, problem.samples.axes * len(problem.samples)
    # At a corner of the law, a fit may never quite stop rocking.
    slack = 0.0 if all(term.component.is_smooth for term in at.law) else 0.15 * count
    best: Fit | None = None
    changes: Floats = np.zeros(0)
    lowest, promised, fraction, setbacks = math.inf, math.inf, 1.0, 0
    for attempt in range(_MOST_ITERATIONS):
        iterate = Iterate(problem, _relaxed(at, problem), keys)
        linear, columns = iterate.linear, range(len(keys))
        standing = np.zeros(len(keys))
        now = _objective(linear, standing)
        close = 0.3 + 0.3 * now / count + 2e-3 * now * (now > 4 * count)
        if not now < lowest + close:
            fraction, setbacks = fraction * 0.3, setbacks + 1
            if best is None or setbacks > (1 if best.converged else 4):
                return best
            at = best.iterate.moved(changes, fraction)
            continue
        changes = linear.best(columns)
        hoped = _objective(linear, changes)
        delays = linear.after(changes)[2 * len(problem.samples) :]
        left = now - hoped + float(delays @ delays)
        # The linear model's promise is taken only once the last one was kept.
        if abs(hoped - promised) < 10 * close and left < 20 * close:
            return Fit(problem, iterate.moved(changes), iterate, changes, True)
        best = Fit(problem, iterate.moved(standing), iterate, standing, left < 0.02 * now + 4 * now / count + slack)
        if attempt and hoped > hopeless * count and now - hoped < 0.3 * (now - hopeless * count):
            break
        # A switch that has far to go makes a first iterate look better than it is.
        lowest, promised, fraction = (
            now if attempt or (is_near and slack) else 30 * now + count,
            hoped,
            min(1.0, 3 * fraction),
        )
        at = iterate.moved(changes, fraction)
    return best


def _objective(linear: Linearisation, changes: Floats) -> float:
    residuals = linear.after(changes)
    return float(residuals @ residuals)


def _relaxed(at: Trajectory, problem: Problem) -> Trajectory:
    """With each velocity stepped on from a few nodes before, so that it is on the right side of the law's corners."""
    if all(term.component.is_smooth for term in at.law):
        return at
    grid, v = problem.grid, at.v.copy()
    dynamics = Dynamics(at.law, at.law.levels(grid.t, grid.t + grid.span), problem.tick_surroundings)
    for _ in range(_RELAXATIONS):
        np.copyto(v[1:], dynamics.step(problem.stepping, grid.t, at.z, v, grid.span)[1][:-1], where=grid.linked[:-1])
    return replace(at, v=v)
