"""The outcome of a contest: one law, its constants with their errors, its rivals and the verdict on it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from trackfit.fitting import moves
from trackfit.fitting.contest import Contest
from trackfit.fitting.edges import radius_of
from trackfit.fitting.evidence import closeness, is_patterned, out_of_reach
from trackfit.fitting.measures import Gauge
from trackfit.fitting.result import Rival, Verdict
from trackfit.fitting.solver import Fit
from trackfit.fitting.states import States
from trackfit.fitting.terms import constants_of, own_errors, terms_of, with_radii
from trackfit.fitting.verdict import adds_resistance, judge, rivals_of

_MOST_RIVALS = 8
_INTEGRATOR_RULED_OUT = 12.0


class Ruling:
    def __init__(self, contest: Contest, outsiders: Sequence[Fit] = ()):
        """`outsiders` are fits to the same flight that did not take part."""
        self.leader = _leader(contest)
        fit = self.leader if contest.named else _without_untested_sharing(contest, self.leader)
        others = [other for other in contest.other_integrators(fit) if other]
        self.alike = [fit, *(other for other in others if closeness(fit, other) < _INTEGRATOR_RULED_OUT)]
        """The law's fit under each integrator that the data allow, the chosen one first."""
        freed = {key: contest.vary(fit, moves.released(fit.law, key)) for key in moves.held_at_usual(fit)}
        readings = self.alike + ([] if contest.named else _other_readings(fit, contest.contenders))
        constants = constants_of(fit, readings, {key: other for key, other in freed.items() if other})
        for place in fit.law.fields:
            field = fit.law[place].with_values(field_radius=radius_of(fit, fit.law[place]) or math.inf)
            fit = replace(fit, law=fit.law.replacing(place, field))
        self.fit, self.states = fit, States(fit)
        self.constants = with_radii(constants, self.states)
        self.fits = [*contest.contenders, *outsiders]

    def verdict(self, explained: float, restarts: int, unit: str) -> tuple[Verdict, tuple[str, ...]]:
        return judge(self.fit, self.leader, self.constants, self.fits, explained, restarts, unit)

    def rivals(self, gauge: Gauge) -> tuple[Rival, ...]:
        return tuple(
            Rival(other.law.name, float(margin), other.rms, terms_of(other, constants_of(other), gauge))
            for margin, other in rivals_of(self.leader, self.fits)[:_MOST_RIVALS]
        )


def _leader(contest: Contest) -> Fit:
    """The best fit, once it has met the laws that a reader would ask about."""
    best = contest.best
    assert best
    for law in () if contest.named else moves.textbook_pulls(best):
        contest.vary(best, law)
    if best.law.has_centre and not contest.named:
        contest.try_explicit_euler(best)
    better = contest.best or best
    return best if better is best else contest.climb(better)


def _without_untested_sharing(contest: Contest, fit: Fit) -> Fit:
    """One pass through a field can hardly tell its resistance from a shifted centre, so sharing must be shown."""
    for law in moves.per_field(fit.law):
        apart = contest.vary(fit, law)
        if apart and apart.chi2 < out_of_reach(fit):
            errors, shared = own_errors(apart), next(action for action in fit.law if action.force is law[-1].force)
            for key in (key for key in apart.keys if apart.law[key[0]].force is shared.force):
                has_it = apart.law[key[0]].inside[0] in shared.inside
                differs = abs(apart.law.value(key) - shared.size * has_it) > max(2.5 * errors[key], 0.1 * shared.size)
                if differs or errors[key] > (0.15 if has_it else 0.03) * shared.size:
                    return apart
    return fit


def _other_readings(fit: Fit, fits: Sequence[Fit]) -> list[Fit]:
    """Fits of the same pulls that the data leave open, so that the error bars must reach them."""
    pulls = [place for place, action in enumerate(fit.law) if action.is_central]
    if not pulls:
        return []
    unseen_resistance = [other for other in fits if adds_resistance(other, fit) and closeness(other, fit) > 0]
    if not is_patterned(fit) or len(pulls) > 1:
        return unseen_resistance
    # A pattern in the misses is a flaw of unknown shape, which may as well have favoured this exponent.
    kinds = [action.force.kind for action in fit.law]
    same_terms = [other for other in fits if [action.force.kind for action in other.law] == kinds]
    return unseen_resistance + [other for other in same_terms if other.chi2 < 2 * fit.chi2]
