"""Follow the corners of a key frame through later frames, by inverse compositional Lucas-Kanade."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trackfit.tracking.camera.layers import find_layers
from trackfit.tracking.geometry import Flags, Indices, Points, as_pairs, sample
from trackfit.video import Pixels

UNLABELLED = -1
_HALF = 4
_OFFSETS = (np.arange(-_HALF, _HALF + 1) + 1j * np.arange(-_HALF, _HALF + 1)[:, None]).ravel().astype(np.complex64)
_MOST_CORNERS = 200
_CELLS = 8
_NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (5, 5)) | np.pad(np.ones((3, 3), np.uint8), 1)
_LEAST_SLOPE = 0.15
"""The mean squared gradient that a corner needs in its weakest direction. Compression alone makes less."""
_POOR_FIT = 0.45
"""The residual, as a share of a patch's own contrast, at which it is lost."""
_BASIN = 2.5
"""How many pixels from a guess an alignment can be trusted to reach."""
_SURPRISE = 0.15
"""With this share of the corners not where their pace should take them, the camera has changed its own."""


class Corners:
    """Give it blurred grey pictures in order. Each is matched with the key frame itself, so errors do not add up."""

    labels: Indices
    _steps: Points

    def __init__(self, grey: Pixels, earlier: Corners | None = None) -> None:
        """`earlier` has been followed up to this picture, and hands on its corners with their paces and labels."""
        self._grey_before = self._grey = grey
        points = _detect(grey)
        gradients = _gradients(grey, points)
        products = np.vecdot(gradients[:, :, None], gradients[:, None])
        weakest, strongest = _eigenvalues(products[:, 0, 0], products[:, 0, 1], products[:, 1, 1])
        chosen = np.flatnonzero((weakest > _LEAST_SLOPE * len(_OFFSETS)) & (weakest > 0.04 * strongest))
        chosen = chosen[_spread_first(points[chosen], grey.shape)[:_MOST_CORNERS]]
        points = points[chosen]
        steps: Points = np.zeros(len(points), np.complex64)
        labels = np.full(len(points), UNLABELLED)
        if earlier and len(kept := earlier.alive) and len(points):
            nearest = kept[abs(points[:, None] - earlier.paths[-1][kept]).argmin(axis=1)]
            is_same: Flags = abs(points - earlier.paths[-1][nearest]) < 3
            steps, labels = earlier._steps[nearest], np.where(is_same, earlier.labels[nearest], UNLABELLED)
        self.paths: list[Points] = [points]
        """For each picture, where each corner is. NaN once it is lost."""
        self.labels = labels
        """The layer that each was last seen to move with."""
        self.alive: Indices = np.arange(len(chosen))
        self._steps, self._patches = steps, _patches(grey, points)
        self._energies = (self._patches**2).sum(axis=1)
        self._solvers = np.linalg.inv(products[chosen]) @ gradients[chosen]

    def __len__(self) -> int:
        return len(self.labels)

    def follow(self, grey: Pixels) -> None:
        alive, places = self.alive, np.full(len(self), np.nan, np.complex64)
        if len(alive):
            last, steps = self.paths[-1][alive], self._steps[alive]
            found, errors = self._align(grey, alive, last + steps)
            if len(self.paths) == 1 or np.mean(errors > _POOR_FIT) > _SURPRISE:
                found, errors = self._recover(grey, last, found, errors)
            is_found = (errors < _POOR_FIT) & _is_inside(found, grey.shape)
            self._steps[alive] = np.where(is_found, found - last, 0)
            self.alive = alive[is_found]
            places[self.alive] = found[is_found]
        self.paths.append(places)
        self._grey_before, self._grey = self._grey, grey

    def retract(self) -> None:
        """Forget the last picture."""
        self.paths.pop()
        self._grey = self._grey_before
        self.alive = np.flatnonzero(np.isfinite(self.paths[-1]))

    def _align(self, grey: Pixels, which: Indices, guesses: Points) -> tuple[Points, Pixels]:
        """The nearest match of each corner, and its residual."""
        places, errors, active = guesses.astype(np.complex64), np.ones(len(which)), np.arange(len(which))
        for _ in range(4):
            some = which[active]
            residuals = _patches(grey, places[active]) - self._patches[some]
            moves = np.vecdot(self._solvers[some], residuals[:, None]).view(np.complex64)[:, 0]
            places[active] -= moves
            errors[active] = np.sqrt(np.vecdot(residuals, residuals) / self._energies[some])
            active = active[abs(moves) > 0.12]
            if not len(active):
                break
        errors[active] += 0.1
        return places, np.where(abs(places - guesses) < _BASIN, errors, 1.0)

    def _recover(self, grey: Pixels, last: Points, found: Points, errors: Pixels) -> tuple[Points, Pixels]:
        """Search from afar for the layers' motions, and try each of them on every corner.

        This is the guard against repeating patterns: a corner that fits several takes the one that most corners fit,
        and those for which it is no change of pace count double.
        """
        alive, is_near = self.alive, errors < _POOR_FIT
        far = np.flatnonzero(~is_near)
        far = far[:: len(far) // 64 + 1]
        proposed = np.where(is_near, found, np.nan)
        if len(far):
            pace = self._steps[alive[far]]
            places, misfits = self._align(grey, alive[far], _pyramid_flow(self._grey, grey, last[far], pace))
            proposed[far] = np.where(misfits < _POOR_FIT, places, np.nan)
        layers = find_layers(np.array([last, proposed]), most=4)
        options = np.array([last, *(layer.motion.view(-1).show(last) for layer in layers)])
        residuals = _patches(grey, options.ravel()).reshape(-1, *self._patches[alive].shape) - self._patches[alive]
        misfits = np.sqrt(np.vecdot(residuals, residuals) / self._energies[alive])
        fits = misfits < 1.3 * _POOR_FIT
        votes = (fits * (1 + (abs(options - last - self._steps[alive]) < _BASIN))).sum(axis=1, keepdims=True)
        choice = (fits * votes).argmax(axis=0)
        best = np.where(fits.any(axis=0), options[choice, np.arange(len(alive))], proposed)
        for index, option in enumerate(options[1:], 1):
            # Where most of its corners fit a better motion too, it is that motion plus the pattern's period.
            if np.count_nonzero(fits[index] & (abs(best - option) > _BASIN)) > 0.75 * fits[index].sum():
                best[abs(best - option) < _BASIN] = np.nan
        best = np.where(np.isnan(best), last, best)
        if len(again := np.flatnonzero(~is_near | (abs(best - found) > 1))):
            found[again], errors[again] = self._align(grey, alive[again], best[again])
        return found, errors


def _patches(grey: Pixels, points: Points) -> Pixels:
    """The pixels round each point, less their mean, so that a change of light does not matter."""
    if not len(points):
        return np.empty((0, len(_OFFSETS)), np.float32)
    values = sample(grey, points[:, None] + _OFFSETS).astype(np.float32)
    return values - cv2.reduce(values, 1, cv2.REDUCE_AVG)


def _gradients(grey: Pixels, points: Points) -> Pixels:
    """How the patch round each whole pixel changes with a step across and a step down: (points, 2, pixels)."""
    side = 2 * _HALF + 3
    if not len(points):
        return np.empty((0, 2, len(_OFFSETS)), np.float32)
    rows, columns = (axis.astype(int) - side // 2 for axis in (points.imag, points.real))
    wide = sliding_window_view(grey, (side, side))[rows, columns].astype(np.float32) / 2
    slopes = np.stack([wide[:, 1:-1, 2:] - wide[:, 1:-1, :-2], wide[:, 2:, 1:-1] - wide[:, :-2, 1:-1]], axis=1)
    slopes = slopes.reshape(len(points), 2, -1)
    return slopes - slopes.mean(axis=2, keepdims=True)


def _eigenvalues(xx: Pixels, xy: Pixels, yy: Pixels) -> tuple[Pixels, Pixels]:
    """The lesser and the greater, for each of many symmetric 2x2 matrices."""
    mean, spread = (xx + yy) / 2, np.sqrt(((xx - yy) / 2) ** 2 + xy * xy)
    return mean - spread, mean + spread


def _detect(grey: Pixels) -> Points:
    """Shi-Tomasi corners, strongest first. They are sought at every other pixel, as a patch need not be centred."""
    if min(grey.shape) <= 2 * _HALF + 2:
        return np.empty(0, np.complex64)
    across, down = (slopes.astype(np.float32) for slopes in cv2.spatialGradient(grey))
    strength, _ = _eigenvalues(*(cv2.pyrDown(one) for one in (across * across, across * down, down * down)))
    # Of equal neighbours, as in pixel art, the last is the peak.
    strength *= np.linspace(1, 1.1, strength.size, dtype=np.float32).reshape(strength.shape)
    is_peak = (strength == cv2.dilate(strength, _NEIGHBOURS)) & (strength > 64 * _LEAST_SLOPE)
    cells = np.flatnonzero(is_peak)
    rows, columns = np.divmod(cells[np.argsort(-strength.take(cells))[:900]], strength.shape[1])
    points = (2 * (columns + 1j * rows)).astype(np.complex64)
    return points[_is_inside(points, grey.shape)]


def _spread_first(points: Points, shape: tuple[int, ...]) -> Indices:
    """An order that takes a few from each part of the picture, so that a bold score line cannot take them all."""
    cells = (points.real * _CELLS // shape[1]) * _CELLS + points.imag * _CELLS // shape[0]
    order = np.argsort(cells, kind="stable")
    rank = np.empty(len(points))
    rank[order] = np.arange(len(points)) - cells[order].searchsorted(cells[order])
    # Strength counts too, so that a lone planet has enough of them to make a layer.
    return np.argsort(rank + 3 * np.sqrt(np.arange(len(points)) / 100), kind="stable")


def _is_inside(points: Points, shape: tuple[int, ...]) -> Pixels:
    half_height, half_width = (shape[0] - 1) / 2, (shape[1] - 1) / 2
    return (abs(points.real - half_width) < half_width - _HALF) & (abs(points.imag - half_height) < half_height - _HALF)


def _pyramid_flow(before: Pixels, after: Pixels, points: Points, pace: Points) -> Points:
    moved, _, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        as_pairs(points),
        as_pairs(points + pace),
        winSize=(11, 11),
        maxLevel=3,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.1),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-5,
    )
    return moved.reshape(-1, 2).view(np.complex64)[:, 0]
