"""Compare tracks with what the studio drew, and draw small clips whose every frame a test decides."""

import numpy as np

from tests.studio import art
from tests.studio.painter import stamp
from trackfit.video import write_animation

SIZE = (480, 270)


def misses(track, truth):
    """For each row, the distance on the screen from (frames, 2) true pixels."""
    return np.hypot(*(track.screen - truth[track.frame]).T)


def scatter(errors):
    """The RMS about the mean: where on a sprite its centre lies is a convention."""
    return np.sqrt(errors.var(axis=0).sum())


def assert_held(track, clip, name=None, *, within=0.3, share=0.99):
    """No row is off the object, nearly every frame has one, and the scatter on the screen is small."""
    truth = clip.screen[name or clip.scene.actor.name]
    assert misses(track, truth).max() < max(0.6 * clip.scene.actor.radius * clip.scale, 2)
    assert len(track) >= share * len(truth)
    assert scatter(track.screen - truth[track.frame]) < within


def world_error(track, clip):
    return scatter(track.position - clip.scale * clip.world[clip.scene.actor.name][track.frame])


def sprite(look, width, hue=0.0):
    return art.sprite(look, width * (1 + 1j), np.random.default_rng(0), art.colour(hue))


def backdrop(kind, seed=0):
    return art.backdrop(kind, *SIZE, np.random.default_rng(seed))


def arc(count, start=40 + 220j, velocity=6.5 - 9.5j, fall=0.3):
    """The pixels of a throw, as complex numbers."""
    steps = np.arange(count)
    return start + velocity * steps + 0.5j * fall * steps**2


def as_pixels(path):
    return np.column_stack([path.real, path.imag])


def click(path, frame=0):
    return path[frame].real, path[frame].imag, frame


def draw(file, count, stamps, behind=None):
    """Write a clip at 30 fps. `stamps(n)` lists (sprite, pixel[, angle[, zoom]]), and `behind(n)` gives a backdrop."""
    hills = backdrop("hills")

    def paint(number):
        image = (behind(number) if behind else hills).copy()
        for one in stamps(number):
            stamp(image, *one)
        return image

    write_animation(file, map(paint, range(count)), 30)
    return file
