"""The one score by which laws, breaks, switches, lags and left-out rows are all ranked. Lower is better."""

import math

import numpy as np

from trackfit.fitting.solver import errors
from trackfit.fitting.solver.gauss_newton import Fit
from trackfit.motion.arrays import Floats, Vectors, long_runs
from trackfit.motion.polynomials import Windows
from trackfit.motion.samples import Samples
from trackfit.physics.law import Law
from trackfit.thresholds import THRESHOLDS

_HIGHEST_DEGREE = 24
_LENS_FREEDOM, _EDGE_FREEDOM = 6, 20


def placing_cost(law: Law, samples: Samples) -> float:
    """What it takes to say when and where the law's terms act, in the price of constants.

    A switch that the state makes, or one at a break, has its time already, and only the player's choice is left. A
    far centre is an unlikely one, and so is a key that is held throughout, or never let go.
    """
    total = 0.0
    for term in law:
        if (centre := term.component.centre(term)) is not None:
            total += 3 * math.log(max(abs(centre - samples.middle) / (2 * samples.extent), 1))
        if term.schedule is not None:
            timed = len(samples.within_pieces(term.schedule.times))
            is_guarded = term.component.guard(term, 0j, 0j) is not None
            # What acts on a car only while no pedal is down has its times from the pedals.
            is_guarded |= law.steered and not term.component.switched
            total += min(timed, 0.75 + 0.25 * timed) if is_guarded else timed
            if term.component.switched:
                total += 0.25 * (len(term.schedule.times) - timed) + 4 * (term.schedule.steadiness(samples.t) > 0.88)
                total += 2 * (len(term.schedule.times) < 2)
    return total


def edge_misfit(law: Law, samples: Samples) -> float:
    """How far, in chi-squared, the switches that the state makes are from where it would. A fit leaves them free."""
    total, motion = 0.0, samples.motion
    for index, term in enumerate(law):
        if not term.schedule or term.component.guard(term, 0j, 0j) is None:
            continue
        times = samples.within_pieces(term.schedule.times)
        # A game notices an edge up to a tick late. A smoothed velocity may be further out.
        moments = (times - lag * samples.step for lag in ((0.75, -0.25) if index in law.fields else (2, -2)))
        early, late = (
            term.component.guard(
                term, np.interp(t, samples.t, motion.position), np.interp(t, samples.t, motion.velocity)
            )
            for t in moments
        )
        blur = samples.noise if index in law.fields else samples.noise / samples.step
        weights, misses = 1 / ((0.5 * (late - early)) ** 2 + blur**2), (early + late) / 2
        if index in law.fields and len(times):
            misses -= np.average(misses, weights=weights)  # The size of a field is free, but it has only one.
        total += float(np.sum(_EDGE_FREEDOM * np.log1p(weights * misses**2 / _EDGE_FREEDOM)))
    return total


class Ledger:
    """Scores residuals on a part of the `reference` samples. The rest are described by their segments, at a price."""

    def __init__(self, reference: Samples, samples: Samples):
        self.price, self.count = THRESHOLDS.price(len(reference)), len(reference)
        self.index = np.searchsorted(reference.rows, samples.rows)
        is_out = np.ones(len(reference), bool)
        is_out[self.index] = False
        is_stretch = long_runs(is_out, 3)
        self.filling = np.zeros(len(reference), complex)
        if is_stretch.any():
            own = reference.whiten(reference.z - reference.motion.position) / reference.noise
            self.filling = is_stretch * own / np.maximum(abs(own) / 2, 1)
        # A segment pays for its parabola, and for each row as well: it is no law, and predicts nothing.
        # Less is asked of what follows a hit near the end, since anything may.
        end = self.index[-1]
        is_hit = end > 0.7 * self.count and np.ptp(reference.piece[end - 2 : end + 6]) > 0
        is_hit &= np.ptp(reference.t[end : end + 2]) < THRESHOLDS.longest_gap * reference.step
        is_aftermath = is_hit & (np.arange(self.count) > end)
        segments = float(reference.windows.mean(is_stretch * np.where(is_aftermath, 0.55, 1)).sum())
        unknowns = (3 * samples.axes + 1) * segments + samples.curve_unknowns
        lags = np.count_nonzero(abs(samples.t - reference.t[self.index]) > 0.1 * reference.step)
        self.strays = np.flatnonzero(is_out & ~is_stretch)
        # The state at a fresh start is measured only by its own piece, and so costs less in a short one.
        first, last = samples.bounds
        starts = (
            2 * samples.axes * THRESHOLDS.price_per_log_row * np.log(last - first + 1).sum()
            + self.price * len(first) / 2
        )
        # A break that only a law has called for is more likely a patch on that law.
        is_own = (np.diff(reference.piece[self.index[first]], prepend=-1) == 0) & (
            np.diff(self.index, prepend=0)[first] < 3
        )
        unknowns += 1.5 * np.sum(is_own)
        self.fixed = (
            self.price * unknowns
            + starts
            + THRESHOLDS.outlier**2 * 0.7 * len(self.strays)
            + THRESHOLDS.lag_price * lags
            + THRESHOLDS.left_out_row * np.sum(is_stretch & ~is_aftermath)
        )
        self.measurements = reference.axes * len(reference)
        self.plausible = 10 + (THRESHOLDS.plausible_miss * reference.extent / reference.noise) ** 2
        self.spare = samples.axes * (len(samples) - 2 * len(samples.bounds[0]))

    def cosines(self, residuals: Floats, is_slope: bool = False) -> Floats:
        """The spectrum of residuals, or of their slopes, that have x and y interleaved on the last axis."""
        filled = np.tile(self.filling * (not is_slope), (*residuals.shape[:-1], 1))
        filled[..., self.index] = own = np.ascontiguousarray(residuals[..., : 2 * len(self.index)]).view(complex)
        # A stray point takes its neighbours' place, so that a smooth miss stays smooth without it.
        after = np.minimum(np.searchsorted(self.index, self.strays), len(self.index) - 1)
        filled[..., self.strays] = (own[..., after] + own[..., np.maximum(after - 1, 0)]) / 2
        return errors.spectrum(filled.view(float), self.count)

    def score(
        self, cosines: Floats, cost: float, placing: float = 0, lens_terms: Floats | None = None, lens: float = 0.0
    ) -> float:
        """`cost` is the law's prior cost with its constants, and `placing` that of its switches."""
        unknowns, excess = cost + placing, float(np.vdot(cosines, cosines)) / self.measurements
        bend = float(lens_terms @ lens_terms) / lens**2 if lens and lens_terms is not None else 0.0
        # Most views are nearly square on, but some are far from it: Student's t.
        bend = (_LENS_FREEDOM + 2) * math.log1p(bend / _LENS_FREEDOM) + bend / 15
        # With few rows to spare, any law fits.
        crowding = 2 * min(unknowns, 20) ** 2 / max(self.spare - min(unknowns, 20), 1)
        # However smooth it is, a large miss is no error of measurement.
        implausible = THRESHOLDS.large_miss_price * math.log1p(excess / self.plausible)
        prices = THRESHOLDS.wariness(excess / THRESHOLDS.at_noise) * cost + placing + implausible
        total = errors.misfit(cosines) + bend + self.price * prices + crowding + self.fixed
        return total if total == total else np.inf

    def of_smooth_curve(self, fit: Fit) -> float:
        """The score of a polynomial through each piece, which assumes no law at all."""
        samples = fit.samples
        windows, left, unknowns = Windows(samples.t, samples.piece), samples.z.view(float).reshape(-1, 2).T.copy(), 0
        basis = [each[0] for each in windows.basis(min(_HIGHEST_DEGREE, int(windows.count.max()) // 2))]
        sizes = []
        for polynomial in basis:
            sizes.append(windows.sum(left * polynomial))
            left -= windows.spread(sizes[-1]) * polynomial
        gains = np.array(sizes) ** 2 / (3 * windows.mean(samples.errors**2)) - self.price
        gains[:2] = np.inf
        degrees = np.argmax(np.cumsum(np.minimum(gains, 1e12), axis=0), axis=0)
        for order in range(2, len(basis)):
            left += windows.spread(sizes[order] * (order > degrees)) * basis[order]
            unknowns += int(np.sum(order <= degrees))
        residuals: Vectors = samples.whiten(left[0] + 1j * left[1]) / samples.noise
        return self.score(self.cosines(residuals.view(float)), 0, unknowns)
