"""The law that the search settles on, with its error bars and its rivals."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from trackfit.fitting.selection.search import Candidate, Forecast, Search
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import Fit, solve
from trackfit.motion.arrays import Floats
from trackfit.physics.clues import Clues
from trackfit.physics.integrators import CONTINUOUS, SEMI_IMPLICIT, Integrator
from trackfit.physics.law import Key, Law
from trackfit.thresholds import THRESHOLDS

_LENS_SIZES = np.array([0, 1 / 40, 1 / 6, 1, 5])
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


def choose(clues: Clues, task: Task) -> Choice | None:
    with np.errstate(all="ignore"):
        search, best, rivals = _searched(clues, task)
        if best is None:
            return None
        if task.model is not None and not best.is_at_noise:
            # A named law that leaves something unexplained is held against those of the search.
            unasked, free, _ = _searched(clues, replace(task, model=None))
            own = replace(task, model=None).cost(best.law) - task.cost(best.law)
            rivals += _rivals(best.law, best.score + search.clues.price * min(own, 10), unasked.others(free)) if free else []
        return _settled(search, best, sorted(rivals, key=lambda rival: rival.score)[:_MOST_RIVALS])


def _searched(clues: Clues, task: Task) -> tuple[Search, Candidate | None, list[Forecast]]:
    """The law of a long track is chosen on a few windows of it, and only then fitted to all."""
    search, samples = Search(clues, task), clues.samples
    if len(samples) > 1.5 * THRESHOLDS.excerpt:
        width = THRESHOLDS.excerpt // _WINDOWS
        starts = np.linspace(0, len(samples) - width, _WINDOWS).astype(np.intp)
        windows = samples.cut(starts).take((starts[:, None] + np.arange(width)).ravel()).without_scraps()
        _, sketch, rivals = _searched(clues.of(windows), task)
        if sketch and (whole := search.entered(clues.seen_by(sketch.law).rescheduled(sketch.law), sketch)):
            if sketch.fit.excess < 3 * THRESHOLDS.at_noise or task.model:
                whole = search.climbed(whole) if whole.fit.excess > 1.2 * sketch.fit.excess else whole
                whole = search.extended(whole) if whole.fit.excess > 2 * sketch.fit.excess + 1 else whole
            return search, whole, rivals if whole.law.name == sketch.law.name else _rivals(whole.law, whole.score, search.others(whole))
    best = search.run()
    return search, best, _rivals(best.law, best.score, search.others(best)) if best else []


def _rivals(law: Law, score: float, forecasts: list[Forecast]) -> list[Forecast]:
    """The best of each other law. One that only adds an idle term or constant to this law is no rival."""
    found: dict[str, Forecast] = {}
    own = Counter(term.name for term in law)
    for other in sorted(forecasts, key=lambda forecast: forecast.score):
        names = Counter(term.name for term in other.law)
        is_wider = Counter(term.component.kind for term in other.law) >= Counter(term.component.kind for term in law)
        is_idle = is_wider and Task().cost(other.law) > Task().cost(law) and other.score > score
        if names != own and not is_idle and math.isfinite(other.score):
            found.setdefault(" ".join(sorted(names.elements())), replace(other, score=other.score - score))
    return list(found.values())


def _settled(search: Search, best: Candidate, rivals: list[Forecast]) -> Choice:
    prospect = search.prospect(best)
    lens = _likeliest_lens(best)
    fit = solve(replace(best.fit.problem, lens=lens), best.law, best.fit) if lens and best.plain.converged else None
    if not (fit and fit.converged and fit.excess < best.plain.excess):
        fit, lens = best.plain, 0.0
    covariance, count = uncertainty.own_covariance(fit), len(fit.iterate.constants)

    own_cost = prospect.costs[fit.problem.stepping]
    readings = [each for each in prospect.forecasts if each.stepping != fit.problem.stepping]
    alike = [e for e in readings if e.score - prospect.costs[e.stepping] + own_cost < best.score + THRESHOLDS.clear_lead]
    # The error bars reach the other plain readings of the same law, but not those of the rarer integrators.
    plain = [e.changes[:count] for e in alike if e.changes is not None and e.stepping.integrator in (SEMI_IMPLICIT, CONTINUOUS)]
    if plain and count:
        apart = max(plain, key=lambda shift: np.max(shift**2 / covariance.diagonal()[:count])) / THRESHOLDS.sure * 2
        covariance[:count, :count] += np.outer(apart, apart)

    held_errors, keys = {}, prospect.near.keys
    for column, (index, name) in enumerate(keys):
        if column >= count and index < len(fit.law) and fit.law[index].component.declared[name].usual:
            free = [column, *range(count), *prospect.lens_columns * bool(lens > THRESHOLDS.lens / 2)]
            variance = uncertainty.covariance(fit, prospect.iterate.linear, free)[0, 0]
            held_errors[index, name] = math.sqrt(abs(variance)) * prospect.iterate.constants.sizes[column]
    integrators = dict.fromkeys([fit.problem.stepping.integrator, *(each.stepping.integrator for each in alike)])
    is_plain = best.is_at_noise and len(fit.iterate.switches) < 3 and len(fit.law.free) < 6
    lead = math.inf if is_plain else best.ledger.of_smooth_curve(best.fit) - best.score
    return Choice(fit, covariance, held_errors, list(integrators), rivals, lead)


def _likeliest_lens(best: Candidate) -> float:
    """Laws are compared as if through a lens. The error bars allow only for as much of one as the track shows."""
    fit, ledger = best.fit, best.ledger
    linear, count = fit.iterate.linear, len(fit.iterate.constants)
    own, every = list(range(count)), list(range(len(linear.slopes)))
    residuals, slopes = ledger.cosines(linear.residuals), ledger.cosines(linear.slopes, is_slope=True)
    scores = []
    for size in (sizes := fit.problem.lens * _LENS_SIZES):
        weight = fit.slow_variance / (size**2 or 1e-30)
        sized = linear.with_prior(np.where(np.arange(len(every)) < count, 0, weight))
        changes = sized.best(every)
        occam = np.linalg.slogdet(sized.normal(every))[1] - np.linalg.slogdet(sized.normal(own))[1]
        occam -= (len(every) - count) * math.log(weight)
        cosines = residuals + np.tensordot(changes, slopes, 1)
        scores.append(ledger.score(cosines, 0, 0, changes[count:], size) + occam + THRESHOLDS.clear_lead / 2 * bool(size))
    return float(sizes[np.argmin(scores)])
