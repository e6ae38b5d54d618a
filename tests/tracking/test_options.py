"""Ranges, calibration, the overlay, and what is said about bad input."""

import cv2
import numpy as np
import pytest

import trackfit
from tests.tracking.truth import arc, as_pixels, click, draw, misses, sprite
from trackfit.errors import InputError, UsageError
from trackfit.video import Video

PATH = arc(60)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    bird = sprite("bird", 24)
    return draw(tmp_path_factory.mktemp("arc") / "arc.mp4", len(PATH), lambda n: [(bird, PATH[n], n / 10)])


@pytest.mark.parametrize("part", [{"frames": "15:30"}, {"time": "0.5:1"}, {"frames": "15:", "time": ":1"}])
def test_a_range_includes_both_ends(clip, part):
    (track,) = trackfit.track(clip, at=click(PATH, 20), **part)
    assert track.frame.tolist() == list(range(15, 31))
    assert track.t == pytest.approx(track.frame / 30)
    assert misses(track, as_pixels(PATH)).max() < 0.5


def test_fps_replaces_the_clock(clip):
    (track,) = trackfit.track(clip, at=click(PATH), fps=240, time=":0.1")
    assert track.t == pytest.approx(np.arange(25) / 240)


@pytest.mark.parametrize("calibration", [{"scale": 20}, {"ruler": "10,10,40,50=250cm"}])
def test_lengths_are_in_metres_from_the_origin_with_y_up(clip, calibration):
    tracks = trackfit.track(clip, at={"bird": click(PATH)}, origin="40,220", **calibration)
    assert (tracks.length_unit, tracks[0].name) == ("m", "bird")
    assert tracks[0].position == pytest.approx(as_pixels((PATH - PATH[0]).conj() / 20), abs=0.025)


def test_the_overlay_rings_the_object(clip, tmp_path):
    trackfit.track(clip, at=click(PATH), frames="0:39", overlay=tmp_path / "seen.mp4")
    overlay = Video(tmp_path / "seen.mp4")
    drawn = abs(overlay.picture(30).astype(int) - Video(clip).picture(30)).sum(axis=2) > 60
    ring = PATH[30] + 16.5 * np.exp(1j * np.arange(0, 6.2, 0.2))
    assert len(overlay) == 40
    assert drawn[ring.imag.round().astype(int), ring.real.round().astype(int)].mean() > 0.7


def test_a_cut_off_recording_says_where_it_ended(clip, tmp_path):
    data = clip.read_bytes()
    (tmp_path / "cut.mp4").write_bytes(data[: len(data) * 3 // 4])
    tracks = trackfit.track(tmp_path / "cut.mp4", at=click(PATH))
    assert 15 < len(tracks[0]) < 55
    assert misses(tracks[0], as_pixels(PATH)).max() < 1
    assert any("cut off: it ends at frame" in note for note in tracks.notes)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"at": "500,10"}, InputError, "outside the picture, which is 480 x 270"),
        ({"at": "40,220@99"}, InputError, "frames in use are 0 to 59"),
        ({"at": "400,30"}, InputError, "no object stands out"),
        ({"at": ["40,220", "42,221"]}, InputError, "already follows"),
        ({"frames": "70:80"}, InputError, "has frames 0 to 59"),
        ({"time": "5:6"}, InputError, "holds none of them"),
        ({"at": "here"}, UsageError, "is not a point"),
        ({"scale": -1}, UsageError, "is not a scale"),
        ({"ruler": "0,0,9,9=2au"}, UsageError, "known ones are"),
        ({"ruler": "0,0,9,9=2m", "scale": 3}, UsageError, "only one of them"),
        ({"overlay": "seen.txt"}, UsageError, r"\.mp4 or \.gif"),
    ],
)
def test_bad_input_gets_a_clear_message(clip, options, error, message):
    with pytest.raises(error, match=message):
        trackfit.track(clip, **options)


@pytest.mark.parametrize(
    ("order", "size"), [((0, 1, 2, 3), "4x2m"), ((3, 2, 1, 0), "400x200 cm"), ((1, 2, 3, 0), "2x4")]
)
def test_a_plane_removes_perspective_in_whatever_order_its_corners_come(tmp_path, order, size):
    corners = np.array([[40, 250], [440, 220], [430, 60], [50, 15]], np.float32)
    to_screen = cv2.getPerspectiveTransform(np.array([[0, 0], [4, 0], [4, 2], [0, 2]], np.float32), corners)
    truth = as_pixels(arc(40, 0.2 + 0.2j, 0.09 + 0.15j, -0.0075))
    path, ball = cv2.perspectiveTransform(truth[None], to_screen)[0] @ [1, 1j], sprite("disc", 14)
    file = draw(tmp_path / "clip.mp4", 40, lambda n: [(ball, path[n])])
    plane = ",".join(f"{value:g}" for value in corners[list(order)].ravel()) + f"={size}"
    tracks = trackfit.track(file, at=click(path), plane=plane)
    assert tracks.length_unit == "m"
    assert tracks[0].position == pytest.approx(truth, abs=0.01)
