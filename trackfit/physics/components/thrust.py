"""An engine: a rocket's, or a car's throttle."""

import cmath
import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from trackfit.motion.segments import clusters
from trackfit.motion.steering import facing_share
from trackfit.motion.turning import turn_rate
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Moment, Parameter
from trackfit.physics.components.brake import Brake
from trackfit.physics.components.friction import Friction
from trackfit.physics.components.gravity import DOWN, Gravity, downward_gravity, size_and_direction
from trackfit.physics.components.linear_drag import LinearDrag
from trackfit.physics.components.running import control_doubts, running_quantities
from trackfit.physics.components.speed_limit import SpeedLimit, running_caps
from trackfit.physics.controls import read_controls
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, turned, unit

_MOST_ENGINES = 4
_WAYS = np.array([0.0, 1.0, -1.0])
_SIDES = {
    "fixed": ("to the right", "upwards", "to the left", "downwards", "the x axis"),
    "velocity": ("along the path", "to the path's left", "against the motion", "to the path's right", "the path"),
}


class Thrust(Force):
    """A constant push while it is on, in a direction counted from the x axis, the body's heading or its path.

    A pair that is aimed sideways pushes left or right, with the sign of its level.
    """

    parameters = (
        Parameter("accel", 1, -2),
        Parameter("direction", angle=True, usual=(0, -DOWN, math.pi, DOWN, -math.pi)),
        # Games differ in whether they turn or push first.
        Parameter("turn_lead", lower=-2, upper=2, optional=True, coordinate=True, nuisance=True),
    )
    choices: ClassVar = {"aim": ("fixed", "heading", "velocity", "sideways")}
    switched = True
    along_path = True
    cost = 1.5
    noun = "Engine"

    def effect(self, moment: Moment, level: Any, accel: Any, direction: Any, turn_lead: Any) -> Any:
        aim, surroundings = self.choice("aim"), moment.surroundings
        if aim == "heading":
            direction = direction + surroundings.heading(moment.t + turn_lead * surroundings.step)
        forward = (moment.forward or unit(moment.velocity)) if aim == "velocity" else 1
        return level * accel * turned(direction) * forward

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if not len(law):
            yield from self._cars(clues.seen_by(Law(steered=True)))
        elif law.steered and not law.has(Thrust):
            yield from clues.with_control(law, Thrust(aim="velocity").term())
        if law.steered or len(law.of(Thrust)) >= _MOST_ENGINES:
            return
        segments, heading, weighs = clues.segments, clues.samples.heading, bool(downward_gravity(law))
        # One that goes straight on with no weight is a car, unless it turns as it goes.
        aims: dict[str, Any] = {"fixed": 1.0} if weighs or not clues.samples.goes_one_way else {}
        if heading is not None and np.ptp(heading) > (0.05 if aims else 0.3):
            aims["heading"] = segments.mean(turned(heading)) + 1e-100
        unexplained = clues.unexplained_in_segments(law)
        # At its cap a ship's engine only turns it, so the engine's size shows below that speed alone.
        caps = [SpeedLimit(), SpeedLimit(axis="each")] if "heading" in aims and not law.has(SpeedLimit) else []
        capped = [
            (cap.term(speed=top), cap.speeds(segments.velocity) < 0.97 * top)
            for cap in caps
            if (top := cap.plateau(clues))
        ]
        for aim, limit, is_free in [(aim, None, True) for aim in aims] + [("heading", *each) for each in capped]:
            facing = aims[aim]
            for push in clusters(unexplained / facing, segments.error / abs(facing), segments.count * is_free, 0.15, 1):
                engine = Thrust(aim=aim).term(["direction"], accel=abs(push), direction=cmath.phase(push))
                yield engine.component.reschedule(len(law), clues, law + engine + limit if limit else law + engine)
        if weighs and not law.has_ground:
            yield from _with_engines_on_axes(clues, law)

    def _cars(self, clues: Clues) -> Iterator[Law]:
        readings = list(read_controls([clues.along(1 + 0j)]))
        if not readings and not clues.samples.goes_one_way:
            # The throttle may show once the drag is known.
            yield Law((LinearDrag().term(),), steered=True)
        for controls in readings:
            push, brakes, law = controls.pushes[0], sorted(controls.slowings[:2]), Law(steered=True)
            friction = brakes.pop(0) if brakes and not controls.coasts else 0.0
            law += Thrust(aim="velocity").term(accel=push + friction)
            for brake in brakes[:1]:
                law += Brake().term(accel=brake - friction)
            if friction:
                law += Friction().term(accel=friction)
            if controls.drag:
                drag = LinearDrag().term(rate=controls.drag)
                law += drag if controls.drags_always else drag.scheduled(clues.schedule_of(np.ones(len(clues.samples))))
            if controls.top_speed:
                law += SpeedLimit().term(speed=controls.top_speed)
            yield self.reschedule(0, clues, law)

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        if self.choice("aim") == "sideways":
            modes = clues.modes(law, [{index: level} for level in _WAYS], 1 + 0j)
            return law.replacing(index, law[index].scheduled(clues.schedule_of(_WAYS[modes])))
        if not law.steered:
            # Across its own line, other engines may be at work whose times are not known yet.
            line = cmath.rect(1, law[index].values["direction"]) if self.choice("aim") == "fixed" else None
            modes = clues.modes(law, [{index: 0.0}, {index: 1.0}], line)
            return law.replacing(index, law[index].scheduled(clues.schedule_of(modes == 1)))
        pedals = [at for at, term in enumerate(law) if term.component.switched]
        idling = [at for at, term in enumerate(law) if term.schedule and at not in pedals]
        options = [idling, *([pedal] for pedal in pedals)]
        return clues.scheduled(law, [{at: float(at in on) for at in pedals + idling} for on in options])

    def adjustable(self, term: Term) -> list[str]:
        names = {"fixed": ["direction"], "heading": ["direction", "turn_lead"]}.get(self.choice("aim"), [])
        return [name for name in names if name not in self.fixed]

    def prior_cost(self, term: Term, law: Law) -> float:
        is_askew = self.choice("aim") != "heading" and "direction" not in term.held
        if self.choice("aim") == "fixed" and (math.sin(term.values["direction"]) < -0.95 or law.has_ground):
            return math.inf  # Such a push is gravity if it is down, and a runner's keys if there is ground.
        if self.choice("aim") == "fixed" and _only_cancels_gravity(term, law):
            return math.inf  # That is the ground.
        if law.steered and self.choice("aim") != "velocity":
            return math.inf
        is_level = self.choice("aim") == "fixed" and abs(math.sin(term.values["direction"])) < 0.2
        main = law.of(Thrust)[0]
        if main is not term and (is_level or not 0.2 * main.size < term.size < 5 * main.size):
            return math.inf  # That is one of a pair, or else the wobble of a stronger engine.
        if self.choice("aim") == "sideways" and (main is term or "direction" not in main.held):
            return math.inf  # A pair alone is a runner's keys, and it could set any slanted engine straight.
        # A designer sets engines square to each other.
        is_crooked = abs(math.sin(2 * (term.values["direction"] - main.values["direction"]))) > 0.2
        return super().prior_cost(term, law) + is_askew + (main is not term) + 3 * is_crooked

    def stated(self) -> Term:
        """An engine with no direction of its own pushes along the heading."""
        is_aimed = "direction" in self.fixed or "aim" in self.chosen
        return (
            super().stated() if is_aimed else Thrust.chosen_as({"aim": "heading", "on": self.on, **self.fixed}).stated()
        )

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        return size_and_direction(term, account)

    def per_tick(self, term: Term, account: Account) -> dict[str, Measured]:
        drags = [each for each in account.law.of(LinearDrag) if each.schedule is None]
        if len(drags) != 1 or not (tick := account.gauge.tick):
            return {}
        push = from_draws(account.draws(term, "accel") / (1 - account.draws(drags[0], "rate") * tick))
        return {"accel_before_damping": account.gauge.per_tick(push.value, push.error, 1, -2)}

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        law, samples, gauge = account.law, account.samples, account.gauge
        if term is not max(law.of(Thrust), key=lambda engine: engine.size):
            return {}
        push, found = account.draws(term, "accel"), {}
        if weights := [each for each in law.of(Gravity) if each.size]:
            found["thrust_to_weight"] = gauge.of(abs(push / account.draws(weights[0], "accel")))
        else:
            friction = next((account.draws(each, "accel") for each in law.of(Friction)), None)
            net = push if friction is None else push - friction
            found |= running_quantities(account, net, friction, abs(account.path.velocity))
            drags = [each for each in law.of(LinearDrag) if each.schedule is None and each.size > 0]
            if drags and not law.has(SpeedLimit):
                found["top_speed"] = gauge.speed(net / account.draws(drags[0], "rate"))
            if drags:
                found = {name: number for name, number in found.items() if not name.startswith("time_to")}
        if samples.heading is not None and (rate := turn_rate(samples.t, samples.heading)):
            found["turn_rate"] = Measured(*rate, "rad/s")
            if gauge.tick:
                found["turn_per_tick"] = Measured(rate[0] * gauge.tick, rate[1] * gauge.tick, "rad")
        return found

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        yield from control_doubts(term, account)
        if account.law.steered and facing_share(account.samples, account.path.velocity) < 0.8:
            yield "It does not face the way that it goes, as a car would."
        if self.choice("aim") == "heading" and any(_is_grazed(cap, term, account) for cap in running_caps(account.law)):
            yield "The engine hardly pushes against the speed limit, which may only make up for a poor heading."
        askew = [each for each in account.law.of(Thrust) if "direction" not in each.held]
        if len(askew) > 1:
            yield "Its engines point in odd directions, so they may be one engine that turns."

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        engine, found = words.subject("engine", term, body), body.quantities
        yield words.sentence(
            engine, "pushes with", words.per_mass(term, "accel"), _towards(term), words.times_used(term)
        )
        if words.number_among_kind(term, body) < 2:
            if "thrust_to_weight" in found:
                yield f"The thrust is {show(found['thrust_to_weight'])} times the weight."
            if "turn_rate" in found:
                each = f", or {show(found['turn_per_tick'])} a tick" if "turn_per_tick" in found else ""
                yield f"It turns at {show(found['turn_rate'])}{each}."


def _with_engines_on_axes(clues: Clues, law: Law) -> Iterator[Law]:
    """An upright engine, and then a pair beside it. Each axis is read alone, since both may fire at once."""
    for aim, axis in [("fixed", 1j), ("sideways", 1 + 0j)][len(law.of(Thrust)) :]:
        line, engine = clues.along(axis), Thrust(aim=aim)
        pushes = line.acceleration - line.mean(dot(clues.predicted(law), axis))
        pushes = abs(pushes) if aim == "sideways" else np.maximum(pushes, 0)
        if not (sizes := clusters(pushes, line.error, line.count, 0.15, 1)):
            return
        law = engine.reschedule(len(law), clues, law + engine.term(accel=sizes[0], direction=cmath.phase(axis)))
        yield law


def _is_grazed(cap: Term, engine: Term, account: Account) -> bool:
    """Whether the cap takes less off this engine's work than a heading that is a few degrees out would."""
    limit, velocity, heading = cap.component, account.path.velocity, account.samples.heading
    if heading is None or not isinstance(limit, SpeedLimit):
        return False
    kicks = engine.size * account.samples.step * turned(heading + engine.values["direction"]) * account.is_on(engine)
    return bool(np.maximum(limit.speeds(velocity + kicks) - cap.size, 0).sum() < 0.15 * cap.size)


def _only_cancels_gravity(term: Term, law: Law) -> bool:
    push, *pulls = (cmath.rect(each.size, each.values["direction"]) for each in (term, *law.of(Gravity)))
    return any(abs(dot(push, unit(pull)) + abs(pull)) < 0.06 * abs(pull) for pull in pulls)


def _towards(term: FittedTerm) -> str:
    direction = term.parameters.get("direction", Measured(0.0))
    quarters = words.quarter_turns(direction)
    if term.aim == "heading":
        # A tracked angle counts from the first pose, so it does not say which side of the body is its front.
        return "along the heading" if quarters == 0 else "in a direction that turns with the body"
    if term.aim == "sideways":
        levels = {row[0][0] for row in term.schedule.levels} if term.schedule else {1.0}
        return words.listed([side for side, way in (("to the left", -1), ("to the right", 1)) if way in levels], "or")
    *sides, axis = _SIDES[term.aim or "fixed"]
    return f"at {show(direction)} from {axis}" if quarters is None else sides[quarters]
