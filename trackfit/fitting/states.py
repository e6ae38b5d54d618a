"""A fit's true velocities and accelerations, and random draws of its states that carry their errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trackfit.fitting.evidence import variance_scale
from trackfit.fitting.solver import Fit
from trackfit.fitting.system import System
from trackfit.physics.events import Measured
from trackfit.physics.kinematics import Indices, Vectors
from trackfit.physics.law import Law
from trackfit.tracks.record import Floats

DRAWS = 160


@dataclass(frozen=True, eq=False)
class State:
    """The motion near one moment. `z` and `v` hold the best value first, and then random draws of it."""

    t: float
    z: Vectors
    v: Vectors
    a: complex

    def position(self, t: Any) -> Vectors:
        return self.z + (self.v + 0.5 * self.a * (t - self.t)) * (t - self.t)

    def velocity(self, t: Any) -> Vectors:
        return self.v + self.a * (t - self.t)


def measured(draws: Any, unit: str = "", angle: bool = False) -> Measured:
    """The best value, with the scatter of the draws about it."""
    off = draws[1:] - draws[0]
    off = (off + np.pi) % (2 * np.pi) - np.pi if angle else off
    return Measured(float(draws[0]), float(np.sqrt(np.mean(off * off))), unit)


def acceleration_at(fit: Fit, law: Law, nodes: Any = slice(None)) -> Vectors:
    """What this law gives at nodes of the fit's grid."""
    flight, grid = fit.flight, fit.flight.grid
    t = grid.t[nodes]
    heading = 1.0 if flight.heading is None else grid.spread(flight.heading)[nodes]
    shares = [action.on_share(t, t + grid.step) for action in law]
    return law.acceleration(shares, heading)(t, fit.z[nodes], fit.v[nodes])


class States:
    def __init__(self, fit: Fit):
        self.fit = fit
        self.scale = variance_scale(fit)
        self.random = np.random.default_rng(0)
        self.acceleration = acceleration_at(fit, fit.law)
        self.velocity = fit.v + self.acceleration * (fit.integrator.lead * fit.flight.grid.step)

    @cached_property
    def system(self) -> System:
        return self.fit.system()

    @cached_property
    def constants(self) -> Floats:
        """Draws of the change in the constants, shared by all states."""
        return self._draws(self.fit.covariance[None])[0]

    @cached_property
    def starts(self) -> list[State]:
        return self.at(self.fit.flight.grid.of_sample[self.fit.flight.bounds[0]])

    @cached_property
    def ends(self) -> list[State]:
        return self.at(self.fit.flight.grid.of_sample[self.fit.flight.bounds[1]])

    def at(self, nodes: Indices) -> list[State]:
        """At most one node of each piece."""
        grid = self.fit.flight.grid
        shared = np.einsum("dk,kni->ndi", self.constants, self.system.solution[1:, nodes, :4])
        changes = np.ascontiguousarray(shared + self._draws(self.system.state_covariance(nodes))).view(complex)
        if self.fit.flight.axis is not None:
            changes = (changes * np.conj(self.fit.flight.axis)).real * self.fit.flight.axis
        return [
            State(
                grid.t[n],
                self.fit.z[n] + change[:, 0],
                self.velocity[n] + change[:, 1] / grid.step,
                self.acceleration[n],
            )
            for n, change in zip(nodes, changes, strict=True)
        ]

    def node_before(self, t: float) -> int:
        """The last node that nothing at this moment has touched."""
        grid = self.fit.flight.grid
        return max(int(np.searchsorted(grid.t, t - 0.6 * grid.step)) - 1, 0)

    def before(self, t: float) -> State:
        return self.at(np.array([self.node_before(t)]))[0]

    def switch_error(self, place: int, which: int) -> float:
        """In seconds."""
        for term, switches in enumerate(self.system.switches):
            if switches.place == place and which in switches.which:
                index = int(np.searchsorted(switches.which, which))
                shared = self.system.delays[term][1:, index] * self.system.slack
                alone = self.system.switch_variance(term, index)
                return float(np.sqrt(self.scale * abs(alone + shared @ self.fit.covariance @ shared)))
        return 0.0

    def _draws(self, covariances: Floats) -> Floats:
        """(matrices, 1 + DRAWS, size), where the first draw is zero."""
        sizes = np.sqrt(abs(np.einsum("nii->ni", covariances))) + 1e-300
        spread, axes = np.linalg.eigh(np.nan_to_num(covariances / sizes[:, :, None] / sizes[:, None, :]))
        normal = self.random.standard_normal((len(covariances), 1 + DRAWS, covariances.shape[1]))
        normal[:, 0] = 0
        return (normal * np.sqrt(self.scale * abs(spread))[:, None]) @ axes.transpose(0, 2, 1) * sizes[:, None]
