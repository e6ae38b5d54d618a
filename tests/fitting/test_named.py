"""Laws that the user names, and one law for several tracks."""

from dataclasses import replace

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting.paths import (
    assert_good,
    assert_measures,
    constant,
    heights_of,
    integrated,
    throw,
    told,
    tracks_of,
)


@pytest.fixture(scope="module")
def orbit():
    return studio.record(studio.orbit())


@pytest.mark.parametrize(
    "model",
    [
        "central+friction",
        "friction + central(exponent=0)",
        "central(centre_x=0, centre_y=0, field_radius=25)+friction(accel=0..5)",
        "central(strength=65,exponent=0)+friction",
        trackfit.Central() + trackfit.Friction(),
    ],
    ids=str,
)
def test_ways_to_name_the_model_case(orbit, model):
    bird = trackfit.fit(orbit, model)[0]
    assert_good(bird, "central", "friction")
    assert constant(bird, "central", "strength").value == pytest.approx(65, rel=0.003)
    assert constant(bird, "friction", "accel").value == pytest.approx(3, rel=0.01)


def test_a_fixed_constant_stays_and_has_no_error():
    shot = trackfit.fit(studio.record(studio.projectile(quadratic=0.02)), "gravity(accel=9.81)+quadratic_drag")[0]
    gravity = constant(shot, "gravity", "accel")
    assert (gravity.value, gravity.error, shot.terms[0].fixed) == (9.81, 0, ("accel",))
    assert constant(shot, "quadratic_drag", "coefficient").value == pytest.approx(0.02, rel=0.01)


def test_a_constant_on_its_bound_is_said():
    ball = trackfit.fit(tracks_of(*throw(), 0.002), "gravity(accel=0..9.8)")[0]
    assert constant(ball, "gravity", "accel").value == 9.8
    assert "bound" in " ".join(ball.reasons)


def test_a_named_term_that_is_absent_comes_out_as_nothing():
    ball = trackfit.fit(tracks_of(*throw(), 0.002), "gravity+linear_drag")[0]
    rate = constant(ball, "linear_drag", "rate")
    assert abs(rate.value) < 3 * rate.error < 0.01


@pytest.mark.parametrize(
    ("scene", "model"), [(studio.lander, "gravity+thrust"), (studio.car, "thrust+brake+linear_drag")]
)
def test_named_engines(scene, model):
    scene = scene()
    body = trackfit.fit(studio.record(scene), model)[0]
    assert body.verdict == "good"
    assert_measures(constant(body, "thrust", "accel"), scene.actor.terms_of("thrust")[0].parameters["accel"], 0.02)


@pytest.mark.parametrize("model", ["none", "friction", "central+central", "thrust", "brake", "gravity+gravity"])
@pytest.mark.parametrize("make", [tracks_of, lambda t, z, noise: heights_of(t, z.imag, noise)], ids=["xy", "y"])
def test_an_unsuitable_model_gets_a_verdict_and_no_crash(model, make):
    assert trackfit.fit(make(*throw(seconds=1.6), 0.002), model)[0].verdict != "good"


def test_a_named_integrator_is_the_only_one(orbit):
    assert trackfit.fit(orbit, "central+friction", integrator="continuous")[0].integrators == ("continuous",)


def test_a_force_of_ones_own(own_components):
    class Lift(trackfit.Force):
        parameters = (trackfit.Parameter("coefficient", length=-1),)

        def acceleration(self, t, position, velocity, coefficient):
            return 1j * coefficient * abs(velocity) * velocity

    plane = trackfit.fit(studio.record(studio.glider()), trackfit.Gravity() + trackfit.QuadraticDrag() + Lift())[0]
    assert plane.verdict == "good"
    assert_measures(constant(plane, "lift", "coefficient"), 0.1, 0.01)


def test_the_manuals_force_is_simulated_fitted_and_named(own_components):
    class Lift(trackfit.Force):
        parameters = (trackfit.Parameter("rate", time=-1),)

        def acceleration(self, t, position, velocity, rate):
            return 1j * rate * velocity

    t, z = integrated(lambda t, z, v: 0.3j * v - 9.81j, 0, 17 + 10j, 3)
    result = trackfit.fit(tracks_of(t, z, 0.002), "gravity+lift(rate=0..1)")
    assert_measures(constant(result[0], "lift", "rate"), 0.3, 0.02)
    assert constant(result[0], "lift", "rate").unit == "1/s"
    run = trackfit.simulate(result, set={"rate": 0})[-1]
    np.testing.assert_allclose(run.position @ [1, 1j], (17 + 10j) * run.t - 4.905j * run.t**2, atol=0.1)


def test_a_force_of_ones_own_is_found_unaided_worded_and_replayed(own_components):
    class Updraught(trackfit.Force):
        parameters = (trackfit.Parameter("size", length=1, time=-2),)

        def acceleration(self, t, position, velocity, size):
            return 1j * size * np.sin(position.real)

    t, z = integrated(lambda t, z, v: 3j * np.sin(z.real) - 9.81j, 0, 6 + 14j, 3)
    result = trackfit.fit(tracks_of(t, z, 0.002))
    assert_good(result[0], "gravity", "updraught")
    assert_measures(constant(result[0], "updraught", "size"), 3, 0.02)
    assert "updraught" in result._repr_html_().lower()
    run = trackfit.simulate(result)[0]
    np.testing.assert_allclose(np.interp(t, run.t, run.position @ [1, 1j]), z, atol=0.02)


def test_every_free_constant_counts_in_the_verdict(own_components):
    class Weight(trackfit.Force):
        parameters = (trackfit.Parameter("accel", 1, -2), trackfit.Parameter("idle", 1, -2))

        def acceleration(self, t, position, velocity, accel, idle):
            return -1j * accel + idle * (position.real > 1000)

    ball = trackfit.fit(tracks_of(*throw(), 0.002), Weight())[0]
    assert ball.verdict != "good"
    assert "idle" in " ".join(ball.reasons)


def test_the_times_of_a_burn_that_the_user_gives_are_kept():
    t, z = throw(seconds=3)
    z = z + 2 * (np.maximum(t - 1, 0) ** 2 - np.maximum(t - 2, 0) ** 2)
    ship = trackfit.fit(tracks_of(t, z, 0.002), "gravity+thrust(on=1..2,aim=fixed)", integrator="continuous")[0]
    assert (ship.terms[1].intervals, ship.terms[1].aim) == (((1, 2),), "fixed")
    assert_measures(constant(ship, "thrust", "accel"), 4, 0.01)


@pytest.mark.parametrize(("word", "inside"), [("yes", (0,)), ("no", ())])
def test_a_resistance_acts_where_the_user_says(orbit, word, inside):
    bird = trackfit.fit(orbit, f"central(exponent=0)+friction(inside={word})")[0]
    assert [term.inside for term in bird.terms] == [(), inside]
    assert (bird.verdict == "good") == bool(inside), told(bird)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"tick": 0}, "positive number"),
        ({"tick": float("nan")}, "positive number"),
        ({"clock": "game"}, "auto or file"),
        ({"integrator": "verlet"}, "Choose from: semi_implicit_euler"),
        ({"model": 3}, "A model is an expression"),
    ],
)
def test_a_wrong_option_is_named(options, said):
    with pytest.raises(trackfit.UsageError, match=said):
        trackfit.fit(tracks_of(*throw()), **options)


def test_several_recordings_need_together():
    with pytest.raises(trackfit.UsageError, match="together=True"):
        trackfit.fit([tracks_of(*throw())] * 2)


def test_more_shots_give_better_constants():
    scenes = [
        studio.projectile(linear=0.15, speed=speed, aim_degrees=aim) for speed, aim in [(18, 40), (24, 60), (21, 75)]
    ]
    shots = [studio.record(scene, seed, noise=0.3, fps=30) for seed, scene in enumerate(scenes)]
    together = trackfit.fit(shots, together=True)
    rates = [constant(body, "linear_drag", "rate") for body in together.objects]
    assert len({rate.value for rate in rates}) == 1
    assert_measures(rates[0], 0.15, 0.02)
    alone = [constant(trackfit.fit(shot, "gravity+linear_drag")[0], "linear_drag", "rate") for shot in shots]
    assert rates[0].error < np.median([rate.error for rate in alone])
    assert [body.quantities["launch_speed"].value for body in together.objects] == pytest.approx([18, 24, 21], rel=0.01)


def test_shots_under_different_laws_are_not_good_together():
    shots = [tracks_of(*throw(gravity=gravity), 0.002) for gravity in (9.81, 8)]
    assert all(body.verdict != "good" for body in trackfit.fit(shots, together=True).objects)


def test_tracks_in_different_units_are_not_joined():
    shot = tracks_of(*throw(), 0.002)
    with pytest.raises(trackfit.InputError, match="one unit"):
        trackfit.fit([shot, replace(shot, length_unit="px")], together=True)
