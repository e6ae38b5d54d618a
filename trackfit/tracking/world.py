"""From sightings on the screen to tracks in the world, and a picture of that world."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackfit.tracking.layers import View
from trackfit.tracking.look import Look
from trackfit.tracking.options import Plane
from trackfit.tracking.perspective import Rectification
from trackfit.tracking.pivot import smoothest_offset, snapped_offset
from trackfit.tracking.sweep import Sweep, Trail
from trackfit.tracks.record import Floats, Scene, Track
from trackfit.video import Video

_NO_TURN = 0.15
_LONGEST_SCENE_SIDE = 2400
_MOST_SCENE_FRAMES = 12


@dataclass(frozen=True)
class World:
    views: dict[int, View]
    """For each frame, from the pixels of the reference frame to its own."""
    reference: int
    origin: complex
    scale: float
    plane: Rectification | None = None

    @classmethod
    def of(cls, sweep: Sweep, origin: complex | None = None, scale: float = 1.0, plane: Plane | None = None) -> World:
        """The world of the first frame of the range, or of the first that no cut separates from the objects."""
        earliest = min(sweep.views)
        reference = earliest + 1 if earliest + 1 in sweep.cuts else earliest
        to_reference = sweep.views[reference].inverse()
        views = {number: view.after(to_reference) for number, view in sweep.views.items() if number >= reference}
        if plane:
            flat = Rectification(plane)
            return cls(views, reference, flat.apply(plane.corners[0] if origin is None else origin), flat.scale, flat)
        return cls(views, reference, complex(0, sweep.video.height - 1) if origin is None else origin, scale)

    def pixels(self, positions: Floats, view: View | None = None) -> Floats:
        """Where (n, 2) world positions lie in the reference frame, or in a frame with this view."""
        points = positions @ [self.scale, -1j * self.scale] + self.origin
        points = (view or View()).show_all(self.plane.undo(points) if self.plane else points)
        return np.column_stack([points.real, points.imag])

    def track(self, name: str, trail: Trail, times: Floats) -> Track:
        assert trail.wardrobe and trail.silhouette
        look = trail.look
        numbers = np.array([seen.frame for seen in trail.sightings])
        screen, angle, size = (
            np.array(column) for column in zip(*(seen.pose for seen in trail.sightings), strict=True)
        )
        zoom, shift = (np.array(column) for column in zip(*(self.views[n] for n in numbers.tolist()), strict=True))
        quality = np.array([seen.quality for seen in trail.sightings])
        if trail.silhouette.marker and np.ptp(angle) < _NO_TURN:
            # Every point of a body that does not turn moves alike, so the user's own mark is kept.
            screen = screen + (trail.silhouette.marker - screen[numbers == trail.frame]) * size
        elif look.turns:
            turns = size * np.exp(1j * angle)
            screen = screen + trail.wardrobe.centre() * turns
            clean = quality >= 0.9 * np.median(quality)
            offset = snapped_offset(screen[clean], turns[clean], look.radius)
            if offset is None:
                path, arms = ((screen - shift) / zoom)[clean], (turns / zoom)[clean]
                offset = smoothest_offset(times[numbers][clean], path, arms, look.radius)
            screen = screen + offset * turns
        place = (screen - shift) / zoom
        place = ((self.plane.apply(place) if self.plane else place) - self.origin) / self.scale
        return Track(
            name,
            t=times[numbers],
            position=np.column_stack([place.real, -place.imag]),
            frame=numbers,
            angle=-angle if _is_real_turning(look, angle) else None,
            screen=np.column_stack([screen.real, screen.imag]).round(4),
            quality=quality.round(3),
        )

    def scene(self, video: Video) -> Scene:
        """The reference frame, widened with other frames where the camera has moved."""
        far = complex(video.width, video.height)
        numbers = self._scene_frames(far)
        ends = np.array([self.views[number].undo(z) for number in numbers for z in (0j, far)])
        corner = complex(ends.real.min(), ends.imag.min())
        size = complex(ends.real.max(), ends.imag.max()) - corner
        shrink = min(_LONGEST_SCENE_SIDE / max(size.real, size.imag), 1.0)
        to_picture = View(shrink, -corner * shrink)
        image = np.full((max(round(size.imag * shrink), 1), max(round(size.real * shrink), 1), 3), 128, np.uint8)
        for number in reversed(numbers):
            placed = to_picture.after(self.views[number].inverse())
            step = 2 ** max(int(-np.log2(placed.zoom)), 0)
            pixels = video.frame(number).rgb(step)
            if len(numbers) == 1 and shrink == 1:
                image = pixels
            else:
                matrix = placed.after(View.of_step(step)).matrix()
                cv2.warpAffine(pixels, matrix, image.shape[1::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
        if self.plane:
            image, to_picture = self.plane.picture(image, to_picture)
            shrink = to_picture.zoom
        origin = to_picture.show(self.origin)
        return Scene(image, (origin.real, origin.imag), self.scale * shrink)

    def _scene_frames(self, far: complex) -> list[int]:
        """The reference frame, and then each frame that shows much that the one before it did not."""
        numbers = [self.reference]

        def novelty(number: int) -> float:
            change = self.views[number].after(self.views[numbers[-1]].inverse())
            moves = [change.move(z) for z in (0j, far)]
            return max(max(abs(move.real) / far.real, abs(move.imag) / far.imag) for move in moves)

        last = max(self.views)
        for number in [*sorted(self.views)[::4], last]:
            if novelty(number) > (0.05 if number == last else 0.4):
                numbers.append(number)
        return numbers[:_MOST_SCENE_FRAMES]


def _is_real_turning(look: Look, angle: Floats) -> bool:
    """Whether the angle means something. The stair steps and the dither of a plain disc give it a faint false one."""
    if look.turn_share > 0.05 or not look.turns:
        return look.turns
    if len(angle) <= 5 or np.ptp(angle) <= 0.5:
        return False
    allowed_jitter = 0.6 if look.turn_share > 0.025 else 0.2
    return bool(np.median(abs(np.diff(angle, 2))) < allowed_jitter * abs(np.diff(angle)).mean())
