"""A jump that comes down faster, or more slowly, than it went up."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from trackfit.motion.arrays import long_runs, runs
from trackfit.motion.segments import clusters
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.gravity import downward_gravity
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.records import Findings, FittedTerm


class FallingGravity(Force):
    """More gravity whenever the body is not rising."""

    parameters = (Parameter("accel", 1, -2),)

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return -1j * accel

    def guard(self, term: Term, position: Any, velocity: Any) -> Any:
        return 1e-9 - velocity.imag

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        if downward_gravity(law) and not law.has(FallingGravity):
            yield self.term().scheduled(clues.remembered(_when_not_rising))

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        """Falls that miss by far are outliers to the screening, and so would not call for a small addition."""
        if (gravity := downward_gravity(law)) and law.has_ground and not law.has(FallingGravity):
            heights = clues.along(1j)
            pull = -heights.acceleration * (heights.velocity < 0)
            for size in clusters(pull * (pull > 0.3 * gravity.size), heights.error, heights.count, 0.1, 1):
                if abs(size / gravity.size - 1) > 0.15:
                    yield self.reschedule(len(law), clues, law + self.term(accel=size - gravity.size))

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """A fall that soon reaches its cap has no segment of its own."""
        if (gravity := downward_gravity(law)) and law.has_ground and not law.has(FallingGravity):
            blind = self.reschedule(len(law), clues, law + self.term(accel=0.3 * gravity.size))
            yield next(self.propose(clues, law), blind)

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        return law.replacing(index, law[index].scheduled(clues.remembered(_when_not_rising)))

    def prior_cost(self, term: Term, law: Law) -> float:
        gravity = downward_gravity(law)
        # A difference of a few percent is nobody's design.
        is_likely = gravity and -0.9 < (share := term.size / gravity.size) < 2.5 and abs(share) > 0.08
        return self.cost + 2 * (not law.has_ground) if is_likely else math.inf

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        if not (account.law.has_ground or account.samples.is_drawn or len(account.transitions) > 2):
            yield "Only games fall otherwise than they rise, and in a film a slanted view can pass for that."

    def name(self, term: Term) -> str:
        return "a heavier fall" if term.size >= 0 else "a lighter fall"

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        return gravities(account)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        falling = body.quantities.get("gravity_falling")
        yield f"On the way down it is {show(falling)}." if falling else f"A fall adds {show(term.parameters['accel'])}."


def _when_not_rising(clues: Clues) -> Any:
    rising = np.zeros(len(clues.samples), bool)
    climb, height = clues.motion.velocity.imag, clues.samples.z.imag
    for start, end in zip(*runs(climb > 0), strict=True):
        rising[start:end] = height[end - 1] - height[start] > 8 * clues.samples.noise
    # Noise on level ground is no rise, though it may run on into one.
    level = long_runs(abs(climb) < clues.surroundings.blur, 6)
    return clues.schedule_of(~rising | level)


def gravities(account: Account) -> dict[str, Measured]:
    """Gravity while rising and while falling."""
    if not (gravity := downward_gravity(account.law)):
        return {}
    rising = account.draws(gravity, "accel")
    falling = rising + sum(account.draws(term, "accel") for term in account.law.of(FallingGravity))
    return {
        "gravity_rising": account.gauge.acceleration(rising),
        "gravity_falling": account.gauge.acceleration(falling),
    }
