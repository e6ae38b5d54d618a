"""What lies behind an object, from earlier frames in which it was somewhere else."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.camera.motion import Moment, layer_maps
from trackfit.tracking.geometry import Pose, View, step_for
from trackfit.tracking.templates.palette import Palette
from trackfit.tracking.templates.silhouette import (
    CHANGE,
    SQUARE,
    Silhouette,
    difference,
    enclosed,
    registered,
    smoothed,
)
from trackfit.tracking.templates.template import Match, Template
from trackfit.video import Frame, Window

CLEAR = 2.2
"""How many radii from a place the object has to be, for a frame to show what is behind it there."""
_AS_GOOD = 0.88
_LONGEST_MASK_SIDE = 640


class _Plate(NamedTuple):
    moment: Moment
    position: complex
    """Where the object was in it."""


class Background:
    """Keeps a few frames. Their numbers are round ones, so that all the objects keep the same."""

    def __init__(self, moment: Moment, position: complex) -> None:
        self.last = _Plate(moment, position)
        """The frame in which the object was last seen."""
        self._latest: deque[_Plate] = deque(maxlen=2)
        self._spaced = deque([self.last], maxlen=3)

    def add(self, moment: Moment, position: complex, radius: float) -> None:
        self.last = _Plate(moment, position)
        if moment.frame.number % 4 == 0:
            self._latest.appendleft(self.last)
        if moment.frame.number % 8 == 0:
            then, was_at = self._spaced[0]
            if then.shot != moment.shot or abs(moment.view.since(then.view).show(was_at) - position) > CLEAR * radius:
                self._spaced.appendleft(self.last)

    def behind(self, now: Moment, point: complex, radius: float) -> list[tuple[Frame, View]]:
        """The latest frame that shows this place without the object, with a map to it for each layer it may be in."""
        for then, was_at in (self.last, *self._latest, *self._spaced):
            views = layer_maps(now.views, then.views)
            is_clear = [abs(view.show(point) - was_at) > CLEAR * radius + 2 for view in views]
            if is_clear[0] and then.frame.holds(views[0].show(point)):
                return [(then.frame, view) for view, clear in zip(views, is_clear, strict=True) if clear]
        return []

    def explains(self, match: Match, now: Moment) -> bool:
        """Whether the match is as good in a frame in which the object was somewhere else."""
        behind = self.behind(now, match.pose.position, match.template.radius * match.pose.zoom)
        return any(is_in(match, frame, view) for frame, view in behind)

    def was_still(self, match: Match) -> bool:
        """Whether a match in the frame of the last sighting was at the same place a little earlier."""
        now = self.last.moment
        earlier = [then for then, _ in (*self._latest, *self._spaced) if abs(then.frame.number - now.frame.number) > 2]
        return any(is_in(match, then.frame, view) for then in earlier[:1] for view in layer_maps(now.views, then.views))

    def foreground(self, now: Moment, pose: Pose, like: Template, palette: Palette | None) -> Silhouette | None:
        """What stands out from the background where this template would be, and has the colours of the palette."""
        radius = like.radius * pose.zoom
        window = now.frame.around(pose.position, 1.8 * radius + 4 * like.step, like.step)
        pixels, to_frame = smoothed(window.pixels), View(window.step, window.corner)
        rows, columns = np.indices(pixels.shape[:2])
        places = to_frame.show(columns + 1j * rows)
        is_near = abs(places - pose.position) < 1.5 * radius + 2 * like.step
        change = np.full(is_near.shape, np.inf)
        for then, was_at in {plate.moment.frame.number: plate for plate in (*self._latest, *self._spaced)}.values():
            for view in layer_maps(now.views, then.views) if then.shot == now.shot else ():
                is_known = abs(places - view.undo(was_at)) > 1.2 * radius + 2
                if then.frame.holds(view.show(pose.position)) and (is_known & np.isinf(change)).any():
                    unlike = difference(pixels, registered(then.frame, view, window))
                    change = np.where(is_known, np.minimum(change, unlike), change)
        cells = np.round(to_frame.undo(pose.axes.show(like.solid)))
        under = cells.imag.astype(int).clip(0, len(pixels) - 1), cells.real.astype(int).clip(0, len(pixels) - 1)
        if palette:
            footprint = np.zeros(is_near.shape, np.uint8)
            footprint[under] = 1
            is_close = cv2.dilate(footprint, SQUARE, iterations=round(0.25 * radius / like.step) + 1) > 0
            odds = palette.odds(pixels, Palette(pixels[~is_near | (change < CHANGE)]))
            mask = np.where(np.isinf(change), is_close & (odds > 0.5), (change > CHANGE) & (odds > 0.05))
        else:
            mask = np.isfinite(change) & (change > CHANGE)
        count, labels = cv2.connectedComponents(enclosed(mask & is_near))
        if not labels[under].any():
            return None
        part = (labels == 1 + np.bincount(labels[under], minlength=count)[1:].argmax()).view(np.uint8)
        return Silhouette.of(window, cv2.dilate(part, SQUARE))


def is_in(match: Match, frame: Frame, view: View) -> bool:
    """Whether another frame, which `view` maps to, has as good a match at the same place."""
    pose = match.pose.seen_through(view)
    if not frame.holds(pose.position):
        return False
    score = match.template.score(frame, pose)
    if view == View() or score < 0.5 * match.score:
        return score > _AS_GOOD * match.score
    other = match.template.align(frame, pose)
    return other.score > _AS_GOOD * match.score and abs(other.pose.position - pose.position) < 2


def activity(now: Moment, then: Moment) -> Window:
    """A small mask of where the picture has changed since an earlier frame of its scene."""
    step = step_for(max(now.frame.width, now.frame.height), _LONGEST_MASK_SIDE)
    grey, old, to_frame = now.frame.grey(step), then.frame.grey(step), View.of_step(step)
    if now.view != then.view:
        old = then.view.since(now.view).within(to_frame).pull(old)
    return Window(cv2.dilate((cv2.absdiff(grey, old) > CHANGE).view(np.uint8), SQUARE), to_frame.shift, step)
