"""A click is followed through whatever happens to the object, and never on to anything else."""

import numpy as np
import pytest

import trackfit
from tests import studio
from tests.tracking.truth import arc, as_pixels, assert_held, backdrop, click, draw, misses, scatter, sprite
from trackfit.video import Video, write_animation

HARDSHIPS = {
    "flashes": ({"flash": True}, 0.4),
    "blur": ({"exposure": 0.012}, 0.3),
    "blended frames": ({"blend": 0.2}, 0.8),
    "a shadow": ({"shadow": True}, 2.0),
    "wings": ({"look": "flapper"}, 0.3),
    "no texture": ({"look": "disc"}, 0.2),
    "five pixels": ({"look": "disc", "sprite": 0.25, "trail": False}, 0.3),
    "jumps": ({"fps": 8, "sprite": 0.6}, 0.3),
    "stutter": ({"stutter": 0.2}, 0.2),
    "tumbling": ({"squash": 0.25}, 1.5),
}


@pytest.mark.parametrize("name", HARDSHIPS)
def test_it_keeps_hold_through(film, name):
    filming, within = HARDSHIPS[name]
    clip = film(studio.bounce(seconds=2), **filming)
    assert_held(trackfit.track(clip.path, at=clip.at())[0], clip, within=within)


def test_it_keeps_hold_in_a_gif(film, tmp_path):
    clip = film(studio.bounce(seconds=1))
    write_animation(tmp_path / "clip.gif", (frame.rgb() for frame in Video(clip.path).frames()), 30)
    assert_held(trackfit.track(tmp_path / "clip.gif", at=clip.at())[0], clip)


@pytest.mark.parametrize(("frame", "aside"), [(0, (0, 0)), (70, (5, -4))])
def test_the_pivot_is_followed_both_ways_wherever_the_click(throw, frame, aside):
    (bird,) = trackfit.track(throw.path, at=(*throw.screen["bird"][frame] + aside, frame))
    assert_held(bird, throw, within=0.25)
    assert np.median(misses(bird, throw.screen["bird"])) < 0.4
    assert np.std(bird.angle - throw.angle["bird"][bird.frame]) < 0.05


def test_twins_that_touch_are_kept_apart(tmp_path):
    ball, steps = sprite("ball", 24), abs(np.arange(41) - 20)
    paths = [228 - 7 * steps + 100j + 2j * steps, 252 + 5 * steps + 100j - 1j * steps]
    file = draw(tmp_path / "clip.mp4", 41, lambda n: [(ball, path[n]) for path in paths])
    for clicked in (paths, paths[:1]):
        for track, path in zip(trackfit.track(file, at=list(map(click, clicked))), clicked, strict=True):
            assert len(track) == 41
            assert misses(track, as_pixels(path)).max() < 0.6


def test_a_hidden_object_has_no_rows_and_is_not_mistaken_for_its_twin(tmp_path):
    bird, wall, path = sprite("bird", 22), sprite("crate", 90), arc(60)
    file = draw(tmp_path / "clip.mp4", 60, lambda n: [(bird, path[n], n / 9), (wall, path[30]), (bird, path[30] + 70j)])
    tracks = trackfit.track(file, at=click(path))
    assert misses(tracks[0], as_pixels(path)).max() < 1.5
    assert set(range(60)) - set(range(20, 41)) <= set(tracks[0].frame) <= set(range(60)) - set(range(25, 36))
    assert any("could not be seen" in note for note in tracks.notes)


def test_it_is_found_again_after_leaving_the_screen(tmp_path):
    bird, path = sprite("bird", 22), arc(70, velocity=5 - 18j, fall=0.52)
    (track,) = trackfit.track(draw(tmp_path / "clip.mp4", 70, lambda n: [(bird, path[n], n / 7)]), at=click(path))
    assert set(np.flatnonzero(path.imag > 12)) <= set(track.frame) <= set(np.flatnonzero(path.imag > -3))
    assert misses(track, as_pixels(path)).max() < 1.5


def test_quality_falls_when_it_is_partly_covered(tmp_path):
    bird, post, path = sprite("bird", 30), sprite("crate", 12), arc(40)
    file = draw(tmp_path / "clip.mp4", 40, lambda n: [(bird, path[n]), (post, path[25])])
    (track,) = trackfit.track(file, at=click(path))
    assert track.quality[track.frame == 25] < np.median(track.quality) - 0.08


@pytest.mark.parametrize("frame", [5, 40])
def test_a_track_goes_on_after_a_cut(tmp_path, frame):
    bird, scenes = sprite("bird", 22), [backdrop("hills"), backdrop("stars")]
    path = np.append(arc(30), arc(20, 400 + 200j, -7 - 8j))
    file = draw(tmp_path / "clip.mp4", 50, lambda n: [(bird, path[n])], lambda n: scenes[n >= 30])
    tracks = trackfit.track(file, at=click(path, frame))
    assert len(tracks[0]) == 50
    assert misses(tracks[0], as_pixels(path)).max() < 1
    assert any("scene changes at frame 30" in note for note in tracks.notes)


def test_a_flame_that_was_clicked_with_it_is_shed(tmp_path):
    ship, flame, path = sprite("lander", 30), sprite("flame", 50), arc(60, 60 + 80j, 6 - 1j, 0.1)
    angles, night = np.arange(60) / 25, backdrop("stars")

    def stamps(n):
        return [(flame, path[n] - 36 * np.exp(-1j * angles[n]), angles[n])] * (n < 25) + [(ship, path[n], angles[n])]

    (track,) = trackfit.track(draw(tmp_path / "clip.mp4", 60, stamps, lambda n: night), at=click(path, 10))
    assert len(track) == 60
    assert misses(track, as_pixels(path)).max() < 2


def test_an_object_that_shrinks_into_the_distance_is_held(tmp_path):
    bird, path = sprite("bird", 44), arc(60)
    file = draw(tmp_path / "clip.mp4", 60, lambda n: [(bird, path[n], 0, 0.99**n)])
    (track,) = trackfit.track(file, at=click(path))
    assert len(track) == 60
    assert scatter(track.screen - as_pixels(path)) < 0.8


def test_the_pointer_passing_over_it_does_not_shift_it(tmp_path):
    bird, pointer, path = sprite("bird", 30), sprite("cursor", 26), arc(50)
    file = draw(
        tmp_path / "clip.mp4", 50, lambda n: [(bird, path[n], n / 12), (pointer, path[n] + 2.5 * (n - 22) - 9j)]
    )
    (track,) = trackfit.track(file, at=click(path))
    assert len(track) >= 48
    assert misses(track, as_pixels(path)).max() < 0.8


def test_a_click_on_an_object_that_lies_on_a_line_finds_it(tmp_path):
    puck, ice = sprite("puck", 40), backdrop("ice")
    ice[130:136] = (200, 60, 70)
    file = draw(tmp_path / "clip.mp4", 10, lambda n: [(puck, 200 + 133j)], lambda n: ice)
    (track,) = trackfit.track(file, at=(205, 128))
    assert track.screen == pytest.approx(np.tile((200, 133), (10, 1)), abs=1.5)


def test_a_body_that_is_outlined_in_part_is_found_after_a_repeated_frame(film):
    clip = film(studio.car(11), 11, size=(960, 540), sprite=1, stutter=0.1, camera="pan")
    assert_held(trackfit.track(clip.path, at=clip.at())[0], clip, within=0.7)


def test_it_is_kept_when_it_swerves_next_to_an_idle_twin(tmp_path):
    ball, steps = sprite("ball", 30), np.arange(40)
    path = 40 + 150j + 9 * np.minimum(steps, 20) - 14j * (steps > 20) + 5 * (steps - 20).clip(0) * (-1 - 1j)
    file = draw(tmp_path / "clip.mp4", 40, lambda n: [(ball, path[21] + 27), (ball, path[n])])
    (track,) = trackfit.track(file, at=click(path))
    assert len(track) == 40
    assert misses(track, as_pixels(path)).max() < 1


def test_a_body_that_has_turned_right_round_is_not_its_mirror_image(film):
    clip = film(studio.car(118), 118, size=(960, 540), sprite=1, stutter=0.1)
    assert_held(trackfit.track(clip.path)[0], clip, within=0.7)
