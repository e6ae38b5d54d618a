"""A jump, or a jet's climb, that keeps its speed for as long as the key is held."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from trackfit.motion.arrays import long_runs, mask_of, runs
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.falling_gravity import FallingGravity
from trackfit.physics.components.gravity import downward_gravity, with_gravity
from trackfit.physics.components.speed_limit import SpeedLimit, fall_cap
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.plots import Mode
from trackfit.physics.records import Findings, FittedTerm


class JumpHold(Force):
    """Less gravity, or none, from take-off until the jump key is let go."""

    parameters = (Parameter("accel", 1, -2),)
    switched = True
    cost = 0.5
    noun = "Held jump"

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return 1j * accel

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if not len(law) and (cap := fall_cap(clues)):
            # With a jet, the body is mostly at a steady climb or at its cap, and gravity alone explains too little.
            law = with_gravity(clues, law) + cap
        if (gravity := downward_gravity(law)) and _can_hold(law) and not law.has(JumpHold):
            held = self.reschedule(len(law), clues, law + self.term(accel=gravity.size))
            yield from [held] * (not held[-1].is_never_on)

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """A brief hold shows in no segment, and makes the whole rise look lighter than the fall."""
        yield from self.propose(clues, law)
        if not (law.has_ground and (gravity := downward_gravity(law))) or law.has(JumpHold):
            return
        weight = gravity.size + sum(term.size for term in law.of(FallingGravity))
        law = law.replacing(law.terms.index(gravity), gravity.with_values(accel=weight))
        law = law.only([at for at, term in enumerate(law) if not isinstance(term.component, FallingGravity)])
        starts, ends = runs(long_runs(clues.motion.velocity.imag > 3 * clues.surroundings.blur, 5))
        is_held = mask_of(starts, starts + (ends - starts + 2) // 3, len(clues.samples))
        yield law + self.term(accel=weight).scheduled(clues.schedule_of(is_held))

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        """It can only begin as a rise does."""
        is_rising = clues.motion.velocity.imag > 3 * clues.surroundings.blur
        is_held = long_runs((clues.modes(law, [{index: 0.0}, {index: 1.0}], 1j) == 1) & is_rising, 3)
        is_first = (np.diff(clues.samples.piece, prepend=-1) != 0) | ~np.roll(is_rising, 1)
        for start, end in zip(*runs(is_held), strict=True):
            is_held[start:end] = is_first[start]
        return law.replacing(index, law[index].scheduled(clues.schedule_of(is_held)))

    def prior_cost(self, term: Term, law: Law) -> float:
        # With a heavier fall too, gravity on the way up could be anything.
        gravity = None if law.has(FallingGravity) else downward_gravity(law)
        return self.cost if gravity and _can_hold(law) and 0.6 < term.size / gravity.size < 1.4 else math.inf

    def name(self, term: Term) -> str:
        return "jumps held"

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        yield from (Mode("Jump key held", mode.intervals, 1) for mode in super().modes(term, name, start, end))

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        yield f"Holding the jump key takes {show(term.parameters['accel'])} off gravity as the jump begins."


def _can_hold(law: Law) -> bool:
    return law.has_ground or law.has(SpeedLimit)
