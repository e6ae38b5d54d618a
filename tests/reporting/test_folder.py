"""Whole result folders, and the folder of a simulation."""

import shutil
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import trackfit
from tests.reporting import made_up
from trackfit.library import NotebookResult
from trackfit.reporting import page, report_simulation


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_is_drawn_again_from_its_own_files(tmp_path):
    trackfit.report(made_up.orbit(), tmp_path, command="trackfit run clip.mp4")
    before = files(tmp_path)
    assert {"tracks.csv", "kinematics.csv", "fit.json", "report.html", "plots/trajectory.png"} < set(before)
    assert not any(str(tmp_path).encode() in content for content in before.values())
    shutil.rmtree(tmp_path / "plots")
    (tmp_path / "report.html").unlink()
    trackfit.report(trackfit.load(tmp_path), tmp_path)
    after = files(tmp_path)
    assert set(after) == set(before)
    assert all(after[name] == before[name] for name in ("tracks.csv", "kinematics.csv", "plots/trajectory.png"))
    assert trackfit.load(tmp_path).command == "trackfit run clip.mp4"


def test_a_folder_of_format_version_1_keeps_opening(tmp_path):
    result = trackfit.load(Path(__file__).with_name("version_1"))
    pull = result[0].terms[0].parameters
    assert (pull["strength"].value, pull["field_radius"].value) == pytest.approx((65, 25), rel=0.01)
    assert result.tracks.scene.image.shape[2] == 3
    assert "It is not inverse-square." in trackfit.report(result, tmp_path).read_text(encoding="utf-8")


def test_earlier_plots_go_and_other_peoples_files_stay(tmp_path):
    trackfit.report(made_up.drop(), tmp_path, formats=["svg", "PDF"])
    assert (tmp_path / "plots/residuals.pdf").read_bytes().startswith(b"%PDF")
    assert b"<svg" in (tmp_path / "plots/residuals.svg").read_bytes()
    (tmp_path / "plots/mine.png").write_text("mine")
    trackfit.report(made_up.unexplained(), tmp_path)
    names = {"mine", "trajectory", "ke_vs_time", "ke_vs_radius", "position_vs_time"}
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {f"{name}.png" for name in names}


def test_an_interrupted_report_leaves_the_earlier_one_whole(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    trackfit.report(made_up.drop(), tmp_path)
    before = files(tmp_path)
    monkeypatch.setattr(page, "page", interrupt)
    with pytest.raises(KeyboardInterrupt):
        trackfit.report(made_up.unexplained(), tmp_path)
    assert files(tmp_path) == before


def test_an_unknown_format_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(trackfit.UsageError, match=r"'bmp'.*png, svg, pdf"):
        trackfit.report(made_up.drop(), tmp_path / "out", formats="bmp")
    assert not (tmp_path / "out").exists()


def test_names_stay_text_in_file_names_and_cells(tmp_path):
    names = ("=1+1", '../up, "nan"')
    trackfit.report(made_up.collision(names), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out/plots/ke_vs_time-up_nan.png").exists()
    assert list(pd.read_csv(tmp_path / "out/kinematics.csv")["object"].unique()) == ["'=1+1", names[1]]
    assert tuple(body.name for body in trackfit.load(tmp_path / "out").objects) == names


def test_the_users_matplotlib_settings_neither_apply_nor_change(tmp_path):
    with mpl.rc_context({"figure.facecolor": "black", "font.size": 30}):
        trackfit.report(made_up.drop(), tmp_path)
        assert mpl.rcParams["font.size"] == 30
    with Image.open(tmp_path / "plots/ke_vs_time.png") as picture:
        assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_a_notebook_shows_the_finding_and_figures_with_no_script():
    html = NotebookResult(**vars(made_up.orbit("<script>alert(1)</script>")))._repr_html_()
    assert "It is not inverse-square." in html and html.count('<img src="data:image/') == 3
    assert "<script" not in html


@pytest.mark.parametrize("animation", ["mp4", "gif", None])
def test_a_simulation_is_written(tmp_path, animation):
    runs = [replace(run, t=run.t / 2) for run in made_up.runs()]
    report_simulation(runs, tmp_path, length_unit="m", animation=animation)
    np.testing.assert_allclose(trackfit.read(tmp_path / "tracks.csv")["weak"].position, runs[1].position)
    assert (tmp_path / "plots/separation.png").exists()
    assert [path.suffix for path in tmp_path.glob("animation.*")] == ([f".{animation}"] if animation else [])


def test_an_animation_moves_in_real_time(tmp_path):
    report_simulation(made_up.runs()[:1], tmp_path, length_unit="m", animation="gif")
    places, elapsed = {}, 0
    with Image.open(tmp_path / "animation.gif") as gif:
        for frame in range(45):
            gif.seek(frame)
            red, _, blue = np.asarray(gif.convert("RGB"), int)[: gif.height - 60].T
            places[elapsed] = np.flatnonzero((red - blue > 150).any(axis=1))
            elapsed += gif.info["duration"]
    # The trail's width grows as 14 (1 - cos 2t), so it is half of the whole at 0.785 s.
    start, half, whole = (np.ptp(places[milliseconds]) for milliseconds in (0, 800, 1600))
    assert (half - start) / (whole - start) == pytest.approx(0.515, abs=0.03)
