"""One step from every node at once, with its derivatives by finite differences."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trackfit.fitting.solver.constants import NUDGE, Constants
from trackfit.fitting.solver.grid import Grid
from trackfit.motion.arrays import Floats, Indices, Vectors
from trackfit.physics.component import Constraint, Surroundings
from trackfit.physics.law import Law
from trackfit.physics.step import Dynamics, Stepping

_NODES_AT_ONCE = 2000
_DELAY = 1e-4
"""Of a step."""


@dataclass(frozen=True, eq=False)
class Switches:
    """The switch times that a fit may move."""

    term: Indices
    which: Indices
    """Each one's index in its term's schedule."""
    node: Indices
    """The node from which the step that holds it starts."""
    is_at_break: Indices
    """A control's switch between two pieces that adjoin counts as at the start of the second."""

    @staticmethod
    def of(law: Law, grid: Grid) -> Switches:
        found = [np.zeros((4, 0), np.intp)]
        for index, term in enumerate(law):
            if term.schedule is not None and term.component.on is None:
                node = np.searchsorted(grid.t, term.schedule.times, side="right") - 1
                following = np.minimum(node + 1, len(grid) - 1)
                is_at_break = ~grid.linked[node] & (node >= 0) & (grid.t[following] - grid.t[node] < 2.5 * grid.step)
                node = np.where(is_at_break & term.component.switched, following, node)
                # A constraint puts the body in its place, so the moment at which it takes hold has no gradient.
                takes_hold = isinstance(term.component, Constraint) and term.schedule.levels[1:] > 0
                which = np.flatnonzero(grid.linked[node] & np.logical_not(takes_hold))
                found.append(np.array([np.full(len(which), index), which, node[which], is_at_break[which]]))
        return Switches(*np.concatenate(found, axis=1))

    def __len__(self) -> int:
        return len(self.node)


@dataclass(frozen=True, eq=False)
class Jacobian:
    """Each array has x, y, vx and vy on its last axis, with velocities as lengths per step."""

    defects: Floats
    """(nodes, 4): the state after a step from each node, less that at the next."""
    by_state: Floats
    """(4, nodes, 4)"""
    by_constant: Floats
    by_delay: Floats
    """(switches, 4): for each step's worth of delay."""


def as_real(position: Vectors, velocity: Vectors, step: float) -> Floats:
    out = np.empty((*np.broadcast_shapes(position.shape, velocity.shape), 2), complex)
    out[..., 0], out[..., 1] = position, velocity * step
    return out.view(float)


def stepped(
    law: Law, stepping: Stepping, grid: Grid, surroundings: Surroundings, z: Vectors, v: Vectors
) -> tuple[Vectors, Vectors]:
    """The state one step after each node."""
    return Dynamics(law, law.levels(grid.t, grid.t + grid.span), surroundings).step(stepping, grid.t, z, v, grid.span)


def defects(after: tuple[Vectors, Vectors], grid: Grid, z: Vectors, v: Vectors) -> Floats:
    return as_real(after[0] - np.roll(z, -1), after[1] - np.roll(v, -1), grid.step) * grid.linked[:, None]


def differentiate(
    constants: Constants,
    switches: Switches,
    stepping: Stepping,
    grid: Grid,
    surroundings: Surroundings,
    z: Vectors,
    v: Vectors,
    extent: float,
) -> Jacobian:
    """Every small change is one row of a stack, so that the law is evaluated only once."""
    law, stack = constants.law, np.eye(5 + len(constants))[:, :, None]
    small = 0.03 * NUDGE * extent
    moved, hastened = small * (stack[1] + 1j * stack[2]), small / grid.step * (stack[3] + 1j * stack[4])
    levels, nudged = law.levels(grid.t, grid.t + grid.span), constants.nudged(stack[5:])
    states = np.empty((len(stack), len(grid), 4))
    for some in (slice(start, start + _NODES_AT_ONCE) for start in range(0, len(grid), _NODES_AT_ONCE)):
        dynamics = Dynamics(
            law, [level[..., some] if np.ndim(level) else level for level in levels], surroundings, nudged
        )
        states[:, some] = as_real(
            *dynamics.step(stepping, grid.t[some], z[some] + moved, v[some] + hastened, grid.span[some]), grid.step
        )
    slopes = states[1:]
    slopes -= states[0]
    slopes *= grid.linked[:, None]
    slopes[:4] /= small
    slopes[4:] /= NUDGE
    gaps = (states[0] - np.roll(as_real(z, v, grid.step), -1, axis=0)) * grid.linked[:, None]

    by_delay = _by_delay(law, levels, switches, stepping, grid, surroundings, z, v)
    return Jacobian(gaps, slopes[:4].copy(), slopes[4:], by_delay)


def _by_delay(
    law: Law,
    levels: list[Any],
    switches: Switches,
    stepping: Stepping,
    grid: Grid,
    surroundings: Surroundings,
    z: Vectors,
    v: Vectors,
) -> Floats:
    """At a speed limit a slight delay may change nothing, and then the secant over the whole step shows the way."""
    if not len(switches):
        return np.zeros((0, 4))
    at = switches.node
    tried = [np.stack([level[..., at]] * 4, axis=-2) if np.ndim(level) else level for level in levels]
    for index in np.unique(switches.term).tolist():
        own, schedule = switches.term == index, law[index].schedule
        assert schedule is not None
        before, after = (schedule.levels[switches.which[own] + side].T for side in (0, 1))
        tried[index][..., 0, own], tried[index][..., 1, own] = before, after
        tried[index][..., 2, own] += _DELAY * (before - after)
    ends = Dynamics(law, tried, surroundings).step(stepping, grid.t[at], z[at], v[at], grid.span[at])
    latest, earliest, later, now = as_real(*ends, grid.step)
    secant, tangent = latest - earliest, (later - now) / _DELAY
    is_steeper = np.linalg.norm(tangent, axis=1) > np.linalg.norm(secant, axis=1)
    return np.where(is_steeper[:, None], tangent, secant)
