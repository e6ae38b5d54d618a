"""What friction and the drags share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.components.rope import Rope
from trackfit.physics.components.spring import Spring
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.records import Findings


class Resistance(Force, abstract=True):
    """A force against the velocity, which may act everywhere or only inside fields."""

    resists = True
    along_path = True
    cost = 0.3

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        own, fields = law.of(type(self)), law.fields
        if not own:
            yield self.term()
        if fields and not own:
            yield replace(self.term(), inside=fields)
        if len(fields) > 1 and all(len(term.inside) == 1 for term in own):
            bare = [field for field in fields if all(field not in term.inside for term in own)]
            yield from (replace(self.term(), inside=(field,)) for field in bare)

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        """Everywhere, in all the fields, or in each field with a size of its own."""
        term, own = law[index], [at for at, each in enumerate(law) if each.component.kind == self.kind]
        if not law.fields or index != own[0] or self.inside is not None:
            return
        for inside in {(), law.fields} - {term.inside if len(own) == 1 else None}:
            yield law.replacing(index, replace(term, inside=inside)).only(
                [at for at in range(len(law)) if at not in own[1:]]
            )
        if len(own) == 1 and len(law.fields) > 1:
            first, *others = (replace(term, inside=(field,)) for field in law.fields)
            yield Law((*law.replacing(index, first), *others))

    def prior_cost(self, term: Term, law: Law) -> float:
        """A game seldom has two kinds of resistance, or has it round one planet and not round the next."""
        others = [each for each in law if each.component.resists and each.component.kind != self.kind]
        is_partial = 0 < sum(len(each.inside) for each in law.of(type(self))) < len(law.fields)
        return super().prior_cost(term, law) + 0.4 * bool(others) + 1.2 * is_partial - 0.1 * bool(term.inside)

    def terminal_speed(self, size: Any, gravity: Any) -> Any:
        """The speed at which it balances this gravity, if there is one."""
        return None

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        gravity, name = next(iter(account.law.of(Gravity)), None), self.parameters[0].name
        is_tied = account.law.has(Rope, Spring)
        if (
            not gravity
            or is_tied
            or term.inside
            or term.size <= 0
            or sum(each.component.resists for each in account.law) > 1
        ):
            return {}
        speed = self.terminal_speed(abs(account.draws(term, name)), abs(account.draws(gravity, "accel")))
        return {} if speed is None else {"terminal_speed": account.gauge.speed(speed)}

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        if term.size < 0:
            yield f"The {term.name} comes out negative, which means that the body gains energy."


def terminal_sentence(body: Findings) -> Iterator[str]:
    if speed := body.quantities.get("terminal_speed"):
        yield f"It balances gravity at a terminal speed of {show(speed)}."
