"""The start of another attempt: the next shot, life or scene."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.physics.account import Account, Transition
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, Findings
from trackfit.thresholds import THRESHOLDS


class Respawn(EventRule):
    turn = 15
    sets_off = True

    def claims(self, account: Account) -> Sequence[Transition]:
        samples, seen = account.samples, account.seen

        def is_put_back(transition: Transition) -> bool:
            travel = max(abs(transition.before[0]), abs(transition.after[0])) * samples.step
            least = 0.04 * samples.extent + 10 * samples.noise
            # Rows that were left out may show it getting there by itself.
            strides = np.abs(np.diff(seen.z[abs(seen.t - transition.t) < transition.gap + 2 * samples.step]))
            is_carried = transition.gap < THRESHOLDS.longest_gap * samples.step and strides.max(initial=0) < least
            return abs(transition.leap) > 3 * travel + least and not is_carried

        return [each for each in account.unclaimed if not each.is_last and is_put_back(each)]

    def events(self, claimed: Sequence[Transition], account: Account) -> list[Event]:
        """Each is timed at the end of its gap, when the body is seen again."""
        return super().events(
            [each.carried_on(max(each.gap - account.samples.step, 0) / 2) for each in claimed], account
        )

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        place, gauge = transition.place + transition.leap, account.gauge
        found = {
            axis: gauge.number(value, account.samples.noise, 1)
            for axis, value in (("x", place.real), ("y", place.imag))
        }
        return found | {"vx": gauge.speed(transition.after.real), "vy": gauge.speed(transition.after.imag)}

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return complex(values["x"], values["y"]), complex(values["vx"], values["vy"])

    def noun(self, body: Findings | None) -> str:
        return "new attempt"

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        yield f"There are {len(events) + 1} attempts, which share this law."
