"""Improve a fit by small changes to its samples and its law, for as long as the score falls."""

from collections.abc import Iterator

import numpy as np

from trackfit.fitting.selection import revisions
from trackfit.fitting.selection.neighbours import is_linear
from trackfit.fitting.selection.prospect import Prospect
from trackfit.fitting.selection.trials import Candidate, Trials, best_of
from trackfit.physics.component import Constraint
from trackfit.physics.law import Law
from trackfit.thresholds import THRESHOLDS

_MOST_ROUNDS, _MOST_MENDS = 14, 2
_LEAST_GAIN = 0.5
_ADRIFT = 0.002
"""Of the path's extent."""


class Climber:
    def __init__(self, trials: Trials):
        self.trials, self.price = trials, trials.clues.price
        self._prospects: dict[Candidate, Prospect] = {}

    def prospect(self, candidate: Candidate) -> Prospect:
        if candidate not in self._prospects:
            self._prospects[candidate] = Prospect(candidate, self.trials)
        return self._prospects[candidate]

    def climbed(self, best: Candidate) -> Candidate:
        spent: set[tuple[object, ...]] = {("readmit", best.law.name)}
        for _ in range(3 if best.is_lost else _MOST_ROUNDS):
            better = next((each for each in self._changes(best, spent) if _beats(each, best)), None)
            if not better:
                break
            best = better
        return best

    def _changes(self, best: Candidate, spent: set[tuple[object, ...]]) -> Iterator[Candidate | None]:
        """The cheapest and likeliest first. `spent` holds the kinds of change that were tried on this form of law."""
        fit, law, fitted = best.fit, best.law, self.trials.fitted
        clues, task = self.trials.clues.seen_by(law), self.trials.task

        def once(kind: str) -> bool:
            is_new = (own := (kind, law.name, len(fit.samples.bounds[0]))) not in spent
            spent.add(own)
            return is_new

        is_changed = any(key[:1] == (revisions.without_outliers,) and key[1] != law.name for key in spent)
        if is_changed and once("strays") and (whole := revisions.with_strays(fit.samples, clues.samples)):
            yield fitted(law, whole, best)
        yield self.trials.with_taps(best)
        if once("contacts") and (parted := revisions.cut_at_contacts(fit)):
            yield fitted(law, parted, best)
        for mend in (revisions.on_nearest_ticks, revisions.without_outliers):
            # Done over and over, it would nibble away whatever the law misses.
            turns = [key for turn in range(_MOST_MENDS) if (key := (mend, law.name, turn)) not in spent]
            if fit.converged and turns and (samples := mend(fit)):
                spent.add(turns[0])
                if (mended := fitted(law, samples, best)) and _beats(mended, best):
                    if mended.fit.excess < 2 * THRESHOLDS.at_noise:
                        self.trials.remember(fit.samples, mended)
                    yield mended
                spent.update(turns)
        if len(fit.samples) < 0.98 * len(clues.samples) and ("readmit", law.name) not in spent:
            spent.add(("readmit", law.name))
            yield self.trials.entered(law, best.stepping)
        yield from (fitted(simpler, fit.samples, best) for simpler in revisions.with_fewer_switches(fit))
        if once("switches"):
            yield from (fitted(each, fit.samples, best) for each in revisions.with_switches_at_breaks(fit))
        if once("join"):
            yield from self._joined(best)
        has_corner = 0 < len(fit.iterate.switches) < 3 and law.has(Constraint)
        if (
            (fit.excess > 5 or has_corner)
            and once("stepping")
            and _beats(other := best_of(self._restepped(best)), best)
        ):
            # A constraint that is stepped in ticks loses energy, which must not take the place of a drag.
            yield best_of([other, *self._forecast_to_beat(best, best.score)])
        if fit.excess > 5 and once("drift"):
            yield from self._without_drift(best)
        if not best.is_at_noise and once("forecast stepping"):
            # Before any term is added to mend what only the way of stepping causes.
            hoped = next((each for each in self.prospect(best).forecasts if each.is_restepping), None)
            if hoped and hoped.score < best.score - 2 * self.price:
                yield fitted(hoped.law, fit.samples, best, hoped.stepping)
        if once("hunches"):
            hunches = (each for component in task.considered(law) for each in component.hunches(clues, law))
            yield from (self._refitted(task.conformed(each), best) for each in hunches)
        yield from self._forecast_to_beat(best, best.score)
        if not best.is_at_noise and once("cut"):
            yield from (fitted(law, samples, best) for samples in revisions.cut_further(fit))
        if (form := ("variants", law.name, len(fit.samples.bounds[0]))) not in spent:
            yield from self._variants(best)
            spent.add(form)
        is_missed = not best.is_at_noise or self.trials.is_patched(best)
        if is_missed and any(term.schedule for term in law) and once("reschedule"):
            yield self._refitted(clues.rescheduled(law), best)

    def _refitted(self, law: Law, best: Candidate) -> Candidate | None:
        """On the same samples, and afresh too if they were patched to suit the law before."""
        law = self.trials.acting(law, best.samples)
        is_near = {term.name for term in law} >= {term.name for term in best.law}
        same = self.trials.fitted(law, best.samples, best if is_near else None)
        found = best_of([same, self.trials.entered(law, best.stepping)]) if self.trials.is_patched(best) else same
        if _switch_count(law) < _switch_count(best.law) - 2:
            return best_of([found, self.trials.decoded(law, best.stepping)])  # The hunch has lost the taps.
        return best_of([found, self.trials.with_taps(found)]) if found and not best.law.has_controls else found

    def _joined(self, best: Candidate) -> Iterator[Candidate | None]:
        for samples in revisions.joined(best.fit):
            yield (joined := self.trials.fitted(best.law, samples, best))
            # Breaks may have been standing in for a term, such as a slight drag.
            is_several = len(samples.bounds[0]) < len(best.samples.bounds[0]) - 1
            if joined and is_several and joined.score < best.score + 12 * self.price:
                yield from self._forecast_to_beat(joined, best.score)

    def _forecast_to_beat(self, near: Candidate, score: float) -> Iterator[Candidate | None]:
        forecasts = self.prospect(near).forecasts
        # Another way of stepping adds nothing to the law, so it goes first if it promises a good part of the gain.
        plain = [each for each in forecasts if each.is_restepping and 2 * each.score < score + forecasts[0].score]
        for each in dict.fromkeys(plain[:1] + forecasts[:2]):
            if each.score < score - 2 * _LEAST_GAIN:
                yield self.trials.fitted(each.law, near.samples, near, each.stepping)

    def _restepped(self, best: Candidate) -> Iterator[Candidate | None]:
        """The other plain ways of stepping, which no linearisation foresees at a corner or over several orbits."""
        form = self.trials.screening.form(best.law)
        if not any(term.component.switched for term in best.law) and form.explains(form.scored(best.law)):
            for stepping, cost in self.trials.steppings(best.law).items():
                if cost < self.price and stepping != best.stepping:
                    yield self.trials.fitted(best.law, best.samples, None, stepping)

    def _without_drift(self, best: Candidate) -> Iterator[Candidate | None]:
        """A law that is right in each segment may drift too far over the whole for a linearisation to tell why.

        So the question is put to short pieces of the track, and only the answer is fitted to the whole.
        """
        form, samples = self.trials.screening.form(best.law), best.samples
        is_adrift = not best.fit.converged or best.fit.miss > _ADRIFT * samples.extent
        if is_adrift and len(samples) > 60 and form.nearly_explains(screened := form.fitted(best.law, 4)):
            cuts = np.linspace(0, len(samples), 7)[1:-1].astype(np.intp)
            if short := self.trials.fitted(screened.law, samples.cut(cuts).without_scraps(), None, best.stepping):
                for each in self.prospect(short).forecasts[:3]:
                    if each.score < short.score:
                        yield self.trials.fitted(each.law, samples, None, each.stepping)

    def _variants(self, best: Candidate) -> Iterator[Candidate | None]:
        """The changes of form that no linearisation can judge. Those that screen far worse are not fitted."""
        law, form, task = best.law, self.trials.screening.form(best.law), self.trials.task
        laws = [other for index, term in enumerate(law) for other in term.component.variants(index, law)]
        if task.model is None:
            laws += [law.without(index) for index in range(len(law)) if not is_linear(law, index)]
            # A key that is let go does what a cap on the speed would.
            caps = [at for at, term in enumerate(law) if isinstance(term.component, Constraint) and not term.schedule]
            if len(caps) == 1 and law.has_controls and not law.has_ground:
                yield self.trials.decoded(law.without(caps[0]), best.stepping)
        for index, term in enumerate(law if task.model is None else ()):
            # A term for the last few frames may only be following what happens after a hit.
            if term.schedule and not term.schedule.at(best.samples.t[: int(0.85 * len(best.samples))]).any():
                yield self.trials.entered(law.without(index), best.stepping)
        own = form.scored(law) if laws else None
        for other in (form.fitted(task.conformed(each), 1) for each in laws):
            if own and other.score < own.score + 3 * self.price:
                yield self.trials.fitted(other.law, best.samples, best)


def _switch_count(law: Law) -> int:
    return sum(len(term.schedule.times) for term in law if term.schedule and term.component.switched)


def _beats(candidate: Candidate | None, best: Candidate) -> bool:
    return candidate is not None and candidate.score < best.score - _LEAST_GAIN
