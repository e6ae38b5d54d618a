"""The change of velocity from one piece of a flight to the next."""

from dataclasses import dataclass

import numpy as np

from trackfit.fitting.solver import Fit
from trackfit.fitting.states import State, States, measured
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import Vectors, dot

_LONGEST_BREAK = 0.25
"""In seconds, or four samples if that is more. What happened in a longer one was not seen."""


@dataclass(frozen=True, eq=False)
class Jump:
    """Velocities hold the best value first, and then random draws of it."""

    t: float
    place: complex
    before: Vectors
    after: Vectors
    acceleration: complex = 0j

    @property
    def change(self) -> Vectors:
        return self.after - self.before

    @property
    def is_dull(self) -> bool:
        """It loses speed, and hardly rebounds."""
        normal = unit_vector(self.change[0])
        before, after = self.before[0], self.after[0]
        return bool(abs(after) < 0.95 * abs(before) and dot(after, normal) < -0.5 * dot(before, normal))

    @property
    def is_boost(self) -> bool:
        """It changes the speed, and not the direction."""
        return bool(dot(unit_vector(self.before[0]), unit_vector(self.after[0])) > 0.98)

    @property
    def is_real(self) -> bool:
        size = measured(abs(self.change))
        return size.value > 5 * size.error + 0.02 * abs(self.before[0])


def meeting(early: State, late: State, slack: float) -> Jump:
    """Where the two paths come closest, carried on across the break between them."""
    t = np.full(len(early.z), (early.t + late.t) / 2)
    for _ in range(3):
        change = late.velocity(t) - early.velocity(t)
        t = t - dot(late.position(t) - early.position(t), unit_vector(change)) / (abs(change) + 1e-300)
        t = np.clip(t, early.t - slack, late.t + slack)
    return Jump(float(t[0]), complex(early.position(t)[0]), early.velocity(t), late.velocity(t), early.a)


def jumps_between(states: States) -> list[Jump | None]:
    """One for each break between pieces, or None where the break is too long to see across."""
    step = states.fit.flight.step
    if len(states.fit.flight.bounds[0]) < 2:
        return []
    return [
        meeting(early, late, step) if late.t - early.t < max(_LONGEST_BREAK, 4.5 * step) else None
        for early, late in zip(states.ends[:-1], states.starts[1:], strict=True)
    ]


def doubtful_breaks(fit: Fit) -> tuple[list[int], list[int]]:
    """Breaks across which the motion seems simply to go on, and those at which a sharp turn may pass for a jump."""
    if len(fit.flight.bounds[0]) < 2:
        return [], []
    states = States(fit)
    idle, sharp = [], []
    for i, jump in enumerate(jumps_between(states)):
        early, late = states.ends[i], states.starts[i + 1]
        apart = measured(abs(late.z - early.position(late.t)))
        if jump and not jump.is_real and apart.value < 5 * apart.error + 3 * fit.flight.noise:
            idle.append(i)
        elif jump and abs(jump.change[0]) < 1.5 * max(abs(early.a), abs(late.a)) * (late.t - early.t):
            sharp.append(i)
    return idle, sharp
