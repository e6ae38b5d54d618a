"""Which laws may be tried: any, or only the one that the user names."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace

from trackfit.physics.clues import Clues
from trackfit.physics.component import Component, Model
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Law, Term
from trackfit.physics.schedule import Schedule

_MISSING_TERM, _UNLIKELY = 1e3, 8.0
"""In the price of constants: for a named term that is lacking, and for a form that the search would not give."""


@dataclass(frozen=True)
class Task:
    model: Model | None = None
    integrator: Integrator | None = None

    def offered(self, law: Law) -> list[Component]:
        """The components that may extend this law, the cheapest first."""
        if self.model is None:
            known = (kind() for kind in Component.known.values() if kind.along_path or not law.steered)
            return sorted(known, key=lambda component: component.least_cost())
        return list({component.kind: component for component in self._matched(law)[1]}.values())

    def considered(self, law: Law) -> Sequence[Component]:
        """The components that may extend this law, or take the place of a term."""
        return self.offered(law) if self.model is None else self.model.components

    def additions(self, clues: Clues, law: Law) -> list[Term]:
        """Terms of size zero that might be added."""
        found = [term for component in self.offered(law) for term in component.additions(clues, law)]
        if self.model is None:
            return found
        conformed = (self.conformed(law + term) for term in found if term.component.inside in (None, bool(term.inside)))
        plain = (each[-1] for each in conformed if len(each) > len(law) and not each[-1].size)
        return [term for term in plain if self._is_as_named(term)]

    def _is_as_named(self, term: Term) -> bool:
        """A setting that the user leaves out of a plain term, such as its axis, has its default."""
        named = [each for each in self.model.components if each.kind == term.component.kind] if self.model else []
        return any(all(each.choice(key) == value for key, value in term.component.chosen.items()) for each in named)

    def proposals(self, component: Component, clues: Clues, law: Law) -> Iterator[Law]:
        if self.model and component.on is not None:
            yield self.conformed(law + component.started(clues, law))
        else:
            yield from (
                each
                for each in map(self.conformed, component.propose(clues, law))
                if self.model or self.cost(each) < math.inf
            )

    def completed(self, clues: Clues, law: Law) -> Law:
        """With a first guess at each named term that it still lacks."""
        for component in self._matched(law)[1] if self.model else ():
            term = component.started(clues, law)
            inside = law.fields if component.resists and component.inside is not False else ()
            law = self.conformed(law + replace(term, inside=inside))
        return law

    def cost(self, law: Law) -> float:
        """The law's prior cost and its free constants, in the price of constants."""
        costs = [math.inf if term.is_never_on else term.component.prior_cost(term, law) for term in law]
        if self.model is None:
            return sum(costs) + len(law.free)
        missing = len(self.model.components) - len(law)
        return (
            sum(cost if math.isfinite(cost) else _UNLIKELY for cost in costs) + len(law.free) + _MISSING_TERM * missing
        )

    def _matched(self, law: Law) -> tuple[dict[int, Component], list[Component]]:
        """The named component of each of the law's terms, and those that are left."""
        spare, found = list(self.model.components) if self.model else [], {}
        for index, term in enumerate(law):
            own = term.component
            alike = (c for c in spare if c.kind == own.kind and all(own.choice(k) == v for k, v in c.chosen.items()))
            if named := next(alike, None):
                spare.remove(named)
                found[index] = named
        return found, spare

    def conformed(self, law: Law) -> Law:
        """Without the terms that were not named, and with what the user fixed and bounded in the others."""
        if self.model is None:
            return law
        named = self._matched(law)[0]
        for index, component in named.items():
            law = law.replacing(index, _as_named(law[index], component, law))
        kept = law.only(list(named))
        return (
            kept
            if all(term.component.along_path for term in kept) or not kept.steered
            else replace(kept, steered=False)
        )


def _as_named(term: Term, named: Component, law: Law) -> Term:
    component = copy(named)
    component.chosen = term.component.chosen | named.chosen
    bounded = {name for name, p in named.declared.items() if named.bounds[name] != (p.lower, p.upper)}
    values = {n: min(max(value, named.bounds[n][0]), named.bounds[n][1]) for n, value in term.values.items()}
    schedule = term.schedule if named.on is None else Schedule.on_during(named.on)
    inside = term.inside if named.inside is None else (term.inside or law.fields) * named.inside
    return Term(component, values | named.fixed, (term.held - bounded) | set(named.fixed), schedule, inside)
