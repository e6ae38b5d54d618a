"""Fit the tracks of one recording, or of several together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trackfit.errors import UsageError
from trackfit.fitting import clock, contacts
from trackfit.fitting.clock import Timeline
from trackfit.fitting.contest import Contest
from trackfit.fitting.evidence import at_noise, scatter
from trackfit.fitting.findings import Findings, unfitted
from trackfit.fitting.measures import Gauge
from trackfit.fitting.prepare import FEWEST_SAMPLES, Subject, prepare
from trackfit.fitting.result import Result
from trackfit.fitting.search import search
from trackfit.fitting.settle import Task, amended, settle
from trackfit.fitting.solver import Fit
from trackfit.fitting.ticks import lags_from
from trackfit.physics.expression import as_model
from trackfit.physics.forces import Force, Model
from trackfit.physics.integrators import integrator_named
from trackfit.tracks.record import Tracks


def fit(
    tracks: Tracks | Sequence[Tracks],
    model: str | Force | Model | None = None,
    *,
    together: bool = False,
    tick: float | None = None,
    integrator: str | None = None,
) -> Result:
    """Find the law of each object, or fit the one that `model` names.

    `together` fits one law to all the objects, each with its own start. `tick` is the game's rate in Hz and
    `integrator` its way of stepping, where they are known.
    """
    if tick is not None and not (math.isfinite(tick) and tick > 0):
        raise UsageError(f"The tick rate must be a positive number of ticks a second, not {tick}.")
    task = Task(None if model is None else as_model(model), integrator_named(integrator) if integrator else None)
    settings = {"model": task.model and repr(task.model), "together": together, "tick": tick, "integrator": integrator}
    timeline, subjects = prepare(tracks, tick)
    contests = [settle(s.flight, task) if len(s.flight) >= FEWEST_SAMPLES else None for s in subjects]
    timeline, contests = _with_clock_from_laws(timeline, contests, task)

    gauge = Gauge(tracks.length_unit, tracks.scale_error, timeline.tick, timeline.tick_error)
    times = [timeline.game[subject.whole.rows] for subject in subjects]
    found = {
        place: Findings(tracks[place].name, subjects[place], contest, times[place], gauge)
        for place, contest in enumerate(contests)
        if contest and contest.best
    }
    flights = [findings.fit.flight for findings in found.values()]
    jumps = {f.name: f.story.jumps + f.story.launches + f.story.endings for f in found.values()}
    within, reach = 2.5 * max((f.step for f in flights), default=0), 0.5 * max((f.extent for f in flights), default=0)
    collisions = contacts.collisions(jumps, within, reach, gauge)
    bodies = [
        found[place].body(collisions, _unasked_rivals(found[place].fit, task))
        if place in found
        else unfitted(track.name, subjects[place], times[place])
        for place, track in enumerate(tracks)
    ]
    return Result(tracks, clock.describe(timeline, flights), tuple(bodies), {k: v for k, v in settings.items() if v})


def _unasked_rivals(fit: Fit, task: Task) -> list[Fit]:
    """A named law that leaves something unexplained is held against all the others."""
    if task.model is None or at_noise(fit) or fit.flight.curve is not None:
        return []
    contest = search(fit.flight, None, task.integrator)
    return contest.contenders if contest.flight is fit.flight else []


def _with_clock_from_laws(
    timeline: Timeline, contests: list[Contest | None], task: Task
) -> tuple[Timeline, list[Contest | None]]:
    """A law shows each frame's lag where smoothing cannot: in short arcs, and in slow motion."""
    for _ in range(3):
        fits = [contest.best for contest in contests if contest and contest.best]
        if not timeline.is_seen or all(at_noise(fit) and not fit.flight.jitter for fit in fits):
            break
        paths = [(fit.z[fit.flight.grid.of_sample], fit.v[fit.flight.grid.of_sample]) for fit in fits]
        recounted = clock.recount(timeline, lags_from([fit.flight for fit in fits], paths))
        if np.allclose(recounted.game, timeline.game, rtol=0, atol=0.3 * (timeline.tick or 0)):
            break
        again = [c and c.best and task.resume(recounted.retimed(c.flight), c.best) for c in contests]
        if _misfit([c and c.best for c in again]) >= _misfit([c and c.best for c in contests]):
            break
        timeline, contests = recounted, [contest and amended(contest, task) for contest in again]
    return timeline, contests


def _misfit(fits: Sequence[Fit | None]) -> float:
    return sum(len(f.flight) * math.log(np.mean(abs(f.misses) ** 2) + 1e-300) for f in fits if f)
