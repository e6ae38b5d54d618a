"""Measured numbers, and the moments at which motion changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Measured:
    """A number with one standard deviation. The error is 0 where the number was stated rather than measured."""

    value: float
    error: float = 0.0
    unit: str = ""


@dataclass(frozen=True)
class Event:
    """Something that happens at one moment.

    ==============  ==========================================================================================
    launch          speed, direction
    enter_field     speed_factor (1 is no boost), speed, entry_angle (from the edge's tangent)
    leave_field     speed
    bounce          restitution, normal (the surface's, as an angle), speed (before), energy_lost
    collision       restitution, mass_ratio (the other's mass over this one's), normal; per unit of this body's
                    mass, for the pair: momentum_before, momentum_after, energy_before, energy_after
    impulse         vx, vy just after it; dvx, dvy
    impact          speed; radius where there is a centre
    stop            none
    ==============  ==========================================================================================

    A parameter that the data do not give is left out.
    """

    kind: str
    t: float
    parameters: Mapping[str, Measured] = field(default_factory=dict)
    other: str | None = None
    """The other object of a collision."""
