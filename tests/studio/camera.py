"""Film a scene: frame it, move the camera, and encode the pictures."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from tests.studio.painter import Painter, Style, View
from tests.studio.recorder import shown_times
from tests.studio.scene import Scene

_TIMING = ("stutter", "jitter", "lag")


@dataclass(frozen=True, eq=False)
class Clip:
    """A video and the truth about it. Tracked with `scale` and `origin`, it gives the scene's own coordinates."""

    path: Path
    scene: Scene
    size: tuple
    scale: float
    origin: tuple
    times: np.ndarray
    """The game's time in each frame."""
    screen: dict
    """For each actor's name, (frames, 2) pixels."""
    world: dict
    angle: dict
    ruler: str | None
    """As for --ruler."""

    def at(self, frame=0):
        """A click on each actor, as for --at."""
        return [f"{name}={xy[frame, 0]:.0f},{xy[frame, 1]:.0f}@{frame}" for name, xy in self.screen.items()]


def _home_view(scene, size, scale, margin):
    """A view of everything that matters, with world (0, 0) on a whole pixel."""
    points = [actor.path + actor.radius * corner for actor in scene.actors for corner in (-2 - 2j, 2 + 2j)]
    for prop in scene.props:
        reach = np.array([-0.5, 0.5]) * prop.size
        points.append(prop.centre + reach if prop.size else [complex(scene.actor.path[0].real, prop.centre.imag)])
    points = np.concatenate(points)
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    if scene.scrolls:
        low, high = (-8 - 2j, 10 + 9j) if scene.name == "platformer" else (-6 - 1j, 14 + 12j)
    scale = scale or min(size[0] / (high - low).real, size[1] / (high - low).imag) / margin
    return View(complex(np.round(complex(*size) / 2 - scale * np.conj(low + high) / 2)), scale)


def _views(scene, times, size, home, camera):
    if camera == "still":
        return [home] * len(times)
    path = scene.actor.path
    if camera == "scroll":
        travel = path.real - path[0].real
    elif camera == "follow":
        travel = np.array(list(accumulate(path.real - path[0].real, lambda at, x: np.clip(at, x - 2.5, x + 2.5))))
    else:
        smooth = gaussian_filter1d(path, 0.4 * scene.rate, mode="nearest")
        travel = 0.45 * (smooth - smooth[0])
    travel = np.interp(times, np.arange(len(path)) / scene.rate, travel)
    zooms = 1 + 0.25 * (camera == "zoom") * np.sin(0.6 * times) ** 2
    middle = complex(*size) / 2
    origins = middle + zooms * (home.origin - home.scale * np.conj(travel) - middle)
    return [View(origin, home.scale * zoom) for origin, zoom in zip(origins, zooms, strict=True)]


def _encode(path, pictures, size, fps, crf, preset):
    with av.open(str(path), "w") as container:
        options = {"crf": str(crf), "preset": preset}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def film(
    scene,
    path,
    seed=None,
    *,
    size=(640, 360),
    fps=30,
    scale=None,
    camera=None,
    crf=23,
    preset="veryfast",
    pixel=1,
    **more,
):
    """Write the scene as H.264. A seed varies the art; `more` is for `Style` and `shown_times`.

    `camera` is "still", "pan", "zoom" (which pans too), "scroll" or "follow" (which scrolls once the object leaves
    the middle). `scale` is in pixels per metre. With `pixel`, the game has whole pixels that many times as large.
    """
    times = shown_times(scene, seed or 0, fps=fps, **{name: more.pop(name) for name in _TIMING if name in more})
    drawn = size[0] // pixel, size[1] // pixel
    home = _home_view(scene, drawn, scale and scale / pixel, margin=1.12)
    views = _views(scene, times, drawn, home, camera or ("scroll" if scene.scrolls else "still"))
    if pixel > 1:
        views, more = [View(np.round(view.origin), view.scale) for view in views], more | {"snap": True}
    painter = Painter(scene, drawn, home, Style.drawn(seed, **more), seed)
    pictures = map(painter.paint, times, views, strict=False)
    _encode(
        path, (cv2.resize(one, size, interpolation=cv2.INTER_NEAREST_EXACT) for one in pictures), size, fps, crf, preset
    )
    middle = (pixel - 1) / 2 * (1 + 1j)
    home = View(home.origin * pixel + middle, home.scale * pixel)

    screen, world, angle = {}, {}, {}
    for actor in scene.actors:
        positions, angle[actor.name] = scene.state(actor, times)
        pixels = np.array(list(map(painter.pixel, views, positions, strict=False))) * pixel + middle
        screen[actor.name] = np.column_stack([pixels.real, pixels.imag])
        world[actor.name] = np.column_stack([positions.real, positions.imag])
    ruler = None
    if scene.ruler:
        ends = ",".join(f"{round(end.real, 1):g},{round(end.imag, 1):g}" for end in map(home.pixel, scene.ruler))
        ruler = f"{ends}={abs(scene.ruler[1] - scene.ruler[0]):.6g}m"
    origin = home.origin.real, home.origin.imag
    return Clip(Path(path), scene, size, home.scale, origin, times, screen, world, angle, ruler)
