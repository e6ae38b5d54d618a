"""The law in plain sentences. The terminal, the page and the notebook all use these."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from trackfit.fitting.result import Body, Clock, Result, Term
from trackfit.physics.events import Event, Measured
from trackfit.report.digits import Units, percent, plain, show, with_error
from trackfit.text import one_line

INTEGRATORS = {
    "explicit_euler": "explicit Euler",
    "semi_implicit_euler": "semi-implicit Euler",
    "average_velocity": "average velocity",
    "continuous": "exact (no steps)",
}
_SURE = 4
"""Standard deviations beyond which a value is said to be ruled out."""
_DIRECTIONS = {
    "fixed": ("to the right", "upwards", "to the left", "downwards", "the x axis"),
    "velocity": ("along the path", "to the path's left", "against the motion", "to the path's right", "the path"),
}


def has_law(body: Body) -> bool:
    """Whether there is a law to state. There is none for unexplained motion, or for a body that never moves."""
    return body.verdict != "unexplained" and body.explained > 0


def headline(body: Body, result: Result) -> str:
    """The law's form, claimed no more firmly than the verdict allows."""
    if body.verdict == "unexplained":
        is_given = result.settings.get("model")
        return "The given law does not explain this motion" if is_given else "No known law explains this motion"
    if not has_law(body):
        return capital(body.law)
    counts = {kind: len(events_of(body, kind)) for kind in ("bounce", "collision", "impulse")}
    hits = [f"{'a ' * (count == 1)}{event_name(kind, body, count)}" for kind, count in counts.items() if count]
    law = f"{body.law}, with {listed(hits)}" if hits else body.law
    return capital(law) if body.verdict == "good" else f"Not certain: perhaps {law}"


def law_sentences(body: Body) -> list[str]:
    """A sentence or two for each force and each kind of event. A track with no law gets none."""
    if not has_law(body):
        return []
    forces = [_SENTENCES.get(term.kind, _any_force)(term, body) for term in body.terms]
    happenings = list(_event_sentences(body))
    return (
        forces or [f"No force acts{' between events' if happenings else ': the velocity is constant'}."]
    ) + happenings


def fit_sentence(body: Body, units: Units) -> str:
    """How well the simulation follows the data. Where there is no law, the reasons say that."""
    if not has_law(body) or not math.isfinite(body.rms):
        return ""
    miss = f"{plain(body.rms, 2)} {units.length}"
    return f"The law explains {percent(body.explained)} of the flight, to within {miss} (rms)."


def integrator_sentence(body: Body) -> str:
    names = [INTEGRATORS.get(name, name) for name in body.integrators]
    if not names or not has_law(body):
        return ""
    if len(names) == len(INTEGRATORS):
        return "The data do not tell the integrators apart."
    return f"The integrator {'is' if len(names) == 1 else 'could be'} {listed(names, 'or')}."


def clock_sentence(clock: Clock) -> str:
    if clock.note or not clock.tick_hz:
        return clock.note
    if clock.assumed:
        return f"One tick per frame is assumed: {plain(clock.tick_hz, 4)} Hz."
    return f"The game ticks at {with_error(clock.tick_hz, clock.tick_hz_error)} Hz."


def unit_sentence(result: Result) -> str:
    """What a reader must know about the unit of length."""
    if result.length_unit == "px":
        return "Lengths are in pixels."
    if result.length_unit is None:
        return "Lengths are in the file's own unit, which it does not name."
    if result.tracks.scale_error:
        return f"The error bars include the {plain(100 * result.tracks.scale_error, 2)}% uncertainty of the scale."
    return ""


def events_of(body: Body, kind: str) -> list[Event]:
    return [event for event in body.events if event.kind == kind]


def event_name(kind: str, body: Body | None = None, count: int = 1) -> str:
    """For instance "enters field" or "5 bounces"."""
    if kind.endswith("_field"):
        return kind.replace("_", "s ")
    noun = kind if kind != "impulse" else "tap" if body and is_tapped(body) else "kick"
    return noun if count == 1 else f"{count:,} {noun}{'es' if noun.endswith('ch') else 's'}"


def is_tapped(body: Body) -> bool:
    """Whether its impulses follow a rule, as a player's taps do."""
    return "tap_velocity" in body.quantities or "tap_kick" in body.quantities


def terms_of(body: Body, kind: str) -> list[Term]:
    return [term for term in body.terms if term.kind == kind]


def term_name(body: Body, place: int) -> str:
    """For instance "Friction", or "Pull 2" where there are several."""
    kind = body.terms[place].kind
    name = {"central": "Pull", "thrust": "Engine"}.get(kind, label(kind))
    alike = [other for other, term in enumerate(body.terms) if term.kind == kind]
    return name if len(alike) == 1 else f"{name} {alike.index(place) + 1}"


def where(term: Term, body: Body) -> str:
    """For instance "inside field 2", or nothing for a force that acts everywhere."""
    centres = [place for place, other in enumerate(body.terms) if other.kind == "central"]
    numbers = [str(number) for number, place in enumerate(centres, 1) if place in term.inside]
    if not numbers:
        return ""
    if len(centres) == 1:
        return "inside the field"
    return f"inside field{'s' * (len(numbers) > 1)} {listed(numbers)}"


def label(name: str) -> str:
    return capital(name.replace("_", " "))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = items
    return f"{', '.join(most)} {last} {final}" if most else final


def _force(term: Term, name: str = "accel") -> str:
    return show(term.parameters[name], per_mass=True)


def _sentence(*parts: str) -> str:
    return " ".join(filter(None, parts)).replace(" ,", ",") + "."


def _rules_out(number: Measured, value: float) -> bool:
    return number.error > 0 and abs(number.value - value) > _SURE * number.error


def _towards(term: Term) -> str:
    direction = term.parameters.get("direction", Measured(0.0))
    quarters = round(direction.value / (math.pi / 2))
    is_square = abs(direction.value - quarters * math.pi / 2) <= max(2 * direction.error, math.radians(0.5))
    if term.aim == "heading":
        # A tracked angle counts from the first pose, so it does not say which side of the body is its front.
        return "along the heading" if is_square and not quarters % 4 else "in a direction that turns with the body"
    *sides, axis = _DIRECTIONS[term.aim or "fixed"]
    return sides[quarters % 4] if is_square else f"at {show(direction)} from {axis}"


def _gravity(term: Term, body: Body) -> str:
    towards = _towards(term)
    subject = "Gravity" if towards == "downwards" else "The uniform acceleration"
    return _sentence(subject, "is", show(term.parameters["accel"]), towards, where(term, body))


def _central(term: Term, body: Body) -> str:
    values, centres = term.parameters, terms_of(body, "central")
    exponent, signed = values["exponent"], values["strength"]
    noun, strength = (
        "push" if signed.value < 0 else "pull",
        show(replace(signed, value=abs(signed.value)), per_mass=True),
    )
    subject = f"The {noun}" if len(centres) == 1 else f"{capital(noun)} {centres.index(term) + 1}"
    form = {
        0: f"has a constant size of {strength}",
        -2: f"is inverse-square, k/r² with k = {strength}",
        1: f"is a spring's, k·r with k = {strength}",
    }.get(exponent.value, f"is k·rⁿ with n = {show(exponent)} and k = {strength}")  # type: ignore[call-overload]
    edge = f"inside {show(values['field_radius'])}" if "field_radius" in values else ""
    text = _sentence(subject, form, f", {edge}" if edge and exponent.value else edge)
    if "exponent" in term.fixed:
        return f"{text} That form was given, not tested."
    if body.verdict == "good" and _rules_out(exponent, -2):
        return f"{text} It is not inverse-square."
    return text


def _friction(term: Term, body: Body) -> str:
    return _sentence("Friction is a constant", _force(term), where(term, body))


def _linear_drag(term: Term, body: Body) -> str:
    factor = term.parameters.get("per_tick")
    text = _sentence("Drag is b·v with b =", _force(term, "rate"), where(term, body))
    return f"{text} Each tick multiplies the speed by {show(factor)}." if factor else text


def _quadratic_drag(term: Term, body: Body) -> str:
    return _sentence("Drag is c·v² with c =", _force(term, "coefficient"), where(term, body))


def _thrust(term: Term, body: Body) -> str:
    engines = terms_of(body, "thrust")
    subject = "The engine" if len(engines) == 1 else f"Engine {engines.index(term) + 1}"
    return _sentence(subject, "pushes with", _force(term), _towards(term), _times_on(term))


def _brake(term: Term, body: Body) -> str:
    return _sentence("The brake slows it by", _force(term), _times_on(term))


def _times_on(term: Term) -> str:
    return f", and is used {how_often(len(term.intervals))}" if term.intervals else ""


def _any_force(term: Term, body: Body) -> str:
    values = [f"{name} = {show(number)}" for name, number in term.parameters.items()]
    return _sentence(label(term.kind), f"has {listed(values)}" if values else "acts", where(term, body))


_SENTENCES: dict[str, Callable[[Term, Body], str]] = {
    "gravity": _gravity,
    "central": _central,
    "friction": _friction,
    "linear_drag": _linear_drag,
    "quadratic_drag": _quadratic_drag,
    "thrust": _thrust,
    "brake": _brake,
}


def _event_sentences(body: Body) -> Iterator[str]:
    found = body.quantities
    factors = (event.parameters.get("speed_factor") for event in events_of(body, "enter_field"))
    if boosts := [show(factor) for factor in factors if factor and _rules_out(factor, 1)]:
        yield f"Entering a field multiplies the speed by {listed(list(dict.fromkeys(boosts))[:3])}."
    if "thrust_to_weight" in found:
        yield f"The thrust is {show(found['thrust_to_weight'])} times the weight."
    if "turn_rate" in found:
        per_tick = (
            f", or {show(found['turn_per_tick']).removesuffix('/tick')} a tick" if "turn_per_tick" in found else ""
        )
        yield f"It turns at {show(found['turn_rate'])}{per_tick}."
    if bounces := events_of(body, "bounce"):
        restitution = f", with a restitution of {show(found['restitution'])}" if "restitution" in found else ""
        yield f"It bounces {how_often(len(bounces))}{restitution}."
    yield from _collision_sentences(events_of(body, "collision"))
    if taps := events_of(body, "impulse"):
        if "tap_velocity" in found:
            yield f"A tap sets the velocity to {show(found['tap_velocity'])}; that happens {how_often(len(taps))}."
        elif "tap_kick" in found:
            yield f"A tap adds {show(found['tap_kick'])} to the velocity; that happens {how_often(len(taps))}."
        else:
            yield f"A kick changes its velocity {how_often(len(taps))}."


def _collision_sentences(collisions: list[Event]) -> Iterator[str]:
    for other in dict.fromkeys(event.other for event in collisions):
        hits = [event for event in collisions if event.other == other]
        name, values = one_line(other or "another body"), hits[0].parameters
        text = f"It collides with {name}" + (f" {how_often(len(hits))}, first" if len(hits) > 1 else "")
        text += f" at {hits[0].t:.2f} s"
        text += f", with a restitution of {show(values['restitution'])}." if "restitution" in values else "."
        if "mass_ratio" in values:
            text += f" The mass of {name} is {show(values['mass_ratio'])} times its own."
        yield text


def how_often(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
