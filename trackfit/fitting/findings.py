"""Everything that is reported about one body."""

import math
from collections.abc import Mapping

import numpy as np

from trackfit.fitting.jumps import Jump
from trackfit.fitting.measures import Gauge
from trackfit.fitting.parts import explained_share, label_rows, parts_of
from trackfit.fitting.prepare import FEWEST_SAMPLES, Subject
from trackfit.fitting.result import Body, Verdict
from trackfit.fitting.ruling import Ruling
from trackfit.fitting.solver import Fit
from trackfit.fitting.states import States, measured
from trackfit.fitting.story import Story
from trackfit.fitting.table import Table
from trackfit.fitting.terms import terms_of
from trackfit.fitting.turning import turn_rate
from trackfit.physics.events import Event, Measured
from trackfit.physics.forces import Force, Gravity, Thrust, unit_vector
from trackfit.physics.integrators import CONTINUOUS, Integrator
from trackfit.physics.kinematics import dot, path_length
from trackfit.tracks.record import Floats


def unfitted(name: str, subject: Subject, t: Floats) -> Body:
    """An object that stands still, or whose track is too short or too broken for any law."""
    labels = label_rows(subject, None, t)
    still = subject.rest.mean() > 0.9 if len(t) else False
    reason = (
        "It does not move, so it shows no law."
        if still
        else f"It is not seen in smooth motion for {FEWEST_SAMPLES} points in a row."
    )
    kinematics = Table(subject, None, labels, t).kinematics()
    law = "at rest" if still else "unknown"
    verdict: Verdict = "doubtful" if still else "unexplained"
    return Body(name, law, verdict, (reason,), 0.0, 0.0, (), (), {}, (), (), parts_of(labels, t), None, kinematics)


class Findings:
    """`fit` is the ruling's own, or this body's share of it."""

    def __init__(self, name: str, subject: Subject, ruling: Ruling, fit: Fit, t: Floats, gauge: Gauge):
        self.name, self.subject, self.ruling, self.fit, self.t, self.gauge = name, subject, ruling, fit, t, gauge
        self.states = ruling.states if fit is ruling.fit else States(fit)
        self.labels = label_rows(subject, fit, t)
        self.story = Story(subject, self.states, self.labels, t)

    def body(self, collisions: Mapping[Jump, Event]) -> Body:
        fit, gauge, ruling = self.fit, self.gauge, self.ruling
        boosts = {place: gauge.number(*ruling.constants[place, "speed_factor"]) for place in fit.law.fields}
        events, quantities = self.story.tell(collisions, boosts, gauge)
        moments = [fit.flight.t[0], fit.flight.t[-1], *(e.t for e in events if e.kind in ("launch", "stop", "impact"))]
        terms = terms_of(fit, ruling.constants, gauge, (min(moments), max(moments)))

        table = Table(self.subject, self.states, self.labels, self.t)
        if check := table.cross_check(gauge):
            quantities["work_energy_friction"] = check.friction
        quantities |= {"path_length": self._path_length(), **self._of_engines()}
        explained = explained_share(self.labels)
        verdict, reasons = ruling.verdict(explained, self._restarts(events, quantities), gauge.length_unit or "")
        return Body(
            name=self.name,
            law=fit.law.name,
            verdict=verdict,
            reasons=reasons,
            rms=fit.rms,
            explained=explained,
            terms=terms,
            events=tuple(events),
            quantities=quantities,
            integrators=self._integrators(),
            rivals=ruling.rivals(gauge),
            parts=parts_of(self.labels, self.t),
            cross_check=check,
            kinematics=table.kinematics(),
        )

    def _restarts(self, events: list[Event], quantities: Mapping[str, Measured]) -> int:
        has_taps = "tap_velocity" in quantities or "tap_kick" in quantities
        causes = ("bounce", "collision", "launch", "enter_field", *["impulse"] * has_taps)
        flight = self.fit.flight
        moments = np.array([-np.inf, *(event.t for event in events if event.kind in causes), np.inf])
        starts = flight.t[flight.bounds[0][1:]]
        latest = moments[np.searchsorted(moments, starts + 2 * flight.step) - 1]
        return int(np.sum(latest < flight.t[flight.bounds[1][:-1]] - 2 * flight.step))

    def _integrators(self) -> tuple[str, ...]:
        # A camera's frames fall at any moment after a release, but a game's fall on its ticks.
        alike = [fit.integrator for fit in self.ruling.alike]
        starting = [
            i for i in alike if self._starts_on_a_tick(i) or (i is CONTINUOUS and not self.fit.flight.tick_seen)
        ]
        return tuple(dict.fromkeys(integrator.name for integrator in starting or alike))

    def _starts_on_a_tick(self, integrator: Integrator) -> bool:
        """A release from rest has no velocity on one tick, which shifts a path by half a tick between integrators."""
        start, tick = self.states.starts[0], self.fit.flight.tick
        if not (tick and self.story.is_released and start.a) or self.fit.law.engine_count:
            return True
        ticks = measured(dot(start.v, unit_vector(start.a)) / (abs(start.a) * tick))
        doubt = 4 * ticks.error + 0.05
        return doubt > 0.3 or abs(math.remainder(ticks.value - integrator.lead, 1)) < doubt

    def _path_length(self) -> Measured:
        error = math.sqrt(2 * self.states.scale) * self.fit.flight.noise
        return self.gauge.number(float(path_length(self.fit.z)[-1]), error, 1)

    def _of_engines(self) -> dict[str, Measured]:
        thrust, weight = self._size_draws(Thrust), self._size_draws(Gravity)
        found = {}
        if thrust is not None and weight is not None and weight.all():
            found["thrust_to_weight"] = self.gauge.of(abs(thrust / weight))
        flight = self.subject.flight
        if thrust is not None and flight.heading is not None and (rate := turn_rate(flight.t, flight.heading)):
            found["turn_rate"] = Measured(*rate, "rad/s")
            if self.gauge.tick:
                found["turn_per_tick"] = Measured(rate[0] * self.gauge.tick, rate[1] * self.gauge.tick, "rad")
        return found

    def _size_draws(self, kind: type[Force]) -> Floats | None:
        """Of the strongest term of this kind."""
        law, keys, changes = self.fit.law, self.fit.keys, self.states.constants
        places = [place for place, action in enumerate(law) if isinstance(action.force, kind)]
        if not places:
            return None
        key = max(places, key=lambda place: abs(law[place].size)), "accel"
        return law.value(key) + (changes[:, keys.index(key)] if key in keys else np.zeros(len(changes)))
