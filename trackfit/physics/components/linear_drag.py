"""Drag in proportion to the speed, which a game applies as a factor on each tick."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Parameter
from trackfit.physics.components.resistance import Resistance, terminal_sentence
from trackfit.physics.digits import show
from trackfit.physics.engines import BOX2D, GODOT, PYMUNK, EngineTick, Setting
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.records import Findings, FittedTerm


class LinearDrag(Resistance):
    """A deceleration in proportion to the speed, on both axes or on one alone."""

    parameters = (Parameter("rate", 0, -1),)
    choices: ClassVar = {"axis": ("both", "x", "y")}
    cost = 0.2

    def acceleration(self, t: Any, position: Any, velocity: Any, rate: Any) -> Any:
        axis = self.choice("axis")
        return -rate * (velocity if axis == "both" else velocity.real if axis == "x" else 1j * velocity.imag)

    def additions(self, clues: Clues, law: Law) -> Iterator[Term]:
        yield from super().additions(clues, law)
        if not (law.has(LinearDrag) or law.steered or clues.samples.is_straight):
            yield from (LinearDrag(axis=axis).term() for axis in "xy")

    def prior_cost(self, term: Term, law: Law) -> float:
        return super().prior_cost(term, law) + 1.5 * (self.choice("axis") != "both")

    def terminal_speed(self, size: Any, gravity: Any) -> Any:
        return None if self.choice("axis") == "x" else gravity / size

    def name(self, term: Term) -> str:
        return {"both": "linear drag", "x": "sideways drag", "y": "vertical drag"}[self.choice("axis")]

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        if not (tick := account.gauge.tick):
            return {}
        lost = account.draws(term, "rate") * tick
        return {"per_tick": from_draws(np.exp(-lost) if account.is_exact else 1 - lost)}

    def damping(self, term: Term) -> float:
        return term.size if self.choice("axis") == "both" and not (term.inside or term.schedule) else 0.0

    @classmethod
    def engine_settings(cls, term: FittedTerm, tick: EngineTick) -> Iterator[Setting]:
        error, h, kept = term.parameters["rate"].error, tick.seconds, tick.kept
        if kept != 1:
            yield Setting(BOX2D, "linearDamping", Measured((1 / kept - 1) / h, error / kept**2, "1/s"))
            yield Setting(GODOT, "linear_damp, in Replace mode", Measured((1 - kept) / h, error, "1/s"))
            yield Setting(PYMUNK, "space.damping", Measured(kept ** (1 / h), error * kept ** (1 / h - 1)))

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        drag = {"x": "drag on the sideways speed", "y": "drag on the vertical speed"}.get(term.choices.get("axis", ""))
        when = "while no pedal is down" if term.intervals else words.where(term, body)
        yield words.sentence(drag or "drag", "is b·v with b =", words.per_mass(term, "rate"), when)
        if factor := term.parameters.get("per_tick"):
            yield f"Each tick multiplies the speed by {show(factor)}."
        yield from terminal_sentence(body)
