"""A scene as a screen recorder and a tracker would give it, without the cost of a video."""

import numpy as np
from scipy.signal import lfilter

from trackfit.tracks.record import Track, Tracks


def shown_times(scene, seed=0, *, fps=60.0, stutter=0.0, jitter=0.0, lag=0.0):
    """The game's time in each frame; the file's own time is frame / fps.

    `stutter` is the share of frames that repeat the one before, `jitter` the scatter in seconds of the moment of
    capture, and `lag` the share of frames in which the game loses a tick for good.
    """
    random = np.random.default_rng([seed, 1])
    count = int(scene.seconds * fps / (1 - min(lag * fps / scene.constants.tick, 0.9))) + 2
    lost = np.cumsum(random.random(count) < lag) / scene.constants.tick
    times = np.arange(count) / fps - lost + jitter * random.standard_normal(count)
    if scene.tick_hz:
        times = np.floor(times * scene.tick_hz + random.uniform(0.3, 0.7)) / scene.tick_hz
    times[random.random(count) < stutter] = 0
    times[0] = 0
    times = np.maximum.accumulate(times)
    return times[times <= scene.seconds + 1e-9]


def record(scene, seed=0, *, noise=0.05, correlation=0.5, snap=False, gaps=0.0, outliers=0.0, scale=None, **timing):
    """The scene's tracks, in metres. `timing` is for `shown_times`.

    `noise` is in pixels, with this `correlation` from one picture to the next, and `snap` draws sprites on whole
    pixels. `gaps` and `outliers` are the shares of rows that are missing, and that are several pixels wrong.
    `scale` is in pixels per metre; by default the first object is 24 px wide.
    """
    random = np.random.default_rng([seed, 2])
    scale = scale or 12 / scene.actor.radius
    times = shown_times(scene, seed, **timing)
    frames = np.arange(len(times))
    picture = np.unique(times, return_inverse=True)[1]

    def errors():
        """Of unit size. A repeated picture is measured nearly the same again."""
        fresh = random.standard_normal(len(times)) * np.sqrt(1 - correlation**2)
        return 0.98 * lfilter([1], [1, -correlation], fresh)[picture] + 0.2 * random.standard_normal(len(times))

    tracks = []
    for actor in scene.actors:
        path, angle = scene.state(actor, times)
        pixels = np.column_stack([path.real, path.imag]) * scale
        if snap:
            grid = random.random(2)
            pixels = np.round(pixels + grid) - grid
        pixels += noise * np.column_stack([errors(), errors()])
        pixels += (random.random((len(times), 1)) < outliers) * random.normal(0, 8, pixels.shape)
        track = Track(
            actor.name, frames / timing.get("fps", 60.0), pixels / scale, frames, angle + noise / 12 * errors()
        )
        tracks.append(track.rows(random.random(len(times)) >= gaps))
    return Tracks(tuple(tracks), "m", source=scene.name)
