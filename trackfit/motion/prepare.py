"""From tracks to samples: mend the clock, take out rest and stray points, and cut at each kick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from trackfit.errors import InputError
from trackfit.motion import clock
from trackfit.motion.arrays import Floats, Mask, middle
from trackfit.motion.clock import Timeline
from trackfit.motion.noise import grain_of, measure_noise
from trackfit.motion.rest import fidgeting, resting
from trackfit.motion.samples import Samples
from trackfit.motion.segmentation import kicks
from trackfit.motion.stutter import count_jolts, steady_noise
from trackfit.motion.weights import weighted
from trackfit.thresholds import THRESHOLDS
from trackfit.tracks.record import Track, Tracks

_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Prepared:
    """One object, ready to be fitted."""

    whole: Samples
    """Every row of its track, on the file's clock."""
    t: Floats
    """The game's time of each row."""
    rest: Mask
    """For each row."""
    seen: Samples
    """One for each moment, on the game's clock."""
    moving: Samples
    """Empty if it never moves."""


def prepare(tracks: Tracks, tick_hz: float | None, trust_clock: bool) -> tuple[Timeline, list[Prepared]]:
    if (longest := max(map(len, tracks), default=0)) < THRESHOLDS.fewest_samples:
        raise InputError(
            f"{tracks.source or 'The tracks'}: the longest track has {longest} points, and a fit needs "
            f"{THRESHOLDS.fewest_samples}. Give more frames, or a wider range."
        )
    if any(np.any(abs(track.position) > _LARGEST) for track in tracks):
        raise InputError(
            f"{tracks.source or 'The tracks'}: a position is beyond {_LARGEST:g}. Check the columns and their unit."
        )
    timeline = clock.file_clock(np.unique(np.concatenate([track.t for track in tracks])))
    wholes = [_whole(track, tracks, timeline) for track in tracks]
    usable = [whole for whole in wholes if len(whole) >= THRESHOLDS.fewest_samples]
    if trust_clock:
        timeline = replace(timeline, tick=1 / tick_hz, source="given") if tick_hz else timeline
        bodies = _segmented(timeline, usable)[0]
    else:
        timeline, bodies = _best_clock(clock.without_repeats(timeline, usable), usable, tick_hz and 1 / tick_hz)
    if timeline.source == "assumed" and any(body.jitter > 0.1 * body.step for body in bodies):
        timeline, bodies = replace(timeline, tick=None, source="none"), [replace(b, tick=None) for b in bodies]
    ready = dict(zip(usable, bodies, strict=True))
    return timeline, [_prepared(whole, ready.get(whole), timeline.game[whole.rows]) for whole in wholes]


def _whole(track: Track, tracks: Tracks, timeline: Timeline) -> Samples:
    has_x, has_y = (np.isfinite(column).any() for column in track.position.T)
    z = np.ascontiguousarray(np.nan_to_num(track.position), float).view(complex)[:, 0]
    heading = np.unwrap(track.angle) if track.angle is not None and np.isfinite(track.angle).all() else None
    axis = None if has_x and has_y else 1j if has_y else 1 + 0j
    pixel, rows = _pixel(track, tracks), np.searchsorted(timeline.file, track.t)
    samples = Samples(track.t, z, rows, 0 * rows, 0 * rows, heading, axis, pixel)
    if len(samples) < THRESHOLDS.fewest_samples:
        return samples
    grain = grain_of(z, pixel, tracks.game_pixel)
    # A hand marks whole pixels exactly. A tracker finds them only where a game drew on them, and then only nearly.
    is_drawn = bool(
        grain and pixel and np.any(abs(np.sin(np.pi * np.diff(z.view(float).reshape(-1, 2), axis=0) / pixel)) > 1e-3)
    )
    least = max(grain / np.sqrt(12), THRESHOLDS.finest_tracking * pixel * (track.screen is not None))
    noise = measure_noise(timeline.game[rows], z, least, samples.axes).position
    return replace(
        samples,
        grain=grain,
        is_drawn=is_drawn,
        least_noise=least,
        drift=THRESHOLDS.tracking_drift * pixel * (track.screen is not None),
        noise=noise,
    )


def _pixel(track: Track, tracks: Tracks) -> float:
    """The size of the video's pixel, or zero for a table that does not show one."""
    if tracks.pixel:
        return tracks.pixel
    if track.screen is None or not np.isfinite(track.screen + track.position).all():
        return 0.0
    world, screen = (np.hypot(*np.diff(points, axis=0).T) for points in (track.position, track.screen))
    # Under a moving camera the two differ, and this is only the order of the size.
    return middle(world[screen > 0] / screen[screen > 0], 0.3)


def _best_clock(plain: Timeline, wholes: Sequence[Samples], tick: float | None) -> tuple[Timeline, list[Samples]]:
    """A clock of ticks must describe the tracks more briefly than the file's does, after paying for its lags."""
    bodies, score = _segmented(plain, wholes)
    # Frames that repeat have shown already that the game has ticks of its own.
    repeats = int(plain.repeated.sum())
    if repeats > 3:
        score += THRESHOLDS.lag_price * repeats
    elif not any(whole.is_drawn for whole in wholes[:1]):
        score -= 3 * THRESHOLDS.clear_lead
    best = plain, bodies
    for timeline, price in clock.ticked(plain, bodies, tick):
        mended, mended_score = _segmented(timeline, wholes)
        if tick or mended_score + price < score:
            best, score = (timeline, mended), mended_score + price
    return best


def _segmented(timeline: Timeline, wholes: Sequence[Samples]) -> tuple[list[Samples], float]:
    bodies, total = [], 0.0
    for whole in wholes:
        body = timeline.retimed(whole)
        noise = measure_noise(body.t, body.z, body.least_noise, body.axes)
        steady, score = replace(body, noise=min(noise.position, steady_noise(body))).segmented()
        # A frame that shows the same tick again counts as a sample that fits as usual.
        score += (len(whole) - len(body)) * body.axes * (1 + 2 * np.log(middle(steady.errors)))
        # Segments need not meet, so a rare skipped tick would cost them nothing. A law would start afresh there.
        score += 3 * THRESHOLDS.price(len(body)) * count_jolts(steady)
        body = replace(steady, noise=noise.position, jitter=noise.jitter)
        bodies.append(body.segmented()[0] if noise.jitter or noise.position > 1.3 * steady.noise else body)
        total += score
    return bodies, total


def _prepared(whole: Samples, body: Samples | None, t: Floats) -> Prepared:
    if body is None:
        return Prepared(whole, t, np.zeros(len(whole), bool), whole.take(slice(0)), whole.take(slice(0)))
    body = _with_residual_noise(body)
    rest = resting(body)
    moving = body.cut(1 + np.flatnonzero(np.diff(rest))).take(~rest)
    if len(moving) >= THRESHOLDS.fewest_samples:
        moving = _with_residual_noise(moving).without_strays()
        moving = weighted(moving)
        is_kicked = kicks(moving.t, moving.z, moving.segment, moving.errors, moving.axes, THRESHOLDS.kick)
        moving = moving.cut(moving.windows.first[1:][is_kicked]).without_scraps()
        is_fidget = fidgeting(moving)
        rest |= np.isin(body.rows, moving.rows[is_fidget])
        moving = moving.take(~is_fidget)
    return Prepared(whole, t, rest[np.searchsorted(body.t, t)], body, moving)


def _with_residual_noise(samples: Samples) -> Samples:
    """Errors that hang together hide from differences, but not from the segments' residuals."""
    windows = samples.windows
    spare = windows.count - 4
    if spare.max() < 2:
        return samples
    squares = windows.sum(abs(samples.whiten(samples.z - samples.motion.position)) ** 2)
    variance = middle(np.repeat(squares / np.maximum(spare, 1), np.maximum(spare, 0))) / samples.axes
    return replace(samples, noise=max(samples.noise, float(np.sqrt(variance))))
