"""What the misses of a fit say: whether its law explains the flight, and by how much it beats another."""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from weakref import WeakKeyDictionary

import numpy as np

from trackfit.fitting.edges import is_round
from trackfit.fitting.flight import Flight
from trackfit.fitting.noise import slow_power
from trackfit.fitting.solver import Fit
from trackfit.physics.forces import Thrust, unit_vector
from trackfit.physics.kinematics import dot
from trackfit.physics.law import Action

CLEAR_LEAD = 10.0
"""In chi-squared. A rival that loses by less cannot be ruled out."""
_COST_OF_CONSTANT = 12.0
_COST_OF_UNUSUAL_VALUE = 9.0
_COST_OF_SWITCH = 7.0
_SMALLEST_EFFECT = 0.04
"""In pixels. A term must bend the path by this much, since trackers and integrators are no truer."""
_USUAL_FLAW = 0.08
"""In pixels: how far a good tracker may drift. A pliant law gets no credit for explaining that."""
_DISTORTION = 0.09
"""Over the number of points to the power 1.5: the share of a short track's extent that a lens could bend it by."""
_NOISE_AT_MOST = 16.0
"""Errors that hang together can leave this many times the variance that shows from one sample to the next."""
_PATTERNED = 4.0
SHORT_ARC = 0.7
"""In radians."""
_UNSEEN_MISS = 0.5
"""In pixels. A law that misses by less describes the motion, however fine the noise."""


def cache_on_fit(measure: Callable[[Fit], float]) -> Callable[[Fit], float]:
    known: WeakKeyDictionary[Fit, float] = WeakKeyDictionary()

    @wraps(measure)
    def cached(fit: Fit) -> float:
        if fit not in known:
            known[fit] = measure(fit)
        return known[fit]

    return cached


def scatter(fit: Fit) -> float:
    """The variance of the misses in units of the noise. With few points to spare it leans on the noise itself."""
    return (fit.chi2 + 1) / (max(fit.freedom, 0) + 1)


def usual_miss(fit: Fit) -> float:
    """Of one coordinate, as a length."""
    return float(np.sqrt(scatter(fit)) * fit.flight.noise)


def variance_scale(fit: Fit) -> float:
    """What turns the fit's covariance into an honest one."""
    few_points = 1 + 2.5 / max(fit.freedom, 1)
    return scatter(fit) * fit.inflation * few_points


def _unit(fit: Fit) -> float:
    """The change in chi-squared that counts as one."""
    flight = fit.flight
    smallest = max(_SMALLEST_EFFECT * flight.pixel, _DISTORTION * flight.extent / len(flight) ** 1.5)
    return variance_scale(fit) + len(flight) * (smallest / flight.noise) ** 2 / _COST_OF_CONSTANT


@cache_on_fit
def cost(fit: Fit) -> float:
    """The price of a law's complexity."""
    declared = [fit.law[place].force.declared[name] for place, name in fit.keys]
    constants = sum(_COST_OF_UNUSUAL_VALUE if p.usual else _COST_OF_CONSTANT for p in declared)
    # Slowing along a straight line is likelier to be friction than a pull that happens to point backwards.
    sideways = sum(action.is_tilted for action in fit.law)
    return constants + _COST_OF_SWITCH * fit.switch_count + sideways + 0.01 * len(fit.law.actions)


@cache_on_fit
def pliancy(fit: Fit) -> float:
    """Some laws can mimic any smooth flaw in a track. They must cut chi-squared by this factor to be believed."""
    law = fit.law
    engines, resistances = law.engine_count, len({a.force.kind for a in law if a.force.resists})
    centres = [action for action in law if action.is_central]
    thrusts = sum(isinstance(action.force, Thrust) for action in law)
    factors = [4 * 1.7**thrusts if engines else 1, 3 ** max(len(centres) - 1, 0), 1.3 ** max(resistances - 1, 0)]
    factors += [1.3 if is_round(fit, law[place]) else 4 for place in law.fields]
    factors += [8 for action in centres if len(centres) == 1 and sweep(fit, action) < SHORT_ARC]
    factors += [2 for action in law if action.roughness or (engines and action.is_tilted)]
    factors += [3 for action in centres if _is_nearly_whole(action)]
    return float(np.prod(factors))


def _is_nearly_whole(action: Action) -> bool:
    """No game has an exponent of -2.003, but a long track's slightest drift can make it seem so."""
    exponent = action.values["exponent"]
    return "exponent" not in action.held and abs(exponent - round(exponent)) < 0.02


def sweep(fit: Fit, action: Action) -> float:
    """The angle that the path covers round a centre. One that passes through the centre covers half a turn."""
    return float(np.ptp(np.unwrap(np.angle(fit.z - action.centre))))


def lead(fit: Fit, other: Fit) -> float:
    """By how much `fit` beats `other`, after the cost of their constants."""
    ours, theirs = standings([fit, other])
    return theirs - ours


def _flaws(flight: Flight) -> float:
    return len(flight) * (_USUAL_FLAW * flight.pixel / flight.noise) ** 2


@cache_on_fit
def room(fit: Fit) -> float:
    """By what factor a more pliant law could cut the misfit: a force can take up only the slow part of the misses."""
    if at_noise(fit):
        return 1.0
    flaws = _flaws(fit.flight)
    gain = (fit.chi2 + flaws) / (float(np.sum(abs(fit.white) ** 2)) * (1 - _slow_share(fit)) + flaws)
    return gain if scatter(fit) < _NOISE_AT_MOST or within_a_pixel(fit) else math.inf


@cache_on_fit
def _slow_share(fit: Fit) -> float:
    count = len(fit.flight)
    blocks = min(count // 3, max(16, count // 25, 4 * len(fit.flight.bounds[0])))
    return slow_power(fit.white, max(blocks, 1)) / (float(np.sum(abs(fit.white) ** 2)) + 1e-300)


def standings(fits: Sequence[Fit]) -> list[float]:
    """Scores on one scale, where lower is better."""
    flaws = _flaws(fits[0].flight)
    misfits = [(fit.chi2 + flaws) * pliancy(fit) for fit in fits]
    closest = fits[int(np.argmin(misfits))]
    unit = _unit(closest) * pliancy(closest)
    return [(misfit - min(misfits)) / unit + cost(fit) for misfit, fit in zip(misfits, fits, strict=True)]


def closeness(fit: Fit, other: Fit) -> float:
    """By how much `fit` comes closer to the data than `other`, whatever their laws."""
    return (other.chi2 - fit.chi2) / _unit(min(fit, other, key=lambda f: f.chi2))


def out_of_reach(fit: Fit) -> float:
    """A chi-squared above which no law is a rival to this one."""
    return 1.3 * fit.chi2 + 150 * _unit(fit)


def at_noise(fit: Fit) -> bool:
    """Nothing is left that another law could explain."""
    floor = (_SMALLEST_EFFECT * fit.flight.pixel / fit.flight.noise) ** 2
    if scatter(fit) < floor or (scatter(fit) < 2.5 and fit.inflation < _PATTERNED):
        return True
    return scatter(fit) < 6 and _slow_share(fit) < 0.3


def is_patterned(fit: Fit) -> bool:
    """The misses swing slowly, as noise would not."""
    return fit.inflation > _PATTERNED and room(fit) > (1.5 if fit.law.engine_count else 2.5)


def tolerance(fit: Fit) -> float:
    """The largest usual miss, in units of the noise, of a law that explains the flight."""
    return max(2.5, _unseen(fit))


def _unseen(fit: Fit) -> float:
    flight = fit.flight
    # Engines come close to any path, so they must come closer.
    pixels = _UNSEEN_MISS / (2 if fit.switch_count > 4 and fit.law.engine_count else 1)
    unseen = min(pixels * flight.pixel, 0.003 * flight.extent) / flight.noise / float(np.sqrt(flight.axes))
    return unseen if _keeps_time(fit) else 0.0


def _keeps_time(fit: Fit) -> bool:
    """An uneven clock excuses misses along the path, but only those of about its own size."""
    if not fit.flight.jitter or fit.rms < _UNSEEN_MISS * fit.flight.pixel:
        return True
    return bool(np.mean(dot(fit.white, unit_vector(fit.flight.motion.velocity)) ** 2) < 9)


def explains(fit: Fit) -> bool:
    return scatter(fit) < tolerance(fit) ** 2


def nearly_explains(fit: Fit) -> bool:
    return scatter(fit) < max(5, 4 * _unseen(fit)) ** 2


def within_a_pixel(fit: Fit) -> bool:
    return scatter(fit) < _unseen(fit) ** 2


def smooth_curve_does_as_well(fit: Fit) -> bool:
    """Whether a polynomial with about as many unknowns comes as close, and so shows no sudden push."""
    flight = fit.flight
    degree = fit.unknowns // flight.axes + 4
    if len(flight.bounds[0]) > 1 or flight.jitter or degree > min(40, len(flight) // 4):
        return False
    curve = np.polynomial.Chebyshev.fit(flight.t, flight.z, degree)
    return bool(np.mean(abs(curve(flight.t) - flight.z) ** 2) < 1.5 * fit.rms**2)


def resembles(fit: Fit) -> bool:
    """The law has the motion's shape, if not its every detail."""
    return explains(fit) or bool(np.sqrt(scatter(fit) * fit.flight.axes) * fit.flight.noise < 0.01 * fit.flight.extent)
