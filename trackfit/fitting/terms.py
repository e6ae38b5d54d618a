"""A fitted law as terms with honest errors, per second and per tick."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting import edges
from trackfit.fitting.evidence import variance_scale
from trackfit.fitting.measures import Gauge
from trackfit.fitting.moves import usual_radius
from trackfit.fitting.result import Term
from trackfit.fitting.solver import Fit
from trackfit.fitting.states import States
from trackfit.fitting.stepping import has_loose_switches
from trackfit.physics.events import Measured
from trackfit.physics.forces import LinearDrag
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.law import Action, Key, Law

Constants = dict[Key, tuple[float, float]]
"""Each one's value and error."""
_TOLD_ELSEWHERE = ("speed_factor", "turn_lead")


def own_errors(fit: Fit) -> dict[Key, float]:
    errors = np.sqrt(abs(fit.covariance.diagonal()) * variance_scale(fit))
    return dict(zip(fit.keys, map(float, errors), strict=True))


def constants_of(fit: Fit, readings: Sequence[Fit] = (), freed: Mapping[Key, Fit] | None = None) -> Constants:
    """Errors reach the other `readings` of the same terms. A held constant's is that of its `freed` fit."""
    errors = {key: own_errors(other).get(key, 0.0) for key, other in (freed or {}).items()} | own_errors(fit)
    for key in errors:
        apart = max((_distance(fit, other, key) for other in readings), default=0.0)
        errors[key] = math.hypot(errors[key], apart / 1.5)
    return {
        (place, name): (value, errors.get((place, name), 0.0))
        for place, action in enumerate(fit.law)
        for name, value in action.values.items()
        if name != "field_radius"
    }


def _distance(fit: Fit, other: Fit, key: Key) -> float:
    """Strengths under different exponents have different units, so they are compared at the usual radius."""
    action, rival = fit.law[key[0]], other.law[key[0]]
    if key[1] == "strength" and "exponent" in action.held:
        rival = rival.with_exponent(action.values["exponent"], usual_radius(fit, action))
    return abs(rival.values.get(key[1], action.values[key[1]]) - action.values[key[1]])


def with_radii(constants: Constants, states: States) -> Constants:
    fit, found = states.fit, dict(constants)
    for place in fit.law.fields:
        field = fit.law[place]
        radius, (radii, rates) = edges.radius_of(fit, field), edges.crossing_radii(fit, field)
        if radius is None or not has_loose_switches(field):
            found |= {} if radius is None else {(place, "field_radius"): (radius, 0.0)}
            continue
        first = int(np.searchsorted(np.asarray(field.switches), fit.flight.grid.t[0], side="right"))
        # An unseen tick may be shorter than a frame, and so notice the edge sooner.
        lateness = (0.29 if fit.flight.tick_seen else 0.4) * fit.flight.grid.step
        timing = math.hypot(states.switch_error(place, first), lateness)
        error = max(timing / math.sqrt(np.sum(1 / (rates**2 + 1e-300))), float(np.std(radii)) / math.sqrt(len(radii)))
        centre = math.hypot(constants[place, "centre_x"][1], constants[place, "centre_y"][1]) / math.sqrt(2)
        found[place, "field_radius"] = radius, math.hypot(error, centre)
    return found


def terms_of(fit: Fit, constants: Constants, gauge: Gauge, span: tuple[float, float] | None = None) -> tuple[Term, ...]:
    """`span` is the time from launch to stop, where an engine that was already on is taken to start."""
    span = span or (float(fit.flight.t[0]), float(fit.flight.t[-1]))
    drags = [constants[place, "rate"] for place, a in enumerate(fit.law) if isinstance(a.force, LinearDrag)]
    kept = _kept_per_tick(fit, *drags[0], gauge.tick) if gauge.tick and len(drags) == 1 else None
    terms = []
    for place, action in enumerate(fit.law):
        shown = [name for at, name in constants if at == place and name not in _TOLD_ELSEWHERE]
        own = _upright(action, {name: constants[place, name] for name in shown})
        parameters, per_tick = {}, {}
        for name, (value, error) in own.items():
            length, time = action.force.dimension(name, action.values)
            is_angle = action.force.declared[name].angle
            parameters[name] = Measured(value, error, "rad") if is_angle else gauge.number(value, error, length, time)
            if time and gauge.tick:
                per_tick[name] = gauge.per_tick(value, error, length, time)
        if gauge.tick and isinstance(action.force, LinearDrag):
            parameters["per_tick"] = _kept_per_tick(fit, *own["rate"], gauge.tick)
        if kept and action.force.switched and "accel" in per_tick:
            push = per_tick["accel"]
            per_tick["accel_before_damping"] = Measured(push.value / kept.value, push.error / kept.value, push.unit)
        steers = fit.flight.curve is not None
        aim = ("velocity" if steers else action.aim) if action.force.switched and "direction" in own else None
        fixed = tuple(name for name in action.force.fixed if name in parameters)
        terms.append(
            Term(action.force.kind, parameters, per_tick, fixed, action.inside, _intervals(fit, action, span), aim)
        )
    return _in_order_met(terms, fit.law)


def _in_order_met(terms: Sequence[Term], law: Law) -> tuple[Term, ...]:
    """Pulls come first, as the body enters their fields, and what acts inside those follows suit."""

    def entry(place: int) -> float:
        times = law[place].switches
        return float(times[0]) if times is not None and len(times) else -math.inf

    def rank(place: int) -> tuple[bool, float]:
        fields = (place,) if law[place].is_central else law[place].inside
        return not law[place].is_central, min(map(entry, fields), default=-math.inf)

    order = sorted(range(len(terms)), key=rank)
    return tuple(replace(terms[p], inside=tuple(sorted(map(order.index, terms[p].inside)))) for p in order)


def _kept_per_tick(fit: Fit, rate: float, error: float, tick: float) -> Measured:
    return Measured(math.exp(-rate * tick) if fit.integrator is CONTINUOUS else 1 - rate * tick, error * tick)


def _upright(action: Action, own: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    """A push of negative size is a push the other way."""
    if "direction" not in own or "accel" not in own:
        return own
    (size, size_error), (direction, error) = own["accel"], own["direction"]
    if size < 0 and "direction" not in action.force.fixed:
        size, direction = -size, direction + math.pi
    return own | {"accel": (size, size_error), "direction": (math.remainder(direction, math.tau), error)}


def _intervals(fit: Fit, action: Action, span: tuple[float, float]) -> tuple[tuple[float, float], ...] | None:
    if action.is_central or (action.switches is None and not action.force.switched):
        return None
    times = np.clip(span if action.switches is None else action.switches, *span)
    return tuple((float(on), float(off)) for on, off in times.reshape(-1, 2) if off > on)
