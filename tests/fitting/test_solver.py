"""The parts of a Gauss-Newton step, each against a slow and plain way of getting the same."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from tests.physics.test_components import CASES, CENTRE, component
from trackfit import Gravity, Thrust
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.grid import Grid
from trackfit.fitting.solver.jacobian import Jacobian, Switches, differentiate, stepped
from trackfit.fitting.solver.linear import Linearisation
from trackfit.fitting.solver.system import System
from trackfit.motion.samples import Samples
from trackfit.physics.component import Surroundings
from trackfit.physics.integrators import CONTINUOUS, INTEGRATORS
from trackfit.physics.law import Law
from trackfit.physics.schedule import Schedule
from trackfit.physics.step import Stepping

STEP, NOISE = 1 / 30, 0.01
FRAMES = np.array([0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 13, 14])
"""With gaps, and a break after the seventh."""
SAMPLES = Samples(STEP * FRAMES, 9 * np.exp(0.03j * FRAMES), FRAMES, 1 * (FRAMES > 8), 1 * (FRAMES > 8), noise=NOISE)
GRID = Grid.of(SAMPLES)
Z = GRID.spread(SAMPLES.z)
V = (0.2 + 0.9j) * Z
SURROUNDINGS = Surroundings(STEP, others={"sun": lambda t: CENTRE})


def after(law, stepping, z=Z, v=V):
    position, velocity = stepped(law, stepping, GRID, SURROUNDINGS, z, v)
    return np.column_stack([position, velocity * STEP]).view(float) * GRID.linked[:, None]


def central_difference(function, small=1e-5):
    return (function(small) - function(-small)) / (2 * small)


def jacobian_of(law, stepping):
    constants = Constants(law, law.free, SAMPLES)
    return constants, differentiate(
        constants, Switches.of(law, GRID), stepping, GRID, SURROUNDINGS, Z, V, SAMPLES.extent
    )


@pytest.mark.parametrize("kind", CASES)
def test_the_jacobian_agrees_with_central_differences(kind):
    law = Law((Gravity().term(accel=9.81), component(kind).term(free=CASES[kind].values, **CASES[kind].values)))
    for stepping in [*map(Stepping, INTEGRATORS), Stepping(INTEGRATORS[0], 3)]:
        constants, found = jacobian_of(law, stepping)

        def by_state(dz, dv, stepping=stepping):
            return central_difference(lambda h: after(law, stepping, Z + h * dz, V + h * dv / STEP))

        def by_constant(direction, stepping=stepping, constants=constants):
            return central_difference(lambda h: after(constants.moved(h * direction), stepping))

        expected = [by_state(*change) for change in ((1, 0), (1j, 0), (0, 1), (0, 1j))]
        np.testing.assert_allclose(found.by_state, expected, atol=1e-4)
        np.testing.assert_allclose(found.by_constant, [*map(by_constant, np.eye(len(constants)))], rtol=1e-3, atol=1e-6)


def test_the_slope_by_a_switchs_time():
    def burning_from(t):
        return Law((Thrust().term(accel=4.5, direction=1.4).scheduled(Schedule.on_during([(t, np.inf)])),))

    stepping = Stepping(CONTINUOUS)
    expected = central_difference(lambda h: after(burning_from((2.4 + h) * STEP), stepping))[2]
    np.testing.assert_allclose(jacobian_of(burning_from(2.4 * STEP), stepping)[1].by_delay, [expected], atol=1e-7)


@pytest.mark.parametrize("switched", [[], [2, 2, 11]], ids=["no switches", "switches"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_banded_solve_agrees_with_a_dense_one(switched, weighted):
    random, nodes = np.random.default_rng(len(switched)), len(GRID)
    weight = random.uniform(0.3, 1, len(SAMPLES)) if weighted else np.ones(len(SAMPLES))
    carry = (np.eye(4) + np.eye(4, k=2) + random.normal(0, 0.05, (nodes, 4, 4))) * GRID.linked[:, None, None]
    defects = random.normal(0, NOISE, (nodes, 4)) * GRID.linked[:, None]
    by_delay, seen = random.normal(0, NOISE, (len(switched), 4)), random.normal(0, NOISE, (len(SAMPLES), 2))
    jacobian = Jacobian(defects, carry.transpose(2, 0, 1), np.zeros((0, nodes, 4)), by_delay)
    switches = Switches(
        np.zeros(len(switched), int), np.arange(len(switched)), np.array(switched, int), np.zeros(len(switched))
    )
    system = System(replace(SAMPLES, weight=weight), GRID, jacobian, switches, 2.0, 1e-7)
    response = system.respond(defects[None], (seen @ [1, 1j])[None])

    # Single shooting: each state is linear in its piece's first state, in the delays, and in a last unknown of 1.
    states, starts = np.zeros((nodes, 4, 9 + len(switched))), iter([0, 4])
    for node in range(nodes):
        if not GRID.linked[node - 1]:
            states[node] = np.eye(4, states.shape[2], next(starts))
            continue
        states[node] = carry[node - 1] @ states[node - 1]
        states[node, :, -1] += defects[node - 1]
        states[node, :, 8:-1] += by_delay.T * (switches.node == node - 1) * system.slack / STEP
    misses = -states[GRID.of_sample, :2]
    misses[..., -1] += seen
    misses = (misses * weight[:, None, None] / NOISE).reshape(-1, states.shape[2])
    rows = np.concatenate([misses, np.eye(len(switched), states.shape[2], 8)])
    best = np.append(np.linalg.lstsq(rows[:, :-1], -rows[:, -1])[0], 1)

    np.testing.assert_allclose(response.states[0], states @ best, atol=1e-6)
    np.testing.assert_allclose(response.residuals[0], rows @ best, atol=1e-4)
    covariance = states[4, :, :-1] @ np.linalg.inv(rows[:, :-1].T @ rows[:, :-1]) @ states[4, :, :-1].T
    np.testing.assert_allclose(system.state_covariance(np.array([4]))[0], covariance, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_bounded_step_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    slopes, room = random.normal(size=(3, 20)), np.array([[-0.5, 0.5], [-np.inf, np.inf], [-np.inf, np.inf]])
    residuals = random.normal(size=20) + random.normal(size=3) @ slopes
    expected = lsq_linear(slopes.T, -residuals, room.T, method="bvls").x
    np.testing.assert_allclose(Linearisation(residuals, slopes, room).best(range(3)), expected, atol=1e-6)
