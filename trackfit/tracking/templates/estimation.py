"""A clean template of an object, estimated from several frames of its motion.

The frame of the click is often the worst one: the object sits in a slingshot or on the ground. In motion, the
scenery behind it is known from an earlier frame and its trail from a later one, and whatever else does not travel
with it drops out of the median.
"""

import cv2
import numpy as np

from trackfit.tracking.geometry import Pose, View
from trackfit.tracking.templates.silhouette import SQUARE, Silhouette, disc, filled
from trackfit.tracking.templates.template import Template
from trackfit.video import Frame, Pixels, Window

_CHANNEL_WEIGHTS = np.array([[1.0, 0.7, 0.7]])
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_FAINT, _PLAIN = 5.0, 32.0
"""Differences from the scenery that mean nothing, and that mean full cover."""


ENOUGH_SETTLED = 4

type Backgrounds = list[tuple[Frame, View]]
"""Frames in which a place is empty, each with a map to it for one layer of the scenery."""


class Sample:
    """One sighting, upright, and how it differs from the scenery."""

    def __init__(self, pose: Pose, picture: Pixels) -> None:
        self.pose, self.picture = pose, picture
        self.difference: Pixels = np.full_like(picture, 255)
        self.is_settled = False
        """Whether its place has also been seen after the object left it."""


class Estimator:
    """Its pixels are in the object's own axes."""

    def __init__(self, template: Template, reach: float) -> None:
        """`reach` is how far the object may extend, in radii of this template."""
        self._template = template
        half = round((reach * template.radius + abs(template.centre)) / template.step) + 8
        self._canvas = Window(np.empty((2 * half + 1,) * 2), -half * template.step * (1 + 1j), template.step)
        first = np.zeros(self._canvas.pixels.shape, np.uint8)
        cells = np.round((template.solid - self._canvas.corner) / template.step)
        first[cells.imag.astype(int), cells.real.astype(int)] = 1
        self._first_area = template.area / template.step**2
        self._away = cv2.distanceTransform(1 - filled(first), cv2.DIST_L2, 3)
        self._near_first = self._away < template.radius / template.step / 5 + 3.3
        self._samples: list[Sample] = []

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def settled(self) -> list[Sample]:
        return [sample for sample in self._samples if sample.is_settled]

    def add(self, frame: Frame, pose: Pose, backgrounds: Backgrounds) -> Sample:
        """Add a sighting, with frames from before the object came to that place."""
        self._samples.append(sample := Sample(pose, self._upright(frame, pose)))
        self.compare(sample, backgrounds)
        return sample

    def compare(self, sample: Sample, backgrounds: Backgrounds) -> None:
        """Take from a sighting whatever these frames show too."""
        for frame, view in backgrounds:
            change = sample.picture - self._upright(frame, sample.pose.seen_through(view))
            is_less = _contrast(change) < _contrast(sample.difference)
            sample.difference = np.where(is_less[..., None], change, sample.difference)

    def halve(self) -> None:
        del self._samples[::2]

    def template(self, shape: Silhouette) -> Template:
        picture = self._canvas._replace(pixels=_middle([sample.picture for sample in self._samples]))
        return Template(
            picture, shape, Pose(0j), self._template.turns if shape.area < 1.4 * self._template.area else None
        )

    def silhouette(self, is_tight: bool = False) -> Silhouette | None:
        """None if the sightings show no clear shape.

        A loose one has the truer centre, whatever the colours. A tight one takes no background into a template.
        """
        samples = self.settled if len(self.settled) >= ENOUGH_SETTLED else self._samples
        contrast = _contrast(_middle([sample.difference for sample in samples], 5))
        faint = _FAINT + float(np.median(contrast[~self._near_first]))
        full = np.clip(cv2.dilate(contrast, SQUARE), 2.5 * faint, max(_PLAIN, 2.5 * faint))
        cover = np.clip((contrast - faint) / (full - faint), 0, 1)
        is_steady = self._unsteadiness() < np.maximum(contrast / 2, faint)
        is_whole = self._was_a_part(cover * is_steady)
        if is_tight:  # A rope that swings leaves a thin streak for each sighting.
            cover *= is_steady | (cv2.dilate(_thick(cover), SQUARE) > 0)
        cover = cover if is_whole else self._without_wake(cover)
        _, labels, sizes, _ = cv2.connectedComponentsWithStats(filled(cover > 0.5))
        if len(sizes) < 2:
            return None
        solid = (labels == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax()).view(np.uint8)
        cover = np.maximum(cover * cv2.dilate(solid, _CROSS), cv2.erode(solid, _CROSS)).astype(np.float32)
        if is_tight:
            share = np.clip(1.2 * contrast / np.maximum(cv2.dilate(contrast, SQUARE), full), 0, 1)
            cover = np.maximum(np.minimum(cover, share), cv2.erode(solid, _CROSS, iterations=2)).astype(np.float32)
        if not cover.sum() / self._first_area > 0.45 or (solid.sum() > 0.9 * self._near_first.sum() and not is_whole):
            return None
        return Silhouette(self._canvas._replace(pixels=cover))

    def _unsteadiness(self) -> Pixels:
        """How much each pixel varies among the sightings. Scenery that flickers stands out too, but slides past."""
        pictures = np.array([sample.picture for sample in self._samples])
        return _contrast(abs(pictures - pictures.mean(axis=0)).mean(axis=0))

    def _was_a_part(self, cover: Pixels) -> bool:
        """Whether the first outline cut through a larger body. A flame or a wake joins it along much less."""
        _, labels = cv2.connectedComponents(_thick(cover))
        joined = np.isin(labels, labels[self._away == 0]) & (labels > 0)
        left, top, width, height = cv2.boundingRect(joined.view(np.uint8))
        is_inside = min(left, top) > 1 and max(left + width, top + height) < len(cover) - 1
        rim = (self._away > 2) & (self._away < 4)
        return bool(is_inside and joined.sum() > 1.4 * self._first_area and joined[rim].mean() > 0.22)

    def _without_wake(self, cover: Pixels) -> Pixels:
        """Skid marks and flames travel with it too, but they are thin, or reach far beyond its first outline."""
        is_new = self._away > 1.5
        _, parts = cv2.connectedComponents(((cover > 0.4) & is_new).view(np.uint8))
        trailing = np.isin(parts, parts[~self._near_first]) & (parts > 0)
        if not trailing.any():
            return cover
        near_wake = cv2.dilate(trailing.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        thick = cv2.morphologyEx(cover, cv2.MORPH_OPEN, disc(7))
        cover = np.where(is_new, np.minimum(cover, cv2.dilate(thick, _CROSS)), cover)
        return np.where(near_wake, thick * ~is_new, cover)

    def _upright(self, frame: Frame, pose: Pose) -> Pixels:
        step = self._canvas.step
        window = frame.around(pose.position, abs(self._canvas.corner) * pose.zoom, step)
        to_window = View(step, window.corner).inverse().after(pose.axes).after(View(step, self._canvas.corner))
        return to_window.pull(window.pixels.astype(np.float32), self._canvas.pixels.shape, cv2.INTER_CUBIC)


def _thick(cover: Pixels) -> Pixels:
    return cv2.morphologyEx(filled(cover > 0.5), cv2.MORPH_OPEN, disc(5))


def _contrast(difference: Pixels) -> Pixels:
    return cv2.transform(abs(difference), _CHANNEL_WEIGHTS)


def _middle(pictures: list[Pixels], parts: int = 3) -> Pixels:
    """For each pixel, the mean of its values without the lowest and the highest of so many parts."""
    cut = len(pictures) // parts
    return np.sort(np.stack(pictures, axis=-1))[..., cut : len(pictures) - cut].mean(axis=-1)
