"""A cheap watch on whether the scenery has moved at all."""

import numpy as np

from trackfit.tracking.geometry import Flags, Points
from trackfit.video import Frame

_CHANGE = 10
_GRID = (np.arange(0.5, 10) + 1j * np.arange(0.5, 6)[:, None]).ravel()


class Probes:
    """Pixels on the steep sides of some corners, and a few anywhere: all that is read while the camera rests."""

    def __init__(self, frame: Frame, corners: Points, step: int) -> None:
        luma = frame.planes[0]
        offsets = np.arange(-3, 4) * step
        corners = corners[:: len(corners) // 64 + 1] * step
        rows = (corners.imag.astype(int)[:, None] + offsets.repeat(7)).clip(1, frame.height - 2)
        columns = (corners.real.astype(int)[:, None] + np.tile(offsets, 7)).clip(1, frame.width - 2)
        across = abs(luma[rows, columns + 1].astype(int) - luma[rows, columns - 1]).argmax(axis=1)
        down = abs(luma[rows + 1, columns].astype(int) - luma[rows - 1, columns]).argmax(axis=1)
        steepest = np.arange(len(corners)), np.array([across, down])
        self._rows = np.append(rows[steepest], (_GRID.imag * frame.height / 6).astype(int))
        self._columns = np.append(columns[steepest], (_GRID.real * frame.width / 10).astype(int))
        self._values = luma[self._rows, self._columns].astype(np.int16)
        self._fewest = len(_GRID) + len(corners) - 1

    def have_changed(self, frame: Frame) -> bool:
        return bool(np.count_nonzero(self._changed(frame)) > 5)

    def dismiss(self, frame: Frame) -> bool:
        """Stop watching the corners that have changed by themselves. False if the change is too wide for that."""
        kept = ~self._changed(frame)
        if kept.mean() < 0.7 or np.count_nonzero(~kept[-len(_GRID) :]) > 3:
            return False
        kept[-len(_GRID) :] = True
        self._rows, self._columns, self._values = self._rows[kept], self._columns[kept], self._values[kept]
        return len(self._rows) > self._fewest

    def _changed(self, frame: Frame) -> Flags:
        return abs(frame.planes[0][self._rows, self._columns] - self._values) > _CHANGE
