"""Leaving the screen by one edge and coming in by the other."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.motion.arrays import middle
from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured, pooled
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot
from trackfit.physics.world import Prop, Replayed, Wall


class Wrap(EventRule):
    turn = 10
    in_headline = True

    def claims(self, account: Account) -> Sequence[Transition]:
        """Once one wrap is plain, another may have a change of speed hidden in it, while the body is out of view."""
        leaps = [each for each in account.unclaimed if each.is_flying and _periods(each, account)]
        plain = {each for each in leaps if _keeps_velocity(each, account)}
        return [each for each in leaps if each in plain or each.gap > 3 * account.samples.step] if plain else []

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        blur = abs(transition.change[0]) * transition.gap / 2 + account.samples.noise
        periods = _periods(transition, account).items()
        return {f"period_{axis}": account.gauge.number(period, blur, 1) for axis, period in periods}

    def summary(self, events: Sequence[Event]) -> dict[str, Measured]:
        seen = {
            axis: [e.parameters[f"period_{axis}"] for e in events if f"period_{axis}" in e.parameters] for axis in "xy"
        }
        return {f"wrap_{'width' if axis == 'x' else 'height'}": pooled(own) for axis, own in seen.items() if own}

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        x, y = (
            math.copysign(values.get(f"period_{axis}", 0), v)
            for axis, v in (("x", velocity.real), ("y", velocity.imag))
        )
        return position - complex(x, y), velocity

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """The two edges of the screen, on each axis that it wraps."""
        for name, axis in (("period_x", 1 + 0j), ("period_y", 1j)):
            if own := [each for each in happenings if name in each.event.parameters]:
                period = middle(np.array([each.event.parameters[name].value for each in own]))
                lows = [dot(each.place, axis) - period * (dot(each.before, axis) > 0) for each in own]
                low, meeting = middle(np.array(lows)), Event(self.kind, 0.0, {name: Measured(period)})
                yield from (Wall(axis * low, axis, None, meeting), Wall(axis * (low + period), -axis, None, meeting))

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        sides = {"wrap_width": "wide", "wrap_height": "high"}
        sizes = [f"{show(body.quantities[name])} {word}" for name, word in sides.items() if name in body.quantities]
        yield f"It wraps round a screen that is {words.listed(sizes)}, {words.how_often(len(events))}."


def _keeps_velocity(transition: Transition, account: Account) -> bool:
    speed = abs(transition.before[0] + transition.after[0]) / 2
    push = middle(abs(account.path.acceleration), 0.95) * transition.gap
    return bool(abs(transition.change[0]) <= 0.2 * speed + min(push, 0.5 * speed))


def _periods(transition: Transition, account: Account) -> dict[str, float]:
    """The width or height of the screen that this transition crosses. Empty if it is no wrap."""
    velocity, z = (transition.before[0] + transition.after[0]) / 2, account.samples.z
    push = middle(abs(account.path.acceleration), 0.95) * transition.gap
    periods = {}
    for name, axis in (("x", 1 + 0j), ("y", 1j)):
        leap, span = dot(transition.leap, axis), float(np.ptp(dot(z, axis)))
        if abs(leap) > max(0.8 * span, 0.2 * account.samples.extent) and leap * dot(velocity, axis) < 0:
            periods[name] = abs(leap)
        elif abs(leap) > 0.05 * account.samples.extent + push * transition.gap:
            return {}
    return periods
