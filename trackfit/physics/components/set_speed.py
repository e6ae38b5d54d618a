"""Speed that a key sets at once, or that a wall takes away."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.motion.arrays import middle
from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.components.gravity import downward_gravity
from trackfit.physics.components.jump import is_jumper
from trackfit.physics.components.jump_hold import JumpHold
from trackfit.physics.components.keys import Keys
from trackfit.physics.components.running import pace_quantities, ramp_rates, speed_on_faster_axis, steady_speed
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, Findings


class SetSpeed(EventRule):
    turn = 35

    def claims(self, account: Account) -> Sequence[Transition]:
        if is_jumper(account) or account.law.has(Keys) or _walks(account):
            top = middle(abs(account.path.velocity.real if is_jumper(account) else account.path.velocity), 0.9)
            return [each for each in account.unclaimed if not each.is_last and _is_set(each, top)]
        return [each for each in account.remembered(_swerves) if each in account.unclaimed]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        upright = {} if _is_side_on(account) else {"vy": account.gauge.speed(transition.after.imag)}
        return {"vx": account.gauge.speed(transition.after.real)} | upright

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        if account.law.has(Keys) or not (claimed or is_jumper(account)):
            return {}
        speed = speed_on_faster_axis(account, (1,) if _is_side_on(account) else (1, 1j))
        top = steady_speed(account, speed) if np.ptp(account.samples.z.real) > 20 * account.samples.noise else None
        # What seems sudden may yet take a few frames.
        return {} if top is None else pace_quantities(account, top, *ramp_rates(account, top))

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        return position, complex(values["vx"], values.get("vy", velocity.imag))

    def noun(self, body: Findings | None) -> str:
        return "change of pace"

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        top = body.quantities.get("top_speed")
        if top and "time_to_top_speed" in body.quantities and not any(term.kind == Keys.kind for term in body.terms):
            yield f"A key brings it to {show(top)} in {show(body.quantities['time_to_top_speed'])}."
        elif top and not any(term.kind == Keys.kind for term in body.terms):
            yield f"A key sets its speed at once, to {show(top)}."
        else:
            yield f"Its speed changes at once, as at a wall, {words.how_often(len(events))}."


def _is_side_on(account: Account) -> bool:
    """Whether the keys set only its sideways speed."""
    return is_jumper(account) or bool(account.remembered(_swerves))


def _swerves(account: Account) -> list[Transition]:
    """The purely sideways changes of a falling body that is steered among a few set speeds."""
    flying = [each for each in account.transitions if each.is_flying and downward_gravity(account.law)]
    level = [each for each in flying if abs(each.change[0].imag) < 0.2 * abs(each.change[0].real)]
    # A wall would turn it round each time.
    is_steered = sum(each.after[0].real * each.before[0].real > -0.01 * abs(each.change[0]) ** 2 for each in level) > 2
    paces = np.array([each.after[0].real for each in level])
    is_stepped = is_steered and np.mean(np.sum(abs(paces - paces[:, None]) < 0.03 * np.ptp(paces), axis=1) > 1) > 0.7
    return level if is_stepped or account.law.has(JumpHold) else []


def _is_set(transition: Transition, top: float) -> bool:
    """Whether it starts, stops or changes greatly. Lesser changes may be a ramp that the law lacks."""
    slowest = min(abs(transition.before[0].real), abs(transition.after[0].real))
    return bool(abs(transition.change[0]) > (0.1 if slowest < 0.1 * top else 0.4) * top)


def _walks(account: Account) -> bool:
    """Whether no force acts, and it sets off from rest more than once or turns corners, always at one speed."""
    starts = [each for each in account.transitions if not (each.to_rest or each.is_last)]
    if len(account.law) or len(starts) < 3 or not any(each.from_rest for each in starts):
        return False
    velocity = np.array([each.after[0] for each in starts])
    paces = np.maximum(abs(velocity.real), abs(velocity.imag)), abs(velocity)
    is_square = np.cos(8 * np.angle(velocity)) > 0.9
    return any(np.mean(is_square & (abs(pace / middle(pace) - 1) < 0.05)) > 0.7 for pace in paces)
