"""Fit the tracks of one recording, or of several together."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from trackfit.errors import UsageError
from trackfit.fitting import clock, contacts
from trackfit.fitting.clock import Timeline
from trackfit.fitting.contest import Contest, best_fits
from trackfit.fitting.evidence import at_noise
from trackfit.fitting.findings import Findings, unfitted
from trackfit.fitting.measures import Gauge
from trackfit.fitting.prepare import FEWEST_SAMPLES, prepare
from trackfit.fitting.result import Body, Clock, Result
from trackfit.fitting.ruling import Ruling
from trackfit.fitting.settle import Task, amended, settle
from trackfit.fitting.ticks import lags_from
from trackfit.fitting.together import Share, fit_together, joint_clock, merge
from trackfit.physics.expression import as_model
from trackfit.physics.forces import Force, Model
from trackfit.physics.integrators import integrator_named
from trackfit.tracks.record import Track, Tracks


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
    sources = [tracks] if isinstance(tracks, Tracks) else list(tracks)
    if len(sources) != 1 and not (together and sources):
        raise UsageError("fit takes one set of tracks, or several with together=True.")
    merged = merge(sources)
    recordings = [Recording(source, task, tick) for source in sources]
    contests = [contest for recording in recordings for contest in recording.contests]
    if together and sum(contest is not None for contest in contests) > 1:
        shares = fit_together(contests, task)
    else:
        shares = [_alone(contest, task) if contest else None for contest in contests]
    remaining = zip(merged, shares, strict=True)
    bodies = [body for r in recordings for body in r.bodies(list(islice(remaining, len(r.subjects))))]
    clocks = [recording.clock() for recording in recordings]
    return Result(
        merged, joint_clock(clocks), tuple(bodies), {name: value for name, value in settings.items() if value}
    )


def _alone(contest: Contest, task: Task) -> Share:
    ruling = Ruling(contest, task.unasked_rivals(contest))
    return ruling, ruling.fit


class Recording:
    """The objects of one video or file, each with the law that fits it alone."""

    def __init__(self, tracks: Tracks, task: Task, tick: float | None):
        timeline, self.subjects = prepare(tracks, tick)
        settled = [settle(s.flight, task) if len(s.flight) >= FEWEST_SAMPLES else None for s in self.subjects]
        self.timeline, settled = _with_clock_from_laws(timeline, settled, task)
        self.contests = [contest if contest and contest.best else None for contest in settled]
        self.flights = [contest.flight for contest in self.contests if contest]
        self.gauge = Gauge(tracks.length_unit, tracks.scale_error, self.timeline.tick, self.timeline.tick_error)

    def clock(self) -> Clock:
        return clock.describe(self.timeline, self.flights)

    def bodies(self, shares: Sequence[tuple[Track, Share | None]]) -> list[Body]:
        times = [self.timeline.shown[subject.whole.rows] for subject in self.subjects]
        found = [
            share and Findings(track.name, subject, *share, t, self.gauge)
            for (track, share), subject, t in zip(shares, self.subjects, times, strict=True)
        ]
        jumps = {f.name: f.story.jumps + f.story.launches + f.story.endings for f in found if f}
        step, extent = (max((getattr(f, name) for f in self.flights), default=0) for name in ("step", "extent"))
        collisions = contacts.collisions(jumps, 2.5 * step, 0.5 * extent, self.gauge)
        return [
            findings.body(collisions) if findings else unfitted(track.name, subject, t)
            for findings, (track, _), subject, t in zip(found, shares, self.subjects, times, strict=True)
        ]


def _with_clock_from_laws(
    timeline: Timeline, contests: list[Contest | None], task: Task
) -> tuple[Timeline, list[Contest | None]]:
    """A law shows each frame's lag where smoothing cannot: in short arcs, and in slow motion."""
    for _ in range(3):
        fits = best_fits(contests)
        if not timeline.is_seen or all(at_noise(fit) and not fit.flight.jitter for fit in fits):
            break
        paths = [(fit.z[fit.flight.grid.of_sample], fit.v[fit.flight.grid.of_sample]) for fit in fits]
        recounted = clock.recount(timeline, lags_from([fit.flight for fit in fits], paths))
        if np.allclose(recounted.game, timeline.game, rtol=0, atol=0.3 * (timeline.tick or 0)):
            break
        again = [task.resume(recounted.retimed(c.flight), c.best) if c and c.best else None for c in contests]
        if _misfit(again) >= _misfit(contests):
            break
        timeline, contests = recounted, [amended(contest, task) if contest else None for contest in again]
    return timeline, contests


def _misfit(contests: Sequence[Contest | None]) -> float:
    return sum(len(fit.flight) * math.log(np.mean(abs(fit.misses) ** 2) + 1e-300) for fit in best_fits(contests))
