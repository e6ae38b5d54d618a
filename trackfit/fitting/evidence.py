"""What the misses of a fit say: whether its law explains the flight, and by how much it beats another."""

from __future__ import annotations

import numpy as np

from trackfit.fitting.solver import Fit
from trackfit.physics.forces import Gravity

CLEAR_LEAD = 10.0
"""In chi-squared. A rival that loses by less cannot be ruled out."""
_COST_OF_CONSTANT = 12.0
_COST_OF_UNUSUAL_VALUE = 9.0
_COST_OF_SWITCH = 7.0
_SMALLEST_EFFECT = 0.04
"""In pixels. A term must bend the path by this much, since trackers and integrators are no truer."""
_UNSEEN_MISS = 0.5
"""In pixels. A law that misses by less describes the motion, however fine the noise."""


def scatter(fit: Fit) -> float:
    """The variance of the misses in units of the noise. With few points to spare it leans on the noise itself."""
    return (fit.chi2 + 1) / (max(fit.freedom, 0) + 1)


def variance_scale(fit: Fit) -> float:
    """What turns the fit's covariance into an honest one."""
    few_points = 1 + 2.5 / max(fit.freedom, 1)
    return scatter(fit) * fit.inflation * few_points


def _unit(fit: Fit) -> float:
    """The change in chi-squared that counts as one."""
    flight = fit.flight
    return variance_scale(fit) + len(flight) * (_SMALLEST_EFFECT * flight.pixel / flight.noise) ** 2 / _COST_OF_CONSTANT


def cost(fit: Fit) -> float:
    """The price of a law's complexity."""
    declared = [fit.law[place].force.declared[name] for place, name in fit.keys]
    constants = sum(_COST_OF_UNUSUAL_VALUE if p.usual else _COST_OF_CONSTANT for p in declared)
    # Slowing along a straight line is likelier to be friction than a pull that happens to point backwards.
    sideways = sum(isinstance(a.force, Gravity) and abs(np.sin(a.values["direction"]) + 1) > 0.01 for a in fit.law)
    return constants + _COST_OF_SWITCH * fit.switch_count + 1.0 * sideways + 0.01 * len(fit.law.actions)


def lead(fit: Fit, other: Fit) -> float:
    """By how much `fit` beats `other`, after the cost of their constants."""
    return closeness(fit, other) - cost(fit) + cost(other)


def closeness(fit: Fit, other: Fit) -> float:
    """By how much `fit` comes closer to the data than `other`."""
    return (other.chi2 - fit.chi2) / _unit(min(fit, other, key=lambda f: f.chi2))


def out_of_reach(fit: Fit) -> float:
    """A chi-squared above which no law is a rival to this one."""
    return 1.3 * fit.chi2 + 150 * _unit(fit)


def at_noise(fit: Fit) -> bool:
    """Nothing is left that another law could explain."""
    floor = (_SMALLEST_EFFECT * fit.flight.pixel / fit.flight.noise) ** 2
    return scatter(fit) < floor or (scatter(fit) < 2.5 and fit.inflation < 4)


def tolerance(fit: Fit) -> float:
    """The largest usual miss, in units of the noise, of a law that explains the flight."""
    flight = fit.flight
    return max(2.5, min(_UNSEEN_MISS * flight.pixel, 0.003 * flight.extent) / flight.noise / np.sqrt(flight.axes))


def explains(fit: Fit) -> bool:
    return bool(scatter(fit) < tolerance(fit) ** 2)


def resembles(fit: Fit) -> bool:
    """The law has the motion's shape, if not its every detail."""
    return explains(fit) or bool(np.sqrt(scatter(fit) * fit.flight.axes) * fit.flight.noise < 0.01 * fit.flight.extent)
