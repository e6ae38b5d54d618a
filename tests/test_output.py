"""Outputs are all or nothing, never replace what is not ours, and keep users' text as text."""

import errno
import json
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trackfit import InputError
from trackfit.output import MANIFEST, atomic_file, atomic_folder, is_intact
from trackfit.text import cell, distinct, file_name, from_cell, printable


def fill(folder, files, **options):
    with atomic_folder(folder, **options) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_new_result_replaces_the_old_and_nothing_else(tmp_path):
    fill(tmp_path, {"fit.json": "1", "plots/old.png": "1"})
    (tmp_path / "plots/mine.png").write_text("mine")
    fill(tmp_path, {"fit.json": "2", "plots/new.png": "2"})
    assert content(tmp_path) == {"fit.json": "2", "plots/new.png": "2", "plots/mine.png": "mine"}
    assert is_intact(tmp_path)


def test_an_edited_result_is_kept(tmp_path):
    fill(tmp_path, {"tracks.csv": "1"})
    (tmp_path / "tracks.csv").write_text("edited")
    assert not is_intact(tmp_path)
    fill(tmp_path, {"tracks.csv": "2"})
    assert sorted(content(tmp_path).values()) == ["2", "edited"]


def test_inputs_and_other_files_are_refused_before_anything_changes(tmp_path):
    fill(tmp_path, {"a": "1", "tracks.csv": "1"})
    (tmp_path / "report.html").write_text("mine")
    before = content(tmp_path)
    with pytest.raises(InputError, match="did not write it"):
        fill(tmp_path, {"a": "2", "report.html": "2"})
    with pytest.raises(InputError, match="is an input"):
        fill(
            tmp_path, {"a": "2", "tracks.csv": "2"}, inputs=[tmp_path / "plots/../tracks.csv", tmp_path / "tracks.csv"]
        )
    assert content(tmp_path) == before


@pytest.mark.parametrize("failing_move", range(7))
def test_ctrl_c_at_any_move_leaves_the_earlier_result(tmp_path, monkeypatch, failing_move):
    fill(tmp_path, {"a": "1", "b": "1", "gone": "1"})
    moves, replace = iter(range(99)), Path.replace

    def interrupted(source, target):
        if next(moves) == failing_move:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path, {"a": "2", "b": "2"})
    assert content(tmp_path) == {"a": "1", "b": "1", "gone": "1"}
    assert is_intact(tmp_path)


KINDS = {
    "fit": {"fit.json": "1", "tracks.csv": "1", "report.html": "1"},
    "batch": {"summary.csv": "2", "index.html": "2"},
    "simulation": {"tracks.csv": "3", "animation.mp4": "3"},
}


@pytest.mark.parametrize(("first", "second"), list(permutations(KINDS, 2)))
def test_one_kind_of_output_never_replaces_another(tmp_path, first, second):
    fill(tmp_path, KINDS[first])
    with pytest.raises(InputError, match=f"holds a {first}, which a {second} would replace"):
        fill(tmp_path, KINDS[second])
    assert content(tmp_path) == KINDS[first]
    for name in KINDS[first]:
        (tmp_path / name).unlink()
    fill(tmp_path, KINDS[second])
    assert content(tmp_path) == KINDS[second]


def test_a_single_file_never_replaces_part_of_a_result(tmp_path):
    fill(tmp_path, KINDS["fit"])
    with pytest.raises(InputError, match="part of the result"), atomic_file(tmp_path / "tracks.csv") as path:
        path.write_text("other")
    assert content(tmp_path) == KINDS["fit"]


KILLED_RUN = """
import os, pathlib, sys
from trackfit.output import atomic_folder
moves, replace = iter(range(99)), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: os._exit(9) if next(moves) == int(sys.argv[2]) else replace(*paths)
with atomic_folder(sys.argv[1]) as staging:
    for name in "ab":
        (staging / name).write_text("killed")
"""


@pytest.mark.parametrize("fatal_move", range(5))
def test_a_rerun_clears_what_a_killed_run_left(tmp_path, fatal_move):
    fill(tmp_path, {"a": "1"})
    (tmp_path / "mine").write_text("mine")
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path, str(fatal_move)]).returncode == 9
    fill(tmp_path, {"a": "2", "b": "2"})
    assert content(tmp_path) == {"a": "2", "b": "2", "mine": "mine"}
    assert len(list(tmp_path.iterdir())) == 4


def test_a_run_in_progress_is_not_cleared_and_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").mkdir()
    with atomic_file(tmp_path / "slow") as path:
        path.write_text("slow")
        fill(tmp_path, {"quick": "quick"})
        assert {folder.stat().st_mode for folder in path.parents[:2]} == {(tmp_path / "usual").stat().st_mode}
    assert content(tmp_path) == {"slow": "slow", "quick": "quick"}


def test_a_full_disk_leaves_the_earlier_file_and_no_litter(tmp_path):
    (tmp_path / "a").write_text("1")
    for target in ("a", "new/deep/a"):
        with pytest.raises(InputError, match="No space left"), atomic_file(tmp_path / target) as path:
            path.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert content(tmp_path) == {"a": "1"}


def test_a_list_of_files_cannot_reach_outside_its_folder(tmp_path):
    fill(tmp_path / "out", {"a": "1"})
    (tmp_path / "outside").write_text("1")
    listed = json.loads((tmp_path / "out" / MANIFEST).read_text())
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(listed | {"../outside": listed["a"]}))
    fill(tmp_path / "out", {"a": "2"})
    assert content(tmp_path) == {"out/a": "2", "outside": "1"}


@settings(derandomize=True, database=None)
@given(st.lists(st.text() | st.sampled_from(["a", "A", "a_2", "..", "CON", "-x", "=1", "'=1", "\x1b[2J"]), max_size=6))
def test_names_stay_text(names):
    files = distinct(map(file_name, names))
    assert len({name.casefold() for name in files}) == len(names)
    for name, file in zip(names, files, strict=True):
        assert Path(file).name == file and file[0] not in ".-" and file != "CON"
        assert "\x1b" not in printable(name)
        assert not cell(name).lstrip().startswith(tuple("=+-@"))
        assert from_cell(cell(name)) == printable(name)
