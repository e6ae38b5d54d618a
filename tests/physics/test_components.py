"""Every component takes the same examination, against a formula that is written out again here."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import trackfit
from tests.fitting.paths import constant, integrated, tracks_of
from trackfit.physics.component import Component, Constraint, Surroundings
from trackfit.physics.expression import as_model
from trackfit.physics.law import Law
from trackfit.physics.step import Dynamics


@dataclass(frozen=True)
class Case:
    values: dict
    formula: object
    """The acceleration while it is on, of position and velocity."""
    energy: str
    words: dict = field(default_factory=dict)
    limits: object = None
    """For a constraint: how far a position and velocity are from those that it allows."""


def towards(vector):
    return vector / abs(vector)


CENTRE, SLOPE = 1 - 2j, np.exp(0.4j)
CASES = {
    "gravity": Case({"accel": 9.81, "direction": -1.2}, lambda z, v: 9.81 * np.exp(-1.2j), "kept"),
    "central": Case(
        {"strength": 900.0, "exponent": -2.0, "centre_x": 1.0, "centre_y": -2.0},
        lambda z, v: 900 * towards(CENTRE - z) / abs(CENTRE - z) ** 2,
        "kept",
    ),
    "spring": Case(
        {"stiffness": 6.0, "rest_length": 5.0, "anchor_x": 1.0, "anchor_y": -2.0},
        lambda z, v: 6 * (abs(CENTRE - z) - 5) * towards(CENTRE - z),
        "kept",
    ),
    "magnus": Case({"rate": -0.7}, lambda z, v: -0.7j * v, "kept"),
    "friction": Case({"accel": 1.5}, lambda z, v: -1.5 * towards(v), "lost"),
    "linear_drag": Case({"rate": 0.4}, lambda z, v: -0.4 * v, "lost"),
    "quadratic_drag": Case({"coefficient": 0.05}, lambda z, v: -0.05 * abs(v) * v, "lost"),
    "thrust": Case({"accel": 4.5, "direction": 1.4}, lambda z, v: 4.5 * np.exp(1.4j), "gained"),
    "brake": Case({"accel": 2.0}, lambda z, v: -2 * towards(v), "lost"),
    "formula": Case({"b": 0.3}, lambda z, v: -0.3 * v.real - 0.6j * v.imag, "lost", {"ax": "-b*vx", "ay": "-2*b*vy"}),
    "keys": Case({"accel": 3.0}, lambda z, v: 3, "gained"),
    "jump_cut": Case({"accel": 2.0}, lambda z, v: -2j, "lost"),
    "jump_hold": Case({"accel": 2.0}, lambda z, v: 2j, "gained"),
    "gust": Case({"accel": 2.0}, lambda z, v: 2, "gained"),
    "falling_gravity": Case({"accel": 2.0}, lambda z, v: -2j, "gained"),
    "attraction": Case(
        {"strength": 900.0, "exponent": -2.0},
        lambda z, v: 900 * towards(CENTRE - z) / abs(CENTRE - z) ** 2,
        "kept",
        {"with": "sun"},
    ),
    "rope": Case(
        {"length": abs(9 - CENTRE), "pivot_x": 1.0, "pivot_y": -2.0},
        lambda z, v: towards(CENTRE - z) * (v / towards(z - CENTRE)).imag ** 2 / abs(z - CENTRE),
        "kept",
        limits=lambda z, v: abs(abs(z - CENTRE) - abs(9 - CENTRE)) + abs((v / towards(z - CENTRE)).real),
    ),
    "surface": Case({"slope": 0.4}, lambda z, v: 0, "kept", limits=lambda z, v: abs((v / SLOPE).imag)),
    "speed_limit": Case({"speed": 6.0}, lambda z, v: 0, "lost", limits=lambda z, v: np.maximum(abs(v) - 6, 0)),
}
CONSTRAINTS = [kind for kind, case in CASES.items() if case.limits]
# The others need ground, another body or a player, and are flown and recovered in tests/fitting.
FLY_ALONE = [kind for kind in CASES if kind not in {"falling_gravity", "attraction", "surface", "speed_limit"}]
START, SECONDS = 9 + 0j, 3.0
VELOCITY = 9j * towards(START - CENTRE) * np.exp(-0.3j)
every_component = pytest.mark.parametrize("kind", CASES)


def component(kind, **values):
    return Component.known[kind](**CASES[kind].words, **values)


def dynamics(kind, values=None, overrides=None, length=1.0, time=1.0):
    law = Law((component(kind).term(**values or CASES[kind].values),))
    return Dynamics(law, [1.0], Surroundings(time / 60, others={"sun": lambda t: CENTRE * length}), overrides)


def states(shape):
    x, y, vx, vy = np.random.default_rng(0).uniform(3, 9, (4, *shape))
    return x + 1j * y, vx - 1j * vy


def first_velocity(kind):
    return 9j * towards(START - CENTRE) if kind == "rope" else VELOCITY


def true_path(kind):
    return integrated(lambda t, z, v: CASES[kind].formula(z, v), START, first_velocity(kind), SECONDS, fps=60)


def simulated(kind):
    launch = {"start": (START.real, START.imag), "speed": 9, "angle": np.angle(first_velocity(kind), deg=True)}
    return trackfit.simulate(
        model=component(kind, **CASES[kind].values), duration=SECONDS, tick=60, **launch, integrator="continuous"
    )[0]


def test_no_component_is_spared():
    assert set(CASES) == {kind for kind, known in Component.known.items() if known.__module__.startswith("trackfit.")}
    assert set(CONSTRAINTS) == {kind for kind in CASES if isinstance(component(kind), Constraint)}


@every_component
@pytest.mark.parametrize("shape", [(), (5,), (3, 5)])
def test_the_acceleration_for_any_shape(kind, shape):
    z, v = states(shape)
    found = dynamics(kind).acceleration(0.0, z, v)
    assert np.shape(found) == shape
    np.testing.assert_allclose(found, CASES[kind].formula(z, v), atol=1e-9)


@every_component
def test_constants_may_be_stacked_on_a_leading_axis(kind):
    z, v = states((5,))
    stacked = {(0, name): np.full((4, 1), value) for name, value in CASES[kind].values.items()}
    found = np.broadcast_to(dynamics(kind, overrides=stacked).acceleration(0.0, z, v), (4, 5))
    np.testing.assert_allclose(found[3], CASES[kind].formula(z, v), atol=1e-9)


@every_component
def test_it_is_finite_at_rest_and_at_its_centre(kind):
    state = np.array([CENTRE]), np.array([0j])
    assert np.isfinite([dynamics(kind).acceleration(0.0, *state), *dynamics(kind).constrained(*state)]).all()


@pytest.mark.parametrize("kind", [kind for kind in CASES if kind != "formula"])
def test_the_declared_units_hold_in_centimetres_and_minutes(kind):
    (z, v), values, length, time = states((5,)), CASES[kind].values, 100, 1 / 60
    powers = {name: component(kind).dimension(name, values) for name in values}
    values = {name: value * length ** powers[name][0] * time ** powers[name][1] for name, value in values.items()}
    converted, state = dynamics(kind, values, length=length, time=time), (z * length, v * length / time)
    found = converted.acceleration(0.0, *state) / (length / time**2)
    np.testing.assert_allclose(found, CASES[kind].formula(z, v), atol=1e-9)
    position, velocity = converted.constrained(*state)
    np.testing.assert_allclose([position / length, velocity * time / length], dynamics(kind).constrained(z, v))


@pytest.mark.parametrize("kind", CONSTRAINTS)
def test_a_constraint_allows_its_own_states_and_gives_no_energy(kind):
    z, v = states((20,))
    allowed = dynamics(kind).constrained(z, v)
    assert CASES[kind].limits(z, v).max() > 1
    np.testing.assert_allclose(CASES[kind].limits(*allowed), 0, atol=1e-9)
    np.testing.assert_allclose(dynamics(kind).constrained(*allowed), allowed)
    assert (abs(allowed[1]) <= abs(v) + 1e-9).all()


@pytest.mark.parametrize("kind", FLY_ALONE)
def test_the_simulation_agrees_with_scipy_and_treats_energy_as_it_should(kind):
    run, (t, path) = simulated(kind), true_path(kind)
    np.testing.assert_allclose(np.interp(t, run.t, run.position @ [1, 1j]), path, atol=1e-4)
    changes = np.diff((run.velocity**2).sum(axis=1) / 2 + run.potential)
    assert {"kept": abs(changes) < 1e-5, "lost": changes < 0, "gained": changes > 0}[CASES[kind].energy].all()


@pytest.mark.parametrize("kind", [kind for kind in FLY_ALONE if kind not in ("keys", "jump_cut", "jump_hold", "gust")])
def test_a_fit_recovers_its_constants(kind):
    # An engine that is never off cannot be told from the forces that are always on, so it is said to be.
    words = {"on": [(0, SECONDS)]} if component(kind).switched else {}
    words |= {"aim": "fixed"} if kind == "thrust" else {}
    body = trackfit.fit(tracks_of(*true_path(kind), 1e-3), component(kind, **words), integrator="continuous")[0]
    for name, value in CASES[kind].values.items():
        assert constant(body, kind, name).value == pytest.approx(value, rel=0.01), name


@every_component
def test_it_is_read_back_from_its_own_expression(kind):
    (read,) = as_model(repr(component(kind, **CASES[kind].values))).components
    assert (read.kind, read.fixed, read.chosen) == (kind, pytest.approx(CASES[kind].values), CASES[kind].words)
