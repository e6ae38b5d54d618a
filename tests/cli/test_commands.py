"""The commands from end to end, as a user calls them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import trackfit as library
from tests.tracks.tables import rows, write_throw
from trackfit.cli import cli
from trackfit.cli.console import progress_bars


def gravity(fit, index=0):
    (term,) = fit["objects"][index]["terms"]
    assert term["kind"] == "gravity"
    return term["parameters"]["accel"]["value"]


def imported_by(*words):
    """The top-level modules that a command loads in a new process."""
    script = "import atexit, sys, trackfit.cli; atexit.register(lambda: print(*sys.modules)); trackfit.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, *map(str, words)], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_version(trackfit):
    assert trackfit("--version").stdout == f"trackfit {library.__version__}\n"


@pytest.mark.parametrize("command", cli.commands)
def test_each_help_has_an_example_with_real_options(trackfit, command):
    example = trackfit(command, "--help").stdout.split("Example")[1].split("Options:")[0]
    known = {name for parameter in cli.commands[command].params for name in parameter.opts}
    assert f"trackfit {command} " in example
    assert {word for word in example.split() if word.startswith("--")} <= known


def test_commands_load_only_what_they_need(tmp_path, samples):
    assert not imported_by("--help") & {"numpy", "pandas", "scipy", "cv2", "av", "matplotlib", "rich", "flask"}
    tracking = imported_by("track", samples / "bounce.mp4", "--frames", ":40", "-o", tmp_path / "a.csv")
    assert "av" in tracking and not tracking & {"pandas", "matplotlib", "rich"}
    assert not imported_by("fit", write_throw(tmp_path / "b.csv")) & {"pandas", "matplotlib", "cv2", "av"}


def test_output_is_utf_8_whatever_the_locale(tmp_path):
    words = [sys.executable, "-m", "trackfit", "fit", write_throw(tmp_path / "a.csv", name="мяч")]
    assert "мяч" in subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()


def test_progress_is_drawn_only_on_a_terminal(capsys, monkeypatch):
    with progress_bars() as progress:
        assert progress is None
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bars() as progress:
        progress("tracking", 1, 2)
    printed = capsys.readouterr()
    assert "Tracking" in printed.err and not printed.out


def test_every_public_name_exists():
    assert all(getattr(library, name) for name in library.__all__)


def test_fit_prints_the_law_and_writes_nothing(trackfit, tmp_path):
    done = trackfit(write_throw(tmp_path / "a.csv", g=3.7))
    assert "3.7" in done.stdout and "'x_m' = x in m" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_result_folder_its_command_and_a_redraw(trackfit, tmp_path):
    table = write_throw(tmp_path / "my throw.csv")
    options = ["--model", "gravity", "--time", "0.1:", "--integrator", "continuous", "--json"]
    fit = json.loads(trackfit("fit", table, "-o", "out", *options).stdout)
    assert gravity(fit) == pytest.approx(9.81, rel=0.005)
    saved = json.loads(Path("out/fit.json").read_text(encoding="utf-8"))
    again = json.loads(trackfit(*shlex.split(saved["command"])[1:-2], "--json").stdout)
    assert saved["objects"] == again["objects"] == fit["objects"]
    for name in ("report.html", "fit.json", "tracks.csv"):
        assert str(tmp_path) not in Path("out", name).read_text(encoding="utf-8")
    table.unlink()
    trackfit("report", "out", "--format", "svg")
    assert Path("out/plots/trajectory.svg").is_file()
    assert gravity(json.loads(trackfit("fit", "out", "--json").stdout)) == pytest.approx(9.81, rel=0.005)


def test_together(trackfit, tmp_path):
    tables = [write_throw(tmp_path / f"{seed}.csv", seed=seed) for seed in (1, 2)]
    fit = json.loads(trackfit("fit", *tables, "--together", "--json").stdout)
    assert gravity(fit, 0) == gravity(fit, 1) == pytest.approx(9.81, rel=0.005)


def test_a_video_alone_means_run_and_uses_saved_choices(trackfit, samples):
    shutil.copy(samples / "bounce.mp4", "clip é.mp4")
    Path("clip é.mp4.trackfit.toml").write_text("scale = 50\n")
    assert "Using --scale" in trackfit("clip é.mp4").stderr
    fit = json.loads(Path("clip_é-results/fit.json").read_text(encoding="utf-8"))
    assert fit["length_unit"] == "m" and "--scale 50" in fit["command"]
    assert "bounce" in {event["kind"] for event in fit["objects"][0]["events"]}


def test_inspect(trackfit, samples):
    assert "960 x 540" in trackfit("inspect", samples / "bounce.mp4").stdout
    assert Path("bounce-inspect.png").read_bytes().startswith(b"\x89PNG")


def test_convert_replaces_only_its_own_output(trackfit, tmp_path):
    table = write_throw(tmp_path / "a.csv")
    Path("mine.csv").write_text("mine")
    for _ in range(2):
        trackfit("convert", table)
    assert trackfit("convert", table, "-o", "-").stdout == Path("tracks.csv").read_text()
    assert "is an input" in trackfit("convert", "tracks.csv", status=1).stderr
    assert "did not write it" in trackfit("convert", table, "-o", "mine.csv", status=1).stderr
    assert Path("mine.csv").read_text() == "mine"


def test_names_cannot_command_the_terminal(trackfit):
    Path("a.csv").write_text("name,t,y\n" + rows("\x1b]0;hi\x07", [0, 0.1, 0.2], [1, 2, 3]))
    done = trackfit("convert", "a.csv")
    assert "hi" in done.output and not {"\x1b", "\x07"} & set(done.output)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("fit gone.csv", 1, "gone.csv"),
        ("run gone.mp4", 1, "gone.mp4"),
        ("run a.csv", 1, "trackfit fit a.csv"),
        ("fit a.csv -o a.csv", 1, "is a file"),
        ("fit a.csv --time 0:0.07", 1, "a.csv"),
        ("report .", 1, "fit.json"),
        ("run .", 1, "holds no video"),
        ("track gone.mp4 -o a.csv", 1, "did not write it"),
        ("run gone.mp4 --model gravty", 2, "gravity"),
        ("fit a.csv a.csv --integrator rk9", 2, "continuous"),
        ("fit a.csv --time soon", 2, "--time"),
        ("fit a.csv --tick nan", 2, "tick"),
        ("run a.mp4 b.mp4 --overlay c.mp4", 2, "--overlay"),
        ("trak a.mp4", 2, "track"),
    ],
)
def test_failures(trackfit, tmp_path, words, status, said):
    write_throw(tmp_path / "a.csv")
    done = trackfit(*words.split(), status=status)
    assert said in done.stderr and not done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_simulate_writes_tracks_that_fit_gives_back(trackfit):
    done = trackfit("simulate", "--model", "gravity(accel=3.7)", "--speed", 5, "--angle", 60, "--duration", 2)
    assert "Still moving at 2.000 s" in done.stdout and Path("simulation/animation.mp4").is_file()
    fit = json.loads(trackfit("fit", "simulation", "-o", "fitted", "--json").stdout)
    assert gravity(fit) == pytest.approx(3.7)
    done = trackfit("simulate", "fitted/fit.json", "--set", "gravity=9.8", "--animation", "none")
    assert "gravity=9.8: gravity" in done.stdout and not Path("simulation/animation.mp4").exists()
