"""One integrator step from every node at once, with its derivatives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.physics.integrators import CONTINUOUS, Integrator
from trackfit.physics.kinematics import Indices, Vectors
from trackfit.physics.law import Action, Key, Law
from trackfit.tracks.record import Floats

_NUDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Switches:
    """The switch times that a fit may move, of one term."""

    place: int
    which: Indices
    link: Indices
    effect: Vectors
    """(2, switches): the change of position and velocity for each second of delay."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Each array has position and velocity on its first axis, and the links between nodes on its last."""

    change: Vectors
    by_state: Vectors
    """By x, y, vx and vy."""
    by_constant: Vectors
    switches: list[Switches]
    wobbles: list[Vectors]
    """Random pushes of one standard deviation."""


def natural_size(action: Action, name: str, flight: Flight) -> float:
    """A change in a constant that would alter the flight by about its own extent."""
    if action.force.declared[name].by_ratio:
        return abs(action.values[name]) or 1.0
    length, time = action.force.dimension(name, action.values)
    duration = (flight.t[-1] - flight.t[0]) / len(flight.bounds[0])
    return float(max(flight.extent**length * duration**time, abs(action.values[name]) * (time != 0)))


def has_loose_switches(action: Action) -> bool:
    return action.switches is not None and action.force.on is None and "field_radius" not in action.force.fixed


def differentiate(flight: Flight, law: Law, integrator: Integrator, keys: list[Key], z: Vectors, v: Vectors) -> Steps:
    """Every small change is one row of a stack, so that the law is evaluated only once."""
    grid = flight.grid
    start, end = grid.t[:-1], grid.t[1:]
    loose = [place for place, action in enumerate(law) if has_loose_switches(action)]
    rough = [place for place, action in enumerate(law) if action.roughness]
    first_switch = 5 + len(keys)
    first_rough = first_switch + 2 * len(loose)
    stack = np.eye(first_rough + len(rough))[:, :, None]

    small_z = _NUDGE * flight.extent
    small_v = _NUDGE * (float(np.mean(abs(v))) or flight.extent / grid.step)
    position = z[:-1] + small_z * (stack[1] + 1j * stack[2])
    velocity = v[:-1] + small_v * (stack[3] + 1j * stack[4])
    smalls = [_NUDGE * natural_size(law[place], name, flight) for place, name in keys]
    values = {
        key: law.value(key) + small * stack[5 + i] for i, (key, small) in enumerate(zip(keys, smalls, strict=True))
    }

    shares: list[Any] = [action.on_share(start, end) for action in law]
    delay = 1e-4 * grid.step
    switches = []
    for i, place in enumerate(loose):
        times = np.asarray(law[place].switches)
        which = np.flatnonzero((times > grid.t[0]) & (times < grid.t[-1]))
        link = np.searchsorted(grid.t, times[which], side="right") - 1
        row = first_switch + 2 * i + which % 2
        shares[place] = np.tile(shares[place], (len(stack), 1))
        shares[place][row, link] += np.where(which % 2, delay, -delay) / (end - start)[link]
        switches.append((place, which, link, row))
    for i, place in enumerate(rough):
        shares[place] = shares[place] * (1 + _NUDGE * stack[first_rough + i])

    lead = next(
        (values.get((p, "turn_lead"), a.values["turn_lead"]) for p, a in enumerate(law) if "turn_lead" in a.values), 0.5
    )
    heading = _heading_in_step(flight, lead) if any(action.aim == "heading" for action in law) else 1.0
    if integrator is CONTINUOUS and flight.substeps > 1:
        integrator = integrator.repeated(flight.substeps)
    moved = np.array(integrator.step(law.acceleration(shares, heading, values), start, position, velocity, end - start))
    for place in law.fields:
        factor = values.get((place, "speed_factor"), law[place].values["speed_factor"])
        if np.any(factor != 1):
            entries = np.asarray(law[place].switches)[::2]
            entries = entries[(entries > grid.t[0]) & (entries < grid.t[-1])]
            link = np.searchsorted(grid.t, entries, side="right") - 1
            boost = (factor - 1) * velocity[:, link]
            late = delay * stack[first_switch + 2 * loose.index(place)] if place in loose else 0
            moved[0][:, link] += boost * (end[link] - entries - late)
            moved[1][:, link] += boost

    slopes = moved - moved[:, :1]
    wobbles = [slopes[:, first_rough + i] * (law[place].roughness / _NUDGE) for i, place in enumerate(rough)]
    return Steps(
        moved[:, 0],
        slopes[:, 1:5] / np.array([small_z, small_z, small_v, small_v])[:, None],
        slopes[:, 5:first_switch] / np.array(smalls)[:, None],
        [Switches(place, which, link, slopes[:, row, link] / delay) for place, which, link, row in switches],
        wobbles + [1j * wobble for wobble in wobbles],
    )


def _heading_in_step(flight: Flight, lead: Any) -> Any:
    if flight.heading is None:
        return 1.0
    heading = flight.grid.spread(flight.heading)
    return np.exp(1j * (np.angle(heading[:-1]) + lead * np.angle(heading[1:] * np.conj(heading[:-1]))))


def as_real(pair: Vectors, step: float) -> Floats:
    """Position and velocity as x, y, vx, vy on a new last axis, with velocities as lengths per step."""
    out = np.empty((*pair.shape[1:], 2), complex)
    out[..., 0], out[..., 1] = pair[0], pair[1] * step
    return out.view(float)
