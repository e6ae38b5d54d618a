"""Terms and events as a result stores them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from trackfit.physics.measured import Measured


@dataclass(frozen=True)
class StoredSchedule:
    """A `Schedule` in plain numbers. Each level is a list of [x, y] pairs."""

    times: tuple[float, ...]
    levels: tuple[tuple[tuple[float, float], ...], ...]


@dataclass(frozen=True)
class FittedTerm:
    """One force or constraint of a fitted law."""

    kind: str
    parameters: Mapping[str, Measured]
    per_tick: Mapping[str, Measured] = field(default_factory=dict)
    """The constants that involve time, with the tick as its unit. Empty where ticks do not apply."""
    fixed: tuple[str, ...] = ()
    """Parameters that the user fixed."""
    inside: tuple[int, ...] = ()
    """Where it acts only inside fields: the indices of their terms."""
    intervals: tuple[tuple[float, float], ...] | None = None
    """When it is on, for a control or a constraint that does not always act."""
    aim: str | None = None
    """What an engine's `direction` is counted from: the x axis, the track's angle, or the direction of travel."""
    other: str | None = None
    """The other object that it involves."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Its settings that are words, such as the axis that it acts on."""
    schedule: StoredSchedule | None = None
    """Its switches just as they were fitted, for a replay."""


@dataclass(frozen=True)
class Event:
    """Something that happens at one moment. A parameter that the data do not give is left out."""

    kind: str
    t: float
    parameters: Mapping[str, Measured] = field(default_factory=dict)
    other: str | None = None
    """The other object of a collision."""


class Findings(Protocol):
    """What a component may read of a result's object, to word and draw itself."""

    @property
    def verdict(self) -> str: ...
    @property
    def terms(self) -> tuple[FittedTerm, ...]: ...
    @property
    def events(self) -> tuple[Event, ...]: ...
    @property
    def quantities(self) -> Mapping[str, Measured]: ...
