"""Whole recordings, with the flaws of real ones: the plain law wins, and nothing is invented."""

import math

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting.paths import (
    assert_good,
    assert_measures,
    constant,
    events,
    heights_of,
    kinds,
    throw,
    told,
    tracks_of,
)


def stuttering_throw():
    t, z = throw(fps=60)
    shown = np.arange(len(t))
    shown[[17, 40, 41, 66, 85, 103]] = 0
    return tracks_of(t, z[np.maximum.accumulate(shown)], 0.001)


def test_real_stutter_is_mended():
    result = trackfit.fit(stuttering_throw())
    assert result.clock.repeated_frames == 6
    assert_good(result[0], "gravity")
    assert_measures(constant(result[0], "gravity", "accel"), 9.81, 0.002)


def test_the_files_clock_is_trusted_when_asked():
    result = trackfit.fit(stuttering_throw(), clock="file")
    assert (result.clock.repeated_frames, result.clock.skipped_ticks, result.settings["clock"]) == (0, 0, "file")
    np.testing.assert_allclose(result[0].kinematics.t, result.tracks[0].t, atol=1e-9)


@pytest.mark.parametrize(("before", "after"), [(30, 0), (0, 30), (30, 30)])
def test_idle_time_changes_nothing(before, after):
    t, z = throw()
    alone = trackfit.fit(tracks_of(t, z, 0.002))[0]
    z = np.pad(z, (30 * before, 30 * after), mode="edge")
    ball = trackfit.fit(tracks_of(np.arange(len(z)) / 30, z, 0.002))[0]
    assert_good(ball, "gravity")
    assert_measures(constant(ball, "gravity", "accel"), 9.81, 0.002)
    assert constant(ball, "gravity", "accel").error < 3 * constant(alone, "gravity", "accel").error


def test_the_end_of_a_track_is_no_impact():
    assert not events(trackfit.fit(tracks_of(*throw(), 0.002))[0], "impact")


@pytest.mark.parametrize("degrees", [-6, 2, 6])
def test_a_turned_camera_is_a_tilted_gravity_and_no_drag(degrees):
    t, z = throw()
    ball = trackfit.fit(tracks_of(t, z * np.exp(1j * math.radians(degrees)), 0.002))[0]
    assert kinds(ball) == ["gravity"]
    assert constant(ball, "gravity", "direction").value == pytest.approx(math.radians(degrees - 90), abs=0.003)


@pytest.mark.parametrize("bend", [-0.01, 0.005])
def test_a_lens_is_no_force(bend):
    t, z = throw()
    z -= z.mean()
    ball = trackfit.fit(tracks_of(t, z * (1 + bend * abs(z / abs(z).max()) ** 2), 0.003))[0]
    assert kinds(ball) == ["gravity"], told(ball)
    assert_measures(constant(ball, "gravity", "accel"), 9.81, 0.03)


def test_coarse_pixels_are_no_engine_and_no_stutter():
    t, z = throw(fps=60)
    result = trackfit.fit(tracks_of(t, 4 * np.round(8 * z), unit="px"))
    assert_good(result[0], "gravity")
    assert result.clock.repeated_frames == 0
    assert_measures(constant(result[0], "gravity", "accel"), 32 * 9.81, 0.01)


def test_a_precise_table_gives_a_precise_answer():
    t = np.arange(40) / 20
    cart = trackfit.fit(heights_of(t, 0.1 * t + 1.36 / 2 * t**2, 0.001))[0]
    assert_measures(constant(cart, "gravity", "accel"), 1.36, 0.01)


def test_odd_integrators_do_not_blur_a_springs_damping():
    t = np.arange(200) / 30
    bob = trackfit.fit(heights_of(t, np.exp(-0.15 * t) * np.cos(4 * t), 0.001))[0]
    assert_measures(constant(bob, "linear_drag", "rate"), 0.3, 0.02)


def test_a_car_that_drives_straight_is_a_car():
    car = trackfit.fit(studio.record(studio.car(steer_degrees_per_tick=0.0), fps=30))[0]
    assert_good(car, "brake", "linear_drag", "thrust")
