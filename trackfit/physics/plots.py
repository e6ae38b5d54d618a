"""How a component draws itself: plain records of marks and plots, which the report turns into pictures."""

from dataclasses import dataclass
from typing import Literal

from trackfit.physics.law import Law


@dataclass(frozen=True)
class Field:
    """A fixed centre of force, the edge of its field, and the radius at which a flight ends."""

    centre: tuple[float, float]
    radius: float | None = None
    rock: float | None = None


@dataclass(frozen=True)
class Mark:
    """Something to draw on the trajectory: a point, or a line through several."""

    label: str
    points: tuple[complex, ...]
    style: Literal["point", "solid", "dotted"] = "point"


def fields_of(law: Law, rocks: dict[int, float]) -> tuple[Field, ...]:
    """`rocks` are radii, under the indices of their terms."""
    return tuple(Field((z.real, z.imag), law[index].edge, rocks.get(index)) for index, z in law.centres.items())
