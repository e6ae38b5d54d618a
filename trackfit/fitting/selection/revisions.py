"""Changes to the samples that a fit suggests. The score decides on each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from trackfit.fitting.solver.gauss_newton import Fit, acceleration_at_nodes
from trackfit.motion.arrays import Indices, dot, long_runs, middle, typical
from trackfit.motion.samples import Samples
from trackfit.motion.segmentation import kicks
from trackfit.physics.component import Constraint
from trackfit.physics.law import Law, Term
from trackfit.physics.schedule import Schedule
from trackfit.thresholds import THRESHOLDS

_SCRAP = 5
"""In samples. A piece that is no longer may be a slip of the tracker."""


def on_nearest_ticks(fit: Fit) -> Samples | None:
    """A law shows a frame's lag where smoothing cannot: beside a kick, and in slow motion."""
    samples = fit.samples
    if not (samples.tick and samples.tick_seen) or samples.jitter:
        return None
    stride = fit.trajectory.v[fit.problem.grid.of_sample] * samples.tick / samples.noise
    lags = np.clip(np.rint(dot(fit.residuals, stride) / (abs(stride) ** 2 + 1e-100)), -2, 2)
    gain = abs(fit.residuals) ** 2 - abs(fit.residuals - lags * stride) ** 2
    lags *= gain > 2 * THRESHOLDS.lag_price * max(1, typical(abs(fit.residuals)) ** 2 / 2)
    if not lags.any():
        return None
    t = samples.t + lags * samples.tick
    is_later = t > np.maximum.accumulate(np.append(-np.inf, t[:-1])) + samples.tick / 2
    return replace(samples, t=t).take(is_later)


def without_outliers(fit: Fit) -> Samples | None:
    """Without the samples that stand out from their neighbours' residuals."""
    pairs = fit.residuals.view(float).reshape(-1, 2)
    apart = np.hypot(*(pairs - median_filter(pairs, (7, 1), mode="mirror")).T)
    is_stray = apart > THRESHOLDS.outlier * max(1.0, middle(apart, 0.8) / 1.6)
    return fit.samples.take(~is_stray).without_scraps() if is_stray.any() else None


def with_strays(samples: Samples, reference: Samples) -> Samples | None:
    """With the stray points of the `reference` put back, since they may have strayed only from an earlier law."""
    index = np.searchsorted(reference.rows, samples.rows)
    is_out = ~np.isin(reference.rows, samples.rows)
    if not (is_stray := is_out & ~long_runs(is_out, 3)).any():
        return None
    t, after = reference.t.copy(), np.minimum(np.searchsorted(index, np.arange(len(reference))), len(index) - 1)
    t[index] = samples.t
    neighbour = np.where(reference.piece[index[after]] == reference.piece, after, np.maximum(after - 1, 0))
    whole = replace(reference, t=t).with_pieces(samples.piece[neighbour]).take(~is_out | is_stray)
    return whole if np.all(np.diff(whole.t) > 0) else None


def joined(fit: Fit) -> Iterator[Samples]:
    """Without the breaks across which the fitted motion goes on much as it was: all at once, and then each alone."""
    samples, grid = fit.samples, fit.problem.grid
    first, last = samples.bounds
    if len(first) < 2:
        return
    acceleration = acceleration_at_nodes(fit.problem, fit.trajectory)
    counts = last - first + 1
    # A scrap between two longer pieces is passed over.
    kept = np.union1d(np.flatnonzero((counts > _SCRAP) | (counts.max() <= _SCRAP)), [0, len(counts) - 1])
    end, start = grid.of_sample[last[kept[:-1]]], grid.of_sample[first[kept[1:]]]
    z, v, gap = fit.trajectory.z, fit.trajectory.v, grid.t[start] - grid.t[end]
    noise = float(np.max(samples.errors)) * np.sqrt(fit.slow_variance)
    blur = 10 * noise / samples.step * np.minimum(counts[kept[:-1]], counts[kept[1:]]) ** -1.5
    blur += (abs(acceleration[end]) + abs(acceleration[start])) * (samples.step + 0.2 * gap)
    slip = abs(v[start] - v[end] - gap * (acceleration[end] + acceleration[start]) / 2) / blur
    leap = abs(z[start] - z[end] - gap * (v[end] + v[start]) / 2) / (5 * noise + blur * gap)
    strain = np.maximum(slip, leap)
    is_rest = (gap > 5 * samples.step) & (abs(z[start] - z[end]) < 0.3 * gap * middle(abs(v), 0.7))
    loose = np.flatnonzero((strain < 3) & (gap < 60 * samples.step) & ~is_rest)
    loose = loose[np.argsort(strain[loose])]
    easy = loose[strain[loose] < 1]
    for breaks in [easy] * (len(easy) > 1) + [loose[at : at + 1] for at in range(min(len(loose), 3))]:
        yield _joined_at(samples, last[kept[breaks]], first[kept[breaks + 1]])


def _joined_at(samples: Samples, ends: Indices, starts: Indices) -> Samples:
    is_new, is_kept = np.diff(samples.piece, prepend=-1) != 0, np.ones(len(samples), bool)
    for end, start in zip(ends, starts, strict=True):
        is_new[end + 1 : start + 1] = is_kept[end + 1 : start] = False
    return samples.with_pieces(np.cumsum(is_new)).take(is_kept)


def cut_further(fit: Fit) -> Iterator[Samples]:
    """With breaks where the residuals are kinked, and where a term that acts within an edge comes on."""
    samples = fit.samples
    left = replace(samples, z=fit.residuals * samples.noise, jitter=0.0, weight=None).segmented()[0]
    is_kinked = kicks(left.t, left.z, left.segment, left.errors, left.axes, THRESHOLDS.kick / 2)
    starts = np.setdiff1d(left.windows.first[1:][is_kinked], samples.bounds[0])
    if len(starts):
        yield samples.cut(starts).without_scraps()
    yield from filter(None, [_cut_at_onsets(samples, (fit.law[index] for index in fit.law.fields))])


def cut_at_contacts(fit: Fit) -> Samples | None:
    """With breaks where a constraint takes hold. A fit cannot move that moment, and would bend the flight to it."""
    return _cut_at_onsets(fit.samples, (term for term in fit.law if isinstance(term.component, Constraint)))


def _cut_at_onsets(samples: Samples, terms: Iterable[Term]) -> Samples | None:
    schedules = [term.schedule for term in terms if term.schedule]
    onsets = [t for each in schedules for t in samples.within_pieces(each.times[each.levels[1:] > 0])]
    return samples.cut(np.searchsorted(samples.t, onsets)).without_scraps() if onsets else None


def with_fewer_switches(fit: Fit) -> Iterator[Law]:
    """Without the intervals that have shrunk to almost nothing, and then without the shortest that is left."""
    step = fit.samples.step
    spans = [span for term in fit.law if term.schedule for span in np.diff(term.schedule.times)]
    for shortest in sorted({step, *sorted(span * 1.001 for span in spans if step < span < 8 * step)[:1]}):
        if any(span < shortest for span in spans):
            terms = (term.scheduled(_tidied(term.schedule, shortest)) if term.schedule else term for term in fit.law)
            yield Law(tuple(terms), fit.law.steered)


def with_switches_at_breaks(fit: Fit) -> Iterator[Law]:
    """A switch just beside a break can hardly be told from one at the break, which needs no time of its own."""
    samples, law = fit.samples, fit.law
    first, last = samples.bounds
    breaks = np.sort(np.concatenate([samples.t[first] - 1e-3 * samples.step, samples.t[last] + 1e-3 * samples.step]))
    for index, term in enumerate(fit.law):
        if term.schedule is not None and term.component.on is None and len(times := term.schedule.times):
            nearest = breaks[np.minimum(np.searchsorted(breaks, times - 1.6 * samples.step), len(breaks) - 1)]
            is_beside = np.isin(times, samples.within_pieces(times)) & (abs(nearest - times) < 1.6 * samples.step)
            if is_beside.any():
                moved = np.sort(np.where(is_beside, nearest, times))
                law = law.replacing(index, term.scheduled(Schedule(moved, term.schedule.levels)))
    yield from [law] * (law is not fit.law)


def _tidied(schedule: Schedule, shortest: float) -> Schedule:
    times, levels = schedule.times.tolist(), list(schedule.levels)
    for at in range(len(times) - 1, 0, -1):
        if at < len(times) and times[at] - times[at - 1] < shortest:
            times[at - 1 : at + 1] = [(times[at] + times[at - 1]) / 2]
            del levels[at]
    changes = [at for at in range(len(times)) if np.any(levels[at] != levels[at + 1])]
    return Schedule(np.array(times)[changes], np.array(levels)[[0, *(at + 1 for at in changes)]])
