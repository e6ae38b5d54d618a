"""What happened to one body: launches, field crossings, jumps and the way that each flight ends."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from trackfit.fitting.contacts import bounces_and_taps
from trackfit.fitting.edges import crossing_times
from trackfit.fitting.jumps import Jump, jumps_between, meeting
from trackfit.fitting.measures import Gauge
from trackfit.fitting.parts import Labels
from trackfit.fitting.prepare import Subject
from trackfit.fitting.states import State, States, measured
from trackfit.fitting.stillness import runs
from trackfit.physics.events import Event, Measured
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import dot
from trackfit.physics.law import Action
from trackfit.tracks.record import Floats

_CROSSINGS_WITH_ERRORS = 12
"""Later crossings borrow the errors of these, as each costs a pass over the whole track."""


class Story:
    def __init__(self, subject: Subject, states: States, labels: Labels, t: Floats):
        self.states, self.fit, self.labels, self.t = states, states.fit, labels, t
        flight, whole = self.fit.flight, subject.whole
        self.launches: list[Jump] = []
        self.endings: list[Jump] = []
        self.is_released = False
        """Whether the first flight starts from rest, rather than with a throw."""
        first, last = (np.searchsorted(whole.rows, flight.rows[bound]) for bound in flight.bounds)
        resting = np.zeros(len(first) + 1, bool)
        for start, end in zip(*runs(np.isin(labels, ("rest", "after_impact"))), strict=True):
            following, preceding = np.searchsorted(first, end), np.searchsorted(last, start) - 1
            resting[following] = True
            if following < len(first) and t[first[following]] - t[end - 1] < max(4.5 * flight.step, 0.25):
                rest = self._rest(whole.z[max(start, end - 30) : end], t[end - 1], states.starts[following])
                self.launches.append(self._launch(rest, states.starts[following]))
            if preceding >= 0 and t[start] - t[last[preceding]] < max(4.5 * flight.step, 0.25):
                stays = subject.rest[start]
                self.endings.append(
                    self._ending(states.ends[preceding], whole.z[start:end][: 30 if stays else 1], t[start])
                )
        between = jumps_between(states)
        self.jumps = [
            jump for jump, rest in zip(between, resting[1:], strict=False) if jump and jump.is_real and not rest
        ]

    def _rest(self, positions: np.ndarray, t: float, like: State) -> State:
        if self.fit.flight.curve is not None:
            return State(t, like.z - abs(positions[-1] - self._curve_at(like.t)) * np.sign(like.t - t), 0 * like.v, 0j)
        place = complex(np.median(positions.real), np.median(positions.imag))
        return State(t, np.full(len(like.z), place), 0 * like.v, 0j)

    def _curve_at(self, t: float) -> complex:
        flight = self.fit.flight
        return complex(np.interp(t, flight.t, flight.z if flight.curve is None else flight.curve))

    def _launch(self, rest: State, start: State) -> Jump:
        """A body that is let go starts where its speed is zero; one that is thrown, where it was lying."""
        if start.a:
            t = start.t - float(dot(start.v[0], start.a)) / abs(start.a) ** 2
            near = 6 * self.fit.flight.noise + 0.6 * self.fit.flight.pixel + abs(start.a) * self.fit.flight.step**2
            slow = abs(start.velocity(t)[0]) < 0.2 * abs(start.a) * (abs(start.t - t) + self.fit.flight.step)
            if t <= start.t + self.fit.flight.step and slow and abs(start.position(t)[0] - rest.z[0]) < near:
                self.is_released |= not self.launches
                return Jump(t, rest.z[0], rest.v, start.velocity(t))
        return meeting(rest, start, self.fit.flight.step)

    def _ending(self, end: State, positions: np.ndarray, t: float) -> Jump:
        rest, step = self._rest(positions, t, end), self.fit.flight.step
        slowing = -float(dot(end.a, unit_vector(end.v[0])))
        if slowing > 0 and abs(end.v[0]) ** 2 / (2 * slowing) < 1.5 * abs(rest.z[0] - end.z[0]) + self.fit.flight.pixel:
            return Jump(float(end.t + abs(end.v[0]) / slowing), rest.z[0], rest.v, rest.v)
        return meeting(end, rest, step if len(positions) > 1 else 0.0)

    def tell(
        self, collisions: Mapping[Jump, Event], boosts: Mapping[int, Measured], gauge: Gauge
    ) -> tuple[list[Event], dict[str, Measured]]:
        """The events in order, and the quantities that they give."""
        events, jumps = [], [jump for jump in self.jumps if jump not in collisions]
        for place in self.fit.law.fields:
            for i, (t, inwards) in enumerate(zip(*crossing_times(self.fit, self.fit.law[place]), strict=True)):
                at_edge = [j for j in jumps if inwards and abs(j.t - t) < 6 * self.fit.flight.step and j.is_boost]
                jumps = [jump for jump in jumps if jump not in at_edge]
                boost = gauge.of(abs(at_edge[0].after / at_edge[0].before)) if at_edge else boosts.get(place)
                events.append(
                    self._crossing(self.fit.law[place], float(t), boost if inwards else None, inwards, i, gauge)
                )
        entries = sorted((e for e in events if e.kind == "enter_field"), key=lambda event: event.t)
        quantities = {"entry_angle": entries[0].parameters["entry_angle"]} if entries else {}

        contacts, sums = bounces_and_taps(jumps, self.fit.flight.extent, gauge)
        events += contacts + [collisions[j] for j in self.jumps + self.launches + self.endings if j in collisions]
        launches = [self._launch_event(jump.t, jump.after, gauge) for jump in self.launches if jump not in collisions]
        endings = [self._ending_event(jump, gauge) for jump in self.endings if jump not in collisions]
        start = self.states.starts[0]
        if launches or self.labels[0] == "flight":
            first = launches[0] if launches else self._launch_event(start.t, start.v, gauge)
            quantities |= {"launch_speed": first.parameters["speed"]}
            quantities |= {"launch_angle": first.parameters["direction"]} if "direction" in first.parameters else {}
        if endings and endings[-1].kind == "impact":
            quantities |= {f"impact_{name}": number for name, number in endings[-1].parameters.items()}
        return sorted(events + launches + endings, key=lambda event: event.t), quantities | sums

    def _crossing(
        self, field: Action, t: float, boost: Measured | None, inwards: bool, count: int, gauge: Gauge
    ) -> Event:
        if count < _CROSSINGS_WITH_ERRORS:
            self._borrowed = self.states.before(t)
        node, known = self.states.node_before(t), self._borrowed
        z, v = self.fit.z[node] + known.z - known.z[0], self.states.velocity[node] + known.v - known.v[0]
        state = replace(known, t=self.fit.flight.grid.t[node], z=z, v=v, a=self.states.acceleration[node])
        # The edge is noticed on a tick, so where it lies within that tick is unknown.
        moments = t + self.fit.flight.grid.step * 0.29 * np.append(0, self.states.random.standard_normal(len(z) - 1))
        velocity = state.velocity(moments)
        parameters = {"speed": gauge.speed(abs(velocity))}
        if inwards:
            steepness = dot(unit_vector(velocity), unit_vector(field.centre - state.position(moments)))
            parameters |= {"entry_angle": gauge.angle(np.arcsin(np.clip(steepness, -1, 1)))}
            parameters |= {"speed_factor": boost} if boost else {}
        return Event("enter_field" if inwards else "leave_field", t, parameters)

    def _launch_event(self, t: float, velocity: np.ndarray, gauge: Gauge) -> Event:
        speed = measured(abs(velocity))
        aimed = speed.value > 5 * speed.error and self.fit.flight.curve is None
        direction = {"direction": gauge.angle(np.angle(velocity))} if aimed else {}
        return Event("launch", float(t), {"speed": gauge.speed(abs(velocity)), **direction})

    def _ending_event(self, jump: Jump, gauge: Gauge) -> Event:
        if abs(jump.before[0]) < 0.08 * np.max(abs(self.fit.v)):
            return Event("stop", jump.t)
        parameters = {"speed": gauge.speed(abs(jump.before))}
        if centres := [action.centre for action in self.fit.law if action.is_central]:
            outward = min((jump.place - centre for centre in centres), key=abs)
            blur = 0.3 * self.fit.flight.step * abs(dot(jump.before[0], unit_vector(outward)))
            parameters["radius"] = gauge.number(abs(outward), float(np.hypot(blur, self.fit.flight.noise)), 1)
        return Event("impact", jump.t, parameters)
