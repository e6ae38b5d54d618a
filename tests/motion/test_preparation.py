"""The clock is mended where it stutters and left alone where it does not; rest and stray points are taken out."""

import numpy as np
import pytest

from tests.fitting.paths import heights_of, throw, tracks_of
from trackfit.motion.clock import file_clock
from trackfit.motion.prepare import prepare

T = np.arange(240) / 60
EVEN = {
    "pendulum": lambda seed: tracks_of(T, -200j * np.exp(0.3j * np.cos(3 * T + seed)), 0.1, seed, "px"),
    "pendulum on whole pixels": lambda seed: tracks_of(
        T, np.round(-200j * np.exp(0.3j * np.cos(3 * T + seed))), unit="px"
    ),
    "sensor": lambda seed: heights_of(T, np.round(0.5 + 0.05 * np.cos(4 * T + seed), 3)),
    "under a pixel a frame": lambda seed: tracks_of(
        T, 3 * np.round((23 + seed + 40j) * T - 10j * T**2), 0.05, seed, "px"
    ),
    "bounces": lambda seed: heights_of(T, (1 + seed) * (T % 0.81) * (0.81 - T % 0.81), 0.001, seed),
    "stop and go": lambda seed: tracks_of(T, 150 * np.cumsum(T % 1 < 0.7) / 60, 0.05, seed, "px"),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("motion", EVEN)
def test_no_stutter_is_invented(motion, seed):
    timeline, _ = prepare(EVEN[motion](seed), None, False)
    assert (timeline.repeated.sum(), timeline.is_seen) == (0, False)
    np.testing.assert_allclose(timeline.game, T, atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_each_frame_is_put_on_the_tick_that_it_shows(seed):
    late = np.random.default_rng(seed).random(len(T)) < 0.1
    shown = np.maximum.accumulate(np.where(late, 0, T))
    tracks = tracks_of(T, 200 * np.exp(2j * shown) + 40 * shown, 0.1, seed, "px")
    timeline, _ = prepare(tracks, None, False)
    np.testing.assert_allclose(timeline.game, shown, atol=0.002)
    np.testing.assert_allclose(prepare(tracks, None, True)[0].game, T, atol=1e-9)


@pytest.mark.parametrize(("fps", "digits"), [(30, 3), (60, 3), (24, 3), (30, 2), (15, 2)])
def test_times_that_were_only_rounded_are_made_even(fps, digits):
    t = np.arange(90) / fps
    np.testing.assert_allclose(file_clock(np.round(t, digits)).game, t, atol=1e-6)


def test_uneven_times_are_kept():
    t = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.05, 60))
    timeline = file_clock(t)
    assert timeline.tick is None
    np.testing.assert_array_equal(timeline.game, t)


def test_rest_is_taken_out_but_not_the_top_of_a_throw():
    y = np.pad(throw()[1].imag, 50, mode="edge")
    _, (body,) = prepare(heights_of(np.arange(len(y)) / 30, y, 0.002), None, False)
    assert body.rest[:49].all() and body.rest[111:].all()
    assert not body.rest[52:108].any()


def test_a_stray_point_is_left_out_and_a_bounce_starts_a_piece():
    t = T[:90]
    z = 2 * t + 4j * (t % 0.81) * (0.81 - t % 0.81) + 0.5 * (t == t[20])
    _, (body,) = prepare(tracks_of(t, z, 0.001), None, False)
    assert 20 not in body.moving.rows
    assert len(body.moving) >= 87
    assert body.moving.rows[body.moving.bounds[0]].tolist() == pytest.approx([0, 49], abs=1)
