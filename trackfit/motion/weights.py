"""Less weight for the stretches that are tracked less well, so that they do not blur the evidence of the others."""

import math
from dataclasses import replace

import numpy as np

from trackfit.motion.arrays import Floats, dot, middle
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

_LEEWAY = 3.3
"""In standard deviations of the mismatch that noise leaves between two segments."""
_ROUGH = 3.0
"""In the noise's variance."""
_TURN = 0.05
"""In radians a sample."""


def weighted(samples: Samples) -> Samples:
    """With the weights that slips, rough stretches and turns call for."""
    windows, slips = samples.windows, _slips(samples)
    # Of two segments that fail to meet, the shorter is the likelier to be off.
    share = windows.count[1:] / (windows.count[1:] + windows.count[:-1])
    offsets = np.maximum(np.append(slips * share, 0), np.append(0, slips * (1 - share)))
    extra = windows.spread(offsets**2 + _roughness(samples)) + _wobble_in_turns(samples)
    if not extra.any():
        return samples
    weight = (1 + extra / samples.errors**2) ** -0.5
    # A slip lasts for its whole segment, so it does not average away as noise does.
    lasting = windows.sum(1 - weight**2) @ (windows.count * (offsets > 0)) * THRESHOLDS.slowest_band / samples.axes
    drift = math.hypot(samples.drift, samples.noise * math.sqrt(lasting) / len(samples))
    samples = replace(samples, weight=weight, drift=drift)
    # Where it slips all the time, the segments are its poses and not its motion.
    return samples.segmented()[0] if np.count_nonzero(slips) > 0.4 * len(slips) else samples


def _slips(samples: Samples) -> Floats:
    """How far the tracked point shifts on the body from each segment to the next. No force moves a body in no time."""
    windows, motion = samples.windows, samples.motion
    end, start = windows.last[:-1], windows.first[1:]
    half = (samples.t[start] - samples.t[end]) / 2
    early, late = (
        motion.position[at] + span * (motion.velocity[at] + span * motion.acceleration[at] / 2)
        for at, span in ((end, half), (start, -half))
    )
    # A kick may come at any time between the two samples, or just beyond them.
    kick, apart = motion.velocity[start] - motion.velocity[end], late - early
    leap = np.abs(apart - kick * np.clip(dot(apart, kick) / (abs(kick) ** 2 + 1e-300), -2 * half, 2 * half))
    # A parabola through n samples has about 12 / n of their variance just beyond its end. A long one is strained.
    blur = windows.mean(samples.errors**2) * np.maximum(12 / windows.count, 1.1)
    blur = np.sqrt(blur[1:] + blur[:-1]) * 2 * half / samples.step
    # Parabolas only come near a curve, and may part by as much as it bends, or is kicked, in one step.
    bend = np.abs(motion.acceleration[[end, start]]).max(axis=0) * (2 * half) ** 2 + abs(kick) * half
    is_slip = (leap > _LEEWAY * blur + bend) & (leap < samples.largest_slip)
    return leap * (is_slip & (samples.piece[end] == samples.piece[start]))


def _roughness(samples: Samples) -> Floats:
    """The variance that each segment has above the noise's, where that is clear, as in blur or on a busy background."""
    windows = samples.windows
    spare, usual = samples.axes * (windows.count - 4), windows.mean(samples.errors**2)
    own = windows.sum(abs(samples.z - samples.motion.position) ** 2) / np.maximum(spare, 1)
    return (own - usual) * (own > _ROUGH * usual) * (spare > 8)


def _wobble_in_turns(samples: Samples) -> Floats:
    """The variance that a tracker adds while a sprite turns now and then: each heading may be a picture of its own."""
    if samples.heading is None or not samples.drift:
        return np.zeros(len(samples))
    rates = np.abs(np.gradient(samples.heading))
    is_mostly_steady = middle(rates, 0.7) < _TURN / 5
    return (rates > _TURN) * is_mostly_steady * (THRESHOLDS.pivot_error * samples.pixel) ** 2
