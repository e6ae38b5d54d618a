"""Numbers with their units, and with the uncertainty of the ruler and of the clock carried into them."""

import math
from dataclasses import dataclass
from typing import Any

from trackfit.fitting.states import measured
from trackfit.physics.events import Measured
from trackfit.physics.units import per_tick_text, unit_text


@dataclass(frozen=True)
class Gauge:
    length_unit: str | None
    scale_error: float
    tick: float | None
    tick_error: float

    def number(self, value: float, error: float, length: float = 0, time: float = 0) -> Measured:
        error = math.hypot(error, value * length * self.scale_error, value * time * self.tick_error)
        return Measured(float(value), float(error), unit_text(self.length_unit, length, time))

    def of(self, draws: Any, length: float = 0, time: float = 0) -> Measured:
        best = measured(draws)
        return self.number(best.value, best.error, length, time)

    def speed(self, draws: Any) -> Measured:
        return self.of(draws, 1, -1)

    def energy(self, draws: Any) -> Measured:
        return self.of(draws, 2, -2)

    def angle(self, draws: Any) -> Measured:
        return measured(draws, "rad", angle=True)

    def per_tick(self, value: float, error: float, length: float, time: float) -> Measured:
        """The clock's rate does not enter into these."""
        assert self.tick
        factor = self.tick**-time
        error = math.hypot(error, value * length * self.scale_error)
        return Measured(float(value * factor), float(error * factor), per_tick_text(self.length_unit, length, time))
