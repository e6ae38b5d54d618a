"""The part of the world that a picture shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from trackfit.physics.plots import Field, Mark
from trackfit.tracks.record import Floats, Scene

_PLEASANT, _BEARABLE = (0.45, 0.72), (0.22, 1.1)
_BEYOND_THE_SCENE = "#e4e7eb"


@dataclass(frozen=True)
class View:
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    def picture(self, scene: Scene, width: int) -> Image.Image:
        """This part of the scene, `width` pixels wide."""
        whole, (low, high) = Image.fromarray(scene.image), _corners(scene)
        zoom = width / self.width
        picture = Image.new("RGB", (width, round(self.height * zoom)), _BEYOND_THE_SCENE)
        # The scene's edges in the new picture's pixels, and then the part of that which is in view.
        start = np.array([low[0] - self.left, self.top - high[1]]) * zoom
        end = start + (high - low) * zoom
        first, last = (np.clip(np.round(corner), 0, picture.size).astype(int) for corner in (start, end))
        if (last > first).all():
            box = np.clip((np.array([first, last]) - start) / (end - start), 0, 1) * whole.size
            part = whole.resize((last - first).tolist(), Image.Resampling.BILINEAR, tuple(box.ravel()))
            picture.paste(part, tuple(first))
        return picture


def view_of(paths: Iterable[Floats], fields: Sequence[Field], scene: Scene | None, marks: Sequence[Mark] = ()) -> View:
    """A pleasant view round these (n, 2) paths and the centres and points near them, in the scene if it can be."""
    points = np.concatenate([on_a_plane(path) for path in paths])
    path_low, path_high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    travel = float(max(path_high - path_low)) or 1.0
    # A centre far beyond the path would shrink the path to a dot.
    fields = [*fields, *(Field((z.real, z.imag)) for mark in marks if mark.style == "point" for z in mark.points)]
    corners = [
        np.add(field.centre, side * reach)
        for field in fields
        for reach in (0.0, field.rock or 0.0, field.radius or 0.0)
        for side in (-1, 1)
        if np.hypot(*(field.centre - (path_low + path_high) / 2)) + reach < 2 * travel
    ]
    low, high = np.min([path_low, *corners], axis=0), np.max([path_high, *corners], axis=0)
    size = _shaped(high - low + 0.12 * max(*(high - low), travel), _PLEASANT)
    if not scene:
        return View(*((low + high - size) / 2).tolist(), *size.tolist())

    # Show enough of the picture for it to be recognised, and go beyond it only where the path does.
    scene_low, scene_high = _corners(scene)
    room_low, room_high = np.minimum(scene_low, path_low), np.maximum(scene_high, path_high)
    room = room_high - room_low
    size = _shaped(np.maximum(1.1 * size, 0.5 * (scene_high - scene_low)), _PLEASANT)
    size = _shaped(np.where(size > 0.75 * room, room, size), _BEARABLE)
    corner = np.clip(
        (low + high - size) / 2, np.maximum(room_low, path_high - size), np.minimum(room_high - size, path_low)
    )
    return View(*np.where(size < room, corner, (room_low + room_high - size) / 2).tolist(), *size.tolist())


def _shaped(size: Floats, shapes: tuple[float, float]) -> Floats:
    """The size, widened or heightened until its height over its width is in this range."""
    return np.maximum(size, [size[1] / shapes[1], size[0] * shapes[0]])


def is_dark(picture: Image.Image) -> bool:
    return bool(np.median(np.asarray(picture.reduce(8).convert("L"))) < 120)


def on_a_plane(path: Floats) -> Floats:
    """The path with zeros for a coordinate that it lacks."""
    return np.where(np.isnan(path).all(axis=0) & ~np.isnan(path).all(axis=1, keepdims=True), 0.0, path)


def _corners(scene: Scene) -> tuple[Floats, Floats]:
    """The world coordinates of the scene's bottom left and top right."""
    (height, width), (x, y) = scene.image.shape[:2], scene.origin
    return np.array([-0.5 - x, y - height + 0.5]) / scene.scale, np.array([width - 0.5 - x, y + 0.5]) / scene.scale
