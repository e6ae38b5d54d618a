"""Numbers with their errors and units.

An error is carried through a calculation by draws: an array that holds the best value first, and then random draws.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from trackfit.physics.units import per_tick_text, unit_text
from trackfit.thresholds import THRESHOLDS


@dataclass(frozen=True)
class Measured:
    """A number with one standard deviation. The error is 0 where the number was stated rather than measured."""

    value: float
    error: float = 0.0
    unit: str = ""

    def rules_out(self, value: float) -> bool:
        return self.error > 0 and abs(self.value - value) > THRESHOLDS.sure * self.error


def from_draws(draws: Any, unit: str = "") -> Measured:
    """The best value, with the scatter of the draws about it. A unit of "rad" makes it an angle."""
    off = draws[1:] - draws[0]
    off = (off + np.pi) % (2 * np.pi) - np.pi if unit == "rad" else off
    return Measured(float(draws[0]), float(np.sqrt(off @ off / len(off))), unit)


def pooled(numbers: Sequence[Measured]) -> Measured:
    """The weighted mean, which is less sure where the numbers disagree."""
    values, errors = np.array([(each.value, each.error + 1e-9 * abs(each.value) + 1e-100) for each in numbers]).T
    weights = errors**-2.0
    mean = float(np.average(values, weights=weights))
    disagreement = max(1.0, float(weights @ (values - mean) ** 2) / max(len(values) - 1, 1))
    return Measured(mean, float(np.sqrt(disagreement / weights.sum())), numbers[0].unit)


@dataclass(frozen=True)
class Gauge:
    """Gives numbers their units, and carries the uncertainty of the ruler and of the clock into them."""

    length_unit: str | None
    scale_error: float
    tick: float | None
    time_error: float

    def number(self, value: float, error: float, length: float = 0, time: float = 0) -> Measured:
        error = math.hypot(error, value * length * self.scale_error, value * time * self.time_error)
        return Measured(float(value), float(error), unit_text(self.length_unit, length, time))

    def of(self, draws: Any, length: float = 0, time: float = 0) -> Measured:
        best = from_draws(draws)
        return self.number(best.value, best.error, length, time)

    def speed(self, draws: Any) -> Measured:
        return self.of(draws, 1, -1)

    def acceleration(self, draws: Any) -> Measured:
        return self.of(draws, 1, -2)

    def energy(self, draws: Any) -> Measured:
        return self.of(draws, 2, -2)

    def per_tick(self, value: float, error: float, length: float, time: float) -> Measured:
        """The clock's rate does not enter into these."""
        assert self.tick
        factor = self.tick**-time
        error = math.hypot(error, value * length * self.scale_error)
        return Measured(float(value * factor), float(error * factor), per_tick_text(self.length_unit, length, time))
