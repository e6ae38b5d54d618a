"""What there is to draw round a path."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from trackfit.motion.arrays import Floats, Vectors, extent_of, runs
from trackfit.physics.law import Law
from trackfit.physics.plots import Mark, fields_of
from trackfit.physics.run import Run
from trackfit.physics.world import Actor, Wall

_MOST_STRETCHES = 200


def marks_of(law: Law, t: Floats, path: Vectors) -> Iterator[Mark]:
    """Each term's, for each stretch of the path along which it is on."""
    for term in law:
        levels = np.ones(len(t)) if term.schedule is None else np.atleast_2d(term.schedule.at(t))[0]
        for start, end in list(zip(*runs(levels != 0), strict=True))[:_MOST_STRETCHES]:
            yield from term.component.marks(term, path[start:end])


def with_scenery(run: Run, actor: Actor) -> Run:
    carried = {wall.term for wall in actor.walls}
    law = actor.law.only([index for index in range(len(actor.law)) if index not in carried])
    marks = [*marks_of(law, run.t, run.path), *(_line(wall, run.path) for wall in actor.walls)]
    fields = fields_of(actor.law, {rock.term: rock.radius for rock in actor.rocks})
    return replace(run, fields=fields, marks=tuple(dict.fromkeys(marks)))


def _line(wall: Wall, path: Vectors) -> Mark:
    reach = 5 * (extent_of(path) + abs(path[0] - wall.point)) or 1.0
    ends = wall.point - 1j * wall.normal * np.clip(np.subtract(wall.span, wall.along(wall.point)), -reach, reach)
    is_solid = wall.restitution is not None or not wall.meeting
    return Mark(
        "Surface" if is_solid else "Edge of the screen", tuple(ends.tolist()), "solid" if is_solid else "dotted"
    )
