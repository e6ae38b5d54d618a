"""A wind that differs from one attempt to the next, as in artillery games."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.physics import words
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.schedule import Schedule

_MOST_ATTEMPTS = 8


class Gust(Force):
    """More push to the right, or less, throughout one attempt."""

    parameters = (Parameter("accel", 1, -2),)
    cost = 0.5

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return accel + 0j

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        if _is_thrown(law):
            taken = [term.schedule for term in law.of(Gust) if term.schedule]
            for t, schedule in clues.remembered(_attempts):
                if not any(each.at(t) for each in taken):
                    yield self.term().scheduled(schedule)

    def prior_cost(self, term: Term, law: Law) -> float:
        """Once one shot has a wind of its own, the others may well have too."""
        return self.cost * (law.of(Gust)[0] is term) if _is_thrown(law) else math.inf

    def name(self, term: Term) -> str:
        return "a change of wind"

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        accel = term.parameters["accel"]
        size, side = show(replace(accel, value=abs(accel.value))), "right" if accel.value > 0 else "left"
        when = [f"from {start:.2f} s to {end:.2f} s" for start, end in term.intervals or ()]
        yield words.sentence("the wind pushes", size, f"more to the {side}", words.listed(when) if when else "")


def _is_thrown(law: Law) -> bool:
    return law.has(Gravity) and all(
        each.component.resists or isinstance(each.component, Gravity | Gust) for each in law
    )


def _attempts(clues: Clues) -> list[tuple[float, Schedule]]:
    """A moment in each attempt, and a schedule that is on for just that one. An attempt starts after a leap."""
    samples = clues.samples
    is_new = (np.diff(samples.piece) != 0) & (abs(np.diff(samples.z)) > 0.1 * samples.extent)
    attempt = np.append(0, np.cumsum(is_new))
    count = attempt[-1] + 1 if 0 < attempt[-1] < _MOST_ATTEMPTS and not samples.is_straight else 0
    spans, margin = (samples.t[attempt == each] for each in range(count)), 1e-3 * samples.step
    return [(t[0], Schedule.on_during([(t[0] - margin, t[-1] + margin)])) for t in spans]
