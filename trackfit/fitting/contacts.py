"""What each jump in velocity was: a collision, a bounce or a tap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from trackfit.fitting.jumps import Jump
from trackfit.fitting.measures import Gauge
from trackfit.physics.events import Event, Measured
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import Vectors, dot

_MOST_RESTITUTION = 1.15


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
        "restitution": gauge.of(-dot(own.after - other.after, normal) / dot(own.before - other.before, normal)),
        "mass_ratio": gauge.of(mass),
        "normal": gauge.angle(np.angle(normal)),
    }
    for when, mine, theirs in (("before", own.before, other.before), ("after", own.after, other.after)):
        parameters[f"momentum_{when}"] = gauge.speed(abs(mine + mass * theirs))
        parameters[f"energy_{when}"] = gauge.energy((abs(mine) ** 2 + mass * abs(theirs) ** 2) / 2)
    return Event("collision", (own.t + other.t) / 2, parameters, other_name)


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

    A game reflects the velocity of a tick, which gravity sets apart from the true one. That shifts the ratio in
    proportion to 1 / speed: three bounces show by how much, and fewer must carry it as an error.
    """
    each = [gauge.of(-dot(jump.after, normal) / dot(jump.before, normal)) for jump, normal in bounces]
    values, errors = np.array([(number.value, number.error + 1e-9) for number in each]).T
    shifts = np.array([dot(j.acceleration, n[0]) / dot(j.before[0], n[0]) for j, n in bounces]) * (1 + values) / 2
    half_tick = abs(shifts) * (gauge.tick or 0)
    if len(each) < 3 or np.ptp(shifts) < 0.2 * np.max(abs(shifts)) or not gauge.tick or not shifts.any():
        mean = _mean(each)
        wider = np.hypot(errors, half_tick)
        return Measured(mean.value, float(np.hypot(mean.error, half_tick.min()))), list(
            map(Measured, values.tolist(), wider.tolist())
        )
    (slope, level), covariance = np.polyfit(shifts, values, 1, w=1 / errors, cov="unscaled")
    disagreement = max(1.0, np.sum(((values - level - slope * shifts) / errors) ** 2) / (len(each) - 2))
    slope_error, level_error = np.sqrt(covariance.diagonal() * disagreement)
    if abs(slope) > 1.3 * gauge.tick + 3 * slope_error or abs(slope) < 3 * slope_error:
        mean = _mean(each)
        return Measured(
            mean.value, float(np.hypot(mean.error, min(slope_error, gauge.tick) * np.min(abs(shifts))))
        ), each
    corrected = (values - slope * shifts).tolist(), np.hypot(errors, slope_error * shifts).tolist()
    return Measured(float(level), float(level_error)), list(map(Measured, *corrected))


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
