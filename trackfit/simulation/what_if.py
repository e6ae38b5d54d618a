"""The place in which a recorded flight happened, for a flight that goes otherwise."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from trackfit.physics.law import Law
from trackfit.physics.records import Event, Findings
from trackfit.physics.restoring import rule_of
from trackfit.physics.run import Run
from trackfit.physics.world import Actor, Pair, Prop, Replayed, Rock, Wall, World, event, values_of
from trackfit.simulation.recorded import Recorded

_SAME_LEDGE = 0.2
"""Of the distance within which hits are on one wall. Nothing sinks into the ground that it lands on."""


def open_world(world: World, recorded: Sequence[Recorded], runs: Sequence[Run]) -> World:
    """Hits become the walls, rocks and bodies that caused them, so that they happen wherever a new path leads."""
    others = {run.name: run for run in runs}
    actors = tuple(
        _free_actor(actor, each, Replayed(each.body, actor.law, run, others), world.start)
        for actor, each, run in zip(world.actors, recorded, runs, strict=True)
    )
    # A flight that was cut short by a hit or a stop may last longer under another law.
    ended = any(run.happenings and rule_of(run.happenings[-1].event.kind).ends_flight for run in runs)
    return replace(world, actors=actors, end=world.end + ended * (world.end - world.start), is_replay=False)


def _free_actor(actor: Actor, recorded: Recorded, replayed: Replayed, start: float) -> Actor:
    law, happenings = actor.law, replayed.run.happenings
    props: list[Prop] = []
    for index, term in enumerate(actor.law):
        term, own = term.component.in_free_play(index, replayed)
        law, props = law.replacing(index, term), props + own
    for kind in dict.fromkeys(each.event.kind for each in happenings):
        props += rule_of(kind).in_free_play([each for each in happenings if each.event.kind == kind], replayed)
    rocks = {prop.term: prop for prop in props if isinstance(prop, Rock)}
    actor = replace(
        actor,
        law=law,
        walls=tuple(_joined([prop for prop in props if isinstance(prop, Wall)], replayed)),
        rocks=tuple(rocks.values()),
        pairs=tuple(prop for prop in props if isinstance(prop, Pair)),
        cues=(*recorded.relocations(), *(prop for prop in props if isinstance(prop, Event))),
    )
    if not recorded.opening:
        return (
            replace(actor, waits=False)
            if recorded.start == start
            else replace(actor, cues=(recorded.first, *actor.cues))
        )
    if recorded.start > start or not rule_of(recorded.opening.kind).sets_off:
        return actor
    # The launch is the start itself, so that the options can change it.
    later = tuple(cue for cue in actor.cues if cue.t > start)
    return replace(actor, velocity=happenings[0].after, cues=later, waits=False)


def _joined(walls: Sequence[Wall], replayed: Replayed) -> Iterator[Wall]:
    """One wall for all the hits on each surface."""
    groups: dict[Wall, list[Wall]] = {}
    for wall in walls:
        near = replayed.near * (_SAME_LEDGE if math.isfinite(wall.span[0]) else 1)
        alike = (known for known in groups if known.meeting == wall.meeting and abs(known.normal - wall.normal) < 0.1)
        groups.setdefault(next((known for known in alike if abs(known.height(wall.point)) < near), wall), []).append(
            wall
        )
    for wall, group in groups.items():
        height = float(np.mean([wall.height(each.point) for each in group]))
        restitutions = [each.restitution for each in group if each.restitution is not None]
        restitution = float(np.median(restitutions)) if restitutions else None
        wall = replace(wall, point=wall.point + height * wall.normal, restitution=restitution)
        yield from _ledges(wall, [each.span for each in group], replayed) if math.isfinite(wall.span[0]) else [wall]


def _ledges(line: Wall, seen: Sequence[tuple[float, float]], replayed: Replayed) -> list[Wall]:
    """Each stretch of ground goes on until near where the body falls through its line, or for ever if it never does."""
    depth = _SAME_LEDGE * replayed.near
    along, height = line.along(replayed.run.path), line.height(replayed.run.path)
    falls = np.flatnonzero((height[:-1] > -depth) & (height[1:] <= -depth))

    def end_of(end: float, side: int) -> float:
        beyond = side * (along - end)
        if not len(past := falls[beyond[falls] > 0]):
            return end + side * (replayed.near if np.any((beyond > 0) & (height < -depth)) else math.inf)
        nearest = past[np.argmin(beyond[past])]
        left_at = np.flatnonzero(beyond[:nearest] <= 0).max(initial=0)
        walks_off = np.all(abs(height[left_at:nearest]) < depth)
        return end if walks_off else end + side * beyond[nearest] / 2

    spans: list[tuple[float, float]] = []
    for low, high in sorted((end_of(low, -1), end_of(high, 1)) for low, high in seen):
        if spans and low <= spans[-1][1]:
            low, high = spans[-1][0], max(high, spans.pop()[1])
        spans.append((low, high))
    return [replace(line, span=span, depth=depth) for span in spans]


def under(actor: Actor, law: Law) -> Actor:
    """The actor under another law. A rock stays with its centre, and a ledge with its term."""
    sizes = {actor.law.centres[rock.term]: rock.radius for rock in actor.rocks}
    rocks = tuple(Rock(index, sizes[centre]) for index, centre in law.centres.items() if centre in sizes)
    indices = {term.component.kind: index for index, term in enumerate(law)}
    kinds = {index: term.component.kind for index, term in enumerate(actor.law)}
    walls = (wall if wall.term is None else replace(wall, term=indices.get(kinds[wall.term])) for wall in actor.walls)
    return replace(actor, law=law, rocks=rocks, walls=tuple(walls))


def event_constants(body: Findings) -> dict[str, float]:
    """The quantities of its events that a what-if may change."""
    names = (name for kind in {each.kind for each in body.events} for name in rule_of(kind).constants)
    return {name: body.quantities[name].value for name in names if name in body.quantities}


def with_scaled_events(actor: Actor, factors: Mapping[str, float]) -> Actor:
    """With each of these quantities multiplied by its factor."""

    def scaled(cue: Event) -> Event:
        constants = rule_of(cue.kind).constants
        own = {name: factor for key, factor in factors.items() for name in constants.get(key, ())}
        return event(cue.kind, cue.t, cue.other, **{n: v * own.get(n, 1) for n, v in values_of(cue.parameters).items()})

    return replace(actor, cues=tuple(scaled(cue) if isinstance(cue, Event) else cue for cue in actor.cues))
