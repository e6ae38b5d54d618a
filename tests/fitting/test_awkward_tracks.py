"""Tracks on which a likely law hides: too coarse, too brief, or spoilt by what follows."""

from dataclasses import replace

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting import games
from tests.fitting.paths import assert_good, assert_measures, constant, events, integrated, kinds, quantity, tracks_of
from trackfit.motion.noise import measure_noise


def test_an_orbit_of_fifteen_points_a_turn_is_no_rope():
    t, z = integrated(lambda t, z, v: -150 * z / abs(z) ** 3, 1.4, 8j, 1.3)
    body = trackfit.fit(tracks_of(t, z, 0.01))[0]
    assert kinds(body) == ["central"] and constant(body, "central", "exponent").value == -2
    assert_measures(constant(body, "central", "strength"), 150, 0.05)


@pytest.mark.parametrize("seed", range(2))
def test_a_brake_that_is_only_dabbed(seed):
    scene = studio.car(seed)
    body = trackfit.fit(studio.record(scene, seed, noise=0.1))[0]
    assert kinds(body) == ["brake", "linear_drag", "thrust"]
    assert_measures(constant(body, "brake", "accel"), scene.actor.terms_of("brake")[0].parameters["accel"], 0.2)


def test_tumbling_after_a_hit_does_not_hide_the_flight():
    scene = studio.orbit(exponent=-1.5, friction=0.0, quadratic=0.007, pull=72.0)
    body = trackfit.fit(studio.record(scene, noise=0.1))[0]
    assert_good(body, "central", "quadratic_drag")
    assert_measures(constant(body, "central", "exponent"), -1.5, 0.02)
    assert len(events(body, "impact")) == 1


def test_a_slow_error_in_the_heading_is_in_the_error_bars():
    tracks = studio.record(scene := studio.lander(), noise=0.03)
    askew = replace(tracks[0], angle=tracks[0].angle + 0.004 * np.sin(tracks[0].t))
    gravity = constant(trackfit.fit(replace(tracks, objects=(askew,)))[0], "gravity", "accel")
    assert_measures(gravity, scene.constants.gravity, 0.03)


def test_a_marker_that_slips_at_each_turn_is_no_bounce():
    play = games.pendulum(np.random.default_rng(0))
    z = play.z.copy()
    for turn in 1 + np.flatnonzero(np.diff(np.sign(np.diff(z.real[:-60])))):
        z[turn - 4 : turn + 5] += 0.6 + np.random.default_rng(turn).normal(0, 0.1, 9) * 1j
    body = trackfit.fit(replace(play, z=z).tracks())[0]
    assert "rope" in kinds(body) and not events(body, "bounce") + events(body, "impulse") + events(body, "impact")


def test_two_wraps_in_a_row_are_no_noise():
    t = np.arange(300) / 60
    z = (
        (100 * t + 595) % 800
        + 1j * ((100 * t + 390) % 600)
        + np.random.default_rng(0).normal(0, 0.2, (300, 2)) @ [1, 1j]
    )
    assert measure_noise(t, z, 0.0, 2).position == pytest.approx(0.2, rel=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_a_runner_on_coarse_pixels(seed):
    play = games.platformer(np.random.default_rng(seed))
    body = trackfit.fit(replace(play, z=np.round(16 * play.z) / 16).tracks(0.001, 1))[0]
    for name in ("run_accel", "run_decel", "top_speed", "gravity_falling"):
        assert_measures(quantity(body, name), play.truth[name], 0.25)


def test_a_ship_that_coasts_down_from_its_top_speed():
    keys = games.presses(np.random.default_rng(0), [1, 1], (0.9, 1.1), (1.6, 1.8))
    z = games.stepped(lambda tick, z, v: min(max(v + (18 if keys[tick] else -6) / 60, 0), 8), 0, 0, len(keys) / 60)
    body = trackfit.fit(tracks_of(np.arange(len(z)) / 60, z * np.exp(0.3j), 0.001))[0]
    assert_good(body, "friction", "speed_limit", "thrust")
    assert_measures(quantity(body, "run_decel"), 6, 0.02)


def test_a_long_gap_between_attempts_adds_no_path():
    t, z = integrated(lambda t, z, v: -9.81j, 0, 6 + 9j, 1.8)
    body = trackfit.fit(tracks_of(np.append(t, t + 8), np.append(z, z), 0.002))[0]
    assert quantity(body, "path_length").value == pytest.approx(2 * abs(np.diff(z)).sum(), rel=0.02)


def test_a_jump_that_is_held_for_a_moment_takes_off_no_faster_than_is_seen():
    def control(tick, z, v):
        return complex(4, 12 if 20 <= tick % 70 < 26 else max(v.imag - 1, -z.imag * 60))

    z = games.stepped(control, 0j, 0j, 7)[::2]
    body = trackfit.fit(tracks_of(np.arange(len(z)) / 30, z, 0.02))[0]
    assert quantity(body, "jump_speed").value == pytest.approx(12, rel=0.12)


def test_an_engine_that_turns_unseen_is_not_sure_to_be_two():
    burns = [(1, 0.9), (3, 2.2), (5, 0.9), (7, 2.2)]

    def push(t, z, v):
        return sum(6 * np.exp(1j * aim) * (start < t < start + 0.8) for start, aim in burns) - 1.6j

    t = np.arange(9 * 60) / 60
    body = trackfit.fit(tracks_of(t, games.stepped(lambda n, z, v: v + push(n / 60, z, v) / 60, 0j, 0j, 9), 0.003))[0]
    assert kinds(body) == ["gravity", "thrust", "thrust"] and "one engine that turns" in " ".join(body.reasons)


def test_an_orbit_that_is_nearly_round_is_no_rope():
    t, z = integrated(lambda t, z, v: -5e6 * z / abs(z) ** 3, 72, 252j, 7, 60)
    body = trackfit.fit(tracks_of(t, z, 0.3))[0]
    assert kinds(body) == ["central"]
    assert_measures(constant(body, "central", "strength"), 5e6, 0.02)
