"""Laws compete on one flight: each is fitted once, and the leader is improved by small changes."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np

from trackfit.fitting import moves
from trackfit.fitting.engines import with_more_pulses, without_brief_spans, without_slivers
from trackfit.fitting.evidence import at_noise, nearly_explains, out_of_reach, resembles, scatter, standings
from trackfit.fitting.flight import Flight
from trackfit.fitting.solver import Fit, solve
from trackfit.physics.forces import Gravity
from trackfit.physics.integrators import CONTINUOUS, EXPLICIT, INTEGRATORS, SEMI_IMPLICIT, Integrator
from trackfit.physics.law import Law

_MOST_ROUNDS = 12
_UNUSUAL_INTEGRATOR = (0, 3, 5, 5)
"""What each integrator must gain over the likeliest, in order of likelihood."""
_EXPLICIT_TWICE = EXPLICIT.repeated(2)
FINER_TICKS = (SEMI_IMPLICIT.repeated(2), _EXPLICIT_TWICE, EXPLICIT.repeated(4))
"""A game may tick several times a frame without a stutter to show it."""
ROUGH_ENOUGH = 2.0
"""A law with random pushes must leave no more than this, in units of the noise's variance."""
_LEAST_COASTING = 0.08


def form(law: Law) -> Hashable:
    """What a law is, apart from the values of its free constants."""
    return tuple(
        (
            a.force.kind,
            tuple(sorted((name, a.values[name]) for name in a.held)),
            a.inside,
            a.aim,
            a.roughness,
            None if a.switches is None else len(a.switches),
        )
        for a in law
    )


class Contest:
    def __init__(self, flight: Flight, integrator: Integrator | None, named: bool):
        self.flight, self.named = flight, named
        self.integrators: Sequence[Integrator] = (integrator,) if integrator else _likeliest_first(flight)
        self._tried: dict[tuple[Hashable, Integrator], tuple[Fit | None, float]] = {}
        """The best fit of each form of law, and the chi-squared of the fit that it was varied from."""
        self._sane: dict[Fit, bool] = {}

    @property
    def fits(self) -> list[Fit]:
        """Every fit of a law that a game could have."""
        return [fit for fit in dict.fromkeys(fit for fit, _ in self._tried.values()) if fit and self._sane[fit]]

    @property
    def best(self) -> Fit | None:
        return self.winner(self.contenders)

    @property
    def contenders(self) -> list[Fit]:
        """Enough engines come near any path, so they count only once they explain it."""
        engined = [fit for fit in self.fits if fit.law.engine_count]
        vague = set() if self.named else {fit for fit in engined if not nearly_explains(fit)}
        return [fit for fit in self.fits if fit not in vague]

    def winner(self, fits: Iterable[Fit | None]) -> Fit | None:
        sane = [fit for fit in fits if fit and self._sane[fit]]
        if not sane:
            return None
        unusual = {one.name: cost for one, cost in zip(self.integrators, _UNUSUAL_INTEGRATOR, strict=False)}
        habit = [unusual[fit.integrator.name] + 4 * (fit.integrator.ticks > 1) for fit in sane]
        return sane[int(np.argmin(np.round(np.add(standings(sane), habit), 3)))]

    def seed(self, law: Law, integrator: Integrator | None = None, near: Fit | None = None) -> Fit | None:
        """Fit a first guess, starting from the data or from a fit to nearly the same samples."""
        return self._enter(law, integrator or self.integrators[0], near, math.inf)

    def vary(self, fit: Fit, law: Law, integrator: Integrator | None = None) -> Fit | None:
        """Fit a law near a fitted one, unless its form has been fitted from as good a start already."""
        integrator = integrator or fit.integrator
        known, start = self._tried.get((form(law), integrator), (None, math.inf))
        if start < 2 * fit.chi2 or (known and known.converged and known.chi2 < 3 * fit.chi2):
            return known
        return self._enter(law, integrator, fit, out_of_reach(fit))

    def _enter(self, law: Law, integrator: Integrator, start: Fit | None, hopeless: float) -> Fit | None:
        fit = solve(self.flight, law, integrator, start, hopeless)
        if fit and (tidy := without_slivers(fit.law, self.flight, 0.3 * self.flight.grid.step)) is not fit.law:
            fit = solve(self.flight, tidy, integrator, fit, hopeless)
        if fit:
            self._sane[fit] = math.isfinite(fit.chi2) and (self.named or is_plausible(fit))
        for key in dict.fromkeys((form(tried), integrator) for tried in (law, fit.law if fit else law)):
            known = self._tried.get(key, (None, 0))[0]
            kept = (
                fit
                if known is None or (fit and (self._sane[fit], -fit.chi2) > (self._sane[known], -known.chi2))
                else known
            )
            self._tried[key] = kept, start.chi2 if start and start.flight is self.flight else math.inf
        return fit

    def climb(self, fit: Fit) -> Fit:
        """Make the best small change, until none helps."""
        for _ in range(_MOST_ROUNDS):
            laws = [*moves.of_shape(fit, self.named), *(() if self.named else moves.of_terms(fit.law))]
            if not at_noise(fit) and fit.law.engine_count:
                laws += filter(None, [with_more_pulses(fit)])
            laws += without_brief_spans(fit)
            near = [self.vary(fit, law) for law in laws]
            better = self.winner([fit, *near])
            curved = fit.law.has_centre
            if (curved or (promising(fit) and fit.keys)) and (better is fit or not (self.named or at_noise(fit))):
                better = self.winner([better, *self.other_integrators(fit)])
            if better is None or better is fit:
                break
            creeps = better.chi2 > 0.7 * fit.chi2 and not promising(better)
            fit = better
            if creeps:
                break
        return fit

    def retry_central(self) -> None:
        """A free exponent, a resistance and the integrator can stand in for each other, so change two at once."""
        fit, best = self.winner(f for f in self.fits if f.law.has_centre), self.best
        if self.named or not (fit and best) or at_noise(best) or not resembles(fit) or fit.chi2 > 4 * best.chi2:
            return
        for law in moves.textbook_pulls(fit):
            for other in moves.of_terms(law):
                self.vary(fit, other)
        self.try_explicit_euler(fit)
        if (better := self.best) and better is not best:
            self.climb(better)

    def try_explicit_euler(self, fit: Fit) -> None:
        """It gains energy, which hides part of a resistance and changes its look."""
        versions = [f for f in self.other_integrators(fit) if f and f.integrator in (EXPLICIT, _EXPLICIT_TWICE)]
        for version in versions:
            if version.chi2 < 10 * out_of_reach(fit) or (resembles(fit) and not at_noise(fit)):
                trials = [trial for law in moves.of_terms(version.law) if (trial := self.vary(version, law))]
                closest = min(trials, key=lambda trial: trial.chi2, default=version)
                if closest.chi2 < 0.7 * fit.chi2:
                    self.climb(closest)

    def other_integrators(self, fit: Fit) -> list[Fit | None]:
        others = list(self.integrators)
        unknown = len(others) > 1 and not self.flight.tick_seen
        if unknown and fit.law.has_centre and not (self.named and at_noise(fit)):
            others += FINER_TICKS
        return [self.vary(fit, fit.law, other) for other in others if other is not fit.integrator]


def best_fits(contests: Sequence[Contest | None]) -> list[Fit]:
    return [fit for contest in contests if contest and (fit := contest.best)]


def _likeliest_first(flight: Flight) -> Sequence[Integrator]:
    """Uneven times with no tick behind them are likelier a camera's than a game's."""
    return INTEGRATORS if flight.tick else sorted(INTEGRATORS, key=lambda integrator: integrator is not CONTINUOUS)


def promising(fit: Fit) -> bool:
    return nearly_explains(fit) if fit.law.engine_count else resembles(fit)


def is_plausible(fit: Fit) -> bool:
    """A search must not buy a closer fit with a law that no game would have."""
    law, grid = fit.law, fit.flight.grid
    if fit.freedom < 1 and fit.keys:
        return False
    for action in law:
        negative = action.size <= 0 and not (action.is_central or isinstance(action.force, Gravity))
        idle = action.switches is not None and not len(action.switches)
        if negative or idle or (action.is_central and abs(action.centre - fit.z.mean()) > 6 * fit.flight.extent):
            return False
    engines = [action for action in law if action.force.switched]
    if not engines:
        return True
    if any(action.roughness for action in engines) and (len(engines) > 1 or scatter(fit) > ROUGH_ENOUGH):
        return False
    coasting = np.all([np.searchsorted(np.asarray(a.switches), grid.t) % 2 == 0 for a in engines], axis=0)
    aims = [(a.aim, np.exp(1j * a.values["direction"])) for a in engines if "direction" in a.values]
    twins = any(a[0] == b[0] and abs(a[1] - b[1]) < 0.7 for a, b in combinations(aims, 2))
    return bool(coasting.mean() > _LEAST_COASTING and not twins)
