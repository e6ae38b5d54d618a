"""The game's own clock, shared by all the objects of one recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.fitting.noise import roughness, typical, with_noise
from trackfit.fitting.result import Clock
from trackfit.fitting.stillness import Mask
from trackfit.fitting.ticks import Lags, count_ticks, lags_from, likely_ticks, smooth_path, steady_path, tick_length
from trackfit.physics.kinematics import Vectors
from trackfit.tracks.record import Floats

Path = Callable[[Flight], tuple[Vectors, Vectors]]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Every moment at which any object was measured. `Flight.rows` count these."""

    file: Floats
    game: Floats
    repeated: Mask
    tick: float | None = None
    tick_error: float = 0.0
    """Relative."""
    source: str = "none"
    """How the tick is known: "seen", "given", "assumed" or "none"."""

    @property
    def is_seen(self) -> bool:
        return self.source in ("seen", "given")

    @property
    def shown(self) -> Floats:
        """The game's time in each frame, which stands still where a frame repeats."""
        return _held(self.game, self.repeated)

    def retimed(self, flight: Flight) -> Flight:
        """The flight on this clock, with one sample for each moment."""
        flight = replace(flight, t=self.game[flight.rows], tick=self.tick, tick_seen=self.is_seen)
        return with_noise(flight.take(np.concatenate([[True], np.diff(flight.t) > 0])))

    def with_counts(self, frames: np.ndarray, counts: Floats, source: str, given: float | None = None) -> Timeline:
        fresh = np.concatenate([[True], np.diff(counts) > 0])
        tick, error = (given, 0.0) if given else tick_length(self.file[frames[fresh]], counts[fresh])
        moments = self.file[frames[0]] + (counts - counts[0]) * tick
        lag = moments - self.file[frames]
        # Frames that only wait for a launch lose no time, so the usual lag of the first ones is no lag.
        if frames[0] > 0:
            moments = moments - tick * min(
                np.rint(np.median(lag[fresh][:15]) / tick), (moments[0] - self.file[0]) // tick
            )
        known, lags = self.file[frames], moments - self.file[frames]
        if frames[0]:
            known, lags = np.append(self.file[0], known), np.append(0.0, lags)
        game = self.file + np.interp(self.file, known, lags)
        game[frames] = moments
        game = np.maximum.accumulate(_held(game, self.repeated))
        return Timeline(self.file, game, np.concatenate([[False], np.diff(game) == 0]), tick, error, source)


def _held(times: Floats, repeated: Mask) -> Floats:
    return times[np.maximum.accumulate(np.where(repeated, 0, np.arange(len(times))))]


def file_clock(times: Floats, repeated: Mask) -> Timeline:
    """The file's own times, with one tick assumed for each frame if they are even but for rounding."""
    step = float(np.median(np.diff(times)))
    spans = np.diff(times)
    step = float(np.mean(spans[spans < step + 0.0101 if step < 0.025 else spans < 1.6 * step]))
    counts = np.concatenate([[0.0], np.cumsum(np.maximum(np.rint(spans / step), 1))])
    step, start = np.polyfit(counts, times, 1)
    # GIF keeps times in hundredths of a second, and Matroska in thousandths.
    quantum = 0.01 if np.allclose(100 * times, np.rint(100 * times), rtol=0, atol=1e-4) else 0.001
    if np.max(abs(times - start - step * counts)) > min(0.3 * step, 0.6 * quantum) + 1e-3 * step:
        return Timeline(times, times, repeated)
    step = tick_length(times, counts)[0]
    return Timeline(times, times[0] + step * counts, repeated, step, 0.0, "assumed")


def recover(timeline: Timeline, flights: Sequence[Flight], tick: float | None = None) -> Timeline:
    """The coarsest comb of ticks that makes the motion smooth, or the clock as it is if none does."""
    flights = [timeline.retimed(flight) for flight in flights if len(flight) >= 6]
    if not flights:
        return timeline
    if tick:
        return _settle(timeline, flights, smooth_path, tick, "given")[0]
    found = _comb(timeline, flights, smooth_path)
    scrolling = [replace(f, noise=min(f.noise, 0.4 * f.pixel)) for f in flights if _scrolls(f)]
    if found is None and scrolling:
        found = _comb(timeline, scrolling, steady_path)
    return found or timeline


def _scrolls(flight: Flight) -> bool:
    """Broken by many kinks, but always moving the same way sideways."""
    one_way = abs(np.mean(np.sign(np.diff(flight.z.real)))) > 0.9
    return bool(flight.jitter and len(flight.bounds[0]) > 3 and one_way)


def _comb(timeline: Timeline, flights: Sequence[Flight], path: Path) -> Timeline | None:
    step = min(flight.step for flight in flights)
    lags = lags_from(flights, [path(flight) for flight in flights])
    before = _unevenness(lags, step)
    if before < 1.8 and not timeline.repeated.any():
        return None
    settled = [_settle(timeline, flights, path, length, "seen", lags) for length in likely_ticks(lags, step)]
    # A finer comb always fits a little better, since it can soak up noise.
    scores = [_unevenness(after, step, most=3.5) / np.sqrt(clock.tick or step) for clock, after in settled]
    for place in np.argsort(scores):
        clock, after = settled[place]
        assert clock.tick
        left = _unevenness(after, step)
        slower = timeline.tick and clock.tick > 1.02 * timeline.tick and left < 1.1 * before
        if slower or (left < 0.6 * before and _on_comb(after, clock, step) and _smooths(clock, flights)):
            return clock
    return None


def recount(timeline: Timeline, lags: Lags) -> Timeline:
    """The same tick, with each frame's count put right by these lags."""
    assert timeline.tick
    counts = count_ticks(lags, timeline.tick)
    if np.ptp(counts) == 0:
        return timeline
    return timeline.with_counts(
        lags.frames, counts, timeline.source, timeline.tick if timeline.source == "given" else None
    )


def _settle(
    timeline: Timeline, flights: Sequence[Flight], path: Path, tick: float, source: str, lags: Lags | None = None
) -> tuple[Timeline, Lags]:
    """Count ticks and smooth again, until the counts stay as they are."""
    timeline = replace(timeline, tick=tick, source=source)
    lags = lags or lags_from(flights, [path(flight) for flight in flights])
    for _ in range(4):
        earlier, timeline = timeline, recount(timeline, lags)
        retimed = [replace(timeline.retimed(flight), noise=flight.noise) for flight in flights]
        lags = lags_from(retimed, [path(flight) for flight in retimed])
        if np.allclose(earlier.game, timeline.game, rtol=0, atol=0.01 * tick):
            break
    return timeline, lags


def _unevenness(lags: Lags, step: float, most: float = 30) -> float:
    """How far the steps of the motion are from the steps of the clock, where noise alone gives 1."""
    errors = np.hypot(np.hypot(lags.error[1:], lags.error[:-1]), 0.012 * step)
    off = (np.diff(lags.lag) / errors)[lags.joined]
    return float(np.sqrt(np.mean(np.minimum(off**2, most**2)))) if len(off) else 0.0


def _smooths(timeline: Timeline, flights: Sequence[Flight]) -> bool:
    """Sharp turns can pass for lags under wide smoothing, but a wrong clock roughens the track close up."""

    def coarseness(flight: Flight) -> float:
        windows = np.arange(len(flight) - 4) + np.arange(5)[:, None]
        windows = windows[:, flight.piece[windows[0]] == flight.piece[windows[-1]]]
        stride = abs(flight.z[windows[-1]] - flight.z[windows[0]]) / 4
        return float(np.sum(np.minimum(abs(roughness(flight.t, flight.z, windows)), 0.3 * stride) ** 2))

    return sum(coarseness(timeline.retimed(flight)) for flight in flights) < 0.7 * sum(map(coarseness, flights))


def _on_comb(lags: Lags, timeline: Timeline, step: float) -> bool:
    """Rounding to any comb leaves 0.29 ticks. The true one leaves far less, in many places along the track."""
    assert timeline.tick
    sure = lags.joined & (np.maximum(lags.error[1:], lags.error[:-1]) < 0.15 * timeline.tick)
    moved = sure & (abs(np.diff((timeline.game - timeline.file)[lags.frames])) > 0.2 * min(timeline.tick, step))
    places = np.count_nonzero(np.diff(np.flatnonzero(moved), prepend=-9) > 4) + moved.sum() // 8
    needed = 1 if timeline.tick > 0.9 * step else 3 if timeline.tick > 0.45 * step else 5
    left = np.diff(lags.lag) / timeline.tick
    return places >= needed and all(
        typical(left[some]) < 0.23 - 0.2 / np.sqrt(some.sum() + 3) for some in (sure, moved)
    )


def describe(timeline: Timeline, flights: Sequence[Flight]) -> Clock:
    """What was corrected or assumed, in numbers and in words."""
    repeated, tick = int(timeline.repeated.sum()), timeline.tick
    words = [f"{repeated} frames repeat the one before and were left out."] * (repeated > 1)
    words += ["One frame repeats the one before and was left out."] * (repeated == 1)
    skipped, lag = 0, 0.0
    if tick and timeline.is_seen:
        skipped = _skipped_ticks(timeline, tick, flights)
        lag = float(np.std((timeline.game - timeline.file)[~timeline.repeated]))
        how = "ticks" if timeline.source == "seen" else "is said to tick"
        words.append(f"The game {how} {1 / tick:.4g} times a second, and each frame was put on the tick that it shows.")
    elif tick:
        words.append("One tick per frame is assumed, since even motion does not show the game's own tick.")
    if jitter := max((flight.jitter for flight in flights), default=0.0):
        words.append(f"The frames' times are uneven by about {1000 * jitter:.2g} ms, which the fit allows for.")
    words.append("Constants are per second of the recording: a steady speed-up cannot be seen, and --fps corrects one.")
    rate = 1 / tick if tick else None
    error = rate * timeline.tick_error if rate else 0.0
    return Clock(rate, timeline.source == "assumed", error, repeated, skipped, lag, " ".join(words))


def _skipped_ticks(timeline: Timeline, tick: float, flights: Sequence[Flight]) -> int:
    """Those that passed between two frames of flight, beyond what one frame usually holds."""
    flying = np.zeros(len(timeline.file), bool)
    for flight in flights:
        flying[flight.rows] = True
    frames = np.flatnonzero(~timeline.repeated)
    usual = np.ceil(np.median(np.diff(timeline.file)) / tick - 0.1)
    extra = np.rint(np.diff(timeline.game[frames]) / tick) - usual
    return int(np.sum(extra, where=flying[frames[1:]] & flying[frames[:-1]] & (extra > 0)))
