"""Components, laws, the step that applies them, and simulation."""

from trackfit.physics import components
from trackfit.physics.component import Constraint, Force, Model, Parameter
from trackfit.physics.event_rule import EventRule

__all__ = ["Constraint", "EventRule", "Force", "Model", "Parameter", "components"]
