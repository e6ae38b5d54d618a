"""Every mechanic is replayed, and changed. The truth of a what-if is the game played with that change."""

from dataclasses import replace

import numpy as np
import pytest

import trackfit
from tests.simulation import games
from trackfit import UsageError, simulate
from trackfit.physics.measured import Measured


@pytest.mark.parametrize("name", games.GAMES)
def test_a_replay_follows_the_game_from_one_start(name):
    for run, truth in zip(simulate(games.fitted(name)), games.played(name), strict=True):
        assert games.stray(run.t, run.path, truth) < 0.005
        assert not run.taken_up


@pytest.mark.parametrize(
    ("name", "change", "truth"),
    [
        ("platformer", "gravity=1100", {"gravity": 1100}),
        ("platformer", "keys=400", {"push": 400}),
        ("platformer", "jump_speed=400", {"jump": 400}),
        ("pendulum", "gravity=600", {"gravity": 600}),
        ("bob", "stiffness=12", {"stiffness": 12}),
        ("wrapping", "rate=0.05", {"drag": 0.05}),
        ("attempts", "gravity=450", {"gravity": 450}),
        ("driven", "k=4", {"k": 4}),
    ],
)
def test_a_what_if_is_the_game_with_that_change(name, change, truth):
    replay, changed = simulate(games.fitted(name), set=change)
    [truth] = games.played(name, **truth)
    assert games.stray(changed.t, changed.path, truth) < 0.02 < games.stray(replay.t, replay.path, truth)


def test_a_jump_that_is_pressed_in_the_air_is_not_made():
    _, floaty = simulate(games.fitted("platformer"), set="gravity=500")
    assert [event.kind for event in floaty.events].count("jump") == 2
    assert floaty.position[:, 1].min() > -1


def test_a_body_flies_off_the_end_of_its_slope_whenever_it_gets_there():
    _, slick = simulate(games.fitted("ramp"), set="friction_coefficient=0")
    off = ((slick.path - 400j) / np.exp(-0.5j)).imag
    assert abs(off[slick.position[:, 0] < 285]).max() < 1 and off[slick.position[:, 0] > 400].max() < -10


@pytest.mark.parametrize(("gravity", "fall"), [(1.62, 0.94), (0, 0)])
def test_a_what_if_starts_at_the_launch(samples, gravity, fall):
    simulation = simulate(trackfit.fit(trackfit.read(samples / "drop.csv")), set={"gravity": gravity})
    assert np.ptp(simulation[1].position[:, 1]) == pytest.approx(fall, abs=0.02)
    assert simulation.misses()[1] > 1


def test_a_shot_with_no_drag_lands_where_the_formula_says(samples):
    """It leaves at 24 m/s and 55°, 4.2 m above where it lands."""
    shot = trackfit.fit(trackfit.read(samples / "throw.csv"), "gravity+quadratic_drag")
    assert simulate(shot, set="coefficient=0")[1].position[-1, 0] == pytest.approx(57.92, abs=0.2)


def test_a_stated_pendulum_keeps_its_period():
    model = "gravity(accel=9.81)+rope(length=2,pivot_y=2)"
    (run,) = simulate(model=model, speed=0.05, duration=2 * np.pi * np.sqrt(2 / 9.81))
    np.testing.assert_allclose([run.position[-1], run.velocity[-1]], [[0, 0], [0.05, 0]], atol=2e-5)


def test_stated_keys_reach_the_limit_and_then_stop():
    (run,) = simulate(model="keys(accel=10,decel=5,on=0..2)+speed_limit(speed=4,axis=x)")
    assert run.position[-1, 0] == pytest.approx(0.8 + 1.6 * 4 + 1.6, abs=0.01) and not run.velocity[-1].any()


def test_two_stated_bodies_that_attract_keep_their_momentum():
    light, heavy = simulate(
        model="attraction(strength=50)", speed=2, angle=90, other="x=10,mass=4,reach=0.1", duration=5
    )
    np.testing.assert_allclose(light.velocity[-1] + 4 * heavy.velocity[-1], [0, 2], atol=0.01)
    assert light.velocity[-1, 0] > 1


@pytest.mark.parametrize(
    ("model", "said"), [("formula(ax=-k*x)", "needs a value for k"), ("attraction(strength=1)", "another body")]
)
def test_what_a_stated_term_lacks_is_named(model, said):
    with pytest.raises(UsageError, match=said):
        simulate(model=model)


def test_an_attempt_that_begins_after_the_body_was_out_of_sight_starts_where_it_is_seen():
    tracks = games.tracks_of(games.attempts())
    seen = np.flatnonzero(np.arange(len(tracks[0])) % 111 > 35)
    simulation = simulate(trackfit.fit(replace(tracks, objects=(tracks[0].rows(seen),)), "gravity"), duration=4.9)
    assert max(simulation.misses()) < 0.5 and simulation[1].position[:, 1].min() > -100


def test_a_what_if_warns_when_the_unchanged_law_strays_too():
    result = games.fitted("platformer")
    assert not simulate(result, set="gravity=900").notes
    events = [replace(e, parameters={"vy": Measured(900.0)}) if e.kind == "jump" else e for e in result[0].events]
    [note] = simulate(replace(result, objects=(replace(result[0], events=tuple(events)),)), set="gravity=900").notes
    assert note.startswith("Even with nothing changed")
