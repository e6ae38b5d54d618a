"""One fixed picture of an object, and its alignment with a frame to a fraction of a pixel.

The picture is never updated, so errors do not add up. Its edge is blended with whatever lies just outside it in
each frame, so a change of background does not pull on the position.
"""

import cmath
import math
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from trackfit.tracking.geometry import Pose, View, sample, step_for
from trackfit.tracking.templates.silhouette import SQUARE, Silhouette, nearest_outside, smoothed
from trackfit.video import Frame, Pixels, Window

SHARP = 0.85
"""Below this score, something about the object or its surroundings has changed."""
_HOPELESS = 0.45
_LEAST_VISIBLE = 0.2
_LARGEST_RADIUS = 40
"""Larger objects are shrunk, by powers of two."""
_MOST_POINTS = 520
_MOST_STEPS = 10
_MOST_GAIN = 2.5
_SETTLED, _UNSETTLED = 0.2, 0.3
"""A step this short, in pixels, leaves an error well under the noise. A last step this long found no match."""
_STALLED = 0.985
"""A step that leaves this share of the error has got nowhere."""
_NOISE = 30.0
"""The squared difference in colour that compression alone makes."""
_LEAST_TURN_SHARE = 0.012
_ONES = np.ones(3, np.float32)
_numbers = count()
_latest_surroundings: WeakKeyDictionary[Frame, Window] = WeakKeyDictionary()
"""One pose after another is tried at much the same place."""


class Match(NamedTuple):
    pose: Pose
    score: float
    """1 for a perfect match; 0 or less for one that is no better than bare background."""
    template: Template
    is_partial: bool = False
    """Whether much of it fits very well and the rest not at all, as when it is partly hidden."""


class Template:
    """The object as one frame shows it. Its points are in the object's own axes."""

    def __init__(self, window: Window, silhouette: Silhouette, pose: Pose, turns: bool | None = None) -> None:
        self.number = next(_numbers)
        self._source = window, silhouette, pose
        self.picture = window
        self.angle = pose.angle
        """At which it was seen. A game may draw each angle as a picture of its own."""
        self.centre: complex = pose.axes.undo(silhouette.centre)
        """Of the silhouette. The origin is the point that stands for the object's position."""
        self.radius = silhouette.radius / pose.zoom
        self.area = silhouette.area / pose.zoom**2
        self.step = window.step
        picture = smoothed(window.pixels.astype(np.float32))
        cover = silhouette.over(window)
        clear = 1 - smoothed(cover)
        inside = clear < 0.97
        rows, columns = nearest_outside(cv2.dilate(inside.view(np.uint8), SQUARE))
        own = picture - clear[..., None] * picture[rows, columns]
        to_body = window.step / cmath.rect(pose.zoom, pose.angle)
        y, x = np.indices(cover.shape)
        places = np.asarray((x + 1j * y - window.from_frame(pose.position)) * to_body, np.complex64)
        self.solid = places[cover > 0.6 * cover.max()]
        """The points that the object covers, and below, their colours."""
        self.colours = picture[cover > 0.6 * cover.max()]

        slopes = _gradient(picture)
        steepness = (abs(slopes) ** 2).sum(axis=2)
        on_rim = cv2.dilate(steepness, SQUARE)[abs(clear - 0.5) < 0.35]
        self.rim_share = float(np.mean(on_rim > _NOISE)) if len(on_rim) else 1.0
        """How much of its outline is an edge in the picture."""
        chosen = _most_telling(inside, steepness)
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
    def of(cls, frame: Frame, silhouette: Silhouette, pose: Pose, turns: bool | None = None) -> Template:
        step = step_for(silhouette.radius, _LARGEST_RADIUS)
        return cls(frame.around(silhouette.centre, silhouette.radius + 6 * step, step), silhouette, pose, turns)

    def centred(self) -> Template:
        """The same picture, with its origin at its centre."""
        window, silhouette, pose = self._source
        return Template(window, silhouette, pose.moved(self.centre), self.turns)

    def mirrored(self) -> Template:
        """The same picture, facing the other way."""
        window, silhouette, pose = self._source
        flipped = Pose(-pose.position.conjugate(), -pose.angle, pose.zoom)
        return Template(_flip(window), Silhouette(_flip(silhouette.cover)), flipped, self.turns)

    def mean_colour(self, side: float) -> Pixels:
        """Of the square about its origin, with whatever shows through it or beside it."""
        window, _, pose = self._source
        steps = np.linspace(-side / 2, side / 2, 33)[1::2]
        places = window.from_frame(pose.position) + (steps + 1j * steps[:, None]).ravel() * pose.zoom / window.step
        return np.asarray(sample(window.pixels, places).mean(axis=0).clip(0, 255))

    def align(self, frame: Frame, start: Pose, may_turn: bool = True) -> Match:
        """The best pose within a few pixels of `start`."""
        window = self._surroundings(frame, start)
        pose, score, errors, is_settled = self._descend(window, start, start.position, False, may_turn)
        if _HOPELESS < score < SHARP:
            pose, score, errors, is_settled = self._descend(window, pose, start.position, True, may_turn)
        if not (is_settled and frame.holds(pose.position)):
            return Match(pose, 0.0, self)
        fits_in_part = 0 < score < 0.9 and np.mean((errors * self._strictness)[: self._count // 2] < 2 * _NOISE) > 0.4
        return Match(pose, score, self, bool(fits_in_part))

    def align_visible(self, frame: Frame, pose: Pose, empty: Frame, to_empty: View) -> Match | None:
        """A match on the points that differ from a frame without the object, if they are enough and fit well."""
        window, behind = self._surroundings(frame, pose), self._surroundings(empty, pose.seen_through(to_empty))
        for _ in range(_MOST_STEPS):
            axes = pose.axes
            residuals, errors, expected, background = self._compare(window, axes.shift, axes.factor)
            to_behind = View(behind.step, behind.corner).inverse().after(to_empty).after(axes)
            scenery = sample(behind.pixels, to_behind.show(self._points[: self._count]))
            contrast = (residuals + expected - scenery) ** 2 @ _ONES
            is_visible = (contrast > 10 * _NOISE) & (contrast > errors)
            if is_visible.mean() < _LEAST_VISIBLE:
                return None
            move = self._correction(residuals, errors, background, is_visible, 2)
            pose = pose.moved(complex(*move))
            if math.hypot(*move) < _SETTLED * self.step:
                is_changed = contrast > 10 * _NOISE
                fit = 1 - errors[is_changed].sum() / contrast[is_changed].sum()
                return Match(pose, 0.55, self, is_partial=True) if fit > 0.75 else None
        return None

    def _descend(
        self, window: Window, pose: Pose, start: complex, is_wary: bool, may_turn: bool
    ) -> tuple[Pose, float, Pixels, bool]:
        """The pose, its score, each point's error, and whether the steps came to rest.

        A wary descent gives the boldest edges no more say than the others, as they may be those of a beating wing.
        """
        position, angle, zoom = pose
        before = stride = math.inf
        last, gain = [0.0], 1.0
        for _ in range(_MOST_STEPS):
            turn = cmath.rect(zoom, angle)
            residuals, errors, expected, background = self._compare(window, position, turn)
            total = float(errors.sum())
            if total > _STALLED * before and (score := _score(errors, expected, background)) < _HOPELESS:
                return Pose(position, angle, zoom), score, errors, False
            before = total
            move = self._correction(residuals, errors, background, self._strictness if is_wary else None, 2 + may_turn)
            stride = math.hypot(*move) / self.step
            last, gain = move, min(_secant_gain(last, gain, move), max(2 / (stride + 1e-9), 1))
            position += gain * complex(move[0], move[1]) * turn
            angle += gain * move[2] / self.radius if len(move) > 2 else 0.0
            if stride < (_SETTLED / 3 if is_wary else _SETTLED) or abs(position - start) > 7 * self.step:
                break
        return Pose(position, angle, zoom), _score(errors, expected, background), errors, stride <= _UNSETTLED

    def resized(self, frame: Frame, match: Match, wanted: float) -> Match:
        """The match a little larger or smaller, if that scores as wanted: the object is coming nearer, or leaving."""
        poses = [match.pose._replace(zoom=match.pose.zoom * factor) for factor in (1.04, 1 / 1.04)]
        score, pose = max(((self.score(frame, pose), pose) for pose in poses), key=lambda scored: scored[0])
        better = self.align(frame, pose) if score > match.score + 0.03 else match
        return better if better.score > wanted else match

    def is_in_the_open(self, frame: Frame, pose: Pose) -> bool:
        """Whether the background all round it is plain, so that nothing can be in front of it."""
        window, rim = self._surroundings(frame, pose), self._points[self._count :]
        around = (rim + 4 * self.step * np.exp(1j * np.angle(rim))) * cmath.rect(pose.zoom, pose.angle)
        colours = sample(window.pixels, around / window.step + window.from_frame(pose.position))
        is_odd = (colours - np.sort(colours, axis=0)[len(colours) // 2]) ** 2 @ _ONES > 20 * _NOISE
        return frame.holds(pose.position, self.radius * pose.zoom) and bool(is_odd.mean() < 0.12)

    def score(self, frame: Frame, pose: Pose) -> float:
        """How well it matches at exactly this pose."""
        _, *rest = self._compare(self._surroundings(frame, pose), pose.position, cmath.rect(pose.zoom, pose.angle))
        return _score(*rest)

    def _surroundings(self, frame: Frame, pose: Pose) -> Window:
        reach = (self.radius + abs(self.centre)) * pose.zoom + 7 * self.step
        latest = _latest_surroundings.get(frame)
        if not (latest and latest.step == self.step and latest.holds(pose.position, reach - 3 * self.step)):
            pixels, corner, step = frame.around(pose.position, reach, self.step)
            latest = _latest_surroundings[frame] = Window(smoothed(pixels.astype(np.float32)), corner, step)
        return latest

    def _compare(self, window: Window, position: complex, turn: complex) -> tuple[Pixels, Pixels, Pixels, Pixels]:
        """For each point: its residual in colour, the square of that, the colour expected, and the colour behind it."""
        seen = sample(window.pixels, self._points * (turn / window.step) + window.from_frame(position))
        background = seen.take(self._behind, axis=0)
        expected = self._own + self._clear * background
        residuals = seen[: self._count] - expected
        return residuals, (residuals * residuals) @ _ONES, expected, background

    def _correction(
        self, residuals: Pixels, errors: Pixels, background: Pixels, trust: Pixels | None, freedoms: int
    ) -> list[float]:
        """One Gauss-Newton step, in which points that fit far worse than most count for little."""
        errors = errors * self._strictness
        steep = errors[: self._count // 2].copy()
        steep.partition(len(steep) // 2)
        tolerated = 6 * steep.item(len(steep) // 2) + _NOISE
        weights = np.square(tolerated / (tolerated + errors))
        if trust is not None:
            weights *= trust
        motions = (self._own_motions + self._clear_motions * background.ravel())[:freedoms]
        weighted = motions * weights.repeat(3)
        products = np.vecdot(weighted[:, None], motions)
        _, move = cv2.solve(products, weighted @ residuals.reshape(-1, 1), flags=cv2.DECOMP_CHOLESKY)
        limit = 2.0 * self.step
        return [min(max(-value, -limit), limit) for value in move.ravel().tolist()]


def _secant_gain(last: list[float], last_gain: float, move: list[float]) -> float:
    """By how much to stretch a step, from how little the last one shortened it. Reweighted steps fall short."""
    if not any(last):
        return 1.0
    left = math.sumprod(move, last) / math.sumprod(last, last)
    return min(max(last_gain / max(1 - left, 1e-3), 0.6), _MOST_GAIN)


def _score(errors: Pixels, expected: Pixels, background: Pixels) -> float:
    """The share of the object's contrast that is found: against its background, or in itself if that is less."""
    count = len(errors)
    against = cv2.norm(expected, background, cv2.NORM_L2SQR) / count
    within = float((cv2.meanStdDev(expected[None])[1] ** 2).sum())
    contrast = min(against, 1.5 * within) + _NOISE
    return 1 - (float(np.minimum(errors, 2 * contrast).sum()) / count + _NOISE) / contrast


def _flip(window: Window) -> Window:
    """Its mirror image in the line x = 0."""
    corner = -window.to_frame(window.pixels.shape[1] - 1).conjugate()
    return Window(cv2.flip(window.pixels, 1), corner, window.step)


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
