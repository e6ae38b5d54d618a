"""Air resistance."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from trackfit.physics import words
from trackfit.physics.component import Parameter
from trackfit.physics.components.resistance import Resistance, terminal_sentence
from trackfit.physics.records import Findings, FittedTerm


class QuadraticDrag(Resistance):
    """A deceleration in proportion to the square of the speed."""

    parameters = (Parameter("coefficient", -1, 0),)

    def acceleration(self, t: Any, position: Any, velocity: Any, coefficient: Any) -> Any:
        return velocity * (-coefficient * abs(velocity))

    def terminal_speed(self, size: Any, gravity: Any) -> Any:
        return np.sqrt(gravity / size)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        yield words.sentence("drag is c·v² with c =", words.per_mass(term, "coefficient"), words.where(term, body))
        yield from terminal_sentence(body)
