"""A car's brake. The throttle proposes it, since the two pedals are read together."""

import math
from collections.abc import Iterator
from typing import Any

from trackfit.physics import words
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Moment, Parameter
from trackfit.physics.law import Law, Term
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dry_friction
from trackfit.physics.schedule import Schedule


class Brake(Force):
    """A constant deceleration against the velocity while it is on."""

    parameters = (Parameter("accel", 1, -2),)
    switched = True
    is_smooth = False
    along_path = True
    stage = 1

    def effect(self, moment: Moment, level: Any, accel: Any) -> Any:
        return level * dry_friction(accel, moment.velocity, moment.applied, moment.surroundings.step)

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        """A light brake hides in the drag, unless each spell off the throttle is asked about."""
        pedals = [term.schedule for term in law if term.component.switched and term.schedule]
        if law.steered and len(pedals) == 1 and len(pedals[0].times) < 12:
            idle = Schedule(pedals[0].times, 1 - pedals[0].levels).intervals(clues.samples.t[0], clues.samples.t[-1])
            for start, end in idle:
                yield from (self.term().scheduled(Schedule.on_during([(at, end)])) for at in (start, (start + end) / 2))

    def prior_cost(self, term: Term, law: Law) -> float:
        return super().prior_cost(term, law) if len(law.of(Brake)) == 1 else math.inf

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if law.steered and not law.has(Brake):
            yield from super().propose(clues, law)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        brake = words.subject("brake", term, body)
        yield words.sentence(brake, "slows it by", words.per_mass(term, "accel"), words.times_used(term))
