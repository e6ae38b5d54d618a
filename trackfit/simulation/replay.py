"""The world of a fit, in which the flight goes just as it was recorded."""

import cmath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from trackfit.errors import InputError
from trackfit.fitting.result import Body, Result
from trackfit.output import PathLike
from trackfit.physics.events import Event
from trackfit.physics.integrators import CONTINUOUS, integrator_named
from trackfit.physics.kinematics import dot
from trackfit.physics.law import Law
from trackfit.physics.world import Actor, Heading, World, event, values_of
from trackfit.reporting import load, load_fit
from trackfit.simulation.laws import fitted_law
from trackfit.tracks.record import Floats, Track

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
        velocity = facing * dot(velocity, facing)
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
