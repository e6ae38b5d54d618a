"""Fit a law's simulated trajectory to the positions, by Gauss-Newton on every step at once."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.fitting.noise import inflation
from trackfit.fitting.stepping import has_loose_switches, natural_size
from trackfit.fitting.system import System
from trackfit.physics.integrators import Integrator
from trackfit.physics.kinematics import Vectors
from trackfit.physics.law import Key, Law, crossings
from trackfit.tracks.record import Floats

_MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class Fit:
    """A law at its best on one flight. `z` and `v` are the integrator's stored state at each node of the grid."""

    flight: Flight
    law: Law
    integrator: Integrator
    z: Vectors
    v: Vectors
    white: Vectors
    """The misses, in units of the flight's noise."""
    chi2: float
    keys: list[Key]
    covariance: Floats
    """Of the constants in `keys`, were the misses independent and as large as the flight's noise."""
    converged: bool

    @cached_property
    def misses(self) -> Vectors:
        if not self.flight.jitter and self.flight.weight is None:
            return self.white * self.flight.noise
        return self.flight.z - self.z[self.flight.grid.of_sample]

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(abs(self.misses) ** 2)))

    @cached_property
    def switch_count(self) -> int:
        return sum(int(np.isfinite(np.asarray(a.switches)).sum()) for a in self.law if has_loose_switches(a))

    @cached_property
    def unknowns(self) -> int:
        starts = 2 * self.flight.axes * len(self.flight.bounds[0])
        return len(self.keys) + self.switch_count + starts + 2 * (self.flight.swing is not None)

    @property
    def freedom(self) -> int:
        return self.flight.axes * len(self.flight) - self.unknowns

    @cached_property
    def inflation(self) -> float:
        return inflation(self.white, self.flight.axes, self.unknowns)

    def system(self) -> System:
        return System(self.flight, self.law, self.integrator, self.keys, self.z, self.v)


def free_constants(law: Law) -> list[Key]:
    """A field's radius is not among them: it follows from the times at which the field is entered and left."""
    return [key for key in law.free() if key[1] != "field_radius"]


def solve(
    flight: Flight, law: Law, integrator: Integrator, start: Fit | None = None, hopeless: float = math.inf
) -> Fit | None:
    """The best fit near these constants, or None if it blows up. It gives up on a chi-squared above `hopeless`."""
    with np.errstate(all="ignore"):
        try:
            return _descend(flight, law, integrator, *_first_state(flight, integrator, start), hopeless)
        except np.linalg.LinAlgError:
            return None


def _first_state(flight: Flight, integrator: Integrator, start: Fit | None) -> tuple[Vectors, Vectors]:
    grid, motion = flight.grid, flight.motion
    acceleration = grid.spread(motion.acceleration)
    if start is not None and start.flight.grid is grid:
        return start.z, start.v + acceleration * ((start.integrator.lead - integrator.lead) * grid.step)
    z, v = motion.position, motion.velocity
    if start is not None:
        z, v = z.copy(), v.copy()
        _, here, there = np.intersect1d(flight.rows, start.flight.rows, assume_unique=True, return_indices=True)
        nodes = start.flight.grid.of_sample[there]
        z[here], v[here] = (
            start.z[nodes],
            start.v[nodes] + motion.acceleration[here] * (start.integrator.lead * start.flight.grid.step),
        )
    if len(grid.t) > len(flight):
        # A cubic across each gap, as a straight line through a long one could pass through a centre.
        before = np.minimum(np.searchsorted(flight.t, grid.t, side="right") - 1, len(flight) - 2)
        span = np.diff(flight.t)[before]
        s = (grid.t - flight.t[before]) / span
        chord = np.diff(z)[before]
        early, late = v[before] * span - chord, v[before + 1] * span - chord
        z = z[before] + s * chord + s * (1 - s) * ((1 - s) * early - s * late)
        v = (chord + (1 - s) * (1 - 3 * s) * early + s * (3 * s - 2) * late) / span
    return z, v - acceleration * (integrator.lead * grid.step)


def _descend(flight: Flight, law: Law, integrator: Integrator, z: Vectors, v: Vectors, hopeless: float) -> Fit | None:
    keys = free_constants(law)
    count = flight.axes * len(flight)
    best: Fit | None = None
    retreat, promised, fraction, setbacks = None, math.inf, 1.0, 0
    for attempt in range(_MOST_STEPS):
        law = _with_fixed_edges(flight, law, z)
        system = System(flight, law, integrator, keys, z, v)
        now = float(system.columns[0] @ system.columns[0])
        close = 0.02 + 0.05 * now / count + 2e-4 * now * (now > 4 * count)
        if not now < (best.chi2 if best else math.inf) + close:
            fraction, setbacks = fraction * 0.3, setbacks + 1
            if retreat is None or fraction < 0.005 or setbacks > 8 or (best and best.converged and setbacks > 2):
                return best
            law, z, v = _moved(*retreat, fraction)
            continue
        change, covariance = _best_change(system, law, keys)
        weights = np.concatenate([[1.0], change])
        hoped = float(np.sum((weights @ system.columns) ** 2))
        left = now - hoped + sum(float(np.sum((weights @ delays) ** 2)) for delays in system.delays)
        retreat, fraction = (system, law, keys, z, v, change), min(1.0, fraction * 3)
        # The linear model's promise is taken only once the last one was kept.
        if abs(hoped - promised) < 10 * close and left < 20 * close:
            law, z, v = _moved(*retreat, 1.0)
            return Fit(flight, law, integrator, z, v, weights @ system.white, hoped, keys, covariance, True)
        dz, dv = system.state_change(np.eye(len(weights))[0])
        near = left < 0.02 * now + 4 * now / count
        best, promised = (
            Fit(flight, law, integrator, z + dz, v + dv, system.white[0], now, keys, covariance, near),
            hoped,
        )
        if attempt >= 1 and hoped > hopeless and now - hoped < 0.3 * (now - hopeless):
            break
        law, z, v = _moved(*retreat, fraction)
    return best


def _best_change(system: System, law: Law, keys: list[Key]) -> tuple[Floats, Floats]:
    """The least-squares change in the constants within their bounds, and their covariance."""
    if not keys:
        return np.zeros(0), np.zeros((0, 0))
    sizes = np.array([natural_size(law[place], name, system.flight) for place, name in keys])
    slopes = system.columns[1:] * sizes[:, None]
    normal, gradient = slopes @ slopes.T, slopes @ system.columns[0]
    # A faint prior keeps a constant that the data do not touch finite, with a huge error.
    normal += np.diag(1e-13 * normal.diagonal() + 1e-6)
    covariance = np.linalg.inv(normal)
    change = -covariance @ gradient
    limits = np.array([law[place].force.bounds[name] for place, name in keys])
    room = (limits - np.array([law.value(key) for key in keys])[:, None]) / sizes[:, None]
    pinned = np.zeros(len(keys), bool)
    while (beyond := (change < room[:, 0]) | (change > room[:, 1])).any():
        pinned |= beyond
        change, free = np.clip(change, room[:, 0], room[:, 1]), ~pinned
        change[free] = -np.linalg.solve(
            normal[free][:, free], gradient[free] + normal[free][:, pinned] @ change[pinned]
        )
    return change * sizes, covariance * np.outer(sizes, sizes)


def _moved(
    system: System, law: Law, keys: list[Key], z: Vectors, v: Vectors, change: Floats, fraction: float
) -> tuple[Law, Vectors, Vectors]:
    weights = fraction * np.concatenate([[1.0], change])
    for (place, name), step in zip(keys, weights[1:], strict=True):
        action, value = law[place], law[place].values[name]
        by_ratio = action.force.declared[name].by_ratio and value
        value = value * math.exp(min(max(step / value, -30), 30)) if by_ratio else value + step
        low, high = action.force.bounds[name]
        law = law.replacing(place, action.with_values(**{name: min(max(float(value), low), high)}))
    for switches, delays in zip(system.switches, system.delays, strict=True):
        times = np.array(law[switches.place].switches)
        times[switches.which] += np.clip(weights @ delays, -3, 3) * system.slack
        law = law.replacing(switches.place, replace(law[switches.place], switches=np.maximum.accumulate(times)))
    dz, dv = system.state_change(weights)
    return law, z + dz, v + dv


def _with_fixed_edges(flight: Flight, law: Law, z: Vectors) -> Law:
    for place in law.fields:
        if not has_loose_switches(field := law[place]):
            depth = field.values["field_radius"] - abs(z - field.centre)
            law = law.replacing(place, replace(field, switches=crossings(flight.grid.t, depth)))
    return law
