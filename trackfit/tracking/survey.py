"""A quick look through small copies of the frames, for things that travel across the scenery."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.layers import step_for
from trackfit.tracking.outline import difference, scenery_change
from trackfit.tracking.sweep import Sweep
from trackfit.video import Pixels, Window

_LONGEST_SIDE = 700
_GLANCES_PER_SECOND = 15
_LAG = 3
"""A glance is compared with the ones this many before and after it."""
_CHANGE = 22
_MOST_BLOBS = 40
_LONGEST_PAUSE = 3


class Blob(NamedTuple):
    frame: int
    point: complex
    size: float
    colour: Pixels


@dataclass
class Lead:
    """Blobs that seem to be one thing in motion."""

    blobs: list[Blob]
    travel: float = 0.0
    """The length of the steps that carried on from the step before, as those of sparkles and digits do not."""

    def velocity(self) -> complex:
        before, last = self.blobs[-2:]
        return (last.point - before.point) / (last.frame - before.frame)

    def extend(self, blob: Blob) -> None:
        if len(self.blobs) > 1:
            step = blob.point - self.blobs[-1].point
            self.travel += max(abs(step) - abs(step - self.velocity() * (blob.frame - self.blobs[-1].frame)), 0)
        self.blobs.append(blob)

    def is_smooth(self) -> bool:
        length = sum(abs(b.point - a.point) for a, b in pairwise(self.blobs))
        return len(self.blobs) >= 4 and self.travel > 0.25 * length

    def clear_view(self) -> Blob | None:
        """An early blob of the usual size, clear of where it started. None if it stays in its place."""
        size = float(np.quantile([blob.size for blob in self.blobs], 0.35))  # A flame makes it larger.
        away = [blob for blob in self.blobs if abs(blob.point - self.blobs[0].point) > 1.5 * size + 4]
        return next((blob for blob in away if 0.85 < blob.size / size < 1.2), away[0] if away else None)


def survey(sweep: Sweep) -> list[Lead]:
    """What travels in the sweep's frames, furthest first."""
    video = sweep.video
    count = sweep.last - sweep.first + 1
    stride = max(min(round(video.fps / _GLANCES_PER_SECOND), count // 30), 1)
    lag = _LAG if count > 30 and video.fps > 12 else 1
    step = step_for(max(video.width, video.height), _LONGEST_SIDE)
    glances: deque[tuple[int, Window]] = deque(maxlen=2 * lag + 1)
    leads: list[Lead] = []
    live: list[Lead] = []
    for frame in video.glances(sweep.first, sweep.last, stride):
        sweep.report("Finding what moves", frame.number - sweep.first)
        window = frame.whole(step)
        glances.append((frame.number, window._replace(pixels=cv2.blur(window.pixels, (2, 2)))))
        if len(glances) > 2 * lag:
            number, middle = glances[lag]
            _link(live, _blobs(number, middle, glances[0][1], glances[-1][1]), max(video.width, video.height) / 5)
            oldest = number - _LONGEST_PAUSE * stride
            leads += [lead for lead in live if lead.blobs[-1].frame < oldest and lead.is_smooth()]
            live = [lead for lead in live if lead.blobs[-1].frame >= oldest]
    return sorted((lead for lead in leads + live if lead.is_smooth()), key=lambda lead: -lead.travel)


def _blobs(number: int, window: Window, before: Window, after: Window) -> list[Blob]:
    """What is in this glance and in neither of the others. A trail is still there afterwards, so it is left out."""
    pixels = window.pixels
    change = cv2.min(difference(pixels, before.pixels), difference(pixels, after.pixels))
    if cv2.countNonZero((change > _CHANGE).view(np.uint8)) > 0.004 * change.size:
        change = cv2.min(*scenery_change(pixels, [before.pixels, after.pixels]))
    mask = cv2.morphologyEx((change > _CHANGE).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    blobs = []
    for contour in sorted(contours, key=len, reverse=True)[:_MOST_BLOBS]:
        left, top, width, height = cv2.boundingRect(contour)
        box = np.s_[top : top + height, left : left + width]
        moments = cv2.moments(mask[box], binaryImage=True)
        if moments["m00"] >= 3 and max(width, height) < min(mask.shape) / 3:
            centre = complex(left, top) + complex(moments["m10"], moments["m01"]) / moments["m00"] - (0.5 + 0.5j)
            colour = np.array(cv2.mean(pixels[box], mask[box])[:3])
            blobs.append(Blob(number, window.to_frame(centre), math.sqrt(width * height) * window.step, colour))
    return blobs


def _link(leads: list[Lead], blobs: list[Blob], longest_step: float) -> None:
    """Give each blob to the lead that it suits best, or start a new lead with it."""
    free = set(range(len(blobs)))
    if leads and blobs:
        _, points, sizes, colours = (np.array(column) for column in zip(*blobs, strict=True))
        costs = np.empty((len(leads), len(blobs)))
        for row, lead in zip(costs, leads, strict=True):
            last = lead.blobs[-1]
            is_new = len(lead.blobs) == 1
            step = 0j if is_new else lead.velocity() * (blobs[0].frame - last.frame)
            reach = longest_step if is_new else 2.2 * abs(step) + last.size
            row[:] = abs(points - last.point - step) / reach + (0.3 if is_new else 0.0)
            row += 0.4 * abs(np.log(sizes / last.size)) + abs(colours - last.colour).sum(axis=1) / 150
        while costs.min() < 1.3:
            which, blob = divmod(int(costs.argmin()), len(blobs))
            leads[which].extend(blobs[blob])
            costs[which] = costs[:, blob] = np.inf
            free.remove(blob)
    leads += [Lead([blobs[index]]) for index in sorted(free)]
