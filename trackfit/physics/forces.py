"""The force term, and the ones that trackfit knows.

A vector is a complex number, x + 1j * y, so `abs(v)` is its length and `1j * v` is v turned left. Every argument of
`acceleration` may be a number or an array, and they broadcast together.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from trackfit.errors import UsageError

Aim = Literal["fixed", "heading", "velocity"]
AIMS: tuple[Aim, ...] = ("fixed", "heading", "velocity")
DOWN = -math.pi / 2
_TINY = 1e-150


@dataclass(frozen=True)
class Parameter:
    """A constant of a force, whose unit is length ** `length` * seconds ** `time`."""

    name: str
    length: float = 0
    time: float = 0
    guess: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    angle: bool = False
    usual: tuple[float, ...] = ()
    """Values that are preferred where the data agree with them."""
    by_ratio: bool = False
    """Adjusted by factors rather than by steps, so it keeps the sign of its guess."""


FIELD_RADIUS = Parameter("field_radius", length=1)
SPEED_FACTOR = Parameter("speed_factor", guess=1.0, usual=(1.0,))
TURN_LEAD = Parameter("turn_lead", guess=0.5, lower=-1, upper=2)
"""How much of a step's turn is made before its push: games differ in which comes first."""


class Force:
    """One term of a law, per unit mass. Give a parameter a number to fix it, or a (low, high) pair to bound it.

    `inside` says whether it acts only inside the law's fields, `on` lists the (start, end) times at which it acts,
    and `aim` turns it with the body's heading or its direction of travel. A fit finds those that are left out.
    """

    kind: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    edge_parameters: ClassVar[tuple[Parameter, ...]] = ()
    """Constants that the law applies on the force's behalf."""
    resists: ClassVar[bool] = False
    switched: ClassVar[bool] = False
    known: ClassVar[dict[str, type[Force]]] = {}

    def __init_subclass__(cls) -> None:
        cls.kind = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()
        Force.known[cls.kind] = cls

    def __init__(
        self,
        *,
        inside: bool | None = None,
        on: Sequence[tuple[float, float]] | None = None,
        aim: Aim | None = None,
        **settings: float | tuple[float, float],
    ) -> None:
        if aim is not None and aim not in AIMS:
            raise UsageError(f"{self.kind}: aim={aim} is unknown. Choose from: {', '.join(AIMS)}.")
        self.inside, self.on, self.aim = inside, on, aim
        self.declared = {p.name: p for p in self.parameters + self.edge_parameters}
        self.bounds = {name: (p.lower, p.upper) for name, p in self.declared.items()}
        self.fixed: dict[str, float] = {}
        for name, setting in settings.items():
            if name not in self.declared:
                raise UsageError(f"{self.kind} has no parameter '{name}'. It has: {', '.join(self.declared)}.")
            if isinstance(setting, tuple | list):
                if not setting[0] < setting[1]:
                    raise UsageError(f"{self.kind}: the range of {name} must run from low to high, not {setting}.")
                self.bounds[name] = (float(setting[0]), float(setting[1]))
            elif math.isfinite(setting):
                self.fixed[name] = float(setting)
            else:
                raise UsageError(f"{self.kind}: {name} must be a finite number, not {setting}.")

    def acceleration(self, t: Any, position: Any, velocity: Any, *args: Any, **values: Any) -> Any:
        """The acceleration, given each parameter under its name."""
        raise NotImplementedError(f"{type(self).__name__} must define acceleration().")

    def potential(self, position: Any, *args: Any, **values: Any) -> Any:
        """The potential energy, where the force has one."""
        return 0.0

    def guess(self, position: Any, velocity: Any, acceleration: Any) -> dict[str, float]:
        """Values to start a fit from, given rough measurements of the motion."""
        return {p.name: p.guess for p in self.parameters}

    def dimension(self, name: str, values: Mapping[str, float]) -> tuple[float, float]:
        """The powers of length and of time in a parameter's unit."""
        return self.declared[name].length, self.declared[name].time

    def __add__(self, other: Force | Model) -> Model:
        return Model((self,)) + other

    def __repr__(self) -> str:
        """The term as a model expression."""
        words = [f"{name}={value:.12g}" for name, value in self.fixed.items()]
        for name, (low, high) in self.bounds.items():
            if (low, high) != (self.declared[name].lower, self.declared[name].upper):
                words.append(f"{name}={low:.12g}..{high:.12g}")
        words += [f"on={start:.12g}..{end:.12g}" for start, end in self.on or ()]
        words += [f"aim={self.aim}"] * (self.aim is not None)
        words += [f"inside={'yes' if self.inside else 'no'}"] * (self.inside is not None)
        return f"{self.kind}({','.join(words)})" if words else self.kind


@dataclass(frozen=True)
class Model:
    """Forces added together."""

    forces: tuple[Force, ...] = ()

    def __add__(self, other: Force | Model) -> Model:
        return Model(self.forces + (other.forces if isinstance(other, Model) else (other,)))

    def __repr__(self) -> str:
        return "+".join(map(repr, self.forces)) or "none"


def unit_vector(vector: Any) -> Any:
    """The vector's direction, and zero where it has none."""
    return vector * (1 / (abs(vector) + _TINY))


class Gravity(Force):
    """The same acceleration everywhere."""

    parameters = (Parameter("accel", 1, -2), Parameter("direction", guess=DOWN, angle=True, usual=(DOWN,)))

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any, direction: Any) -> Any:
        return accel * np.exp(1j * direction)

    def potential(self, position: Any, accel: Any, direction: Any) -> Any:
        return -accel * (position * np.exp(-1j * direction)).real

    def guess(self, position: Any, velocity: Any, acceleration: Any) -> dict[str, float]:
        mean = complex(np.mean(acceleration))
        return {"accel": abs(mean), "direction": float(np.angle(mean))}


class Central(Force):
    """A pull of strength * r ** exponent towards a centre, out to `field_radius` if it has an edge."""

    parameters = (
        Parameter("strength", 1, -2, guess=1.0, by_ratio=True),
        Parameter("exponent", lower=-6, upper=6, usual=(0, -2, 1, -1, -3, 2, 3, -4)),
        Parameter("centre_x", 1),
        Parameter("centre_y", 1),
    )
    edge_parameters = (FIELD_RADIUS, SPEED_FACTOR)

    def acceleration(
        self, t: Any, position: Any, velocity: Any, strength: Any, exponent: Any, centre_x: Any, centre_y: Any
    ) -> Any:
        inward = (centre_x + 1j * centre_y) - position
        return inward * (strength * (abs(inward) + 1e-30) ** (exponent - 1))

    def potential(self, position: Any, strength: Any, exponent: Any, centre_x: Any, centre_y: Any) -> Any:
        radius = abs(position - (centre_x + 1j * centre_y)) + 1e-30
        return strength * (np.log(radius) if exponent == -1 else radius ** (exponent + 1) / (exponent + 1))

    def dimension(self, name: str, values: Mapping[str, float]) -> tuple[float, float]:
        return (1 - values["exponent"], -2) if name == "strength" else super().dimension(name, values)


class Friction(Force):
    """A constant deceleration against the velocity."""

    parameters = (Parameter("accel", 1, -2),)
    resists = True

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return -accel * unit_vector(velocity)


class LinearDrag(Force):
    """A deceleration in proportion to the speed."""

    parameters = (Parameter("rate", 0, -1),)
    resists = True

    def acceleration(self, t: Any, position: Any, velocity: Any, rate: Any) -> Any:
        return -rate * velocity


class QuadraticDrag(Force):
    """A deceleration in proportion to the square of the speed."""

    parameters = (Parameter("coefficient", -1, 0),)
    resists = True

    def acceleration(self, t: Any, position: Any, velocity: Any, coefficient: Any) -> Any:
        return velocity * (-coefficient * abs(velocity))


class Thrust(Force):
    """An engine: a constant push while it is on, in a direction counted from its aim."""

    parameters = (Parameter("accel", 1, -2), Parameter("direction", angle=True, usual=(0, -DOWN, math.pi, DOWN)))
    edge_parameters = (TURN_LEAD,)
    switched = True

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any, direction: Any) -> Any:
        return accel * np.exp(1j * direction)


class Brake(Force):
    """A constant deceleration against the velocity while it is on."""

    parameters = Friction.parameters
    switched = True

    def acceleration(self, t: Any, position: Any, velocity: Any, accel: Any) -> Any:
        return -accel * unit_vector(velocity)
