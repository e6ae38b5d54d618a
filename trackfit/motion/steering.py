"""A path unrolled into a straight line, for a body whose turns are the player's and not a force's."""

from dataclasses import replace

import numpy as np

from trackfit.motion.arrays import Vectors, dot, unit
from trackfit.motion.samples import Samples

_CORNER = np.cos(np.radians(15))


def facing_share(samples: Samples, velocity: Vectors) -> float:
    """1 for a body that turns just as its path does, and less as it turns otherwise. NaN if it is not seen to turn."""
    if samples.heading is None or np.ptp(samples.heading) <= 0.3:
        return np.nan
    return float(abs(np.sum(velocity * unit(velocity) * np.exp(-2j * samples.heading))) / abs(velocity).sum())


def unrolled(samples: Samples) -> Samples:
    """The samples as the distance along their smoothed path (real part) and off it."""
    z, motion = samples.z, samples.motion
    if samples.is_straight:
        line = np.sqrt(unit(np.sum((z - z.mean()) ** 2)))
        tangent = np.full(len(z), line * np.sign(dot(z[-1] - z[0], line) or 1))
    else:
        tangent = unit(motion.velocity)
    travelled = np.concatenate([[0.0], np.cumsum(dot(np.diff(z), unit(tangent[1:] + tangent[:-1])))])
    off = dot(z - motion.position, 1j * tangent)
    # The path's shape costs two numbers for each segment in which it bends: where, and by how much.
    bends = abs(samples.windows.mean(dot(motion.acceleration, 1j * tangent))) * samples.windows.count**2
    unknowns = 2.0 * np.count_nonzero(bends * samples.step**2 > 80 * samples.noise / np.sqrt(samples.windows.count))
    # So does each corner, at which a car would have to turn on the spot.
    first, last = samples.windows.first[1:], samples.windows.last[:-1]
    is_corner = (dot(tangent[first], tangent[last]) < _CORNER) & (samples.piece[first] == samples.piece[last])
    unknowns += 2.0 * np.count_nonzero(is_corner)
    if not np.isnan(share := facing_share(samples, abs(motion.velocity) * tangent)):
        # A body that faces the way it goes has shown that shape already, and one that does not is no car.
        unknowns *= 0.25 if share > 0.97 else 2
    axis = samples.axis and 1 + 0j
    straight = replace(samples, z=travelled + 1j * off, heading=None, axis=axis, curve=z - 1j * tangent * off)
    return replace(straight, tangent=tangent, curve_unknowns=int(unknowns))
