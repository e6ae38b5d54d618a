"""The search: screen many laws, fit the few best in full, and improve the leader by small changes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.selection import revisions
from trackfit.fitting.selection.neighbours import Neighbourhood, is_linear
from trackfit.fitting.selection.score import Ledger, placing_cost
from trackfit.fitting.selection.screening import Screening
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import USUAL_SLOW_VARIANCE, Fit, Iterate, Problem, solve
from trackfit.fitting.solver.grid import Grid
from trackfit.motion.arrays import Floats
from trackfit.motion.samples import Samples
from trackfit.physics.clues import Clues
from trackfit.physics.integrators import AVERAGE_VELOCITY, CONTINUOUS, EXPLICIT, SEMI_IMPLICIT
from trackfit.physics.law import Law
from trackfit.physics.step import Stepping
from trackfit.thresholds import THRESHOLDS

_FINALISTS = 3
_MOST_ROUNDS = 14
_GAME_TICK = 1 / 60
"""The commonest. An even recording at 30 frames a second may hide it."""


@dataclass(frozen=True, eq=False)
class Candidate:
    plain: Fit
    fit: Fit
    """The same through a lens, as all laws are compared."""
    ledger: Ledger
    score: float

    @property
    def law(self) -> Law:
        return self.fit.law

    @property
    def is_at_noise(self) -> bool:
        return self.fit.excess < THRESHOLDS.at_noise


@dataclass(frozen=True, eq=False)
class Forecast:
    """A law and a way of stepping, with the score and the rms that a linearisation expects of them."""

    law: Law
    stepping: Stepping
    score: float
    rms: float
    changes: Floats | None = None


class Search:
    def __init__(self, clues: Clues, task: Task):
        self.clues, self.task = clues, task
        self.screening = Screening(clues, task)
        self.forecasts: list[Forecast] = []
        """Of every law that was fitted."""
        self.cleaned: dict[bool, Samples] = {}
        """The samples as revised so far, with no stretch left out, for laws that steer and those that do not."""
        self._settings: dict[Samples, tuple[Grid, Ledger]] = {}
        self._prospects: dict[Candidate, Prospect] = {}

    def steppings(self, law: Law) -> dict[Stepping, float]:
        """Each way in which the law may have been stepped, with its prior cost in chi-squared."""
        samples, exact = self.clues.samples, Stepping(CONTINUOUS)
        hidden = 1 if samples.tick_seen or not samples.tick else round(samples.tick / _GAME_TICK)
        hidden = hidden if 1 < hidden <= 3 and abs(hidden * _GAME_TICK / (samples.tick or 1) - 1) < 0.01 else 1
        if self.task.integrator:
            return {Stepping(self.task.integrator): 0.0}
        if not samples.tick or any(term.component.needs_exact_motion for term in law):
            return {exact: 0.0}
        is_game, odd = bool(samples.pixel or samples.tick_seen), 1.5 * self.clues.price
        costs = {Stepping(SEMI_IMPLICIT): 4.0 * (hidden > 1 or not is_game), exact: 4.0 * is_game}
        costs |= {Stepping(SEMI_IMPLICIT, hidden): 4.0 * (not is_game)}
        return costs | {Stepping(each, ticks): odd for each in (AVERAGE_VELOCITY, EXPLICIT) for ticks in {1, hidden}}

    def fitted(
        self,
        law: Law,
        samples: Samples,
        start: Candidate | None = None,
        stepping: Stepping | None = None,
    ) -> Candidate | None:
        """The law at its best on these samples, from an earlier candidate's trajectory if one is given."""
        if len(samples) < THRESHOLDS.fewest_samples:
            return None
        if samples not in self._settings:
            self._settings[samples] = Grid.of(samples), Ledger(self.clues.seen_by(law).samples, samples)
        (grid, ledger), costs = self._settings[samples], self.steppings(law)
        stepping = stepping or (start and start.fit.problem.stepping)
        stepping = stepping if stepping in costs else min(costs, key=lambda each: costs[each])
        problem = Problem(samples, grid, self.clues.seen_by(law).surroundings, stepping)
        if not (plain := solve(problem, law, start and start.fit, 4 * start.plain.excess + 2 if start else math.inf)):
            return None
        fit = plain.through_lens(lens := THRESHOLDS.lens)
        unknowns = self.task.cost(fit.law) + placing_cost(fit.law, samples)
        score = ledger.score(ledger.cosines(fit.residuals.view(float)), unknowns, fit.lens_terms, lens) + costs[stepping]
        if not math.isfinite(score):
            return None
        if self.task.model is None:
            loose = uncertainty.unmeasured(fit.iterate.constants, uncertainty.own_covariance(fit))
            score += 2 * ledger.price * len(loose)
        self.forecasts.append(Forecast(fit.law, stepping, score, samples.noise * math.sqrt(fit.excess * samples.axes)))
        return Candidate(plain, fit, ledger, score)

    def entered(self, law: Law, start: Candidate | None = None) -> Candidate | None:
        """The law on all the samples or, if that scores better, cut where it is kicked and without what it misses."""
        reference = self.clues.seen_by(law).samples
        samples = self.cleaned.setdefault(law.steered, reference)
        form, stepping = self.screening.form(law), start and start.fit.problem.stepping
        is_out = form.misfits(law)[np.searchsorted(reference.rows, samples.rows)]
        kicks = np.setdiff1d(np.searchsorted(samples.rows, reference.rows[form.kicks(law)]), [*samples.bounds[0], len(samples)])
        whole = self.fitted(law, samples, None, stepping)
        if (whole and whole.is_at_noise) or not (is_out.any() or len(kicks)):
            return whole
        return _best([whole, self.fitted(law, samples.cut(kicks).without(is_out), None, stepping)])

    def run(self) -> Candidate | None:
        screened = self.screening.search()
        finalists: list[Candidate] = []
        tried = []
        for each in screened[:_FINALISTS]:
            lead = each.score - screened[0].score
            if finalists and lead > (6 * self.clues.price if finalists[0].is_at_noise else each.score / 2):
                break
            finalists += filter(None, [self.entered(self._completed(each.law))])
            tried.append(each)
        if not any(finalist.is_at_noise for finalist in finalists):
            plainest = min(screened, key=lambda each: each.promise)
            finalists += filter(None, [self.entered(self._completed(plainest.law))] if plainest not in tried else [])
        finalists = sorted(finalists or filter(None, [self.entered(self.task.completed(self.clues, Law()))]), key=_score)
        best = None
        for finalist in finalists[:2]:
            if best is None or finalist.score < best.score + 4 * self.clues.price or not best.is_at_noise:
                best = _best([best, self.climbed(finalist)])
        return best and self.extended(best)

    def _completed(self, law: Law) -> Law:
        whole = self.task.completed(self.clues.seen_by(law), law)
        return law if len(whole) == len(law) else self.screening.form(whole).fitted(whole, 8).law

    def extended(self, best: Candidate) -> Candidate:
        """With what the components propose for a miss that is left."""
        for _ in range(3):
            if best.is_at_noise and len(best.fit.samples) > 0.97 * len(self.clues.samples):
                break
            parent = self.screening.form(best.law).scored(best.law)
            options = self.screening.extensions(parent)[:2] if math.isfinite(parent.misfit) else []
            hopeful = _best([self.entered(option.law, best) for option in options])
            if not hopeful or hopeful.score > best.score + 4 * self.clues.price:
                break
            if (hopeful := self.climbed(hopeful)).score > best.score - 1:
                break
            best = hopeful
        return best

    def climbed(self, best: Candidate) -> Candidate:
        """After every small change to the samples or the law that lowers the score."""
        spent: set[object] = set()
        for _ in range(_MOST_ROUNDS):
            if not (better := next((c for c in self._changes(best, spent) if c and c.score < best.score - 0.5), None)):
                break
            best = better
        return best

    def _changes(self, best: Candidate, spent: set[object]) -> Iterator[Candidate | None]:
        """The cheapest and likeliest first. `spent` holds the kinds of change that have failed for this form of law."""
        fit, law = best.fit, best.law

        def once(kind: str) -> bool:
            is_new = (kind, law.name, len(fit.samples.bounds[0])) not in spent
            spent.add((kind, law.name, len(fit.samples.bounds[0])))
            return is_new

        for mend in (revisions.on_nearest_ticks, revisions.without_outliers):
            if (mend, law.name) not in spent and (samples := mend(fit)):
                mended = self.fitted(law, samples, best)
                if mended and mended.score < best.score - 0.5:
                    self._remember(fit.samples, mended)
                    yield mended
                spent.add((mend, law.name))
        yield from (self.fitted(simpler, fit.samples, best) for simpler in revisions.with_fewer_switches(fit))
        if once("join"):
            yield from (self.fitted(law, samples, best) for samples in revisions.joined(fit))
        if not best.is_at_noise and once("cut"):
            yield from (self.fitted(law, samples, best) for samples in revisions.cut_further(fit))
        hopeful = sorted((f for f in self.prospect(best).forecasts if f.score < best.score - 1), key=_score)
        yield from (self.fitted(each.law, fit.samples, best, each.stepping) for each in hopeful[:2])
        if not best.is_at_noise and self.screening.form(law).explains(self.screening.form(law).scored(law)) and once("step"):
            # On a tight orbit the ways of stepping drift too far apart for a linearisation.
            plain = (each for each, cost in self.steppings(law).items() if cost < self.clues.price)
            yield from (self.fitted(law, fit.samples, None, each) for each in plain if each != fit.problem.stepping)
        if once("variants"):
            yield from self._variants(best)
        if not best.is_at_noise and any(term.schedule for term in law) and once("reschedule"):
            yield self.fitted(self.clues.seen_by(law).rescheduled(law), fit.samples, best)

    def _remember(self, before: Samples, mended: Candidate) -> None:
        """Carry stray points and lags over to the laws that are entered later."""
        samples, cleaned = mended.fit.samples, self.cleaned.get(mended.law.steered)
        if cleaned is not None:
            cleaned = cleaned.take(~np.isin(cleaned.rows, np.setdiff1d(before.rows, samples.rows)))
            t, (_, here, there) = cleaned.t.copy(), np.intersect1d(cleaned.rows, samples.rows, return_indices=True)
            t[here] = samples.t[there]
            self.cleaned[mended.law.steered] = replace(cleaned, t=t).take(np.diff(t, prepend=-np.inf) > 0)

    def _variants(self, best: Candidate) -> Iterator[Candidate | None]:
        """The changes that no linearisation can judge. Those that screen far worse are not fitted."""
        law, form = best.law, self.screening.form(best.law)
        laws = [other for index, term in enumerate(law) for other in term.component.variants(index, law)]
        if self.task.model is None:
            laws += [law.without(index) for index in range(len(law)) if not is_linear(law, index)]
        own = form.scored(law) if laws else None
        for other in (form.fitted(self.task.conformed(each), 1) for each in laws):
            if own and other.score < own.score + 2 * self.clues.price:
                yield self.fitted(other.law, best.fit.samples, best)

    def others(self, best: Candidate) -> list[Forecast]:
        """Every law that was fitted, and those next to the best. A forecast that beat it was tried, and did not hold."""
        return self.forecasts + [each for each in self.prospect(best).forecasts if each.score > best.score - 1]

    def prospect(self, candidate: Candidate) -> Prospect:
        if candidate not in self._prospects:
            self._prospects[candidate] = Prospect(candidate, self)
        return self._prospects[candidate]


class Prospect:
    """What one linearisation about a candidate tells of the laws and the ways of stepping near it."""

    def __init__(self, candidate: Candidate, search: Search):
        fit, law = candidate.fit, candidate.law
        self.candidate, self.task, self.costs = candidate, search.task, search.steppings(law)
        self.near = Neighbourhood(law, search.clues.seen_by(law), search.task)
        self.others = [stepping for stepping in self.costs if stepping != fit.problem.stepping]
        widest = replace(fit.trajectory, law=self.near.widest)
        self.iterate = Iterate(fit.problem, widest, self.near.keys, USUAL_SLOW_VARIANCE, self.others)
        self.lens_columns = list(range(len(self.near.keys), len(self.iterate.linear.slopes)))
        self.own_columns = [*range(len(self.near.free)), *self.lens_columns]
        self._slopes = candidate.ledger.cosines(self.iterate.linear.slopes, is_slope=True)

    def _forecast(self, law: Law, stepping: Stepping, residuals: Floats, changes: Floats) -> Forecast:
        samples, ledger = self.candidate.fit.samples, self.candidate.ledger
        cosines = residuals + np.tensordot(changes, self._slopes, 1)
        unknowns = self.task.cost(law) + placing_cost(law, samples)
        score = ledger.score(cosines, unknowns, changes[self.lens_columns], self.candidate.fit.problem.lens)
        rms = samples.noise * float(np.sqrt(np.sum(cosines**2) / len(samples)))
        return Forecast(law, stepping, score + self.costs[stepping], rms, changes)

    @cached_property
    def forecasts(self) -> list[Forecast]:
        """Their scores are set against the candidate's own, from which the linearisation's may differ a little."""
        linear, ledger, stepping = self.iterate.linear, self.candidate.ledger, self.candidate.fit.problem.stepping
        if not np.isfinite(linear.products).all():
            return []
        own = ledger.cosines(linear.residuals)
        outcomes = self.near.outcomes(self.iterate.constants, linear, self.lens_columns)
        found = [self._forecast(law, stepping, own, changes) for _, law, changes in outcomes]
        for other, residuals in zip(self.others, self.iterate.other_residuals, strict=True):
            changes = linear.best(self.own_columns, gradient=linear.slopes @ residuals)
            law = self.iterate.constants.moved(changes).only(range(len(self.candidate.law)))
            found.append(self._forecast(law, other, ledger.cosines(residuals), changes))
        return [replace(each, score=each.score - found[0].score + self.candidate.score) for each in found[1:]]


def _score(scored: Candidate | Forecast) -> float:
    return scored.score


def _best(candidates: list[Candidate | None]) -> Candidate | None:
    return min(filter(None, candidates), key=_score, default=None)
