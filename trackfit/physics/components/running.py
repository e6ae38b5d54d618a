"""What is told of any body that is driven by held keys."""

from collections.abc import Iterator, Sequence

import numpy as np

from trackfit.motion.arrays import Floats, dot, long_runs, middle, runs
from trackfit.motion.ramps import read_ramps
from trackfit.physics.account import Account
from trackfit.physics.components.speed_limit import running_caps
from trackfit.physics.law import Term
from trackfit.physics.measured import Measured, from_draws


def running_quantities(account: Account, accel: Floats, decel: Floats | None, speed: Floats) -> dict[str, Measured]:
    """Given draws of the net gain and loss of speed, and the fitted speed at each sample."""
    return pace_quantities(account, top_speed(account, speed), accel, decel)


def pace_quantities(
    account: Account, top: Floats | None, accel: Floats | None, decel: Floats | None
) -> dict[str, Measured]:
    """Those of the three that are known, and the times to the top speed and back that follow from them."""
    gauge = account.gauge
    rates = ("run_accel", "time_to_top_speed", accel), ("run_decel", "time_to_stop", decel)
    found = {name: gauge.acceleration(rate) for name, _, rate in rates if rate is not None}
    if top is not None:
        found["top_speed"] = gauge.speed(top)
        found |= {name: gauge.of(top / rate, 0, 1) for _, name, rate in rates if rate is not None}
    return found


def speed_on_faster_axis(account: Account, axes: Sequence[complex]) -> Floats:
    """At each sample."""
    return np.max([abs(dot(account.path.velocity, axis)) for axis in axes], axis=0)


def top_speed(account: Account, speed: Floats) -> Floats | None:
    caps = running_caps(account.law)
    return account.draws(caps[0], "speed") if caps else steady_speed(account, speed)


def ramp_rates(account: Account, top: Floats) -> list[Floats | None]:
    """Draws of the gain and of the loss of speed, as whole runs show them with no law."""
    return [
        top / ramp.seconds * np.exp(ramp.error / ramp.seconds * account.normal_draws()) if ramp else None
        for ramp in read_ramps(account.seen, top[0])
    ]


def allowing_for(fitted: Floats, read: Floats | None, account: Account) -> Floats:
    """Draws that are widened where whole runs tell another value than the fit, as when a key was misread."""
    if read is None:
        return fitted
    surplus = (fitted[0] - read[0]) ** 2 - np.var(fitted) - np.var(read)
    return fitted + np.sqrt(max(surplus, 0)) * account.normal_draws()


def steady_speed(account: Account, speed: Floats) -> Floats | None:
    """Draws of the highest speed that the body keeps for a while, from its fitted speed at each sample."""
    is_steady = long_runs(abs(np.diff(speed, prepend=np.inf)) < 0.002 * speed, 8)
    if not is_steady.any():
        return None
    top = middle(speed[is_steady & (speed > 0.9 * speed[is_steady].max())])
    at_top = is_steady & (abs(speed - top) < 0.05 * top)
    if top < 0.7 * middle(speed, 0.98):
        return None
    starts, ends = runs(at_top)
    longest = np.argmax(ends - starts)
    velocity = account.state_at(account.samples.t[(starts[longest] + ends[longest]) // 2]).v
    error = np.hypot(from_draws(abs(velocity)).error, np.std(speed[at_top]) / np.sqrt(len(starts)))
    return top + error * account.normal_draws()


def control_doubts(term: Term, account: Account) -> Iterator[str]:
    """A control that switches freely can mimic any force, so it must be seen to switch, and not too often."""
    switches = len(account.switches(term))
    changes = len(term.schedule.times) if term.schedule else 0
    if term.component.on is None and changes + sum(each.from_rest for each in account.transitions) < 2:
        yield f"Nothing shows the {term.name} both starting and stopping, so another force could be at work."
    if 10 * switches > len(account.samples) * account.samples.axes:
        yield f"The {term.name} would have to switch so often that other forces could hide in that."
