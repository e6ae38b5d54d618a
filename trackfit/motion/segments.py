"""The mean velocity and acceleration of each segment, and the values round which such numbers gather."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats
from trackfit.motion.polynomials import integrate_twice
from trackfit.motion.samples import Samples


class Segments:
    """One number of each kind for each segment of the samples."""

    def __init__(self, samples: Samples):
        self.samples, self.windows = samples, (windows := samples.windows)
        _, line, self._bend = windows.basis(2)
        self.count, self.duration = windows.count, samples.t[windows.last] - samples.t[windows.first]
        noise = np.sqrt(windows.mean(samples.errors**2))
        slope, self._curvature = windows.mean(line[1]), windows.mean(self._bend[2])
        self.position = windows.mean(samples.z)
        self.velocity, self.velocity_error = windows.sum(samples.z * line[0]) * slope, noise * slope
        self.acceleration = windows.sum(samples.z * self._bend[0]) * self._curvature
        self.error = np.where(windows.count > 2, noise * self._curvature, 1e100)
        """Of the acceleration."""

    def __len__(self) -> int:
        return len(self.count)

    def mean(self, acceleration: NDArray[Any]) -> NDArray[Any]:
        """What each segment would measure of this acceleration at each sample: its weak form."""
        return self.windows.sum(integrate_twice(self.samples.t, acceleration) * self._bend[0]) * self._curvature


def clusters(values: NDArray[Any], errors: Floats, weights: NDArray[Any], share: float, most: int) -> list[Any]:
    """The values other than zero round which the most weight gathers, the heaviest first.

    Values are alike if they differ by no more than their errors, or than this share of their size.
    """
    weights = weights * np.clip((abs(values) / (4 * errors)) ** 2 - 0.5, 0, 1)
    order = np.argsort(-weights)[:80]
    values, errors, weights = values[order], errors[order], weights[order]
    slack = np.hypot(2.5 * errors, share * abs(values))
    alike = abs(values - values[:, None]) < slack
    found: list[Any] = []
    while len(found) < most and weights.any():
        members = alike[np.argmax(alike @ weights * (weights > 0))] & (weights > 0)
        found.append(centre := np.average(values[members], weights=(weights / slack**2)[members]))
        weights = weights * ~members * (abs(values - centre) > slack)
    return found
