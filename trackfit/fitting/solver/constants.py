"""The constants that a fit adjusts, in coordinates in which a change of 1 is a large one."""

import math
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats
from trackfit.motion.samples import Samples
from trackfit.physics.law import Key, Law

NUDGE = 1e-6
_LONGEST_SCALE = 60
"""In samples. A finite difference must show within a single step, however long the track."""


class Constants:
    def __init__(self, law: Law, keys: list[Key], samples: Samples):
        self.law, self.keys = law, keys
        self.parameters = [law[index].component.declared[name] for index, name in keys]
        self.values = [law.value(key) for key in keys]
        duration = samples.step * min(len(samples), _LONGEST_SCALE)
        self.sizes = []
        for (index, name), value, parameter in zip(keys, self.values, self.parameters, strict=True):
            length, time = law[index].component.dimension(name, law[index].values)
            natural = 1.0 if parameter.by_ratio and value else samples.extent**length * duration**time
            self.sizes.append(natural if parameter.coordinate or parameter.angle else max(natural, abs(value)))

    def __len__(self) -> int:
        return len(self.keys)

    def value(self, column: int, change: Any) -> Any:
        """Of one constant, after this change in its coordinate."""
        value, size, parameter = self.values[column], self.sizes[column], self.parameters[column]
        if parameter.by_ratio and value:
            return value * np.exp(np.minimum(np.maximum(change, -30), 30))
        return np.sqrt(np.maximum(value**2 + change * size**2, 0)) if parameter.squared else value + change * size

    def change_to(self, column: int, target: float) -> float:
        """The change that gives one constant this value, which is infinite if it cannot have it."""
        value, size, parameter = self.values[column], self.sizes[column], self.parameters[column]
        if parameter.by_ratio and value:
            return math.log(target / value) if target / value > 0 else -math.inf
        return (target * abs(target) - value**2) / size**2 if parameter.squared else (target - value) / size

    def room(self) -> Floats:
        """(constants, 2): the lowest and the highest change that the bounds allow."""
        bounds = (self.law[index].component.bounds[name] for index, name in self.keys)
        return np.array([sorted(self.change_to(at, end) for end in ends) for at, ends in enumerate(bounds)]).reshape(
            -1, 2
        )

    def nudged(self, stack: Floats) -> dict[Key, Any]:
        """Each constant as a column of values, which is nudged where its own row of `stack` is 1."""
        return {key: self.value(column, NUDGE * stack[column]) for column, key in enumerate(self.keys)}

    def moved(self, changes: Floats) -> Law:
        updates: dict[int, dict[str, float]] = {}
        for column, ((index, name), change) in enumerate(zip(self.keys, changes.tolist(), strict=False)):
            if change:
                low, high = self.law[index].component.bounds[name]
                updates.setdefault(index, {})[name] = min(max(float(self.value(column, change)), low), high)
        terms = (term.with_values(**updates[i]) if i in updates else term for i, term in enumerate(self.law))
        return Law(tuple(terms), self.law.steered)
