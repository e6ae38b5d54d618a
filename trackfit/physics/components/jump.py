"""A platformer's jumps and landings."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from trackfit.motion.arrays import Floats, Vectors, middle
from trackfit.motion.segments import clusters
from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.components.falling_gravity import gravities
from trackfit.physics.components.gravity import downward_gravity
from trackfit.physics.components.jump_hold import JumpHold
from trackfit.physics.components.keys import Keys
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured, from_draws, pooled
from trackfit.physics.plots import Plot, Series, Trace
from trackfit.physics.records import Event, Findings
from trackfit.physics.restoring import rule_of
from trackfit.physics.run import Happening
from trackfit.physics.world import Prop, Replayed, Wall

_MOST_JUMPS_DRAWN = 60


class Jump(EventRule):
    """Leaving the ground upwards, or doing so again in the air."""

    turn = 30
    in_headline = True
    symbol = "^"
    constants: ClassVar = {"jump_speed": ("vy",)}

    def claims(self, account: Account) -> Sequence[Transition]:
        if not is_jumper(account):
            return ()
        least = 0.3 * max(each.after[0].imag for each in account.transitions if _takes_off(each, account))
        return [e for e in account.unclaimed if not e.is_last and min(e.after[0].imag, e.change[0].imag) > least]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        in_air = {} if _takes_off(transition, account) else {"vy_before": account.gauge.speed(transition.before.imag)}
        return {"vy": account.gauge.speed(transition.after.imag)} | in_air

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        take_offs = [each for each in claimed if _takes_off(each, account)]
        speeds = [from_draws(each.after.imag) for each in take_offs]
        if not speeds or not (gravity := downward_gravity(account.law)):
            return {}
        values, errors = np.array([(speed.value, speed.error + 1e-9) for speed in speeds]).T
        # The commonest take-off is the jump; a springboard's is not. Among equals, the highest is the full one.
        usual = next(iter(clusters(values, errors, 1 + 0.1 * values / values.max(), 0.04, 1)), values.max())
        mean = pooled(
            [speed for speed in speeds if abs(speed.value - usual) < 0.05 * usual + 2 * speed.error] or speeds
        )
        speed, pull, gauge = (
            mean.value + mean.error * account.normal_draws(),
            account.draws(gravity, "accel"),
            account.gauge,
        )
        # Whether gravity acts before or after the jump within a tick does not show in the path.
        typed = speed + pull[0] * (gauge.tick or 0) / 2 * account.normal_draws()
        typed = _as_seen(typed, pull[0], take_offs, account)
        height, time = speed**2 / (2 * pull), speed / pull
        if account.law.has(JumpHold):
            height, time = _full_rise(take_offs, account)
        found = {"jump_speed": gauge.speed(typed), "jump_height": gauge.of(height, 1)}
        return gravities(account) | found | {"time_to_apex": gauge.of(time, 0, 1)}

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, complex(velocity.real, values["vy"])

    def needs_ground(self, event: Event) -> bool:
        return "vy_before" not in event.parameters

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        for each in happenings:
            yield each.event
            if self.needs_ground(each.event):
                yield ledge(each.place, each.place)

    def plots(self, events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
        """Every jump from the ground, over one another from take-off."""
        ends = [event.t for event in trace.body.events if event.kind in (Land.kind, Jump.kind) or _ends(event)]
        ends, series = [*ends, np.inf], []
        for jump in filter(self.needs_ground, events):
            rows = np.flatnonzero(trace.is_fitted & (trace.t > jump.t) & (trace.t < ends[bisect_right(ends, jump.t)]))
            # It may fly on into a stretch that was not fitted.
            if len(rows := rows[: np.argmax(np.append(np.diff(rows), 9) > 4) + 1]) > 2:
                since, height = trace.t[rows] - jump.t, trace.fitted_position[rows].imag
                ground = height[0] - (jump.parameters["vy"].value + trace.fitted_velocity[rows[0]].imag) / 2 * since[0]
                series.append(Series(since, trace.position[rows].imag - ground, "Measured"))
                series.append(Series(np.append(0, since), np.append(0, height - ground), "Fitted arc", "law"))
        if series:
            top = max(each.y.max() for each in series)
            yield Plot(
                "jumps",
                "The jumps, over one another",
                "Time from take-off (s)",
                f"Height ({trace.units.length})",
                "Full jumps share one arc. One that leaves it was cut short, or met something.",
                series[: 2 * _MOST_JUMPS_DRAWN],
                in_range=[[top, max(min(each.y.min() for each in series), -top)]],
            )

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        found, text = body.quantities, f"It jumps {words.how_often(len(events))}"
        if "jump_speed" in found:
            text += f". A full jump takes off at {show(found['jump_speed'])} and is {show(found['jump_height'])} high"
        yield f"{text}."
        if in_air := sum("vy_before" in event.parameters for event in events):
            yield f"It jumps again in the air {words.how_often(in_air)}."


class Land(EventRule):
    """Coming down on a surface without a bounce."""

    turn = 31

    def claims(self, account: Account) -> Sequence[Transition]:
        is_running = any(_lands(each, account) and each.is_flying for each in account.transitions)
        if not (is_jumper(account) or is_running):
            return ()
        return [each for each in account.unclaimed if _lands(each, account) and (each.is_flying or is_jumper(account))]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        height = account.gauge.number(transition.place.imag, account.samples.noise, 1)
        return {"speed": account.gauge.speed(-transition.before.imag), "y": height}

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return complex(position.real, values.get("y", position.imag)), complex(velocity.real, 0)

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        yield from (ledge(each.place, each.place) for each in happenings)

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        yield from ()


class CutJump(EventRule):
    """A rise that is checked at once: by a ceiling if it stops dead, and otherwise by letting go of the key."""

    turn = 32

    def claims(self, account: Account) -> Sequence[Transition]:
        rising = [each for each in account.unclaimed if each.is_flying and each.before[0].imag > 0]
        return [e for e in rising if -e.change[0].imag > abs(e.change[0].real)] if is_jumper(account) else ()

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        after = transition.after.imag
        return {"vy": account.gauge.speed(after), "speed_factor": from_draws(after / transition.before.imag)}

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, complex(velocity.real, min(velocity.imag, velocity.imag * values["speed_factor"]))

    def noun(self, body: Findings | None) -> str:
        return "jump cut short"

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        factors = [event.parameters["speed_factor"] for event in events]
        if cuts := [factor for factor in factors if factor.value > 0.15]:
            left = show(pooled(cuts))
            yield f"Letting go cuts a jump short {words.how_often(len(cuts))}, leaving {left} of its speed."
        if len(cuts) < len(factors):
            yield f"A jump is stopped dead, as by a ceiling, {words.how_often(len(factors) - len(cuts))}."


def _as_seen(speed: Floats, gravity: float, take_offs: Sequence[Transition], account: Account) -> Floats:
    """Draws of the take-off speed. A jump that keeps its speed for a moment never has that of its parabola."""
    seen, step = account.seen, account.seen.step
    climbs = np.diff(seen.z.imag) / np.diff(seen.t)
    starts = np.searchsorted(seen.t, [each.t - 2 * step for each in take_offs])
    fastest = middle(np.array([climbs[start : start + 6].max(initial=0) for start in starts]))
    blur = 1.5 * seen.noise / step
    if speed[0] < fastest + 1.6 * gravity * step:
        return speed
    return fastest + np.hypot(blur, gravity * step / 2) * account.normal_draws()


def _full_rise(take_offs: Sequence[Transition], account: Account) -> tuple[Floats, Floats]:
    """Draws of the height and the time of the highest jumps, read off the path, since they are no one parabola."""
    t, path, rises = account.samples.t, account.path, []
    for each in take_offs:
        top = np.argmax((t > each.t + account.samples.step) & (path.velocity.imag <= 0))
        late = np.clip(path.velocity.imag[top] / (path.acceleration.imag[top] or -np.inf), 0, account.samples.step)
        rises.append(
            (path.position.imag[top] - path.velocity.imag[top] * late / 2 - each.place.imag, t[top] - late - each.t)
        )
    heights, times = np.array(rises).T
    is_full = heights >= heights.max() - 0.1 * abs(heights.max())
    height, time = (
        np.median(own[is_full]) + np.hypot(np.std(own[is_full]), blur) * account.normal_draws()
        for own, blur in ((heights, account.blur), (times, 0.3 * account.samples.step))
    )
    return height, time


def _ends(event: Event) -> bool:
    rule = rule_of(event.kind)
    return rule.ends_flight or rule.sets_off


def ledge(one: complex, other: complex, normal: complex = 1j, term: int | None = None) -> Wall:
    """Ground between two places, on which a body lands."""
    wall = Wall((one + other) / 2, normal, 0.0, Event(Land.kind, 0.0), term=term)
    return replace(wall, span=(min(wall.along(one), wall.along(other)), max(wall.along(one), wall.along(other))))


def _is_grounded(velocity: Vectors, acceleration: complex, account: Account) -> bool:
    gravity = downward_gravity(account.law)
    slow = 0.1 * abs(account.path.velocity.imag).max()
    return bool(gravity and abs(velocity[0].imag) < slow and abs(acceleration.imag) < 0.3 * gravity.size)


def _takes_off(transition: Transition, account: Account) -> bool:
    leaves = transition.after[0].imag > 0.15 * abs(account.path.velocity.imag).max() and not transition.is_last
    return leaves and _is_grounded(transition.before, transition.acceleration_before, account)


def _lands(transition: Transition, account: Account) -> bool:
    arrives = (
        transition.before[0].imag < 0
        and not transition.is_last
        and abs(transition.leap) < 0.05 * account.samples.extent
    )
    is_flying = not _is_grounded(transition.before, transition.acceleration_before, account)
    return arrives and is_flying and _is_grounded(transition.after, transition.acceleration_after, account)


def is_jumper(account: Account) -> bool:
    """Whether it takes off from the ground that it runs on, or from where it has landed."""
    return account.remembered(_is_jumper)


def _is_jumper(account: Account) -> bool:
    has_landed = account.law.has(Keys)
    for each in account.transitions:
        if abs(each.leap) > 0.05 * account.samples.extent:
            has_landed = account.law.has(Keys)
        elif _takes_off(each, account) and (has_landed or each.is_flying):
            return True
        has_landed |= _lands(each, account)
    return False
