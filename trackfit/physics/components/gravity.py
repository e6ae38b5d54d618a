"""The same acceleration everywhere."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.motion.arrays import middle
from trackfit.motion.segments import clusters
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.digits import show
from trackfit.physics.engines import BOX2D, GODOT, PYMUNK, EngineTick, Setting, scaled
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, turned

DOWN = -math.pi / 2
_UPRIGHT = math.radians(8)
"""A view may be tilted by this much without the pull being anything but gravity."""


class Gravity(Force):
    """The same acceleration everywhere. A sideways part is wind, or a tilted view."""

    parameters = (Parameter("accel", 1, -2), Parameter("direction", guess=DOWN, angle=True, usual=(DOWN,)))
    cost = 0.0

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any, direction: Any) -> Any:
        return accel * turned(direction)

    def potential(self, position: Any, accel: Any, direction: Any) -> Any:
        return -accel * dot(position, turned(direction))

    def up(self, term: Term) -> complex | None:
        return -cmath.rect(math.copysign(1, term.size), term.values["direction"])

    def guess(self, position: Any, velocity: Any, acceleration: Any) -> dict[str, float]:
        return self._values(complex(middle(acceleration.real), middle(acceleration.imag)))

    @staticmethod
    def _values(pull: complex) -> dict[str, float]:
        is_upright = abs(cmath.phase(1j * pull)) < _UPRIGHT
        return {"accel": abs(pull), "direction": DOWN if is_upright else cmath.phase(pull)}

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        if not law.has(Gravity) and clues.samples.axis != 1:
            yield self.term()

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if not law.has(Gravity):
            segments = clues.segments
            pulls = clusters(clues.unexplained_in_segments(law), segments.error, segments.count, 0.15, 2)
            for pull in pulls or [complex(np.mean(clues.unexplained(law)))]:
                yield law + self.term(**self._values(pull))

    def prior_cost(self, term: Term, law: Law) -> float:
        tilt = _tilt(term)
        if math.radians(20) < tilt < math.radians(70) and any(each.component.does_even_work for each in law):
            return 2.0  # It is the part of gravity along a rough slope.
        return 0.0 if "direction" in term.held and tilt < 1 else -0.4 if tilt < _UPRIGHT else 0.5

    def name(self, term: Term) -> str:
        return "gravity" if _tilt(term) < math.radians(30) else "uniform acceleration"

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        return size_and_direction(term, account)

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        if "direction" in term.held or _tilt(term) > math.radians(60):
            return {}
        pull = account.draws(term, "accel") * turned(account.draws(term, "direction"))
        gauge = account.gauge
        return {"gravity_downward": gauge.acceleration(-pull.imag), "gravity_sideways": gauge.acceleration(pull.real)}

    @classmethod
    def engine_settings(cls, term: FittedTerm, tick: EngineTick) -> Iterator[Setting]:
        """Box2D damps after it adds gravity, so it needs a little more of it."""
        accel, direction = scaled(term.parameters["accel"], tick.push), term.parameters["direction"]
        if term.inside or term.intervals:
            return
        for engine, name, down, factor in (
            (BOX2D, "world gravity", -1, 1 / tick.kept),
            (GODOT, "gravity, with y down", 1, 1.0),
            (PYMUNK, "space.gravity", -1, 1.0),
        ):
            if words.quarter_turns(direction) != 3:
                yield Setting(engine, f"{name}: x", scaled(accel, factor * math.cos(direction.value)))
            yield Setting(engine, f"{name}: y", scaled(accel, -down * factor * math.sin(direction.value)))

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        size, direction = show(term.parameters["accel"]), term.parameters["direction"]
        quarters = words.quarter_turns(direction)
        if quarters == 3:
            yield words.sentence("gravity is", size, "downwards", words.where(term, body))
        elif "gravity_downward" in body.quantities and (sideways := body.quantities.get("gravity_sideways")):
            wind = show(replace(sideways, value=abs(sideways.value)))
            side = f"{wind} to the {'right' if sideways.value > 0 else 'left'}"
            yield words.sentence("gravity is", show(body.quantities["gravity_downward"]), f"downwards and {side}")
            yield "The sideways part is wind, or a tilted view."
        else:
            sides = ("to the right", "upwards", "to the left")
            towards = f"at {show(direction)} from the x axis" if quarters is None else sides[quarters]
            yield words.sentence("the uniform acceleration is", size, towards, words.where(term, body))
            if math.sin(direction.value) > math.cos(_UPRIGHT):
                yield "If y counts downwards in the file, that is gravity."


def size_and_direction(term: Term, account: Account) -> dict[str, Measured]:
    """Its `accel` and `direction`, turned round if the size came out negative."""
    accel, direction = account.draws(term, "accel"), account.draws(term, "direction")
    if accel[0] < 0 and "direction" not in term.component.fixed:
        accel, direction = -accel, direction + math.pi
    angle = from_draws(direction, "rad")
    upright = replace(angle, value=math.remainder(angle.value, math.tau))
    return {"accel": account.gauge.acceleration(accel), "direction": upright}


def _tilt(term: Term) -> float:
    return abs(cmath.phase(1j * cmath.rect(math.copysign(1, term.size), term.values["direction"])))


def downward_gravity(law: Law) -> Term | None:
    """The law's gravity, if it points down."""
    return next((term for term in law.of(Gravity) if _tilt(term) < _UPRIGHT and term.size > 0), None)


def with_gravity(clues: Clues, law: Law) -> Law:
    """The law, with the gravity of its free falls added if it has none."""
    if law.has(Gravity):
        return law
    segments = clues.segments
    falls = abs(segments.acceleration.real) < 0.15 * abs(segments.acceleration) + 2 * segments.error
    down = np.maximum(-segments.acceleration.imag, 0)
    sizes = clusters(down, segments.error, segments.count * (0.1 + falls), 0.1, 1)
    return law + Gravity().term(accel=sizes[0] if sizes else 0.0)
