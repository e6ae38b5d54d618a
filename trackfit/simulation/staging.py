"""Set up a world as the options say: its start, its surfaces, the player's keys and a second body."""

import cmath
import math
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from trackfit.errors import UsageError
from trackfit.motion.arrays import dot
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.law import Law
from trackfit.physics.records import Event
from trackfit.physics.step import Stepping
from trackfit.physics.world import Actor, Heading, Pair, Rock, Wall, World
from trackfit.simulation import options

_TICKS_A_SECOND = 60.0
_OTHER = "other"
_SECONDS = 10.0
_SECONDS_AFTER_LAST_KEY = 2.0


@dataclass(frozen=True)
class Stage:
    """The options that describe the first body and its surroundings, as the user gave them."""

    start: Any = None
    speed: Any = None
    angle: Any = None
    entry: Any = None
    rock: Any = None
    floor: Any = None
    wall: Any = None
    restitution: Any = None
    tap: Any = None
    heading: Any = None
    turn: Any = None
    steer: Any = None
    other: Any = None

    @property
    def labels(self) -> list[str]:
        """One for each option that was given."""
        return [options.label(name, value) for name, value in vars(self).items() if options.repeats(value)]


def stated_world(law: Law, stage: Stage) -> World:
    world = staged(
        World((Actor("body", law, 0j, 0j),), Stepping(CONTINUOUS), 1 / _TICKS_A_SECOND, 0.0, _SECONDS), stage
    )
    actor = world.actors[0]
    if actor.position in law.centres.values() and stage.start is None:
        raise UsageError("The body would start at the centre of the pull. Give --start X,Y, or --entry for a field.")
    keys = [cue.t for cue in actor.cues] + list(actor.heading.t if actor.heading else ())
    keys += [t for term in law if term.schedule for t in term.schedule.times]
    return replace(world, end=max(_SECONDS, float(max(keys, default=0)) + _SECONDS_AFTER_LAST_KEY))


def staged(world: World, stage: Stage) -> World:
    actor = _launched(world.actors[0], stage)
    actor = replace(actor, rocks=_rocks(actor, stage), heading=_heading(actor, stage))
    actor = replace(actor, walls=(*actor.walls, *_walls(actor, stage)))
    if taps := options.taps(stage.tap):
        kept = (cue for cue in actor.cues if not (isinstance(cue, Event) and cue.kind == taps[0].kind))
        actor = replace(actor, cues=(*kept, *taps))
    world = replace(world, actors=(actor, *world.actors[1:]))
    if stage.other is not None:
        world = _with_other(world, stage.other)
    names = {actor.name for actor in world.actors} | set(world.paths)
    for term in (term for term in world.actors[0].law if "with" in term.component.choices):
        if term.component.chosen.get("with") not in names:
            raise UsageError(f"{term.component.kind} needs another body. Add one with --other.")
    return world if stage.restitution is None else _with_restitution(world, stage)


def _launched(actor: Actor, stage: Stage) -> Actor:
    position = actor.position if stage.start is None else options.point("start", stage.start)
    speed = abs(actor.velocity) if stage.speed is None else options.finite("speed", stage.speed, lowest=0)
    angle = cmath.phase(actor.velocity) if stage.angle is None else options.degrees("angle", stage.angle)
    if stage.entry is not None:
        if stage.start is not None or stage.angle is not None:
            raise UsageError("--entry sets both the place and the direction, so it takes no --start or --angle.")
        if not actor.law.fields:
            raise UsageError("--entry starts at a field's edge, so the law needs a term with a field_radius.")
        field, steepness = actor.law.fields[0], options.degrees("entry", stage.entry)
        if not 0 <= steepness <= math.pi or not speed:
            raise UsageError("--entry takes 0 to 180 degrees from the edge's tangent, and needs a --speed.")
        position, angle = actor.law.centres[field] - (actor.law[field].edge or 0), math.pi / 2 - steepness
    return replace(actor, position=position, velocity=cmath.rect(speed, angle))


def _rocks(actor: Actor, stage: Stage) -> tuple[Rock, ...]:
    centres, rocks = actor.law.centres, actor.rocks
    if radii := [options.finite("rock", radius, lowest=0) for radius in options.listed(stage.rock)]:
        if len(radii) not in (1, len(centres)) or not centres:
            raise UsageError(f"--rock takes one radius, or one for each centre, and the law has {len(centres)}.")
        rocks = tuple(Rock(index, size) for index, size in zip(centres, radii * len(centres), strict=False) if size)
    for rock in rocks if radii or stage.start is not None else ():
        if (distance := abs(actor.position - centres[rock.term])) < rock.radius * (1 - 1e-9):
            raise UsageError(
                f"The body starts {distance:g} from a centre, inside its rock of radius {rock.radius:g}. "
                "Give another --start, or a smaller --rock."
            )
    return rocks


def _walls(actor: Actor, stage: Stage) -> list[Wall]:
    """Each faces the start. One that the body starts on faces the others, or else the way that it sets off."""
    walls = []
    for option, axis, places in (("floor", 1j, stage.floor), ("wall", 1 + 0j, stage.wall)):
        own = [Wall(axis * options.finite(option, place), axis, None) for place in options.listed(places)]
        for wall in own:
            others = sum(wall.height(other.point) for other in own)
            side = wall.height(actor.position) or others or (option == "floor") or dot(actor.velocity, axis)
            walls.append(replace(wall, normal=-axis) if side < 0 else wall)
    return walls


def _heading(actor: Actor, stage: Stage) -> Heading | None:
    turn, steer = options.repeats(stage.turn), options.repeats(stage.steer)
    if turn and steer:
        raise UsageError("--turn is for a body that drifts and --steer for one that grips. Give one of them.")
    is_stated = turn or steer or stage.heading is not None
    if not is_stated and (actor.heading or not actor.needs_heading):
        return actor.heading
    if stage.heading is not None:
        first = options.degrees("heading", stage.heading)
    elif actor.heading:
        first = float(actor.heading.angle[0])
    elif (up := actor.law.up) and not steer:
        first = cmath.phase(up)
    else:
        first = cmath.phase(actor.velocity) if stage.angle is None else options.degrees("angle", stage.angle)
    t, turned = options.turns("steer" if steer else "turn", steer or turn)
    return Heading(t, first + turned, steers=bool(steer) or actor.law.steered)


def _with_other(world: World, other: Any) -> World:
    given = {"mass": 1.0, "reach": 1.0} | options.named("other", other, ("x", "y", "vx", "vy", "mass", "reach"))
    if world.is_fitted:
        raise UsageError("--other adds a body to a stated law. A fit brings its own bodies.")
    position, velocity = (complex(given.get(f"{v}x", 0), given.get(f"{v}y", 0)) for v in ("", "v"))
    first, reach = world.actors[0], options.positive("other reach", given["reach"])
    if abs(position - first.position) < reach * (1 - 1e-9):
        raise UsageError(f"The two bodies start within their reach of {reach:g}. Move one, or give a smaller reach.")
    mass = options.positive("other mass", given["mass"])
    # The player's keys work only the first body.
    law = first.law.only([index for index, term in enumerate(first.law) if not term.component.switched])
    rocks = tuple(Rock(index, rock.radius) for index, rock in zip(law.centres, first.rocks, strict=False))
    second = Actor(_OTHER, _towards(law, first.name, 1 / mass), position, velocity, walls=first.walls, rocks=rocks)
    first = replace(first, law=_towards(first.law, _OTHER, 1.0), pairs=(Pair(_OTHER, reach, mass, 1.0),))
    return replace(world, actors=(first, second))


def _towards(law: Law, name: str, factor: float) -> Law:
    """With each term that involves another body aimed at this one, and its size multiplied."""
    for index, term in enumerate(law.terms):
        if "with" in term.component.choices:
            component = copy(term.component)
            component.chosen = component.chosen | {"with": name}
            sized = term.with_values(**{component.parameters[0].name: term.size * factor})
            law = law.replacing(index, replace(sized, component=component))
    return law


def _with_restitution(world: World, stage: Stage) -> World:
    restitution = options.finite("restitution", stage.restitution, lowest=0)
    if not any(actor.pairs or any(not wall.meeting for wall in actor.walls) for actor in world.actors):
        raise UsageError("--restitution needs something to bounce off: --floor, --wall or --other.")
    actors = (
        replace(
            actor,
            walls=tuple(wall if wall.meeting else replace(wall, restitution=restitution) for wall in actor.walls),
            pairs=tuple(replace(pair, restitution=restitution) for pair in actor.pairs),
        )
        for actor in world.actors
    )
    return replace(world, actors=tuple(actors))
