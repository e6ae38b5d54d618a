"""The law that the search settles on, with its error bars and its rivals."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from trackfit.fitting.selection.prospect import Forecast
from trackfit.fitting.selection.search import Search, is_faint
from trackfit.fitting.selection.task import Task
from trackfit.fitting.selection.trials import Candidate, Trials
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import Fit
from trackfit.motion.arrays import Floats
from trackfit.physics.clues import Clues
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Key, Law
from trackfit.thresholds import THRESHOLDS

_LENS_SIZES = (0, 1 / 6, 1, 5)
"""Of the lens through which laws are compared."""
_WINDOWS = 3
_MOST_RIVALS = 6


@dataclass(frozen=True, eq=False)
class Choice:
    fit: Fit
    covariance: Floats
    """Of the columns of the fit's linearisation."""
    held_errors: dict[Key, float]
    """For each constant that is held at a usual value, its error were it free."""
    integrators: list[Integrator]
    """Those that the data allow, the fit's own first."""
    rivals: list[Forecast]
    """Each with the score by which it loses."""
    lead_over_curve: float
    """By how much the law beats a smooth curve that assumes nothing."""

    def carried_to(self, fit: Fit) -> Choice:
        """The same findings and error bars, for the same law on other samples."""
        theirs, own = self.fit.iterate.constants, fit.iterate.constants
        scale = (np.array(theirs.sizes) / own.sizes) ** np.array([1 + each.squared for each in own.parameters], int)
        return replace(self, fit=fit, covariance=self.covariance[: len(own), : len(own)] * np.outer(scale, scale))


def choose(clues: Clues, task: Task) -> Choice | None:
    if len(clues.samples) > 3 * THRESHOLDS.long_excerpt:
        return _chosen_on_excerpt(clues, task)
    search, best, rivals = _searched(clues, task)
    if best is None:
        return None
    if task.model is not None and not best.is_at_noise:
        # A named law that leaves something unexplained is held against those of the search.
        unasked, free, _ = _searched(clues, replace(task, model=None))
        own = replace(task, model=None).cost(best.law) - task.cost(best.law)
        rivals += _rivals(best, best.score + search.clues.price * min(own, 10), unasked.others(free)) if free else []
    return _settled(search, best, sorted(rivals, key=lambda rival: rival.score)[:_MOST_RIVALS])


def _excerpt(clues: Clues, count: int) -> Clues:
    """A few windows, spread over the track, that hold this many samples."""
    samples, width = clues.samples, count // _WINDOWS
    starts = np.linspace(0, len(samples) - width, _WINDOWS).astype(np.intp)
    return clues.of(samples.cut(starts).take((starts[:, None] + np.arange(width)).ravel()).without_scraps())


def _chosen_on_excerpt(clues: Clues, task: Task) -> Choice | None:
    """A very long track has its law, rivals and error bars from an excerpt. Only the constants come from all of it."""
    if not (choice := choose(_excerpt(clues, THRESHOLDS.long_excerpt), task)):
        return None
    first, last = clues.samples.bounds
    cuts = [
        at for start, end in zip(first, last, strict=True) for at in range(start, end - 100, THRESHOLDS.long_excerpt)
    ]
    clues = clues.of(clues.samples.cut(cuts))
    law, trials = choice.fit.law, Trials(clues, task, with_lens=False)
    whole = trials.entered(clues.seen_by(law).rescheduled(law), choice.fit.problem.stepping)
    if not whole or whole.law.free != law.free:
        return None
    return choice.carried_to(whole.plain)


def _searched(clues: Clues, task: Task) -> tuple[Search, Candidate | None, list[Forecast]]:
    """The law of a long track is chosen on a few windows of it, and only then fitted to all."""
    search = Search(clues, task)
    if len(clues.samples) > 1.5 * THRESHOLDS.excerpt:
        sketching, sketch, rivals = _searched(_excerpt(clues, THRESHOLDS.excerpt), task)
        if sketch and (whole := _filled_in(search, sketch, len(sketch.samples) / len(sketching.clues.samples))):
            is_same = whole.law.name == sketch.law.name
            return search, whole, rivals if is_same else _rivals(whole, whole.score, search.others(whole))
    best = search.run()
    return search, best, _rivals(best, best.score, search.others(best)) if best else []


def _filled_in(search: Search, sketch: Candidate, share: float) -> Candidate | None:
    """The sketch's law on the whole track, changed only if the rest shows more. `share` is what the sketch kept."""
    whole = search.trials.entered(search.clues.seen_by(sketch.law).rescheduled(sketch.law), sketch.stepping)
    if not whole or (sketch.fit.excess > 3 * THRESHOLDS.at_noise and not search.task.model):
        return whole
    if whole.fit.excess > 1.2 * sketch.fit.excess:
        whole = search.climber.climbed(whole)
    is_short = len(whole.samples) < (share - 0.03) * len(search.clues.samples)
    return search.extended(whole) if is_short or whole.fit.excess > 2 * sketch.fit.excess + 1 else whole


def _rivals(best: Candidate, score: float, forecasts: list[Forecast]) -> list[Forecast]:
    """The best of each other law. One that only adds an idle term or constant to this law is no rival."""
    found: dict[str, Forecast] = {}
    law, own = best.law, Counter(term.name for term in best.law)
    for other in sorted(forecasts, key=lambda forecast: forecast.score):
        names = Counter(term.name for term in other.law)
        is_wider = law.is_within(other.law) and Task().cost(other.law) > Task().cost(law)
        is_idle = is_wider and (
            other.score > score - THRESHOLDS.clear_lead / 2
            or (is_faint(best.fit.miss, other.miss, best.fit.samples) and law.kinds != other.law.kinds)
        )
        if names != own and not is_idle and math.isfinite(other.score):
            found.setdefault(" ".join(sorted(names.elements())), replace(other, score=other.score - score))
    return list(found.values())


def _settled(search: Search, best: Candidate, rivals: list[Forecast]) -> Choice:
    prospect, fit = search.climber.prospect(best), _through_likeliest_lens(best)
    covariance, count = uncertainty.covariance_with_free_switches(fit), len(fit.iterate.constants)
    covariance[:count, :count] += _spread_of_readings(best, search.others(best)) + uncertainty.spread_from_heading(fit)
    covariance[:count, :count] += uncertainty.spread_from_pivot(fit)
    if not fit.converged:
        rocking = best.plain.iterate.linear.best(range(count))
        covariance[:count, :count] += np.outer(rocking, rocking)

    limit = best.score + THRESHOLDS.clear_lead - prospect.costs[best.stepping]
    alike = [
        each for each in prospect.forecasts if each.is_restepping and each.score - prospect.costs[each.stepping] < limit
    ]
    held_errors, keys = {}, prospect.near.keys
    for column, (index, name) in enumerate(keys):
        if column >= count and index < len(fit.law) and fit.law[index].component.declared[name].usual:
            free = [column, *range(count), *prospect.lens_columns * bool(fit.lens > THRESHOLDS.lens / 2)]
            variance = uncertainty.covariance(fit, prospect.iterate.linear, free)[0, 0]
            held_errors[index, name] = math.sqrt(abs(variance)) * prospect.iterate.constants.sizes[column]
    integrators = dict.fromkeys([fit.problem.stepping.integrator, *(each.stepping.integrator for each in alike)])
    lead = math.inf if best.is_at_noise and not fit.is_pliant else best.ledger.of_smooth_curve(best.fit) - best.score
    return Choice(fit, covariance, held_errors, list(integrators), rivals, lead)


def _spread_of_readings(best: Candidate, others: list[Forecast]) -> Floats:
    """How far the constants would move under the wider laws, and the other ways of stepping, that come near."""
    constants, shifts = best.plain.iterate.constants, {}
    for other in sorted(others, key=lambda each: -each.score):
        kinds = [term.component.kind for term in other.law][: len(best.law)]
        is_near = abs(other.score - best.score) < THRESHOLDS.clear_lead and kinds == [
            t.component.kind for t in best.law
        ]
        # A term that adds nothing to the fit is only another name for one that is there.
        dearer = (Task().cost(other.law) - Task().cost(best.law)) * best.ledger.price
        is_near &= dearer <= 0 or other.score - best.score < dearer - THRESHOLDS.clear_lead / 2
        if is_near and all(_unit(other.law, key) == _unit(best.law, key) for key in constants.keys):
            shift = [constants.change_to(at, other.law.value(key)) for at, key in enumerate(constants.keys)]
            own = best.plain.changes if other.is_fitted else best.fit.changes[: len(constants)]
            weight = min(0.5, math.exp((best.score - other.score) / 4))
            shifts[other.law.name, other.stepping] = (shift - own) * math.sqrt(weight)
    found = np.reshape([shift for shift in shifts.values() if np.isfinite(shift).all()], (-1, len(constants) or 1))
    return (found.T @ found)[: len(constants), : len(constants)]


def _unit(law: Law, key: Key) -> tuple[float, float]:
    term = law[key[0]]
    return term.component.dimension(key[1], term.values)


def _through_likeliest_lens(best: Candidate) -> Fit:
    """Laws are compared as if through a lens. The error bars allow only for as much of one as the track shows."""
    plain, count = best.plain, len(best.plain.iterate.constants)
    gain = (plain.excess - best.fit.excess) * plain.samples.axes * len(plain.samples) / best.fit.slow_variance
    if gain < THRESHOLDS.clear_lead or plain.miss < THRESHOLDS.faintest_effect * plain.samples.pixel:
        return plain

    def evidence(fit: Fit) -> float:
        linear = fit.iterate.linear
        occam = (
            np.linalg.slogdet(linear.normal(range(len(linear.slopes))))[1]
            - np.linalg.slogdet(linear.normal(range(count)))[1]
        )
        occam += THRESHOLDS.clear_lead * bool(fit.lens) - np.log(linear.prior[count:]).sum()
        return float(
            best.ledger.score(best.ledger.cosines(fit.residuals.view(float)), 0, 0, fit.lens_terms, fit.lens) + occam
        )

    return min((plain.through_lens(best.fit.lens * size) for size in _LENS_SIZES), key=evidence)
