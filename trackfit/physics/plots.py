"""How a component draws itself: plain records of marks and plots, which the report turns into pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from trackfit.motion.arrays import Floats, Mask, Vectors
from trackfit.physics.digits import Units
from trackfit.physics.law import Law
from trackfit.physics.records import Findings, FittedTerm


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


@dataclass(frozen=True)
class Mode:
    """Times to shade, such as those at which a key is held."""

    label: str
    intervals: tuple[tuple[float, float], ...]
    axis: int | None = None
    """0 or 1 if it acts only on x or only on y."""


@dataclass(frozen=True, eq=False)
class Trace:
    """What a component may look at in order to draw itself. Arrays have a row for each row of the track."""

    name: str
    """As a figure can show it."""
    place: int
    """Among the result's objects."""
    body: Findings
    law: Law
    rivals: tuple[FittedTerm, ...]
    units: Units
    t: Floats
    is_fitted: Mask
    is_resting: Mask
    position: Vectors
    velocity: Vectors
    fitted_position: Vectors
    fitted_velocity: Vectors
    radius: Floats
    pull: Floats
    other: Callable[[str], Trace | None]

    def place_at(self, t: Any) -> Any:
        return np.interp(t, self.t, self.position)


@dataclass(frozen=True, eq=False)
class Series:
    x: Any
    y: Any
    label: str = ""
    style: Literal["dots", "bars", "law", "rival", "sum"] = "dots"
    """Measurements, their error bars, the fitted law, a line to compare that with, or a line that is none of those."""
    number: int = 0
    """Tells apart those of one style. Dots with a number take the colour of that object, counted from 1."""


@dataclass(frozen=True, eq=False)
class Plot:
    name: str
    """Of its file."""
    title: str
    x_label: str | None
    """None for the track's time, which is then marked with the events."""
    y_label: str
    caption: str
    series: Sequence[Series] = ()
    measured: tuple[Floats, Floats] | None = None
    """A point for each row, which the page's player follows."""
    fitted: tuple[Floats, Floats] | None = None
    """The law's point for each row. Without it, `measured` is only followed and not drawn."""
    rules: Sequence[tuple[float, str]] = ()
    """Upright lines."""
    in_range: Sequence[Any] = ()
    """The values that set the y axis, if not all do."""
    counts: bool = False
    """Whether x takes only whole numbers."""


def near(values: Floats, main: Floats) -> Floats:
    """The values that would no more than double the range of the main ones."""
    main = main[np.isfinite(main)]
    return values[abs(values - (main.min() + main.max()) / 2) <= 1.5 * np.ptp(main)] if len(main) else values


def fields_of(law: Law, rocks: dict[int, float]) -> tuple[Field, ...]:
    """`rocks` are radii, under the indices of their terms."""
    return tuple(Field((z.real, z.imag), law[index].edge, rocks.get(index)) for index, z in law.centres.items())
