"""A second opinion on a still camera, for scenery such as smooth hills that has long edges but no corners."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.geometry import View, step_for
from trackfit.video import Frame, Pixels

_LONGEST_SIDE = 500
_INTERVAL_SECONDS = 0.6
_REMEMBERED = 3
_MOST_UNCOMPARED = 50
_SQUARE = np.ones((3, 3), np.uint8)


class _Still(NamedTuple):
    number: int
    grey: Pixels


class Skyline:
    """Notices when most of the edges that run right across the picture are no longer where they were."""

    def __init__(self) -> None:
        self._shifts: list[tuple[int, int]] = []
        self._earlier: list[_Still] = []
        self._uncompared: deque[tuple[_Still, _Still]] = deque()
        """Pairs wait as long as memory allows, since those between which the camera moved need no comparing."""
        self._due = -np.inf

    def watch(self, frame: Frame, shot: int) -> None:
        if frame.time < self._due:
            return
        self._due = frame.time + _INTERVAL_SECONDS
        grey = cv2.GaussianBlur(frame.grey(step_for(max(frame.width, frame.height), _LONGEST_SIDE)), (3, 3), 0)
        self._earlier = [one for one in self._earlier[-_REMEMBERED:] if one.number >= shot]
        self._earlier.append(_Still(frame.number, grey))
        if len(self._earlier) > 1:
            self._uncompared.append((self._earlier[0], self._earlier[-1]))
        if len(self._uncompared) > _MOST_UNCOMPARED:
            self._compare(*self._uncompared.popleft())

    def unexplained_shifts(self, views: dict[int, View]) -> list[tuple[int, int]]:
        """The pairs of frames between which the edges moved, though by `views` the camera did not."""
        while self._uncompared:
            before, after = self._uncompared.popleft()
            if views[before.number] == views[after.number]:
                self._compare(before, after)
        return [(first, last) for first, last in self._shifts if views[first] == views[last]]

    def _compare(self, before: _Still, after: _Still) -> None:
        if _have_moved(before.grey, after.grey):
            self._shifts.append((before.number, after.number))


def _have_moved(before: Pixels, after: Pixels) -> bool:
    if np.mean(cv2.absdiff(before, after).max(axis=0) > 6) < 0.5:
        return False
    contours, _ = cv2.findContours(cv2.Canny(before, 12, 24), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    long = [one[:, 0] for one in contours if len(one) > 50 and cv2.boundingRect(one)[2] > 0.3 * before.shape[1]]
    if not long:
        return False
    columns, rows = np.concatenate(long).T
    is_gone = cv2.dilate(cv2.Canny(after, 6, 12), _SQUARE)[rows, columns] == 0
    # A rope or a beam that swings takes up far less of the width.
    return bool(is_gone.mean() > 0.3 and len(np.unique(columns[is_gone] * 10 // before.shape[1])) >= 8)
