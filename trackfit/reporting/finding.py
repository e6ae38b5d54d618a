"""The law in plain sentences. The terminal, the page and the notebook all use these."""

import math
from collections.abc import Iterator

import numpy as np

from trackfit.fitting.result import Body, Clock, Result
from trackfit.physics import words
from trackfit.physics.digits import Units, percent, plain, with_error
from trackfit.physics.event_rule import EventRule
from trackfit.physics.records import Event
from trackfit.physics.restoring import component_of, rule_of
from trackfit.physics.words import capital, listed
from trackfit.tracks.record import Track

INTEGRATORS = {
    "explicit_euler": "explicit Euler",
    "semi_implicit_euler": "semi-implicit Euler",
    "average_velocity": "average velocity",
    "continuous": "exact (no steps)",
}


def has_law(body: Body) -> bool:
    """Whether there is a law to state. There is none for unexplained motion, or for a body that never moves."""
    return body.verdict != "unexplained" and bool(body.explained > 0)


def headline(body: Body, result: Result) -> str:
    """The law's form, claimed no more firmly than the verdict allows."""
    if body.verdict == "unexplained":
        is_given = result.settings.get("model")
        return "The given law does not explain this motion" if is_given else "No known law explains this motion"
    if not has_law(body):
        return capital(body.law)
    counts = {rule.kind: len(events) for rule, events in by_rule(body) if rule.in_headline}
    hits = [f"{'a ' * (count == 1)}{event_name(kind, body, count)}" for kind, count in counts.items()]
    law = f"{body.law}, with {listed(hits)}" if hits else body.law
    return capital(law) if body.verdict == "good" else f"Not certain: perhaps {law}"


def law_sentences(body: Body) -> list[str]:
    """A sentence or two for each force and each kind of event. A track with no law gets none."""
    if not has_law(body):
        return []
    forces = [" ".join(component_of(term.kind).sentences(term, body)) for term in body.terms]
    happenings = list(filter(None, (" ".join(rule.sentences(events, body)) for rule, events in by_rule(body))))
    no_force = f"No force acts{' between events' if happenings else ': the velocity is constant'}."
    return [*(forces or [no_force]), *happenings]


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


def by_rule(body: Body) -> Iterator[tuple[EventRule, list[Event]]]:
    """The body's events, kind by kind in the order in which they first happen."""
    for kind in dict.fromkeys(event.kind for event in body.events):
        yield rule_of(kind), events_of(body, kind)


def event_name(kind: str, body: Body | None = None, count: int = 1) -> str:
    """For instance "enters field" or "5 bounces"."""
    noun = rule_of(kind).noun(body)
    return noun if count == 1 else f"{count:,} {noun}{'es' if noun.endswith('ch') else 's'}"


def term_name(body: Body, place: int) -> str:
    """For instance "Friction", or "Pull 2" where there are several."""
    term = body.terms[place]
    name, number = component_of(term.kind).noun or label(term.kind), words.number_among_kind(term, body)
    return f"{name} {number}" if number else name


def label(name: str) -> str:
    return capital(name.replace("_", " "))


def start_of(track: Track, units: Units) -> str:
    """For instance "pixel 317,328 in frame 30", which is how --at names it, or "(4.5, 1.2) m"."""
    if track.screen is not None and track.frame is not None and np.isfinite(track.screen[0]).all():
        return f"pixel {track.screen[0, 0]:.0f},{track.screen[0, 1]:.0f} in frame {track.frame[0]}"
    place = [plain(value, 4) for value in track.position[0] if math.isfinite(value)]
    return f"{place[0] if len(place) == 1 else f'({", ".join(place)})'} {units.length}"
