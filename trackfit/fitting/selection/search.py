"""The search: screen many laws, fit the few best in full, and improve the leader by small changes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.selection import revisions
from trackfit.fitting.selection.neighbours import Neighbourhood, is_linear
from trackfit.fitting.selection.score import Ledger, placing_cost
from trackfit.fitting.selection.screening import Screened, Screening
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import Fit, Iterate, Problem, solve
from trackfit.fitting.solver.grid import Grid
from trackfit.motion.arrays import Floats, long_runs, mask_of, runs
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
        self.tried: list[Candidate] = []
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
        if not samples.tick:
            return {exact: 0.0}
        if any(term.component.needs_exact_motion for term in law):
            return {exact: 0.0} | {Stepping(SEMI_IMPLICIT, ticks): 4.0 for ticks in {1, hidden} if samples.pixel}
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
        fit = plain.through_lens(lens := 0.0 if samples.is_drawn else THRESHOLDS.lens)
        cosines, placing = ledger.cosines(fit.residuals.view(float)), placing_cost(fit.law, samples)
        score = ledger.score(cosines, self.task.cost(fit.law), placing, fit.lens_terms, lens) + costs[stepping]
        if not math.isfinite(score):
            return None
        if self.task.model is None:
            loose = uncertainty.unmeasured(fit.iterate.constants, uncertainty.own_covariance(fit))
            score += 2 * ledger.price * len(loose)
        self.tried.append(Candidate(plain, fit, ledger, score))
        return self.tried[-1]

    def entered(self, law: Law, start: Candidate | None = None) -> Candidate | None:
        """The law on all the samples or, if that scores better, cut where it is kicked and without what it misses."""
        samples = self.cleaned.setdefault(law.steered, self.clues.seen_by(law).samples)
        whole = self.fitted(law, samples, None, start and start.fit.problem.stepping)
        return whole if whole and whole.is_at_noise else _best([whole, self._trimmed(law, samples, start)])

    def _trimmed(self, law: Law, samples: Samples, start: Candidate | None) -> Candidate | None:
        """Trimming improves the constants, and better constants show what else to trim."""
        form, rows, found = self.screening.form(law), self.clues.samples.rows, list[Candidate | None]()
        shape = len(samples), len(samples.bounds[0])
        for _ in range(3):
            kicks = np.searchsorted(samples.rows, rows[form.kicks(law)])
            kept = samples.cut(kicks[kicks < len(samples)]).without(
                form.misfits(law)[np.searchsorted(rows, samples.rows)]
            )
            if shape == (shape := (len(kept), len(kept.bounds[0]))):
                break
            found.append(trimmed := self.fitted(law, kept, None, start and start.fit.problem.stepping))
            if not trimmed or trimmed.fit.excess < 10 * THRESHOLDS.at_noise or trimmed.fit.misses_hopelessly:
                break
            law = trimmed.law
        # The little that is left of a glitch may still outweigh all else.
        if (best := _best(found)) and not best.is_at_noise and (mended := revisions.without_outliers(best.fit)):
            return _best([best, self.fitted(best.law, mended, best)])
        return best

    def run(self) -> Candidate | None:
        screened = self.screening.search()
        finalists: list[Candidate] = []
        for each in screened[:_FINALISTS]:
            lead = each.score - screened[0].score
            if finalists and lead > (6 * self.clues.price if finalists[0].is_at_noise else each.score / 3):
                break
            finalists += filter(None, [self.entered(self._completed(each.law))])
        if not any(each.is_at_noise for each in finalists):
            plainest = min(screened, key=lambda each: each.promise)
            if all(plainest.law.name != each.law.name for each in finalists):
                finalists += filter(None, [self.entered(self._completed(plainest.law))])
        finalists = finalists or list(filter(None, [self.entered(self._completed(Law()))]))
        if not (leader := _best([*finalists])):
            return None
        best = self.climbed(leader)
        if second := _best([each for each in finalists if each is not leader]):
            second = second if finalists[0] is leader else finalists[0]
            if second.score < best.score + 4 * self.clues.price or (not best.is_at_noise and not self._is_lost(second)):
                best = min(best, self.climbed(second), key=_score)
        if self._is_lost(best):
            best = _best([best, self._salvaged(screened)]) or best
        return self._plainest(best if self._is_lost(best) else self.extended(best))

    @staticmethod
    def _is_lost(candidate: Candidate) -> bool:
        return candidate.fit.misses_hopelessly and candidate.fit.excess > 30 * THRESHOLDS.at_noise

    def _completed(self, law: Law) -> Law:
        whole = self.task.completed(self.clues.seen_by(law), law)
        return law if len(whole) == len(law) else self.screening.form(whole).fitted(whole, 8).law

    def _salvaged(self, screened: list[Screened]) -> Candidate | None:
        """Where no law holds throughout: the law of the part that the plainest ones come nearest to explaining."""
        laws = [each.law for each in sorted(screened, key=lambda each: each.promise) if not each.law.steered][:3]
        is_out = max((self.screening.form(law).misfits(law) for law in laws), key=np.count_nonzero)
        if not 0.1 < is_out.mean() < 0.7:
            return None
        part = Screening(self.clues.of(self.clues.samples.without(is_out)), self.task)
        if not part.form((found := part.search()[0]).law).nearly_explains(found):
            return None
        entered = self._trimmed(self._completed(found.law), self.clues.seen_by(found.law).samples, None)
        return entered and self.climbed(entered)

    def extended(self, best: Candidate) -> Candidate:
        """With what the components propose for a miss that is left."""
        for attempt in range(3):
            if best.is_at_noise and len(best.fit.samples) > 0.97 * len(self.clues.samples):
                break
            hopeful = _best(
                [
                    self.entered(law, best)
                    for law in (*self._extensions(best), *([] if attempt else self._passed_over(best)))
                ]
            )
            if not hopeful or hopeful.score > best.score + 4 * self.clues.price:
                break
            if (hopeful := self.climbed(hopeful)).score > best.score - 1:
                break
            best = hopeful
        return best

    def _extensions(self, best: Candidate) -> Iterator[Law]:
        """For each long stretch that is left out, what explains that one. If there is none, what helps most."""
        samples = self.clues.samples
        is_out = long_runs(~np.isin(samples.rows, best.fit.samples.rows), 2 * THRESHOLDS.fewest_samples)
        stretches = sorted(zip(*runs(is_out), strict=True), key=lambda ends: ends[0] - ends[1])
        screenings = [self.screening]
        if 1 < len(stretches) < 5:
            others = (
                is_out & ~mask_of(np.array([start]), np.array([end]), len(samples)) for start, end in stretches[:3]
            )
            screenings = [Screening(self.clues.of(samples.without(each)), self.task) for each in others]
        for screening in screenings:
            parent = screening.form(best.law).scored(best.law)
            if math.isfinite(parent.misfit):
                children = screening.extensions(parent)[: 1 + (len(screenings) == 1)]
                yield from (child.law for child in children if child.score < parent.score)

    def _passed_over(self, best: Candidate) -> Iterator[Law]:
        """Screening stops at a plain law that seems to do. Where the full fit shows that it does not: the dearer ones."""
        form = self.screening.form(best.law)
        if len(best.law) == 1 and form.explains(form.scored(best.law)) and not best.is_at_noise:
            others = self.screening.extensions(self.screening.form(Law()).scored(Law()), is_thorough=True)
            yield from [each.law for each in others if each.law.name != best.law.name][:1]

    def _plainest(self, best: Candidate) -> Candidate:
        """Without a term or a constant that does not win its place clearly, or that does less than a tracker errs by."""

        def will_do(law: Law, score: float, miss: float) -> bool:
            is_close = score < best.score + THRESHOLDS.clear_lead or is_faint(miss, best.fit.miss, best.fit.samples)
            return is_close and 0 < len(law.free) < len(best.law.free) and law.is_within(best.law)

        near = (each for each in self.prospect(best).forecasts if will_do(each.law, each.score, each.rms))
        plainer = min(near, key=_score, default=None)
        options = [plainer and self.fitted(plainer.law, best.fit.samples, best)]
        options += [each for each in self.tried if each.score < best.score + THRESHOLDS.clear_lead]
        found = _best([each for each in options if each and will_do(each.law, each.score, each.fit.miss)])
        return self._plainest(found) if found else best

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
            for samples in revisions.joined(fit):
                yield (joined := self.fitted(law, samples, best))
                # Breaks may have been standing in for a term, such as a slight drag.
                is_several = len(samples.bounds[0]) < len(fit.samples.bounds[0]) - 1
                if joined and is_several and joined.score < best.score + 12 * self.clues.price:
                    yield from self._forecast_to_beat(joined, best.score)
        if not best.is_at_noise and once("cut"):
            yield from (self.fitted(law, samples, best) for samples in revisions.cut_further(fit))
        yield from self._forecast_to_beat(best, best.score)
        if (
            not best.is_at_noise
            and self.screening.form(law).explains(self.screening.form(law).scored(law))
            and once("step")
        ):
            # On a tight orbit the ways of stepping drift too far apart for a linearisation.
            plain = (each for each, cost in self.steppings(law).items() if cost < self.clues.price)
            yield from (self.fitted(law, fit.samples, None, each) for each in plain if each != fit.problem.stepping)
        if once("variants"):
            yield from self._variants(best)
        if once("hunches"):
            clues = self.clues.seen_by(law)
            hunches = (each for component in self.task.offered(law) for each in component.hunches(clues, law))
            yield from (self.fitted(self.task.conformed(each), fit.samples, best) for each in hunches)
        if not best.is_at_noise and any(term.schedule for term in law) and once("reschedule"):
            yield self.fitted(self.clues.seen_by(law).rescheduled(law), fit.samples, best)

    def _forecast_to_beat(self, near: Candidate, score: float) -> Iterator[Candidate | None]:
        hopeful = sorted((each for each in self.prospect(near).forecasts if each.score < score - 1), key=_score)
        yield from (self.fitted(each.law, near.fit.samples, near, each.stepping) for each in hopeful[:2])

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
        fitted = [Forecast(each.law, each.fit.problem.stepping, each.score, each.fit.miss) for each in self.tried]
        return fitted + [each for each in self.prospect(best).forecasts if each.score > best.score - 1]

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
        self.iterate = Iterate(fit.problem, widest, self.near.keys, self.others).through_lens(fit.lens)
        self.lens_columns = list(range(len(self.near.keys), len(self.iterate.linear.slopes)))
        self.own_columns = [*range(len(self.near.free)), *self.lens_columns]
        self._slopes = candidate.ledger.cosines(self.iterate.linear.slopes, is_slope=True)

    def _forecast(self, law: Law, stepping: Stepping, residuals: Floats, changes: Floats) -> Forecast:
        samples, ledger = self.candidate.fit.samples, self.candidate.ledger
        cosines = residuals + np.tensordot(changes, self._slopes, 1)
        lens = self.candidate.fit.lens
        score = ledger.score(cosines, self.task.cost(law), placing_cost(law, samples), changes[self.lens_columns], lens)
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


def is_faint(miss: float, lesser: float, samples: Samples) -> bool:
    """Whether what parts two misses could be the tracker's own error, on a track that is known to be a tracker's."""
    return bool(samples.least_noise) and miss**2 - lesser**2 < (THRESHOLDS.faintest_effect * samples.pixel) ** 2
