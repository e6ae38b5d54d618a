"""A law's constants as three common game engines name and apply them.

On each tick of length h, with gravity g and damping c, they change the velocity so:

    Box2D 2.4 (b2Island::Solve)                  v = (v + g h) / (1 + c h)
    Godot 4 (GodotBody2D::integrate_forces)      v = v (1 - c h) + g h
    pymunk (Chipmunk's cpBodyUpdateVelocity)     v = v c^h + g h
"""

import math
from dataclasses import dataclass

from trackfit.physics.measured import Measured

BOX2D, GODOT, PYMUNK = "Box2D 2.4", "Godot 4", "pymunk"


@dataclass(frozen=True)
class Setting:
    engine: str
    name: str
    value: Measured


@dataclass(frozen=True)
class EngineTick:
    """One tick of an engine that moves a body just as the fitted law does."""

    seconds: float
    kept: float = 1.0
    """The share of its velocity that the body keeps."""
    push: float = 1.0
    """The velocity that a steady acceleration adds, over what it would add with no damping."""

    @staticmethod
    def under(rate: float, seconds: float, is_exact: bool) -> EngineTick:
        """For a drag of `rate` times the velocity, which was fitted to exact motion or else to ticks this long."""
        if not (is_exact and rate):
            return EngineTick(seconds, 1 - rate * seconds)
        return EngineTick(seconds, math.exp(-rate * seconds), -math.expm1(-rate * seconds) / (rate * seconds))


def scaled(number: Measured, factor: float) -> Measured:
    return Measured(number.value * factor, number.error * abs(factor), number.unit)
