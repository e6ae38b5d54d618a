"""What each jump in velocity was: a collision, a bounce or a tap."""

from collections.abc import Mapping, Sequence

import numpy as np

from trackfit.fitting.jumps import Jump
from trackfit.fitting.measures import Gauge
from trackfit.fitting.states import measured
from trackfit.physics.events import Event, Measured
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import Vectors, dot
from trackfit.tracks.record import Floats

_MOST_RESTITUTION = 1.15
_TICKS_OFF = 0.7
_ALIKE_SURFACES = 9.0
"""Bounces that disagree by more, in chi-squared, have no one restitution to be corrected towards."""
_CONTACT_BLUR = 0.001
"""An engine eases overlapping bodies apart for some ticks after a hit, which alters ratios by about this much."""


def collisions(jumps: Mapping[str, Sequence[Jump]], within: float, reach: float, gauge: Gauge) -> dict[Jump, Event]:
    """Two bodies near each other that are pushed opposite ways at the same moment."""
    everything = sorted(((jump, name) for name in jumps for jump in jumps[name]), key=lambda entry: entry[0].t)
    found: dict[Jump, Event] = {}
    for i, (jump, name) in enumerate(everything):
        for other, other_name in everything[i + 1 : i + 1 + 2 * len(jumps)]:
            opposed = dot(unit_vector(jump.change[0]), unit_vector(other.change[0])) < -0.8
            apart = jump.place - other.place
            touching = abs(apart) < reach and dot(apart, jump.change[0]) >= 0
            closing = dot(jump.before[0] - other.before[0], jump.change[0]) < 0
            fresh = name != other_name and jump not in found and other not in found
            if fresh and opposed and touching and closing and other.t - jump.t < within:
                found[jump] = _collision(jump, other, other_name, gauge)
                found[other] = _collision(other, jump, name, gauge)
    return found


def _collision(own: Jump, other: Jump, other_name: str, gauge: Gauge) -> Event:
    normal = unit_vector(own.change - other.change)
    mass = dot(own.change, normal) / -dot(other.change, normal)
    parameters = {
        "restitution": _blurred(-dot(own.after - other.after, normal) / dot(own.before - other.before, normal)),
        "mass_ratio": _blurred(mass),
        "normal": gauge.angle(np.angle(normal)),
    }
    for when, mine, theirs in (("before", own.before, other.before), ("after", own.after, other.after)):
        parameters[f"momentum_{when}"] = gauge.speed(abs(mine + mass * theirs))
        parameters[f"energy_{when}"] = gauge.energy((abs(mine) ** 2 + mass * abs(theirs) ** 2) / 2)
    return Event("collision", (own.t + other.t) / 2, parameters, other_name)


def _blurred(draws: Floats) -> Measured:
    ratio = measured(draws)
    return Measured(ratio.value, float(np.hypot(ratio.error, _CONTACT_BLUR * ratio.value)))


def bounces_and_taps(jumps: Sequence[Jump], extent: float, gauge: Gauge) -> tuple[list[Event], dict[str, Measured]]:
    """The events, and the quantities that sum them up."""
    events, bounces = [], []
    quantities: dict[str, Measured] = {}
    groups: dict[int, list[Jump]] = {}
    for jump in jumps:
        groups.setdefault(round(np.angle(jump.change[0]) / (np.pi / 2)) % 4, []).append(jump)
    for quarter, group in groups.items():
        axis = 1j**quarter
        heights = np.array([dot(jump.place, axis) for jump in group])
        level = len(group) > 1 and _spread(heights) < 0.01 * extent
        if not level and (tap := _tap(group, axis, gauge)):
            events += [_impulse(jump, gauge) for jump in group]
            quantities |= tap
            continue
        for jump, height in zip(group, heights, strict=True):
            # A rough floor also pushes along itself, so the normal is better told by where the bounces are.
            on_level = level and abs(height - np.median(heights)) < 0.02 * extent
            normal = np.full(len(jump.before), axis) if on_level else unit_vector(jump.change)
            into, out = -dot(jump.before, normal), dot(jump.after, normal)
            if into[0] > 0 and -0.05 * into[0] < out[0] < _MOST_RESTITUTION * into[0]:
                bounces.append((jump, normal))
            else:
                events.append(_impulse(jump, gauge))
    if bounces:
        overall, each = _restitutions(bounces, gauge)
        losses = [(abs(jump.before) ** 2 - abs(jump.after) ** 2) / 2 for jump, _ in bounces]
        events += [_bounce(*bounce, e, lost, gauge) for bounce, e, lost in zip(bounces, each, losses, strict=True)]
        quantities |= {"restitution": overall, "energy_lost": gauge.energy(sum(losses))}
    return events, quantities


def _restitutions(bounces: Sequence[tuple[Jump, Vectors]], gauge: Gauge) -> tuple[Measured, list[Measured]]:
    """Overall, and for each bounce.

    A game reflects the velocity of a tick, which gravity sets apart from the true one by up to a tick's worth. That
    shifts the ratio in proportion to 1 / speed, so bounces of different speeds show by how much.
    """
    each = [_blurred(-dot(jump.after, normal) / dot(jump.before, normal)) for jump, normal in bounces]
    values, errors = np.array([(number.value, number.error + 1e-9) for number in each]).T
    shifts = np.array([dot(j.acceleration, n[0]) / dot(j.before[0], n[0]) for j, n in bounces]) * (1 + values) / 2
    shifts *= gauge.tick or 0
    design = np.column_stack([np.ones(len(each)), shifts]) / errors[:, None]
    covariance = np.linalg.inv(design.T @ design + np.diag([0, _TICKS_OFF**-2]))
    level, ticks = covariance @ design.T @ (values / errors)
    disagreement = max(1.0, np.sum(((values - level - ticks * shifts) / errors) ** 2) / max(len(each) - 1, 1))
    level_error, ticks_error = np.sqrt(covariance.diagonal() * disagreement)
    if disagreement > _ALIKE_SURFACES:
        ticks, ticks_error = 0.0, _TICKS_OFF
        level = np.average(values, weights=errors**-2.0)
    corrected = (values - ticks * shifts).tolist(), np.hypot(errors, ticks_error * shifts).tolist()
    return Measured(float(level), float(level_error)), list(map(Measured, *corrected, strict=False))


def _spread(values: np.ndarray) -> float:
    return float(np.quantile(abs(values - np.median(values)), 0.75))


def _tap(group: Sequence[Jump], axis: complex, gauge: Gauge) -> dict[str, Measured]:
    """A tap gives the same velocity, or the same kick, whatever came before; a bounce gives the same ratio."""
    if len(group) < 2:
        return {}
    after, before = (np.array([dot(getattr(jump, side), axis) for jump in group]) for side in ("after", "before"))
    rules = {"tap_velocity": after, "tap_kick": after - before, "bounce": after / np.where(before, before, 1e-300)}
    kick = abs(np.median((after - before)[:, 0]))
    sizes = {"tap_velocity": kick / 2, "tap_kick": kick / 2, "bounce": abs(np.median(rules["bounce"][:, 0])) + 1e-300}
    unsteadiness = {name: _spread(values[:, 0]) / sizes[name] for name, values in rules.items()}
    rule = min(unsteadiness, key=lambda name: unsteadiness[name])
    if rule == "bounce" or unsteadiness[rule] > 0.3:
        return {}
    mean = _mean([gauge.of(draws) for draws in rules[rule]])
    # Whether gravity acts before or after the tap within a tick does not show in the path.
    order = abs(dot(group[0].acceleration, axis)) * (gauge.tick or 0) / 2 * (rule == "tap_velocity")
    return {rule: gauge.number(mean.value, float(np.hypot(mean.error, order)), 1, -1)}


def _mean(numbers: Sequence[Measured]) -> Measured:
    """Weighted, and less sure where the numbers disagree."""
    values, errors = np.array(
        [(number.value, number.error + 1e-9 * abs(number.value) + 1e-100) for number in numbers]
    ).T
    weights = errors**-2.0
    mean = float(np.average(values, weights=weights))
    disagreement = max(1.0, float(weights @ (values - mean) ** 2) / max(len(values) - 1, 1))
    return Measured(mean, float(np.sqrt(disagreement / weights.sum())))


def _bounce(jump: Jump, normal: Vectors, restitution: Measured, lost: np.ndarray, gauge: Gauge) -> Event:
    parameters = {
        "restitution": restitution,
        "normal": gauge.angle(np.angle(normal)),
        "speed": gauge.speed(abs(jump.before)),
        "energy_lost": gauge.energy(lost),
    }
    return Event("bounce", jump.t, parameters)


def _impulse(jump: Jump, gauge: Gauge) -> Event:
    parts = {"vx": jump.after.real, "vy": jump.after.imag, "dvx": jump.change.real, "dvy": jump.change.imag}
    return Event("impulse", jump.t, {name: gauge.speed(draws) for name, draws in parts.items()})
