"""The result folder's data files."""

import json
import random
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from tests.reporting import made_up
from trackfit import InputError
from trackfit.reporting import load, load_fit, summary, to_json
from trackfit.reporting.fit_json import stamped
from trackfit.reporting.store import save


@pytest.fixture
def folder(tmp_path):
    save(stamped(made_up.orbit(), "trackfit run clip.mp4"), tmp_path)
    return tmp_path


def edit(folder, change):
    document = json.loads((folder / "fit.json").read_text(encoding="utf-8"))
    change(document)
    (folder / "fit.json").write_text(json.dumps(document))


@pytest.mark.parametrize("make", made_up.ALL)
def test_a_result_reads_back_as_it_was_saved(make, tmp_path):
    result = make()
    save(result, tmp_path)
    back = load(tmp_path)
    assert same_but_for_start(back, result)
    for track, body, track_back, body_back in zip(
        result.tracks, result.objects, back.tracks, back.objects, strict=True
    ):
        np.testing.assert_allclose(track_back.position, track.position, rtol=1e-12)
        np.testing.assert_allclose(track_back.t, track.t, rtol=1e-12)
        assert list(body_back.kinematics.part) == list(body.kinematics.part)
        for name in {field.name for field in fields(body.kinematics)} - {"part"}:
            np.testing.assert_allclose(getattr(body_back.kinematics, name), getattr(body.kinematics, name), rtol=1e-9)


def same_but_for_start(*results):
    first, second = (json.loads(to_json(result)) for result in results)
    for body in first["objects"] + second["objects"]:
        del body["start"]
    return first == second


def test_the_scene_and_the_command_are_kept(folder):
    back, scene = load(folder), made_up.orbit().tracks.scene
    np.testing.assert_array_equal(back.tracks.scene.image, scene.image)
    assert (back.tracks.scene.origin, back.tracks.scene.scale) == (scene.origin, scene.scale)
    assert back.command == "trackfit run clip.mp4"


def test_fit_json_is_strict_and_has_the_documented_names():
    document = json.loads(to_json(made_up.unexplained()), parse_constant=pytest.fail)
    assert document["objects"][0]["rms"] is None
    event = json.loads(to_json(made_up.collision()))["objects"][0]["events"][0]
    assert (event["kind"], event["with"], event["parameters"]["mass_ratio"]["value"]) == ("collision", "heavy", 10)


def test_a_path_in_the_settings_loses_its_folder(tmp_path):
    text = to_json(replace(made_up.drop(), settings={"overlay": tmp_path / "seen.mp4"}))
    assert json.loads(text)["settings"]["fit"] == {"overlay": "seen.mp4"}


def test_a_lone_fit_json_gives_the_law_and_its_start(folder):
    lone = (folder / "fit.json").rename(folder / "law.json")
    (folder / "tracks.csv").unlink()
    body = load_fit(lone)[0]
    assert body.terms == made_up.orbit()[0].terms
    assert (body.kinematics.sim_x[0], body.kinematics.sim_vy[0]) == (46, 16)


def test_a_newer_format_is_refused(folder):
    edit(folder, lambda document: document.update(format_version=2, objects="changed"))
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        load(folder)


def test_a_force_without_one_of_its_constants_is_refused(folder):
    edit(folder, lambda document: document["objects"][0]["terms"][0]["parameters"].pop("centre_x"))
    with pytest.raises(InputError, match="'centre_x' is missing"):
        load(folder)


def test_a_position_edited_after_the_fit_is_not_drawn_beside_it(folder):
    table = pd.read_csv(folder / "tracks.csv")
    table.loc[5, "x_m"] += 0.01
    table.to_csv(folder / "tracks.csv", index=False)
    with pytest.raises(InputError, match="different positions on line 7"):
        load(folder)


def places_in(value):
    """Every (container, key) of a JSON document."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def test_a_damaged_fit_json_is_refused_or_still_usable(folder):
    rng, clean, refused = random.Random(1), (folder / "fit.json").read_bytes(), 0

    def damage(document):
        container, key = rng.choice(list(places_in(document)))
        container[key] = rng.choice([None, 0, -1, "text", [], {}])

    for _ in range(200):
        (folder / "fit.json").write_bytes(clean)
        edit(folder, damage)
        try:
            assert "Verdict" in summary(load_fit(folder / "fit.json"))
        except InputError as error:
            assert "fit.json" in str(error)
            refused += 1
    assert 50 < refused < 200


def test_a_scene_with_no_scale_is_refused(folder):
    edit(folder, lambda document: document["scene"].update(scale=0))
    with pytest.raises(InputError, match=r"scene\.scale"):
        load(folder)


def test_residuals_survive_a_far_origin(tmp_path):
    result = made_up.moved(made_up.taps(), offset=4e6, delay=1.7e9)
    save(result, tmp_path)
    np.testing.assert_allclose(load(tmp_path)[0].kinematics.sim_y, result[0].kinematics.sim_y, rtol=0, atol=1e-7)


def test_an_unknown_key_is_passed_over(folder):
    edit(folder, lambda document: document["objects"][0].update(colour="red"))
    assert load(folder)[0].name == "bird"


@pytest.mark.parametrize("name", ["fit.json", "tracks.csv", "kinematics.csv", "scene.png"])
@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_missing_or_cut_file_is_named(folder, name, keep):
    data = (folder / name).read_bytes()
    (folder / name).unlink()
    if keep is not None:
        (folder / name).write_bytes(data[: int(keep * len(data))])
    with pytest.raises(InputError, match=name):
        load(folder)


def test_the_summary_needs_no_matplotlib():
    code = "import sys, trackfit.reporting; sys.exit('matplotlib' in sys.modules or 'jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_what_the_tracks_know_of_their_own_errors_is_kept(tmp_path):
    result, known = made_up.drop(), {"time_error": 0.002, "game_pixel": 3, "doubts": ("The camera zooms.",)}
    save(replace(result, tracks=replace(result.tracks, **known)), tmp_path)
    assert {name: getattr(load_fit(tmp_path / "fit.json").tracks, name) for name in known} == known


def test_a_control_of_the_first_release_keeps_its_aim_and_its_open_ends(tmp_path):
    def as_released(document):
        [body] = document["objects"]
        for key in ("arcs", "step", "steered", "advice"):
            del body[key]
        body["terms"] = [{key: value for key, value in body["terms"][1].items() if key != "choices"}]
        body["terms"][0].update(aim="velocity", intervals=[[1.0, None]])

    save(made_up.lander(), tmp_path)
    edit(tmp_path, as_released)
    body = load(tmp_path)[0]
    assert body.steered and body.terms[0].choices == {"aim": "velocity"} and body.terms[0].intervals == ((1, np.inf),)
