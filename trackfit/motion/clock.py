"""The game's own clock, shared by all the objects of one recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from trackfit.motion import stutter
from trackfit.motion.arrays import Floats, Indices, Mask, middle, runs
from trackfit.motion.beat import beats
from trackfit.motion.samples import Samples
from trackfit.thresholds import THRESHOLDS

_ROUND_RATES = np.array(
    [5, 8, 10, 12, 15, 16, 20, 24, 25, 30, 40, 48, 50, 60, 64, 72, 75, 80, 90, 100, 120, 125, 144, 240]
)
_WITNESSES = 4
"""How many objects are asked about the clock."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Every moment at which any object was measured. `Samples.rows` count these."""

    file: Floats
    game: Floats
    """It stands still where a frame repeats."""
    tick: float | None = None
    tick_error: float = 0.0
    """Relative."""
    source: Literal["seen", "given", "assumed", "none"] = "none"

    @property
    def is_seen(self) -> bool:
        return self.source in ("seen", "given")

    @property
    def repeated(self) -> Mask:
        return np.diff(self.game, prepend=-np.inf) == 0

    def retimed(self, samples: Samples) -> Samples:
        """The samples on this clock, with one for each moment and a new piece after each long gap."""
        samples = replace(samples, t=self.game[samples.rows], tick=self.tick, tick_seen=self.is_seen)
        samples = replace(samples, is_drawn=samples.is_drawn or self.is_seen)
        samples = samples.take(np.diff(samples.t, prepend=-np.inf) > 0)
        return samples.cut(1 + np.flatnonzero(np.diff(samples.t) > THRESHOLDS.longest_gap * samples.step))


def file_clock(times: Floats) -> Timeline:
    """The file's own times, with one tick assumed for each frame if they are even but for rounding."""
    spans = np.diff(times)
    step = middle(spans)
    step = float(np.mean(spans[spans < step + 0.0101 if 0.009 < step < 0.025 else spans < 1.6 * step]))
    counts = np.concatenate([[0.0], np.cumsum(np.maximum(np.rint(spans / step), 1))])
    step, _, lag = _line(times, counts)
    # GIF keeps times in hundredths of a second, and Matroska in thousandths.
    quantum = 0.01 if np.max(abs(100 * times - np.rint(100 * times))) < 1e-4 else 0.001
    if np.max(abs(lag)) > min(0.3 * step, 0.6 * quantum) + 1e-3 * step:
        return Timeline(times, times)
    step = _tick_length(times, counts)[0]
    # At 59.94 frames a second, a game that ticks 60 times seems to keep step but for a rare skip.
    drift = float(np.min(abs(_ROUND_RATES * step - 1)))
    return Timeline(times, times[0] + step * counts, step, drift * (1e-4 < drift < 0.0011), "assumed")


def without_repeats(timeline: Timeline, bodies: Sequence[Samples]) -> Timeline:
    """The clock held still in each frame in which one object stops dead and none moves."""
    stopped, moved = np.zeros((2, len(timeline.file)), bool)
    for body in bodies:
        again = stutter.repeats(body)
        stopped[body.rows[again]] = True
        moves = (abs(np.diff(body.z)) > max(body.pixel, 6 * body.noise)) & (np.diff(body.rows) == 1)
        moved[body.rows[1:][moves & ~again[1:]]] = True
    return replace(timeline, game=timeline.game[_latest(~stopped | moved)])


def ticked(timeline: Timeline, bodies: Sequence[Samples], tick: float | None) -> Iterator[tuple[Timeline, float]]:
    """Clocks with each frame on the tick that it shows, each with the price of that. None where motion is even."""
    fresh = np.flatnonzero(~timeline.repeated)
    bodies = sorted(bodies, key=len, reverse=True)[:_WITNESSES]
    if len(fresh) < 8 or not (tick or len(fresh) < len(timeline.file) - 1 or any(map(stutter.is_uneven, bodies))):
        return
    paths = np.full((len(bodies), len(timeline.file)), complex(np.nan))
    for path, body in zip(paths, bodies, strict=True):
        path[body.rows] = body.z / stutter.steady_noise(body)
    frame = timeline.tick or middle(np.diff(timeline.file))
    frames = timeline.game[fresh] / frame

    def counted(counts: Floats, length: float, error: float) -> Timeline:
        game = (timeline.file[0] + length * counts)[np.cumsum(~timeline.repeated) - 1]
        return Timeline(timeline.file, game, length, error, "given" if tick else "seen")

    gaps = np.diff(frames)
    whole = np.append(0, np.cumsum(np.maximum(np.rint(gaps), 1)))
    if not tick and (found := beats(whole, list(paths[:, fresh]))):
        beat, counts, price = stutter.count_on_beat(whole, list(paths[:, fresh]), found)
        yield counted(counts, *_tick_length(timeline.file[fresh], beat.counts(whole))), price
    moves = stutter.is_fast(list(paths[:, fresh]))
    slower = 1 / float(np.mean(gaps[(gaps < THRESHOLDS.longest_freeze) & (moves | (moves.sum() < 4))]))
    rates = [slower] * (slower < 0.85) + list(range(1, THRESHOLDS.most_ticks_a_frame + 1))
    counts, price = stutter.count_ticks(
        frames, list(paths[:, fresh]), [frame / tick] if tick else rates, frame * _ROUND_RATES
    )
    # Before and after the motion, no tick can be counted.
    seen = slice(np.argmax(moves), len(fresh) - np.argmax(moves[::-1])) if moves.sum() > 8 else slice(None)
    length, error = (tick, 0.0) if tick else _tick_length(timeline.file[fresh][seen], counts[seen])
    if error:
        # Through a rest the count only goes on at the rate of the motion, each stretch of which may be a tick out.
        stretches, ticks = len(runs(moves[seen])[0]), np.diff(counts)[seen]
        error = math.hypot(error, math.sqrt(2 * stretches) * (1 - moves[seen].mean()) / (ticks @ moves[seen] + 1))
    yield counted(counts, length, error), price


def _latest(fresh: Mask) -> Indices:
    return np.maximum.accumulate(np.where(fresh, np.arange(len(fresh)), 0))


def _line(times: Floats, counts: Floats) -> tuple[float, float, Floats]:
    """The slope and the offset of the times against the counts, and what is left of them."""
    spread = counts - counts.mean()
    slope = float(spread @ (times - times[0]) / (spread @ spread))
    offset = float(times.mean() - slope * counts.mean())
    return slope, offset, times - offset - slope * counts


def _tick_length(times: Floats, counts: Floats) -> tuple[float, float]:
    """Seconds of the file for each tick, and the relative error of that. A round rate is taken where it fits."""
    tick, _, lag = _line(times, counts)
    # A lag that wanders moves the rate by its whole swing; one that only flickers averages away.
    starts = np.unique(np.arange(6) * len(lag) // 6)
    blocks = np.add.reduceat(lag, starts) / np.diff(starts, append=len(lag))
    error = float(max(np.std(lag) * np.sqrt(12 / len(lag)), 2.5 * np.std(blocks)) / np.ptp(times))
    nearest = float(_ROUND_RATES[np.argmin(abs(_ROUND_RATES * tick - 1))])
    if abs(nearest * tick - 1) < min(3 * error + 1e-6, 0.004):
        return 1 / nearest, 0.0
    return tick, error
