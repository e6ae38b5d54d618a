"""Bounded least squares on a linearised fit."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from trackfit.motion.arrays import Floats


class Linearisation:
    """Residuals as `residuals + changes @ slopes`. `prior` is the weight that holds each change near zero."""

    def __init__(self, residuals: Floats, slopes: Floats, room: Floats, prior: Floats | None = None):
        self.residuals, self.slopes = residuals, slopes
        self.room = np.concatenate([room, np.tile([-np.inf, np.inf], (len(slopes) - len(room), 1))])
        self.prior = np.zeros(len(slopes)) if prior is None else prior

    @cached_property
    def products(self) -> Floats:
        return self.slopes @ self.slopes.T

    @cached_property
    def gradient(self) -> Floats:
        return self.slopes @ self.residuals

    def normal(self, free: Sequence[int]) -> Floats:
        """A faint prior keeps a constant that the data do not touch finite, with a huge error."""
        free = list(free)
        normal = self.products[np.ix_(free, free)]
        normal.flat[:: len(free) + 1] += self.prior[free] + 1e-12 * normal.diagonal() + 1e-7
        return normal

    def best(self, free: Sequence[int], given: Mapping[int, float] = {}, gradient: Floats | None = None) -> Floats:
        """The best changes in the `free` columns, with the `given` ones made and the others left as they are."""
        changes, free = np.zeros(len(self.slopes)), list(free)
        changes[list(given)] = list(given.values())
        while free:
            pull = (self.gradient if gradient is None else gradient)[free] + self.products[free] @ changes
            wanted = -np.linalg.solve(self.normal(free), pull)
            allowed = np.minimum(np.maximum(wanted, self.room[free, 0]), self.room[free, 1])
            if not (is_pinned := allowed != wanted).any():
                changes[free] = wanted
                break
            changes[free] = np.where(is_pinned, allowed, 0.0)
            free = [column for column, pinned in zip(free, is_pinned, strict=True) if not pinned]
        return changes

    def after(self, changes: Floats) -> Floats:
        return self.residuals + changes @ self.slopes
