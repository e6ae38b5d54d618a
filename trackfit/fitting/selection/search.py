"""The search: screen many laws, fit the few best in full, and improve and extend the leader."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from trackfit.fitting.selection.climbing import Climber
from trackfit.fitting.selection.prospect import Forecast
from trackfit.fitting.selection.screening import Screened, Screening, form_of
from trackfit.fitting.selection.task import Task
from trackfit.fitting.selection.trials import Candidate, Trials, best_of
from trackfit.motion.arrays import long_runs, mask_of, runs
from trackfit.motion.rest import last_hit
from trackfit.motion.samples import Samples
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force
from trackfit.physics.law import Law
from trackfit.thresholds import THRESHOLDS

_FINALISTS = 3
_WITHIN_REACH = 4
"""In the price of constants: how much small changes may yet gain."""
_BREAK = 3
"""In the same: about what a fresh start costs."""


class Search:
    def __init__(self, clues: Clues, task: Task):
        self.clues, self.task, self.trials = clues, task, Trials(clues, task)
        self.screening, self.climber = self.trials.screening, Climber(self.trials)

    def run(self) -> Candidate | None:
        screened = self.screening.search()
        finalists = self._finalists(screened)
        if not (leader := best_of(finalists)):
            return None
        best = self.climber.climbed(leader)
        second = best_of(finalists[1:]) if finalists[0] is leader else finalists[0]
        will_do = best.is_at_noise and best.is_measured and finalists[0] is leader
        if second and (self._is_within_reach(second, best) or not (will_do or second.is_lost)):
            best = best_of([best, self.climber.climbed(second)]) or best
        if self.trials.may_hide_taps(best) and not best.law.has_ground:
            best = best_of([best, self._tapped(best, screened)]) or best
        if best.is_lost:
            best = best_of([best, self._salvaged(screened)]) or best
        if not (best.law.steered or best.law.has_ground) and (not best.is_at_noise or self.trials.is_patched(best)):
            best = best_of([best, self._before_last_hit(best)]) or best
        return self._plainest(best if best.is_lost else self._fuller(self.extended(best)))

    def _finalists(self, screened: list[Screened]) -> list[Candidate]:
        """The laws that screened best and, if none of those will do, the plainest that came near."""
        found: list[Candidate] = []
        for each in screened[:_FINALISTS]:
            lead = each.score - screened[0].score
            if found and lead > (6 * self.clues.price if found[0].is_at_noise else each.score / 3):
                break
            entered = self.trials.entered(self._completed(each.law))
            found += filter(None, [entered and best_of([entered, self.trials.with_taps(entered)])])
        plainest = min(screened, key=lambda each: each.promise).law
        if not any(each.is_at_noise or each.law.name == plainest.name for each in found):
            found += filter(None, [self.trials.entered(self._completed(plainest))])
        return found or list(filter(None, [self.trials.entered(self._completed(Law()))]))

    def _is_within_reach(self, candidate: Candidate, best: Candidate) -> bool:
        return candidate.score < best.score + _WITHIN_REACH * self.clues.price

    def _completed(self, law: Law) -> Law:
        whole = self.task.completed(self.clues.seen_by(law), law)
        return law if len(whole) == len(law) else self.screening.form(whole).fitted(whole, 8).law

    def _tapped(self, best: Candidate, screened: list[Screened]) -> Candidate | None:
        """With a control that is mostly tapped. Screening cannot see what it gains, since kicks are free there."""
        steady = [at for at, term in enumerate(best.law) if not term.schedule and isinstance(term.component, Force)]
        plain = (each.law for each in screened if len(each.law) and not any(term.schedule for term in each.law))
        laws = [
            best.law.only(steady),
            *islice(plain, 1),
            *[best.law] * (best.law.has_controls and not best.law.steered),
        ]
        either = (replace(law, steered=steers) for law in laws for steers in {False, law.may_steer})
        parents = {form_of(law): law for law in either}
        found = [each for law in parents.values() for each in self.screening.with_controls(law)]
        form = self.screening.form(best.law)
        worst = form.fitted(best.law, 2).misfit + 2 * form.allowance
        found = [each for each in found if each.misfit < worst and form_of(each.law) != form_of(best.law)]
        found.sort(key=lambda each: each.misfit + self.clues.price * self.task.cost(each.law))
        hopeful = best_of(self.trials.decoded(self._completed(each.law)) for each in found[:2])
        if not hopeful or hopeful.score > best.score + 3 * _WITHIN_REACH * self.clues.price:
            return None
        # Taps mend some of any miss, so they count only if they leave little.
        return tapped if (tapped := self.climber.climbed(hopeful)).fit.excess < 3 * THRESHOLDS.at_noise else None

    def _salvaged(self, screened: list[Screened]) -> Candidate | None:
        """Where no law holds throughout: the law of the part that the plainest ones come nearest to explaining."""
        laws = [each.law for each in sorted(screened, key=lambda each: each.promise) if not each.law.steered][:3]
        is_out = max((self.screening.form(law).misfits(law) for law in laws), key=np.sum)
        if not 0.1 < is_out.mean() < 0.7 or not (part := self._screening_without(is_out)):
            return None
        if not part.form((found := part.search()[0]).law).nearly_explains(found):
            return None
        entered = self.trials.trimmed(self._completed(found.law), self.clues.seen_by(found.law).samples)
        return self.climber.climbed(entered) if entered else None

    def _before_last_hit(self, best: Candidate) -> Candidate | None:
        """The law of the flight alone, since the tumbling after a hit can spoil the screening."""
        samples = self.clues.samples
        if (hit := last_hit(samples)) is None or not (part := self._screening_without(np.arange(len(samples)) >= hit)):
            return None
        if not part.form((found := part.search()[0]).law).nearly_explains(found) or found.law.steered:
            return None
        if found.law.name == best.law.name and best.is_at_noise:
            return None
        entered = self.trials.fitted(self._completed(found.law), part.clues.samples)
        return self.climber.climbed(entered) if entered else None

    def _screening_without(self, is_out: np.ndarray) -> Screening | None:
        samples = self.clues.samples.without(is_out)
        return Screening(self.clues.of(samples), self.task) if len(samples) > 2 * THRESHOLDS.fewest_samples else None

    def extended(self, best: Candidate) -> Candidate:
        """With what the components propose for a miss that is left."""
        for attempt in range(3):
            if best.is_at_noise and not self.trials.is_patched(best):
                break
            laws = [*self._extensions(best), *([] if attempt else self._passed_over(best))]
            hopeful = best_of(self.trials.entered(law, best.stepping) for law in laws)
            if not hopeful or not self._is_within_reach(hopeful, best):
                break
            if (hopeful := self.climber.climbed(hopeful)).score > best.score - 1:
                break
            best = hopeful
        return best

    def _extensions(self, best: Candidate) -> Iterator[Law]:
        """What helps most as a whole, and what explains each long stretch that is left out."""
        samples = self.clues.samples
        is_out = long_runs(~np.isin(samples.rows, best.samples.rows), 2 * THRESHOLDS.fewest_samples)
        stretches = sorted(zip(*runs(is_out), strict=True), key=lambda ends: ends[0] - ends[1])
        screenings = [self.screening]
        if 1 < len(stretches) < 5:
            masks = (mask_of(np.array([start]), np.array([end]), len(samples)) for start, end in stretches[:3])
            screenings += [found for own in masks if (found := self._screening_without(is_out & ~own))]
        for screening in screenings:
            parent = screening.form(best.law).fitted(best.law, 3)
            if math.isfinite(parent.misfit):
                children = screening.extensions(parent)[: 1 + (len(screenings) == 1)]
                gainful = (
                    each for each in children if each.score < parent.score or 3 * each.misfit < 2 * parent.misfit
                )
                yield from (each.law for each in gainful if len(each.law) > len(best.law))

    def _passed_over(self, best: Candidate) -> Iterator[Law]:
        """Screening stops at a plain law that seems to do. Where the full fit shows otherwise: a dearer one."""
        form = self.screening.form(best.law)
        if len(best.law) < 3 and not best.is_at_noise and form.explains(form.scored(best.law)):
            others = self.screening.extensions(self.screening.form(Law()).scored(Law()), is_thorough=True)
            yield from [each.law for each in others if each.law.name != best.law.name][:1]

    def _fuller(self, best: Candidate) -> Candidate:
        """A fit that left out less may have lost only for the breaks that it had not yet been rid of."""

        def hope(each: Candidate) -> float:
            breaks = len(each.samples.bounds[0]) - len(best.samples.bounds[0])
            return each.score - _BREAK * self.clues.price * max(breaks, 0)

        least = len(best.samples) + 2 * THRESHOLDS.fewest_samples
        fuller = min((e for e in self.trials.tried if e.is_at_noise and len(e.samples) > least), key=hope, default=None)
        if fuller and hope(fuller) < best.score + _WITHIN_REACH * self.clues.price:
            return best_of([best, self.climber.climbed(fuller)]) or best
        return best

    def _plainest(self, best: Candidate) -> Candidate:
        """Without a term or a constant that does not win its place clearly, or whose effect is too faint to trust."""

        def will_do(law: Law, score: float, miss: float) -> bool:
            is_close = score < best.score + THRESHOLDS.clear_lead
            is_close |= is_faint(miss, best.fit.miss, best.samples) and law.kinds != best.law.kinds
            return is_close and 0 < len(law.free) < len(best.law.free) and law.is_within(best.law)

        options = [each for each in self.trials.tried if len(each.samples) > 0.95 * len(best.samples)]
        # One that fits as closely by more breaks or switches is no plainer.
        limit = best.score + THRESHOLDS.clear_lead
        options = [each for each in options if each.score < limit or each.fit.unknowns < best.fit.unknowns]
        near = [each for each in self.climber.prospect(best).forecasts if will_do(each.law, each.score, each.miss)]
        options += filter(None, (self.trials.fitted(each.law, best.samples, best) for each in near[:1]))
        found = best_of(each for each in options if will_do(each.law, each.score, each.fit.miss))
        return self._plainest(found) if found else best

    def others(self, best: Candidate) -> list[Forecast]:
        """Every law that was fitted, and those next to the best but for forecasts that were tried and did not hold."""
        fitted = [
            Forecast(each.law, each.stepping, each.score, each.fit.miss, is_fitted=True) for each in self.trials.tried
        ]
        return fitted + [each for each in self.climber.prospect(best).forecasts if each.score > best.score - 1]


def is_faint(miss: float, lesser: float, samples: Samples) -> bool:
    """Whether what parts two misses could be the tracker's own error, on a track that is known to be a tracker's."""
    return bool(samples.least_noise) and miss**2 - lesser**2 < (THRESHOLDS.faintest_effect * samples.pixel) ** 2
