"""A cap on the speed."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from trackfit.motion.arrays import middle
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Constraint, Moment, Parameter
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, larger, unit

_WORDS = {"whole": "speed", "down": "speed of a fall", "x": "sideways speed", "each": "speed on each axis"}
_FEWEST_AT_CAP = 4


class SpeedLimit(Constraint):
    """A cap on the speed as a whole, on a fall, on the sideways speed, or on each axis alone."""

    parameters = (Parameter("speed", 1, -1, guess=1.0, lower=0, geometric=True),)
    choices: ClassVar = {"axis": tuple(_WORDS)}
    cost = 0.5
    stage = 3
    is_smooth = False
    along_path = True

    def project(self, position: Any, velocity: Any, speed: Any) -> tuple[Any, Any]:
        for part in self._parts(velocity):
            velocity = velocity - unit(part) * larger(abs(part) - speed, 0)
        return position, velocity

    def _parts(self, velocity: Any) -> list[Any]:
        """The parts of the velocity whose size is capped."""
        axis = self.choice("axis")
        if axis == "down":
            return [-1j * larger(-velocity.imag, 0)]
        return [velocity] if axis == "whole" else [velocity.real + 0j, 1j * velocity.imag][: 1 + (axis == "each")]

    def speeds(self, velocity: Any) -> Any:
        """The size of the largest part that is capped."""
        return np.maximum.reduce(np.abs(self._parts(velocity)))

    def effect(self, moment: Moment, level: Any, speed: Any) -> Any:
        """A measured state is never quite at the cap, so near it the cap answers the forces as a wall would."""
        answer = 0
        for part in self._parts(moment.velocity) if moment.surroundings.blur else ():
            is_capped = abs(part) > speed - moment.surroundings.blur
            excess = larger(abs(part) - speed - 3 * moment.surroundings.blur, 0) / moment.surroundings.step
            answer = answer - unit(part) * (is_capped * larger(dot(moment.applied, unit(part)), 0) + excess)
        return answer

    def started(self, clues: Clues, law: Law) -> Term:
        return self.term(speed=middle(self.speeds(clues.motion.velocity), 0.95))

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        taken = {term.component.choice("axis") for term in law.of(SpeedLimit)}
        if not len(law) or taken & {"whole", "each"}:
            return
        for axis in ("whole",) if law.steered else [axis for axis in _WORDS if axis not in taken]:
            cap = SpeedLimit(axis=axis)
            if (speed := cap.plateau(clues)) and not (taken and axis in ("whole", "each")):
                yield clues.rescheduled(law + cap.term(speed=speed), only_controls=True)

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """A jumper's longest fall may reach the cap for only a few frames, and a key let go looks like a cap."""
        if any(term.component.switched for term in law) and not (law.has(SpeedLimit) or law.has_ground):
            yield from self.propose(clues, law)
        if law.has_ground and all(term.component.choice("axis") == "x" for term in law.of(SpeedLimit)):
            fastest = abs(middle(clues.motion.velocity.imag, 0.003))
            yield law + (fall_cap(clues) or SpeedLimit(axis="down").term(speed=0.85 * fastest))

    def variants(self, index: int, law: Law) -> Iterator[Law]:
        axis, term = self.choice("axis"), law[index]
        for other in (
            ("x", "down", "whole") if axis == "each" else ("down",) if axis == "whole" and not law.steered else ()
        ):
            yield law.replacing(index, SpeedLimit(axis=other).term(speed=term.size))

    def plateau(self, clues: Clues) -> float | None:
        """The highest speed, if the body keeps to it for a whole segment."""
        segments = clues.segments
        parts = self._parts(segments.velocity)
        speeds = np.abs(parts)
        fastest = np.argmax(speeds, axis=0), np.arange(len(segments))
        speed, gain = speeds[fastest], dot(segments.acceleration, unit(np.array(parts)[fastest]))
        is_long = segments.count >= _FEWEST_AT_CAP
        is_flat = is_long & (abs(gain) < 3 * segments.error + 0.04 * speed / (segments.duration + 1e-100))
        at_top = (
            is_flat & (speed > 0.92 * np.max(speed, where=is_long, initial=0)) & (speed > 8 * segments.velocity_error)
        )
        if not at_top.any() or speed[is_long].min() > 0.9 * speed[at_top].max():
            return None
        return float(np.average(speed[at_top], weights=segments.count[at_top] ** 3.0))

    def prior_cost(self, term: Term, law: Law) -> float:
        if self.choice("axis") in ("x", "each") and not any(each.component.switched for each in law):
            return math.inf
        return self.cost + {"whole": 0.1, "each": 0.2}.get(self.choice("axis"), 0.0)

    def name(self, term: Term) -> str:
        return "a cap on the fall" if self.choice("axis") == "down" else "a speed limit"

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        is_driven = any(each.component.switched for each in account.law)
        is_fall = self.choice("axis") == "down" or (self.choice("axis") != "x" and not is_driven)
        return {"max_fall_speed" if is_fall else "top_speed": account.number(term, "speed")}

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        yield f"The {_WORDS[term.choices.get('axis', 'whole')]} is capped at {show(term.parameters['speed'])}."


def fall_cap(clues: Clues) -> Term | None:
    """A cap on the fall, if the body is seen to keep to one."""
    cap = SpeedLimit(axis="down")
    return cap.term(speed=speed) if (speed := cap.plateau(clues)) else None


def running_caps(law: Law) -> list[Term]:
    """The caps that hold back more than a fall."""
    return [term for term in law.of(SpeedLimit) if term.component.choice("axis") != "down"]
