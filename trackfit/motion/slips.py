"""Where the tracked point slips on the body, as it does when a sprite changes its pose or turns."""

import numpy as np

from trackfit.motion.arrays import Floats, dot
from trackfit.motion.samples import Samples

_LEEWAY = 2.5
"""In standard deviations of the mismatch that noise leaves between two segments."""


def weights_for_slips(samples: Samples) -> Floats | None:
    """`noise` over each sample's own error, or None if nothing slips.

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
    # A parabola through n samples has about 9 / n of their variance at its end, and more beyond it.
    blur = windows.mean(samples.errors**2) * 12 / windows.count
    blur = np.sqrt(blur[1:] + blur[:-1]) * 2 * half / samples.step
    # Parabolas only come near a curve, and may part by as much as it bends in one step.
    bend = np.maximum(abs(motion.acceleration[end]), abs(motion.acceleration[start])) * (2 * half) ** 2
    squares = abs(leap) ** 2 * (abs(leap) > _LEEWAY * blur + bend) * (samples.piece[end] == samples.piece[start])
    if not squares.any():
        return None
    share = windows.count[1:] / (windows.count[1:] + windows.count[:-1])
    own = np.maximum(np.append(squares * share**2, 0), np.append(0, squares * (1 - share) ** 2))
    return (1 + windows.spread(own) / samples.errors**2) ** -0.5
