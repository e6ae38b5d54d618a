"""Figures of simulated runs, beside each other or beside measurements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trackfit.fitting.result import Result
from trackfit.motion.arrays import path_length, vectors
from trackfit.physics.digits import Units
from trackfit.physics.run import Run
from trackfit.reporting.colours import MEASURED, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import TIME, mark_edges, mark_events, near
from trackfit.reporting.figures.paths import world_chart
from trackfit.reporting.figures.style import DASHES, drawable
from trackfit.reporting.subject import subjects
from trackfit.reporting.view import view_of
from trackfit.tracks.record import Floats, Scene

_REACH, _REACH_OVER_A_SCENE = 1.0, 0.3
"""Of the measured path's size: how far beyond it a plot follows a run."""


@dataclass(frozen=True, eq=False)
class Flight:
    """A run or a measured track."""

    label: str
    t: Floats
    position: Floats
    kinetic: Floats
    look: dict[str, Any]
    """How it is drawn, as keywords for `Chart.line`."""
    is_measured: bool = False

    def position_at(self, t: float | Floats) -> Floats:
        """NaN outside its own times."""
        return np.array([np.interp(t, self.t, column, left=np.nan, right=np.nan) for column in self.position.T]).T

    def draw(self, chart: Chart, x: Floats, y: Floats) -> None:
        if self.is_measured:
            chart.backing_dots(x, y)
        else:
            chart.line(x, y, self.label, **self.look)


@dataclass(frozen=True, eq=False)
class Comparison:
    runs: Sequence[Run]
    length_unit: str | None
    data: Result | None = None

    @property
    def units(self) -> Units:
        return Units(self.length_unit)

    @cached_property
    def simulated(self) -> list[Flight]:
        return [
            Flight(
                drawable(run.name, place),
                run.t,
                run.position,
                (run.velocity**2).sum(axis=1) / 2,
                {"colour": run_colour(place), "linestyle": DASHES[place % len(DASHES)], "linewidth": 1.6},
            )
            for place, run in enumerate(self.runs)
        ]

    @cached_property
    def measured(self) -> list[Flight]:
        return [
            Flight("Measured", each.rows.t, each.measured, each.rows.kinetic, {"colour": MEASURED}, is_measured=True)
            for each in (subjects(self.data) if self.data else ())
        ]

    @property
    def scene(self) -> Scene | None:
        return self.data.tracks.scene if self.data else None

    @property
    def flights(self) -> list[Flight]:
        return [*self.measured, *self.simulated]

    def in_view(self, flight: Flight) -> Floats:
        """Its positions near the measurements, which a law that flings the body away would shrink to a dot."""
        if not self.measured:
            return flight.position
        known = np.concatenate([each.position for each in self.measured])
        low, high = np.nanmin(known, axis=0), np.nanmax(known, axis=0)
        reach = max(high - low) * (_REACH_OVER_A_SCENE if self.scene else _REACH)
        is_near = ((flight.position >= low - reach) & (flight.position <= high + reach)).all(axis=1)
        return flight.position[is_near | (flight.t == flight.t[0])]


def charts(comparison: Comparison) -> Iterator[tuple[str, Chart]]:
    for drawing in (trajectory, ke_vs_time, ke_vs_radius, total_energy, separation):
        if chart := drawing(comparison):
            yield drawing.__name__, chart


def empty_world(comparison: Comparison) -> Chart:
    """The scene, fields and walls, with no paths yet."""
    runs, scene = comparison.runs, comparison.scene
    fields, paths = [field for run in runs for field in run.fields], map(comparison.in_view, comparison.flights)
    title = f"Simulation: {runs[0].law}" if len({run.law for run in runs}) == 1 else "Simulations"
    chart = world_chart(title, view_of(paths, fields, scene), fields, scene, comparison.units)
    return chart


def trajectory(comparison: Comparison) -> Chart:
    chart = empty_world(comparison)
    of_the_world, chart.keys = chart.keys, {}
    for flight in comparison.flights:
        flight.draw(chart, *flight.position.T)
    chart.keys |= of_the_world
    return chart


def ke_vs_time(comparison: Comparison) -> Chart:
    chart = _kinetic(comparison, "time", TIME, lambda flight: flight.t)
    if len(comparison.runs) == 1:
        mark_events(chart, comparison.runs[0].events)
    return chart


def ke_vs_radius(comparison: Comparison) -> Chart:
    """Where there is no centre: against height under gravity, and otherwise against path length."""
    first, unit = comparison.runs[0], comparison.units.length
    if not first.fields and np.ptp(first.potential):
        return _kinetic(comparison, "height", f"Height ({unit})", lambda flight: flight.position[:, 1])
    if not first.fields:
        return _kinetic(comparison, "path length", f"Path length ({unit})", _distance_travelled)

    def radius(position: Floats) -> Floats:
        return np.min([np.hypot(*(position - field.centre).T) for field in first.fields], axis=0)

    label = f"Distance from the {'nearest ' * (len(first.fields) > 1)}centre ({unit})"
    chart = _kinetic(comparison, "radius", label, lambda flight: radius(flight.position))
    mark_edges(chart, first.fields)
    shown = radius(np.concatenate([comparison.in_view(flight) for flight in comparison.flights]))
    if max(radius(flight.position).max() for flight in comparison.simulated) > np.nanmax(shown) > np.nanmin(shown):
        chart.axes.set_xlim(0.95 * float(np.nanmin(shown)), float(np.nanmax(shown)))
    return chart


def total_energy(comparison: Comparison) -> Chart | None:
    if not any(np.ptp(run.potential) for run in comparison.runs):
        return None  # It would only repeat the kinetic energy.
    chart = Chart("Change in kinetic + potential energy", TIME, f"Energy ({comparison.units.energy})")
    for run, flight in zip(comparison.runs, comparison.simulated, strict=True):
        total = flight.kinetic + run.potential
        # What is left of an exact sum is rounding, which would fill the plot like a finding.
        change = np.where(abs(total - total[0]) > 1e-7 * flight.kinetic.max(), total - total[0], 0.0)
        flight.draw(chart, flight.t, change)
    return chart


def separation(comparison: Comparison) -> Chart | None:
    """How far each run is from the measurements, or else from the first run."""
    if len(comparison.flights) < 2:
        return None
    references = comparison.measured or comparison.simulated[:1]
    title = f"Distance from {'the measurements' if comparison.measured else references[0].label}"
    if len(comparison.flights) == 2:
        title += f" to {comparison.simulated[-1].label}"
    chart = Chart(title, TIME, f"Distance ({comparison.units.length})")
    for place, flight in enumerate(comparison.simulated):
        if (reference := references[place % len(references)]) is not flight:
            # Interpolating the coarser of the two would add a ripple of its own.
            t = min(flight.t, reference.t, key=lambda times: len(times) / (np.ptp(times) or 1))
            t = reference.t if reference.is_measured else t
            flight.draw(chart, t, np.hypot(*(flight.position_at(t) - reference.position_at(t)).T))
    chart.axes.set_ylim(bottom=0)
    return chart


def _distance_travelled(flight: Flight) -> Floats:
    return path_length(vectors(flight.position))


def _kinetic(comparison: Comparison, name: str, label: str, x: Callable[[Flight], Floats]) -> Chart:
    chart = Chart(f"Kinetic energy against {name}", label, f"Kinetic energy ({comparison.units.energy})")
    for flight in comparison.flights:
        flight.draw(chart, x(flight), flight.kinetic)
    main = np.concatenate([[0.0], *(flight.kinetic for flight in comparison.simulated)])
    main = np.append(main, [np.percentile(flight.kinetic, 90) for flight in comparison.measured])
    chart.limit(main, *(near(flight.kinetic, main) for flight in comparison.measured))
    return chart
