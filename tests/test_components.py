"""A mechanic lives in its component alone."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import trackfit
from tests.simulation import games
from trackfit.physics import EventRule, components
from trackfit.physics.component import Component
from trackfit.reporting import summary

PACKAGE = Path(trackfit.__file__).parent
GENERAL = sorted(path for name in ("fitting", "reporting", "simulation") for path in (PACKAGE / name).rglob("*.py"))


@pytest.mark.parametrize("path", GENERAL, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_no_component_or_event_is_named_outside_physics(path):
    kinds, nodes = {*Component.known, *EventRule.known}, list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    assert not {node.value for node in nodes if isinstance(node, ast.Constant)} & kinds
    imported = [
        f"{node.module}.{name.name}" for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names
    ]
    assert not [name for name in imported if name.startswith(components.__name__)]


def test_a_component_defined_here_is_found_worded_replayed_and_written_as_code(monkeypatch, tmp_path):
    monkeypatch.setattr(Component, "known", dict(Component.known))

    class Shear(trackfit.Force):
        parameters = (trackfit.Parameter("rate", time=-1),)

        def acceleration(self, t, position, velocity, rate):
            return rate * velocity.imag

    truth = games.flown(lambda t, z, v: 0.8 * v.imag - 500j, 0j, 100 + 600j, 150)
    result = trackfit.fit(games.tracks_of(truth))
    assert sorted(term.kind for term in result[0].terms) == ["gravity", "shear"]
    assert "Shear has rate = 0.80" in summary(result) or "Shear has rate = 0.79" in summary(result)

    (run,) = trackfit.simulate(result)
    assert games.stray(run.t, run.path, truth) < 0.001

    trackfit.report(result, tmp_path)
    printed = subprocess.run([sys.executable, "-I", tmp_path / "law.py"], capture_output=True, text=True, check=True)
    t, x, y = np.loadtxt(printed.stdout.splitlines()[1:], delimiter=",").T
    assert games.stray(t, x + 1j * y, truth) < 0.001
