"""The part of the world that a picture shows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from trackfit.physics.run import Field
from trackfit.tracks.record import Floats, Scene

_FLATTEST, _TALLEST = 0.45, 0.72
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


def view_of(paths: Iterable[Floats], fields: Sequence[Field], scene: Scene | None) -> View:
    """A view of pleasant shape round these (n, 2) paths and the fields near them, within the scene if it can be."""
    points = np.concatenate([on_a_plane(path) for path in paths])
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    travel = float(max(high - low)) or 1.0
    path_low, path_high, middle = low, high, (low + high) / 2
    for field in fields:
        # A centre far beyond the path would shrink the path to a dot.
        for reach in (0.0, field.rock or 0.0, field.radius or 0.0):
            if np.hypot(*(field.centre - middle)) + reach < 2 * travel:
                low, high = (
                    np.minimum(low, np.subtract(field.centre, reach)),
                    np.maximum(high, np.add(field.centre, reach)),
                )
    size = high - low + 0.12 * max(*(high - low), travel)
    if scene:
        scene_low, scene_high = _corners(scene)
        # Show enough of the picture for it to be recognised, and go beyond it only where the path does.
        room_low, room_high = (
            np.minimum(scene_low, path_low - travel / 50),
            np.maximum(scene_high, path_high + travel / 50),
        )
        size = np.minimum(np.maximum(1.1 * size, 0.5 * (scene_high - scene_low)), room_high - room_low)
        size = np.where(size > 0.75 * (room_high - room_low), room_high - room_low, size)
    size = np.maximum(size, [size[1] / _TALLEST, size[0] * _FLATTEST])
    corner = (low + high - size) / 2
    if scene:
        corner = np.clip(corner, np.maximum(room_low, path_high - size), np.minimum(room_high - size, path_low))
        corner = np.where(size < room_high - room_low, corner, (room_low + room_high - size) / 2)
    return View(*corner.tolist(), *size.tolist())


def is_dark(picture: Image.Image) -> bool:
    return bool(np.median(np.asarray(picture.reduce(8).convert("L"))) < 120)


def on_a_plane(path: Floats) -> Floats:
    """The path with zeros for a coordinate that it lacks."""
    return np.where(np.isnan(path).all(axis=0) & ~np.isnan(path).all(axis=1, keepdims=True), 0.0, path)


def _corners(scene: Scene) -> tuple[Floats, Floats]:
    """The world coordinates of the scene's bottom left and top right."""
    (height, width), (x, y) = scene.image.shape[:2], scene.origin
    return np.array([-0.5 - x, y - height + 0.5]) / scene.scale, np.array([width - 0.5 - x, y + 0.5]) / scene.scale
