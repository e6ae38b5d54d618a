"""The record of one simulated flight."""

from dataclasses import dataclass

from trackfit.physics.records import Event
from trackfit.tracks.record import Floats


@dataclass(frozen=True)
class Field:
    """Where a central force sits, for drawing."""

    centre: tuple[float, float]
    radius: float | None = None
    rock: float | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """One body under one law and one integrator. Energies are per unit mass."""

    name: str
    law: str
    t: Floats
    position: Floats
    velocity: Floats
    potential: Floats
    angle: Floats | None = None
    events: tuple[Event, ...] = ()
    fields: tuple[Field, ...] = ()
    walls: tuple[tuple[float, float, float], ...] = ()
    """Each as a point (x, y) on it and the angle of its normal."""
