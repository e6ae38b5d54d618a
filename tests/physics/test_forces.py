"""Every force term takes the same examination, against a formula that is written out again here."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import trackfit
from trackfit.physics import forces
from trackfit.physics.expression import as_model


@dataclass(frozen=True)
class Case:
    values: dict
    formula: object
    """The acceleration, of position and velocity."""
    energy: str


def towards(vector):
    return vector / abs(vector)


CASES = {
    "gravity": Case({"accel": 9.81, "direction": -1.2}, lambda z, v: 9.81 * np.exp(-1.2j), "kept"),
    "central": Case(
        {"strength": 900.0, "exponent": -2.0, "centre_x": 1.0, "centre_y": -2.0},
        lambda z, v: 900 * towards(1 - 2j - z) / abs(1 - 2j - z) ** 2,
        "kept",
    ),
    "friction": Case({"accel": 1.5}, lambda z, v: -1.5 * towards(v), "lost"),
    "linear_drag": Case({"rate": 0.4}, lambda z, v: -0.4 * v, "lost"),
    "quadratic_drag": Case({"coefficient": 0.05}, lambda z, v: -0.05 * abs(v) * v, "lost"),
    "thrust": Case({"accel": 4.5, "direction": 1.4}, lambda z, v: 4.5 * np.exp(1.4j), "gained"),
    "brake": Case({"accel": 2.0}, lambda z, v: -2 * towards(v), "lost"),
}
START, VELOCITY, SECONDS = 9 + 0j, 1 + 9j, 3.0
every_force = pytest.mark.parametrize("kind", CASES)


def force(kind, **values):
    return forces.Force.known[kind](**values)


def states(shape):
    x, y, vx, vy = np.random.default_rng(0).uniform(3, 9, (4, *shape))
    return x + 1j * y, vx - 1j * vy


def true_path(kind, t):
    def rates(_, state):
        return [state[1], CASES[kind].formula(*state)]

    return solve_ivp(rates, (0, SECONDS), [START, VELOCITY], "DOP853", t_eval=t, rtol=1e-12, atol=1e-12).y[0]


def simulated(kind):
    launch = {"start": (START.real, START.imag), "speed": abs(VELOCITY), "angle": np.angle(VELOCITY, deg=True)}
    return trackfit.simulate(model=force(kind, **CASES[kind].values), duration=SECONDS, **launch)[0]


def test_no_force_is_spared():
    assert set(CASES) == {kind for kind, known in forces.Force.known.items() if known.__module__ == forces.__name__}


@every_force
@pytest.mark.parametrize("shape", [(), (5,), (3, 5)])
def test_the_acceleration_for_any_shape(kind, shape):
    z, v = states(shape)
    np.testing.assert_allclose(force(kind).acceleration(0, z, v, **CASES[kind].values), CASES[kind].formula(z, v))


@every_force
def test_constants_may_be_stacked_on_a_leading_axis(kind):
    z, v = states((5,))
    stacked = {name: np.full((4, 1), value) for name, value in CASES[kind].values.items()}
    found = np.broadcast_to(force(kind).acceleration(0, z, v, **stacked), (4, 5))
    np.testing.assert_allclose(found[3], CASES[kind].formula(z, v))


@every_force
def test_it_is_finite_at_rest_and_at_its_centre(kind):
    assert np.isfinite(force(kind).acceleration(0, 1 - 2j, 0j, **CASES[kind].values))


@every_force
def test_the_declared_units_hold_in_centimetres_and_minutes(kind):
    (z, v), values, length, time = states((5,)), CASES[kind].values, 100, 1 / 60
    powers = {name: force(kind).dimension(name, values) for name in values}
    converted = {name: value * length ** powers[name][0] * time ** powers[name][1] for name, value in values.items()}
    found = force(kind).acceleration(0, z * length, v * length / time, **converted)
    np.testing.assert_allclose(found, CASES[kind].formula(z, v) * length / time**2)


@every_force
def test_the_simulation_agrees_with_scipy(kind):
    run = simulated(kind)
    np.testing.assert_allclose(run.position @ [1, 1j], true_path(kind, run.t), atol=1e-6)


@every_force
def test_what_it_does_to_the_energy(kind):
    run = simulated(kind)
    changes = np.diff((run.velocity**2).sum(axis=1) / 2 + run.potential)
    assert {"kept": abs(changes) < 1e-6, "lost": changes < 0, "gained": changes > 0}[CASES[kind].energy].all()


@every_force
def test_a_fit_recovers_its_constants(kind):
    t = np.linspace(0, SECONDS, 181)
    path = true_path(kind, t)
    position = np.column_stack([path.real, path.imag]) + np.random.default_rng(1).normal(0, 1e-3, (len(t), 2))
    # An engine that is never off cannot be told from the forces that are always on, so it is said to be.
    term = force(kind, on=[(0, SECONDS)], aim="fixed") if force(kind).switched else force(kind)
    tracks = trackfit.Tracks((trackfit.Track("body", t, position),), "m")
    (found,) = trackfit.fit(tracks, term, integrator="continuous")[0].terms
    for name, value in CASES[kind].values.items():
        assert found.parameters[name].value == pytest.approx(value, rel=0.01), name


@every_force
def test_it_is_read_back_from_its_own_expression(kind):
    (read,) = as_model(repr(force(kind, **CASES[kind].values))).forces
    assert (read.kind, read.fixed) == (kind, CASES[kind].values)
