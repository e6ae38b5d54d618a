"""Set up a world as the options say: its start, its surfaces, the player's keys and a second body."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Any

from trackfit.errors import UsageError
from trackfit.physics.forces import Gravity
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.law import Law
from trackfit.physics.world import Actor, Heading, Pair, Wall, World
from trackfit.simulation import options

_TICKS_A_SECOND = 60.0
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
    world = staged(World((Actor("body", law, 0j, 0j),), CONTINUOUS, 1 / _TICKS_A_SECOND, 0.0, _SECONDS), stage)
    actor = world.actors[0]
    if any(action.is_central and action.centre == actor.position for action in law) and stage.start is None:
        raise UsageError("The body would start at the centre of the pull. Give --start X,Y, or --entry for a field.")
    keys = [cue.t for cue in actor.cues] + list(actor.heading.t if actor.heading else ())
    keys += [t for action in law if action.switches is not None for t in action.switches if math.isfinite(t)]
    return replace(world, end=max(_SECONDS, float(max(keys, default=0)) + _SECONDS_AFTER_LAST_KEY))


def staged(world: World, stage: Stage) -> World:
    actor = _launched(world.actors[0], stage)
    actor = replace(actor, rocks=_rocks(actor, stage), heading=_heading(actor, stage))
    actor = replace(actor, walls=(*actor.walls, *_walls(actor, stage)))
    if taps := options.taps(stage.tap):
        actor = replace(actor, cues=(*(cue for cue in actor.cues if cue.kind != "impulse"), *taps))
    world = replace(world, actors=(actor, *world.actors[1:]))
    if stage.other is not None:
        world = _with_other(world, stage.other)
    return world if stage.restitution is None else _with_restitution(world, stage)


def _launched(actor: Actor, stage: Stage) -> Actor:
    position = actor.position if stage.start is None else options.point("start", stage.start)
    speed = abs(actor.velocity) if stage.speed is None else options.finite("speed", stage.speed, lowest=0)
    angle = cmath.phase(actor.velocity) if stage.angle is None else options.degrees("angle", stage.angle)
    if stage.entry is not None:
        if stage.start is not None or stage.angle is not None:
            raise UsageError("--entry sets both the place and the direction, so it takes no --start or --angle.")
        if not actor.law.fields:
            raise UsageError("--entry starts at a field's edge, so the law needs central(...) with a field_radius.")
        field, steepness = actor.law[actor.law.fields[0]], options.degrees("entry", stage.entry)
        if not 0 <= steepness <= math.pi or not speed:
            raise UsageError("--entry takes 0 to 180 degrees from the edge's tangent, and needs a --speed.")
        position, angle = field.centre - field.values["field_radius"], math.pi / 2 - steepness
    return replace(actor, position=position, velocity=cmath.rect(speed, angle))


def _rocks(actor: Actor, stage: Stage) -> dict[int, float]:
    centres = [place for place, action in enumerate(actor.law) if action.is_central]
    rocks = dict(actor.rocks)
    if radii := [options.finite("rock", radius, lowest=0) for radius in options.listed(stage.rock)]:
        if len(radii) not in (1, len(centres)) or not centres:
            raise UsageError(f"--rock takes one radius, or one for each central term, and the law has {len(centres)}.")
        rocks = {place: size for place, size in zip(centres, radii * len(centres), strict=False) if size}
    for place, radius in rocks.items():
        if (distance := abs(actor.position - actor.law[place].centre)) < radius * (1 - 1e-9):
            raise UsageError(
                f"The body starts {distance:g} from a centre, inside its rock of radius {radius:g}. "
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
            side = wall.height(actor.position) or others or (option == "floor") or wall.component(actor.velocity)
            walls.append(replace(wall, normal=-axis) if side < 0 else wall)
    return walls


def _heading(actor: Actor, stage: Stage) -> Heading | None:
    turn, steer = options.repeats(stage.turn), options.repeats(stage.steer)
    if turn and steer:
        raise UsageError("--turn is for a body that drifts and --steer for one that grips. Give one of them.")
    is_stated = turn or steer or stage.heading is not None
    if not is_stated and (actor.heading or all(action.aim != "heading" for action in actor.law)):
        return actor.heading
    falls = [action.values["direction"] for action in actor.law if isinstance(action.force, Gravity)]
    if stage.heading is not None:
        first = options.degrees("heading", stage.heading)
    elif actor.heading:
        first = float(actor.heading.angle[0])
    elif falls and not steer:
        first = falls[0] + math.pi
    else:
        first = cmath.phase(actor.velocity) if stage.angle is None else options.degrees("angle", stage.angle)
    t, turned = options.turns("steer" if steer else "turn", steer or turn)
    return Heading(t, first + turned, steers=bool(steer))


def _with_other(world: World, other: Any) -> World:
    given = {"mass": 1.0, "reach": 1.0} | options.named("other", other, ("x", "y", "vx", "vy", "mass", "reach"))
    if world.is_fitted:
        raise UsageError("--other adds a body to a stated law. A fit brings its own bodies.")
    position, velocity = (complex(given.get(f"{v}x", 0), given.get(f"{v}y", 0)) for v in ("", "v"))
    first, reach = world.actors[0], options.positive("other reach", given["reach"])
    if abs(position - first.position) < reach * (1 - 1e-9):
        raise UsageError(f"The two bodies start within their reach of {reach:g}. Move one, or give a smaller reach.")
    # The player's keys work only the first body.
    law = first.law.only([place for place, action in enumerate(first.law) if not action.force.switched])
    rocks = dict(zip((i for i, a in enumerate(law) if a.is_central), first.rocks.values(), strict=False))
    second = Actor("other", law, position, velocity, walls=first.walls, rocks=rocks)
    return replace(
        world, actors=(first, second), pairs=(Pair(0, 1, reach, options.positive("other mass", given["mass"]), 1.0),)
    )


def _with_restitution(world: World, stage: Stage) -> World:
    restitution = options.finite("restitution", stage.restitution, lowest=0)
    if not world.pairs and not any(actor.walls for actor in world.actors):
        raise UsageError("--restitution needs something to bounce off: --floor, --wall or --other.")
    actors = (replace(a, walls=tuple(replace(wall, restitution=restitution) for wall in a.walls)) for a in world.actors)
    pairs = (replace(pair, restitution=restitution) for pair in world.pairs)
    return replace(world, actors=tuple(actors), pairs=tuple(pairs))
