"""From sightings on the screen to tracks in the world, and a picture of that world."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, starmap

import cv2
import numpy as np

from trackfit.tracking.association.anchor import anchored
from trackfit.tracking.camera.layers import Motion
from trackfit.tracking.camera.perspective import Rectification
from trackfit.tracking.geometry import Points, View
from trackfit.tracking.options import Plane
from trackfit.tracking.passes import Passes, Target
from trackfit.tracks.record import Floats, Scene, Track
from trackfit.video import Pixels, Video

_LONGEST_SCENE_SIDE = 2400
_MOST_SCENE_FRAMES = 12


@dataclass(frozen=True)
class World:
    views: dict[int, View]
    """For each frame, from the pixels of the first frame of its scene to its own."""
    reference: range
    """The frames of the first scene that has an object in it."""
    origin: complex
    scale: float
    plane: Rectification | None = None

    @classmethod
    def of(
        cls,
        passes: Passes,
        targets: Iterable[Target],
        origin: complex | None = None,
        scale: float = 1.0,
        plane: Plane | None = None,
    ) -> World:
        earliest = min(target.sightings[0].frame for target in targets)
        borders = [min(passes.views), *passes.camera.cuts, max(passes.views) + 1]
        reference = next(scene for scene in starmap(range, pairwise(borders)) if earliest in scene)
        if plane is None:
            return cls(
                passes.views, reference, complex(0, passes.video.height - 1) if origin is None else origin, scale
            )
        flat = Rectification(plane)
        return cls(
            passes.views, reference, flat.apply(plane.corners[0] if origin is None else origin), flat.scale, flat
        )

    def pixels(self, positions: Floats, view: View | None = None) -> Floats:
        """Where (n, 2) world positions lie in the reference frame, or in a frame with this view."""
        points = positions @ [self.scale, -1j * self.scale] + self.origin
        points = (view or View()).show(self.plane.undo(points) if self.plane else points)
        return np.column_stack([points.real, points.imag])

    def track(self, name: str, target: Target, times: Floats, game_pixel: int = 1) -> Track:
        numbers = np.array([seen.frame for seen in target.sightings])
        camera = Motion(*np.array([self.views[number] for number in numbers.tolist()], complex).T)
        screen, angle = anchored(target, camera, game_pixel)
        start = int(abs(numbers - target.frame).argmin())
        template = target.template
        height = np.ptp(template.solid.imag) + template.step
        place = self._lengths((screen - camera.shifts) / camera.factors)
        top, bottom = self._lengths(camera.view(start).undo(screen[start] + np.array([-0.5j, 0.5j]) * height))
        return Track(
            name,
            t=times[numbers],
            position=np.column_stack([place.real, -place.imag]),
            frame=numbers,
            angle=None if angle is None else angle[start] - angle,
            screen=np.column_stack([screen.real, screen.imag]).round(4),
            quality=np.round([seen.quality for seen in target.sightings], 3),
            height=float(abs(top - bottom)),
            picture=_picture(target, target.sightings[start].pose.position),
        )

    def _lengths(self, points: Points) -> Points:
        """From pixels of the reference frame to lengths from the origin."""
        return np.asarray(((self.plane.apply(points) if self.plane else points) - self.origin) / self.scale)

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
        numbers = [self.reference.start]

        def novelty(number: int) -> float:
            change = self.views[number].after(self.views[numbers[-1]].inverse())
            moves = [change.show(z) - z for z in (0j, far)]
            return max(max(abs(move.real) / far.real, abs(move.imag) / far.imag) for move in moves)

        known = [number for number in self.reference if number in self.views]
        last = known[-1]
        for number in [*known[::4], last]:
            if novelty(number) > (0.05 if number == last else 0.4):
                numbers.append(number)
        return numbers[:_MOST_SCENE_FRAMES]


def _picture(target: Target, centre: complex) -> Pixels:
    window = target.surroundings
    side, at = round(2.4 * target.template.radius / window.step) + 2, window.from_frame(centre)
    return cv2.getRectSubPix(window.pixels, (side, side), (at.real, at.imag))
