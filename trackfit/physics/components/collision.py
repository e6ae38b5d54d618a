"""Two tracked bodies that hit each other."""

import cmath
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from trackfit.physics import words
from trackfit.physics.account import Account, Transition
from trackfit.physics.components.bounce import blurred_ratio
from trackfit.physics.digits import show
from trackfit.physics.event_rule import EventRule
from trackfit.physics.measured import Gauge, from_draws
from trackfit.physics.plots import Plot, Series, Trace
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Happening
from trackfit.physics.scalars import dot, unit
from trackfit.physics.world import Pair, Prop, Replayed, values_of
from trackfit.text import one_line


class Collision(EventRule):
    """Two bodies near each other that are pushed opposite ways at the same moment."""

    turn = 20
    in_headline = True
    symbol = "*"
    of_the_pair = ("momentum_before", "momentum_after", "energy_before", "energy_after")

    def claims(self, account: Account) -> Sequence[Transition]:
        return [each for each in account.unclaimed if _partner(each, account)]

    def events(self, claimed: Sequence[Transition], account: Account) -> list[Event]:
        pairs = ((own, partner) for own in claimed if (partner := _partner(own, account)))
        return [self._event(own, *partner, account.gauge) for own, partner in pairs]

    def _event(self, own: Transition, other: Transition, name: str, gauge: Gauge) -> Event:
        normal = unit(own.change - other.change)
        mass = dot(own.change, normal) / -dot(other.change, normal)
        parameters = {
            "restitution": blurred_ratio(
                -dot(own.after - other.after, normal) / dot(own.before - other.before, normal)
            ),
            "mass_ratio": blurred_ratio(mass),
            "normal": from_draws(np.angle(normal), "rad"),
        }
        for when, mine, theirs in (("before", own.before, other.before), ("after", own.after, other.after)):
            parameters[f"momentum_{when}"] = gauge.speed(abs(mine + mass * theirs))
            parameters[f"energy_{when}"] = gauge.energy((abs(mine) ** 2 + mass * abs(theirs) ** 2) / 2)
        return Event(self.kind, (own.t + other.t) / 2, parameters, name)

    def reset(self, position: complex, velocity: complex, values: Mapping[str, float]) -> tuple[complex, complex]:
        normal, mass = cmath.rect(1, values["normal"]), values["mass_ratio"]
        closing = max(dot(complex(values["other_vx"], values["other_vy"]) - velocity, normal), 0)
        return position, velocity + (1 + values["restitution"]) * closing * normal * mass / (1 + mass)

    def in_free_play(self, happenings: Sequence[Happening], replayed: Replayed) -> Iterator[Prop]:
        """The two collide at the same distance apart, with the fitted masses."""
        for name, first in {each.event.other: each for each in reversed(happenings)}.items():
            if name and (other := replayed.others.get(name)):
                values, there = values_of(first.event.parameters), other.place_at(first.event.t)
                yield Pair(name, abs(first.place - there), values["mass_ratio"], values["restitution"])

    def plots(self, events: Sequence[Event], trace: Trace) -> Iterator[Plot]:
        """For the first collision with a later object, so that each pair is drawn once."""
        for hit in (event for event in events if {"mass_ratio", "normal"} <= set(event.parameters)):
            if (other := trace.other(hit.other or "")) and other.place > trace.place:
                yield _momentum_plot(hit, trace, other)
                return

    def sentences(self, events: Sequence[Event], body: Findings) -> Iterator[str]:
        for other in dict.fromkeys(event.other for event in events):
            hits = [event for event in events if event.other == other]
            name, values = one_line(other or "another body"), hits[0].parameters
            text = f"It collides with {name}" + (f" {words.how_often(len(hits))}, first" if len(hits) > 1 else "")
            text += f" at {hits[0].t:.2f} s"
            yield text + (f", with a restitution of {show(values['restitution'])}." if "restitution" in values else ".")
            if "mass_ratio" in values:
                yield f"The mass of {name} is {show(values['mass_ratio'])} times its own."


def _partner(own: Transition, account: Account) -> tuple[Transition, str] | None:
    for body in account.others:
        within, reach = 2.5 * account.samples.step, 0.5 * max(account.samples.extent, body.samples.extent)
        first = bisect_left(body.transitions, own.t - within, key=lambda each: each.t)
        for other in body.transitions[first : first + 2]:
            apart, push = own.place - other.place, own.change[0]
            is_opposed = (
                dot(unit(push), unit(other.change[0])) < -0.8 and dot(own.before[0] - other.before[0], push) < 0
            )
            is_seen = not (own.is_last or other.is_last)
            if other.t < own.t + within and is_seen and is_opposed and abs(apart) < reach and dot(apart, push) >= 0:
                return other, body.name
    return None


def _momentum_plot(hit: Event, own: Trace, other: Trace) -> Plot:
    line, step = cmath.rect(1, hit.parameters["normal"].value), float(np.median(np.diff(other.t)))
    line *= 1 if dot(other.place_at(hit.t) - own.place_at(hit.t), line) >= 0 else -1
    # Only as far as the pair's other events, at which a wall or a third body takes momentum.
    others = np.array([event.t for each in (own, other) for event in each.body.events]) - hit.t
    start, end = others[others < -step].max(initial=-np.inf), others[others > step].min(initial=np.inf)
    # Adding the two across the hit would show a spike that is only the interpolation's.
    total, series = np.where(abs(own.t - hit.t) < 1.01 * step, np.nan, 0.0), []
    for each, mass in ((own, 1), (other, hit.parameters["mass_ratio"].value)):
        is_shown = (each.is_fitted | each.is_resting) & (each.t >= hit.t + start) & (each.t <= hit.t + end)
        along = np.where(is_shown, mass * dot(each.velocity, line), np.nan)
        series.append(Series(each.t, along, each.name, number=each.place + 1))
        total = total + np.interp(own.t, each.t, along, left=np.nan, right=np.nan)
    return Plot(
        "momentum",
        "Momentum along the line of impact",
        "Time (s)",
        f"Momentum ({own.units.speed})",
        f"Momentum per unit of {own.name}'s mass: the collision moves it from one to the other and keeps the sum.",
        [*series, Series(own.t, total, "Both together", "sum")],
        rules=[(hit.t, "collision")],
    )
