"""Tracks with little or nothing in them get a verdict or a plain refusal: no other exception, and no warning."""

import numpy as np
import pytest

import trackfit
from tests.fitting.paths import throw, tracks_of

pytestmark = pytest.mark.filterwarnings("error")


def _with(z, where, value):
    z = z.copy()
    z[where] = value
    return z


SHAPES = {
    "throw": lambda t, z: (t, z),
    "zero": lambda t, z: (t, 0 * z),
    "constant": lambda t, z: (t, 0 * z + 2 + 1j),
    "line": lambda t, z: (t, (1 + 1j) * t),
    "upright": lambda t, z: (t, 1j * z.imag),
    "only x": lambda t, z: (t, z.imag + complex(0, np.nan)),
    "no coordinate": lambda t, z: (t, z * np.nan),
    "one leap": lambda t, z: (t, 1.0 * (t > t.mean())),
    "flicker": lambda t, z: (t, np.arange(len(t)) % 2),
    "each row twice": lambda t, z: (t, z[np.arange(len(t)) // 2]),
    "long gap": lambda t, z: (t + 1e4 * (t > t.mean()), z),
    "ever longer gaps": lambda t, z: (np.cumsum(1.5 ** np.arange(len(t))), z),
    "a row of NaN": lambda t, z: (t, _with(z, 2, complex(np.nan, np.nan))),
    "an infinity": lambda t, z: (t, _with(z, 2, np.inf)),
    "a wild row": lambda t, z: (t, _with(z, 2, 1e12)),
    "huge": lambda t, z: (t, 1e30 * z),
    "tiny": lambda t, z: (t, 1e-30 * z),
    "vast": lambda t, z: (t, 1e200 * z),
    "vanishing": lambda t, z: (t, 1e-200 * z),
    "far away": lambda t, z: (t, z + 1e15),
    "nanoseconds": lambda t, z: (1e-9 * t, z),
    "aeons": lambda t, z: (1e15 * t, z),
    "since 1970": lambda t, z: (t + 1.8e9, z),
}


def assert_answered(tracks, model=None, **options):
    try:
        result = trackfit.fit(tracks, model, **options)
    except (trackfit.InputError, trackfit.UsageError) as error:
        assert str(error).endswith(".")
        return
    for body, track in zip(result.objects, result.tracks, strict=True):
        assert len(body.kinematics.t) == len(track)
        assert body.verdict == "good" or body.reasons
        numbers = [number for term in body.terms for number in term.parameters.values()]
        assert body.verdict != "good" or np.isfinite([(number.value, number.error) for number in numbers]).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_track(shape):
    for rows in (4, 7, 12, 30):
        assert_answered(tracks_of(*SHAPES[shape](*throw(rows / 30))))


@pytest.mark.parametrize("rows", range(4, 13))
def test_a_few_rows_of_noise(rows):
    assert_answered(tracks_of(np.arange(rows) / 30, np.zeros(rows), 1.0, rows))


@pytest.mark.parametrize(
    "model",
    [
        "central",
        "rope",
        "spring",
        "surface",
        "keys",
        "speed_limit",
        "attraction",
        "magnus",
        "jump_cut",
        "jump_hold",
        "gust",
        "falling_gravity",
        "thrust(aim=heading)",
    ],
)
def test_any_named_term_on_a_track_that_cannot_show_it(model):
    for shape, rows in (("throw", 5), ("line", 12), ("only x", 12)):
        assert_answered(tracks_of(*SHAPES[shape](*throw(rows / 30))), model)


@pytest.mark.parametrize("tick", [1e-3, 7, 1e4])
def test_a_tick_far_from_the_frame_rate(tick):
    assert_answered(tracks_of(*throw(0.7), 0.002), tick=tick)


@pytest.mark.parametrize("shape", ["constant", "only x", "flicker", "tiny"])
def test_together_with_a_sound_track(shape):
    assert_answered([tracks_of(*throw(0.5), 0.002), tracks_of(*SHAPES[shape](*throw(0.3)))], together=True)


def test_no_objects():
    with pytest.raises(trackfit.InputError):
        trackfit.fit(trackfit.Tracks(()))
