"""One body of a fit as an actor: its law, its start, and a cue for all that happened to it."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from trackfit.fitting.result import Arc, Body
from trackfit.motion.arrays import Floats, Mask, Vectors, bounds_of, dot, extent_of
from trackfit.physics.law import Law
from trackfit.physics.records import Event
from trackfit.physics.restoring import require_known, restored_law, rule_of
from trackfit.physics.schedule import Schedule
from trackfit.physics.world import Actor, Cue, Heading, Pause, TakeUp, values_of
from trackfit.tracks.record import Track

_TOLERANCE = 0.005
"""Of the path's extent: how far a replay may stray from the fit."""
_LONGEST_UNSEEN = 0.1
"""In seconds: how long a gap in the track may be for the law to be carried across it to a fresh start."""
_MOVED = 0.05
"""Of the path's extent. A body that sets off this far from where it stopped was put there."""


def flight_of(body: Body) -> tuple[Floats, Vectors, Vectors]:
    """The fit's own times, positions and velocities. A coordinate that was not measured is zero."""
    rows = body.kinematics
    used = np.flatnonzero((rows.part == "flight") & np.isfinite(rows.t) & np.isfinite(np.fmax(rows.sim_x, rows.sim_y)))
    used = used[np.diff(rows.t[used], prepend=-np.inf) > 0]
    x, y, vx, vy = (np.nan_to_num(column[used]) for column in (rows.sim_x, rows.sim_y, rows.sim_vx, rows.sim_vy))
    return rows.t[used], x + 1j * y, vx + 1j * vy


@dataclass(frozen=True)
class _Break:
    """What lies between two arcs."""

    before: Arc
    after: Arc
    events: list[Event]
    labels: set[str]
    """Of the parts of the track in it."""

    @property
    def closing(self) -> Event | None:
        return next((each for each in self.events if 2 * each.t <= self.before.end + self.after.start), None)

    @property
    def opening(self) -> Event | None:
        return next((each for each in self.events[::-1] if 2 * each.t > self.before.end + self.after.start), None)

    @property
    def pause(self) -> tuple[float, float]:
        """When a body that rests here, or is not explained, stops and sets off again."""
        return self.closing.t if self.closing else self.before.end, self.opening.t if self.opening else self.after.start


class Recorded:
    def __init__(self, body: Body, track: Track, tick: float, is_ticked: bool):
        require_known(body.terms)
        self.body, self.track, self.tick, self.is_ticked = body, track, tick, is_ticked
        self.t, self.position, self.velocity = flight_of(body)
        self.arcs = [self._in_world(arc) for arc in body.arcs] or self._arcs_from_rows()
        self.extent = extent_of(np.append(self.position, [complex(arc.x, arc.y) for arc in self.arcs]))
        self.events = [each for each in body.events if not self._is_within_an_arc(each)]
        self.breaks = [self._break(before, after) for before, after in pairwise(self.arcs)]
        has_waited = any(part.label != "flight" and part.start < self.t[0] for part in body.parts)
        early = [each for each in self.events if each.t < self.t[0] + 1.01 * tick and has_waited]
        self.opening = early[-1] if early else None

    def _is_within_an_arc(self, event: Event) -> bool:
        """Whether it would change the state at a time at which the fitted motion is unbroken."""
        arcs, probe = self.body.arcs, (1 + 1j, 1 + 1j)
        arc = arcs[max(bisect_right(arcs, event.t, key=lambda arc: arc.start) - 1, 0)] if arcs else None
        if not arc or not arc.start + 1.5 * self.tick < event.t < arc.end - 1.5 * self.tick:
            return False
        return bool(event.other) or rule_of(event.kind).reset(*probe, values_of(event.parameters)) != probe

    def _break(self, before: Arc, after: Arc) -> _Break:
        first, last = (
            bisect_right(self.events, t, key=lambda each: each.t)
            for t in (before.end - 1.5 * self.tick, after.start + 1.5 * self.tick)
        )
        parts = self.body.parts
        within = slice(*(bisect_right(parts, t, key=lambda part: part.start) for t in (before.end, after.start)))
        labels = {str(part.label) for part in parts[within]} - {"flight"}
        starts_afresh = any(rule_of(each.kind).sets_off for each in self.events[first:last])
        if starts_afresh and not labels and after.start - before.end > _LONGEST_UNSEEN:
            # Where it was meanwhile is not known.
            self.events[first:last] = [
                replace(each, t=before.end + 1e-3 * self.tick) for each in self.events[first:last]
            ]
            labels = {"unseen"}
        return _Break(before, after, self.events[first:last], labels)

    @property
    def start(self) -> float:
        return min(self.opening.t if self.opening else math.inf, self.arcs[0].start)

    @property
    def end(self) -> float:
        return max([self.arcs[-1].end, *(each.t + 1e-3 * self.tick for each in self.events[-1:])])

    @property
    def first(self) -> TakeUp:
        return self._take_up(self.arcs[0])

    def _in_world(self, arc: Arc) -> Arc:
        if not self.body.steered:
            return arc
        z = np.interp(arc.start, self.t, self.position)
        v = arc.vx * np.exp(1j * self.heading.at(arc.start)) if self.heading else self.velocity[0]
        return Arc(arc.start, arc.end, z.real, z.imag, v.real, v.imag)

    def _arcs_from_rows(self) -> list[Arc]:
        """For a result that stores none."""
        breaks = sorted([each.t for each in self.body.events] + [part.start - 1e-9 for part in self.body.parts])
        first, last = bounds_of(np.searchsorted(breaks, self.t))
        z, v, ends = self.position[first], self.velocity[first], self.t[last]
        ends[-1] = max([ends[-1], *(part.end for part in self.body.parts if part.label == "flight")])
        return [Arc(*row) for row in np.column_stack([self.t[first], ends, z.real, z.imag, v.real, v.imag]).tolist()]

    @cached_property
    def heading(self) -> Heading | None:
        if len(self.t) < 2:
            return None
        if self.body.steered:
            clear: Mask = abs(self.velocity) >= 0.05 * abs(self.velocity).max()
            # Reversing flips the velocity, but not the car.
            angle = np.unwrap(np.angle(self.velocity[clear]), period=np.pi)
            angle += np.pi * (dot(self.velocity[clear], np.exp(1j * angle)).sum() < 0)
            # A game turns and then moves, so a tick takes the heading at its end.
            return Heading(self.t[clear] + self.is_ticked * self.tick / 2, angle, steers=True)
        if self.track.angle is None or not any(term.aim == "heading" for term in self.body.terms):
            return None
        seen = np.isfinite(self.track.angle) & (np.diff(self.body.kinematics.t, prepend=-np.inf) > 0)
        return Heading(self.body.kinematics.t[seen], np.unwrap(self.track.angle[seen]), is_measured=True)

    def actor(self) -> Actor:
        """For the replay, in which every event happens when it did."""
        first, *later = (self._take_up(arc) for arc in self.arcs)
        events = [each for each in self.events if each.t >= self.start and each is not self.opening]
        tolerance = max(_TOLERANCE * self.extent, 3 * np.nan_to_num(self.body.rms))
        cues: list[Cue] = [replace(self.opening, t=self.start)] if self.opening else []
        cues += [first]
        for each in (each for each in self.breaks if each.labels and each.opening):
            cues += self._setting_off(each)
        cues += events
        cues += [Pause(each.pause[0], each.labels != {"rest"}) for each in self.breaks if each.labels]
        for cue, between in zip(later, self.breaks, strict=True):
            # An event may fall just inside the arc that it opens, and the two are then compared where it is over.
            if all(each.t <= cue.t for each in between.events):
                cues.append(replace(cue, tolerance=tolerance))
            else:
                cues.append(replace(self._fitted_state(between.events[-1].t, cue), tolerance=tolerance))
        place = self._place_of(self.opening, self.arcs[0]) if self.opening else first.position
        velocity = 0j if self.opening else complex(self.velocity[0])
        return Actor(self.body.name, self._law(), place, velocity, self.heading, cues=tuple(cues), waits=True)

    def relocations(self) -> Iterator[Cue]:
        """The cues that a flight keeps however it goes: being put back for another attempt."""
        for each in (each for each in self.breaks if each.labels):
            stop, start = np.interp(each.before.end, self.t, self.position), complex(each.after.x, each.after.y)
            if each.labels != {"rest"} or abs(start - stop) > _MOVED * self.extent:
                if each.closing and rule_of(each.closing.kind).sets_off:
                    yield Pause(each.closing.t, each.labels != {"rest"})
                yield from self._setting_off(each)

    def _setting_off(self, between: _Break) -> list[Cue]:
        if not (opening := between.opening):
            return [self._take_up(between.after)]
        return [TakeUp(opening.t, self._place_of(opening, between.after), 0j)]

    def _take_up(self, arc: Arc) -> TakeUp:
        position, velocity = complex(arc.x, arc.y), complex(arc.vx, arc.vy)
        return TakeUp(arc.start, position, velocity, 0.0, arc.end - arc.start, is_stored=bool(self.body.arcs))

    def _fitted_state(self, t: float, otherwise: TakeUp) -> TakeUp:
        """At the first row from this time on, if there are rows."""
        if (row := int(np.searchsorted(self.t, t))) == len(self.t):
            return replace(otherwise, t=t, position=otherwise.position + otherwise.velocity * (t - otherwise.t))
        return TakeUp(
            float(self.t[row]), complex(self.position[row]), complex(self.velocity[row]), 0, otherwise.duration
        )

    def _place_of(self, opening: Event, arc: Arc) -> complex:
        """Where the body was when this event set it going."""
        position, velocity = complex(arc.x, arc.y), complex(arc.vx, arc.vy)
        if self.t[0] <= arc.start <= self.t[-1]:
            velocity = complex(np.interp(arc.start, self.t, self.velocity))
        first = (
            velocity if opening.other else rule_of(opening.kind).reset(0j, velocity, values_of(opening.parameters))[1]
        )
        return position - (first + velocity) / 2 * (arc.start - opening.t)

    def _law(self) -> Law:
        """The fit cannot tell when a term switches between two arcs. It does so at the event that parts them."""
        law = restored_law(self.body, self.body.steered)
        for index, term in enumerate(law.terms):
            if term.schedule is None:
                continue
            times = term.schedule.times.copy()
            for each in (each for each in self.breaks if each.events):
                moment = float(np.mean(each.pause)) if each.labels else each.events[0].t
                window = min(each.before.end, moment), max(each.after.start, moment)
                times[slice(*np.searchsorted(times, window))] = moment
            rests = [each.pause for each in self.breaks if each.labels and term.component.switched]
            law = law.replacing(index, term.scheduled(_off_during(Schedule(times, term.schedule.levels), rests)))
        return law


def _off_during(schedule: Schedule, spans: Sequence[tuple[float, float]]) -> Schedule:
    if not spans:
        return schedule
    times = np.union1d(schedule.times, spans)
    starts = np.append(-np.inf, times)
    levels = schedule.levels[np.searchsorted(schedule.times, starts, side="right")]
    levels[Schedule.on_during(spans).at(starts) > 0] = 0
    return Schedule(times, levels)
