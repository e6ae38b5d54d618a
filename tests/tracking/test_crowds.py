"""Objects that touch, hide or succeed their look-alikes."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import trackfit
from tests.studio import art
from tests.tracking.truth import SIZE, arc, as_pixels, click, draw, misses, scatter, sprite
from trackfit.tracking.association.motion_model import Sighting
from trackfit.tracking.detection import survey
from trackfit.tracking.detection.foreground import Blob
from trackfit.tracking.detection.linking import link
from trackfit.tracking.geometry import Pose, View
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.tracking.templates.template import Template
from trackfit.video import Video, write_animation

SWING = 240 + 20j + 190j * np.exp(0.45j * np.cos(np.arange(130) / 9))


@pytest.fixture(scope="module")
def cradle(tmp_path_factory):
    """Five touching balls swing together on black."""

    def paint(middle):
        image = np.zeros((*SIZE[::-1], 3), np.uint8)
        for offset in range(-88, 89, 44):
            centre = round(16 * (middle.real + offset)), round(16 * middle.imag)
            cv2.line(image, (16 * (240 + offset), 320), centre, (200, 200, 200), 1, cv2.LINE_AA, 4)
            cv2.circle(image, centre, 16 * 22, (240, 230, 90), cv2.FILLED, cv2.LINE_AA, 4)
        return image

    write_animation(file := tmp_path_factory.mktemp("cradle") / "clip.mp4", map(paint, SWING), 30)
    return file


@pytest.mark.parametrize(("offset", "frame"), [(0, 0), (88, 20)])
def test_a_ball_in_a_row_of_its_twins_is_held(cradle, offset, frame):
    (ball,) = trackfit.track(cradle, at=click(SWING + offset, frame))
    assert len(ball) == len(SWING)
    assert misses(ball, as_pixels(SWING + offset)).max() < 1


def test_a_row_that_swings_is_not_a_pan(cradle):
    tracks = trackfit.track(cradle, origin="0,0")
    assert tracks[0].position == pytest.approx(tracks[0].screen * (1, -1), abs=1e-3)
    assert min(misses(tracks[0], as_pixels(SWING + offset)).max() for offset in range(-88, 89, 44)) < 2


@pytest.mark.parametrize("size", [200 + 200j, 700 + 60j], ids=["large", "wider than the picture"])
def test_a_click_on_something_large_follows_it(tmp_path, size):
    path, sky = arc(30, 200 + 150j, 2 - 2j, 0.12), np.full((*SIZE[::-1], 3), 60, np.uint8)
    body = art.sprite("disc" if size.real == size.imag else "chequers", size, np.random.default_rng(0))
    (track,) = trackfit.track(
        draw(tmp_path / "clip.mp4", 30, lambda n: [(body, path[n])], lambda n: sky), at=click(path), camera="still"
    )
    assert len(track) == 30
    assert scatter(track.screen - as_pixels(path)) < 0.5


def test_a_ball_that_is_long_half_hidden_keeps_its_size(tmp_path):
    ball, other = (art.sprite("disc", 16 + 16j, np.random.default_rng(0), rgb) for rgb in ((0, 45, 105), (110, 0, 180)))
    path, sky = arc(110, 30 + 110j, 3.8 - 2.2j, 0.04), np.full((*SIZE[::-1], 3), 185, np.uint8)
    passing = path + 7j + 0.8 * (np.arange(110) - 75)
    file = draw(tmp_path / "clip.mp4", 110, lambda n: [(ball, path[n]), (other, passing[n])], lambda n: sky)
    (track,) = trackfit.track(file, at=click(path))
    assert track.height == pytest.approx(16, abs=2)
    assert np.median(misses(track, as_pixels(path))) < 0.5


def _shots(file, wakes=False):
    """Three arrows fly in turn, and each stays where it lands. Gives the path of the latest to be shot."""
    arrow, frames = sprite("ship", 24), np.arange(210)
    paths = [arc(36, 40 + 220j, speed - 8j, 0.45)[(frames - 70 * k).clip(0, 35)] for k, speed in enumerate((11, 8, 5))]
    paths[0] = paths[0] - 3j * wakes * (frames - 185).clip(0)
    draw(file, 210, lambda n: [(arrow, path[n]) for path in paths[: n // 70 + 1]])
    return paths[0] if wakes else np.choose(frames // 70, paths)


@pytest.mark.parametrize("is_clicked", [True, False])
def test_shots_that_stay_where_they_land_are_one_object(tmp_path, is_clicked):
    path = _shots(file := tmp_path / "clip.mp4")
    (track,) = trackfit.track(file, at=click(path, 5) if is_clicked else None)
    assert misses(track, as_pixels(path)).max() < 4
    assert np.isin([70 * k + n for k in range(3) for n in range(5, 36)], track.frame).all()


def test_an_object_that_moves_again_is_not_succeeded(tmp_path):
    path = _shots(file := tmp_path / "clip.mp4", wakes=True)
    (track,) = trackfit.track(file, at=click(path, 5))
    assert len(track) == len(path)
    assert misses(track, as_pixels(path)).max() < 4


def test_one_of_a_row_of_bricks_is_told_from_a_ball_that_passes_them(tmp_path):
    places = 40 + 40 * np.arange(8)

    def paint(x):
        image = np.zeros((*SIZE[::-1], 3), np.uint8)
        for centre in [(x, 60), *((place, 160) for place in places.tolist())]:
            cv2.circle(image, centre, 8, (240, 230, 90), cv2.FILLED, cv2.LINE_AA)
        return image

    write_animation(file := tmp_path / "clip.mp4", map(paint, places.tolist()), 30)
    frame = Video(file).frame(0)
    window = frame.around(40 + 60j, 14, 1)
    disc = window._replace(pixels=(window.pixels[..., 0] > 120).astype(np.float32))
    template = Template.of(frame, Silhouette(disc), Pose(40 + 60j))

    def is_everywhere(y):
        seen = [Sighting(n, n / 30, Pose(complex(x, y)), View(), 0.95, 0) for n, x in enumerate(places)]
        return survey._is_everywhere(SimpleNamespace(sightings=seen, template=template), frame, View())

    assert is_everywhere(160) and not is_everywhere(60)


def test_a_trial_starts_where_a_body_has_parted_from_its_neighbour():
    sizes = [21] * 9 + [15, 15] + [21] * 5
    glances = [[Blob(n, 30 + 12 * n + 90j, 30 + 12 * n + 90j, size, np.zeros(3), None)] for n, size in enumerate(sizes)]
    (tracklet,) = link(glances, 480 + 270j)
    assert {start[0].size for start in tracklet.starts} == {21}
    assert tracklet.alone[0].frame == 9
