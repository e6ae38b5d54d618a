"""Bounces, collisions, engines and taps."""

import math

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting.paths import assert_good, assert_measures, constant, events, heights_of, kinds, tracks_of
from trackfit import Track, Tracks


def test_a_ball_thrown_up_at_22_lands_between_frames():
    t, landing = np.arange(240) / 30, 4.48521916
    since = np.where(t < landing, t, t - landing)
    ball = trackfit.fit(heights_of(t, np.where(t < landing, 22, 0.8 * 22) * since - 9.81 / 2 * since**2, 0.002))[0]
    (bounce,) = events(ball, "bounce")
    assert bounce.t == pytest.approx(landing, abs=2e-4)
    assert bounce.parameters["normal"].value == pytest.approx(math.pi / 2)
    assert_measures(bounce.parameters["restitution"], 0.8, 0.015)
    assert_measures(bounce.parameters["energy_lost"], 0.36 * 22**2 / 2, 0.01)


def test_floors_and_walls_with_drag_in_between():
    scene = studio.bounce(linear=0.1)
    ball = trackfit.fit(studio.record(scene))[0]
    assert_good(ball, "gravity", "linear_drag")
    assert [e.t for e in events(ball, "bounce")] == pytest.approx(
        [e.t for e in scene.actor.events_of("bounce")], abs=0.025
    )
    assert_measures(ball.quantities["restitution"], 0.8, 0.01)


def test_an_elastic_hit_on_ten_times_the_mass():
    t, hit = np.arange(90) / 30, 1.21
    after = np.maximum(t - hit, 0)
    paths = {"light": 2 * (t - hit) - (2 + 2 * 9 / 11) * after, "heavy": 0.3 + 2 * 2 / 11 * after}
    objects = [Track(name, t, tracks_of(t, x, 0.001, seed)[0].position) for seed, (name, x) in enumerate(paths.items())]
    light = trackfit.fit(Tracks(tuple(objects), "m"))["light"]
    (collision,) = events(light, "collision")
    assert collision.other == "heavy"
    assert_measures(collision.parameters["mass_ratio"], 10, 0.02)
    assert_measures(collision.parameters["restitution"], 1, 0.01)
    for name in ("momentum", "energy"):
        assert_measures(collision.parameters[f"{name}_after"], 2, 0.02)


@pytest.mark.parametrize(("other_speed", "recording"), [(0.8, {}), (0.04, {"fps": 30, "stutter": 0.08})])
def test_a_glancing_collision_even_with_a_body_that_only_creeps(other_speed, recording):
    scene = studio.collision(other_speed=other_speed, tick=50.0)
    (collision,) = events(trackfit.fit(studio.record(scene, **recording))[0], "collision")
    assert_measures(collision.parameters["mass_ratio"], 2, 0.02)
    assert_measures(collision.parameters["restitution"], 0.9, 0.02)


def test_a_lander():
    scene = studio.lander()
    ship = trackfit.fit(studio.record(scene))[0]
    assert_good(ship, "gravity", "thrust")
    assert_measures(ship.quantities["thrust_to_weight"], 4.5 / 1.62, 0.02)
    assert_measures(ship.quantities["turn_per_tick"], math.radians(1), 0.02)
    engine = ship.terms[1]
    assert engine.aim == "heading"
    assert np.array(engine.intervals) == pytest.approx(np.array(scene.actor.terms[1].intervals), abs=0.04)


def test_side_engines_are_one_pair():
    scene = studio.lander(side=1.5, turn_degrees_per_tick=0.0)
    ship = trackfit.fit(studio.record(scene))[0]
    sizes = sorted(term.parameters["accel"].value for term in ship.terms if term.kind == "thrust")
    assert sizes == pytest.approx(sorted({t.parameters["accel"] for t in scene.actor.terms_of("thrust")}), rel=0.06)


def test_an_engine_that_is_random_on_every_tick_is_still_one_engine():
    random, t = np.random.default_rng(3), np.arange(300) / 50
    push = 18 * ((t % 1.5) > 0.8) * (1j + 0.1 * (random.normal(size=300) + 1j * random.normal(size=300)))
    ship = trackfit.fit(tracks_of(t, np.cumsum(2 + np.cumsum(push - 10j) / 50) / 50, 0.002))[0]
    assert kinds(ship) == ["gravity", "thrust"]
    assert constant(ship, "gravity", "accel").value == pytest.approx(10, rel=0.01)
    assert constant(ship, "thrust", "accel").value == pytest.approx(18, rel=0.04)


def test_a_car_gives_the_numbers_that_its_programmer_typed():
    car = trackfit.fit(studio.record(studio.car(), scale=12))[0]
    assert_good(car, "brake", "linear_drag", "thrust")
    centimetres = {term.kind: 100 * term.per_tick["accel"].value for term in car.terms if "accel" in term.per_tick}
    assert centimetres == pytest.approx({"thrust": 1.5, "brake": 0.8}, rel=0.04)
    assert constant(car, "linear_drag", "per_tick").value == pytest.approx(0.98, abs=3e-4)


@pytest.mark.parametrize(("adds", "quantity"), [(False, "tap_velocity"), (True, "tap_kick")])
def test_taps_that_set_or_add_to_the_velocity(adds, quantity):
    scene = studio.taps(adds=adds)
    bird = trackfit.fit(studio.record(scene))[0]
    assert_good(bird, "gravity")
    assert len(events(bird, "impulse")) == len(scene.actor.events_of("impulse"))
    assert_measures(bird.quantities[quantity], 9, 0.04)
