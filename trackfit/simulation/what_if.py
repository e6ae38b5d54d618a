"""The place in which a recorded flight happened, for a flight that goes otherwise."""

import cmath
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting.result import Body, Result
from trackfit.physics.events import Event
from trackfit.physics.forces import Gravity, unit_vector
from trackfit.physics.law import Law
from trackfit.physics.run import Run
from trackfit.physics.world import Actor, Pair, Wall, World, event, values_of, vectors

_SAME_SURFACE = 0.04
"""Of the path's extent: how far apart hits on one surface may lie. A game lets a body sink in by a tick's travel."""


def open_world(recorded: World, runs: Sequence[Run], result: Result) -> World:
    """Hits become the walls, rocks and bodies that caused them, so that they happen wherever a new path leads."""
    actors = tuple(map(_free_actor, recorded.actors, runs, result.objects, strict=False))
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
    path = vectors(run.position)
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
