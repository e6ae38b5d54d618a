"""How far to trust a law, and why."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from trackfit.fitting import edges
from trackfit.fitting.evidence import (
    CLEAR_LEAD,
    SHORT_ARC,
    closeness,
    explains,
    is_patterned,
    lead,
    resembles,
    smooth_curve_does_as_well,
    sweep,
    variance_scale,
    within_a_pixel,
)
from trackfit.fitting.moves import usual_radius
from trackfit.fitting.result import Verdict
from trackfit.fitting.solver import Fit
from trackfit.fitting.terms import Constants, own_errors
from trackfit.physics.forces import Gravity, LinearDrag, QuadraticDrag
from trackfit.physics.law import Action, Law

LEAST_EXPLAINED = 0.8
_FEWEST_SPARE = 8
_HINT = 7.0
_VISIBLE_GAIN = 0.15
"""In pixels."""
_LOOSEST_CONSTANT = 0.2
_LOOSEST_EXPONENT = 0.1


def rivals_of(fit: Fit, fits: Sequence[Fit]) -> list[tuple[float, Fit]]:
    """The best fit of each other law and how much it loses by. A law that only adds an idle term is no rival."""
    found: dict[str, tuple[float, Fit]] = {}
    for other in fits:
        # Engines can be added without end, so the best such law stands for all.
        engines = other.law.engine_count > fit.law.engine_count
        margin, name = lead(fit, other), "engines" if engines else other.law.name
        idle = margin < 2 * CLEAR_LEAD and margin >= 0 and _extends(other.law, fit.law)
        if _terms(other.law) != _terms(fit.law) and not idle and (name not in found or margin < found[name][0]):
            found[name] = margin, other
    return sorted(found.values(), key=lambda entry: entry[0])


def _terms(law: Law) -> Counter[str]:
    resistances = {action.name for action in law if action.force.resists}
    return Counter([*resistances, *(action.name for action in law if not action.force.resists)])


def _extends(bigger: Law, law: Law) -> bool:
    def covers(wide: Action, action: Action) -> bool:
        same_power = "exponent" not in wide.held or (
            "exponent" in action.held and wide.values["exponent"] == action.values["exponent"]
        )
        return wide.force.kind == action.force.kind and same_power and wide.has_edge >= action.has_edge

    return len(bigger.actions) >= len(law.actions) and all(any(covers(w, action) for w in bigger) for action in law)


def judge(
    fit: Fit, leader: Fit, constants: Constants, fits: Sequence[Fit], explained: float, restarts: int, unit: str
) -> tuple[Verdict, tuple[str, ...]]:
    """`leader` is the fit that won the contest, of which `fit` may be a more cautious form.

    `restarts` counts the breaks in the motion that are not a bounce, a collision, a tap or a rest.
    """
    flight, share = fit.flight, f"{math.floor(100 * explained)}%"
    miss = float(np.sqrt(np.mean(abs(fit.white) ** 2))) * flight.noise
    size = f"{miss:.2g} {unit}".strip()
    if not resembles(fit):
        return "unexplained", (
            f"The closest law, {fit.law.name}, misses the path by {size}, which is {100 * miss / flight.extent:.2g}% "
            "of its extent. Its constants only sketch the motion.",
        )
    if explained < 0.5:
        return "unexplained", (f"The closest law, {fit.law.name}, accounts for only {share} of the flight.",)
    reasons = [*_weak_data(fit, fits), *_loose_constants(fit, constants), *_close_rivals(leader, fits)]
    if restarts > 1 + len(flight) / 120:
        reasons.insert(
            0, f"The motion starts afresh {restarts} times for no cause that shows, so the law is hardly tested."
        )
    if explained < (LEAST_EXPLAINED if len(flight) >= 20 else 0.9):
        reasons.insert(0, f"The law accounts for only {share} of the flight; the rest is left out of the fit.")
    if not explains(fit):
        times = miss / flight.noise / np.sqrt(flight.axes)
        reasons.insert(
            0, f"The law misses the path by {size}, {times:.0f} times the track's noise, so something else acts too."
        )
    elif not within_a_pixel(fit) and is_patterned(fit):
        reasons.insert(0, f"The misses, {size} in all, follow a pattern: something else acts too, or the track drifts.")
    return "doubtful" if reasons else "good", tuple(reasons)


def _weak_data(fit: Fit, fits: Sequence[Fit]) -> Iterator[str]:
    flight = fit.flight
    if fit.freedom < _FEWEST_SPARE or len(flight) < 10:
        yield f"{len(flight)} points are too few to test a law."
        return
    if not fit.converged:
        yield "The fit did not settle on one best set of constants."
    if (blur := max(flight.noise, fit.rms) / flight.extent) > (0.025 if len(flight) >= 20 else 0.006):
        yield f"The track is rough for its {len(flight)} points: its noise is {100 * blur:.2g}% of its extent."
    if any(action.roughness for action in fit.law):
        yield "The engine's push varies from tick to tick, so only its average is given."
    if any(not edges.is_round(fit, fit.law[place]) for place in fit.law.fields):
        yield "The pull starts and stops at different distances, so the field's edge is not one circle."
    if any(action.force.switched and action.force.on is None for action in fit.law) and fit.switch_count < 2:
        yield "The engine is not seen to both start and stop, so another force could pass for it."
    elif fit.law.engine_count and fit.switch_count and smooth_curve_does_as_well(fit):
        yield "The engine's starts and stops are not seen sharply, so a smooth force could pass for it."
    if 10 * fit.switch_count > len(flight) * flight.axes:
        yield "The engines switch so often that other forces could hide among their burns."
    with_drag = [f for f in fits if adds_resistance(f, fit) and isinstance(f.law[-1].force, LinearDrag | QuadraticDrag)]
    if with_drag and isinstance(fit.law[0].force if fit.law.actions else None, Gravity):
        blur = min(own_errors(f).get((0, "accel"), 0) for f in with_drag) / abs(fit.law[0].size)
        if blur > 0.05:
            yield f"The track is too short to rule out a drag that would change gravity by {blur:.0%}."


def _loose_constants(fit: Fit, constants: Constants) -> Iterator[str]:
    for place, action in enumerate(fit.law):
        if not action.force.parameters:
            continue
        name = action.force.parameters[0].name
        value, error = constants[place, name]
        if action.is_central:
            yield from _loose_pull(fit, action, constants[place, "exponent"][1])
        if error > _LOOSEST_CONSTANT * abs(value) and not (action.is_central and "exponent" not in action.held):
            doubt = f"{error / abs(value):.0%} of it" if error < abs(value) else "larger than it"
            yield f"The size of the {action.name} is barely constrained: its error is {doubt}."
        elif value < 0 and (action.force.resists or action.force.switched) and "direction" not in action.values:
            yield f"The {action.name} comes out negative, which means that the body gains energy."
        for name in sorted(set(action.values) - action.held - {"turn_lead"}):
            if action.values[name] in action.force.bounds[name]:
                yield f"The {name} of the {action.name} ended on its bound, {action.values[name]:g}."


def _loose_pull(fit: Fit, action: Action, exponent_error: float) -> Iterator[str]:
    distance = abs(fit.z - action.centre)
    if exponent_error > _LOOSEST_EXPONENT:
        swing = float(np.ptp(distance)) / 2 / usual_radius(fit, action)
        why = f": the distance from the centre changes by only {swing:.1%}" if swing < 0.15 else ""
        yield f"The data hardly tell how the pull changes with distance (exponent ± {exponent_error:.2g}){why}."
    elif "exponent" not in action.held and abs(math.remainder(exponent := action.values["exponent"], 1)) < 0.15:
        yield (
            f"The exponent is near {round(exponent)} but not on it. "
            "A weak force that the law lacks, or a slight zoom or tilt of the view, would do that."
        )
    if (angle := sweep(fit, action)) < SHORT_ARC and not action.has_edge:
        yield f"The path covers only {np.degrees(angle):.0f}° round the centre, too little to be sure that it is one."


def _close_rivals(fit: Fit, fits: Sequence[Fit]) -> Iterator[str]:
    close = [
        other.law.name for margin, other in rivals_of(fit, fits) if margin < CLEAR_LEAD and not _backward_pull(other)
    ]
    if close:
        yield f"Other laws fit about as well: {'; '.join(close[:3])}."
    elif hinted := [f for f in fits if adds_resistance(f, fit) and closeness(f, fit) > _HINT]:
        yield f"There is a hint of a weak {hinted[0].law[-1].name}, too faint to measure."
    elif closer := [other for other in fits if _is_much_closer(other, fit)]:
        name = min(closer, key=lambda other: len(other.keys) + other.switch_count).law.name
        yield f"A more pliant law, {name}, comes closer. That may be a real force, or a flaw in the track."
    elif _is_sideways(fit.law) and not fit.flight.is_straight and any(_is_as_close_orbit(other, fit) for other in fits):
        yield "The pull is not downward, and a short arc round a distant centre would look the same."


def _is_as_close_orbit(other: Fit, fit: Fit) -> bool:
    return other.law.has_centre and closeness(other, fit) > -CLEAR_LEAD


def adds_resistance(other: Fit, fit: Fit) -> bool:
    bare = not any(action.force.resists for action in fit.law)
    one_more = len(other.keys) == len(fit.keys) + 1 and len(other.law.actions) == len(fit.law.actions) + 1
    return bare and one_more and other.law[-1].force.resists and _extends(other.law, fit.law)


def _is_much_closer(other: Fit, fit: Fit) -> bool:
    gain, flight = fit.chi2 - other.chi2, fit.flight
    visible = gain / len(flight) * flight.noise**2 > (_VISIBLE_GAIN * flight.pixel) ** 2
    needed = CLEAR_LEAD * (3 + max(other.unknowns - fit.unknowns, 0))
    return visible and gain > other.chi2 and gain / variance_scale(other) > needed


def _is_sideways(law: Law) -> bool:
    return any(isinstance(a.force, Gravity) and abs(np.cos(a.values["direction"])) > 0.25 for a in law)


def _backward_pull(fit: Fit) -> bool:
    """A sideways pull that happens to oppose a straight slide is only friction by another name."""
    return _is_sideways(fit.law) and fit.flight.is_straight
