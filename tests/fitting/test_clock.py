"""The game's own clock, and its integrator."""

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.fitting.paths import assert_measures, constant, kinds, throw, tracks_of


@pytest.mark.parametrize(
    ("tick", "recording"),
    [
        (60, {"fps": 30, "stutter": 0.1, "jitter": 0.006}),
        (60, {"fps": 60, "stutter": 0.1}),
        (50, {"fps": 30}),
        (37, {"fps": 60}),
        (91, {"fps": 60, "jitter": 0.002}),
    ],
)
def test_the_tick_is_found_and_the_constants_hold(tick, recording):
    result = trackfit.fit(studio.record(studio.orbit(tick=tick), **recording))
    assert result.clock.tick_hz == pytest.approx(tick, rel=0.002)
    assert result[0].verdict == "good"
    assert constant(result[0], "central", "strength").value == pytest.approx(65, rel=0.003)
    assert constant(result[0], "friction", "accel").value == pytest.approx(3, rel=0.01)


def test_lost_ticks_slow_the_game_but_leave_its_constants_per_tick():
    bird = trackfit.fit(studio.record(studio.orbit(), lag=0.06))[0]
    assert kinds(bird) == ["central", "friction"]
    assert bird.terms[0].per_tick["strength"].value == pytest.approx(65 / 60**2, rel=0.003)


def test_the_false_spikes_leave_the_energy():
    result = trackfit.fit(studio.record(studio.orbit(), stutter=0.1))
    table = result[0].kinematics
    raw, corrected = (
        abs(k / table.sim_kinetic - 1)[table.part == "flight"] for k in (table.raw_kinetic, table.kinetic)
    )
    assert np.quantile(raw, 0.95) > 0.5
    assert np.quantile(corrected, 0.95) < 0.04
    assert result.clock.repeated_frames > 15


def test_a_variable_time_step_has_no_tick():
    result = trackfit.fit(studio.record(studio.orbit(integrator="continuous"), fps=30, jitter=0.004))
    assert result.clock.tick_hz is None
    assert_measures(constant(result[0], "central", "strength"), 65, 0.01)
    assert_measures(constant(result[0], "friction", "accel"), 3, 0.04)


def test_even_frames_are_only_assumed_to_be_ticks():
    clock = trackfit.fit(tracks_of(*throw(), 0.002)).clock
    assert (clock.tick_hz, clock.assumed) == (pytest.approx(30), True)


def test_a_tick_that_the_user_gives():
    result = trackfit.fit(studio.record(studio.orbit(), fps=30), tick=60)
    assert (result.clock.tick_hz, result.clock.assumed) == (pytest.approx(60), False)
    assert result[0].terms[0].per_tick["strength"].value == pytest.approx(65 / 60**2, rel=0.001)


def test_explicit_euler_is_not_a_negative_drag():
    moon = trackfit.fit(studio.record(studio.satellite(integrator="explicit_euler")))[0]
    assert (kinds(moon), moon.integrators) == (["central"], ("explicit_euler",))


def _dropped(falls):
    y = -0.05 * np.concatenate([np.zeros(8), falls])
    return trackfit.fit(tracks_of(np.arange(len(y)) / 20, 1j * y, 0.0005))[0].integrators


def test_a_fall_from_rest_tells_triangular_numbers_from_squares():
    n = np.arange(1, 25)
    assert {"semi_implicit_euler", "explicit_euler"} <= set(_dropped(n * (n + 1) / 2))
    assert "average_velocity" not in _dropped(n * (n + 1) / 2)
    assert set(_dropped(n**2)) == {"average_velocity", "continuous"}


def test_a_throw_tells_no_integrator_from_another():
    assert len(trackfit.fit(tracks_of(*throw(), 0.002))[0].integrators) == 4
