"""Points, poses and the maps between pictures. A point is a complex number, x + iy, with y down."""

import cmath
import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from trackfit.video import Pixels

type Points = NDArray[np.complexfloating[Any, Any]]
type Flags = NDArray[np.bool_]
type Indices = NDArray[np.intp]


class View(NamedTuple):
    """A similarity transform: a pan, a zoom and a roll, which take a point z to factor * z + shift."""

    factor: complex = 1 + 0j
    shift: complex = 0j

    @classmethod
    def of_step(cls, step: int) -> View:
        """From the pixels of a picture that was shrunk by `step` to those of the original."""
        return cls(step, (step - 1) / 2 * (1 + 1j))

    @property
    def zoom(self) -> float:
        return abs(self.factor)

    @property
    def roll(self) -> float:
        return cmath.phase(self.factor)

    def show(self, points: Any) -> Any:
        """Map a point, or an array of them."""
        return self.factor * points + self.shift

    def undo(self, points: Any) -> Any:
        return (points - self.shift) / self.factor

    def after(self, first: View) -> View:
        return View(self.factor * first.factor, self.show(first.shift))

    def inverse(self) -> View:
        return View(1 / self.factor, self.undo(0j))

    def since(self, earlier: View) -> View:
        """From the picture with the earlier view to the picture with this one."""
        return View() if self == earlier else self.after(earlier.inverse())

    def within(self, to_frame: View) -> View:
        """The same motion of a frame, in the pixels of a window that `to_frame` places in it."""
        return self if self == View() else to_frame.inverse().after(self).after(to_frame)

    def matrix(self) -> Pixels:
        factor, shift = self
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]], float)

    def pull(self, pixels: Pixels, shape: tuple[int, ...] | None = None, method: int = cv2.INTER_LINEAR) -> Pixels:
        """The picture whose pixel z is `pixels` at show(z)."""
        size = (shape or pixels.shape)[1::-1]
        return cv2.warpAffine(pixels, self.matrix(), size, None, method | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE)


class Pose(NamedTuple):
    position: complex
    angle: float = 0.0
    """Radians, clockwise on the screen."""
    zoom: float = 1.0

    @property
    def axes(self) -> View:
        """From the object's own axes to the screen."""
        return View(cmath.rect(self.zoom, self.angle), self.position)

    def seen_through(self, view: View) -> Pose:
        return Pose(view.show(self.position), self.angle + view.roll, view.zoom * self.zoom)

    def moved(self, offset: complex) -> Pose:
        """The pose of the point that has this place in the object's own axes."""
        return self._replace(position=self.axes.show(offset))


def step_for(length: float, longest: float) -> int:
    """The power of two by which to shrink a length so that it is no more than `longest`."""
    return 2 ** max(math.ceil(math.log2(length / longest)), 0)


def as_pairs(points: Points) -> Pixels:
    """Points in the form that OpenCV takes: (rows, columns, 2)."""
    return np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(-1, points.shape[-1], 2)


def sample(pixels: Pixels, points: Points) -> Pixels:
    """The values at a list or a table of points, interpolated."""
    values = cv2.remap(pixels, as_pairs(points), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values[0] if points.ndim == 1 else values
