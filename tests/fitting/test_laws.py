"""The search finds the laws of pymunk's games unaided."""

import math

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting.paths import assert_good, assert_measures, constant, events, heights_of, kinds, throw, tracks_of


def found(scene, **recording):
    return trackfit.fit(studio.record(scene, **recording))[0]


def test_the_model_case():
    scene = studio.orbit()
    bird = found(scene)
    assert_good(bird, "central", "friction")
    assert constant(bird, "central", "exponent").value == 0
    assert_measures(constant(bird, "central", "strength"), 65, 0.003)
    assert_measures(constant(bird, "central", "field_radius"), 25, 0.01)
    assert_measures(constant(bird, "friction", "accel"), 3, 0.01)
    assert_measures(bird.quantities["launch_speed"], 25, 0.002)
    assert_measures(bird.quantities["entry_angle"], math.radians(38), 0.02)
    assert_measures(bird.quantities["work_energy_friction"], 3, 0.05)
    assert bird.quantities["impact_radius"].value == pytest.approx(7.4, abs=0.4)
    assert [event.kind for event in bird.events] == ["launch", "enter_field", "impact"]
    assert [event.t for event in bird.events] == pytest.approx([e.t for e in scene.actor.events][:3], abs=0.04)
    assert [part.label for part in bird.parts][:2] == ["rest", "flight"]
    assert all(rival.loses_by > 10 for rival in bird.rivals)


def test_energy_is_kept_once_the_loss_is_counted():
    table = found(studio.orbit()).kinematics
    flying = table.part == "flight"
    budget = (table.total + table.sim_lost)[flying]
    assert np.quantile(abs(budget - np.median(budget)), 0.95) < 0.01 * np.nanmax(table.kinetic)


@pytest.mark.parametrize("exponent", [-2, -1.5, 0])
def test_a_central_force_of_any_exponent(exponent):
    scene = studio.satellite(seed=4, exponent=exponent)
    moon = found(scene)
    assert_good(moon, "central")
    assert constant(moon, "central", "exponent").value == pytest.approx(exponent, abs=0.005)
    assert constant(moon, "central", "strength").value == pytest.approx(
        scene.actor.terms[0].parameters["strength"], rel=0.01
    )


@pytest.mark.parametrize(
    ("air", "kind", "name"),
    [
        ({"friction": 1.5}, "friction", "accel"),
        ({"linear": 0.2}, "linear_drag", "rate"),
        ({"quadratic": 0.02}, "quadratic_drag", "coefficient"),
    ],
)
def test_each_resistance_is_told_from_the_others(air, kind, name):
    shot = found(studio.projectile(**air))
    assert_good(shot, "gravity", kind)
    assert_measures(constant(shot, kind, name), *air.values(), 0.03)


def test_a_long_ticked_orbit_is_not_softened():
    moon = found(studio.satellite(seconds=10))
    assert_good(moon, "central")
    assert "softening" not in moon.terms[0].parameters


def test_a_straight_line_has_no_force():
    t = np.arange(60) / 30
    puck = trackfit.fit(tracks_of(t, (3 + 1j) * t, 0.002))[0]
    assert (puck.verdict, puck.terms) == ("good", ())


def test_one_coordinate_is_enough():
    t, z = throw()
    ball = trackfit.fit(heights_of(t, z.imag, 0.002))[0]
    assert_measures(constant(ball, "gravity", "accel"), 9.81, 0.002)
    assert np.isnan(ball.kinematics.vx).all()


def test_a_spring_on_one_axis():
    t = np.arange(150) / 30
    bob = trackfit.fit(heights_of(t, 2 + 0.5 * np.cos(3 * t), 0.001))[0]
    assert_good(bob, "spring")
    assert_measures(constant(bob, "spring", "stiffness"), 9, 0.01)
    assert_measures(bob.quantities["period"], math.tau / 3, 0.01)


@pytest.mark.parametrize(
    ("model", "kind", "name"), [(None, "spring", "stiffness"), ("central(exponent=1)", "central", "strength")]
)
def test_a_linear_pull_is_a_spring_unless_it_is_named_otherwise(model, kind, name):
    scene = studio.satellite(seed=4, exponent=1)
    moon = trackfit.fit(studio.record(scene), model)[0]
    assert_good(moon, kind)
    assert constant(moon, kind, name).value == pytest.approx(scene.actor.terms[0].parameters["strength"], rel=0.01)


@pytest.mark.parametrize("seed", [None, 12])
def test_each_planet_has_its_own_friction(seed):
    scene = studio.two_planets(seed)
    bird = found(scene, fps=30)
    assert [term.kind for term in bird.terms].count("central") == 2
    pulls = [term for term in bird.terms if term.kind == "central"]
    frictions = [term for term in bird.terms if term.kind == "friction"]
    for term, truth in zip(pulls, scene.actor.terms_of("central"), strict=True):
        assert_measures(term.parameters["strength"], truth.parameters["strength"], 0.02)
    for term, truth in zip(frictions, scene.actor.terms_of("friction"), strict=True):
        assert abs(term.parameters["accel"].value - truth.parameters["accel"]) < 4 * term.parameters["accel"].error


def test_a_boost_on_entering_a_field():
    bird = found(studio.orbit(boost=1.2))
    assert_measures(events(bird, "enter_field")[0].parameters["speed_factor"], 1.2, 0.02)
    assert_measures(constant(bird, "central", "strength"), 65, 0.005)


@pytest.mark.parametrize("length", [1e-6, 12, 1e9])
def test_the_unit_of_length_changes_nothing_else(length):
    tracks = studio.record(studio.orbit())
    t, (x, y) = tracks[0].t, tracks[0].position.T
    bird = trackfit.fit(tracks_of(t + 1000, length * (x + 1j * y + 500), unit=None))[0]
    assert_good(bird, "central", "friction")
    assert_measures(constant(bird, "friction", "accel"), 3 * length, 0.01)


@pytest.mark.parametrize("every", [3, 5])
def test_few_frames_a_second_invent_no_force(every):
    track = studio.record(studio.orbit())[0].rows(slice(None, None, every))
    bird = trackfit.fit(trackfit.Tracks((track,), "m"))[0]
    assert kinds(bird) == ["central", "friction"]
    assert_measures(constant(bird, "central", "strength"), 65, 0.01)
