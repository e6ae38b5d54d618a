"""The ends of a flight: coming to rest, and a hit after which the law no longer holds."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.physics.account import Account, Transition
from trackfit.physics.components.central import Central
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot, unit
from trackfit.physics.world import Prop, Replayed, Rock, Wall

_GENTLE = 0.08
"""Of the top speed."""
_SOON = 1.0
"""In seconds."""


class Stop(EventRule):
    turn = 41
    ends_flight = True

    def claims(self, account: Account) -> Sequence[Transition]:
        slow = _GENTLE * float(abs(account.path.velocity).max())
        return [
            each for each in account.unclaimed if each.to_rest and not each.from_rest and abs(each.before[0]) < slow
        ]

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, 0j

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        yield from ()

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        yield from ()


class Impact(EventRule):
    turn = 42
    ends_flight = True
    is_hit = True
    symbol = "X"

    def claims(self, account: Account) -> Sequence[Transition]:
        return [each for each in account.unclaimed if (each.to_rest or each.is_last) and not each.from_rest]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        found = {"speed": account.gauge.speed(abs(transition.before))}
        if centres := [term.point("centre") for term in account.law.of(Central)]:
            outward = min((transition.place - centre for centre in centres), key=abs)
            blur = 0.3 * account.samples.step * abs(dot(transition.before[0], unit(outward)))
            found["radius"] = account.gauge.number(abs(outward), math.hypot(blur, account.samples.noise), 1)
        return found

    def summary(self, events: Sequence[Event]) -> dict[str, Measured]:
        return {f"impact_{name}": number for name, number in events[-1].parameters.items()}

    def doubts(self, claimed: Sequence[Transition], account: Account) -> Iterator[str]:
        count = sum(each.is_last and _carries_on(each, account) for each in claimed)
        # A jumper meets ledges and ceilings.
        if count > 1 + 2 * account.law.has_ground:
            yield f"The law stops holding {count} times while the body carries on, so a force may be missing."

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, 0j

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """A rock round the nearest centre, or else the ground, or else a wall across the path."""
        centres, up = replayed.law.centres, replayed.law.up
        for each in happenings:
            back = -unit(each.before)
            if centres:
                radius, index = min((abs(each.place - centre), index) for index, centre in centres.items())
                if radius < 1.1 * abs(replayed.run.path - centres[index]).min():
                    yield Rock(index, radius)
            elif back and not replayed.is_crossed(wall := Wall(each.place, up if up and dot(back, up) > 0 else back)):
                yield wall

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        if radius := events[-1].parameters.get("radius"):
            yield f"It hits {show(radius)} from the centre."


def _carries_on(transition: Transition, account: Account) -> bool:
    """Whether it is soon under the law again, without having been put somewhere else."""
    samples, seen = account.samples, account.seen
    again = samples.t[samples.t > transition.t + 2 * samples.step][:1]
    if not len(again) or again[0] - transition.t > _SOON:
        return False
    strides = np.abs(np.diff(seen.z[(seen.t >= transition.t) & (seen.t <= again[0])]))
    return bool(strides.max(initial=0) < 0.05 * samples.extent)
