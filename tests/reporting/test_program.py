"""The law as code, and its constants as game engines take them."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pymunk
import pytest

import trackfit
from tests.simulation import games
from tests.simulation.test_replay import fitted as studio_fit
from trackfit.physics.component import Component
from trackfit.reporting.program import program
from trackfit.reporting.subject import subjects
from trackfit.reporting.tables import engines


def printed(code):
    """Run with no site packages, so with neither NumPy nor trackfit."""
    lines = subprocess.run(
        [sys.executable, "-IS", "-"], input=code, capture_output=True, encoding="utf-8", check=True
    ).stdout.splitlines()
    assert lines[0] == "t,x,y"
    t, x, y = np.loadtxt(lines[1:], delimiter=",").T
    return t, x + 1j * y


@pytest.mark.parametrize("name", [*games.GAMES, "orbit", "bounce", "lander", "car", "taps"])
def test_the_program_moves_as_the_simulator_does(name):
    result = games.fitted(name) if name in games.GAMES else studio_fit(name)
    code, run = program(subjects(result)[0]), trackfit.simulate(result)[0]
    t, path = printed(code)
    assert len(code.splitlines()) < 160 and len(t) > 100
    assert np.quantile(abs(np.interp(t, run.t, run.path) - path), 0.98) < 0.015 * abs(path - path[0]).max()


def test_a_constant_can_be_changed_in_the_program():
    code = program(subjects(games.fitted("bob"))[0])
    [line] = [line for line in code.splitlines() if line.startswith("SPRING_STIFFNESS =")]
    assert games.stray(*printed(code.replace(line, "SPRING_STIFFNESS = 12")), games.bob(12)) < 0.02


def test_a_name_stays_a_comment():
    result, name = games.fitted("bob"), 'a"""\rprint(1)\nraise SystemExit(3) # coding: ascii'
    named = replace(result, tracks=replace(result.tracks, source=name), objects=(replace(result[0], name=name),))
    assert len(printed(program(subjects(named)[0]))[0]) > 100


def test_a_force_that_is_more_than_arithmetic_gets_a_report_without_code(monkeypatch, tmp_path):
    monkeypatch.setattr(Component, "known", dict(Component.known))

    class Updraught(trackfit.Force):
        parameters = (trackfit.Parameter("accel", 1, -2),)

        def acceleration(self, t, position, velocity, accel):
            return np.where(position.real > -1e9, 1j * accel, 0)

    result = trackfit.fit(games.tracks_of(games.flown(lambda *_: 90j, 0j, 100 + 0j, 90)), Updraught())
    assert "as code" not in trackfit.report(result, tmp_path).read_text(encoding="utf-8")
    assert not (tmp_path / "law.py").exists()


def settings_for(path, engine):
    result = trackfit.fit(
        games.tracks_of(path, noise=0.01), "gravity+linear_drag(axis=both)", integrator="semi_implicit_euler"
    )
    rows = engines(result[0], result).rows
    own = rows[rows.index((engine,)) + 1 :][:2]
    return [float(value.split()[0].replace("−", "-")) for _, value in own]


def test_box2d_gets_back_its_own_gravity_and_damping():
    """It adds gravity and then damps, so that its 981 is fitted as 961.8."""
    path = games.flown(lambda t, z, v: ((v - 981j / 60) / (1 + 1.2 / 60) - v) * 60, 0j, 400 + 900j, 120)
    assert settings_for(path, "Box2D 2.4") == pytest.approx([-981, 1.2], rel=1e-3)


def test_godot_gets_back_its_own_gravity_and_damping():
    path = games.flown(lambda t, z, v: -980j - 0.5 * v, 0j, 400 + 900j, 120)
    assert settings_for(path, "Godot 4") == pytest.approx([980, 0.5], rel=1e-3)


def test_pymunk_gets_back_its_own_gravity_and_damping():
    space, body, path = pymunk.Space(), pymunk.Body(1, 1), []
    space.gravity, space.damping, body.velocity = (0, -900), 0.4, (400, 900)
    space.add(body)
    for _ in range(120):
        space.step(1 / 60)
        path.append(complex(*body.position))
    assert settings_for(path, "pymunk") == pytest.approx([-900, 0.4], rel=1e-3)
