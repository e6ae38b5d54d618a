"""A car's brake. The throttle proposes it, since the two pedals are read together."""

from collections.abc import Iterator
from typing import Any

from trackfit.physics import words
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Moment, Parameter
from trackfit.physics.law import Law
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dry_friction


class Brake(Force):
    """A constant deceleration against the velocity while it is on."""

    parameters = (Parameter("accel", 1, -2),)
    switched = True
    is_smooth = False
    along_path = True
    stage = 1

    def effect(self, moment: Moment, level: Any, accel: Any) -> Any:
        return level * dry_friction(accel, moment.velocity, moment.applied, moment.surroundings.step)

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if law.steered and not law.has(Brake):
            yield from super().propose(clues, law)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        brake = words.subject("brake", term, body)
        yield words.sentence(brake, "slows it by", words.per_mass(term, "accel"), words.times_used(term))
