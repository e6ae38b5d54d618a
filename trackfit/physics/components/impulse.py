"""A tap, which sets the velocity or adds to it by a rule, and any other kick."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.components.bounce import Bounce, by_side, on_one_line
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Measured, from_draws, pooled
from trackfit.physics.plots import Plot, Trace
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot, unit
from trackfit.physics.world import Prop, Replayed
from trackfit.text import counted


class Impulse(EventRule):
    turn = 55
    in_headline = True
    symbol = "P"
    constants: ClassVar = {"tap_velocity": ("vx", "vy"), "tap_kick": ("dvx", "dvy")}

    def claims(self, account: Account) -> Sequence[Transition]:
        """Taps, and the kicks that are no bounce."""
        flying = [each for each in account.unclaimed if each.is_flying]
        taps = {each for axis, group in by_side(flying).items() if _tap(group, axis, account) for each in group}
        bounces = set(Bounce().claims(account)) - taps
        return [each for each in flying if each not in bounces]

    def parameters(self, transition: Transition, account: Account) -> dict[str, Measured]:
        after, change = transition.after, transition.change
        parts = {"vx": after.real, "vy": after.imag, "dvx": change.real, "dvy": change.imag}
        return {name: account.gauge.speed(draws) for name, draws in parts.items()}

    def quantities(self, claimed: Sequence[Transition], account: Account) -> dict[str, Measured]:
        groups = sorted(by_side(claimed).items(), key=lambda group: len(group[1]))
        return {name: number for axis, group in groups for name, number in _tap(group, axis, account).items()}

    def doubts(self, claimed: Sequence[Transition], account: Account) -> Iterator[str]:
        count = sum(len(group) for axis, group in by_side(claimed).items() if not _tap(group, axis, account))
        # A kick that hardly changes the motion is more likely a patch on a law that is not quite right.
        top = np.abs(account.path.velocity).max()
        faint = sum(abs(each.change[0]) < 0.15 * top for each in claimed)
        # An engine that switches freely explains much already.
        is_driven = any(term.component.switched for term in account.law) and not account.law.has_ground
        if (
            count > 1 + len(account.samples) / (300 if is_driven else 120)
            or min(count, faint) > 1 + len(account.transitions) / 5
        ):
            yield f"The motion starts afresh {count} times for no cause that shows, so the law is hardly tested."

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        vx = values.get("vx", velocity.real + values.get("dvx", 0))
        return position, complex(vx, values.get("vy", velocity.imag + values.get("dvy", 0)))

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """Only a tap that is known to set the velocity does so, and only along its own axis."""
        for each in happenings:
            given, names = each.event.parameters, ["dvx", "dvy"]
            if "tap_velocity" in replayed.body.quantities:
                names = ["vx" if abs(given["dvx"].value) > abs(given["dvy"].value) else "vy"]
            yield Event(self.kind, each.event.t, {name: given[name] for name in names})

    def tally(self, count: int) -> str:
        return counted(count, "tap")

    def noun(self, body: Findings | None) -> str:
        return "tap" if body and {"tap_velocity", "tap_kick"} & set(body.quantities) else "kick"

    def plots(self, events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
        if self.noun(trace.body) == "tap" and np.nanmax(abs(trace.fitted_velocity.imag)):
            yield Plot(
                "taps",
                "Taps",
                None,
                f"Upward velocity ({trace.units.speed})",
                "A tap that sets the velocity always jumps to one level; one that adds to it jumps by one amount.",
                measured=(trace.t, trace.velocity.imag),
                fitted=(trace.t, trace.fitted_velocity.imag),
            )

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        found, times = body.quantities, words.how_often(len(events))
        if "tap_velocity" in found:
            yield f"A tap sets the velocity to {show(found['tap_velocity'])}; that happens {times}."
        elif "tap_kick" in found:
            yield f"A tap adds {show(found['tap_kick'])} to the velocity; that happens {times}."
        else:
            yield f"A kick changes its velocity {times}."


def _tap(group: Sequence[Transition], axis: complex, account: Account) -> dict[str, Measured]:
    """A tap gives the same velocity, or the same kick, whatever came before and wherever the body is."""
    is_square = np.median([dot(unit(each.change[0]), axis) for each in group]) > 0.97
    if len(group) < 2 or not is_square or on_one_line(group, axis, account.samples.extent):
        return {}
    after, before = (np.array([dot(getattr(each, side), axis) for each in group]) for side in ("after", "before"))
    rules = {"tap_velocity": after, "tap_kick": after - before, "bounce": after / np.where(before, before, 1e-300)}
    kick = abs(np.median((after - before)[:, 0]))
    sizes = {"tap_velocity": kick / 2, "tap_kick": kick / 2, "bounce": abs(np.median(rules["bounce"][:, 0])) + 1e-300}
    spreads = {
        name: np.quantile(abs(own[:, 0] - np.median(own[:, 0])), 0.75) / sizes[name] for name, own in rules.items()
    }
    if np.median(rules["bounce"][:, 0]) < -1.05:
        del spreads["bounce"]  # No surface gives back more than it got.
    rule = min(spreads, key=lambda name: spreads[name])
    if rule == "bounce" or spreads[rule] > (0.3 if len(group) > 3 else 0.05):
        return {}
    mean = pooled([from_draws(draws) for draws in rules[rule]])
    # Whether gravity acts before or after the tap within a tick does not show in the path.
    order = abs(dot(group[0].acceleration_after, axis)) * (account.gauge.tick or 0) / 2 * (rule == "tap_velocity")
    return {rule: account.gauge.number(mean.value, math.hypot(mean.error, order), 1, -1)}
