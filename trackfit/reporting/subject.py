"""One object's track beside its fit, in the form in which the figures and the player use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trackfit.fitting.result import Body, Kinematics, Result
from trackfit.motion.arrays import vectors
from trackfit.physics.digits import Units
from trackfit.physics.law import Law
from trackfit.physics.plots import Field, Mark, Mode, fields_of
from trackfit.physics.restoring import restored_law, rule_of
from trackfit.physics.run import is_leap
from trackfit.physics.scenery import marks_of
from trackfit.reporting.colours import object_colours
from trackfit.reporting.finding import has_law, term_name
from trackfit.reporting.view import View, on_a_plane, view_of
from trackfit.tracks.record import Floats, Track

_LONG_GAP = 8
"""In usual steps."""


@dataclass(frozen=True, eq=False)
class Subject:
    result: Result
    place: int

    @property
    def body(self) -> Body:
        return self.result.objects[self.place]

    @property
    def track(self) -> Track:
        return self.result.tracks[self.place]

    @property
    def rows(self) -> Kinematics:
        return self.body.kinematics

    @property
    def units(self) -> Units:
        return Units(self.result.length_unit)

    @property
    def colour(self) -> str:
        return object_colours([body.name for body in self.result.objects])[self.place]

    @property
    def is_explained(self) -> bool:
        return has_law(self.body)

    @property
    def simulation_label(self) -> str:
        return "Simulation" if self.is_explained else "Closest law"

    @cached_property
    def axes(self) -> list[int]:
        """Which of x and y were measured."""
        return np.flatnonzero(np.isfinite(self.track.position).any(axis=0)).tolist()

    @cached_property
    def measured(self) -> Floats:
        return on_a_plane(self.track.position)

    @cached_property
    def simulated(self) -> Floats:
        path = np.column_stack([self.rows.sim_x, self.rows.sim_y])
        return on_a_plane(np.where(np.isnan(self.track.position), np.nan, path))

    @cached_property
    def simulated_path(self) -> Floats:
        return np.column_stack([self.bridged(column) for column in self.simulated.T])

    @cached_property
    def is_simulated(self) -> bool:
        return bool(np.isfinite(self.simulated).any())

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The rows that a figure is about: the fitted flight, or all where no law was found."""
        flight = self.rows.part == "flight"
        return flight if self.is_explained and flight.any() else np.ones_like(flight)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The times worth showing: a long rest before or after the motion is cut short."""
        t = self.rows.t
        moving = t[self.counted | (self.rows.part == "unexplained")]
        margin = 0.15 * (moving[-1] - moving[0])
        return max(t[0], moving[0] - margin), min(t[-1], moving[-1] + margin)

    @cached_property
    def law(self) -> Law:
        """Empty where the law does not explain the motion."""
        return restored_law(self.body) if self.is_explained else Law()

    @cached_property
    def fields(self) -> list[Field]:
        """One for each centre. The one nearest to a hit has that hit's radius as its rock's."""
        centres, rocks = self.law.centres, {}
        for event in self.body.events if centres else ():
            if rule_of(event.kind).is_hit and "radius" in event.parameters:
                place = complex(*self.position_at(event.t))
                rocks[min((abs(z - place), index) for index, z in centres.items())[1]] = event.parameters[
                    "radius"
                ].value
        return list(fields_of(self.law, rocks))

    @cached_property
    def marks(self) -> list[Mark]:
        is_fitted = np.isfinite(path := vectors(self.simulated))
        return list(dict.fromkeys(marks_of(self.law, self.rows.t[is_fitted], path[is_fitted])))

    @cached_property
    def modes(self) -> list[Mode]:
        """Of the terms that the player or the scenery switches."""
        return [
            mode
            for place, term in enumerate(self.law)
            if self.body.terms[place].intervals
            for mode in term.component.modes(term, term_name(self.body, place), *self.span)
        ]

    @cached_property
    def leaps(self) -> NDArray[np.bool_]:
        """The rows at which the body has been put somewhere else."""
        speed = np.where(np.isnan(known := self.bridged(self.rows.speed)), 1e100, known)
        return np.append(False, is_leap(self.rows.t, vectors(self.measured), speed))

    def bridged(self, values: Floats) -> Floats:
        """The simulation has no value at a repeated frame or a stray point, though its motion goes on."""
        t, skipped = self.rows.t, (self.rows.part == "outlier") & np.isnan(values)
        if not skipped.any() or skipped.all():
            return values
        return np.where(skipped, np.interp(t, t[~skipped], values[~skipped], left=np.nan, right=np.nan), values)

    def line(self, values: Floats) -> Floats:
        """The values, for a line that is broken only where the track has a long gap or a leap, or the fit a hole."""
        return np.where(self._breaks, np.nan, self.bridged(values))

    @cached_property
    def _breaks(self) -> NDArray[np.bool_]:
        steps = np.diff(self.rows.t, prepend=self.rows.t[0])
        return (steps > _LONG_GAP * np.percentile(steps, 90)) | self.leaps

    def position_at(self, t: float | Floats) -> Floats:
        return np.array([np.interp(t, self.rows.t, column) for column in self.measured.T])


def subjects(result: Result) -> list[Subject]:
    return [Subject(result, place) for place in range(len(result.objects))]


def common_view(subjects: Sequence[Subject]) -> View:
    fields = [field for subject in subjects for field in subject.fields]
    marks = [mark for subject in subjects for mark in subject.marks]
    return view_of([subject.measured for subject in subjects], fields, subjects[0].result.tracks.scene, marks)
