"""From the terms and events that a result stores back to components, rules and a law."""

import math
from collections.abc import Sequence

from trackfit.errors import InputError
from trackfit.physics.component import Component
from trackfit.physics.event_rule import EventRule
from trackfit.physics.law import Law, Term
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.schedule import Schedule
from trackfit.text import quoted


def component_of(kind: str) -> type[Component]:
    """The plain component stands in for a user's own that this program has not defined."""
    return Component.known.get(kind, Component)


def rule_of(kind: str) -> EventRule:
    rule = EventRule.known.get(kind, EventRule)()
    vars(rule)["kind"] = kind
    return rule


def check_terms(terms: Sequence[FittedTerm]) -> None:
    """Raise a KeyError or a ValueError if a law cannot be made of them."""
    for term in terms:
        if any(index not in range(len(terms)) for index in term.inside):
            raise ValueError(f"{term.kind} names a field that the law does not have")
        for parameter in _component(term).parameters:
            is_left_out = parameter.optional and parameter.name not in term.parameters
            if not is_left_out and not math.isfinite(term.parameters[parameter.name].value):
                raise ValueError(f"the {parameter.name} of {term.kind} is not a number")


def restored_law(body: Findings, steered: bool = False) -> Law:
    """A term of an unknown kind has no physics here: see `require_known`."""
    return Law(tuple(_term(term, body) for term in body.terms), steered)


def require_known(terms: Sequence[FittedTerm]) -> None:
    if unknown := [term.kind for term in terms if term.kind not in Component.known]:
        raise InputError(
            f"The fit has a force, {quoted(unknown[0])}, that is not one of trackfit's own. Define its class in "
            "Python, and call trackfit.simulate there."
        )


def _component(term: FittedTerm) -> Component:
    if term.kind in Component.known:
        return Component.known[term.kind].chosen_as(term.choices)
    unknown = Component()
    vars(unknown)["kind"] = term.kind
    return unknown


def _term(fitted: FittedTerm, body: Findings) -> Term:
    component = _component(fitted)
    known = {name: number.value for name, number in fitted.parameters.items() if math.isfinite(number.value)}
    values = {p.name: p.guess for p in component.parameters} | {
        n: v for n, v in known.items() if n in component.declared
    }
    schedule: Schedule | None
    if fitted.schedule:
        schedule = Schedule.from_stored(fitted.schedule)
    else:
        schedule = None if fitted.intervals is None else Schedule.on_during(fitted.intervals)
    return Term(component, values, frozenset(values), schedule, fitted.inside)
