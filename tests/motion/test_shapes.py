"""What is measured of a path with no law: polynomials, circles, noise, segments and turning."""

import numpy as np
import pytest

from trackfit.motion.arrays import bounds_of, long_runs, mask_of, runs, typical
from trackfit.motion.circles import fit_circle, likeliest_circle
from trackfit.motion.noise import grain_of, measure_noise
from trackfit.motion.polynomials import Windows
from trackfit.motion.segmentation import kicks, segment
from trackfit.motion.segments import clusters
from trackfit.motion.smoothing import smooth
from trackfit.motion.turning import turn_rate

T = np.arange(120) / 30
ONE_PIECE = np.zeros(len(T), int)
seeded = pytest.mark.parametrize("seed", range(3))


def noise(size, seed=0, count=120):
    return np.random.default_rng(seed).normal(0, size, (count, 2)) @ [1, 1j]


@seeded
def test_runs_and_masks_undo_each_other(seed):
    mask = np.random.default_rng(seed).random(40) < 0.6
    np.testing.assert_array_equal(mask_of(*runs(mask), len(mask)), mask)


def test_short_runs_are_dropped():
    assert long_runs(np.array([1, 0, 1, 1, 1, 0, 1, 1], bool), 3).tolist() == [0, 0, 1, 1, 1, 0, 0, 0]


def test_a_few_wild_values_do_not_move_the_typical_size():
    assert typical(np.append(noise(2, count=1000).real, [1e3] * 20)) == pytest.approx(2, rel=0.08)


@seeded
def test_each_windows_polynomial_is_numpys(seed):
    t, z, labels = (
        np.cumsum(np.random.default_rng(seed).uniform(0.01, 0.05, 30)),
        noise(1, seed, 30),
        np.repeat([0, 1, 2], [5, 16, 9]),
    )
    motion = Windows(t, labels).motion(z, 0.0, degree=2)
    for own in labels == np.arange(3)[:, None]:
        expected = np.polynomial.Polynomial.fit(t[own], z[own], 2)
        for order, found in enumerate((motion.position, motion.velocity, motion.acceleration)):
            np.testing.assert_allclose(found[own], expected.deriv(order)(t[own]), rtol=1e-6)


def test_smoothing_is_exact_for_parabolas_and_never_crosses_a_break():
    piece = 1 * (T > 2)
    found = smooth(T, np.where(piece, 5j, -3) * T - 2j * T**2, piece, reach=6)
    np.testing.assert_allclose(found.velocity, np.where(piece, 5j, -3) - 4j * T, atol=1e-6)
    np.testing.assert_allclose(found.acceleration, -4j, atol=1e-5)


def test_smoothing_knows_how_much_noise_it_leaves():
    t = np.arange(6000) / 30
    found = smooth(t, noise(1, count=len(t)), np.zeros(len(t), int), reach=4)
    assert np.std(found.velocity.real / found.velocity_gain) == pytest.approx(1, rel=0.06)


@seeded
def test_a_circle_from_a_short_arc_or_among_other_points(seed):
    arc = 40 - 7j + 3 * np.exp(0.3j * T)
    assert fit_circle(arc + noise(0.002, seed)) == pytest.approx((40 - 7j, 3), abs=0.02)
    assert likeliest_circle(np.append(arc, 40 + noise(3, seed, 20))) == pytest.approx((40 - 7j, 3), abs=1e-6)


@seeded
def test_noise_is_measured_through_smooth_motion(seed):
    found = measure_noise(T, 5 * np.exp(2j * T) + noise(0.01, seed), 0.0, 2)
    assert (found.position, found.jitter) == (pytest.approx(0.01, rel=0.25), 0)


@seeded
def test_an_uneven_clock_is_told_from_noise(seed):
    shown = T + noise(0.002, seed + 10).real
    found = measure_noise(T, 5 * np.exp(2j * shown) + noise(0.002, seed), 0.0, 2)
    assert (found.position, found.jitter) == pytest.approx((0.002, 0.002), rel=0.35)


@pytest.mark.parametrize("grain", [1, 2, 3, 4])
def test_the_games_pixel_is_found(grain):
    assert grain_of(grain * np.round((70.3 + 190j) * T - 47j * T**2), 1.0) == grain


def test_smooth_positions_have_no_grain():
    assert grain_of((70.3 + 190j) * T - 47j * T**2 + noise(0.05), 1.0) == 0


@seeded
@pytest.mark.parametrize(("power", "is_kick"), [(1, True), (2, False)])
def test_a_kick_is_told_from_a_change_of_acceleration(seed, power, is_kick):
    t, errors = T[:60], np.full(60, 0.002)
    z = 3 * t - 2j * t**2 + 6j * np.maximum(t - 1.02, 0) ** power + noise(0.002, seed, 60)
    labels, _ = segment(t, z, ONE_PIECE[:60], errors, 2, price=6)
    assert bounds_of(labels)[0].tolist() == pytest.approx([0, 31], abs=2)
    assert kicks(t, z, labels, errors, 2, least=50).tolist() == [is_kick]


def test_clusters_come_heaviest_first_and_leave_out_zero():
    values = np.array([0.01, -0.02, 0.0, 5.02, 4.98, -9.8, -9.82, -9.78])
    assert clusters(values, np.full(8, 0.05), np.ones(8), 0.02, 4) == pytest.approx([-9.8, 5], abs=0.01)


def test_a_keys_rate_of_turn_and_none_for_a_smooth_one():
    key = np.repeat([0, 1, 0, -1, 0, 1], 20)
    rate, error = turn_rate(T, np.cumsum(key) * 2 / 30 + noise(0.005).real)
    assert abs(rate - 2) < 3 * error < 0.1
    assert turn_rate(T, np.sin(2 * T) * np.exp(-0.3 * T)) is None
