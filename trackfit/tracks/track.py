"""One object's measured path, and a picture of the world that it moves in.

World axes have y up, with camera motion removed. Pixel (0, 0) is the centre of the top-left pixel as displayed, y down.
Angles are radians, counter-clockwise, and not wrapped.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Track:
    """One object, with a row for each moment at which it was measured, in order of strictly rising time."""

    name: str
    t: Floats
    """(n,) seconds on the file's own clock."""
    position: Floats
    """(n, 2) world x and y. A coordinate that the source does not have is NaN in every row."""
    frame: NDArray[np.int64] | None = None
    angle: Floats | None = None
    screen: Floats | None = None
    """(n, 2) pixels in each row's own frame."""
    quality: Floats | None = None
    """(n,) from 0 to 1, where 1 is a clean match."""
    height: float | None = None
    """How tall the object is, in the unit of length."""
    picture: NDArray[np.uint8] | None = None
    """(height, width, 3) RGB: a small picture of the object, to tell it from the others."""

    def __len__(self) -> int:
        return len(self.t)

    def rows(self, which: slice | NDArray[Any]) -> Track:
        """The same object with only these rows."""
        columns: dict[str, Any] = {
            key: value[which] for key, value in vars(self).items() if isinstance(value, np.ndarray) and key != "picture"
        }
        return replace(self, **columns)


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture of the world to draw on: pixel = (origin x + scale * x, origin y - scale * y)."""

    image: NDArray[np.uint8]
    """(height, width, 3) RGB."""
    origin: tuple[float, float]
    scale: float
