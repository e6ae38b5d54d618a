"""One object's track beside its fit, in the form in which the figures and the player use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trackfit.fitting.result import Body, Kinematics, Result
from trackfit.physics.digits import Units
from trackfit.physics.plots import Field
from trackfit.reporting.colours import object_colours
from trackfit.reporting.finding import events_of, has_law, terms_of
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
    def fields(self) -> list[Field]:
        """One for each central term. The one nearest to an impact has its radius as the rock's."""
        terms = [term.parameters for term in terms_of(self.body, "central") if self.is_explained]
        centres = [(values["centre_x"].value, values["centre_y"].value) for values in terms]
        rocks = {}
        for event in events_of(self.body, "impact"):
            if centres and "radius" in event.parameters:
                nearest = int(np.argmin(np.hypot(*(centres - self.position_at(event.t)).T)))
                rocks[nearest] = event.parameters["radius"].value
        return [
            Field(centre, values["field_radius"].value if "field_radius" in values else None, rocks.get(place))
            for place, (centre, values) in enumerate(zip(centres, terms, strict=True))
        ]

    @cached_property
    def up(self) -> Floats | None:
        """The unit vector against the fitted gravity, if there is any."""
        for term in terms_of(self.body, "gravity") if self.is_explained else ():
            angle = term.parameters["direction"].value
            return -np.array([np.cos(angle), np.sin(angle)])
        return None

    def bridged(self, values: Floats) -> Floats:
        """The simulation has no value at a repeated frame or a stray point, though its motion goes on."""
        t, skipped = self.rows.t, (self.rows.part == "outlier") & np.isnan(values)
        if not skipped.any() or skipped.all():
            return values
        return np.where(skipped, np.interp(t, t[~skipped], values[~skipped], left=np.nan, right=np.nan), values)

    def line(self, values: Floats) -> Floats:
        """The values, for a line that is broken only where the track has a long gap or the fit a hole."""
        steps = np.diff(self.rows.t, prepend=self.rows.t[0])
        return np.where(steps > _LONG_GAP * np.percentile(steps, 90), np.nan, self.bridged(values))

    def position_at(self, t: float | Floats) -> Floats:
        return np.array([np.interp(t, self.rows.t, column) for column in self.measured.T])


def subjects(result: Result) -> list[Subject]:
    return [Subject(result, place) for place in range(len(result.objects))]


def common_view(subjects: Sequence[Subject]) -> View:
    fields = [field for subject in subjects for field in subject.fields]
    return view_of([subject.measured for subject in subjects], fields, subjects[0].result.tracks.scene)
