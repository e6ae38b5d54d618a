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
from trackfit.video import Pixels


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

    def scene(self, passes: Passes) -> Scene:
        image, to_picture = passes.panorama.picture(
            passes.video.frame(self.reference.start), self.reference, self.views
        )
        if self.plane:
            image, to_picture = self.plane.picture(image, to_picture)
        origin = to_picture.show(self.origin)
        return Scene(image, (origin.real, origin.imag), self.scale * to_picture.zoom)


def _picture(target: Target, centre: complex) -> Pixels:
    window = target.surroundings
    side, at = round(2.4 * target.template.radius / window.step) + 2, window.from_frame(centre)
    return cv2.getRectSubPix(window.pixels, (side, side), (at.real, at.imag))
