"""One law for several tracks: their samples are laid end to end, as pieces of one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.selection.choice import Choice, choose
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver.gauss_newton import Fit, Iterate, Trajectory
from trackfit.fitting.solver.grid import Grid
from trackfit.motion.samples import Samples
from trackfit.physics.clues import Clues
from trackfit.physics.law import Law
from trackfit.physics.schedule import Schedule
from trackfit.tracks.record import Tracks

_GAP = 100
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
        time_error=max(source.time_error for source in sources),
        doubts=tuple(dict.fromkeys(doubt for source in sources for doubt in source.doubts)),
        notes=tuple(dict.fromkeys(note for source in sources for note in source.notes)),
    )


def choose_together(bodies: Sequence[Samples], task: Task) -> list[Choice | None]:
    """Each body's share of the one law, which is None for a body that the law leaves out wholly."""
    joint, delays, first_rows = _end_to_end(bodies)
    if not (choice := choose(Clues(joint), task)):
        raise InputError("No law can be fitted to these tracks together. Fit them one at a time.")
    return [_share(choice, *each) for each in zip(bodies, delays, first_rows, strict=True)]


def _end_to_end(bodies: Sequence[Samples]) -> tuple[Samples, list[float], list[int]]:
    """The joint samples, and how far each body's times and rows were moved to make them."""
    if len({body.axis for body in bodies}) > 1:
        raise InputError("Tracks that are fitted together need the same coordinates, but some have only x or only y.")
    step, delays, first_rows = max(body.step for body in bodies), [0.0], [0]
    for before, after in pairwise(bodies):
        delays.append(delays[-1] + before.t[-1] + _GAP * step - after.t[0])
        first_rows.append(first_rows[-1] + int(before.rows[-1]) + 2)
    noises, headings = (
        np.array([body.noise for body in bodies]),
        [each.heading for each in bodies if each.heading is not None],
    )
    rows, piece, segment = (
        np.concatenate([getattr(body, name) + first for body, first in zip(bodies, first_rows, strict=True)])
        for name in ("rows", "piece", "segment")
    )
    joint = replace(
        bodies[0],
        t=np.concatenate([body.t + delay for body, delay in zip(bodies, delays, strict=True)]),
        z=np.concatenate([body.z for body in bodies]),
        rows=rows,
        piece=piece,
        segment=segment,
        heading=np.concatenate(headings) if len(headings) == len(bodies) else None,
        noise=float(noises.min()),
        jitter=max(body.jitter for body in bodies),
        tick=min(body.tick or 0.0 for body in bodies) or None,
        tick_seen=all(body.tick_seen for body in bodies),
        weight=np.concatenate([body.weights * noises.min() / body.noise for body in bodies]),
    )
    return joint, delays, first_rows


def _share(choice: Choice, body: Samples, delay: float, first_row: int) -> Choice | None:
    """The joint fit on one body's own samples and clock."""
    fit, joint = choice.fit, choice.fit.samples
    own = np.flatnonzero(np.isin(joint.rows, body.rows + first_row))
    if len(own) < 3:
        return None
    part = joint.take(own)
    samples = replace(part, t=part.t - delay, rows=part.rows - first_row)
    terms = (t.scheduled(t.schedule and Schedule(t.schedule.times - delay, t.schedule.levels)) for t in fit.law)
    nodes = slice(fit.problem.grid.of_sample[own[0]], fit.problem.grid.of_sample[own[-1]] + 1)
    at = Trajectory(Law(tuple(terms), fit.law.steered), fit.trajectory.z[nodes], fit.trajectory.v[nodes])
    grid = Grid.of(samples, fit.problem.grid.step)
    problem = replace(fit.problem, samples=samples, grid=grid, surroundings=Clues(samples).surroundings)
    return choice.carried_to(
        Fit(problem, at, Iterate(problem, at, at.law.free), np.zeros(len(at.law.free)), fit.converged)
    )
