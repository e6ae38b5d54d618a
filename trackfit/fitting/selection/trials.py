"""Fit one law after another in full to the same clues, and score each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from trackfit.fitting.selection import revisions
from trackfit.fitting.selection.score import Ledger, edge_misfit, placing_cost
from trackfit.fitting.selection.screening import Screening
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import Fit, Problem, solve
from trackfit.fitting.solver.grid import Grid
from trackfit.motion.arrays import middle
from trackfit.motion.samples import Samples
from trackfit.physics.clues import Clues
from trackfit.physics.integrators import AVERAGE_VELOCITY, CONTINUOUS, EXPLICIT, SEMI_IMPLICIT
from trackfit.physics.law import Law
from trackfit.physics.step import Stepping
from trackfit.thresholds import THRESHOLDS

_TAP_PRICES = (1.0, 0.4)
"""In the price of constants. A fit feels a faint tap for longer than the decoder does, so a second try asks less."""
_GAME_TICK = 1 / 60
"""The commonest. An even recording at 30 frames a second may hide it."""
_WIDEST_TURN = 0.35
"""In radians: what one step of Runge-Kutta follows well enough."""
_LESS_LIKELY = 4.0
"""In chi-squared: the prior cost of a plain way of stepping that is not the likeliest."""


@dataclass(frozen=True, eq=False)
class Candidate:
    plain: Fit
    fit: Fit
    """The same through a lens, as laws are compared unless the track is known to come from a screen."""
    ledger: Ledger
    score: float
    is_measured: bool
    """The data measure all its constants."""

    @property
    def law(self) -> Law:
        return self.fit.law

    @property
    def samples(self) -> Samples:
        return self.fit.samples

    @property
    def stepping(self) -> Stepping:
        return self.fit.problem.stepping

    @property
    def is_at_noise(self) -> bool:
        return self.fit.excess < THRESHOLDS.at_noise

    @property
    def is_lost(self) -> bool:
        """No small change could save it."""
        return self.fit.misses_hopelessly and self.fit.excess > 30 * THRESHOLDS.at_noise


def best_of(candidates: Iterable[Candidate | None]) -> Candidate | None:
    return min(filter(None, candidates), key=lambda each: each.score, default=None)


def _substeps(clues: Clues) -> int:
    """Into how many a step of exact motion must be split, where the path turns far from one sample to the next."""
    samples = clues.samples
    strides = np.where(np.diff(samples.piece) == 0, np.diff(samples.z), 0)
    is_clear = np.minimum(abs(strides[1:]), abs(strides[:-1])) > 10 * samples.noise
    turn = middle(abs(np.angle(strides[1:][is_clear] / strides[:-1][is_clear])), 0.9)
    return min(1 + int(turn / _WIDEST_TURN), 4)


class Trials:
    def __init__(self, clues: Clues, task: Task, with_lens: bool = True):
        self.clues, self.task = clues, task
        self.lens = THRESHOLDS.lens * (with_lens and not clues.samples.is_drawn)
        self.screening = Screening(clues, task)
        self.tried: list[Candidate] = []
        self._cleaned: dict[bool, Samples] = {}
        """The samples as revised so far, with no stretch left out, for laws that steer and those that do not."""
        self._decoded: set[tuple[object, ...]] = set()
        self._settings: dict[Samples, tuple[Grid, Ledger]] = {}

    def steppings(self, law: Law) -> dict[Stepping, float]:
        """Each way in which the law may have been stepped, with its prior cost in chi-squared."""
        samples, exact = self.clues.samples, Stepping(CONTINUOUS, self.clues.remembered(_substeps))
        if self.task.integrator:
            return {exact if self.task.integrator is CONTINUOUS else Stepping(self.task.integrator): 0.0}
        if not samples.tick:
            return {exact: 0.0}
        # A stutter shows the ticks, unless the capture took just every other one.
        hidden, most = round(samples.tick / _GAME_TICK), 2 if samples.tick_seen else THRESHOLDS.most_ticks_a_frame
        hidden = hidden if 1 < hidden <= most and abs(hidden * _GAME_TICK / samples.tick - 1) < 0.01 else 1
        if any(term.component.needs_exact_motion for term in law):
            return {exact: 0.0} | {Stepping(SEMI_IMPLICIT, n): _LESS_LIKELY for n in {1, hidden} if samples.pixel}
        is_game, odd = bool(samples.pixel or samples.tick_seen), 1.5 * self.clues.price
        costs = {Stepping(SEMI_IMPLICIT): _LESS_LIKELY, exact: _LESS_LIKELY * is_game}
        costs |= {Stepping(SEMI_IMPLICIT, 1 if samples.tick_seen else hidden): _LESS_LIKELY * (not is_game)}
        costs.setdefault(Stepping(SEMI_IMPLICIT, hidden), _LESS_LIKELY / 2)
        return costs | {Stepping(each, ticks): odd for each in (AVERAGE_VELOCITY, EXPLICIT) for ticks in {1, hidden}}

    def fitted(
        self, law: Law, samples: Samples, start: Candidate | None = None, stepping: Stepping | None = None
    ) -> Candidate | None:
        """The law at its best on these samples, from an earlier candidate's trajectory if one is given."""
        if len(samples) < THRESHOLDS.fewest_samples:
            return None
        if samples not in self._settings:
            self._settings[samples] = Grid.of(samples), Ledger(self.clues.seen_by(law).samples, samples)
        (grid, ledger), costs = self._settings[samples], self.steppings(law)
        stepping = start.stepping if start and not stepping else stepping
        stepping = stepping if stepping in costs else min(costs, key=lambda each: costs[each])
        problem = Problem(samples, grid, self.clues.seen_by(law).surroundings, stepping)
        plain = solve(problem, law, start.plain, 4 * start.plain.excess + 2) if start else solve(problem, law)
        if not plain:
            return None
        fit = plain.through_lens(self.lens)
        cosines, placing = ledger.cosines(fit.residuals.view(float)), placing_cost(fit.law, samples)
        score = ledger.score(cosines, self.task.cost(fit.law), placing, fit.lens_terms, fit.lens) + costs[stepping]
        score += edge_misfit(fit.law, samples)
        if not math.isfinite(score):
            return None
        loose = 0
        if self.task.model is None:
            spread = uncertainty.own_covariance(fit)
            loose = len(uncertainty.unmeasured(fit.iterate.constants, spread, THRESHOLDS.loose_constant))
        self.tried.append(Candidate(plain, fit, ledger, score + 2 * ledger.price * loose, not loose))
        return self.tried[-1]

    def entered(self, law: Law, stepping: Stepping | None = None) -> Candidate | None:
        """The law on all the samples or, if that scores better, cut where it is kicked and without what it misses."""
        samples = self._cleaned.setdefault(law.steered, self.clues.seen_by(law).samples)
        whole = self.fitted(law, samples, None, stepping)
        return whole if whole and whole.is_at_noise else best_of([whole, self.trimmed(law, samples, stepping)])

    def with_taps(self, candidate: Candidate) -> Candidate | None:
        """The candidate `decoded`, if it may gain by that and this form of law has not been."""
        law = candidate.law
        form = law.steered, law.name, *(tuple(term.component.chosen.values()) for term in law), *law.free
        if not law.has_controls or form in self._decoded or not self.may_hide_taps(candidate):
            return None
        self._decoded.add(form)
        return self.decoded(law, candidate.stepping)

    def decoded(self, law: Law, stepping: Stepping | None = None) -> Candidate | None:
        """The law with every tap of its controls, in place of the breaks that those make. A fit shows more of them."""
        clues, best = self.clues.seen_by(law), None
        for share in _TAP_PRICES:
            found = self.fitted(*clues.decoded(law, share * clues.price), None, stepping)
            if found and found.fit.excess > 10 * THRESHOLDS.at_noise:
                found = best_of([found, *(self.fitted(found.law, s, found) for s in revisions.cut_further(found.fit))])
            if not found or (best and found.score > best.score - clues.price):
                return best_of([best, found])
            best, law = found, found.law
            if best.fit.slow_variance < 2 * THRESHOLDS.at_noise and len(best.samples.bounds[0]) == 1:
                break
        return best

    def trimmed(self, law: Law, samples: Samples, stepping: Stepping | None = None) -> Candidate | None:
        """Trimming improves the constants, and better constants show what else to trim."""
        form, rows, found = self.screening.form(law), self.clues.samples.rows, list[Candidate | None]()
        shape = len(samples), len(samples.bounds[0])
        for _ in range(3):
            kicks = np.searchsorted(samples.rows, rows[form.kicks(law)])
            is_out = form.misfits(law)[np.searchsorted(rows, samples.rows)]
            kept = samples.cut(kicks[kicks < len(samples)]).without(is_out)
            if shape == (shape := (len(kept), len(kept.bounds[0]))):
                break
            found.append(trimmed := self.fitted(self.acting(law, kept), kept, None, stepping))
            if not trimmed or trimmed.fit.excess < 10 * THRESHOLDS.at_noise or trimmed.fit.misses_hopelessly:
                break
            law = trimmed.law
        # The little that is left of a glitch may still outweigh all else.
        if (best := best_of(found)) and not best.is_at_noise and (mended := revisions.without_outliers(best.fit)):
            return best_of([best, self.fitted(best.law, mended, best)])
        return best

    def acting(self, law: Law, samples: Samples) -> Law:
        """Without the terms that are never on: they were found for what is now left out, or explained otherwise."""
        acting = [at for at, term in enumerate(law) if not term.schedule or term.schedule.at(samples.t).any()]
        return law if self.task.model or len(acting) == len(law) else law.only(acting)

    def may_hide_taps(self, candidate: Candidate) -> bool:
        """Whether it misses or leaves out some of the track, or has a break at which the body stays in its place."""
        own = candidate.samples
        start, end = own.bounds[0][1:], own.bounds[1][:-1]
        gaps, velocity = own.t[start] - own.t[end], own.motion.velocity
        is_kick = abs(own.z[start] - own.z[end]) < 2 * gaps * np.abs(velocity[[start, end]]).max(axis=0) + 5 * own.noise
        is_kick &= gaps < THRESHOLDS.longest_gap * own.step
        return bool(is_kick.any()) or not candidate.is_at_noise or self.is_patched(candidate)

    def is_patched(self, candidate: Candidate) -> bool:
        """Whether it needs breaks that the track did not show by itself, or leaves some of it out."""
        own, reference = candidate.samples, self.clues.samples
        return len(own.bounds[0]) > len(reference.bounds[0]) + 1 or len(own) < 0.97 * len(reference)

    def remember(self, before: Samples, mended: Candidate) -> None:
        """Carry stray points and lags over to the laws that are entered later."""
        samples, cleaned = mended.samples, self._cleaned.get(mended.law.steered)
        if cleaned is not None:
            cleaned = cleaned.take(~np.isin(cleaned.rows, np.setdiff1d(before.rows, samples.rows)))
            t, (_, here, there) = cleaned.t.copy(), np.intersect1d(cleaned.rows, samples.rows, return_indices=True)
            t[here] = samples.t[there]
            self._cleaned[mended.law.steered] = replace(cleaned, t=t).take(np.diff(t, prepend=-np.inf) > 0)
