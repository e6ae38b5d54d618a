"""Tracks as a tracker makes them of a person's play: taps, whole pixels, slips, and a recorder at its own rate."""

import math

import numpy as np
import pytest

import trackfit
from tests.fitting import games
from tests.fitting.games import TICK
from tests.fitting.paths import assert_good, assert_measures, constant, events, kinds, quantity, told
from trackfit import Track, Tracks


def captured(z, fps=60, *, grain=1, angle=None, game_pixel=1, seed=0):
    """A path in pixels, which is drawn 60 times a second on a grid, and recorded evenly."""
    frames = np.arange(int((len(z) - 1) * fps / 60))
    ticks = (frames * 60 / fps + 0.3).astype(int)
    position = grain * np.round(np.column_stack([z.real, z.imag])[ticks] / grain)
    position += np.random.default_rng(seed).normal(0, 0.04, position.shape)
    angle = None if angle is None else np.asarray(angle)[ticks]
    track = Track("player", frames / fps, position, angle=angle, screen=position * [1, -1])
    return Tracks((track,), "px", game_pixel=game_pixel)


def ship(random, gravity, push, turn=0.5, cap=math.inf):
    """Its path and its heading."""
    burns = games.taps(random)
    heading = turn * TICK * np.cumsum(games.taps(random, (1, -1, -1, 1), pause=1.2))
    pushes = 1j * (push * np.exp(1j * heading) * burns - gravity)

    def control(tick, z, v):
        v += pushes[tick] * TICK
        return v * min(1, cap / abs(v))

    return games.stepped(control, 0j, 20 + 0j, len(burns) * TICK), heading


@pytest.mark.parametrize("fps", [24, 25, 27, 45, 50])
def test_the_tick_holds_through_rests_and_kicks(fps):
    play = games.platformer(np.random.default_rng(fps))
    result = trackfit.fit(captured(30 * play.z, fps))
    assert (result.clock.tick_hz, result.clock.assumed) == (pytest.approx(60, rel=1e-3), False)
    assert_measures(quantity(result[0], "gravity_rising"), 30 * play.truth["gravity_rising"], 0.03)


def test_whole_pixels_at_one_speed_are_no_beat():
    runs = np.array(games.presses(np.random.default_rng(0), [1, -1, 1, 1], (1.2, 1.6)))
    t = TICK * np.arange(len(runs)) % 2
    z = 3 * np.cumsum(runs) + 1j * np.maximum(520 * t - 675 * t**2, 0)
    z += np.repeat(np.random.default_rng(1).integers(0, 2, len(z)), 12)[: len(z)] * (runs != 0) * 1j
    clock = trackfit.fit(captured(z, grain=2, game_pixel=2)).clock
    assert (clock.tick_hz, clock.assumed) == (pytest.approx(60), True)


def test_error_bars_reach_from_59_94_frames_to_60_ticks():
    t = TICK * np.arange(180)
    body = trackfit.fit(captured((300 + 1400j) * t - 450j * t**2, 60 / 1.001))[0]
    assert_measures(constant(body, "gravity", "accel"), 900, 0.005)


@pytest.mark.parametrize("seed", range(3))
def test_a_lander_that_is_flown_by_taps(seed):
    z, heading = ship(np.random.default_rng(seed), 150, 500)
    body = trackfit.fit(captured(z, 30, angle=heading))[0]
    assert_good(body, "gravity", "thrust")
    assert_measures(constant(body, "thrust", "accel"), 500, 0.05)
    assert not events(body, "impulse")


def test_a_ship_that_coasts_at_its_highest_speed_has_no_cap():
    z, heading = ship(np.random.default_rng(0), 0, 400, turn=0.2)
    assert_good(trackfit.fit(captured(z, 30, angle=heading))[0], "thrust")


@pytest.mark.parametrize("seed", range(3))
def test_a_ship_that_is_mostly_at_its_cap(seed):
    z, heading = ship(np.random.default_rng(seed), 0, 400, turn=3, cap=330)
    body = trackfit.fit(captured(z, 30, angle=heading))[0]
    assert_good(body, "speed_limit", "thrust")
    assert_measures(quantity(body, "top_speed"), 330, 0.005)


@pytest.mark.parametrize("seed", range(3))
def test_taps_that_only_follow_a_smooth_curve_are_not_good(seed):
    random, t = np.random.default_rng(seed), TICK * np.arange(330)
    bearing = random.uniform(0.8, 1.4) * np.sin(random.uniform(1.8, 2.5) * t)
    body = trackfit.fit(captured(np.cumsum(random.uniform(3, 4.4) * np.exp(1j * bearing)), 30))[0]
    assert body.verdict != "good", told(body)


@pytest.mark.parametrize("seed", range(3))
def test_a_point_that_slips_on_the_sprite_is_not_kicked(seed):
    random, t = np.random.default_rng(seed), TICK * np.arange(200)
    z = (200 + 700j) * t - 200j * t**2
    for start in (25, 80, 150):
        z[start : start + random.integers(6, 20)] += 3 * np.exp(1j * random.uniform(0, math.tau))
    body = trackfit.fit(captured(z, seed=seed))[0]
    assert_good(body, "gravity")
    assert_measures(constant(body, "gravity", "accel"), 400, 0.01)
    assert not events(body, "impulse")


def test_a_brief_hold_is_not_a_heavier_fall():
    def control(tick, z, v):
        return complex(v.real, 600 if 20 <= tick % 90 < 28 else max(v.imag - 1600 * TICK, -z.imag / TICK))

    body = trackfit.fit(captured(games.stepped(control, 0j, 200 + 0j, 9), 30, grain=3, game_pixel=3))[0]
    assert "falling_gravity" not in kinds(body), told(body)
    assert quantity(body, "gravity_rising").value == pytest.approx(1600, rel=0.03)


def test_a_pendulum_that_is_hidden_at_times_keeps_its_damping():
    z = -200j * np.exp(1j * games.swing(1520, 200, 1.8, 0, 6.6, 0.2))
    t, is_seen = TICK * np.arange(len(z)), np.ones(len(z), bool)
    is_seen[88:113] = is_seen[204:228] = is_seen[250:266] = False
    body = trackfit.fit(games.tracks_of(t[is_seen], z[is_seen], 0.12, unit="px"))[0]
    assert_good(body, "gravity", "linear_drag", "rope")


def test_the_body_that_attracts_may_be_hidden_for_a_moment():
    play = games.binary(np.random.default_rng(0))
    ball, other = play.tracks()
    is_seen = (np.arange(len(other)) % 50 < 42) | (other.t > 4)
    body = trackfit.fit(Tracks((ball, Track(other.name, other.t[is_seen], other.position[is_seen])), "m"))[0]
    assert kinds(body) == ["attraction"], told(body)
    assert constant(body, "attraction", "strength").value == pytest.approx(play.truth["attraction.strength"], rel=0.01)


def test_error_bars_allow_for_a_spinning_sprite_that_is_tracked_off_its_pivot():
    t = TICK * np.arange(44)
    z = (230 + 230j) * t - 74j * t**2 + 1.2j * np.exp(7j * t)
    gravity = constant(trackfit.fit(captured(z, 30, angle=7 * t), "gravity")[0], "gravity", "accel")
    assert abs(gravity.value - 148) < 3 * gravity.error < 60


def test_a_cap_is_not_a_throttle_that_flutters():
    keys, speeds = games.presses(np.random.default_rng(0), [1, 1], (1.4, 1.7), (1.5, 1.8)), [0.0]
    for key in keys:
        speeds.append(min(max(speeds[-1] + 24 * key - 6, 0), 480))
    body = trackfit.fit(captured(np.cumsum(speeds) * TICK * np.exp(-0.26j)))[0]
    assert_good(body, "friction", "speed_limit", "thrust")


def test_a_rare_skip_shows_that_the_game_is_a_little_faster_than_the_recorder():
    z = games.stepped(lambda tick, z, v: v - 8e7 * z / abs(z) ** 3 * TICK, 300 + 0j, 420j, 6)
    result = trackfit.fit(captured(z, 59.4))
    assert result.clock.tick_hz == pytest.approx(60, rel=0.003)
    assert constant(result[0], "central", "strength").value == pytest.approx(8e7, rel=0.008)
