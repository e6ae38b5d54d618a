"""Rounded times are put back on their even steps, and other times are left alone."""

import numpy as np
import pytest

from tests.tracks.tables import rows


def as_tracker_rounds(t):
    return f"{t:.3E}" if 0 < t < 0.1 else f"{t:.{3 if t < 10 else 2 if t < 100 else 1}f}"


def table(times, t):
    return "t (s),x,y\n" + rows(times, 3 * np.sin(t), 2 * np.cos(t))


@pytest.mark.parametrize("rate", [24, 30, 30 / 1.001, 60, 60 / 1.001, 120, 240, 47.3])
@pytest.mark.parametrize(("first", "count"), [(0, 60), (0, 900), (700, 300)])
@pytest.mark.parametrize("rounded", [as_tracker_rounds, "{:.3f}".format])
def test_rounding_is_undone(read, rate, first, count, rounded):
    t = (first + np.arange(count)) / rate
    got = read(table([rounded(one) for one in t], t))[0].t
    np.testing.assert_allclose(np.diff(got), 1 / rate, rtol=2e-4)
    np.testing.assert_allclose(got, t, atol=1e-3)


def test_gaps_keep_their_length(read):
    t = np.delete(np.arange(90), [5, 20, 21, 22, *range(50, 70)]) / 30
    np.testing.assert_allclose(read(table([f"{one:.3f}" for one in t], t))[0].t, t, atol=1e-9)


def test_objects_stay_on_one_clock(read):
    t = np.arange(60) / 47.3
    late = np.where(t > 0.5, t, np.nan)
    first, second = read("t,x1,y1,x2,y2\n" + rows([f"{one:.3f}" for one in t], t, t**2, late, late))
    assert np.isin(second.t, first.t).all()


@pytest.mark.parametrize(
    "t",
    [
        np.round(np.cumsum(np.random.default_rng(0).uniform(0.025, 0.04, 50)), 3),
        np.array([0, 0.1, 0.3, 0.4, 0.6, 0.7, 0.9, 1.0]),
        np.array([0, 0.01, 0.02, 0.52, 1.03]),
        np.array([0, 1, 2, 3, 5, 6, 7.0]),
    ],
)
def test_uneven_times_are_kept(read, t):
    tracks = read(table(t, t))
    np.testing.assert_array_equal(tracks[0].t, t)
    assert "rounded" not in " ".join(tracks.notes)


def test_a_range_may_be_given_as_the_file_shows_it(read):
    t = np.arange(30) / 30
    assert len(read(table([f"{one:.3f}" for one in t], t), time="0.067:0.333")[0]) == 9
