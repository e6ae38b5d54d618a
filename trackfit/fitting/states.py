"""A fit's true velocities and accelerations, and random draws of its constants and states that carry their errors."""

from functools import cached_property

import numpy as np

from trackfit.fitting.solver.gauss_newton import Fit, acceleration_at_nodes
from trackfit.motion.arrays import Floats, Indices, Vectors
from trackfit.motion.polynomials import Motion
from trackfit.physics.account import State
from trackfit.physics.law import Key
from trackfit.physics.step import Dynamics

DRAWS = 128
_OWN_STATES = 12
"""Each state costs a pass over the whole track, so later ones borrow the errors of these."""


class States:
    def __init__(self, fit: Fit, covariance: Floats):
        problem, grid, at = fit.problem, fit.problem.grid, fit.trajectory
        self.fit, self.random, self._asked = fit, np.random.default_rng(0), 0
        dynamics = Dynamics(at.law, at.law.levels(grid.t, grid.t + grid.span), problem.tick_surroundings)
        self._has_constraints = bool(dynamics.constraints)
        self.position, self.stored_velocity = dynamics.constrained(at.z, at.v)
        self.acceleration = acceleration_at_nodes(problem, type(at)(at.law, self.position, self.stored_velocity))
        self.velocity = self.stored_velocity + self.acceleration * (problem.stepping.lead * grid.step)
        self._changes = self._draws(covariance[None])[0]

    def normal_draws(self) -> Floats:
        return self._draws(np.ones((1, 1, 1)))[0, :, 0]

    @cached_property
    def constants(self) -> dict[Key, Floats]:
        constants, fit = self.fit.iterate.constants, self.fit
        draws = (
            constants.value(column, fit.changes[column] + self._changes[:, column]) for column in range(len(constants))
        )
        return {key: np.append(fit.law.value(key), own[1:]) for key, own in zip(constants.keys, draws, strict=True)}

    @cached_property
    def path(self) -> Motion:
        """At each sample, in the world's coordinates."""
        nodes, every = self.fit.problem.grid.of_sample, np.arange(len(self.fit.samples))
        return Motion(*self._in_world(every, self.position[nodes], self.velocity[nodes], self.acceleration[nodes]))

    def _in_world(self, sample: Indices | int, z: Vectors, v: Vectors, a: Vectors) -> tuple[Vectors, Vectors, Vectors]:
        samples = self.fit.samples
        if samples.curve is None or samples.tangent is None:
            return z, v, a
        tangent = samples.tangent[sample]
        return samples.curve[sample] + tangent * (z - samples.z[sample]).real, tangent * v.real, tangent * a.real

    def at(self, samples: Indices) -> list[State]:
        """At most one sample of each piece."""
        nodes, iterate = self.fit.problem.grid.of_sample[samples], self.fit.iterate
        shared = np.einsum("dk,kni->ndi", self._changes, iterate.state_slopes[:, nodes])
        own = self._draws(iterate.system.state_covariance(nodes) * self.fit.slow_variance)
        self._latest = np.ascontiguousarray(shared + own).view(complex)
        if axis := self.fit.samples.axis:
            self._latest = (self._latest / axis).real * axis
        return [self._state(sample, changes) for sample, changes in zip(samples, self._latest, strict=True)]

    def _state(self, sample: int, changes: Vectors) -> State:
        grid = self.fit.problem.grid
        node = grid.of_sample[sample]
        z, v = self.position[node] + changes[:, 0], self.velocity[node] + changes[:, 1] / grid.step
        if self._has_constraints:
            law, t = self.fit.law, grid.t[node : node + 1]
            z, v = Dynamics(
                law, law.levels(t, t + grid.span[node]), self.fit.problem.tick_surroundings, self.constants
            ).constrained(z, v)
        z, v, a = self._in_world(sample, z, v, self.acceleration[node])
        return State(float(grid.t[node]), z, v, complex(a))

    def near(self, t: float) -> State:
        """At the last sample up to this time."""
        sample = max(int(np.searchsorted(self.fit.samples.t, t, side="right")) - 1, 0)
        self._asked += 1
        return self.at(np.array([sample]))[0] if self._asked <= _OWN_STATES else self._state(sample, self._latest[0])

    def _draws(self, covariances: Floats) -> Floats:
        """(matrices, 1 + DRAWS, size), where the first draw is zero. They have just these covariances."""
        count = covariances.shape[1]
        sizes = np.sqrt(abs(np.einsum("nii->ni", covariances))) + 1e-300
        spread, axes = np.linalg.eigh(np.nan_to_num(covariances / sizes[:, :, None] / sizes[:, None, :]))
        normal = np.zeros((len(covariances), 1 + DRAWS, count))
        normal[:, 1:] = self.random.standard_normal((len(covariances), DRAWS, count))
        if 0 < count < DRAWS and len(covariances) == 1:
            normal[0, 1:] = np.linalg.qr(normal[0, 1:])[0] * np.sqrt(DRAWS)
        return (normal * np.sqrt(abs(spread))[:, None]) @ axes.transpose(0, 2, 1) * sizes[:, None]
