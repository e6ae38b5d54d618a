"""The worlds of a fit, in which the flight goes just as it was recorded."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Body, Result
from trackfit.motion.arrays import vectors
from trackfit.output import PathLike
from trackfit.physics.integrators import CONTINUOUS, integrator_named
from trackfit.physics.step import Stepping
from trackfit.physics.world import World
from trackfit.reporting import load, load_fit
from trackfit.simulation.recorded import Recorded, flight_of
from trackfit.tracks.record import Track

_ROWS_WITHOUT_TICKS = 1000


def read_fit(path: PathLike) -> Result:
    """A result folder, its fit.json, or a fit.json that stands alone."""
    path = Path(path) if Path(path).is_file() else Path(path, "fit.json")
    if path.suffix.lower() != ".json":
        raise InputError(f"{path} is not a fit. Analyse it first with -o DIR, and then run: trackfit simulate DIR")
    return load(path) if path.name == "fit.json" and path.with_name("kinematics.csv").exists() else load_fit(path)


def has_rows(result: Result) -> bool:
    return any(len(track) > 1 for track in result.tracks)


def flying_only(result: Result) -> Result:
    """Without the objects for which no flight was fitted."""
    kept = [place for place, body in enumerate(result.objects) if len(flight_of(body)[0])]
    if not kept:
        raise InputError("The fit found no flight, so there is no law to simulate. State one with --model alone.")
    tracks = replace(result.tracks, objects=tuple(result.tracks[place] for place in kept))
    return replace(result, tracks=tracks, objects=tuple(result[place] for place in kept))


def recorded_worlds(result: Result) -> Iterator[tuple[World, list[Recorded]]]:
    """One for each group of bodies that act on each other. It steps as the fit of its longest flight did."""
    paths = {body.name: _path_of(body, track) for body, track in zip(result.objects, result.tracks, strict=True)}
    for bodies in _groups(flying_only(result)):
        longest = max(bodies, key=lambda body: len(flight_of(body)[0]))
        stepping, tick = _stepping(longest, result)
        is_ticked = stepping.integrator is not CONTINUOUS
        every = [Recorded(body, result.tracks[body.name], tick, is_ticked) for body in bodies]
        start, end = min(each.start for each in every), max(each.end for each in every)
        if not end > start:
            raise InputError("The fit's flight takes no time, so there is nothing to simulate. Fit the tracks again.")
        actors, moments = tuple(each.actor() for each in every), flight_of(longest)[0]
        given = paths if has_rows(result) else {name: paths[name] for name in paths.keys() - {a.name for a in actors}}
        yield World(actors, stepping, tick, start, end, moments, given, is_fitted=True, is_replay=True), every


def _stepping(body: Body, result: Result) -> tuple[Stepping, float]:
    rate = result.clock.tick_hz
    integrator = integrator_named(body.integrators[0]) if body.integrators and (rate or body.step) else CONTINUOUS
    if body.step:
        return Stepping(integrator, body.step.ticks), body.step.seconds
    flights = [part for part in body.parts if part.label == "flight"] or body.parts
    return Stepping(integrator), 1 / rate if rate else (flights[-1].end - flights[0].start) / _ROWS_WITHOUT_TICKS


def _groups(result: Result) -> list[list[Body]]:
    group = {body.name: {body.name} for body in result.objects}
    for body in result.objects:
        for other in [term.other for term in body.terms] + [each.other for each in body.events]:
            if other in group:
                joined = group[body.name] | group[other]
                group |= dict.fromkeys(joined, joined)
    distinct = dict.fromkeys(map(frozenset, group.values()))
    return [[body for body in result.objects if body.name in names] for names in distinct]


def _path_of(body: Body, track: Track) -> Callable[[Any], Any]:
    """The fitted path where there is one, and otherwise the measured."""
    rows = body.kinematics
    fitted = rows.sim_x + 1j * rows.sim_y
    path = np.where(np.isfinite(fitted), fitted, vectors(np.nan_to_num(track.position)))
    return lambda t: np.interp(t, rows.t, path)
