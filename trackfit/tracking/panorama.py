"""One picture of a scene, widened with other frames where the camera has moved."""

import cv2
import numpy as np

from trackfit.tracking.camera.motion import Moment
from trackfit.tracking.geometry import View, as_pairs, step_for
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 2400
_LONGEST_TILE_SIDE = 1000
_MOST_TILES = 16


class Panorama:
    """Keeps a small copy of each frame that shows much that the one before it did not."""

    def __init__(self) -> None:
        self._tiles: dict[int, tuple[int, Pixels]] = {}
        self._kept: Moment | None = None
        self._view, self._shot = View(), -1

    def watch(self, now: Moment) -> None:
        if now.shot != self._shot:
            self.finish()
            self._view, self._shot = now.view, now.shot
        self._kept = now
        if now.view != self._view:
            self._keep(now, 0.4)

    def finish(self) -> None:
        """Take in the end of a scene."""
        if self._kept:
            self._keep(self._kept, 0.05)

    def _keep(self, now: Moment, least_novelty: float) -> None:
        frame, change = now.frame, now.view.since(self._view)
        moves = [change.show(z) - z for z in (0j, complex(frame.width, frame.height))]
        novelty = max(max(abs(move.real) / frame.width, abs(move.imag) / frame.height) for move in moves)
        if novelty > least_novelty and len(self._tiles) < _MOST_TILES:
            step = step_for(max(frame.width, frame.height), _LONGEST_TILE_SIDE)
            self._tiles[frame.number], self._view = (step, frame.rgb(step)), now.view

    def picture(self, first: Frame, scene: range, views: dict[int, View]) -> tuple[Pixels, View]:
        """The scene that starts with this frame, in RGB, and the map from that frame's pixels to the picture's."""
        far = complex(first.width, first.height)
        numbers = [number for number in self._tiles if number in scene and views[number] != View()]
        ends = np.array([views[number].undo(z) for number in (first.number, *numbers) for z in (0j, far)])
        corner = complex(ends.real.min(), ends.imag.min())
        size = complex(ends.real.max(), ends.imag.max()) - corner
        shrink = min(_LONGEST_SIDE / max(size.real, size.imag), 1.0)
        to_picture = View(shrink, -corner * shrink)
        if not numbers and shrink == 1:
            return first.rgb(), to_picture
        step = 2 ** int(-np.log2(shrink))
        tiles = self._tiles | {first.number: (step, first.rgb(step))}
        image = np.full((max(round(size.imag * shrink), 1), max(round(size.real * shrink), 1), 3), 128, np.uint8)
        for number in (*reversed(numbers), first.number):
            step, pixels = tiles[number]
            _paste(pixels, to_picture.after(views[number].inverse()).after(View.of_step(step)), image)
        return image, to_picture


def _paste(tile: Pixels, to_image: View, image: Pixels) -> None:
    height, width = tile.shape[:2]
    corners = to_image.show(np.array([0, width, 1j * height, width + 1j * height]))
    left, top, across, down = cv2.boundingRect(as_pairs(corners))
    part = image[max(top, 0) : max(top + down, 0), max(left, 0) : max(left + across, 0)]
    if part.size:
        matrix = View(1, -complex(max(left, 0), max(top, 0))).after(to_image).matrix()
        cv2.warpAffine(tile, matrix, part.shape[1::-1], part, borderMode=cv2.BORDER_TRANSPARENT)
