"""With no click, the objects are found and nothing else is."""

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.tracking.truth import assert_held, draw, misses, sprite, world_error
from trackfit.errors import InputError


def test_only_the_object_in_flight_is_found(throw):
    (bird,) = trackfit.track(throw.path)
    assert_held(bird, throw)


@pytest.mark.parametrize(
    ("scene", "filming"),
    [
        (studio.lander(seconds=4), {"cursor": True, "twins": 1}),
        (studio.taps(seconds=3), {"cursor": True}),
        (studio.bounce(seconds=2.5), {"camera": "pan", "clouds": True}),
    ],
    ids=["not the flame", "not the pipes", "not the clouds"],
)
def test_effects_and_scenery_are_left_out(film, scene, filming):
    clip = film(scene, **filming)
    (track,) = trackfit.track(clip.path)
    assert_held(track, clip, within=0.5)
    assert world_error(track, clip) < 1


def test_several_objects_are_found_the_furthest_travelled_first(film):
    clip = film(studio.collision())
    tracks = trackfit.track(clip.path)
    assert [track.name for track in tracks] == ["object1", "object2"]
    for track, name in zip(tracks, ["striker", "target"], strict=True):
        assert_held(track, clip, name)


def test_it_says_when_only_the_pointer_moves(tmp_path):
    bird, pointer = sprite("bird", 24), sprite("cursor", 22)
    file = draw(tmp_path / "clip.mp4", 40, lambda n: [(bird, 90 + 90j), (pointer, 150 + 5 * n + 100j + 0.05j * n * n)])
    with pytest.raises(InputError, match="nothing was found that moves"):
        trackfit.track(file)


def test_inspect_gives_the_facts_a_picture_and_a_click_that_works(throw, tmp_path):
    found = trackfit.inspect(throw.path)
    (mover,) = found.objects
    assert "h264, 640 x 360 px" in str(found) and "30 a second" in str(found) and f"--at {mover.at}" in str(found)
    assert misses(trackfit.track(throw.path, at=mover.at)[0], throw.screen["bird"]).max() < 2
    x, y = throw.screen["bird"][60].round().astype(int)
    red, _, blue = found.picture[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 3).T.astype(int)
    assert np.max(red - blue) > 60  # Its yellow path crosses the blue sky.
    found.save(tmp_path / "grid.png")
    assert (tmp_path / "grid.png").read_bytes().startswith(b"\x89PNG")


def test_a_horizon_that_flickers_under_a_pan_is_passed_over(tmp_path):
    filming = {"size": (960, 540), "sprite": 1, "fps": 30, "stutter": 0.1, "camera": "pan"}
    clip = studio.film(studio.lander(9), tmp_path / "clip.mp4", 9, **filming)
    first = trackfit.track(clip.path)[0]
    assert np.median(abs(first.screen - clip.screen["lander"][first.frame])) < 3
