"""The studio is the truth for every other test, so it is checked against closed forms."""

import av
import numpy as np
import pytest

from tests import studio


@pytest.mark.parametrize(
    ("integrator", "falls"),
    [("semi_implicit_euler", [1, 3, 6, 10]), ("explicit_euler", [0, 1, 3, 6]), ("average_velocity", [0.5, 2, 4.5, 8])],
)
def test_a_drop_follows_its_integrator(integrator, falls):
    path = studio.bounce(speed=0, gravity=10, tick=10, integrator=integrator).actor.path
    assert (path[0] - path[1:5]).imag * 10 == pytest.approx(falls)


def test_an_elastic_hit_on_a_heavy_puck_returns_nine_elevenths():
    scene = studio.collision(mass_ratio=10, restitution=1, offset=0, other_speed=0)
    steps = np.diff(scene.actor.path.real)
    assert steps[-1] / steps[0] == pytest.approx(-9 / 11)


def test_an_inverse_square_orbit_keeps_its_energy():
    scene = studio.satellite(integrator="continuous")
    path, strength = scene.actor.path, scene.actor.terms[0].parameters["strength"]
    energy = abs(np.gradient(path) * scene.rate) ** 2 / 2 - strength / abs(path)
    assert energy[1:-1] == pytest.approx(energy[1], rel=1e-3)


@pytest.mark.parametrize("name", studio.SCENES)
def test_a_seed_decides_the_recording(name):
    first, again, other = (studio.record(studio.SCENES[name](seed), seed, stutter=0.1)[0] for seed in (1, 1, 2))
    assert np.array_equal(first.position, again.position)
    assert not np.array_equal(first.position[:50], other.position[:50])


@pytest.mark.parametrize("camera", ["still", "zoom"])
def test_the_sprite_is_drawn_where_the_clip_says(tmp_path, camera):
    scene = studio.satellite(seconds=1)
    clip = studio.film(scene, tmp_path / "clip.mp4", camera=camera, look="disc", hue=1 / 3, trail=False, crf=5)
    with av.open(str(clip.path)) as container:
        for frame, truth in zip(container.decode(video=0), clip.screen["ship"], strict=True):
            red, green, _ = frame.to_ndarray(format="rgb24").astype(float).transpose(2, 0, 1)
            rows, columns = np.nonzero(green - red > 90)
            assert (columns.mean(), rows.mean()) == pytest.approx(truth, abs=0.6)
