"""Each command in sample_data/README.md finds the constants that the sample was made with."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.studio.samples import CLIPS, FOLDER, TABLES
from trackfit.cli import cli

_LINES = re.findall(r"`trackfit (.*?)`", (FOLDER / "README.md").read_text("utf-8"))
COMMANDS = {Path(words[1]).stem: words for words in map(shlex.split, _LINES)}
_MOVEMENT = ("run_accel", "run_decel", "top_speed", "jump_speed", "gravity_rising", "gravity_falling", "max_fall_speed")
_SIZES = (
    "accel",
    "strength",
    "exponent",
    "field_radius",
    "rate",
    "coefficient",
    "restitution",
    "mass_ratio",
    "vy",
    "length",
)
_HITS = ("bounce", "collision", "impulse")


def test_every_sample_has_a_command_and_they_are_small():
    files = [path for path in FOLDER.iterdir() if path.suffix in (".mp4", ".csv")]
    assert set(COMMANDS) == {path.stem for path in files}
    assert sum(path.stat().st_size for path in files) < 3e6


def _run(name, folder, monkeypatch):
    monkeypatch.chdir(FOLDER.parent)
    result = CliRunner().invoke(cli, [*COMMANDS[name], "-o", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result, json.loads((folder / "fit.json").read_bytes())["objects"][0]


def test_the_platformer_gives_its_movement(tmp_path, monkeypatch):
    result, body = _run("platformer", tmp_path, monkeypatch)
    truth = vars(CLIPS["platformer"][0]().constants)
    assert body["verdict"] == "good", result.output
    for name in _MOVEMENT:
        number = body["quantities"][name]
        assert number["value"] == pytest.approx(truth[name], rel=0.04, abs=3 * number["error"]), name


@pytest.mark.parametrize("sample", [name for name in COMMANDS if name != "platformer"])
def test_a_sample_gives_its_true_constants(sample, tmp_path, monkeypatch):
    result, body = _run(sample, tmp_path, monkeypatch)
    make_scene, _ = (CLIPS | TABLES)[sample]
    actor = make_scene().actor

    truths = [*actor.terms, *(event for event in actor.events if event.kind in _HITS)]
    findings = [*body["terms"], *(event for event in body["events"] if event["kind"] in _HITS)]
    # One pass through the first of two fields only roughly tells its friction.
    assert body["verdict"] == "good" or (sample == "two_planets" and "friction" in body["reasons"][0]), result.output
    assert sorted(one["kind"] for one in findings) == sorted(one.kind for one in truths), result.output
    truths.sort(key=lambda one: one.kind)
    findings.sort(key=lambda one: one["kind"])
    for truth, found in zip(truths, findings, strict=True):
        for name in truth.parameters.keys() & _SIZES:
            # Where within its tick a hit acts cannot be seen, which leaves a few percent open.
            share = 0.04 if truth.kind in _HITS else 0.02
            number = found["parameters"][name]
            within = pytest.approx(truth.parameters[name], rel=share, abs=3 * number["error"])
            assert number["value"] == within, name
