"""Each command in sample_data/README.md finds the constants that the sample was made with."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.studio.samples import CLIPS, FOLDER, TABLES
from trackfit.cli import cli

COMMANDS = [shlex.split(line) for line in re.findall(r"`trackfit (.*?)`", (FOLDER / "README.md").read_text("utf-8"))]
_SIZES = ("accel", "strength", "exponent", "field_radius", "rate", "coefficient", "restitution", "mass_ratio", "vy")
_HITS = ("bounce", "collision", "impulse")


def test_every_sample_has_a_command_and_they_are_small():
    files = [path for path in FOLDER.iterdir() if path.suffix in (".mp4", ".csv")]
    assert {Path(words[1]).name for words in COMMANDS} == {path.name for path in files}
    assert sum(path.stat().st_size for path in files) < 3e6


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: Path(words[1]).name)
def test_a_sample_gives_its_true_constants(words, tmp_path, monkeypatch):
    monkeypatch.chdir(FOLDER.parent)
    result = CliRunner().invoke(cli, [*words, "-o", str(tmp_path)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    body = json.loads((tmp_path / "fit.json").read_bytes())["objects"][0]
    make_scene, _ = (CLIPS | TABLES)[Path(words[1]).stem]
    actor = make_scene().actor

    truths = [*actor.terms, *(event for event in actor.events if event.kind in _HITS)]
    findings = [*body["terms"], *(event for event in body["events"] if event["kind"] in _HITS)]
    # One pass through the first of two fields only roughly tells its friction.
    assert body["verdict"] == "good" or ("two_planets" in words[1] and "friction" in body["reasons"][0]), result.output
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
