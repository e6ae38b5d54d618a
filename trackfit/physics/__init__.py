"""Force terms, events, integrators, simulation and kinematics."""

from trackfit.physics.forces import (
    Brake,
    Central,
    Force,
    Friction,
    Gravity,
    LinearDrag,
    Model,
    Parameter,
    QuadraticDrag,
    Thrust,
)

__all__ = [
    "Brake",
    "Central",
    "Force",
    "Friction",
    "Gravity",
    "LinearDrag",
    "Model",
    "Parameter",
    "QuadraticDrag",
    "Thrust",
]
