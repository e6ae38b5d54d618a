"""Figures of simulated runs, beside each other or beside measurements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from trackfit.fitting.result import Result
from trackfit.motion.arrays import dot, extent_of, path_length, unit, vectors
from trackfit.physics.digits import Units
from trackfit.physics.plots import near
from trackfit.physics.run import Run
from trackfit.reporting.colours import MEASURED, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import TIME, mark_edges, mark_events
from trackfit.reporting.figures.paths import world_chart
from trackfit.reporting.figures.style import DASHES, drawable
from trackfit.reporting.subject import subjects
from trackfit.reporting.view import view_of
from trackfit.tracks.record import Floats, Scene

_REACH = 12.0
"""Of the measured path's size. A run that goes further off has been flung away, and the plot does not follow it."""
_LANE = 0.12
"""Of the length of a straight path: how far apart an animation sets runs that would hide each other."""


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
    leaps: Any = False
    """The rows to which the body did not travel."""

    def position_at(self, t: float | Floats) -> Floats:
        """NaN outside its own times."""
        return np.array([np.interp(t, self.t, column, left=np.nan, right=np.nan) for column in self.position.T]).T

    def draw(self, chart: Chart, x: Floats, y: Floats) -> None:
        if self.is_measured:
            chart.backing_dots(x, y)
        else:
            chart.line(
                x,
                np.where(self.leaps, np.nan, y) if np.shape(self.leaps) == np.shape(y) else y,
                self.label,
                **self.look,
            )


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
                self._label(place),
                run.t,
                run.position,
                (run.velocity**2).sum(axis=1) / 2,
                {"colour": run_colour(place), "linestyle": DASHES[place % len(DASHES)], "linewidth": 1.6},
                leaps=np.append(False, run.leaps),
            )
            for place, run in enumerate(self.runs)
        ]

    def _label(self, place: int) -> str:
        """What was changed stays legible, even if the body's own name cannot be drawn."""
        bodies = list(dict.fromkeys(run.name.partition(", ")[0] for run in self.runs))
        body, comma, change = self.runs[place].name.partition(", ")
        return drawable(body, bodies.index(body)) + comma + (change and drawable(change, place))

    @cached_property
    def line(self) -> complex | None:
        """The direction of the one line on which several runs all lie, if they do."""
        path = np.concatenate([vectors(self.in_view(flight)) for flight in self.simulated])
        squares = (path - path.mean()) ** 2
        if len(self.runs) < 2 or not abs(squares.sum()) > 0.9995 * abs(squares).sum():
            return None
        line = complex(np.sqrt(unit(squares.sum())))
        return line if line.real + line.imag > 0 else -line

    def side_by_side(self) -> Comparison:
        """With runs that lie on one line moved sideways into lanes."""
        if not self.line:
            return self
        lane = _LANE * extent_of(np.concatenate([run.path for run in self.runs])) * -1j * self.line
        count = len(self.measured) or 1
        shifts = (place // count * np.array([lane.real, lane.imag]) for place in range(len(self.runs)))
        return replace(
            self,
            runs=[replace(run, position=run.position + shift) for run, shift in zip(self.runs, shifts, strict=True)],
        )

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
        reach = max(high - low) * _REACH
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
    marks = list(dict.fromkeys(mark for run in runs for mark in run.marks))
    return world_chart(title, view_of(paths, fields, scene, marks), fields, marks, scene, comparison.units)


def trajectory(comparison: Comparison) -> Chart:
    """Runs on one line would hide each other, so they are drawn against time."""
    if line := comparison.line:
        axis = "y" if abs(line.imag) > 0.999 else "x" if abs(line.real) > 0.999 else "Place along the path"
        chart = Chart("Position against time", TIME, f"{axis} ({comparison.units.length})")
        for flight in comparison.flights:
            flight.draw(chart, flight.t, dot(vectors(flight.position), line))
        return chart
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
    first, length = comparison.runs[0], comparison.units.length
    if not first.fields and np.ptp(first.potential):
        return _kinetic(comparison, "height", f"Height ({length})", lambda flight: flight.position[:, 1])
    if not first.fields:
        return _kinetic(comparison, "path length", f"Path length ({length})", _distance_travelled)

    def radius(position: Floats) -> Floats:
        return np.min([np.hypot(*(position - field.centre).T) for field in first.fields], axis=0)

    label = f"Distance from the {'nearest ' * (len(first.fields) > 1)}centre ({length})"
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
