"""Which key is down at each sample, where the segments of the motion cannot tell.

A row of levels is three vectors: the key that is held, the same for a second pace, and the axes on which it slows.
"""

import math
from collections.abc import Sequence

import numpy as np

from trackfit.motion.arrays import Vectors, dot, long_runs, middle, runs
from trackfit.motion.ramps import Ramp
from trackfit.physics.clues import Clues

KEY, SECOND_KEY, RELEASE = np.eye(3)


def with_runs(levels: Vectors, clues: Clues, top: float, start: Ramp, stop: Ramp) -> Vectors:
    """The levels, with a key down from each of these starts and up from each of these stops."""
    t, levels, speed = clues.samples.t, levels.copy(), clues.motion.velocity.real / top
    edges = [(at, way, ramp) for ramp in (start, stop) for at, way in zip(ramp.middles, ramp.ways, strict=True)]
    for at, way, ramp in sorted(edges, key=lambda edge: edge[0]):
        # Each lasts while the speed stays where it was brought.
        has_left = (t > at + ramp.seconds / 2) & (way * speed < 0.5 if ramp is start else abs(speed) > 0.5)
        end = t[has_left.argmax()] - start.seconds / 2 * (ramp is stop) if has_left.any() else math.inf
        levels[(t > at - ramp.seconds / 2) & (t < end)] = way * KEY if ramp is start else RELEASE
    return levels


def with_slowdowns_told_apart(
    levels: Vectors, clues: Clues, axes: Sequence[complex]
) -> tuple[Vectors, list[float], list[float]]:
    """A key let go and the opposite key look alike. But the one ends at rest, and the other in turning round.

    Gives the levels, and the rate of each stop and of each turn.
    """
    t, step, motion = clues.samples.t, clues.samples.step, clues.motion
    levels, stops, turns = levels.copy(), list[float](), list[float]()
    for axis in axes:
        speed, (key, _, release) = dot(motion.velocity, axis), dot(levels, axis).T
        is_slowing = ((key * speed < 0) | (release > 0)) & (abs(speed) > clues.surroundings.blur)
        for start, end in zip(*runs(long_runs(is_slowing, 3)), strict=True):
            way, later = np.sign(speed[start]), min(end + 3, len(t) - 1)
            if (rate := middle(-way * dot(motion.acceleration[start:end], axis))) > 0:
                turns_round = t[later] - t[end - 1] < 6 * step and -way * speed[later] > rate * step
                levels[start:end] += axis * ((-way * KEY if turns_round else RELEASE) - dot(levels[start:end], axis))
                (turns if turns_round else stops).append(rate)
    return levels, stops, turns
