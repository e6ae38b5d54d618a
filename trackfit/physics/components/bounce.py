"""A bounce off a floor, a wall, a paddle or a bumper."""

import cmath
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.motion.arrays import Floats, Vectors
from trackfit.motion.segments import clusters
from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.digits import plain, show
from trackfit.physics.engines import BOX2D, GODOT, PYMUNK, Setting
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.plots import Plot, Series, Trace
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot, unit
from trackfit.physics.world import Prop, Replayed, Wall, event
from trackfit.thresholds import THRESHOLDS

_TICKS_OFF = 0.7
_ALIKE = 9.0
"""Bounces that disagree by more, in chi-squared, have no one restitution."""
_CONTACT_BLUR = 0.001
"""An engine eases overlapping bodies apart for some ticks after a hit, which alters ratios by about this much."""
_LIVELIEST = 3.0
"""The restitution of the liveliest bumper."""


class Bounce(EventRule):
    turn = 60
    in_headline = True
    symbol = "v"

    def claims(self, account: Account) -> Sequence[Transition]:
        flying = [each for each in account.unclaimed if each.is_flying]
        return [each for each, normal in zip(flying, _normals(flying, account), strict=True) if _rebounds(each, normal)]

    def events(self, claimed: Sequence[Transition], account: Account) -> list[Event]:
        normals, gauge = _normals(claimed, account), account.gauge
        return [
            Event(
                self.kind,
                each.t,
                {
                    "restitution": restitution,
                    "normal": from_draws(np.angle(normal), "rad"),
                    "speed": gauge.speed(abs(each.before)),
                    "energy_lost": gauge.energy(_energy_lost(each)),
                },
            )
            for each, normal, restitution in zip(claimed, normals, _restitutions(claimed, account)[1], strict=True)
        ]

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        if not claimed:
            return {}
        overall, lost = _restitutions(claimed, account)[0], account.gauge.energy(sum(map(_energy_lost, claimed)))
        return ({"restitution": overall} if overall else {}) | {"energy_lost": lost}

    def doubts(self, claimed: Sequence[Transition], account: Account) -> Iterator[str]:
        slow = sum(each.gap > 3.5 * account.samples.step for each in claimed)
        if len(claimed) < 2:
            return
        overall, each = _restitutions(claimed, account)
        if slow > 1 and not overall:
            yield "It turns back several times where the law does not hold, so a force may be missing."
        elif all(restitution.error > THRESHOLDS.loosest_constant for restitution in each):
            yield "Its bounces are too faint to measure, so they may only patch a law that is not quite right."

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        normal = cmath.rect(1, values["normal"])
        into, restitution = max(-dot(velocity, normal), 0), values["restitution"]
        if into and "energy_lost" in values:
            # The energy tells the path's own rebound, which is half a tick's gravity away from a game's restitution.
            restitution = max(1 - 2 * values["energy_lost"] / into**2, 0) ** 0.5
        return position, velocity + (1 + restitution) * into * normal

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """Floors and walls. A line that the path crosses elsewhere was a bat or a corner, whose shape is unknown."""
        for each in happenings:
            angle, restitution = (each.event.parameters[name].value for name in ("normal", "restitution"))
            normal = cmath.rect(1, angle)
            if (into := -dot(each.before, normal)) > 0:
                restitution = dot(each.after, normal) / into
            wall = Wall(each.place, normal, max(restitution, 0.0))
            timed = event(self.kind, each.event.t, normal=angle, restitution=restitution)
            yield timed if replayed.is_crossed(wall) else wall

    def plots(self, events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
        yield from _heights_plot(events, trace)
        yield from _restitution_plot(events, trace)

    def engine_settings(self, body: Findings) -> Iterator[Setting]:
        if restitution := body.quantities.get("restitution"):
            yield Setting(BOX2D, "fixture restitution", restitution)
            yield Setting(GODOT, "PhysicsMaterial.bounce", restitution)
            yield Setting(PYMUNK, "shape.elasticity, against a wall with 1", restitution)

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        bounces = f"It bounces {words.how_often(len(events))}"
        each = [event.parameters["restitution"] for event in events if "restitution" in event.parameters]
        if "restitution" in body.quantities or not each:
            yield bounces + (f", with a restitution of {show(body.quantities['restitution'])}." if each else ".")
            return
        values, errors = np.array([(number.value, number.error + 1e-3) for number in each]).T
        surfaces = [plain(value, 2) for value in sorted(clusters(values, errors, np.ones(len(each)), 0.06, 4))]
        yield f"{bounces}, off surfaces whose restitutions differ: about {words.listed(surfaces or ['0'])}."


def blurred_ratio(draws: Floats) -> Measured:
    ratio = from_draws(draws)
    return Measured(ratio.value, float(np.hypot(ratio.error, _CONTACT_BLUR * ratio.value)))


def _energy_lost(transition: Transition) -> Floats:
    return (abs(transition.before) ** 2 - abs(transition.after) ** 2) / 2


def _rebounds(transition: Transition, normal: Vectors) -> bool:
    into, out = -dot(transition.before[0], normal[0]), dot(transition.after[0], normal[0])
    return bool(into > 0 and -0.05 * into < out < _LIVELIEST * into)


def by_side(transitions: Sequence[Transition]) -> dict[complex, list[Transition]]:
    """The transitions, under the axis that each pushes most along."""
    groups: dict[complex, list[Transition]] = {}
    for each in transitions:
        groups.setdefault(1j ** (round(np.angle(each.change[0]) / (np.pi / 2)) % 4), []).append(each)
    return groups


def on_one_line(group: Sequence[Transition], axis: complex, extent: float) -> list[Transition]:
    """Those that lie on a floor or a wall across this axis, if most do."""
    heights = np.array([dot(each.place, axis) for each in group])
    off = abs(heights - np.median(heights))
    is_flat = len(group) > 1 and np.quantile(off, 0.75) < 0.01 * extent
    return [each for each, apart in zip(group, off, strict=True) if is_flat and apart < 0.02 * extent]


def _normals(transitions: Sequence[Transition], account: Account) -> list[Vectors]:
    """A rough floor also pushes along itself, so its normal is better told by where the bounces are."""
    flat = {
        each: axis
        for axis, group in by_side(transitions).items()
        for each in on_one_line(group, axis, account.samples.extent)
        if not account.samples.is_straight
    }
    return [np.full(len(each.before), flat[each]) if each in flat else unit(each.change) for each in transitions]


def _restitutions(bounces: Sequence[Transition], account: Account) -> tuple[Measured | None, list[Measured]]:
    """Overall, if they are alike, and for each bounce.

    A game reflects the velocity of a tick, which gravity sets apart from the true one by up to a tick's worth. That
    shifts the ratio in proportion to 1 / speed, so bounces of different speeds show by how much.
    """
    if not bounces:
        return None, []
    pairs = list(zip(bounces, _normals(bounces, account), strict=True))
    each = [blurred_ratio(-dot(one.after, normal) / dot(one.before, normal)) for one, normal in pairs]
    values, errors = np.array([(number.value, number.error + 1e-9) for number in each]).T
    shifts = np.array([dot(one.acceleration_before, n[0]) / dot(one.before[0], n[0]) for one, n in pairs])
    shifts *= (1 + values) / 2 * (account.gauge.tick or 0)
    design = np.column_stack([np.ones(len(each)), shifts]) / errors[:, None]
    covariance = np.linalg.inv(design.T @ design + np.diag([0, _TICKS_OFF**-2]))
    level, ticks = covariance @ design.T @ (values / errors)
    squares = np.sum(((values - level - ticks * shifts) / errors) ** 2) + (ticks / _TICKS_OFF) ** 2
    disagreement = max(1.0, squares / max(len(each) - 1, 1))
    level_error, ticks_error = np.sqrt(covariance.diagonal() * disagreement)
    if disagreement > _ALIKE:
        level, ticks, ticks_error = np.average(values, weights=errors**-2.0), 0.0, _TICKS_OFF
    corrected = (values - ticks * shifts).tolist(), np.hypot(errors, ticks_error * shifts).tolist()
    is_alike = disagreement <= _ALIKE or np.quantile(abs(values - level), 0.8) < 0.05
    return Measured(float(level), float(level_error)) if is_alike else None, list(
        map(Measured, *corrected, strict=True)
    )


def _heights_plot(events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
    """The top of each hop above the floor, which is any surface that faces against gravity."""
    if not (up := trace.law.up):
        return
    normals = {event.t: event.parameters["normal"].value for event in events if "normal" in event.parameters}
    landings = np.array([t for t, angle in normals.items() if dot(up, cmath.rect(1, angle)) > 0.9])
    height, tops = np.where(trace.is_fitted, dot(trace.position, up), -np.inf), {}
    for number, hop in enumerate(np.split(np.arange(len(height)), np.searchsorted(trace.t, landings))):
        # A hop counts only if its top was seen.
        if len(hop) > 2 and (top := hop[np.argmax(height[hop])]) != hop[-1] and (top != hop[0] or number == 0):
            tops[number] = top
    if len(tops) < 2:
        return
    before = np.maximum(np.searchsorted(trace.t, landings) - 1, 0)
    arrivals = trace.position[before] + np.nan_to_num(trace.fitted_velocity[before]) * (landings - trace.t[before])
    floor, numbers, rows = np.median(dot(arrivals, up)), np.array(list(tops), float), list(tops.values())
    measured, fitted = height[rows] - floor, dot(trace.fitted_position[rows], up) - floor
    yield Plot(
        "bounce_heights",
        "Bounce heights",
        "Bounces so far",
        f"Height reached ({trace.units.length})",
        "The top of each hop: without drag, each is the one before times the restitution squared.",
        [Series(numbers, measured, "Measured"), Series(numbers, fitted, "Simulation", "law")],
        in_range=[measured, fitted, [0.0]],
        counts=True,
    )


def _restitution_plot(events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
    found = {n: e.parameters["restitution"] for n, e in enumerate(events, 1) if "restitution" in e.parameters}
    if len(found) < 2:
        return
    numbers = np.array(list(found), float)
    values, errors = np.array([(number.value, number.error) for number in found.values()]).T
    bars = np.column_stack([values - errors, values + errors, np.full(len(values), np.nan)])
    series = [Series(np.repeat(numbers, 3), bars.ravel(), style="bars"), Series(numbers, values, "Each bounce")]
    if overall := trace.body.quantities.get("restitution"):
        series.append(Series(numbers[[0, -1]], [overall.value] * 2, f"Overall, {show(overall)}", "law"))
    around = np.nanmedian(values) + np.array([-1, 1]) * max(0.02, 2 * np.nanmedian(errors))
    reach = np.fmin(errors, 3 * np.nanmedian(errors))
    yield Plot(
        "restitution",
        "Restitution of each bounce",
        "Bounce",
        "Restitution",
        "The share of its speed into the surface that each bounce gives back, with one standard deviation.",
        series,
        in_range=[values, values - reach, values + reach, around],
        counts=True,
    )
