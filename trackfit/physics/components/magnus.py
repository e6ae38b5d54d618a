"""The lift on a spinning ball."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from trackfit.physics.account import Account
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.components.rope import Rope
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.periods import period_of_turn
from trackfit.physics.records import Findings, FittedTerm


class Magnus(Force):
    """A push to the left of the velocity, in proportion to the speed. A negative rate pushes to the right."""

    parameters = (Parameter("rate", 0, -1),)
    cost = 1.5
    noun = "Lift"

    def acceleration(self, t: Any, position: Any, velocity: Any, rate: Any) -> Any:
        return 1j * rate * velocity

    def prior_cost(self, term: Term, law: Law) -> float:
        """By itself it only makes a circle, which is better told as one."""
        if any(each.schedule is None for each in law.of(Rope)):
            return math.inf  # A rope would take up all of it.
        if law.has_ground:
            return math.inf  # A runner does not spin.
        return self.cost + 2 * (len(law) == 1)

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        if len(account.law) > 1 and not all(
            each.component.resists or isinstance(each.component, Magnus | Gravity) for each in account.law
        ):
            yield "Lift is seldom seen with such forces, and any motion that goes round can pass for it."

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        return (
            period_of_turn(account.path.velocity / term.size, account, account.is_on(term))
            if len(account.law) == 1
            else {}
        )

    def name(self, term: Term) -> str:
        return "lift"

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        rate = term.parameters["rate"]
        size, side = show(replace(rate, value=abs(rate.value))), "left" if rate.value > 0 else "right"
        yield f"Lift, as on a spinning ball, is k·v to the {side} of the path, with k = {size}."
