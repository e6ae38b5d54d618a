"""Setting off from rest."""

import cmath
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.motion.arrays import Vectors
from trackfit.physics.account import Account, Transition
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.records import Event, Findings


class Launch(EventRule):
    turn = 40
    sets_off = True
    symbol = ">"

    def claims(self, account: Account) -> Sequence[Transition]:
        return [each for each in account.unclaimed if each.from_rest and not each.to_rest]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        return _speed_and_direction(transition.after, account)

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        if not claimed and any(each.t <= account.start.t + account.samples.step for each in account.transitions):
            return {}
        first = _speed_and_direction(claimed[0].after if claimed else account.start.v, account)
        return {"launch_speed": first["speed"]} | ({"launch_angle": first["direction"]} if "direction" in first else {})

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, cmath.rect(values["speed"], values["direction"]) if "direction" in values else 0j

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        speed = events[0].parameters["speed"]
        yield f"It is launched at {show(speed)}." if "direction" in events[0].parameters else "It starts from rest."


def _speed_and_direction(velocity: Vectors, account: Account) -> dict[str, Measured]:
    speed = from_draws(abs(velocity))
    is_aimed = speed.value > max(5 * speed.error, 0.02 * float(abs(account.path.velocity).max()))
    aim = {"direction": from_draws(np.angle(velocity), "rad")} if is_aimed else {}
    return {"speed": account.gauge.speed(abs(velocity)), **aim}
