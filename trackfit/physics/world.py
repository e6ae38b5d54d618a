"""Everything that one simulation starts from."""

import cmath
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trackfit.physics.events import Event, Measured
from trackfit.physics.integrators import Integrator
from trackfit.physics.kinematics import dot
from trackfit.physics.law import Law
from trackfit.physics.run import Field
from trackfit.tracks.record import Floats


def vectors(pairs: Floats) -> Any:
    """Rows of (x, y) as complex numbers."""
    return pairs @ np.array([1, 1j])


@dataclass(frozen=True)
class Wall:
    """A straight surface without ends. It is solid when met from the side that its normal points to."""

    point: complex
    normal: complex
    restitution: float | None
    """None where a hit ends the flight."""

    def height(self, position: Any) -> Any:
        return self.component(position - self.point)

    def component(self, vector: Any) -> Any:
        """Along the normal."""
        return dot(vector, self.normal)


@dataclass(frozen=True, eq=False)
class Heading:
    """The way that a body points, which changes evenly between these times."""

    t: Floats
    angle: Floats
    steers: bool = False
    """The velocity turns with it, as a car's does."""

    def at(self, t: float) -> float:
        return float(np.interp(t, self.t, self.angle))


@dataclass(frozen=True, eq=False)
class Actor:
    """A body, and what is in store for it."""

    name: str
    law: Law
    position: complex
    velocity: complex
    heading: Heading | None = None
    walls: tuple[Wall, ...] = ()
    rocks: Mapping[int, float] = field(default_factory=dict)
    """The radius at which the flight ends, by the place of a central term."""
    cues: tuple[Event, ...] = ()
    """Events that happen at their times, wherever the body is. A `restart` gives it a whole new state."""
    waits: bool = False
    """No force acts until a cue or a collision sets it going."""

    def scenery(self) -> dict[str, Any]:
        """The `fields` and `walls` of its run, for drawing."""
        fields = (
            Field((action.centre.real, action.centre.imag), action.values.get("field_radius"), self.rocks.get(place))
            for place, action in enumerate(self.law)
            if action.is_central
        )
        walls = ((wall.point.real, wall.point.imag, cmath.phase(wall.normal)) for wall in self.walls)
        return {"fields": tuple(fields), "walls": tuple(walls)}


@dataclass(frozen=True)
class Pair:
    """Two actors, by their places, that collide when their centres are `reach` apart."""

    first: int
    second: int
    reach: float
    mass_ratio: float
    """The second's mass over the first's."""
    restitution: float


@dataclass(frozen=True, eq=False)
class World:
    actors: tuple[Actor, ...]
    integrator: Integrator
    tick: float
    """In seconds."""
    start: float
    end: float
    pairs: tuple[Pair, ...] = ()
    is_fitted: bool = False
    """Velocities are those of the path rather than those that a game stores, and times may fall between ticks."""


def event(kind: str, t: float, other: str | None = None, **parameters: float) -> Event:
    return Event(kind, t, {name: Measured(float(value)) for name, value in parameters.items()}, other)


def values_of(parameters: Mapping[str, Measured]) -> dict[str, float]:
    return {name: number.value for name, number in parameters.items()}
