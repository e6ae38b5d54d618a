"""The few operations that the components' physics needs beyond arithmetic. Each takes numbers or arrays."""

from typing import Any

import numpy as np

from trackfit.motion.arrays import dot, unit

__all__ = ["dot", "dry_friction", "larger", "turned", "unit"]


def larger(a: Any, b: Any) -> Any:
    return (a + b + abs(a - b)) / 2


def turned(angle: Any) -> Any:
    """The unit vector at this angle."""
    return np.exp(1j * angle)


def dry_friction(size: Any, velocity: Any, applied: Any, step: float) -> Any:
    """An acceleration of this size against the velocity, or just enough to stop the body within the step."""
    stopping = velocity / step + applied
    can_hold = abs(applied) < size
    holds = can_hold * (abs(stopping) < size)
    # Where the body turns round within a step, the friction of that step acts partly each way.
    turning = abs(applied - size * unit(velocity)) * step / 2 * (1 - can_hold)
    sliding = size * velocity / (larger(abs(velocity), turning) + 1e-150)
    return -stopping * holds - sliding * (1 - holds)
