"""The record of one simulated flight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trackfit.motion.arrays import Floats, Mask, Vectors, extent_of, vectors
from trackfit.physics.measured import Measured
from trackfit.physics.plots import Field, Mark
from trackfit.physics.records import Event

DIVERGES = "diverge"
"""The kind of the event that ends a run whose numbers blow up."""


@dataclass(frozen=True)
class Happening:
    """An event as a run met it: where the body was, and its velocity before and after."""

    event: Event
    place: complex
    before: complex
    after: complex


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
    happenings: tuple[Happening, ...] = ()
    fields: tuple[Field, ...] = ()
    marks: tuple[Mark, ...] = ()
    taken_up: tuple[float, ...] = ()
    """The times at which a replay had strayed, and went on from the fitted state."""

    @cached_property
    def path(self) -> Vectors:
        return vectors(self.position)

    @property
    def leaps(self) -> Mask:
        """For each step, whether the body is put somewhere else rather than travelling there."""
        return is_leap(self.t, self.path, abs(vectors(self.velocity)))

    def place_at(self, t: float) -> complex:
        met = (each.place for each in self.happenings if each.event.t == t)
        return next(met, complex(np.interp(t, self.t, self.path)))

    @property
    def events(self) -> tuple[Event, ...]:
        """Each with its place as `x` and `y`, and the `speed` at which the body arrives there or else sets off."""
        return tuple(map(_located, self.happenings))


def _located(each: Happening) -> Event:
    found = {"x": each.place.real, "y": each.place.imag, "speed": abs(each.before or each.after)}
    parameters = {**each.event.parameters, **{name: Measured(value) for name, value in found.items()}}
    return Event(each.event.kind, each.event.t, parameters, each.event.other)


def is_leap(t: Floats, path: Vectors, speed: Floats) -> Mask:
    """For each step, whether it is far longer than the speeds at its ends allow."""
    allowed = 3 * np.fmax(speed[1:], speed[:-1]) * np.diff(t) + 0.03 * extent_of(path[np.isfinite(path)])
    return abs(np.diff(path)) > allowed
