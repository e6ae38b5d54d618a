"""Fits of pymunk's games, replayed and changed. The truth of a what-if is the game played with that change."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import trackfit
from tests import studio
from trackfit import InputError, simulate
from trackfit.physics.measured import Measured
from trackfit.reporting.store import save

GAMES = ("orbit", "two_planets", "projectile", "bounce", "collision", "lander", "car", "taps")


@cache
def fitted(game):
    return trackfit.fit(studio.record(studio.SCENES[game]()))


def stray(run, scene, place=0):
    """The run's furthest from the true path, as a share of that path's size."""
    true = scene.state(scene.actors[place], run.t)[0]
    return abs(run.position @ [1, 1j] - true).max() / abs(true - true[0]).max()


@pytest.mark.parametrize("game", GAMES)
def test_a_replay_follows_the_game(game):
    scene = studio.SCENES[game]()
    runs = simulate(fitted(game))
    assert len(runs) == len(scene.actors) and max(stray(run, scene, place) for place, run in enumerate(runs)) < 0.005


@pytest.mark.parametrize("game", GAMES)
def test_a_free_run_meets_what_the_game_met(game):
    result = fitted(game)
    replay, *_, free = simulate(result, integrator=result[0].integrators[0]).runs[:: len(result.objects)]
    hits = [[e.kind for e in run.events if e.kind not in ("launch", "stop")] for run in (replay, free)]
    # A game lets a ball sink in by a varying depth, and a second planet magnifies any error.
    assert hits[0] == hits[1] and stray(free, studio.SCENES[game]()) < 0.04


def test_a_replay_ends_with_the_measurements():
    assert simulate(fitted("taps"))[0].t[-1] == pytest.approx(fitted("taps").tracks[0].t[-1])


@pytest.mark.parametrize(
    ("game", "change", "truth"),
    [
        ("orbit", {"set": "friction=5"}, {"friction": 5}),
        ("projectile", {"set": {"gravity": 12}}, {"gravity": 12}),
        ("collision", {"restitution": 0.5}, {"restitution": 0.5}),
    ],
)
def test_a_what_if_is_the_game_with_that_change(game, change, truth):
    simulation, count = simulate(fitted(game), **change), len(fitted(game).objects)
    assert stray(simulation[count], studio.SCENES[game](**truth)) < 0.02
    assert simulation.misses()[count] > 20 * simulation.misses()[0]


def test_a_run_is_named_after_what_was_changed():
    names = [run.name for run in simulate(fitted("projectile"), model="gravity", speed=30, set="gravity=5")]
    assert names == ["fitted", "gravity, speed=30, gravity=5"]


def test_a_folder_and_a_lone_fit_json_give_the_same_flight(tmp_path):
    save(fitted("orbit"), tmp_path)
    lone = shutil.copy(tmp_path / "fit.json", tmp_path / "lone.json")
    assert simulate(tmp_path).misses() == simulate(tmp_path / "fit.json").misses() != []
    assert stray(simulate(lone)[0], studio.orbit()) < 0.01


def test_a_lone_fit_json_cannot_turn_a_lander(tmp_path):
    save(fitted("lander"), tmp_path)
    (tmp_path / "kinematics.csv").unlink()
    with pytest.raises(InputError, match="whole result folder"):
        simulate(tmp_path)


def test_a_simulation_never_replaces_a_fit(tmp_path):
    trackfit.report(fitted("projectile"), tmp_path)
    with pytest.raises(InputError, match="holds a fit"):
        simulate(tmp_path).save(tmp_path)
    np.testing.assert_allclose(trackfit.load(tmp_path).tracks[0].t, fitted("projectile").tracks[0].t, atol=1e-6)


@pytest.mark.parametrize("name", ["orbit.mp4", "throw.csv"])
def test_a_clip_or_a_table_is_not_a_fit(samples, name):
    with pytest.raises(InputError, match="Analyse it first"):
        simulate(samples / name)


def test_a_replay_that_strays_says_so():
    """With a bounce that is too lively, the path would be carried far from the fit."""
    result = fitted("bounce")
    first, *others = result[0].events
    wrong = replace(first, parameters={"normal": first.parameters["normal"], "restitution": Measured(1.0)})
    simulation = simulate(replace(result, objects=(replace(result[0], events=(wrong, *others)),)))
    assert not simulate(result)[0].taken_up
    assert "took up the fitted state once" in str(simulation) and simulation.misses()[0] < 0.05


def test_a_replay_says_why_it_lies_further_off_than_the_fit():
    result = fitted("bounce")
    closer = replace(result, objects=(replace(result[0], rms=1e-5),))
    assert "the fit, which starts afresh at each event, lies 1×10⁻⁵ m" in str(simulate(closer))
