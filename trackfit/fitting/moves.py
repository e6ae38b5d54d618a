"""The laws that lie one small change away from a fitted one."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from trackfit.fitting import edges
from trackfit.fitting.evidence import at_noise, variance_scale
from trackfit.fitting.guesses import acting
from trackfit.fitting.solver import Fit
from trackfit.fitting.stepping import has_loose_switches
from trackfit.physics.forces import Force, Friction, LinearDrag, QuadraticDrag
from trackfit.physics.law import Action, Key, Law

RESISTANCES = (Friction, LinearDrag, QuadraticDrag)


def usual_radius(fit: Fit, action: Action) -> float:
    """The geometric mean of the distances at which a central force acts."""
    distance = abs(fit.z - action.centre)
    on = np.searchsorted(action.switches, fit.flight.grid.t) % 2 == 1 if action.switches is not None else distance > 0
    return float(np.exp(np.mean(np.log(distance[on] if on.any() else distance + 1e-30))))


def snapped(fit: Fit) -> Iterator[Law]:
    """A free constant held at each usual value that it might be."""
    for i, (place, name) in enumerate(fit.keys):
        action = fit.law[place]
        parameter, value = action.force.declared[name], action.values[name]
        if action.aim == "heading":
            continue
        error = math.sqrt(abs(fit.covariance[i, i]) * variance_scale(fit))
        low, high = action.force.bounds[name]
        distances = {
            u: abs(math.remainder(u - value, math.tau) if parameter.angle else u - value) for u in parameter.usual
        }
        near = [u for u, distance in distances.items() if distance < 5 * error + 0.06 and low <= u <= high]
        for usual in near[:3]:
            moved = action.with_exponent(usual, usual_radius(fit, action)) if name == "exponent" else action
            yield fit.law.replacing(place, moved.holding(**{name: usual}))


def textbook_pulls(fit: Fit) -> Iterator[Law]:
    """The same law with the pulls that a reader would ask about: constant, inverse-square and a spring."""
    for exponent in (0.0, -2.0, 1.0) if fit.law.has_centre else ():
        changed = (
            a.with_exponent(exponent, usual_radius(fit, a)).holding(exponent=exponent) if a.is_central else a
            for a in fit.law
        )
        yield Law(tuple(changed))


def held_at_usual(fit: Fit) -> list[Key]:
    """Constants that trackfit holds at a usual value, rather than the user or the shape of the data."""
    return [
        (place, name)
        for place, action in enumerate(fit.law)
        for name in sorted(action.held - set(action.force.fixed))
        if action.force.declared[name].usual
        and not (action.force.declared[name].angle and fit.flight.axis is not None)
        and (name != "speed_factor" or edges.crossing_times(fit, action)[1].any())
    ]


def released(law: Law, key: Key) -> Law:
    return law.replacing(key[0], replace(law[key[0]], held=law[key[0]].held - {key[1]}))


def of_shape(fit: Fit, named: bool) -> Iterator[Law]:
    """Changes that keep the same terms."""
    law = fit.law
    for place, action in enumerate(law):
        if action.has_edge and has_loose_switches(action):
            if again := edges.redrawn(fit, action):
                yield law.replacing(place, again)
            if not edges.is_round(fit, action) or not (named and at_noise(fit)):
                yield _without_field(law, place)
        elif action.is_central and not action.has_edge and not at_noise(fit):
            if cut := edges.likely_edge(fit, action):
                yield law.replacing(place, cut)
        elif action.force.resists and action.force.inside is None and law.fields:
            yield law.replacing(place, replace(action, inside=() if action.inside else law.fields))
    yield from snapped(fit)
    for key in held_at_usual(fit):
        yield released(law, key)


def of_terms(law: Law) -> Iterator[Law]:
    """A resistance added, swapped or given to each field by itself, or any term dropped."""
    everything = range(len(law.actions))
    resisting = [place for place in everything if law[place].force.resists]
    for kind in RESISTANCES:
        if not any(isinstance(action.force, kind) for action in law):
            for inside in {(), law.fields}:
                yield law + resistance(kind(), inside)
            for place in resisting:
                yield law.replacing(place, resistance(kind(), law[place].inside))
    yield from per_field(law)
    for place in everything:
        if not law[place].is_central or sum(action.is_central for action in law) > 1:
            yield law.only([other for other in everything if other != place and law[other].inside != (place,)])


def per_field(law: Law) -> Iterator[Law]:
    """A resistance inside some of the fields, with a size of its own in each of them all."""
    for place, action in enumerate(law):
        alone = sum(other.force.kind == action.force.kind for other in law) == 1
        if action.force.resists and action.inside and alone and len(law.fields) > 1:
            apart = [replace(action, inside=(field,)) for field in law.fields]
            yield Law((*law.replacing(place, apart[0]).actions, *apart[1:]))


def resistance(force: Force, inside: tuple[int, ...]) -> Action:
    return replace(acting(force, {p.name: p.guess for p in force.parameters}), inside=inside)


def _without_field(law: Law, place: int) -> Law:
    actions = [replace(a, inside=tuple(p for p in a.inside if p != place)) for a in law]
    return Law(tuple(actions)).replacing(place, edges.without_edge(law[place]))
