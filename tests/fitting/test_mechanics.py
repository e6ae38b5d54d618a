"""Each mechanic of games and of the school laboratory is found unaided."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.special import ellipk

import trackfit
from tests.fitting import games
from tests.fitting.paths import (
    assert_good,
    assert_measures,
    constant,
    events,
    heights_of,
    integrated,
    kinds,
    quantity,
    told,
    tracks_of,
)
from trackfit import Track, Tracks


@cache
def played(name, **options):
    play = games.GAMES[name](np.random.default_rng(0), **options)
    return play, trackfit.fit(play.tracks())[0]


def assert_finds(play, body):
    assert_good(body, *(kinds(body) if play.kinds is None else play.kinds))
    found = {name: number.value for name, number in games.reported(body).items() if name in play.truth}
    assert found == pytest.approx(play.truth, rel=0.05), told(body)
    for kind in play.events.keys() - {"held"}:
        assert [event.t for event in events(body, kind)] == pytest.approx(list(play.events[kind]), abs=0.05), kind


@pytest.mark.parametrize("name", games.GAMES)
def test_its_terms_constants_and_events(name):
    assert_finds(*played(name))


@pytest.mark.parametrize("options", [{"air_jumps": 1}, {"cut": True}], ids=["double", "cut short"])
def test_other_jumps_leave_the_numbers_of_a_full_one(options):
    assert_finds(*played("platformer", **options))


def test_landing_is_no_bounce_and_costs_no_frames():
    hero = played("platformer")[1]
    assert not events(hero, "bounce")
    assert hero.explained > 0.97


@pytest.mark.parametrize(
    ("name", "kind", "axis"),
    [
        ("flapper", "speed_limit", "down"),
        ("capped_throw", "speed_limit", "whole"),
        ("walker", "keys", "both"),
        ("sideways_drag", "linear_drag", "x"),
    ],
)
def test_a_term_says_which_axis_it_acts_on(name, kind, axis):
    assert [term.choices.get("axis", "whole") for term in played(name)[1].terms if term.kind == kind] == [axis]


def test_measured_velocities_do_not_overshoot_a_cap():
    play, bird = played("flapper")
    assert np.nanmax(-bird.kinematics.vy) < 1.05 * play.truth["max_fall_speed"]


def test_a_rope_holds_between_the_catch_and_the_release():
    play, body = played("rope_swinger")
    held = [t for term in body.terms if term.kind == "rope" for span in term.intervals for t in span]
    assert held == pytest.approx(play.events["held"], abs=0.05)


def test_an_attraction_names_the_other_body():
    assert [term.other for term in played("binary")[1].terms] == ["other 1"]


def test_a_table_of_time_and_angle_gives_the_period_of_a_wide_swing():
    angle = games.swing(9.81, 1, 1.5, 0, 8)[::2]
    t = np.arange(len(angle)) / 30
    angle += np.random.default_rng(0).normal(0, 0.002, len(t))
    bob = trackfit.fit(Tracks((Track("bob", t, np.full((len(t), 2), np.nan), angle=angle),)))[0]
    assert bob.verdict == "good", told(bob)
    assert_measures(quantity(bob, "period"), 4 * ellipk(math.sin(0.75) ** 2) / math.sqrt(9.81), 0.005)


def test_circular_motion_gives_its_radius_and_period_and_no_planet():
    t = np.arange(150) / 30
    ball = trackfit.fit(tracks_of(t, 1 + 2j + 3 * np.exp(2j * t), 0.002))[0]
    assert "central" not in kinds(ball)
    assert_measures(constant(ball, "rope", "length"), 3, 0.01)
    assert_measures(quantity(ball, "period"), math.pi, 0.01)


def test_a_spring_with_dry_friction():
    t = np.arange(180) / 30
    swings, phase = np.divmod(4 * t, math.pi)
    y = (-1) ** swings * ((2 - (2 * swings + 1) * 0.08) * np.cos(phase) + 0.08)
    block = trackfit.fit(heights_of(t, y, 0.002))[0]
    assert_good(block, "friction", "spring")
    assert_measures(constant(block, "friction", "accel"), 0.08 * 16, 0.02)


def test_a_floor_and_a_wall_have_each_their_own_restitution():
    t, landing = np.arange(120) / 30, 2 * 8 / 9.81
    since = np.where(t < landing, t, t - landing)
    y = np.where(t < landing, 8, 0.9 * 8) * since - 9.81 / 2 * since**2
    x = np.where(t < 2.31, 5 * (t - 2.31), -0.5 * 5 * (t - 2.31))
    ball = trackfit.fit(tracks_of(t[:92], (x + 1j * y)[:92], 0.002))[0]
    found = {round(e.t, 1): e.parameters["restitution"].value for e in events(ball, "bounce")}
    assert found == pytest.approx({1.6: 0.9, 2.3: 0.5}, abs=0.02), told(ball)


def test_three_planets_over_several_shots():
    planets = {0j: 500, 22 + 7j: 350, 12 - 15j: 420}

    def pull(t, z, v):
        return sum(strength * (centre - z) / abs(centre - z) ** 3 for centre, strength in planets.items())

    starts = [(-12 + 8j, 11 + 0.5j), (-12 - 9j, 9 - 8j), (34 + 17j, -11 - 1j), (30 - 8j, -11 + 1j)]
    shots = [tracks_of(*integrated(pull, *start, 3), 0.003, seed) for seed, start in enumerate(starts)]
    bird = trackfit.fit(shots, together=True)[0]
    assert_good(bird, "central", "central", "central")
    for term in bird.terms:
        found = {name: number.value for name, number in term.parameters.items()}
        place = complex(found["centre_x"], found["centre_y"])
        centre = min(planets, key=lambda centre: abs(centre - place))
        assert abs(place - centre) < 0.2
        assert (found["strength"], found["exponent"]) == (pytest.approx(planets[centre], rel=0.03), -2)


def test_a_formula_is_fitted_and_simulated():
    t, z = integrated(lambda t, z, v: -7 * z.real - 9.81j, 2, 12j, 2.5)
    result = trackfit.fit(tracks_of(t, z, 0.002), "formula(ax=-k*x, ay=-g)")
    assert_good(result[0], "formula")
    assert_measures(constant(result[0], "formula", "k"), 7, 0.01)
    assert_measures(constant(result[0], "formula", "g"), 9.81, 0.01)
    run = trackfit.simulate(result, set={"k": 1})[-1]
    np.testing.assert_allclose(run.position[:, 0], 2 * np.cos(run.t), atol=0.03)


def test_a_formula_with_a_constant_inside_a_function():
    t, z = integrated(lambda t, z, v: 4 * np.sin(3 * t) - 9.81j, 0, 2 + 15j, 3)
    ball = trackfit.fit(tracks_of(t, z, 0.002), "formula(ax=a*sin(w*t), ay=-g, g=9.81, w=1..10)")[0]
    assert_measures(constant(ball, "formula", "w"), 3, 0.01)
    assert ball.terms[0].fixed == ("g",)


@pytest.mark.parametrize("formula", ["ax=log(-k*k)", "ax=1/(x-x)", "ay=-exp(exp(k*y))", "ay=k^9^9^9", "ax=0"])
def test_a_formula_that_gives_no_numbers_or_the_wrong_ones_is_not_good(formula):
    t = np.arange(40) / 30
    try:
        body = trackfit.fit(tracks_of(t, 3 * t + 4j * np.sin(3 * t), 0.002), f"formula({formula})")[0]
    except trackfit.UsageError, trackfit.InputError:
        return
    assert body.verdict != "good"
