"""The camera's motion is removed, measured on the layer that the action lies in."""

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.tracking.truth import arc, as_pixels, assert_held, backdrop, click, draw, scatter, sprite, world_error


@pytest.mark.parametrize(
    ("scene", "filming"),
    [
        (studio.bounce(seconds=2.5), {"camera": "pan"}),
        (studio.orbit(), {"camera": "zoom", "size": (800, 450), "fps": 20, "sprite": 1.6}),
        (studio.taps(seconds=2.5), {"parallax": 0}),
        (studio.car(seconds=3), {"camera": "pan"}),
    ],
    ids=["pan with parallax", "zoom among stars", "scrolling", "seen from above"],
)
def test_pan_and_zoom_are_removed(film, scene, filming):
    clip = film(scene, **filming)
    tracks = trackfit.track(clip.path, at=clip.at())
    assert_held(tracks[0], clip, within=0.6)
    assert world_error(tracks[0], clip) < 1
    assert any("The camera pans" in note for note in tracks.notes)


def test_a_still_camera_adds_nothing(throw):
    tracks = trackfit.track(throw.path, at=throw.at(), origin="0,0")
    assert tracks[0].position == pytest.approx(tracks[0].screen * (1, -1), abs=1e-4)
    assert not any("camera" in note for note in tracks.notes)


def test_an_object_that_comes_the_other_way_is_not_the_world(film):
    clip = film(studio.collision(5), 5, size=(960, 540), fps=12, camera="pan")
    assert world_error(trackfit.track(clip.path, at=clip.at())[0], clip) < 1


def test_a_repeating_backdrop_is_not_taken_for_a_nearer_layer(tmp_path):
    city, bird, pipe, ground = backdrop("hills"), sprite("bird", 24), sprite("crate", 60), sprite("ground", 270)
    city[120:220:9, ::9] = city[121:220:9, ::9] = city[120:220:9, 1::9] = city[121:220:9, 1::9] = 40
    path = arc(70, 90 + 100j, -4j, 0.12)

    def stamps(n):
        tiles = [(ground, 270 * k - 6 * n + 355j) for k in range(5)]
        return [*tiles, *((pipe, 170 * k - 6 * n + 190j) for k in range(7)), (bird, path[n])]

    (track,) = trackfit.track(draw(tmp_path / "clip.mp4", 70, stamps, lambda n: city), at=click(path))
    assert scatter(track.position[:, :1] - 6 * track.frame[:, np.newaxis]) < 0.5


@pytest.mark.parametrize("seconds", [1.6, 1.85])
def test_the_world_is_held_to_the_last_frame(film, seconds):
    clip = film(studio.taps(seconds=seconds))
    assert world_error(trackfit.track(clip.path, at=clip.at())[0], clip) < 0.5


def test_roll_is_removed(tmp_path):
    ball, crates, path = sprite("disc", 18), sprite("crate", 34), arc(45, 90 + 200j, 6.5 - 9j, 0.36)
    places = np.random.default_rng(0).random((14, 2)) @ [480, 60j] + np.tile([0, 215j], 7)
    rolls, middle = 0.03 * np.sin(np.arange(45) / 5), 240 + 135j

    def stamps(n):
        things = [*((crates, place) for place in places), (ball, path[n])]
        return [(one, middle + (place - middle) * np.exp(-1j * rolls[n]), rolls[n]) for one, place in things]

    file = draw(tmp_path / "clip.mp4", 45, stamps, lambda n: np.full((270, 480, 3), 190, np.uint8))
    (track,) = trackfit.track(file, at=click(path))
    assert scatter(track.position - as_pixels(path.conj())) < 0.4


@pytest.mark.parametrize(("kind", "reason"), [("stars", "far backdrop"), ("hills", "too little detail")])
def test_a_backdrop_alone_is_doubted_unless_the_camera_is_said_to_be_still(tmp_path, kind, reason):
    bird, far, path = sprite("bird", 22), backdrop(kind), arc(60, 200 + 200j, 0.5 - 7j, 0.24)
    far = np.hstack([far, far[:, ::-1]])
    file = draw(tmp_path / "clip.mp4", 60, lambda n: [(bird, path[n])], lambda n: far[:, 2 * n : 2 * n + 480])
    (doubt,) = trackfit.track(file, at=click(path)).doubts
    assert reason in doubt
    still = trackfit.track(file, at=click(path), camera="still", origin="0,0")
    assert not still.doubts
    assert still[0].position == pytest.approx(still[0].screen * (1, -1), abs=1e-3)


def _level(ground_step, pixel=1):
    """A runner before hills a quarter as fast as the ground, which move by whole pixels of this size."""
    hills, ground, bird = backdrop("stars"), sprite("ground", 270), sprite("bird", 24)
    crate, path = sprite("crate", 40), 150 + 190j - 70j * abs(np.sin(np.arange(90) / 9))

    def stamps(n):
        tiles = [(ground, 270 * k + 355j) for k in range(6)] + [
            (crate, 110 * k + 10j * (k % 3) + 50j) for k in range(12)
        ]
        return [*((one, place - ground_step * n) for one, place in tiles), (bird, path[n])]

    return stamps, lambda n: np.roll(hills, -(ground_step * n // (4 * pixel)) * pixel, axis=1), path


def test_a_backdrop_that_moves_in_whole_game_pixels_is_not_the_world(tmp_path):
    stamps, behind, path = _level(4, pixel=4)
    tracks = trackfit.track(draw(tmp_path / "clip.mp4", 90, stamps, behind), at=click(path))
    assert scatter(tracks[0].position[:, :1] - 4 * tracks[0].frame[:, np.newaxis]) < 0.5
    assert not tracks.doubts


@pytest.mark.parametrize(("frames", "doubts"), [(range(30, 62), 0), (range(20, 62), 1)])
def test_enemies_that_walk_in_step_are_not_a_nearer_layer(tmp_path, frames, doubts):
    (level, behind, path), pig = _level(4), sprite("pig", 26, 0.3)

    def stamps(n):
        return level(n) + [(pig, place - 6 * (n - 30)) for place in (210 + 105j, 320 + 150j, 425 + 110j) if n in frames]

    tracks = trackfit.track(draw(tmp_path / "clip.mp4", 90, stamps, behind), at=click(path))
    assert scatter(tracks[0].position[:, :1] - 4 * tracks[0].frame[:, np.newaxis]) < 0.5
    assert sum("taken for objects" in doubt for doubt in tracks.doubts) == doubts


@pytest.mark.parametrize(
    ("scene", "seed"),
    [(studio.projectile, 5), (studio.bounce, 7)],
    ids=["the ground dwindles to one crate", "it goes to and fro between two walls"],
)
def test_a_pan_over_sparse_scenery_is_removed(film, scene, seed):
    clip = film(scene(seed), seed, size=(960, 540), sprite=1, stutter=0.1, camera="pan")
    assert world_error(trackfit.track(clip.path, at=clip.at())[0], clip) < 1
