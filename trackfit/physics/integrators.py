"""One stepping function for each way in which a game advances by a tick."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from trackfit.errors import UsageError

type Acceleration = Callable[[Any, Any, Any], Any]
"""Of time, position and velocity."""


def _explicit_euler(acceleration: Acceleration, t: Any, position: Any, velocity: Any, h: Any) -> tuple[Any, Any]:
    return velocity * h, acceleration(t, position, velocity) * h


def _semi_implicit_euler(acceleration: Acceleration, t: Any, position: Any, velocity: Any, h: Any) -> tuple[Any, Any]:
    gained = acceleration(t, position, velocity) * h
    return (velocity + gained) * h, gained


def _average_velocity(acceleration: Acceleration, t: Any, position: Any, velocity: Any, h: Any) -> tuple[Any, Any]:
    gained = acceleration(t, position, velocity) * h
    return (velocity + 0.5 * gained) * h, gained


def _runge_kutta(acceleration: Acceleration, t: Any, position: Any, velocity: Any, h: Any) -> tuple[Any, Any]:
    half = h / 2
    a1 = acceleration(t, position, velocity)
    v2 = velocity + a1 * half
    a2 = acceleration(t + half, position + velocity * half, v2)
    v3 = velocity + a2 * half
    a3 = acceleration(t + half, position + v2 * half, v3)
    a4 = acceleration(t + h, position + v3 * h, velocity + a3 * h)
    middle = a2 + a3
    return (velocity + (a1 + middle) * (h / 6)) * h, (a1 + 2 * middle + a4) * (h / 6)


@dataclass(frozen=True)
class Integrator:
    name: str
    step: Callable[[Acceleration, Any, Any, Any, Any], tuple[Any, Any]]
    """The change of position and of velocity over a step of length h."""
    lead: float
    """The path's true velocity is the stored one plus this many ticks' worth of acceleration."""


SEMI_IMPLICIT = Integrator("semi_implicit_euler", _semi_implicit_euler, 0.5)
CONTINUOUS = Integrator("continuous", _runge_kutta, 0.0)
EXPLICIT = Integrator("explicit_euler", _explicit_euler, -0.5)
AVERAGE_VELOCITY = Integrator("average_velocity", _average_velocity, 0.0)
INTEGRATORS = (SEMI_IMPLICIT, CONTINUOUS, AVERAGE_VELOCITY, EXPLICIT)


def integrator_named(name: str) -> Integrator:
    for integrator in INTEGRATORS:
        if integrator.name == name.strip().lower().replace("-", "_"):
            return integrator
    raise UsageError(f"Unknown integrator '{name}'. Choose from: {', '.join(i.name for i in INTEGRATORS)}.")
