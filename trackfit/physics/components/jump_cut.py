"""A jump that ends early because gravity grows once the key is let go."""

import math
from collections.abc import Iterator
from typing import Any

from trackfit.motion.segments import clusters
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.gravity import downward_gravity
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.plots import Mode
from trackfit.physics.records import Findings, FittedTerm


class JumpCut(Force):
    """More gravity on the way up, after the jump key is let go."""

    parameters = (Parameter("accel", 1, -2),)
    switched = True
    noun = "Early release"

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return -1j * accel

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if (gravity := downward_gravity(law)) and not law.has(JumpCut):
            heights = clues.along(1j)
            extra = (-heights.acceleration - gravity.size) * (heights.velocity > 0)
            for size in clusters(extra * (extra > 0.5 * gravity.size), heights.error, heights.count, 0.2, 1):
                yield self.reschedule(len(law), clues, law + self.term(accel=size))

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        is_cut = clues.modes(law, [{index: 0.0}, {index: 1.0}], 1j) == 1
        return law.replacing(index, law[index].scheduled(clues.schedule_of(is_cut & (clues.motion.velocity.imag > 0))))

    def prior_cost(self, term: Term, law: Law) -> float:
        gravity = downward_gravity(law)
        return self.cost if gravity and term.size > 0.3 * gravity.size else math.inf

    def name(self, term: Term) -> str:
        return "jumps cut short"

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        yield from (Mode("Jump key let go", mode.intervals, 1) for mode in super().modes(term, name, start, end))

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        yield f"Letting go of the jump key adds {show(term.parameters['accel'])} of gravity on the way up."
