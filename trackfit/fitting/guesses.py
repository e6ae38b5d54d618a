"""First guesses at a law's constants, from rough accelerations."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.physics.forces import DOWN, Force, Gravity, unit_vector
from trackfit.physics.kinematics import Vectors, dot
from trackfit.physics.law import Action, crossings
from trackfit.tracks.record import Floats

_SKETCH_SAMPLES = 120
_EXPONENTS = (0.0, -2.0, 1.0)


@dataclass(frozen=True, eq=False)
class Sketch:
    """Smoothed motion at a few samples."""

    z: Vectors
    v: Vectors
    a: Vectors
    weight: Floats


@dataclass(frozen=True)
class Planet:
    centre: complex
    strength: float
    exponent: float
    radius: float
    """Of its field; infinite if that has no edge."""

    def pull(self, z: Vectors) -> Vectors:
        distance = abs(self.centre - z) + 1e-30
        return unit_vector(self.centre - z) * self.strength * distance**self.exponent * (distance < self.radius)


def sketch(flight: Flight) -> Sketch:
    motion = flight.motion
    some = np.unique(np.linspace(0, len(flight) - 1, _SKETCH_SAMPLES).astype(int))
    gain = motion.acceleration_gain[some]
    weight = np.minimum(1, np.median(gain) / gain) ** 2 if np.isfinite(np.median(gain)) else np.ones(len(some))
    acceleration = motion.acceleration[some]
    # A few violent samples, at a close pass or a hit, must not outvote the rest.
    usual = np.quantile(abs(acceleration), 0.7) + 1e-300
    return Sketch(
        motion.position[some], motion.velocity[some], acceleration, weight / (1 + (abs(acceleration) / usual) ** 2)
    )


def acting(force: Force, guess: Mapping[str, float], held: Sequence[str] = ()) -> Action:
    """The force with these values, as far as what the user fixed or bounded allows."""
    values = {name: float(np.clip(value, *force.bounds[name])) for name, value in guess.items()}
    fixed = {name: value for name, value in force.fixed.items() if name in values}
    switches = None if force.on is None else np.sort(np.ravel(force.on)).astype(float)
    return Action(force, values | fixed, frozenset(held) | set(fixed), switches, aim=force.aim or "fixed")


def plain(force: Force, flight: Flight) -> Action:
    """Any force, from its own guess."""
    rough = sketch(flight)
    guess = {p.name: p.guess for p in force.parameters} | force.guess(rough.z, rough.v, rough.a)
    if isinstance(force, Gravity) and (flight.axis is not None or not guess["accel"]):
        return acting(force, guess, held=["direction"])
    return acting(force, guess)


def downward(flight: Flight, force: Force | None = None) -> Action:
    accel = -float(np.median(flight.motion.acceleration.imag))
    return acting(force or Gravity(), {"accel": accel, "direction": DOWN}, held=["direction"])


def central(force: Force, planet: Planet, flight: Flight) -> Action:
    guess = {"strength": planet.strength, "exponent": planet.exponent}
    guess |= {"centre_x": planet.centre.real, "centre_y": planet.centre.imag}
    held = [] if flight.axis is None else ["centre_x" if flight.axis == 1j else "centre_y"]
    action = acting(force, guess, held)
    usual_radius = float(np.median(abs(flight.z - action.centre)))
    exponent = action.values["exponent"]
    action = action.with_values(exponent=planet.exponent).with_exponent(exponent, usual_radius)
    radius = force.fixed.get("field_radius", planet.radius)
    return action if math.isinf(radius) else with_edge(action, radius, flight)


def with_edge(action: Action, radius: float, flight: Flight) -> Action:
    radius = float(np.clip(radius, *action.force.bounds["field_radius"]))
    if not action.has_edge:
        action = action.holding(speed_factor=action.force.fixed.get("speed_factor", 1.0))
    switches = crossings(flight.t, radius - abs(flight.z - action.centre))
    return replace(action.with_values(field_radius=radius), switches=switches)


def planets(rough: Sketch, forces: Sequence[Force], edges: bool) -> tuple[list[Planet], float]:
    """One planet for each force, each in turn placed to explain what the others leave; and the share left at last."""
    found: dict[int, Planet] = {}
    trusted, left = rough, rough.a
    for place in list(range(len(forces))) * (3 if len(forces) > 1 else 2):
        own = found[place].pull(rough.z) if place in found else 0
        found[place] = _best_planet(replace(trusted, a=left + own), forces[place], edges, found.get(place))
        left = rough.a - sum(planet.pull(rough.z) for planet in found.values())
        left = left - _resistance(replace(trusted, a=left), list(found.values()))
        if len(found) == len(forces):
            usual = 2 * np.quantile(abs(left), 0.7) + 1e-300
            trusted = replace(rough, weight=rough.weight / (1 + (abs(left) / usual) ** 2))
    return list(found.values()), float(rough.weight @ abs(left) ** 2 / (rough.weight @ abs(rough.a) ** 2 + 1e-300))


def _resistance(rough: Sketch, found: Sequence[Planet]) -> Vectors:
    """A friction inside the fields, which would otherwise tilt every line of acceleration past the centre."""
    inside = np.any([abs(rough.z - planet.centre) < planet.radius for planet in found], axis=0)
    backward = -unit_vector(rough.v) * inside
    return backward * float(rough.weight @ dot(rough.a, backward) / (rough.weight @ inside + 1e-300))


def _best_planet(rough: Sketch, force: Force, edges: bool, earlier: Planet | None) -> Planet:
    if earlier is None:
        centres = _centres(rough, (1, 2, 4, 8, 16))
    else:
        inside = replace(rough, weight=rough.weight * (abs(rough.z - earlier.centre) < 0.95 * earlier.radius))
        centres = np.concatenate([[earlier.centre], _centres(inside, (1,)), _centres(rough, (3, 9))])
    if "centre_x" in force.fixed or "centre_y" in force.fixed:
        x, y = force.fixed.get("centre_x", centres.real), force.fixed.get("centre_y", centres.imag)
        centres = np.atleast_1d(x + 1j * y)
    inward = centres[:, None] - rough.z
    order = np.argsort(abs(inward), axis=1)
    inward = np.take_along_axis(inward, order, axis=1)
    distance = abs(inward) + 1e-30
    weight, towards = rough.weight[order], dot(rough.a[order], inward) / distance
    exponents = np.array([force.fixed["exponent"]] if "exponent" in force.fixed else _EXPONENTS)
    shape = distance ** exponents[:, None, None]
    # Sums over the nearest samples try every radius of the field at once.
    match, size = np.cumsum(weight * towards * shape, axis=2), np.cumsum(weight * shape**2, axis=2) + 1e-300
    gain = match**2 / size * np.where(match > 0, 1, 0.8)
    # A changing pull must earn its place.
    total = np.sum(rough.weight * abs(rough.a) ** 2)
    left = (total - gain + 1e-3 * total) * np.where(exponents == 0, 1, 1.1)[:, None, None]
    held = np.arange(1, len(rough.z) + 1)
    left[:, :, (held < 5) | (held > len(rough.z) - 2) if edges else held < len(rough.z)] = np.inf
    power, centre, count = np.unravel_index(np.argmin(left), left.shape)
    radius = math.inf if count == len(rough.z) - 1 else float(distance[centre, count : count + 2].mean())
    strength = float(match[power, centre, count] / size[power, centre, count])
    return Planet(complex(centres[centre]), strength or 1e-9, float(exponents[power]), radius)


def _centres(rough: Sketch, divisions: Sequence[int]) -> Vectors:
    """Where the lines of the acceleration meet, over stretches of every length."""
    count = len(rough.z)
    across = 1j * unit_vector(rough.a) * np.sqrt(rough.weight) * abs(rough.a)
    reach = dot(rough.z - rough.z.mean(), across)
    sums = np.cumsum(np.pad([abs(across) ** 2, across**2, reach * across], ((0, 0), (1, 0))), axis=1)
    spans = [
        (first, first + count // parts)
        for parts in divisions
        if count // parts >= 3
        for first in np.linspace(0, count - count // parts, 2 * parts - 1).astype(int)
    ]
    start, end = np.array(spans or [(0, count)]).T
    round_part, oval_part, pull = sums[:, end] - sums[:, start]
    determinant = abs(round_part) ** 2 * (1 + 1e-9) - abs(oval_part) ** 2 + 1e-300
    meeting = 2 * (round_part * pull - oval_part * np.conj(pull)) / determinant
    return rough.z.mean() + np.append(meeting, _spring_centre(rough))


def _spring_centre(rough: Sketch) -> complex:
    """On a straight line the accelerations never meet, but they vanish at the centre."""
    offset = rough.z - rough.z.mean()
    stiffness = -np.sum(dot(rough.a, offset)) / (np.sum(abs(offset) ** 2) + 1e-300)
    return complex(rough.a.mean() / stiffness) if stiffness else 0j
