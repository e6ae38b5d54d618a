"""Everything that one simulation starts from."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats, dot, extent_of
from trackfit.physics.law import Law
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, Findings
from trackfit.physics.run import Run
from trackfit.physics.step import Stepping


@dataclass(frozen=True, eq=False)
class Wall:
    """A straight line that a body meets from the side that its normal points to."""

    point: complex
    normal: complex
    restitution: float | None = None
    """None where the body does not rebound or stay on it."""
    meeting: Event | None = None
    """What happens there, where that is neither a bounce nor the end of the flight."""
    span: tuple[float, float] = (-math.inf, math.inf)
    """Its ends, as `along` measures them."""
    depth: float = 0.0
    """A body that is no further beneath it than this is put on it."""
    term: int | None = None
    """The index of the law's term that acts while the body is on it."""

    def height(self, position: Any) -> Any:
        return dot(position - self.point, self.normal)

    def along(self, position: Any) -> Any:
        return dot(position, -1j * self.normal)

    def spans(self, position: complex) -> bool:
        return bool(self.span[0] <= self.along(position) <= self.span[1])


@dataclass(frozen=True)
class Pair:
    """Another body, which this one hits when their centres are `reach` apart."""

    other: str
    reach: float
    mass_ratio: float
    """The other's mass over its own."""
    restitution: float


@dataclass(frozen=True)
class Rock:
    """The flight ends this far from the centre of the law's term at this index."""

    term: int
    radius: float


@dataclass(frozen=True)
class Pause:
    """From this time no force acts, until something sets the body going."""

    t: float
    is_hidden: bool = False


@dataclass(frozen=True)
class TakeUp:
    """The fit's own state, which a body takes if it has strayed from that by more than `tolerance`."""

    t: float
    position: complex
    velocity: complex
    tolerance: float = 0.0
    duration: float = 0.0
    """For how long an error in the velocity would carry it further off."""
    is_stored: bool = False
    """The velocity is the one that the integrator stores, rather than the path's."""


type Cue = Event | Pause | TakeUp
type Prop = Event | Wall | Rock | Pair
"""What a recorded event leaves in a world in which the flight goes otherwise. An event keeps its time."""


@dataclass(frozen=True, eq=False)
class Heading:
    """The way that a body points, which changes evenly between these times."""

    t: Floats
    angle: Floats
    steers: bool = False
    """The velocity turns with it, as a car's does."""
    is_measured: bool = False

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
    rocks: tuple[Rock, ...] = ()
    pairs: tuple[Pair, ...] = ()
    cues: tuple[Cue, ...] = ()
    """What happens at set times, wherever the body is."""
    waits: bool = False
    """No force acts until a cue or another body sets it going."""

    @property
    def needs_heading(self) -> bool:
        return self.law.steered or any(term.component.chosen.get("aim") == "heading" for term in self.law)


@dataclass(frozen=True, eq=False)
class World:
    """Bodies that act on each other, or one alone."""

    actors: tuple[Actor, ...]
    stepping: Stepping
    tick: float
    """The usual length of a step, in seconds."""
    start: float
    end: float
    moments: Floats = field(default_factory=lambda: np.zeros(0))
    """Times at which steps must begin. They are even before, between and after these."""
    paths: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """The measured position of other objects at each time."""
    is_fitted: bool = False
    """Velocities are those of the path rather than those that a game stores, and times may fall between ticks."""
    is_replay: bool = False
    """Terms switch when they did, whatever the state, and the steps are just the fit's."""


@dataclass(frozen=True, eq=False)
class Replayed:
    """What a component may look at in order to tell what the recorded flight met."""

    body: Findings
    law: Law
    run: Run
    others: Mapping[str, Run]

    @property
    def near(self) -> float:
        """How far apart hits on one surface may lie. A game lets a body sink in by a tick's travel."""
        return 0.04 * extent_of(self.run.path)

    def is_crossed(self, wall: Wall) -> bool:
        return bool(wall.height(self.run.path).min() < -self.near)


def event(kind: str, t: float, other: str | None = None, **parameters: float) -> Event:
    return Event(kind, t, {name: Measured(float(value)) for name, value in parameters.items()}, other)


def values_of(parameters: Mapping[str, Measured]) -> dict[str, float]:
    return {name: number.value for name, number in parameters.items()}
