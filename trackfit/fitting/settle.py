"""Settle which samples a law covers: leave out what no law explains, rather than bend the law to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from trackfit.fitting.contest import Contest
from trackfit.fitting.edges import with_fields_on
from trackfit.fitting.evidence import at_noise, closeness, explains, room, scatter, tolerance, usual_miss
from trackfit.fitting.flight import Flight
from trackfit.fitting.jumps import doubtful_breaks, jumps_between
from trackfit.fitting.kinks import split_at_kinks
from trackfit.fitting.moves import released
from trackfit.fitting.noise import typical, with_noise
from trackfit.fitting.parts import MAIN_FLIGHT
from trackfit.fitting.search import search
from trackfit.fitting.solver import Fit, solve
from trackfit.fitting.states import States
from trackfit.physics.forces import Model
from trackfit.physics.integrators import Integrator
from trackfit.physics.kinematics import Indices
from trackfit.tracks.record import Floats

_MOST_OUTLIERS = 0.12
_MOST_AMENDMENTS = 6
_ROOM_FOR_RIVALS = 2.5
_ONE_FLIGHT = 0.8
"""Of the distance flown."""


@dataclass(frozen=True)
class Task:
    """What the user asked for."""

    model: Model | None
    integrator: Integrator | None

    def search(self, flight: Flight, engines: bool = True) -> Contest:
        return search(flight, self.model, self.integrator, engines)

    def unasked_rivals(self, contest: Contest) -> list[Fit]:
        """A named law that leaves something unexplained is held against all the others."""
        fit = contest.best
        if self.model is None or fit is None or room(fit) < _ROOM_FOR_RIVALS or fit.flight.curve is not None:
            return []
        others = search(fit.flight, None, self.integrator, engines=False)
        return others.contenders if others.flight is fit.flight else []

    def resume(self, flight: Flight, fit: Fit, climb: bool = True) -> Contest:
        """Go on from a fit, on samples that differ a little from its own."""
        contest = Contest(flight, self.integrator, named=self.model is not None)
        if (again := contest.seed(fit.law, fit.integrator, fit)) and climb:
            contest.climb(again)
            contest.retry_central()
        return contest


def settle(flight: Flight, task: Task) -> Contest:
    shares = path_shares(flight)
    anchors = list(_anchors(flight))
    first = None
    # One long flight with scraps after it is the commonest track, and the scraps would mislead the search.
    if len(shares) > 1 and shares.max() > _ONE_FLIGHT:
        first = amended(task.search(with_noise(anchors.pop(0))), task)
        if first.best and explains(first.best) and first.flight.curve is None:
            return _up_to_impact(_extended(first, flight, task), task)
    contest = first or amended(task.search(flight), task)
    whole = contest.best
    if whole and not explains(whole) and contest.flight.curve is None:
        for anchor in anchors:
            part = amended(
                task.search(with_noise(anchor), engines=len(anchor.bounds[0]) < len(contest.flight.bounds[0])), task
            )
            fit = part.best
            if (
                fit
                and usual_miss(fit) < usual_miss(whole) / 3
                and usual_miss(fit) < 3 * tolerance(fit) * fit.flight.noise
            ):
                return _up_to_impact(_extended(part, flight, task), task)
    return _up_to_impact(
        _extended(contest, flight, task) if first and whole and contest.flight.curve is None else contest, task
    )


def _up_to_impact(contest: Contest, task: Task) -> Contest:
    """A dull hit on a planet ends the flight, even if the pull still explains the tumbling after it."""
    fit, flight = contest.best, contest.flight
    if fit is None or len(flight.bounds[0]) < 2 or not fit.law.has_centre:
        return contest
    flown = np.cumsum(path_shares(flight))
    for piece, jump in enumerate(jumps_between(States(fit))):
        if jump and jump.is_real and jump.is_dull and flown[piece] > MAIN_FLIGHT:
            shorter = task.resume(flight.take(slice(flight.bounds[1][piece] + 1)), fit)
            return amended(shorter, task) if shorter.best else contest
    return contest


def amended(contest: Contest, task: Task) -> Contest:
    """Use the law to find bad points, kinks that were missed, and breaks where nothing happened."""
    searched = contest.best
    for _ in range(_MOST_AMENDMENTS):
        fit = contest.best
        if fit is None:
            break
        flight = _with_missed_kinks(fit) or _without_misfits(fit) or _without_strays(fit)
        if flight is None:
            if not (fit := _healed(fit) or _boosted(fit)):
                break
            flight = fit.flight
        again = task.resume(flight, fit, climb=False)
        if again.best is None:
            break
        contest = again
    fit = contest.best
    if fit is None or searched is None or fit is searched:
        return contest
    # A law that was chosen among bad points may be the wrong one.
    if fit.flight.curve is None and scatter(fit) < scatter(searched) / 2:
        afresh = task.search(fit.flight)
        if afresh.flight is not fit.flight:
            return afresh
        contest, fit = afresh, afresh.seed(fit.law, fit.integrator, fit) or fit
    contest.climb(fit)
    return contest


def _piece_misses(fit: Fit) -> Floats:
    """In units of the noise, allowing for the start that each piece is free to choose."""
    first, last = fit.flight.bounds
    spare = np.maximum(last - first - 1, 1) * fit.flight.axes
    return np.sqrt(np.add.reduceat(abs(fit.white) ** 2, first) / spare)


def _without_misfits(fit: Fit) -> Flight | None:
    flight, size = fit.flight, abs(fit.white)
    usual = max(typical(size), 0.7, 0.02 * flight.pixel / flight.noise)
    bad = size > max(4.5 * usual, 0.5 * size.max())
    bad |= _lone(size > 4.5 * usual)
    first, last = flight.bounds
    pieces = _piece_misses(fit) > max(3 * usual, tolerance(fit))
    mostly = np.add.reduceat(size > 2 * usual, first) > 0.4 * (last - first + 1)
    if (pieces & mostly).any() and not (pieces & mostly).all():
        return flight.take(~np.repeat(pieces & mostly, last - first + 1))
    if not bad.any() or bad.mean() > _MOST_OUTLIERS or len(flight) - bad.sum() < 8:
        return None
    return flight.take(~bad).without_scraps()


def _lone(mask: np.ndarray) -> np.ndarray:
    padded = np.pad(mask, 2)
    return mask & ~padded[:-4] & ~padded[4:]


def _with_missed_kinks(fit: Fit) -> Flight | None:
    """A kink stands out better once the law's own acceleration is taken away."""
    flight = fit.flight
    if at_noise(fit) or flight.jitter:
        return None
    split = split_at_kinks(replace(flight, z=fit.misses), trust_clock=True)
    if len(split.bounds[0]) == len(flight.bounds[0]):
        return None
    cut = replace(flight.take(np.isin(flight.rows, split.rows)), piece=split.piece).without_scraps()
    trial = solve(cut, fit.law, fit.integrator)
    few = len(cut.bounds[0]) - len(flight.bounds[0]) <= 1 + len(flight) // 100
    return cut if trial and scatter(trial) < 0.5 * scatter(fit) and (few or at_noise(trial)) else None


def _without_strays(fit: Fit) -> Flight | None:
    """A few samples that are far from all the others fit any law, and so test none."""
    flight = fit.flight
    first, last = flight.bounds
    far = np.pad(flight.t[first[1:]] - flight.t[last[:-1]] > 8 * flight.step, 1, constant_values=True)
    strays = far[:-1] & far[1:] & (last - first < 4)
    return flight.take(~np.repeat(strays, last - first + 1)) if 0 < strays.sum() < len(strays) / 2 else None


def _joined(flight: Flight, breaks: Sequence[int]) -> Flight:
    return replace(flight, piece=np.zeros(len(flight), np.intp)).cut(np.delete(flight.bounds[0][1:], list(breaks)))


def _healed(fit: Fit) -> Fit | None:
    idle, sharp = doubtful_breaks(fit)
    choices = [idle + sharp, idle, *([one] for one in (idle + sharp)[:_MOST_AMENDMENTS])]
    for breaks in dict.fromkeys(tuple(choice) for choice in choices if choice):
        trial = solve(_joined(fit.flight, breaks), fit.law, fit.integrator, fit)
        if trial and closeness(fit, trial) < 8 * fit.flight.axes * len(breaks):
            return trial
    return None


def _boosted(fit: Fit) -> Fit | None:
    """Jumps in speed alone, where a field begins, are that field's boost."""
    jumps = list(enumerate(jumps_between(States(fit)))) if fit.law.fields else []
    for place in fit.law.fields:
        field = fit.law[place]
        times, boosts = np.array(field.switches), {}
        for piece, jump in jumps if "speed_factor" not in field.force.fixed and len(times) else ():
            if jump and jump.is_boost:
                entry = 2 * np.argmin(abs(times[::2] - jump.t))
                if abs(times[entry] - jump.t) < 6 * fit.flight.step:
                    times[entry], boosts[piece] = jump.t, abs(jump.after[0] / jump.before[0])
        if boosts:
            field = replace(field.with_values(speed_factor=median(boosts.values())), switches=times)
            law = released(fit.law.replacing(place, field), (place, "speed_factor"))
            trial = solve(_joined(fit.flight, list(boosts)), law, fit.integrator, fit)
            if trial and closeness(fit, trial) < 16 * len(boosts):
                return trial
    return None


def path_shares(flight: Flight) -> Floats:
    """Each piece's share of the distance flown."""
    steps = np.append(abs(np.diff(flight.z)) * (np.diff(flight.piece) == 0), 0)
    lengths = np.add.reduceat(steps, flight.bounds[0])
    return lengths / (lengths.sum() or 1)


def _anchors(flight: Flight) -> Iterator[Flight]:
    """Parts that may obey one law although the whole does not: the longest pieces, then the start, then the end."""
    first, last = flight.bounds
    shares = path_shares(flight)
    order = np.argsort(-shares)
    longest = order[: np.searchsorted(np.cumsum(shares[order]), 0.55) + 1]
    if len(longest) < len(shares):
        flight = flight.take(np.repeat(np.isin(np.arange(len(shares)), longest), last - first + 1))
        yield flight
    count = len(flight)
    if count >= 20:
        yield flight.take(slice(0, int(0.55 * count))).without_scraps()
        yield flight.take(slice(int(0.45 * count), count)).without_scraps()


def _extended(part: Contest, whole: Flight, task: Task) -> Contest:
    """Take in the rest of the flight, as far as the same law holds."""
    assert part.best
    fit = start = part.best
    whole = replace(whole, noise=fit.flight.noise, jitter=fit.flight.jitter)
    allowed = max(1.6 * np.sqrt(scatter(fit)), 1.6)
    for side in (1, -1):
        stride = max(len(whole) // 8, 1)
        while stride:
            beyond = (
                whole.rows[whole.rows > fit.flight.rows[-1]][:stride]
                if side > 0
                else whole.rows[whole.rows < fit.flight.rows[0]][-stride:]
            )
            trial = _with_rows(fit, whole, beyond) if len(beyond) else None
            if trial and _holds(trial, beyond, allowed):
                fit = trial
            else:
                stride //= 2
    for piece in np.setdiff1d(whole.piece, whole.piece[np.isin(whole.rows, fit.flight.rows)]):
        rows = whole.rows[whole.piece == piece]
        between = fit.flight.rows[0] < rows[0] < fit.flight.rows[-1]
        if between and (trial := _with_rows(fit, whole, rows)) and _holds(trial, rows, allowed):
            fit = trial
    if fit is start:
        return part
    contest = amended(task.resume(_without_stubs(fit.flight, whole), fit), task)
    if not contest.best:
        return part
    # More samples may have shown a truer law, which in turn holds further.
    is_truer = scatter(contest.best) < 0.7 * scatter(fit) and len(contest.flight) > len(start.flight)
    return _extended(contest, whole, task) if is_truer else contest


def _without_stubs(flight: Flight, whole: Flight) -> Flight:
    """Any law fits the first few samples of a piece; that does not make the piece explained."""
    taken, there = (
        np.bincount(whole.piece[np.isin(whole.rows, flight.rows)], minlength=whole.piece[-1] + 1),
        np.bincount(whole.piece),
    )
    stub = (taken < 0.6 * there) & (taken < 0.2 * len(flight))
    return flight.take(~np.isin(flight.rows, whole.rows[stub[whole.piece]])).without_scraps()


def _with_rows(fit: Fit, whole: Flight, rows: Indices) -> Fit | None:
    flight = whole.take(np.isin(whole.rows, np.append(fit.flight.rows, rows)))
    return solve(flight, with_fields_on(flight, fit), fit.integrator, fit)


def _holds(fit: Fit, rows: Indices, allowed: float) -> bool:
    new = abs(fit.white[np.isin(fit.flight.rows, rows)])
    return bool(scatter(fit) < allowed**2 and np.mean(new**2) / fit.flight.axes < (1.5 * allowed) ** 2)
