"""No confident wrong answer, and error bars that hold."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trackfit
from tests import studio
from tests.benchmarks import study
from tests.fitting.paths import assert_measures, constant, kinds, throw, told, tracks_of


def test_a_law_that_trackfit_lacks_is_not_called_good():
    body = trackfit.fit(studio.record(studio.glider(seconds=4.0), fps=30))[0]
    assert body.verdict != "good"
    assert body.reasons


def test_a_near_circular_orbit_does_not_tell_the_exponent():
    moon = trackfit.fit(studio.record(studio.satellite(circularity=1.0, integrator="continuous"), noise=0.2))[0]
    assert moon.verdict == "doubtful" or kinds(moon) == ["rope"], told(moon)


def test_a_handful_of_points_is_doubted():
    ball = trackfit.fit(tracks_of(*throw(fps=3), 0.01))[0]
    assert ball.verdict == "doubtful"
    assert "too few" in " ".join(ball.reasons)


def test_a_few_bad_points_do_not_move_the_result():
    bird = trackfit.fit(studio.record(studio.orbit(), outliers=0.03))[0]
    assert bird.verdict == "good"
    assert_measures(constant(bird, "friction", "accel"), 3, 0.01)
    assert np.sum(bird.kinematics.part == "outlier") >= 3


def test_a_part_that_no_law_explains_is_labelled_and_left_out():
    t, z = throw(seconds=3)
    ball = trackfit.fit(tracks_of(t, z + 0.4 * np.sin(14 * np.maximum(t - 2.1, 0)) ** 3, 0.002))[0]
    assert_measures(constant(ball, "gravity", "accel"), 9.81, 0.003)
    assert ball.verdict != "good"
    assert (ball.parts[-1].label, ball.parts[-1].start) == ("unexplained", pytest.approx(2.1, abs=0.15))


def test_the_wrong_named_law_is_not_called_good():
    bird = trackfit.fit(studio.record(studio.orbit()), "central(exponent=-2)+friction")[0]
    assert bird.verdict != "good"


def test_the_rulers_uncertainty_carries_into_lengths_only():
    tracks = replace(studio.record(studio.projectile(linear=0.2)), scale_error=0.02)
    shot = trackfit.fit(tracks)[0]
    assert constant(shot, "gravity", "accel").error == pytest.approx(0.02 * 9.81, rel=0.02)
    assert constant(shot, "linear_drag", "rate").error < 0.005 * 0.2


def test_error_bars_hold_under_noise_that_hangs_together():
    scene = studio.projectile(rest=0.0, after=0.0)
    bodies = [trackfit.fit(studio.record(scene, seed, noise=0.2, correlation=0.7), "gravity")[0] for seed in range(24)]
    numbers = [constant(body, "gravity", "accel") for body in bodies]
    misses = np.array([abs(number.value - 9.81) / number.error for number in numbers])
    assert np.mean(misses < 1.96) >= 0.85
    assert np.median(misses) > 0.3


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.floats(5, 40), st.floats(0.8, 3), st.sampled_from([24, 30, 60]), st.integers(0, 1000))
def test_any_parabola_gives_its_gravity(gravity, seconds, fps, seed):
    ball = trackfit.fit(tracks_of(*throw(seconds, fps, gravity), 0.001, seed))[0]
    assert kinds(ball) == ["gravity"]
    assert_measures(constant(ball, "gravity", "accel"), gravity, 0.02)


@pytest.mark.parametrize(
    ("count", "sums", "seed"), [(12, 2, 394), (12, 2, 788), *((4 + 3 * n, n % 3, n) for n in range(12))]
)
def test_a_random_walk_is_never_a_good_law(count, sums, seed):
    random = np.random.default_rng(seed)
    z = random.normal(size=count) + 1j * random.normal(size=count)
    for _ in range(sums):
        z = np.cumsum(z)
    assert trackfit.fit(tracks_of(np.cumsum(random.uniform(0.02, 0.04, count)), z))[0].verdict != "good"


@pytest.mark.parametrize("noise", [0, 0.001])
def test_an_object_that_stands_still(noise):
    ball = trackfit.fit(tracks_of(np.arange(50) / 30, np.full(50, 2 + 1j), noise))[0]
    assert (ball.law, ball.terms) == ("at rest", ())


def test_too_few_points_are_refused():
    with pytest.raises(trackfit.InputError, match="3 points"):
        trackfit.fit(tracks_of(*throw(seconds=0.1)))


def test_a_short_or_empty_track_does_not_stop_the_others():
    tracks = tracks_of(*throw(), 0.002)
    scraps = tuple(replace(tracks[0].rows(slice(count)), name=f"scrap {count}") for count in (0, 1, 3))
    verdicts = [body.verdict for body in trackfit.fit(replace(tracks, objects=(*tracks, *scraps))).objects]
    assert verdicts == ["good", "unexplained", "unexplained", "unexplained"]


@pytest.mark.parametrize(
    ("system", "seed"),
    [("orbit", 24), ("orbit", 26), ("lander", 35), ("lander", 37), ("car", 29)],
)
def test_flawed_recordings_that_invite_a_wrong_law(system, seed):
    outcome = study.outcome(system, seed)
    assert (outcome.is_right, outcome.verdict) == (True, "good"), outcome.told


@pytest.mark.parametrize(
    ("system", "seed"),
    [
        ("car", 41),
        ("glider", 37),
        ("glider", 41),
        ("gusts", 1192),
        ("gusts", 1194),
        ("rocket", 1196),
        ("orbit", 1000),
        ("two_planets", 1010),
        ("collision", 1026),
        ("ramp", 1112),
    ],
)
def test_a_wrong_law_is_not_called_good(system, seed):
    outcome = study.outcome(system, seed)
    assert not outcome.misleads, outcome.told
