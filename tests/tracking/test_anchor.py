"""Poses' offsets, the pivot and the game's pixel."""

import cv2
import numpy as np
import pytest

import trackfit
from tests import studio
from tests.studio import pixel_art
from tests.tracking.truth import SIZE, assert_held
from trackfit.tracking.association.offsets import pose_offsets
from trackfit.tracking.association.pivot import smoothest_offset
from trackfit.tracking.pixel_grid import game_pixel
from trackfit.video import Video, write_animation


def corrected(seen, poses, radius, noise=0.05):
    count, random = len(seen), np.random.default_rng(0)
    seen = seen + random.normal(0, noise, (count, 2)) @ [1, 1j]
    upright, one_run = np.ones(count, complex), np.zeros(count, int)
    return seen + pose_offsets(np.arange(count) / 30, seen[None], upright, poses, one_run, radius, 1)


def test_errors_do_not_add_up_through_a_turn_in_many_brief_poses():
    path, poses = 100 + (3 + 1j) * np.arange(70), (np.arange(70) - 29).clip(0, 10)
    assert np.ptp((corrected(path + 0.3 * poses, poses, 17) - path).real) < 0.6


def test_a_look_that_is_seen_only_at_bounces_does_not_round_them():
    depth = abs(np.arange(60) % 30 - 14.5)
    path, poses = 2 * depth + 2j * np.arange(60), (depth < 1).astype(int)
    assert abs(corrected(path, poses, 6, noise=0.4) - corrected(path, 0 * poses, 6, noise=0.4)).max() < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_an_uneven_clock_gives_no_offsets(seed):
    ticks = np.arange(300) + np.random.default_rng(seed).uniform(-0.5, 0.5, 300)
    path, poses = 9 * ticks + 3j * (ticks % 12 - 7) ** 2, np.array([0, 1, 0, 2])[np.arange(300) // 2 % 4]
    assert abs(corrected(path, poses, 19) - path).max() < 0.3


def test_repeated_frames_give_a_beating_wing_no_offset(film):
    clip = film(studio.taps(119), 119, size=(960, 540), sprite=1, stutter=0.1, camera="pan")
    assert_held(trackfit.track(clip.path)[0], clip)


def test_a_slight_offset_from_the_pivot_is_found_in_an_orbit():
    scene, times, offset = studio.orbit(), np.arange(36, 336) / 60, 0.12 + 0.09j
    path, turns = 13 * scene.state(scene.actor, times)[0], np.exp(3j * times)
    seen = path - offset * turns + np.random.default_rng(0).normal(0, 0.03, (300, 2)) @ [1, 1j]
    assert smoothest_offset(times, seen, turns, 18) == pytest.approx(offset, abs=0.05)


@pytest.mark.parametrize("pixel", [1, 3])
def test_the_game_pixel_shows_through_soft_edges(tmp_path, pixel):
    art = pixel_art.tiles("bricks", 30 + 17j, np.random.default_rng(0))[..., :3]
    art[np.random.default_rng(0).random(art.shape[:2]) < 0.1] = 255
    picture = cv2.resize(art, None, fx=pixel, fy=pixel, interpolation=cv2.INTER_NEAREST)[: SIZE[1], : SIZE[0]]
    write_animation(file := tmp_path / "clip.mp4", [cv2.GaussianBlur(picture, (3, 3), 0.7)] * 2, 30)
    assert game_pixel(Video(file).frame(0)) == pixel
