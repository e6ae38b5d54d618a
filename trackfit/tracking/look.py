"""One fixed picture of an object, and its alignment with a frame to a fraction of a pixel.

The picture is never updated, so errors do not add up. Its edge is blended with whatever lies just outside it in
each frame, so a change of background does not pull on the position.
"""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from trackfit.tracking.layers import Points, View, as_pairs, step_for
from trackfit.tracking.outline import Silhouette, nearest_outside
from trackfit.video import Frame, Pixels, Window

SHARP = 0.85
"""Below this score, something about the object or its surroundings has changed."""
_HOPELESS = 0.35
_LARGEST_RADIUS = 40
"""Larger objects are shrunk, by powers of two."""
_MOST_POINTS = 520
_MOST_STEPS = 10
_SETTLED, _UNSETTLED = 0.2, 0.3
"""A step this short, in pixels, leaves an error well under the noise. A last step this long found no match."""
_NOISE = 30.0
"""The squared difference in colour that compression alone makes."""
_LEAST_TURN_SHARE = 0.012
_ONES = np.ones(3, np.float32)


class Pose(NamedTuple):
    position: complex
    angle: float = 0.0
    """Radians, clockwise on the screen."""
    zoom: float = 1.0

    def seen_through(self, view: View) -> Pose:
        return Pose(view.show(self.position), self.angle, view.zoom * self.zoom)

    def offset_of(self, point: complex) -> complex:
        """The place of a point of the screen in the object's own axes."""
        return (point - self.position) / cmath.rect(self.zoom, self.angle)

    def moved(self, offset: complex) -> Pose:
        """The pose of the point that has this place in the object's own axes."""
        return self._replace(position=self.position + offset * cmath.rect(self.zoom, self.angle))


class Match(NamedTuple):
    pose: Pose
    score: float
    """1 for a perfect match; 0 or less for one that is no better than bare background."""
    look: Look
    is_partial: bool = False
    """Whether much of it fits very well and the rest not at all, as when it is partly hidden."""


class Look:
    """The object as one frame shows it. Its points are in the object's own axes."""

    def __init__(self, window: Window, silhouette: Silhouette, pose: Pose, turns: bool | None = None) -> None:
        self.radius = silhouette.radius / pose.zoom
        self.area = silhouette.area / pose.zoom**2
        self.step = window.step
        picture = _blur(window.pixels.astype(np.float32))
        cover = resample(silhouette.cover, window)
        clear = 1 - _blur(cover)
        inside = clear < 0.97
        rows, columns = nearest_outside(cv2.dilate(inside.view(np.uint8), np.ones((3, 3), np.uint8)))
        own = picture - clear[..., None] * picture[rows, columns]
        to_body = window.step / cmath.rect(pose.zoom, pose.angle)
        y, x = np.indices(cover.shape)
        places = np.asarray((x + 1j * y - window.from_frame(pose.position)) * to_body, np.complex64)
        self.solid = places[cover > 0.6 * cover.max()]
        """The points that the object covers, and below, their colours."""
        self.colours = picture[cover > 0.6 * cover.max()]

        slopes = _gradient(picture)
        chosen = _most_telling(inside, (abs(slopes) ** 2).sum(axis=2))
        behind, self._behind = np.unique(places[rows[chosen], columns[chosen]], return_inverse=True)
        self.backdrop = np.median(picture[rows[chosen], columns[chosen]], axis=0)
        """The usual colour round it."""
        self._count = len(self._behind)
        self._behind += self._count
        self._points = np.concatenate([places[chosen], behind])
        self._own = own[chosen]
        self._clear = np.repeat(clear[chosen][:, None], 3, axis=1)
        arms = places[chosen][:, None] / np.float32(self.radius)
        per_body = np.complex64(1 / to_body.conjugate())
        shown = _motions(slopes[chosen] * per_body, arms)
        self.turn_share = _turn_share(shown)
        self.turns = self.turn_share > _LEAST_TURN_SHARE if turns is None else turns
        freedoms = 3 if self.turns else 2
        self._own_motions = _motions(_gradient(own)[chosen] * per_body, arms)[:freedoms]
        self._clear_motions = _motions(_gradient(np.dstack([clear] * 3))[chosen] * per_body, arms)[:freedoms]
        # Where the picture is steep, a slight blur or shift makes a large difference, which is no sign of an intruder.
        self._strictness = 1 / (1 + (abs(slopes[chosen]) ** 2).sum(axis=1) / 600)

    @classmethod
    def of(cls, frame: Frame, silhouette: Silhouette, pose: Pose, turns: bool | None = None) -> Look:
        step = step_for(silhouette.radius, _LARGEST_RADIUS)
        return cls(frame.around(silhouette.centre, silhouette.radius + 6 * step, step), silhouette, pose, turns)

    def align(self, frame: Frame, start: Pose) -> Match:
        """The best pose within a few pixels of `start`."""
        window = self._surroundings(frame, start)
        pose, score, errors, is_settled = self._descend(window, start, start.position, is_wary=False)
        if _HOPELESS < score < SHARP:
            pose, score, errors, is_settled = self._descend(window, pose, start.position, is_wary=True)
        if not (is_settled and frame.holds(pose.position)):
            return Match(pose, 0.0, self)
        fits_in_part = 0 < score < 0.9 and np.mean((errors * self._strictness)[: self._count // 2] < 2 * _NOISE) > 0.4
        # In the open there is nothing to hide behind, so it is the object that has changed.
        return Match(pose, score, self, bool(fits_in_part and not self.is_in_the_open(frame, pose)))

    def _descend(self, window: Window, pose: Pose, start: complex, is_wary: bool) -> tuple[Pose, float, Pixels, bool]:
        """The pose, its score, each point's error, and whether the steps came to rest.

        A wary descent gives the boldest edges no more say than the others, as they may be those of a beating wing.
        """
        position, angle, zoom = pose
        for _ in range(_MOST_STEPS):
            turn = cmath.rect(zoom, angle)
            misses, errors, expected, background = self._compare(window, position, turn)
            move = self._correction(misses, errors, background, is_wary)
            position += complex(move[0], move[1]) * turn
            angle += move[2] / self.radius if self.turns else 0.0
            stride = math.hypot(*move) / self.step
            if stride < (_SETTLED / 3 if is_wary else _SETTLED) or abs(position - start) > 7 * self.step:
                break
        return Pose(position, angle, zoom), _score(errors, expected, background), errors, stride <= _UNSETTLED

    def resized(self, frame: Frame, match: Match) -> Match:
        """The match a little larger or smaller, if that is clearly better: the object is coming nearer, or leaving."""
        poses = [match.pose._replace(zoom=match.pose.zoom * factor) for factor in (1.04, 1 / 1.04)]
        score, pose = max(((self.score(frame, pose), pose) for pose in poses), key=lambda scored: scored[0])
        better = self.align(frame, pose) if score > match.score + 0.04 else match
        return better if better.score > match.score else match

    def is_in_the_open(self, frame: Frame, pose: Pose) -> bool:
        """Whether the background all round it is plain, so that nothing can be in front of it."""
        window, rim = self._surroundings(frame, pose), self._points[self._count :]
        around = (rim + 4 * self.step * np.exp(1j * np.angle(rim))) * cmath.rect(pose.zoom, pose.angle)
        colours = sample(window.pixels, around / window.step + window.from_frame(pose.position))
        is_odd = (colours - np.median(colours, axis=0)) ** 2 @ _ONES > 20 * _NOISE
        return frame.holds(pose.position, self.radius * pose.zoom) and bool(is_odd.mean() < 0.12)

    def score(self, frame: Frame, pose: Pose) -> float:
        """How well it matches at exactly this pose."""
        _, *rest = self._compare(self._surroundings(frame, pose), pose.position, cmath.rect(pose.zoom, pose.angle))
        return _score(*rest)

    def _surroundings(self, frame: Frame, pose: Pose) -> Window:
        pixels, corner, step = frame.around(pose.position, self.radius * pose.zoom + 7 * self.step, self.step)
        return Window(_blur(pixels.astype(np.float32)), corner, step)

    def _compare(self, window: Window, position: complex, turn: complex) -> tuple[Pixels, Pixels, Pixels, Pixels]:
        """For each point: its miss in colour, the square of that, the colour expected, and the colour behind it."""
        seen = sample(window.pixels, self._points * (turn / window.step) + window.from_frame(position))
        background = seen.take(self._behind, axis=0)
        expected = self._own + self._clear * background
        misses = seen[: self._count] - expected
        return misses, (misses * misses) @ _ONES, expected, background

    def _correction(self, misses: Pixels, errors: Pixels, background: Pixels, is_wary: bool) -> list[float]:
        """One Gauss-Newton step, in which points that fit far worse than most count for little."""
        errors = errors * self._strictness
        steep = errors[: self._count // 2]
        tolerated = 6 * float(np.partition(steep, len(steep) // 2)[len(steep) // 2]) + _NOISE
        weights = (tolerated / (tolerated + errors)) ** 2
        if is_wary:
            weights *= self._strictness
        motions = self._own_motions + self._clear_motions * background.ravel()
        weighted = motions * weights.repeat(3)
        _, move = cv2.solve(weighted @ motions.T, weighted @ misses.reshape(-1, 1), flags=cv2.DECOMP_CHOLESKY)
        limit = 2.0 * self.step
        return [min(max(-value, -limit), limit) for value in move.ravel().tolist()]


def sample(pixels: Pixels, points: Points) -> Pixels:
    """The colours at these points, interpolated."""
    return cv2.remap(pixels, as_pairs(points), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]


def _score(errors: Pixels, expected: Pixels, background: Pixels) -> float:
    """The share of the object's contrast that is found: against its background, or in itself if that is less."""
    count = len(errors)
    against = cv2.norm(expected, background, cv2.NORM_L2SQR) / count
    within = float((cv2.meanStdDev(expected[None])[1] ** 2).sum())
    contrast = min(against, 1.5 * within) + _NOISE
    return 1 - (float(np.minimum(errors, 2 * contrast).sum()) / count + _NOISE) / contrast


def _blur(pixels: Pixels) -> Pixels:
    return cv2.GaussianBlur(pixels, (3, 3), 0.8)


def _gradient(pixels: Pixels) -> Pixels:
    down, across = np.gradient(pixels, axis=(0, 1))
    return (across + 1j * down).astype(np.complex64)


def _motions(slopes: Pixels, arms: Pixels) -> Pixels:
    """How each colour changes with a step along x, along y and round the rim."""
    return np.stack([slopes.real, slopes.imag, (slopes * arms.conj()).imag]).reshape(3, -1)


def _turn_share(motions: Pixels) -> float:
    """How much a turn changes the picture in a way that no shift does, beside what a shift changes."""
    products = (motions @ motions.T).astype(float) + np.eye(3)
    noise = 0.5 * motions.shape[1]
    return float(2 * (1 / np.linalg.inv(products)[2, 2] - noise) / (products[0, 0] + products[1, 1]))


def _most_telling(inside: Pixels, steepness: Pixels) -> tuple[Pixels, Pixels]:
    """The rows and columns of an even spread of the points, thinned where the picture is flat, steepest first."""
    rows, columns = np.nonzero(inside)
    if len(rows) > _MOST_POINTS:
        worth = np.sqrt(steepness[rows, columns])
        running = np.cumsum(np.minimum(worth, np.quantile(worth, 0.6)) + 0.2 * worth.mean() + 1e-3)
        kept = np.unique(running.searchsorted(np.linspace(0, running[-1], _MOST_POINTS, endpoint=False)))
        rows, columns = rows[kept], columns[kept]
    order = np.argsort(-steepness[rows, columns])
    return rows[order], columns[order]


def resample(cover: Window, like: Window) -> Pixels:
    zoom = like.step / cover.step
    pixels = cv2.blur(cover.pixels, (int(zoom) | 1,) * 2) if zoom > 1 else cover.pixels
    corner = cover.from_frame(like.corner)
    matrix = np.array([[zoom, 0, corner.real], [0, zoom, corner.imag]])
    return cv2.warpAffine(pixels, matrix, like.pixels.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
