"""One law for several tracks: their flights are laid end to end, as pieces of one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.contest import Contest, best_fits
from trackfit.fitting.edges import with_fields_on
from trackfit.fitting.evidence import usual_miss, variance_scale
from trackfit.fitting.flight import Flight
from trackfit.fitting.result import Clock
from trackfit.fitting.ruling import Ruling
from trackfit.fitting.settle import Task
from trackfit.fitting.solver import Fit, solve
from trackfit.physics.law import Law
from trackfit.tracks.record import Tracks

Share = tuple[Ruling, Fit]
"""A ruling, and its law on one body's own flight."""
_GAP = 20
"""In samples."""


def merge(sources: Sequence[Tracks]) -> Tracks:
    """All the objects in one record, under names that tell them apart."""
    if len(sources) == 1:
        return sources[0]
    if len({source.length_unit for source in sources}) > 1:
        units = ", ".join(f"{source.source or 'a track'} in {source.length_unit or 'no unit'}" for source in sources)
        raise InputError(f"Tracks that are fitted together need one unit of length: {units}. Calibrate them alike.")
    objects, taken = [], Counter[str]()
    for source in sources:
        for track in source:
            stem = PurePath(source.source).stem
            name = f"{stem} {track.name}".strip() if len(source) > 1 or not stem else stem
            taken[name] += 1
            objects.append(replace(track, name=name if taken[name] == 1 else f"{name} ({taken[name]})"))
    return replace(
        sources[0],
        objects=tuple(objects),
        source=", ".join(source.source for source in sources if source.source),
        scale_error=max(source.scale_error for source in sources),
        notes=tuple(dict.fromkeys(note for source in sources for note in source.notes)),
    )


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


def fit_together(contests: Sequence[Contest | None], task: Task) -> list[Share | None]:
    singles = best_fits(contests)
    joint, delays, first_rows = _end_to_end(singles)
    contest = task.search(joint)
    for single in singles if contest.flight is joint else ():
        if not single.law.engine_count and (fit := contest.seed(with_fields_on(joint, single), single.integrator)):
            contest.climb(fit)
    if contest.best is None:
        raise InputError("No law can be fitted to these tracks together. Fit them one at a time.")
    ruling = Ruling(contest, task.unasked_rivals(contest))
    shares = (_share(ruling.fit, *parts) for parts in zip(singles, delays, first_rows, strict=True))
    return [(ruling, next(shares)) if single else None for single in contests]


def _end_to_end(singles: Sequence[Fit]) -> tuple[Flight, list[float], list[int]]:
    """The joint flight, and how far each one's times and rows were moved to make it."""
    flights = [fit.flight for fit in singles]
    if len({flight.axis for flight in flights if flight.curve is None}) > 1:
        raise InputError("Tracks that are fitted together need the same coordinates, but some have only x or only y.")
    step, delays, first_rows = max(flight.step for flight in flights), [0.0], [0]
    for before, after in pairwise(flights):
        delays.append(delays[-1] + before.t[-1] + _GAP * step - after.t[0])
        first_rows.append(first_rows[-1] + int(before.rows[-1]) + 1)
    noises = [
        max(fit.flight.noise, min(usual_miss(fit), 2 * fit.flight.noise), 0.02 * fit.flight.pixel) for fit in singles
    ]
    ticks = [flight.tick or 0.0 for flight in flights]
    has_heading = all(flight.heading is not None for flight in flights)
    joint = Flight(
        t=np.concatenate([flight.t + delay for flight, delay in zip(flights, delays, strict=True)]),
        z=np.concatenate([flight.z if flight.curve is None else flight.curve for flight in flights]),
        piece=np.concatenate([flight.piece + 2 * first for flight, first in zip(flights, first_rows, strict=True)]),
        rows=np.concatenate([flight.rows + first for flight, first in zip(flights, first_rows, strict=True)]),
        heading=np.concatenate([f.heading for f in flights if f.heading is not None]) if has_heading else None,
        axis=next((flight.axis for flight in flights if flight.curve is None), None),
        pixel=float(np.median([flight.pixel for flight in flights])),
        noise=min(noises),
        jitter=max(flight.jitter for flight in flights),
        tick=min(ticks) or None,
        tick_seen=all(flight.tick_seen for flight in flights),
        weight=np.repeat(min(noises) / np.array(noises), [len(flight) for flight in flights]),
    )
    return joint, delays, first_rows


def _share(joint: Fit, single: Fit, delay: float, first_row: int) -> Fit:
    """The joint law on one flight, with the joint fit's covariance."""
    part = joint.flight.take(np.isin(joint.flight.rows, single.flight.rows + first_row))
    flight = replace(part, t=single.flight.t, rows=single.flight.rows, noise=single.flight.noise, weight=None)
    law = Law(tuple(replace(a, switches=None if a.switches is None else a.switches - delay) for a in joint.law))
    own = solve(flight, Law(tuple(replace(a, held=frozenset(a.values)) for a in law)), joint.integrator)
    if own is None:
        raise InputError("One of the tracks does not obey the others' law at all. Fit them one at a time.")
    law = Law(tuple(replace(action, switches=moved.switches) for action, moved in zip(law, own.law, strict=True)))
    own = replace(own, law=law, keys=joint.keys)
    return replace(own, covariance=joint.covariance * variance_scale(joint) / variance_scale(own))
