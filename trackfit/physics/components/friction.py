"""Dry friction."""

from collections.abc import Iterator
from typing import Any

from trackfit.physics import words
from trackfit.physics.component import Moment, Parameter
from trackfit.physics.components.resistance import Resistance
from trackfit.physics.digits import show
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dry_friction


class Friction(Resistance):
    """A constant deceleration against the velocity."""

    parameters = (Parameter("accel", 1, -2),)
    stage = 1
    does_even_work = True

    def effect(self, moment: Moment, level: Any, accel: Any) -> Any:
        return level * dry_friction(accel, moment.velocity, moment.applied, moment.surroundings.step)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        yield words.sentence("friction is a constant", words.per_mass(term, "accel"), words.where(term, body))
        # Among several, the check is of the one that is seen best.
        best = min(
            (each for each in body.terms if each.kind == cls.kind), key=lambda each: each.parameters["accel"].error
        )
        if term is best and (check := body.quantities.get("work_energy_friction")):
            yield f"Work and energy alone give a friction of {show(check, per_mass=True)}."
