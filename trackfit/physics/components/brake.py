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

_SLIP = 0.05
"""In seconds: for how long two pedals may seem to be down together as one follows the other."""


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
        for start, end in _idle_spells(clues, law):
            yield from (self.term().scheduled(Schedule.on_during([(at, end)])) for at in (start, (start + end) / 2))

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """A brief brake shows in no segment. But a driver who brakes for one corner brakes for the next."""
        if len(idle := _idle_spells(clues, law)) > 1:
            throttle = next(term for term in law if term.component.switched)
            spells = [(0.7 * start + 0.3 * end, 0.3 * start + 0.7 * end) for start, end in idle]
            yield law + self.term(accel=0.3 * throttle.size).scheduled(Schedule.on_during(spells))

    def prior_cost(self, term: Term, law: Law) -> float:
        is_ridden = len(_overlap(term, law)) > 0
        return super().prior_cost(term, law) + 2 * is_ridden if len(law.of(Brake)) == 1 else math.inf

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        """Both pedals at once cancel out, so a fit may drift to that from neither."""
        if len(both := _overlap(law[index], law)):
            for at, term in enumerate(law):
                if term.component.switched and term.schedule and term.component.on is None:
                    law = law.replacing(at, term.scheduled(term.schedule.without(both)))
            yield law

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if law.steered and not law.has(Brake):
            yield from super().propose(clues, law)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        brake = words.subject("brake", term, body)
        yield words.sentence(brake, "slows it by", words.per_mass(term, "accel"), words.times_used(term))


def _idle_spells(clues: Clues, law: Law) -> tuple[tuple[float, float], ...]:
    """When a car that has only a throttle is off it."""
    pedals = [term.schedule for term in law if term.component.switched and term.schedule]
    if not law.steered or len(pedals) != 1 or len(pedals[0].times) >= 12:
        return ()
    return Schedule(pedals[0].times, 1 - pedals[0].levels).intervals(clues.samples.t[0], clues.samples.t[-1])


def _overlap(brake: Term, law: Law) -> list[tuple[float, float]]:
    """When a car's brake is on together with its throttle."""
    own, *others = (
        term.schedule.intervals(-math.inf, math.inf) if term.schedule else ()
        for term in (brake, *(each for each in law if each.component.switched and each is not brake and law.steered))
    )
    both = ((max(a, c), min(b, d)) for a, b in own for other in others for c, d in other)
    return [(start, end) for start, end in both if end - start > _SLIP]
