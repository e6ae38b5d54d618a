"""Where the tracked point slips on the body, as it does when a sprite changes its pose or turns."""

import math
from dataclasses import replace

import numpy as np

from trackfit.motion.arrays import dot
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

_LEEWAY = 3.3
"""In standard deviations of the mismatch that noise leaves between two segments."""
_ROUGH = 3.0
"""In the noise's variance."""


def allowing_for_slips(samples: Samples) -> Samples:
    """With less weight on the stretches that have slipped or are rough.

    No force moves a body in no time. So where two segments fail to meet, one of them is off by that much, and the
    shorter is the likelier. Such a stretch then weighs less, and does not blur the evidence of all the others.
    """
    windows, motion = samples.windows, samples.motion
    end, start = windows.last[:-1], windows.first[1:]
    half = (samples.t[start] - samples.t[end]) / 2
    early, late = (
        motion.position[at] + span * (motion.velocity[at] + span * motion.acceleration[at] / 2)
        for at, span in ((end, half), (start, -half))
    )
    # A kick may come at any time between the two samples, or just beyond them.
    kick, leap = motion.velocity[start] - motion.velocity[end], late - early
    leap -= kick * np.clip(dot(leap, kick) / (abs(kick) ** 2 + 1e-300), -2 * half, 2 * half)
    # A parabola through n samples has about 12 / n of their variance just beyond its end. A long one is strained.
    blur = windows.mean(samples.errors**2) * np.maximum(12 / windows.count, 1.1)
    blur = np.sqrt(blur[1:] + blur[:-1]) * 2 * half / samples.step
    # Parabolas only come near a curve, and may part by as much as it bends, or is kicked, in one step.
    bend = np.maximum(abs(motion.acceleration[end]), abs(motion.acceleration[start])) * (2 * half) ** 2
    bend += abs(kick) * half
    squares = abs(leap) ** 2 * (abs(leap) > _LEEWAY * blur + bend) * (samples.piece[end] == samples.piece[start])
    squares *= abs(leap) < samples.largest_slip
    share = windows.count[1:] / (windows.count[1:] + windows.count[:-1])
    own = np.maximum(np.append(squares * share**2, 0), np.append(0, squares * (1 - share) ** 2))
    # Blur or a busy background makes a stretch rougher than the rest, too.
    spare = samples.axes * (windows.count - 4)
    rough = windows.sum(abs(samples.z - motion.position) ** 2) / np.maximum(spare, 1)
    usual = windows.mean(samples.errors**2)
    slipped, own = own, own + (rough - usual) * (rough > _ROUGH * usual) * (spare > 8)
    if not own.any():
        return samples
    weight = (1 + windows.spread(own) / samples.errors**2) ** -0.5
    # A slip lasts for its whole segment, so it does not average away as noise does.
    lasting = windows.sum(1 - weight**2) @ (windows.count * (slipped > 0)) * THRESHOLDS.slowest_band / samples.axes
    drift = math.hypot(samples.drift, samples.noise * math.sqrt(lasting) / len(samples))
    weighted = replace(samples, weight=weight, drift=drift)
    # Where it slips all the time, the segments are its poses and not its motion.
    return weighted.segmented()[0] if np.count_nonzero(squares) > 0.4 * len(squares) else weighted
