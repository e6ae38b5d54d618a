"""A planet: a pull towards a fixed centre, perhaps only within a field."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats, Vectors, middle
from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.clues import Clues
from trackfit.physics.component import Parameter
from trackfit.physics.components.power_law import EXPONENT, STRENGTH, PowerLaw, form_of, pull_plot
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured, from_draws, pooled
from trackfit.physics.periods import period_of_turn
from trackfit.physics.plots import Plot, Trace
from trackfit.physics.records import Event, Findings, FittedTerm
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot, unit
from trackfit.physics.world import Prop, Replayed, event

_MOST_PLANETS = 4
_NEAREST = np.array([0.12, 0.4, 1.0])
"""Shares of the track, from each of which a planet's strength is guessed."""
_COARSE_ORBIT = 40
"""Samples in a turn. With fewer, the acceleration is too rough to show the centre."""
_SHORT_ARC = math.radians(60)


class Central(PowerLaw):
    """A pull of strength * r ** exponent towards a centre, out to `field_radius` if it has an edge."""

    parameters = (
        STRENGTH,
        EXPONENT,
        Parameter("centre_x", 1, coordinate=True),
        Parameter("centre_y", 1, coordinate=True),
        Parameter("softening", 1, lower=0, optional=True, squared=True),
    )
    edge_parameters = (Parameter("field_radius", length=1), Parameter("speed_factor", guess=1.0))
    cost = 0.5
    noun = "Pull"

    def acceleration(
        self,
        t: Any,
        position: Any,
        velocity: Any,
        strength: Any,
        exponent: Any,
        centre_x: Any,
        centre_y: Any,
        softening: Any,
    ) -> Any:
        inward = (centre_x + 1j * centre_y) - position
        return inward * (strength * (dot(inward, inward) + (softening**2 + 1e-60)) ** ((exponent - 1) / 2))

    def potential(
        self,
        position: Any,
        strength: Any,
        exponent: Any,
        centre_x: Any,
        centre_y: Any,
        softening: Any,
        field_radius: Any = np.inf,
    ) -> Any:
        radius = np.hypot(np.minimum(abs(position - (centre_x + 1j * centre_y)), field_radius), softening) + 1e-30
        return strength * (np.log(radius) if exponent == -1 else radius ** (exponent + 1) / (exponent + 1))

    def centre(self, term: Term) -> complex | None:
        return term.point("centre")

    def guard(self, term: Term, position: Any, velocity: Any) -> Any:
        return term.values["field_radius"] - abs(position - term.point("centre")) if term.has_field else None

    def started(self, clues: Clues, law: Law) -> Term:
        return next(iter(self._planets(clues, law)))

    @property
    def is_positive(self) -> bool:
        return True

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        """Among several planets, a small one shows only in the full fit, which is asked about a grid of places."""
        planets = [term for term in law.of(Central) if not term.has_field]
        if 1 < len(planets) < _MOST_PLANETS:
            z, shares = clues.samples.z, np.linspace(0.1, 0.9, 5)
            places = z.real.min() + shares * np.ptp(z.real) + 1j * (z.imag.min() + shares[:, None] * np.ptp(z.imag))
            for place in places[abs(places[..., None] - z).min(axis=-1) > 0.03 * clues.samples.extent]:
                yield self.term(
                    strength=0.0, exponent=planets[0].values["exponent"], centre_x=place.real, centre_y=place.imag
                )

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if not law.steered and len(law.of(Central)) < _MOST_PLANETS and all(term.component.is_smooth for term in law):
            yield from (law + term for term in self._planets(clues, law))

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """Kepler's orbit, which can pass for other ways of going round if it is nearly a circle or has few points."""
        is_kepler = any(term.values["exponent"] == -2 for term in law.of(Central))
        if is_kepler or law.steered or self.fixed or not (orbit := clues.remembered(_focus)):
            return
        focus, turns = orbit
        if not law.has(Central) or len(clues.samples) < _COARSE_ORBIT * turns:
            nearness, speed = 1 / abs(clues.motion.position - focus), abs(clues.motion.velocity)
            strength = float(np.mean(speed**2) / np.mean(nearness))  # The virial theorem.
            yield Law((self.term(strength=strength, exponent=-2.0, centre_x=focus.real, centre_y=focus.imag),))

    def _planets(self, clues: Clues, law: Law) -> Iterator[Term]:
        """For a constant and an inverse-square pull: the centre and the edge that account for most of what is left."""
        index, error = clues.probes
        z, left = clues.motion.position[index], clues.unexplained(law)[index]
        seeds, sign = _meeting_points(z, left), next((np.sign(term.size) for term in law.of(Central)), 0.0)
        exponents = [self.fixed["exponent"]] if "exponent" in self.fixed else [0.0, -2.0]
        for exponent in [term.values["exponent"] for term in law.of(Central) if term.values["exponent"] in exponents][
            :1
        ] or exponents:
            if "centre_x" in self.fixed and "centre_y" in self.fixed:
                centre = complex(self.fixed["centre_x"], self.fixed["centre_y"])
            else:
                centre = clues.best_place(
                    lambda places, n=exponent: _best_edges(places, z, left, error, n, sign)[0],  # type: ignore[misc]
                    seeds,
                )
            _, [strength], [radius] = _best_edges(np.array([centre]), z, left, error, exponent, sign)
            values = {"strength": strength, "exponent": exponent, "centre_x": centre.real, "centre_y": centre.imag}
            if "field_radius" in self.fixed or (radius < np.inf and "field_radius" not in self.fixed):
                edged = self.term(**values, field_radius=radius)
                yield edged.scheduled(clues.schedule_of(self.guard(edged, clues.motion.position, None) > 0))
            if "field_radius" not in self.fixed and (radius == np.inf or exponent):
                yield self.term(**values)

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        """The edge is put where the motion shows it, and then the field is on wherever the body is within that."""
        term = law[index]
        if "field_radius" not in self.fixed:
            outside = clues.predicted(law, {index: 0.0})
            pull, left = clues.predicted(law, {index: 1.0}) - outside, clues.motion.acceleration - outside
            distance = abs(clues.motion.position - term.point("centre"))
            order, scale = np.argsort(distance), middle(clues.probes[1])
            gains = np.cumsum((np.log1p(abs(left / scale) ** 2) - np.log1p(abs((left - pull) / scale) ** 2))[order])
            term = term.with_values(field_radius=float(distance[order[np.argmax(gains)]]) * 1.001)
        return super().reschedule(index, clues, law.replacing(index, term))

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        term = law[index]
        if term.has_field and "field_radius" not in self.fixed:
            freed = (replace(each, inside=()) if index in each.inside else each for each in law)
            yield Law(tuple(freed)).replacing(index, replace(term, values=term.arguments, schedule=None))

    def prior_cost(self, term: Term, law: Law) -> float:
        if "softening" not in term.held and term.values["exponent"] != -2:
            return math.inf  # Only a pull that grows without end needs it.
        # Softening can stand in for a small planet close by.
        hides_another = "softening" not in term.held and len(law.of(Central)) > 1
        is_mixed = any(other.has_field != term.has_field for other in law.of(Central))
        return super().prior_cost(term, law) + 0.3 * term.has_field + 2 * hides_another + is_mixed

    def name(self, term: Term) -> str:
        pull = "softened " * bool(term.values["softening"]) + super().name(term)
        return f"{pull} in a field" if term.has_field else pull

    def plots(self, term: Term, trace: Trace) -> Iterator[Plot]:
        yield from pull_plot(trace.law.of(Central), trace)

    def crossing(self, term: Term, is_on: bool, t: float, position: complex, velocity: complex) -> Event | None:
        if not is_on:
            return event(LeaveField.kind, t)
        steepness = math.asin(min(max(dot(unit(velocity), unit(term.point("centre") - position)), -1), 1))
        return event(EnterField.kind, t, entry_angle=steepness, speed_factor=term.values.get("speed_factor", 1.0))

    def in_free_play(self, index: int, replayed: Replayed) -> tuple[Term, list[Prop]]:
        """A fit gives the boost with each entry, rather than with the field."""
        law, term = replayed.law, replayed.law[index]
        entries = [each for each in replayed.run.happenings if each.event.kind == EnterField.kind and each.before]
        factors = [
            abs(each.after / each.before)
            for each in entries
            if index == min(law.fields, key=lambda at: abs(self.guard(law[at], each.place, None)), default=None)
        ]
        return term.with_values(speed_factor=middle(np.array(factors or [1.0]))), []

    def _crossings(self, term: Term, account: Account) -> tuple[Floats, Floats, Floats]:
        """When it crosses the edge, at what distance from the centre, and how fast that distance grows."""
        t, path = account.samples.t, account.path
        times = account.switches(term) if term.has_field else np.zeros(0)
        if term.schedule is not None:
            # A boost at the edge breaks the flight there.
            breaks = np.array([each.t for each in account.transitions if each.is_flying] + [np.inf])
            nearest = breaks[np.argmin(abs(breaks - term.schedule.times[:, None]), axis=1)]
            at_break = abs(nearest - term.schedule.times) < 2.5 * account.samples.step
            times = np.union1d(np.setdiff1d(times, term.schedule.times[at_break]), nearest[at_break])
        outward = path.position - term.point("centre")
        return times, np.interp(times, t, abs(outward)), np.interp(times, t, dot(path.velocity, unit(outward)))

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        times, radii, rates = self._crossings(term, account)
        if "field_radius" in self.fixed or not len(times):
            return {"field_radius": account.number(term, "field_radius")} if "field_radius" in self.fixed else {}
        # A game notices the edge only as a tick begins, and an unseen tick may be shorter than a frame.
        tick = account.gauge.tick or account.samples.step
        blurs = 0.4 * tick * abs(rates) + account.samples.noise
        radius = pooled([Measured(*each) for each in zip(radii, blurs, strict=True)])
        centre = math.hypot(*(account.number(term, name).error for name in ("centre_x", "centre_y"))) / math.sqrt(2)
        return {"field_radius": account.gauge.number(radius.value, math.hypot(radius.error, centre), 1)}

    def events(self, term: Term, account: Account) -> Iterator[Event]:
        gauge, step = account.gauge, account.samples.step
        for t, _, rate in zip(*self._crossings(term, account), strict=True):
            state = account.state_at(t - step)
            moments = t + 0.29 * step * account.normal_draws()
            velocity = state.velocity(moments)
            parameters = {"speed": gauge.speed(abs(velocity))}
            if rate < 0:
                steepness = dot(unit(velocity), unit(term.point("centre") - state.position(moments)))
                boosts = account.claim(each for each in account.unclaimed if each.t == t and _keeps_direction(each))
                parameters["entry_angle"] = from_draws(np.arcsin(np.clip(steepness, -1, 1)), "rad")
                parameters["speed_factor"] = gauge.of(_boost(boosts[0], account)) if boosts else Measured(1.0)
            yield Event("enter_field" if rate < 0 else "leave_field", float(t), parameters)

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        if len(account.law.of(Central)) > 1:
            return {}
        return period_of_turn(account.path.position - term.point("centre"), account, account.is_on(term))

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        outward = (account.path.position - term.point("centre"))[account.is_on(term)]
        if len(outward) < 3:
            yield "The body is hardly seen inside the field."
            return
        if term.size < 0 and not all(each is term or each.component.resists for each in account.law):
            yield "A push away from a point is rare, and together with other forces it can pass for many things."
        yield from self.exponent_doubts(term, account, abs(outward))
        times, radii, rates = self._crossings(term, account)
        allowed = 2 * account.samples.step * abs(rates) + 0.03 * radii
        if np.any(abs(radii - self.fixed.get("field_radius", np.nan)) > allowed):
            yield "The pull does not start and stop at the field's radius that was given."
        elif len(times) and np.max(radii - allowed) > np.min(radii + allowed):
            yield "The pull starts and stops at different distances, so the field's edge is not one circle."
        elif len(times) and abs(outward).max() > 1.1 * radii.max():
            yield "The pull acts further out than where it starts or stops, so the field's edge is not a circle."
        if (angle := float(np.ptp(np.unwrap(np.angle(outward))))) < _SHORT_ARC * (0.5 if term.has_field else 1):
            yield f"The path covers only {np.degrees(angle):.0f}° round the centre, too little to be sure of it."

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        values = term.parameters
        pull = words.subject("push" if values["strength"].value < 0 else "pull", term, body)
        edge = f"inside {show(values['field_radius'])}" if "field_radius" in values else ""
        yield words.sentence(pull, form_of(term), f", {edge}" if edge and values["exponent"].value else edge)
        if "softening" in values:
            yield f"It is softened within about {show(values['softening'])} of the centre."
        if "exponent" in term.fixed:
            yield "That form was given, not tested."
        elif body.verdict == "good" and values["exponent"].rules_out(-2):
            yield "It is not inverse-square."
        yield f"Its centre is at {words.point(term, 'centre')}."


class EnterField(EventRule):
    """The field tells these events itself."""

    symbol = "D"

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        yield from ()

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, velocity * values.get("speed_factor", 1.0)

    def noun(self, body: Findings | None) -> str:
        return "enters field"

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        if angle := events[0].parameters.get("entry_angle"):
            yield f"It enters the field at {show(angle)} to its edge."
        factors = (event.parameters.get("speed_factor") for event in events)
        if boosts := [show(factor) for factor in factors if factor and factor.rules_out(1)]:
            yield f"Entering a field multiplies the speed by {words.listed(list(dict.fromkeys(boosts))[:3])}."

    def summary(self, events: Sequence[Event]) -> dict[str, Measured]:
        return {"entry_angle": events[0].parameters["entry_angle"]}


class LeaveField(EventRule):
    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        yield from ()

    def tally(self, count: int) -> str:
        return f"leaves a field {words.how_often(count)}"

    def noun(self, body: Findings | None) -> str:
        return "leaves field"

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        yield from ()


def _boost(entry: Transition, account: Account) -> Floats:
    """Draws of the factor on the speed, at the moment when the paths before and after point the same way."""
    step = account.samples.step
    turning = (entry.acceleration_after / entry.after[0] - entry.acceleration_before / entry.before[0]).imag
    late = np.clip(-np.angle(entry.after / entry.before) / (turning or math.inf), -3 * step, 3 * step)
    before, after = entry.before + entry.acceleration_before * late, entry.after + entry.acceleration_after * late
    # A game may boost before or after that tick's pull.
    pull = entry.acceleration_after * (account.gauge.tick or 0) * account.normal_draws() / 2
    return abs((after + pull) / (before + pull))


def _keeps_direction(transition: Transition) -> bool:
    return abs(cmath.phase(transition.after[0] / transition.before[0])) < 0.25


def _meeting_points(z: Vectors, acceleration: Vectors) -> Vectors:
    """Where the lines of two accelerations cross, for pairs of samples a short way apart."""
    apart = max(len(z) // 12, 1)
    normal = 1j * acceleration[apart::2]
    with np.errstate(all="ignore"):
        first = acceleration[:-apart:2]
        points = z[:-apart:2] + first * dot(z[apart::2] - z[:-apart:2], normal) / dot(first, normal)
    return points[np.isfinite(points)]


def _focus(clues: Clues) -> tuple[complex, float] | None:
    """The point about which it sweeps equal areas in equal times, and how often it goes round that."""
    z, v = clues.motion.position, clues.motion.velocity
    (x, y, moment), *_ = np.linalg.lstsq(np.column_stack([v.imag, -v.real, np.ones(len(z))]), dot(1j * z, v))
    outward = z - complex(x, y)
    is_even = np.std(dot(1j * outward, v)) < 0.3 * abs(moment)
    turns = np.ptp(np.unwrap(np.angle(outward))) / math.tau
    return (complex(x, y), float(turns)) if is_even and turns > 0.5 else None


def _best_edges(
    centres: Vectors, z: Vectors, left: Vectors, error: Floats, exponent: float, sign: float
) -> tuple[Floats, Floats, Floats]:
    """For each centre: the robust gain of a pull towards it, its strength, and its radius, which may be infinite.

    A `sign` other than zero is the one that the strength must have.
    """
    rows, order = np.arange(len(centres)), np.argsort(np.abs(centres[:, None] - z), axis=1)
    inward, seen = centres[:, None] - z[order], (left / error)[order]
    distance = abs(inward) + 1e-30
    pull, seen, size = distance**exponent / error[order], seen * inward.conjugate() / distance, abs(seen)
    # The strength is taken from where the pull points the right way, so that another planet does not spoil it.
    trust = size**2 / (9 + size**2) / (1 + (seen.imag / (1 + 0.1 * size)) ** 2)
    nearest = np.rint(_NEAREST * (len(z) - 1)).astype(np.intp)
    strengths = (np.cumsum(trust * seen.real, axis=1) / (np.cumsum(trust * pull, axis=1) + 1e-300))[:, nearest].T
    strengths *= strengths * sign >= 0
    missed = (seen.real - strengths[..., None] * pull) ** 2 + seen.imag**2
    totals = np.cumsum(np.log((4 + size**2) / (4 + missed)), axis=-1)
    totals[..., -1] += 2
    best, last = np.divmod(totals.swapaxes(0, 1).reshape(len(centres), -1).argmax(axis=1), len(z))
    edges = np.column_stack([distance, np.full(len(centres), np.inf)])
    return totals[best, rows, last], strengths[best, rows], (edges[rows, last] + edges[rows, last + 1]) / 2
