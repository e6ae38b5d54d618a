"""A cheap watch on whether the scenery has moved at all."""

import numpy as np

from trackfit.tracking.layers import Flags, Points
from trackfit.video import Frame

_CHANGE = 10


class Probes:
    """A few pixels on the steep sides of each corner: all that is read while the camera rests."""

    def __init__(self, frame: Frame, points: Points, step: int) -> None:
        luma = frame.planes[0]
        offsets = np.arange(-3, 4) * step
        rows = ((points.imag * step).astype(int)[:, None] + offsets.repeat(7)).clip(1, frame.height - 2)
        columns = ((points.real * step).astype(int)[:, None] + np.tile(offsets, 7)).clip(1, frame.width - 2)
        across = abs(luma[rows, columns + 1].astype(int) - luma[rows, columns - 1]).argmax(axis=1)
        down = abs(luma[rows + 1, columns].astype(int) - luma[rows - 1, columns]).argmax(axis=1)
        steepest = np.arange(len(points)), np.array([across, down])
        self._rows, self._columns = rows[steepest].ravel(), columns[steepest].ravel()
        self._values = luma[self._rows, self._columns].astype(np.int16)
        self._alarm = max(len(points) // 24, 5)

    def have_changed(self, frame: Frame) -> bool:
        # Each probe is a trip to main memory, so most frames are cleared by a share of them.
        share = slice(None, None, 3 if self._alarm > 8 else 1)
        return bool(self._changed(frame, share).any() and np.count_nonzero(self._changed(frame)) >= self._alarm)

    def drop_changed(self, frame: Frame) -> None:
        """Stop watching what changes by itself, unless that is most of the picture, as when the light changes."""
        kept = ~self._changed(frame)
        if kept.mean() > 0.5 and kept.sum() > 6 * self._alarm:
            self._rows, self._columns = self._rows[kept], self._columns[kept]
        self._values = frame.planes[0][self._rows, self._columns].astype(np.int16)

    def _changed(self, frame: Frame, some: slice = slice(None)) -> Flags:
        return abs(frame.planes[0][self._rows[some], self._columns[some]] - self._values[some]) > _CHANGE
