"""The errors of a fit's constants."""

from collections.abc import Sequence

import numpy as np

from trackfit.fitting.solver import errors
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.gauss_newton import Fit
from trackfit.fitting.solver.linear import Linearisation
from trackfit.motion.arrays import Floats
from trackfit.physics.law import Key
from trackfit.thresholds import THRESHOLDS


def covariance(fit: Fit, linear: Linearisation, free: Sequence[int]) -> Floats:
    """Of the changes in these columns, under errors with the residuals' spectrum (the sandwich estimator)."""
    inverse = np.linalg.inv(linear.normal(free))
    cosines = (errors.spectrum(linear.slopes[free], len(fit.samples)) * np.sqrt(fit.variances)).reshape(len(free), -1)
    held = linear.normal(free) - linear.products[np.ix_(free, free)]
    return inverse @ (cosines @ cosines.T + held * fit.slow_variance) @ inverse


def own_covariance(fit: Fit) -> Floats:
    count = len(fit.iterate.linear.slopes)
    return covariance(fit, fit.iterate.linear, list(range(count))) if count else np.zeros((0, 0))


def unmeasured(constants: Constants, spread: Floats) -> list[tuple[Key, float]]:
    """The constants that the data do not measure, each with its relative error, given their covariance."""
    found = []
    for column, (key, parameter) in enumerate(zip(constants.keys, constants.parameters, strict=True)):
        error, value = float(np.sqrt(abs(spread[column, column]))), constants.values[column]
        if (
            parameter.by_ratio
            and constants.law[key[0]].component.dimension(key[1], constants.law[key[0]].values)[0] % 1
        ):
            continue  # Its unit depends on another constant, so its error is mostly that one's.
        if parameter.coordinate or parameter.angle or (parameter.usual and not parameter.length):
            error /= 2
        elif not parameter.by_ratio:
            error = abs(constants.value(column, error) - value) / (abs(value) + 1e-100)
        if error > THRESHOLDS.loosest_constant:
            found.append((key, error))
    return found
