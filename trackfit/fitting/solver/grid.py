"""The moments between which a law is stepped."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats, Indices, Mask
from trackfit.motion.samples import Samples

_MOST_STEPS_IN_A_GAP = 400


@dataclass(frozen=True, eq=False)
class Grid:
    """One node for each step. Samples lie on nodes."""

    t: Floats
    span: Floats
    """From each node to the next, or one usual step where it ends a piece."""
    linked: Mask
    """Whether each node leads to the next, rather than ending a piece."""
    of_sample: Indices
    step: float

    @staticmethod
    def of(samples: Samples, step: float = 0.0) -> Grid:
        step, linked = step or samples.tick or samples.step, np.diff(samples.piece) == 0
        steps = np.where(linked, np.clip(np.rint(np.diff(samples.t) / step), 1, _MOST_STEPS_IN_A_GAP), 1).astype(
            np.intp
        )
        of_sample = np.concatenate([[0], np.cumsum(steps)])
        t, linked = (
            np.interp(np.arange(of_sample[-1] + 1), of_sample, samples.t),
            np.append(np.repeat(linked, steps), False),
        )
        return Grid(t, np.where(linked, np.diff(t, append=0), step), linked, of_sample, step)

    def __len__(self) -> int:
        return len(self.t)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values at the samples, interpolated to every node."""
        return values if len(values) == len(self.t) else np.interp(self.t, self.t[self.of_sample], values)
