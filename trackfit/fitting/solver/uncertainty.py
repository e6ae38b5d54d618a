"""The errors of a fit's constants."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting.solver import errors
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.gauss_newton import Fit, Iterate
from trackfit.fitting.solver.jacobian import defects, stepped
from trackfit.fitting.solver.linear import Linearisation
from trackfit.motion.arrays import Floats
from trackfit.physics.law import Key
from trackfit.thresholds import THRESHOLDS

_FREE_SLACK = 10.0
"""In samples."""


def covariance(fit: Fit, linear: Linearisation, free: Sequence[int]) -> Floats:
    """Of the changes in these columns, under errors with the residuals' spectrum (the sandwich estimator)."""
    inverse = np.linalg.inv(linear.normal(free))
    cosines = (errors.spectrum(linear.slopes[list(free)], len(fit.samples)) * np.sqrt(fit.variances)).reshape(
        len(free), -1
    )
    held = linear.normal(free) - linear.products[np.ix_(free, free)]
    return inverse @ (cosines @ cosines.T + held * fit.slow_variance) @ inverse


def own_covariance(fit: Fit) -> Floats:
    count = len(fit.iterate.linear.slopes)
    return covariance(fit, fit.iterate.linear, list(range(count))) if count else np.zeros((0, 0))


def covariance_with_free_switches(fit: Fit) -> Floats:
    """A fit holds its switches back, which would hide that a brief push shows only as its size times its length."""
    iterate = fit.iterate
    if not any(fit.law[index].component.switched for index in iterate.switches.term):
        return own_covariance(fit)
    loose = Iterate(replace(fit.problem, switch_slack=_FREE_SLACK), iterate.at, iterate.constants.keys)
    linear = loose.through_lens(fit.lens).linear
    return covariance(fit, linear, range(len(linear.slopes)))


def spread_from_heading(fit: Fit) -> Floats:
    """The covariance that slow errors in the measured heading give the constants, where a term is aimed by it."""
    problem, iterate, count = fit.problem, fit.iterate, len(fit.iterate.constants)
    grid, at, heading = problem.grid, iterate.at, problem.tick_surroundings.heading
    if fit.samples.heading is None or not any(term.component.switched for term in fit.law):
        return np.zeros((count, count))

    def defects_under(waves: int, size: float) -> Floats:
        pace = np.pi * waves / np.ptp(grid.t)
        askew = replace(problem.tick_surroundings, heading=lambda t: heading(t) + size * np.cos(pace * (t - grid.t[0])))
        return defects(stepped(at.law, problem.stepping, grid, askew, at.z, at.v), grid, at.z, at.v)

    pushes = np.array([*(defects_under(waves, THRESHOLDS.heading_error) for waves in range(1, 5)), defects_under(0, 0)])
    misses = iterate.system.respond(pushes - pushes[-1], 0 * fit.samples.z[None]).residuals
    linear = iterate.linear
    shifts = np.linalg.solve(linear.normal(range(len(linear.slopes))), linear.slopes @ misses.T)[:count]
    return shifts @ shifts.T


def spread_from_pivot(fit: Fit) -> Floats:
    """The covariance that the constants gain if the tracked point of a body that turns is a little off its pivot."""
    samples, linear, count = fit.samples, fit.iterate.linear, len(fit.iterate.constants)
    if samples.heading is None or not (samples.drift and count):
        return np.zeros((count, count))
    wobbles = THRESHOLDS.pivot_error * samples.pixel * np.exp(1j * samples.heading) * np.array([[1], [1j]])
    slopes = fit.iterate.system.respond(np.zeros((1, len(fit.problem.grid), 4)), wobbles).residuals
    shifts = np.linalg.solve(linear.normal(range(len(linear.slopes))), linear.slopes @ slopes.T)
    # As far as the law could not absorb it, an offset would show in the residuals.
    left = slopes - shifts.T @ linear.slopes
    return shifts[:count] @ np.linalg.solve(np.eye(2) + left @ left.T / fit.slow_variance, shifts[:count].T)


def unmeasured(constants: Constants, spread: Floats, loosest: float) -> list[tuple[Key, float]]:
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
        if error > loosest and not parameter.nuisance:
            found.append((key, error))
    return found
