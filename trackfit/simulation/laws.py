"""Laws to simulate: stated by hand, taken from a fit, or with a constant changed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.fitting.result import Body
from trackfit.physics.forces import Central, Force, Model
from trackfit.physics.law import Action, Law
from trackfit.physics.world import values_of
from trackfit.text import quoted
from trackfit.tracks.record import Floats

MeanRadius = Callable[[Action], float]
"""How far the unchanged flight keeps from a central term's centre."""
_STEEPEST = 20


def fitted_law(body: Body) -> Law:
    actions = []
    for term in body.terms:
        if term.kind not in Force.known:
            raise InputError(
                f"The fit has a force, {quoted(term.kind)}, that is not one of trackfit's own. Define its class in "
                "Python, and call trackfit.simulate there."
            )
        force = Force.known[term.kind]()
        values = {n: v for n, v in values_of(term.parameters).items() if n in force.declared and math.isfinite(v)}
        switches = None if term.intervals is None else _switches(term.intervals)
        actions.append(_action(force, values, switches=switches, inside=term.inside, aim=term.aim or "fixed"))
    law = Law(tuple(actions))
    if any(place not in range(len(actions)) for action in law for place in action.inside):
        raise InputError(f"The fit of {quoted(body.name)} names a field that it does not have. Fit the tracks again.")
    return law


def stated_law(model: Model, fitted: Law | None = None, mean_radius: MeanRadius | None = None) -> Law:
    """What the model leaves out comes from the `fitted` term of the same kind, or else has its usual value."""
    spare, actions = list(fitted or ()), []
    for force in model.forces:
        for name, bounds in force.bounds.items():
            if bounds != (force.declared[name].lower, force.declared[name].upper):
                raise UsageError(f"{force.kind}: a simulation needs one value for {name}, not a range.")
        like = next((action for action in spare if action.force.kind == force.kind), None)
        if like and mean_radius:
            spare.remove(like)
            action = replace(_with(like, force.fixed, mean_radius), force=force)
        else:
            action = _from_scratch(force)
        switches = action.switches if force.on is None else _switches(force.on)
        actions.append(replace(action, switches=switches, aim=force.aim or action.aim))
    return _with_fields(actions)


def _from_scratch(force: Force) -> Action:
    if force.parameters and (size := force.parameters[0].name) not in force.fixed:
        raise UsageError(f"{force.kind} needs a value for {size}. Write it like {force.kind}({size}=3).")
    values = {parameter.name: parameter.guess for parameter in force.parameters} | force.fixed
    follows_heading = force.switched and "direction" in force.declared and "direction" not in force.fixed
    return _action(force, values, aim="heading" if follows_heading else "fixed")


def _action(force: Force, values: Mapping[str, float], **rest: Any) -> Action:
    if values.get("field_radius", 1) <= 0:
        raise UsageError(f"{force.kind}: field_radius must be more than 0, not {values['field_radius']:g}.")
    if isinstance(force, Central):
        _check_exponent(values["exponent"])
    return Action(force, values, frozenset(force.declared), **rest)


def _check_exponent(exponent: float) -> None:
    if abs(exponent) > _STEEPEST:
        raise UsageError(f"The exponent must lie between -{_STEEPEST} and {_STEEPEST}, not {exponent:g}.")


def _switches(intervals: Sequence[tuple[float, float]]) -> Floats:
    times: list[float] = []
    for on, off in sorted(intervals):
        if not on < off:
            raise UsageError(f"A force cannot be on from {on:g} s to {off:g} s. Give the earlier time first.")
        if times and on <= times[-1]:
            times[-1] = max(times[-1], off)
        else:
            times += [on, off]
    return np.array(times)


def _with_fields(actions: Sequence[Action]) -> Law:
    """A resistance acts inside the run of fields that is written last before it, or else inside all of them."""
    law = Law(tuple(actions))
    fields = law.fields
    latest: tuple[int, ...] = ()
    for place, action in enumerate(actions):
        if action.has_edge:
            latest = (*latest, place) if place - 1 in latest else (place,)
            continue
        if action.force.inside and not fields:
            raise UsageError(f"{action.force.kind}(inside=yes) needs a central term with a field_radius.")
        is_inside = action.force.resists if action.force.inside is None else action.force.inside
        law = law.replacing(place, replace(action, inside=(latest or fields) if is_inside else ()))
    return law


def _names(law: Law) -> dict[str, list[tuple[int, str]]]:
    """Every way to name a constant: `exponent`, `central.exponent`, `central2.exponent`, and `central` for its size."""
    names: dict[str, list[tuple[int, str]]] = {}
    for place, action in enumerate(law):
        kind = action.force.kind
        numbered = f"{kind}{sum(other.force.kind == kind for other in law.actions[: place + 1])}"
        for i, name in enumerate(action.force.declared):
            for way in (name, f"{kind}.{name}", f"{numbered}.{name}", *((kind, numbered) if i == 0 else ())):
                names.setdefault(way, []).append((place, name))
    return names


def check_names(laws: Sequence[Law], wanted: Sequence[str]) -> None:
    for name in wanted:
        found = {f"{law[place].force.kind}.{own}" for law in laws for place, own in _names(law).get(name, ())}
        if len(found) > 1:
            raise UsageError(f"--set {name} could mean {' or '.join(sorted(found))}. Write one of those.")
        if not found:
            known = dict.fromkeys(f"{a.force.kind}.{own}" for law in laws for a in law for own in a.force.declared)
            raise UsageError(f"The law has no constant {quoted(name)}. It has: {', '.join(known) or 'none'}.")


def changed_law(law: Law, changes: Mapping[str, float], mean_radius: MeanRadius) -> Law:
    names = _names(law)
    for place, action in enumerate(law.actions):
        own = {key: value for name, value in changes.items() for at, key in names.get(name, ()) if at == place}
        law = law.replacing(place, _with(action, own, mean_radius))
    return law


def _with(action: Action, values: Mapping[str, float], mean_radius: MeanRadius) -> Action:
    """Strength has another unit under another exponent, so it is the pull that is kept."""
    if action.is_central and "exponent" in values and "strength" not in values:
        _check_exponent(values["exponent"])
        action = replace(action, force=type(action.force)()).with_exponent(values["exponent"], mean_radius(action))
    return _action(
        action.force, {**action.values, **values}, switches=action.switches, inside=action.inside, aim=action.aim
    )
