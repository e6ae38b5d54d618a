"""A field's radius, from the times at which the fit has the body enter and leave it."""

from dataclasses import replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.fitting.guesses import with_edge
from trackfit.fitting.solver import Fit
from trackfit.fitting.stepping import has_loose_switches
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import dot
from trackfit.physics.law import Action, Law, crossings
from trackfit.tracks.record import Floats

_BLUR = 0.03
"""Of the radius: how far from one circle the crossings may lie, beyond what a step explains."""


def crossing_times(fit: Fit, field: Action) -> tuple[Floats, Floats]:
    """When the body crosses the edge, and whether that is inwards."""
    times, grid = np.asarray(field.switches), fit.flight.grid
    seen = np.flatnonzero((times > grid.t[0]) & (times < grid.t[-1]))
    seen = seen[np.diff(grid.t)[np.searchsorted(grid.t, times[seen]) - 1] < 4.5 * fit.flight.step]
    # A game notices the edge on its next tick, which is half a tick late on average.
    late = grid.step * (0.5 * (fit.integrator.name != "continuous"))
    return times[seen] - late, seen % 2 == 0


def crossing_radii(fit: Fit, field: Action) -> tuple[Floats, Floats]:
    """The distance from the centre at each crossing, and how fast it is changing."""
    times, grid = crossing_times(fit, field)[0], fit.flight.grid
    outward = np.interp(times, grid.t, fit.z) - field.centre
    return abs(outward), dot(np.interp(times, grid.t, fit.v), unit_vector(outward))


def radius_of(fit: Fit, field: Action) -> float | None:
    if not has_loose_switches(field):
        return field.values["field_radius"]
    radii, rates = crossing_radii(fit, field)
    if not len(radii):
        return None
    return float(np.average(radii, weights=1 / (rates**2 + 0.05 * np.max(rates**2) + 1e-300)))


def is_round(fit: Fit, field: Action) -> bool:
    """Whether the pull is on inside one circle, and only there."""
    radius, grid = radius_of(fit, field), fit.flight.grid
    if radius is None:
        return False
    depth = radius - abs(fit.z - field.centre)
    on = np.searchsorted(np.asarray(field.switches), grid.t) % 2 == 1
    return bool(np.all((on == (depth > 0)) | (abs(depth) < _BLUR * radius + 1.5 * grid.step * abs(fit.v))))


def redrawn(fit: Fit, field: Action) -> Action | None:
    """The field switched by its circle again, if that changes what is inside."""
    radius = radius_of(fit, field)
    if radius is None or is_round(fit, field):
        return None
    depth = radius - abs(fit.z - field.centre)
    return replace(field.with_values(field_radius=radius), switches=crossings(fit.flight.grid.t, depth))


def with_fields_on(flight: Flight, fit: Fit) -> Law:
    """A fit's law, with its fields switched by their circles along another flight."""
    law = fit.law
    for place in law.fields:
        law = law.replacing(place, with_edge(law[place], radius_of(fit, law[place]) or np.inf, flight))
    return law


def without_edge(field: Action) -> Action:
    values = {p.name: field.values[p.name] for p in field.force.parameters}
    return replace(field, values=values, held=field.held & set(values), switches=None)


def likely_edge(fit: Fit, action: Action) -> Action | None:
    """The field cut off where the measured pull fades, if that is anywhere."""
    flight = fit.flight
    inward = action.centre - flight.z
    order = np.argsort(-abs(inward))
    distance = abs(inward)[order]
    expected = action.size * distance ** action.values["exponent"]
    measured = dot(flight.motion.acceleration, unit_vector(inward))[order]
    lacking = np.cumsum(expected * (0.6 * expected - measured))
    outside = max(int(np.argmax(lacking)) + 1, 2)
    if outside > len(flight) - 5:
        return None
    return with_edge(action, float(distance[outside - 1 : outside + 1].mean()), flight)
