"""Everything that is reported about one body."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from trackfit.fitting import moves
from trackfit.fitting.contest import Contest
from trackfit.fitting.edges import radius_of
from trackfit.fitting.evidence import closeness
from trackfit.fitting.jumps import Jump
from trackfit.fitting.measures import Gauge
from trackfit.fitting.parts import explained_share, label_rows, parts_of
from trackfit.fitting.prepare import FEWEST_SAMPLES, Subject
from trackfit.fitting.result import Body, Rival, Term
from trackfit.fitting.solver import Fit
from trackfit.fitting.states import States, measured
from trackfit.fitting.story import Story
from trackfit.fitting.table import Table
from trackfit.fitting.terms import constants_of, own_errors, terms_of, with_radii
from trackfit.fitting.turning import turn_rate
from trackfit.fitting.verdict import judge, rivals_of
from trackfit.physics.events import Event, Measured
from trackfit.physics.forces import unit_vector
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.kinematics import dot, path_length
from trackfit.tracks.record import Floats

_MOST_RIVALS = 8
_INTEGRATOR_RULED_OUT = 12.0


def unfitted(name: str, subject: Subject, t: Floats) -> Body:
    """An object that stands still, or whose track is too short or too broken for any law."""
    labels = label_rows(subject, None, t)
    still = subject.rest.mean() > 0.9 if len(t) else False
    reason = "It does not move, so it shows no law." if still else f"It is not seen in smooth motion for {FEWEST_SAMPLES} points in a row."
    kinematics = Table(subject, None, labels, t).kinematics()
    law = "at rest" if still else "unknown"
    verdict = "doubtful" if still else "unexplained"
    return Body(name, law, verdict, (reason,), 0.0, 0.0, (), (), {}, (), (), parts_of(labels, t), None, kinematics)


def rms(fit: Fit) -> float:
    return float(np.sqrt(np.mean(abs(fit.misses) ** 2)))


def _without_untested_sharing(contest: Contest, fit: Fit) -> Fit:
    """One pass through a field can hardly tell its resistance from a shifted centre, so sharing must be shown."""
    for law in () if contest.named else moves.per_field(fit.law):
        apart = contest.vary(fit, law)
        if apart and apart.converged:
            errors, shared = own_errors(apart), next(a for a in fit.law if a.force is law[-1].force)
            for key in (key for key in apart.keys if apart.law[key[0]].force is shared.force):
                assumed = shared.size * (apart.law[key[0]].inside[0] in shared.inside)
                if abs(apart.law.value(key) - assumed) > max(4 * errors[key], 0.1 * shared.size) or errors[key] > 0.25 * shared.size:
                    return apart
    return fit


class Findings:
    def __init__(self, name: str, subject: Subject, contest: Contest, t: Floats, gauge: Gauge):
        assert contest.best
        self.name, self.subject, self.contest, self.t, self.gauge = name, subject, contest, t, gauge
        fit = _without_untested_sharing(contest, contest.best)
        for place in fit.law.fields:
            radius = radius_of(fit, fit.law[place]) or math.inf
            fit = replace(fit, law=fit.law.replacing(place, fit.law[place].with_values(field_radius=radius)))
        self.fit, self.states = fit, States(fit)
        self.labels = label_rows(subject, fit, t)
        self.story = Story(subject, self.states, self.labels, t)

    def body(self, collisions: Mapping[Jump, Event], rivals: list[Fit]) -> Body:
        """`rivals` are fits to the same flight from beyond the body's own contest."""
        fit, gauge, contest = self.fit, self.gauge, self.contest
        alike = self._surviving_integrators()
        freed = {key: contest.vary(fit, moves.released(fit.law, key)) for key in moves.held_at_usual(fit)}
        constants = constants_of(fit, alike, {key: other for key, other in freed.items() if other})
        constants = with_radii(constants, self.states)
        boosts = {place: gauge.number(*constants[place, "speed_factor"]) for place in fit.law.fields}
        events, quantities = self.story.tell(collisions, boosts, gauge)
        moments = [event.t for event in events if event.kind in ("launch", "stop", "impact")]
        terms = terms_of(fit, constants, gauge, (min([fit.flight.t[0], *moments]), max([fit.flight.t[-1], *moments])))

        table = Table(self.subject, self.states, self.labels, self.t)
        check = table.cross_check(gauge)
        quantities |= {"work_energy_friction": check.friction} if check else {}
        quantities |= {"path_length": self._path_length(), **self._of_engines(terms)}
        for law in () if contest.named else moves.textbook_pulls(fit):
            contest.vary(fit, law)
        fits, explained = [*contest.contenders, *rivals], explained_share(self.labels)
        verdict, reasons = judge(fit, constants, fits, explained, self._restarts(events, quantities), gauge.length_unit or "")
        beaten = tuple(
            Rival(other.law.name, float(margin), rms(other), terms_of(other, constants_of(other), gauge))
            for margin, other in rivals_of(fit, fits)[:_MOST_RIVALS]
        )
        return Body(
            self.name, fit.law.name, verdict, reasons, rms(fit), explained, terms, tuple(events), quantities,
            tuple(dict.fromkeys(other.integrator.name for other in alike)), beaten, parts_of(self.labels, self.t), check,
            table.kinematics(),
        )  # fmt: skip

    def _restarts(self, events: list[Event], quantities: Mapping[str, Measured]) -> int:
        causes = {"bounce", "collision", "launch"} | ({"impulse"} if {"tap_velocity", "tap_kick"} & set(quantities) else set())
        caused = sum(event.kind in causes and event.t > self.fit.flight.t[0] + self.fit.flight.step for event in events)
        return len(self.fit.flight.bounds[0]) - 1 - caused

    def _surviving_integrators(self) -> list[Fit]:
        """The law's fit under each integrator that the data allow, the chosen one first."""
        others = [fit for fit in self.contest.other_integrators(self.fit) if fit]
        alike = [self.fit, *(fit for fit in others if closeness(self.fit, fit) < _INTEGRATOR_RULED_OUT)]
        # A camera's frames fall at any moment after a release, but a game's fall on its ticks.
        starting = [fit for fit in alike if self._starts_on_a_tick(fit) or (fit.integrator is CONTINUOUS and not fit.flight.tick_seen)]
        return starting or alike

    def _starts_on_a_tick(self, fit: Fit) -> bool:
        """A release from rest has no velocity on one tick, which shifts a path by half a tick between integrators."""
        start, tick = self.states.starts[0], fit.flight.tick
        if not (tick and self.story.is_released and start.a) or any(action.force.switched for action in fit.law):
            return True
        falling = dot(start.v, unit_vector(start.a)) / (abs(start.a) * tick)
        ticks = measured(falling)
        doubt = 4 * ticks.error + 0.05
        return doubt > 0.3 or abs(math.remainder(ticks.value - fit.integrator.lead, 1)) < doubt

    def _path_length(self) -> Measured:
        fit = self.fit
        steps = np.diff(path_length(fit.z))
        return self.gauge.number(float(steps.sum()), math.sqrt(2 * self.states.scale) * fit.flight.noise, 1)

    def _of_engines(self, terms: tuple[Term, ...]) -> dict[str, Measured]:
        thrusts, weights = ([t.parameters["accel"] for t in terms if t.kind == kind] for kind in ("thrust", "gravity"))
        found = {}
        if thrusts and weights and weights[0].value:
            constants = self.states.constants
            sizes = {kind: self._draws_of(kind, constants) for kind in ("thrust", "gravity")}
            found["thrust_to_weight"] = self.gauge.of(abs(sizes["thrust"] / sizes["gravity"]))
        heading = self.subject.flight.heading
        if thrusts and heading is not None and (rate := turn_rate(self.subject.flight.t, np.unwrap(np.angle(heading)))):
            found["turn_rate"] = Measured(*rate, "rad/s")
            if self.gauge.tick:
                found["turn_per_tick"] = Measured(rate[0] * self.gauge.tick, rate[1] * self.gauge.tick, "rad")
        return found

    def _draws_of(self, kind: str, changes: Floats) -> Floats:
        """Of the size of the strongest term of this kind."""
        law = self.fit.law
        key = max((p for p, a in enumerate(law) if a.force.kind == kind), key=lambda p: abs(law[p].size)), "accel"
        return law.value(key) + (changes[:, self.fit.keys.index(key)] if key in self.fit.keys else np.zeros(len(changes)))
