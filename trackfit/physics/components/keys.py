"""Running under held keys: one push that goes either way."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any, ClassVar

import numpy as np

from trackfit.motion.arrays import Floats
from trackfit.motion.ramps import Ramp, read_ramps
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Moment, Parameter
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.components.linear_drag import LinearDrag
from trackfit.physics.components.running import (
    allowing_for,
    control_doubts,
    ramp_rates,
    running_quantities,
    speed_on_faster_axis,
    top_speed,
)
from trackfit.physics.components.speed_limit import SpeedLimit, running_caps
from trackfit.physics.components.thrust import Thrust
from trackfit.physics.controls import Controls, read_controls
from trackfit.physics.digits import show
from trackfit.physics.keystrokes import KEY, RELEASE, SECOND_KEY, with_runs, with_slowdowns_told_apart
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.plots import Mode
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, dry_friction, larger, unit


class Keys(Force):
    """A push left or right, or up and down too, while a key is held, and friction or drag once it is let go."""

    parameters = (
        Parameter("accel", 1, -2),
        Parameter("decel", 1, -2, lower=0, optional=True),
        Parameter("drag", 0, -1, lower=0, optional=True),
        Parameter("turning", 1, -2, optional=True),
        Parameter("second_accel", 1, -2, lower=0, optional=True),
    )
    choices: ClassVar = {"axis": ("x", "both", "y")}
    switched = True
    level_names = ("held", "second_pace", "let_go")
    is_smooth = False
    cost = 0.5

    def effect(
        self, moment: Moment, level: Any, accel: Any, decel: Any, drag: Any, turning: Any, second_accel: Any
    ) -> Any:
        step, total = moment.surroundings.step, 0j
        for axis in self.axes:
            key, second_key, release = (dot(each, axis) for each in level) if np.ndim(level) else (level, 0, 0)
            speed = dot(moment.velocity, axis)
            # The share of this step for which the key opposes the motion.
            ahead = larger(-speed * unit(key) / (abs(accel + turning) * step + 1e-100), 0)
            opposing = ahead - larger(ahead - 1, 0)
            slowing = dry_friction(decel, speed, 0.0, step) - drag * speed
            total = total + axis * (key * (accel + turning * opposing) + second_key * second_accel + release * slowing)
        return total

    @property
    def axes(self) -> tuple[complex, ...]:
        return {"x": (1 + 0j,), "y": (1j,), "both": (1 + 0j, 1j)}[self.choice("axis")]

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if any(term.component.switched and term.component.parameters[1:] for term in law):
            return
        moving = [axis for axis in (1 + 0j, 1j) if np.ptp(dot(clues.samples.z, axis)) > 0.05 * clues.samples.extent]
        if clues.samples.goes_one_way or (clues.samples.is_straight and len(moving) > 1):
            return  # Keys work along the axes, and both ways.
        if law.has_ground and (runner := _as_runner(clues, law)):
            yield runner
            return
        names = ["x"] * (1 in moving) + ["both" if 1 in moving else "y"] * (1j in moving and not len(law))
        for keys in (Keys(axis=name) for name in names):
            for controls in read_controls([clues.along(axis) for axis in keys.axes]):
                extended = law + keys._term_for(controls)
                if controls.top_speed:
                    axis = "x" if keys.axes == (1,) else "each"
                    extended += SpeedLimit(axis=axis).term(speed=controls.top_speed)
                if not (controls.drag and controls.drags_always):
                    yield keys.reschedule(len(law), clues, extended)
                else:
                    drag = LinearDrag(axis=keys.choice("axis")).term(rate=controls.drag)
                    yield keys.reschedule(len(law), clues, extended + drag)

    def _term_for(self, controls: Controls) -> Term:
        accel, slowings = controls.pushes[0], controls.slowings
        values = {"accel": accel} | dict(zip(["second_accel"], controls.pushes[1:], strict=False))
        if controls.drag and not controls.drags_always:
            values["drag"] = controls.drag
        elif slowings:
            values["decel"], slowings = min(slowings[:2]), slowings[:2] if len(slowings) > 1 else ()
        return self.term(**values, **{"turning": max(slowings) - accel} if slowings else {})

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        term, values = law[index], law[index].values
        options = [RELEASE] * bool(values["decel"] or values["drag"]) + [KEY, -KEY, 0 * KEY]
        options += [SECOND_KEY, -SECOND_KEY] * bool(values["second_accel"])
        # Where slowing down is as quick as speeding up, it is put down to letting go and not to the opposite key.
        wary = law.replacing(index, term.with_values(turning=values["turning"] or 0.08 * term.size))
        levels = np.zeros((len(clues.samples), 3), complex)
        for axis in self.axes:
            levels += axis * np.array(options)[clues.modes(wary, [{index: axis * each} for each in options], axis)]
        return law.replacing(index, term.scheduled(clues.schedule_of(levels)))

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        if law.has_ground and not law.has(Keys) and (runner := _as_runner(clues, law)):
            yield runner
        for index, term in enumerate(law if not any(each.component.resists for each in law) else ()):
            if isinstance(keys := term.component, Keys) and term.schedule and keys.on is None:
                before = term.schedule.at(clues.samples.t).T
                levels, stops, turns = with_slowdowns_told_apart(before, clues, keys.axes)
                if stops and np.any(levels != before):
                    values = {"accel": term.size, "decel": median(stops), "second_accel": term.values["second_accel"]}
                    if (turning := median(turns or [0]) - term.size) > 0.15 * term.size:
                        values["turning"] = turning
                    yield law.replacing(index, keys.term(**values).scheduled(clues.schedule_of(levels)))

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        """A cap, with drag once the key is let go, looks much like a harder push against a drag that always acts."""
        if (rate := law[index].values["drag"]) and (caps := running_caps(law)) and not law.has_ground:
            keys = self.term(accel=rate * caps[0].size).scheduled(law[index].schedule)
            others = [at for at, term in enumerate(law) if term not in caps and not term.component.resists]
            yield law.replacing(index, keys).only(others) + LinearDrag(axis=self.choice("axis")).term(rate=rate)

    def prior_cost(self, term: Term, law: Law) -> float:
        """A body that is pushed only one way, and never falls, is more likely a car."""
        held = np.zeros(1) if term.schedule is None else term.schedule.levels[:, :2].sum(axis=1)
        is_one_way = len(set(held[held != 0].tolist())) < 2 and not law.has(Gravity)
        spans = np.diff(term.schedule.times) if term.schedule else np.zeros(0)
        is_restless = len(spans) > 1 and spans @ (held.imag[1:-1] != 0) > 0.85 * spans.sum()
        only_falls = held.imag.max() <= 0 and not law.has(LinearDrag)
        if self.choice("axis") != "x" and (law.has(Gravity) or only_falls or is_restless):
            return math.inf  # A push that is down whenever it is not up is gravity.
        if self.choice("axis") != "x" and term.schedule and term.schedule.levels.ndim > 1:
            paces = np.array([np.any(dot(term.schedule.levels[:, :2], way) > 0, axis=0) for way in (1, -1, 1j, -1j)])
            if not paces[paces.any(axis=1)].all(axis=0).any():
                return math.inf  # A pace of its own for each way is that of engines, or of gravity.
        slows = term.values["decel"] or term.values["drag"] or any(each.component.resists for each in law)
        if term.values["turning"] < 0 or (term.values["turning"] and not slows):
            return math.inf  # The gentlest braking is that of a key let go.
        if law.has_ground and any(each.component.does_even_work for each in law):
            return math.inf  # That is its `decel`.
        if law.has(Thrust):
            return math.inf  # A craft that has one engine has others to the side.
        # A runner is stopped by the ground, and not by the air that it falls through.
        grips = (
            term.values["decel"]
            or term.values["drag"]
            or any(each.component.chosen.get("axis") == "x" for each in law.of(LinearDrag))
        )
        is_odd = not grips if law.has_ground else law.has(Gravity)
        return (
            super().prior_cost(term, law)
            + 3 * is_one_way
            + 2 * is_odd
            + 0.7 * bool(law.has_ground and term.values["drag"])
        )

    def name(self, term: Term) -> str:
        return "keys"

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        if not (schedule := term.schedule):
            return
        held = schedule.levels[:, :2].sum(axis=1) if schedule.levels.ndim > 1 else schedule.levels
        for label, way in (("Right", 1 + 0j), ("Left", -1 + 0j), ("Up", 1j), ("Down", -1j)):
            if intervals := replace(schedule, levels=dot(held, way) > 0).intervals(start, end):
                yield Mode(f"{label} key", intervals, int(abs(way.imag)))

    def stated(self) -> Term:
        """The key for the right, or for up, is held while it is on. A negative `accel` is the opposite key."""
        term = super().stated()
        if term.schedule is None:
            return term
        held = term.schedule.levels[:, None]
        levels = (held * KEY + (1 - held) * RELEASE) * sum(self.axes)
        return term.scheduled(replace(term.schedule, levels=levels))

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        rates = zip(("accel", "decel"), account.remembered(_rates), strict=True)
        return {
            name: account.gauge.acceleration(draws) for name, draws in rates if draws is not None and term.values[name]
        }

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        accel, decel = account.remembered(_rates)
        for friction in (account.draws(each, "accel") for each in account.law if each.component.does_even_work):
            accel, decel = accel - friction, friction if decel is None else decel + friction
        return running_quantities(account, accel, decel, speed_on_faster_axis(account, self.axes))

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        yield from control_doubts(term, account)
        if (
            not account.law.has_ground
            and 2 < (paces := len(term.values) - len(term.held)) > len(account.switches(term)) / 3
        ):
            yield f"Each of the keys' {paces} constants is seen about once, so other pushes could pass for them."
        if account.law.has(Gravity) and not (account.law.has_ground or len(account.transitions) > 1):
            yield "It is never seen to run or jump, so a changing wind could pass for the keys."

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        values = {name: show(number) for name, number in term.parameters.items()}
        ways = {"x": "left or right", "y": "up or down", "both": "along either axis"}[term.choices.get("axis", "x")]
        second = f", or at times with {values['second_accel']}" if "second_accel" in values else ""
        yield f"A held key pushes it {ways} with {values['accel']}{second}."
        losses = [
            f"by {values[name]}" if name == "decel" else f"by b·v with b = {values[name]}"
            for name in ("decel", "drag")
            if name in values
        ]
        if losses:
            yield f"Once the key is let go, it slows {words.listed(losses)}."
        if "turning" in values:
            yield f"A key against the motion pushes with {values['turning']} more."


def _rates(account: Account) -> tuple[Floats, Floats | None]:
    """Draws of the gain and of the loss of speed."""
    keys, term = next((each.component, each) for each in account.law if isinstance(each.component, Keys))
    accel, decel = account.draws(term, "accel"), account.draws(term, "decel") if term.values["decel"] else None
    if not account.law.has_ground or (top := top_speed(account, speed_on_faster_axis(account, keys.axes))) is None:
        return accel, decel
    start, stop = ramp_rates(account, top)
    return allowing_for(accel, start, account), stop if decel is None else allowing_for(decel, stop, account)


def _running(clues: Clues) -> tuple[float, Ramp, Ramp] | None:
    """The top speed, and the start and the stop that most runs share."""
    top = SpeedLimit(axis="x").plateau(clues)
    start, stop = read_ramps(clues.samples, top) if top else (None, None)
    return (top, start, stop) if top and start and stop and len(start.middles) + len(stop.middles) > 2 else None


def _as_runner(clues: Clues, law: Law) -> Law | None:
    """With keys that are read from whole runs, which jumps and rests would cut into scraps."""
    if not (running := clues.remembered(_running)) or any(each.component.resists for each in law):
        return None
    (top, start, stop), keys, index = running, Keys(axis="x"), len(law)
    term = keys.term(accel=top / start.seconds, decel=top / stop.seconds)
    law += term
    law = keys.reschedule(index, clues, law if running_caps(law) else law + SpeedLimit(axis="x").term(speed=top))
    schedule = law[index].schedule
    assert schedule is not None
    levels = with_runs(schedule.at(clues.samples.t).T, clues, *running)
    return law.replacing(index, term.scheduled(clues.schedule_of(levels)))
