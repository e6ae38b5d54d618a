"""What one linearisation about a fit tells of the laws, and the ways of stepping, that are next to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.selection.neighbours import Move, Neighbourhood
from trackfit.fitting.selection.score import edge_misfit, placing_cost
from trackfit.fitting.selection.trials import Candidate, Trials
from trackfit.fitting.solver.gauss_newton import Iterate
from trackfit.motion.arrays import Floats
from trackfit.physics.law import Law
from trackfit.physics.step import Stepping


@dataclass(frozen=True, eq=False)
class Forecast:
    """A law and a way of stepping, with the score and the miss that are expected of them."""

    law: Law
    stepping: Stepping
    score: float
    miss: float
    is_restepping: bool = False
    """It is the same law, stepped in another way."""
    is_fitted: bool = False


class Prospect:
    def __init__(self, candidate: Candidate, trials: Trials):
        fit, law = candidate.fit, candidate.law
        self.candidate, self.task, self.costs = candidate, trials.task, trials.steppings(law)
        self.near = Neighbourhood(law, trials.clues.seen_by(law), trials.task)
        self.others = [stepping for stepping in self.costs if stepping != candidate.stepping]
        widest = replace(fit.trajectory, law=self.near.widest)
        self.iterate = Iterate(fit.problem, widest, self.near.keys, self.others).through_lens(fit.lens)
        self.lens_columns = list(range(len(self.near.keys), len(self.iterate.linear.slopes)))
        self._slopes = candidate.ledger.cosines(self.iterate.linear.slopes, is_slope=True)

    def _forecast(self, law: Law, stepping: Stepping, residuals: Floats, changes: Floats) -> Forecast:
        samples, ledger, lens = self.candidate.samples, self.candidate.ledger, self.candidate.fit.lens
        cosines = residuals + np.tensordot(changes, self._slopes, 1)
        score = ledger.score(cosines, self.task.cost(law), placing_cost(law, samples), changes[self.lens_columns], lens)
        miss = samples.noise * float(np.sqrt(np.sum(cosines**2) / len(samples)))
        return Forecast(law, stepping, score + self.costs[stepping] + edge_misfit(law, samples), miss)

    @cached_property
    def forecasts(self) -> list[Forecast]:
        """The best first. Each is set against the candidate, from which the linearisation may differ a little."""
        candidate, linear, ledger = self.candidate, self.iterate.linear, self.candidate.ledger
        if not np.isfinite(linear.products).all():
            return []
        own = ledger.cosines(linear.residuals)
        outcomes = self.near.outcomes(self.iterate.constants, linear, self.lens_columns, most=4)
        found = [self._forecast(law, candidate.stepping, own, changes) for _, law, changes in outcomes]
        for other, residuals in zip(self.others, self.iterate.other_residuals, strict=True):
            # An odd constant may be standing in for the way of stepping.
            moves = [
                move for move in self.near.simplifications if not move.dropped and self.costs[other] < ledger.price
            ]
            cosines, constants = ledger.cosines(residuals), self.iterate.constants
            for move in (Move(), *moves):
                changes = self.near.changes(move, constants, linear, self.lens_columns, linear.slopes @ residuals)
                forecast = self._forecast(self.near.law_after(move, constants.moved(changes)), other, cosines, changes)
                found.append(replace(forecast, is_restepping=not move.held))
        lead, ratio = candidate.score - found[0].score, candidate.fit.miss / (found[0].miss + 1e-300)
        others = (replace(each, score=each.score + lead, miss=each.miss * ratio) for each in found[1:])
        return sorted((each for each in others if np.isfinite(each.score)), key=lambda each: each.score)
