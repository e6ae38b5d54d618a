"""Laws compete on one flight: each is fitted once, and the leader is improved by small changes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting import moves
from trackfit.fitting.edges import is_round
from trackfit.fitting.engines import with_more_pulses, without_slivers
from trackfit.fitting.evidence import at_noise, lead, out_of_reach
from trackfit.fitting.flight import Flight
from trackfit.fitting.solver import Fit, solve
from trackfit.physics.forces import Gravity
from trackfit.physics.integrators import CONTINUOUS, INTEGRATORS, Integrator
from trackfit.physics.law import Law

_MOST_ROUNDS = 12
_CHANGE_OF_INTEGRATOR = 4.0
"""What another integrator must gain before it replaces a commoner one."""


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
        self.integrators: Sequence[Integrator] = (integrator,) if integrator else INTEGRATORS if flight.tick else (CONTINUOUS,)
        self.entries: dict[tuple[Hashable, str], Fit | None] = {}
        self.best: Fit | None = None

    @property
    def fits(self) -> list[Fit]:
        """Every fit of a law that a game could have."""
        return [fit for fit in self.entries.values() if fit and self._is_sane(fit)]

    def seed(self, law: Law, integrator: Integrator | None = None) -> Fit | None:
        """Fit a first guess, starting from the data."""
        return self._enter(law, integrator or self.integrators[0], None)

    def vary(self, fit: Fit, law: Law, integrator: Integrator | None = None) -> Fit | None:
        """Fit a law near a fitted one, unless its form has been fitted as well already."""
        key = form(law), (integrator or fit.integrator).name
        known = self.entries.get(key)
        if key in self.entries and (known is None or known.chi2 < 3 * fit.chi2 or known.start_chi2 < 2 * fit.chi2):
            return known
        return self._enter(law, integrator or fit.integrator, fit)

    def _enter(self, law: Law, integrator: Integrator, start: Fit | None) -> Fit | None:
        hopeless = out_of_reach(start) if start else math.inf
        fit = solve(self.flight, law, integrator, start, hopeless)
        if fit and (tidy := without_slivers(fit.law, self.flight)) is not fit.law:
            fit = solve(self.flight, tidy, integrator, fit, hopeless)
        fit = fit and replace(fit, start_chi2=start.chi2 if start else math.inf)
        for key in {(form(law), integrator.name), (form(fit.law if fit else law), integrator.name)}:
            known = self.entries.get(key)
            if known is None or (fit and fit.chi2 < known.chi2):
                self.entries[key] = fit
        if fit and self._is_sane(fit) and (self.best is None or self._prefers(fit, self.best)):
            self.best = fit
        return fit

    def winner(self, fits: Iterable[Fit | None]) -> Fit | None:
        best = None
        for fit in fits:
            if fit and self._is_sane(fit) and (best is None or self._prefers(fit, best)):
                best = fit
        return best

    def climb(self, fit: Fit) -> Fit:
        """Make the best small change, until none helps."""
        for _ in range(_MOST_ROUNDS):
            laws = [*moves.of_shape(fit), *(() if self.named else moves.of_terms(fit))]
            if not at_noise(fit) and any(action.force.switched for action in fit.law):
                laws += filter(None, [with_more_pulses(fit)])
            near = [self.vary(fit, law) for law in laws]
            if self.winner([fit, *near]) is fit or not (self.named or at_noise(fit)):
                near += self.other_integrators(fit)
            better = self.winner([fit, *near])
            if better is None or better is fit:
                break
            fit = better
        self.best = self.winner([self.best, fit])
        return fit

    def other_integrators(self, fit: Fit) -> list[Fit | None]:
        return [self.vary(fit, fit.law, other) for other in self.integrators if other is not fit.integrator]

    def _prefers(self, fit: Fit, other: Fit) -> bool:
        order = INTEGRATORS.index(fit.integrator) - INTEGRATORS.index(other.integrator)
        untidy = 15 * (_ragged_edges(fit) - _ragged_edges(other))
        return lead(fit, other) > _CHANGE_OF_INTEGRATOR * np.sign(order) + untidy + 1e-3

    def _is_sane(self, fit: Fit) -> bool:
        """A search must not buy a closer fit with a negative drag, or with a far planet that is gravity in disguise."""
        if not math.isfinite(fit.chi2):
            return False
        if self.named:
            return True
        if fit.freedom < 1 and fit.keys:
            return False
        for action in fit.law:
            if action.size <= 0 and not (action.is_central or isinstance(action.force, Gravity)):
                return False
            if action.switches is not None and not len(action.switches):
                return False
            if action.is_central and abs(action.centre - fit.z.mean()) > 6 * fit.flight.extent:
                return False
        return True


def _ragged_edges(fit: Fit) -> int:
    return sum(not is_round(fit, fit.law[place]) for place in fit.law.fields)
