"""The one step by which the fitter and the simulator both advance a body."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from trackfit.physics.component import Constraint, Moment, Surroundings
from trackfit.physics.integrators import CONTINUOUS, Integrator
from trackfit.physics.law import Key, Law


@dataclass(frozen=True)
class Stepping:
    """A way of advancing from one moment to the next: so many ticks of an integrator."""

    integrator: Integrator
    ticks: int = 1

    @property
    def lead(self) -> float:
        """The path's true velocity is the stored one plus this many whole steps' worth of acceleration."""
        return self.integrator.lead / self.ticks


class Dynamics:
    """A law with the level of each of its terms settled. `overrides` stand in for some of its constants."""

    def __init__(
        self, law: Law, levels: Sequence[Any], surroundings: Surroundings, overrides: Mapping[Key, Any] | None = None
    ):
        self.surroundings = surroundings
        self.forward: complex | None = 1.0 if law.steered else None
        self.parts = []
        for index, term in enumerate(law):
            values = term.arguments | {name: value for (at, name), value in (overrides or {}).items() if at == index}
            level = levels[index] * sum(levels[field] for field in term.inside) if term.inside else levels[index]
            self.parts.append((term.component, level, values))
        self.parts.sort(key=lambda part: part[0].stage)
        self.constraints = [(own, level, values) for own, level, values in self.parts if isinstance(own, Constraint)]

    def acceleration(self, t: Any, position: Any, velocity: Any, is_tick: bool = False) -> Any:
        moment = Moment(t, position, velocity, 0 * position, self.forward, self.surroundings, is_tick)
        for component, level, values in self.parts:
            moment.applied = moment.applied + component.effect(moment, level, **values)
        return moment.applied

    def constrained(self, position: Any, velocity: Any, drift: Any = 0.0, with_caps: bool = True) -> tuple[Any, Any]:
        """The state that the constraints allow.

        A cap, which limits only the velocity, takes what it removes off `drift` seconds of travel too.
        """
        for constraint, level, values in self.constraints:
            allowed_position, allowed_velocity = constraint.project(position, velocity, **values)
            holds = level > 0.999
            if allowed_position is position:
                if not with_caps:
                    continue
                allowed_position = position + (allowed_velocity - velocity) * drift
            position = position + holds * (allowed_position - position)
            velocity = velocity + holds * (allowed_velocity - velocity)
        return position, velocity

    def step(self, stepping: Stepping, t: Any, position: Any, velocity: Any, span: Any) -> tuple[Any, Any]:
        """The position and the stored velocity after `span` seconds."""
        tick, integrator = span / stepping.ticks, stepping.integrator
        # Capping the speed before the tick too would hide from a fit that a key let go slows the body.
        position, velocity = self.constrained(position, velocity, with_caps=False)
        acceleration = partial(self.acceleration, is_tick=integrator is not CONTINUOUS)
        for count in range(stepping.ticks):
            moved, gained = integrator.step(acceleration, t + count * tick, position, velocity, tick)
            position, velocity = self.constrained(position + moved, velocity + gained, (0.5 + integrator.lead) * tick)
        return position, velocity
