"""Find places where an object may be, in any of its poses or at any angle, when it is not where it was expected."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from trackfit.tracking.geometry import Pose, View
from trackfit.tracking.templates.silhouette import difference
from trackfit.tracking.templates.template import Template
from trackfit.video import Frame, Pixels, Window

type Variant = tuple[Template, float]
"""A template, and an angle to draw it at."""

ANGLES = (np.arange(24) * math.tau / 24).tolist()
_COARSE_RADIUS = 4.5
"""The picture is shrunk until the object's radius is from once to twice this."""
_LARGEST_PRODUCT = 2**18
_CHROMA_WEIGHT = np.array([1, 1.6, 1.6], np.float32)


class Searcher:
    """Holds small copies of some variants, and compares them all with many places in one matrix product."""

    def __init__(self, variants: Sequence[Variant], zoom: float) -> None:
        self.zoom, self.variants = zoom, variants
        first = variants[0][0]
        width = math.sqrt(first.area / math.pi) * zoom
        self._step = 2 ** max(int(math.log2(width / _COARSE_RADIUS) + 0.3), 0)
        self._angles = np.array([angle for _, angle in variants])
        templates = dict.fromkeys(template for template, _ in variants)
        self._half = math.ceil(max(abs(one.solid).max() for one in templates) * zoom / self._step) + 1
        colours, covers = zip(*(_draw(*variant, zoom / self._step, self._half) for variant in variants), strict=True)
        colour, cover = np.array(colours), np.array(covers)
        weight = np.where(cover > 0.7 * cover.max(axis=1, keepdims=True), cover, 0)
        used = weight.any(axis=0)
        self._rows, self._columns = np.divmod(np.flatnonzero(used), 2 * self._half + 1)
        weight, colour = (weight / weight.sum(axis=1, keepdims=True))[:, used, None], colour[:, used]
        # The weighted squared difference, multiplied out.
        self._weights = weight[..., 0].T.astype(np.float32)
        self._products = (-2 * weight * colour * _CHROMA_WEIGHT).T.astype(np.float32, order="C")
        self._energies = (weight * colour**2).sum(axis=(1, 2))
        self._core = 2 * int(0.6 * width / self._step) + 1
        self._core_colour = first.mean_colour(self._core * self._step / zoom).round().astype(np.uint8)

    def candidates(
        self, frame: Frame, expected: Pose, reach: float, count: int, mask: Window | None = None
    ) -> list[tuple[Template, Pose]]:
        """The likeliest places within about `reach` of the expected one, or else anywhere in a mask.

        The best comes first, in several poses.
        """
        centre = expected.position
        if mask:
            left, top, width, height = cv2.boundingRect(mask.pixels)
            centre, reach = (
                mask.to_frame(complex(left + width / 2, top + height / 2)),
                max(width, height) * mask.step / 2,
            )
        window = frame.within(centre, reach + self._half * self._step, self._step)
        rows, columns = self._promising(window, 150 * count, mask)
        if not len(rows):
            return []
        half = self._half
        # With a fourth channel, a pixel is one word, which is far quicker to gather.
        words = cv2.cvtColor(window.pixels, cv2.COLOR_RGB2RGBA)
        padded = cv2.copyMakeBorder(words, half, half, half, half, cv2.BORDER_REPLICATE)
        width = padded.shape[1]
        cells = (rows * width + columns)[:, None] + (self._rows * width + self._columns)
        luma, blue, red, _ = cv2.split(padded.view(np.uint32).take(cells)[..., None].view(np.uint8))
        seen = [np.subtract(channel, 128, dtype=np.float32) for channel in (luma, blue, red)]
        squares = cv2.scaleAdd(seen[1] ** 2 + seen[2] ** 2, float(_CHROMA_WEIGHT[1]) ** 2, seen[0] ** 2)
        costs = sum(map(_product, [*seen, squares], [*self._products, self._weights], strict=True), self._energies)
        turns = (self._angles - expected.angle + math.pi) % math.tau - math.pi
        costs *= 1 + 0.1 * abs(turns)  # Of the angles at which a symmetrical object fits, take the nearest.
        best, places = costs.min(axis=1), columns + 1j * rows
        found = []
        for rank in range(count):
            if not np.isfinite(best[index := best.argmin()]):
                break
            near = np.flatnonzero(abs(places - places[index]) < 0.6 * self._half)
            best[near] = np.inf
            variants = costs[near].min(axis=0).argsort()[: 1 if rank else 3].tolist()
            for variant in {self.variants[one][0]: one for one in variants[::-1]}.values():
                place = window.to_frame(complex(places[near[costs[near, variant].argmin()]]))
                pose = Pose(place, expected.angle + float(turns[variant]), expected.zoom)
                found.append((self.variants[variant][0], pose))
        return found

    def _promising(self, window: Window, count: int, mask: Window | None) -> tuple[Pixels, Pixels]:
        """The pixels whose surroundings have about the colour of the object's middle, which no turn alters."""
        height, width, _ = window.pixels.shape
        plain = cv2.repeat(np.tile(self._core_colour, (1, width, 1)), height, 1)
        distance = difference(cv2.blur(window.pixels, (self._core, self._core)), plain)
        allowed = None
        if mask:
            to_mask = View(window.step / mask.step, mask.from_frame(window.corner))
            allowed = to_mask.pull(mask.pixels, distance.shape, cv2.INTER_NEAREST)
        totals = cv2.calcHist([distance], [0], allowed, [256], [0, 256]).cumsum()
        is_near = distance <= totals.searchsorted(count)
        cells = np.flatnonzero(is_near if allowed is None else is_near & (allowed > 0))
        return np.divmod(cells[:: len(cells) // (3 * count) + 1], distance.shape[1])


@lru_cache(maxsize=64)
def _draw(template: Template, angle: float, zoom: float, half: int) -> tuple[Pixels, Pixels]:
    """The colour and the cover of each cell of a small square picture of it."""
    side = 2 * half + 1
    places = template.solid * np.exp(1j * angle) * zoom + half * (1 + 1j)
    left, top = np.floor(places.real), np.floor(places.imag)
    across, down = places.real - left, places.imag - top
    cells = ((top * side + left).astype(int) + np.array([[0], [1], [side], [side + 1]])).ravel()
    shares = np.array([(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down])
    cover = np.bincount(cells, shares.ravel(), side**2)
    sums = [np.bincount(cells, (shares * channel).ravel(), side**2) for channel in template.colours.T]
    return (np.transpose(sums) / (cover[:, None] + 1e-9) - 128) * _CHROMA_WEIGHT, cover


def _product(rows: Pixels, matrix: Pixels) -> Pixels:
    """rows @ matrix, in pieces too small for BLAS to start its threads, which would fight the decoder's."""
    count = max(_LARGEST_PRODUCT // matrix.size, 1)
    return np.concatenate([rows[start : start + count] @ matrix for start in range(0, len(rows), count)])
