"""Laws to simulate: stated by hand, or with a constant changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from trackfit.errors import UsageError
from trackfit.physics.component import Component, Model
from trackfit.physics.law import Key, Law, Term
from trackfit.physics.schedule import Schedule
from trackfit.text import quoted

type Change = Callable[[Term, Mapping[str, float]], Term]
"""Gives a term these values."""


def changed_term(term: Term, values: Mapping[str, float], distance: float | None = None) -> tuple[Term, str]:
    term, note = term.component.changed(term, values, distance)
    if term.edge is not None and term.edge <= 0:
        name = term.component.edge_parameters[0].name
        raise UsageError(f"{term.component.kind}: {name} must be more than 0, not {term.edge:g}.")
    return term, note


def stated_law(model: Model, fitted: Law | None = None, change: Change | None = None) -> Law:
    """What the model leaves out comes from the `fitted` term of the same kind, or else has its usual value."""
    spare, terms = list(fitted or ()), []
    for component in model.components:
        _check(component)
        like = next((term for term in spare if _is_like(term.component, component)), None)
        if like and change:
            spare.remove(like)
            term = change(like, component.fixed)
            terms.append(term if component.on is None else term.scheduled(Schedule.on_during(component.on)))
        else:
            terms.append(changed_term(component.stated(), component.fixed)[0])
    is_steered = bool(fitted and fitted.steered)
    return replace(_with_fields(terms, model.components), steered=is_steered)


def _is_like(fitted: Component, stated: Component) -> bool:
    return fitted.kind == stated.kind and all(fitted.choice(name) == value for name, value in stated.chosen.items())


def _check(component: Component) -> None:
    for name, bounds in component.bounds.items():
        if bounds != (component.declared[name].lower, component.declared[name].upper):
            raise UsageError(f"{component.kind}: a simulation needs one value for {name}, not a range.")
    for on, off in component.on or ():
        if not on < off:
            raise UsageError(f"A force cannot be on from {on:g} s to {off:g} s. Give the earlier time first.")


def _with_fields(terms: Sequence[Term], stated: Sequence[Component]) -> Law:
    """A resistance acts inside the run of fields that is written last before it, or else inside all of them."""
    law = Law(tuple(terms))
    fields = law.fields
    latest: tuple[int, ...] = ()
    for index, (term, component) in enumerate(zip(terms, stated, strict=True)):
        if term.has_field:
            latest = (*latest, index) if index - 1 in latest else (index,)
            continue
        if component.inside and not fields:
            raise UsageError(f"{component.kind}(inside=yes) needs a term with a field_radius.")
        is_inside = component.resists if component.inside is None else component.inside
        law = law.replacing(index, replace(term, inside=(latest or fields) if is_inside else ()))
    return law


def _names(law: Law) -> dict[str, list[Key]]:
    """Every way to name a constant: `name`, `kind.name`, `kind2.name`, and `kind` for its size."""
    names: dict[str, list[Key]] = {}
    for index, term in enumerate(law):
        kind = term.component.kind
        numbered = f"{kind}{sum(other.component.kind == kind for other in law.terms[: index + 1])}"
        for i, name in enumerate(term.component.declared):
            for way in (name, f"{kind}.{name}", f"{numbered}.{name}", *((kind, numbered) if i == 0 else ())):
                names.setdefault(way, []).append((index, name))
    return names


def check_names(laws: Sequence[Law], wanted: Iterable[str], of_events: Sequence[str]) -> None:
    for name in (name for name in wanted if name not in of_events):
        found = {f"{law[index].component.kind}.{own}" for law in laws for index, own in _names(law).get(name, ())}
        if len(found) > 1:
            raise UsageError(f"--set {name} could mean {' or '.join(sorted(found))}. Write one of those.")
        if not found:
            own = (f"{term.component.kind}.{each}" for law in laws for term in law for each in term.component.declared)
            known = ", ".join(dict.fromkeys([*own, *of_events]))
            raise UsageError(f"The law has no constant {quoted(name)}. It has: {known or 'none'}.")


def changed_law(law: Law, changes: Mapping[str, float], change: Change) -> Law:
    names = _names(law)
    for index, term in enumerate(law.terms):
        if own := {key: value for name, value in changes.items() for at, key in names.get(name, ()) if at == index}:
            law = law.replacing(index, change(term, own))
    return law
