"""One decoded picture, as displayed. Only the pixels that are asked for get converted."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import cv2
from numpy.typing import NDArray

type Pixels = NDArray[Any]
type Planes = tuple[Pixels, ...]


class Window(NamedTuple):
    """A part of a frame. Points are complex numbers, x + iy, with y down."""

    pixels: Pixels
    """(height, width, 3) luma and two chromas."""
    corner: complex
    """Where in the frame the centre of its top-left pixel lies."""
    step: int
    """The width of one of its pixels, in pixels of the frame."""

    def to_frame(self, point: complex) -> complex:
        return self.corner + point * self.step

    def from_frame(self, point: complex) -> complex:
        return (point - self.corner) / self.step

    def holds(self, point: complex, margin: float) -> bool:
        """Whether it reaches at least `margin` to each side of a point of the frame."""
        near, far = point - self.corner, self.to_frame(complex(*self.pixels.shape[1::-1]) - 1 - 1j) - point
        return min(near.real, near.imag, far.real, far.imag) >= margin


class Frame:
    """A picture with its number in display order and its time in seconds."""

    def __init__(
        self, number: int, time: float, size: tuple[int, int], to_rgb: Pixels, planes: Callable[[], Planes]
    ) -> None:
        self.number, self.time = number, time
        self.width, self.height = size
        self._to_rgb, self._planes = to_rgb, planes

    @cached_property
    def planes(self) -> Planes:
        """Luma, then two chroma planes of the same size or of half the size."""
        return self._planes()

    def holds(self, point: complex, margin: float = 0.0) -> bool:
        """Whether the point is in the picture, at least `margin` pixels from its edge."""
        near = margin - 0.5
        return near <= point.real <= self.width - 1 - near and near <= point.imag <= self.height - 1 - near

    def around(self, centre: complex, radius: float, step: int = 1) -> Window:
        """The square about a point, shrunk by `step`, a power of two. Edge pixels repeat beyond the frame."""
        side = 2 * int(radius / step) + 6
        left, top = (2 * step * int((value - radius) // (2 * step)) for value in (centre.real, centre.imag))
        return self._window(left, top, side, side, step)

    def within(self, centre: complex, radius: float, step: int = 1) -> Window:
        """Like `around`, but cut off at the frame's edges, so that it costs no more than the whole frame."""
        spans = []
        for middle, length in ((centre.real, self.width), (centre.imag, self.height)):
            first, last = (min(max(value, 0), length - 1) // (2 * step) for value in (middle - radius, middle + radius))
            spans.append((2 * step * int(first), 2 * int(last - first + 1)))
        (left, width), (top, height) = spans
        return self._window(left, top, width, height, step)

    def whole(self, step: int = 1) -> Window:
        return self.within(0j, max(self.width, self.height), step)

    def grey(self, step: int = 1) -> Pixels:
        """The luma, shrunk by `step`."""
        return _shrink(self.planes[0][: self.height // step * step, : self.width // step * step], step)

    def rgb(self, step: int = 1) -> Pixels:
        """(height, width, 3) RGB, shrunk by `step`."""
        return self.in_rgb(self.whole(step).pixels[: self.height // step, : self.width // step])

    def in_rgb(self, pixels: Pixels) -> Pixels:
        """The pixels of one of its windows, in RGB."""
        return cv2.transform(pixels, self._to_rgb)

    def _window(self, left: int, top: int, width: int, height: int, step: int) -> Window:
        luma, *chromas = self.planes
        channels = [_shrink(_crop(luma, left, top, width * step, height * step), step)]
        for chroma in chromas:
            coarse = 1 if chroma.shape == luma.shape else 2
            part = _crop(chroma, left // coarse, top // coarse, width * step // coarse, height * step // coarse)
            channels.append(cv2.resize(part, (width, height)) if step < coarse else _shrink(part, step // coarse))
        middle = (step - 1) / 2
        return Window(cv2.merge(channels), complex(left + middle, top + middle), step)


def _crop(plane: Pixels, left: int, top: int, width: int, height: int) -> Pixels:
    rows, columns = plane.shape
    if left >= 0 and top >= 0 and left + width <= columns and top + height <= rows:
        return plane[top : top + height, left : left + width]
    left, top = min(max(left, 1 - width), columns - 1), min(max(top, 1 - height), rows - 1)
    inside = plane[max(top, 0) : top + height, max(left, 0) : left + width]
    borders = max(-top, 0), max(top + height - rows, 0), max(-left, 0), max(left + width - columns, 0)
    return cv2.copyMakeBorder(inside, *borders, cv2.BORDER_REPLICATE)


def _shrink(plane: Pixels, step: int) -> Pixels:
    # Halving again and again is several times faster in OpenCV than averaging once.
    while step > 1:
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2), interpolation=cv2.INTER_AREA)
        step //= 2
    return plane
