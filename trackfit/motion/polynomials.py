"""Least-squares polynomials through many runs of samples at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats, Indices, Vectors, bounds_of


@dataclass(frozen=True, eq=False)
class Motion:
    """Position, velocity and acceleration at each sample."""

    position: Vectors
    velocity: Vectors
    acceleration: Vectors


class Windows:
    """Runs of samples, each with its own orthonormal polynomials in time (by the Stieltjes recurrence)."""

    def __init__(self, t: Floats, labels: Indices):
        self.first, self.last = bounds_of(labels)
        self.count = self.last - self.first + 1
        self.of_sample = np.repeat(np.arange(len(self.first)), self.count)
        self.offset = t - self.spread(self.mean(t))

    def __len__(self) -> int:
        return len(self.first)

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values, self.first, axis=-1)

    def mean(self, values: NDArray[Any]) -> NDArray[Any]:
        return self.sum(values) / self.count

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """One value for each window, as one for each sample."""
        return values[..., self.of_sample]

    def basis(self, degree: int) -> Iterator[Floats]:
        """(3, samples) for each degree from 0: the polynomial, its slope and its curvature.

        It is zero in a window that is too short for that degree.
        """
        before, now = np.zeros((2, 3, len(self.offset)))
        now[0] = self.spread(self.count**-0.5)
        norm: Any = 0.0
        for order in range(degree):
            yield now
            raised = now * (self.offset - self.spread(self.sum(self.offset * now[0] ** 2))) - norm * before
            raised[1] += now[0]
            raised[2] += 2 * now[1]
            size = np.sqrt(self.sum(raised[0] ** 2))
            before, now = now, raised * self.spread((self.count > order + 1) / (size + 1e-300))
            norm = self.spread(size)
        yield now

    def motion(self, z: Vectors, noise: float, degree: int = 4) -> Motion:
        """Each window's polynomial, with the orders above two shrunk as far as they could be noise."""
        total = np.zeros((3, len(z)), complex)
        for order, polynomial in enumerate(self.basis(degree)):
            size = self.sum((z - total[0]) * polynomial[0])
            if order > 2:
                size *= np.maximum(1 - 12 * noise**2 / (abs(size) ** 2 + 1e-300), 0) * (self.count > 2 * order - 1)
            total += polynomial * self.spread(size)
        return Motion(*total)

    def without_lines(self, values: NDArray[Any]) -> NDArray[Any]:
        """What is left of the values, along their last axis, once each window's straight line is taken out."""
        values = values - self.spread(self.mean(values))
        return values - self.offset * self.spread(self.sum(values * self.offset) / (self.sum(self.offset**2) + 1e-300))


def cubic_between(t: Floats, z: Vectors, velocity: Vectors, at: Any) -> Any:
    """The position at these moments, on the cubic that has this position and velocity at the samples on either side."""
    before = np.clip(np.searchsorted(t, at, side="right") - 1, 0, len(t) - 2)
    span, chord = t[before + 1] - t[before], z[before + 1] - z[before]
    s, early, late = (at - t[before]) / span, velocity[before] * span - chord, velocity[before + 1] * span - chord
    return z[before] + s * chord + s * (1 - s) * ((1 - s) * early - s * late)


def integrate_twice(t: Floats, acceleration: NDArray[Any]) -> NDArray[Any]:
    """A path with this acceleration at each sample, along the last axis."""
    spans = np.diff(t, prepend=t[0], append=t[-1])
    moves = np.cumsum(acceleration * ((spans[1:] + spans[:-1]) / 2), axis=-1) * spans[1:]
    return np.cumsum(moves, axis=-1) - moves
