"""Worlds from a fit: the flight as it was recorded, and the same place for a flight that goes otherwise."""

from __future__ import annotations

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Body, Result
from trackfit.output import PathLike
from trackfit.physics.events import Event
from trackfit.physics.forces import Gravity, unit_vector
from trackfit.physics.integrators import CONTINUOUS, integrator_named
from trackfit.physics.law import Law
from trackfit.physics.run import Run
from trackfit.physics.world import Actor, Heading, Pair, Wall, World, along, event, values_of
from trackfit.report import load, load_fit
from trackfit.simulation.laws import fitted_law
from trackfit.tracks.record import Floats, Track

_ROWS_WITHOUT_TICKS = 1000
_SAME_SURFACE = 0.04
"""Of the path's extent: how far apart hits on one surface may lie. A game lets a body sink in by a tick's travel."""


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
    kept = [place for place, body in enumerate(result.objects) if len(_flight(body)[0])]
    if not kept:
        raise InputError("The fit found no flight, so there is no law to simulate. State one with --model alone.")
    tracks = replace(result.tracks, objects=tuple(result.tracks[place] for place in kept))
    return replace(result, tracks=tracks, objects=tuple(result[place] for place in kept))


def _flight(body: Body) -> tuple[Floats, np.ndarray, np.ndarray]:
    """The fit's own times, positions and velocities. A coordinate that was not measured is zero."""
    rows = body.kinematics
    used = (rows.part == "flight") & np.isfinite(rows.t) & (np.isfinite(rows.sim_x) | np.isfinite(rows.sim_y))
    x, y, vx, vy = (np.nan_to_num(column[used]) for column in (rows.sim_x, rows.sim_y, rows.sim_vx, rows.sim_vy))
    return rows.t[used], x + 1j * y, vx + 1j * vy


def recorded_world(result: Result) -> World:
    """Every event happens when it did."""
    start = min(_flight(body)[0][0] for body in result.objects)
    ends = [part.end for body in result.objects for part in body.parts if part.label == "flight"]
    last_event = max((each.t for body in result.objects for each in body.events), default=start)
    end = max([last_event, *ends])
    if not end > start:
        raise InputError("The fit's flight takes no time, so there is nothing to simulate. Fit the tracks again.")
    rate, names = result.clock.tick_hz, result[0].integrators
    integrator = integrator_named(names[0]) if rate and names else CONTINUOUS
    tick = 1 / rate if rate else (end - start) / _ROWS_WITHOUT_TICKS
    world = World((), integrator, tick, start, max(end, last_event + 1e-3 * tick), is_fitted=True)
    return replace(
        world, actors=tuple(_actor(*each, world) for each in zip(result.objects, result.tracks, strict=True))
    )


def _actor(body: Body, track: Track, world: World) -> Actor:
    t, position, velocity = _flight(body)
    law, heading = _with_heading(fitted_law(body), body, track, world)
    if heading and heading.steers:
        # A slow car's direction of travel is mostly noise, and any slip at the start would stay with it.
        facing = np.exp(1j * np.interp(t, heading.t, heading.angle))
        velocity = facing * along(velocity, facing)
    cues = [each for each in body.events if each.t > t[0] or each.kind == "collision"]
    cues += _restarts(body, velocity, world.tick, at_burns=not (heading and heading.steers))
    actor = Actor(
        body.name, _with_boosts(law, body), complex(position[0]), complex(velocity[0]), heading, cues=tuple(cues)
    )
    if t[0] == world.start:
        return actor
    if struck := [cue.t for cue in cues if cue.kind == "collision" and cue.t < t[0]]:
        lying = actor.position - actor.velocity * (t[0] - struck[-1])
        return replace(actor, position=lying, velocity=0j, waits=True)
    launch = event("launch", t[0], speed=abs(actor.velocity), direction=cmath.phase(actor.velocity))
    return replace(actor, velocity=0j, waits=True, cues=(launch, *cues))


def _restarts(body: Body, velocity: np.ndarray, tick: float, at_burns: bool) -> Iterator[Event]:
    """The fit takes up the state afresh after an event, a burn or a stretch that it left out. So does the replay."""
    t, position, _ = _flight(body)
    moments = [part.start for part in body.parts if part.label == "flight"]
    moments += [each.t + 1.5 * tick for each in body.events if each.kind not in ("impact", "stop")]
    if at_burns:
        moments += [switch + 1.5 * tick for term in body.terms for span in term.intervals or () for switch in span]
    for row in np.unique(np.searchsorted(t, moments)):
        if 0 < row < len(t):
            z, v = position[row], velocity[row]
            yield event("restart", t[row], x=z.real, y=z.imag, vx=v.real, vy=v.imag)


def _with_boosts(law: Law, body: Body) -> Law:
    """A fit gives the boost with each entry, rather than with the field."""
    entries = [values_of(each.parameters) for each in body.events if each.kind == "enter_field"]
    t, position, _ = _flight(body)
    places = np.interp([each.t for each in body.events if each.kind == "enter_field"], t, position)
    for place in law.fields:
        own = [
            entry.get("speed_factor", 1.0)
            for entry, z in zip(entries, places, strict=True)
            if len(t) == 1 or place == min(law.fields, key=lambda p: _from_edge(law, p, z))
        ]
        law = law.replacing(place, law[place].with_values(speed_factor=float(np.median(own or [1.0]))))
    return law


def _from_edge(law: Law, place: int, position: complex) -> float:
    return abs(abs(position - law[place].centre) - law[place].values["field_radius"])


def _is_driven(law: Law) -> bool:
    """Whether it has pedals and nothing that could bend its path, so that any bend is steering."""
    pedals = [action for action in law if action.force.switched]
    along_path = all(a.aim == "velocity" or "direction" not in a.values for a in pedals)
    return bool(pedals) and along_path and all(a.force.resists or a.force.switched for a in law)


def _with_heading(law: Law, body: Body, track: Track, world: World) -> tuple[Law, Heading | None]:
    """A game turns and then pushes, so a tick takes the heading at its end: the times allow for that."""
    is_ticked = world.integrator is not CONTINUOUS
    if _is_driven(law):
        t, _, velocity = _flight(body)
        clear = abs(velocity) >= 0.05 * abs(velocity).max()
        # Reversing flips the velocity, but not the car.
        angle = np.unwrap(np.angle(velocity[clear]), period=np.pi)
        law = Law(tuple(replace(a, aim="heading") if a.aim == "velocity" else a for a in law))
        return law, Heading(t[clear] + is_ticked * world.tick / 2, angle, steers=True)
    if any(action.aim == "heading" for action in law) and track.angle is not None:
        late = is_ticked * (0.5 + world.integrator.lead) * world.tick
        return law, Heading(body.kinematics.t + late, np.unwrap(track.angle))
    return law, None


def open_world(recorded: World, runs: Sequence[Run], result: Result) -> World:
    """Hits become the walls, rocks and bodies that caused them, so that they happen wherever a new path leads."""
    actors = tuple(map(_free_actor, recorded.actors, runs, result.objects))
    pairs: dict[tuple[int, int], Pair] = {}
    names = [run.name for run in runs]
    for first, run in enumerate(runs):
        for hit in (each for each in run.events if each.kind == "collision" and names.index(each.other or "") > first):
            second, given = names.index(hit.other or ""), values_of(hit.parameters)
            other = next(each for each in runs[second].events if each.kind == "collision" and each.t == hit.t)
            reach = abs(_place(hit) - _place(other))
            pairs.setdefault((first, second), Pair(first, second, reach, given["mass_ratio"], given["restitution"]))
    # A flight that was cut short by a hit or a stop may last longer under another law.
    ended = any(run.events and run.events[-1].kind in ("impact", "stop") for run in runs)
    end = recorded.end + ended * (recorded.end - recorded.start)
    return replace(recorded, actors=actors, pairs=tuple(pairs.values()), end=end)


def _place(logged: Event) -> complex:
    return complex(logged.parameters["x"].value, logged.parameters["y"].value)


def _free_actor(actor: Actor, run: Run, body: Body) -> Actor:
    path = run.position @ np.array([1, 1j])
    near = _SAME_SURFACE * float(np.hypot(*np.ptp(run.position, axis=0)))
    walls: dict[Wall, list[Event]] = {}
    cues = [cue for cue in actor.cues if cue.kind == "launch"]
    cues += [_as_tap(cue, body) for cue in actor.cues if cue.kind == "impulse"]
    for bounce in (cue for cue in actor.cues if cue.kind == "bounce"):
        given = values_of(bounce.parameters)
        logged = min(run.events, key=lambda each: abs(each.t - bounce.t), default=None)
        wall = logged and Wall(_place(logged), cmath.rect(1, given["normal"]), given["restitution"])
        if not logged or not wall or wall.height(path).min() < -near:
            # The path goes through this line elsewhere, so it was a bat or a corner, whose shape is unknown.
            cues.append(event("bounce", bounce.t, normal=given["normal"], restitution=given["restitution"]))
            continue
        known = (w for w in walls if abs(w.normal - wall.normal) < 0.1 and abs(w.height(wall.point)) < near)
        walls.setdefault(next(known, wall), []).append(logged)
    actor = replace(actor, cues=tuple(cues), walls=tuple(_mean_wall(*each) for each in walls.items()))
    return _with_obstacle(actor, run)


def _mean_wall(wall: Wall, hits: Sequence[Event]) -> Wall:
    """With the rebound of the replay's own hits, since a game's restitution is half a tick's gravity away from it."""
    height = float(np.mean([wall.height(_place(hit)) for hit in hits]))
    restitution = float(np.median([hit.parameters["restitution"].value for hit in hits]))
    return Wall(wall.point + height * wall.normal, wall.normal, max(restitution, 0.0))


def _with_obstacle(actor: Actor, run: Run) -> Actor:
    """With what ended the run: the nearest centre's rock, or else the ground, or else a wall across the path."""
    if not run.events or run.events[-1].kind != "impact":
        return actor
    place = _place(run.events[-1])
    if centres := {i: abs(place - action.centre) for i, action in enumerate(actor.law) if action.is_central}:
        nearest = min(centres, key=lambda i: centres[i])
        return replace(actor, rocks={nearest: centres[nearest]})
    back = -unit_vector(complex(*run.velocity[-1]))
    ups = [-cmath.rect(1, action.values["direction"]) for action in actor.law if isinstance(action.force, Gravity)]
    normal = ups[0] if ups and (back / ups[0]).real > 0 else back
    return replace(actor, walls=(*actor.walls, Wall(place, normal, None)))


def _as_tap(impulse: Event, body: Body) -> Event:
    """Only a tap that is known to set the velocity does so, and only along its own axis."""
    given = values_of(impulse.parameters)
    if "tap_velocity" in body.quantities:
        names = ["vx" if abs(given["dvx"]) > abs(given["dvy"]) else "vy"]
    else:
        names = ["dvx", "dvy"]
    return event("impulse", impulse.t, None, **{name: given[name] for name in names})


def under(actor: Actor, law: Law) -> Actor:
    """The actor under another law. A rock stays with its centre."""
    sizes = {actor.law[place].centre: size for place, size in actor.rocks.items()}
    rocks = {i: sizes[action.centre] for i, action in enumerate(law) if action.is_central and action.centre in sizes}
    return replace(actor, law=law, rocks=rocks)
