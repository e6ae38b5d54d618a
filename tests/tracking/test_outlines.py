"""The template is the whole object and nothing else."""

import cv2
import numpy as np
import pytest

import trackfit
from tests import studio
from tests.tracking.truth import SIZE, arc, as_pixels, assert_held, click, draw, misses, sprite, world_error
from trackfit.video import reader, write_animation


@pytest.mark.parametrize("is_clicked", [True, False])
def test_two_round_patches_of_a_sprite_are_not_a_row_of_balls(tmp_path, is_clicked):
    body, path = np.zeros((61, 61, 4), np.uint8), arc(50, velocity=6.5 - 7j)
    cv2.circle(body, (30, 30), 29, (230, 120, 40, 255), cv2.FILLED)
    for x in (28, 44):
        cv2.circle(body, (x, 30), 9, (30, 30, 40, 255), cv2.FILLED)
    file = draw(tmp_path / "clip.mp4", 50, lambda n: [(body, path[n])])
    (track,) = trackfit.track(file, at=click(path) if is_clicked else None)
    assert track.height == pytest.approx(59, abs=4)
    assert misses(track, as_pixels(path)).max() < 1


def test_a_large_body_on_a_bare_backdrop_is_not_taken_for_scenery(tmp_path):
    path = 240 + 150j + 60 * np.sin(np.arange(60) / 9)

    def paint(number):
        image, turn = np.full((*SIZE[::-1], 3), 255, np.uint8), np.exp(0.6j * np.sin(number / 5))

        def at(arm):
            place = 16 * (path[number] + arm * turn)
            return round(place.real), round(place.imag)

        cv2.circle(image, at(0), 16 * 36, (50, 150, 220), cv2.FILLED, cv2.LINE_AA, 4)
        cv2.line(image, at(0), at(22j), (40, 60, 80), 2, cv2.LINE_AA, 4)
        for arm in 36 * np.exp(1j * np.array([0, 1, 2.5, 3.3, 4.2, 5.2])):
            cv2.circle(image, at(arm), 16 * 4, (140, 70, 170), cv2.FILLED, cv2.LINE_AA, 4)
        return image

    write_animation(file := tmp_path / "clip.mp4", map(paint, range(60)), 30)
    (track,) = trackfit.track(file, at=click(path + 3j), camera="still")
    assert len(track) == 60
    assert misses(track, as_pixels(path)).max() < 1.5


def test_a_flickering_tile_that_it_passes_does_not_join_it(tmp_path):
    ball, path, floor = sprite("ball", 30), 200 + 20j + 4j * np.arange(58), np.full((*SIZE[::-1], 3), 150, np.uint8)

    def behind(number):
        image = floor.copy()
        image[60:120, 160:192] = 30 + number * 53 % 200
        return image

    (track,) = trackfit.track(draw(tmp_path / "clip.mp4", 58, lambda n: [(ball, path[n])], behind), at=click(path))
    assert track.height == pytest.approx(30, abs=3)
    assert misses(track, as_pixels(path)).max() < 1


def test_a_swinging_rope_is_left_out(film):
    clip = film(studio.pendulum(122), 122, size=(960, 540), sprite=1, stutter=0.1, camera="pan")
    assert_held(trackfit.track(clip.path, at=clip.at())[0], clip)


@pytest.mark.parametrize("frames_in_memory", [0, 21, 200])
def test_a_click_waits_for_the_object_to_move_and_not_the_camera(tmp_path, monkeypatch, frames_in_memory):
    monkeypatch.setattr(reader, "_SPARE_BYTES", frames_in_memory * 960 * 540 * 3 // 2)
    clip = studio.film(studio.car(117), tmp_path / "clip.mp4", 117, size=(960, 540), sprite=1, camera="pan")
    (car,) = trackfit.track(clip.path, at=clip.at(), frames=(0, 110))
    assert len(car) == 111
    assert world_error(car, clip) < 1
