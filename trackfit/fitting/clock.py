"""What was corrected or assumed about the clock, in numbers and in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting.result import Clock
from trackfit.motion.clock import Timeline
from trackfit.motion.samples import Samples
from trackfit.physics.digits import plain


def describe(timeline: Timeline, bodies: Sequence[Samples]) -> Clock:
    repeated, tick = int(timeline.repeated.sum()), timeline.tick
    words = [f"{repeated} frames repeat the one before and were left out."] * (repeated > 1)
    words += ["One frame repeats the one before and was left out."] * (repeated == 1)
    skipped, lag = 0, 0.0
    if tick and timeline.is_seen:
        skipped = _skipped_ticks(timeline, tick, bodies)
        lag = float(np.std((timeline.game - timeline.file)[~timeline.repeated]))
        how = "ticks" if timeline.source == "seen" else "is said to tick"
        words.append(f"The game {how} {1 / tick:.4g} times a second, and each frame was put on the tick that it shows.")
    elif tick:
        words.append("One tick per frame is assumed, since even motion does not show the game's own tick.")
    if jitter := max((body.jitter for body in bodies), default=0.0):
        words.append(f"The frames' times are uneven by about {plain(1000 * jitter, 2)} ms, which the fit allows for.")
    words.append("Constants are per second of the recording: a steady speed-up cannot be seen, and --fps corrects one.")
    rate = 1 / tick if tick else None
    error = rate * timeline.tick_error if rate else 0.0
    return Clock(rate, timeline.source == "assumed", error, repeated, skipped, lag, " ".join(words))


def _skipped_ticks(timeline: Timeline, tick: float, bodies: Sequence[Samples]) -> int:
    """Those that passed between two frames of flight, beyond what one frame usually holds."""
    flying = np.zeros(len(timeline.file), bool)
    for body in bodies:
        flying[body.rows] = True
    frames = np.flatnonzero(~timeline.repeated)
    usual = np.ceil(np.median(np.diff(timeline.file)) / tick - 0.1)
    extra = np.rint(np.diff(timeline.game[frames]) / tick) - usual
    return int(np.sum(extra, where=flying[frames[1:]] & flying[frames[:-1]] & (extra > 0)))


def joint_clock(clocks: Sequence[Clock]) -> Clock:
    if len(clocks) == 1:
        return clocks[0]
    rates = [clock.tick_hz or 0.0 for clock in clocks]
    agree = min(rates) > 0.99 * max(rates)
    return replace(
        clocks[0] if agree else Clock(note="The recordings' clocks differ, so each was corrected by itself."),
        repeated_frames=sum(clock.repeated_frames for clock in clocks),
        skipped_ticks=sum(clock.skipped_ticks for clock in clocks),
    )
