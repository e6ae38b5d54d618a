"""Real play: poses, a camera that follows, wraps, attempts and crowds."""

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.studio import pixel_art
from tests.tracking.truth import arc, as_pixels, backdrop, click, draw, misses, scatter, sprite, world_error


@pytest.mark.parametrize(("seed", "pixel", "camera"), [(1, 2, "follow"), (2, 3, "scroll"), (3, 3, "follow")])
def test_a_platformer_is_found_and_held_through_its_poses(film, seed, pixel, camera):
    size = (320 * pixel, 180 * pixel)
    clip = film(
        studio.platformer(seed, seconds=4.5),
        seed,
        size=size,
        pixel=pixel,
        scale=16 * pixel,
        camera=camera,
        trail=False,
        twins=0,
    )
    tracks = trackfit.track(clip.path)
    hero = tracks[0]
    assert len(hero) == len(clip.times)
    assert world_error(hero, clip) < 0.8 * pixel
    assert (tracks.game_pixel, tracks.doubts) == (pixel, ())
    assert hero.height == pytest.approx(13.5 * pixel, rel=0.2)
    assert hero.picture.shape[0] > hero.height


def test_a_jump_from_rest_is_followed_though_the_pose_changes(film):
    clip = film(studio.platformer(142, seconds=1.6), 142, size=(960, 540), pixel=3, scale=48, trail=False, twins=0)
    (hero,) = trackfit.track(clip.path, at=clip.at())
    assert len(hero) == len(clip.times)
    assert misses(hero, clip.screen["hero"]).max() < 6


@pytest.mark.parametrize("at", [None, (300, 100, 0)], ids=["found", "clicked"])
def test_a_wrap_stays_in_one_track(tmp_path, at):
    steps, ship, night = np.arange(90), sprite("ship", 26), backdrop("stars")
    path = (300 + 5 * steps + 0.04 * steps**2) % 480 + 100j + 0.01j * steps**2
    file = draw(tmp_path / "clip.mp4", 90, lambda n: [(ship, path[n])], lambda n: night)
    (track,) = trackfit.track(file, at=at)
    assert set(np.flatnonzero(abs(path.real - 240) < 220)) <= set(track.frame)
    assert np.median(misses(track, as_pixels(path))) < 2


@pytest.mark.parametrize("frame", [None, 10, 70])
def test_three_shots_are_one_object_from_any_click_or_none(tmp_path, frame):
    bird, pause = sprite("bird", 22), np.full(25, -100 - 100j)
    path = np.concatenate([arc(35), pause, arc(35, velocity=8 - 8j), pause, arc(35, velocity=5 - 10j)])
    file = draw(tmp_path / "clip.mp4", len(path), lambda n: [(bird, path[n], n / 9)])
    (track,) = trackfit.track(file, at=frame and click(path, frame))
    assert track.frame.tolist() == np.flatnonzero(path.real > 0).tolist()
    assert misses(track, as_pixels(path)).max() < 1


def test_a_sprite_that_is_drawn_on_alternate_frames_is_held(tmp_path):
    bird, path = sprite("bird", 22), arc(60)
    file = draw(tmp_path / "clip.mp4", 60, lambda n: [(bird, path[n])] * (n < 15 or n % 2))
    (track,) = trackfit.track(file, at=click(path))
    assert track.frame.tolist() == [n for n in range(60) if n < 15 or n % 2]


def test_a_crowd_is_all_found_and_does_not_move_the_camera(tmp_path):
    random, night = np.random.default_rng(0), backdrop("stars")
    homes = [complex(45 + 78 * column, 45 + 90 * row) for column in range(6) for row in range(3)]
    paths = [
        home + 22 * np.exp(1j * (random.uniform(0, 6) + random.uniform(0.08, 0.2) * np.arange(60))) for home in homes
    ]
    balls = [sprite("disc", 16, hue) for hue in random.random(len(paths))]
    file = draw(
        tmp_path / "clip.mp4", 60, lambda n: list(zip(balls, np.array(paths)[:, n], strict=True)), lambda n: night
    )
    tracks = trackfit.track(file, origin="0,0")
    assert len(tracks) == len(paths)
    for track in tracks:
        assert min(misses(track, as_pixels(path)).max() for path in paths) < 1
        assert track.position == pytest.approx(track.screen * (1, -1), abs=1e-3)


def test_the_body_in_flight_comes_before_a_paddle_and_a_rock(tmp_path):
    ball, rock, paddle = sprite("ball", 16), sprite("planet", 36), sprite("crate", 60)[24:38]
    steps, path = np.arange(60), arc(60)
    slide, drift = 240 + 170 * np.sin(steps / 8) + 255j, 450 - 6 * steps + 25j
    file = draw(tmp_path / "clip.mp4", 60, lambda n: [(ball, path[n]), (paddle, slide[n]), (rock, drift[n])])
    assert misses(trackfit.track(file)[0], as_pixels(path)).max() < 1


def test_the_pivot_of_a_lopsided_sprite_is_written(tmp_path):
    path, lopsided = arc(70, velocity=5.5 - 8.5j, fall=0.25), np.pad(sprite("bird", 34), ((0, 0), (5, 0), (0, 0)))
    (track,) = trackfit.track(draw(tmp_path / "clip.mp4", 70, lambda n: [(lopsided, path[n], n / 4)]), at=click(path))
    assert scatter(track.screen - as_pixels(path)) < 0.2


def test_a_car_is_not_shifted_to_smooth_its_turns(film):
    clip = film(studio.car(seconds=5), scale=8, size=(960, 540))
    (car,) = trackfit.track(clip.path, at=clip.at())
    assert scatter(car.screen - clip.screen["car"][car.frame]) < 0.6


def test_poses_that_nearly_match_each_other_are_kept_apart(tmp_path):
    tall = pixel_art.hero("idle", 0.1).repeat(3, axis=0).repeat(3, axis=1)
    crouched, path = np.vstack([np.zeros_like(tall[:3]), tall[:39], tall[42:]]), 40 + 150j + 3 * np.arange(130)
    file = draw(tmp_path / "clip.mp4", 130, lambda n: [((tall, crouched)[n // 5 % 2], path[n])])
    (track,) = trackfit.track(file, at=click(path))
    assert np.ptp(track.screen[30:, 1]) < 1
