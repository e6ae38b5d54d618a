"""Remove perspective, given the corners of a rectangle in the plane of motion."""

from typing import Any

import cv2
import numpy as np

from trackfit.tracking.geometry import View, as_pairs
from trackfit.tracking.options import Plane
from trackfit.video import Pixels


class Rectification:
    """The homography from the picture to one taken square on, in which the rectangle keeps its middle and its area."""

    def __init__(self, plane: Plane) -> None:
        corners = np.array(plane.corners)
        area = cv2.contourArea(as_pairs(corners))
        self.scale = float(np.sqrt(area / (plane.size.real * plane.size.imag)))
        """Rectified pixels per metre."""
        half = self.scale * plane.size / 2
        square_on = corners.mean() + np.array([-half.conjugate(), half, half.conjugate(), -half])
        self._matrix = cv2.getPerspectiveTransform(as_pairs(corners)[0], as_pairs(square_on)[0])

    def apply(self, points: Any) -> Any:
        """Rectify a complex point, or an array of them."""
        return _project(self._matrix, points)

    def undo(self, points: Any) -> Any:
        return _project(np.linalg.inv(self._matrix), points)

    def picture(self, image: Pixels, to_image: View) -> tuple[Pixels, View]:
        """Rectify an image of the scene. Gives it with a margin, and the map from rectified points to its pixels."""
        height, width = image.shape[:2]
        margin = complex(width // 8, height // 8)
        to_result = View(1.0, margin).after(to_image)
        before, after = (np.vstack([view.matrix(), [0, 0, 1]]) for view in (to_image.inverse(), to_result))
        size = width + 2 * int(margin.real), height + 2 * int(margin.imag)
        return cv2.warpPerspective(image, after @ self._matrix @ before, size, borderValue=(128, 128, 128)), to_result


def _project(matrix: Pixels, points: Any) -> Any:
    x, y, w = (row[0] * np.real(points) + row[1] * np.imag(points) + row[2] for row in matrix)
    return (x + 1j * y) / w
