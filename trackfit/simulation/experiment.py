"""Choose the runs to make: the law as it is, and each change that was asked for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.fitting.result import Result
from trackfit.motion.arrays import extent_of, middle
from trackfit.output import PathLike
from trackfit.physics.component import Component, Model
from trackfit.physics.digits import Units, plain
from trackfit.physics.expression import as_model
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Term
from trackfit.physics.loop import play
from trackfit.physics.run import Run
from trackfit.physics.scenery import with_scenery
from trackfit.physics.step import Stepping
from trackfit.physics.world import World
from trackfit.simulation import options, replay, what_if
from trackfit.simulation.laws import changed_law, changed_term, check_names, stated_law
from trackfit.simulation.outcome import Simulation
from trackfit.simulation.staging import Stage, staged, stated_world
from trackfit.text import one_line, quoted

MOST_VARIANTS = 8
_STRAYS = 0.03
"""Of the path's extent."""


def simulate(
    source: Result | PathLike | None = None,
    *,
    model: str | Component | Model | None = None,
    set: str | Sequence[str] | Mapping[str, Any] | None = None,
    integrator: str | Sequence[str] | None = None,
    tick: float | str | None = None,
    duration: float | str | None = None,
    **stage: Any,
) -> Simulation:
    """Run the law that `model` states, or the fitted one of `source`: a result, its folder or a fit.json.

    The keywords are the options of `trackfit simulate`. Besides those above they are start, speed, angle, entry, rock,
    floor, wall, restitution, tap, heading, turn, steer and other. Their angles are in degrees.
    """
    if unknown := [name for name in stage if name not in vars(Stage())]:
        raise UsageError(f"simulate has no option {quoted(unknown[0])}. See help(trackfit.simulate).")
    if isinstance(source, Component | Model) or (source is None and model is None):
        raise UsageError("Give a result folder or its fit.json, or a law such as --model 'gravity(accel=9.81)'.")
    plan = _Plan(
        options.changes(set),
        options.integrators(integrator),
        None if tick is None else 1 / options.positive("tick", tick),
        None if duration is None else options.positive("duration", duration),
    )
    forces = None if model is None else as_model(model)
    if source is not None:
        return _from_fit(source, forces, Stage(**stage), plan)
    world = plan.timed(stated_world(stated_law(forces or Model()), Stage(**stage)))
    plan.check([world])
    world = replace(world, stepping=Stepping((plan.integrators or [world.stepping.integrator])[0]))
    unchanged = _played(world)
    first = world.stepping.integrator.name if len(plan.integrators) > 1 else "as stated" if plan.changes else ""
    variants = plan.variants([world], {run.name: run for run in unchanged}, [])
    return Simulation((*_labelled(unchanged, first), *variants), "m", notes=tuple(plan.notes))


def _played(world: World) -> list[Run]:
    return list(map(with_scenery, play(world), world.actors, strict=True))


@dataclass
class _Plan:
    changes: dict[str, dict[float, str]]
    integrators: list[Integrator]
    tick: float | None
    duration: float | None
    notes: list[str] = field(default_factory=list)
    of_events: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each body, the fitted quantities of its events that may be changed."""

    def check(self, worlds: Sequence[World]) -> None:
        of_events = [name for own in self.of_events.values() for name in own]
        check_names([actor.law for world in worlds for actor in world.actors], self.changes, of_events)
        count = math.prod(map(len, self.changes.values())) * max(len(self.integrators), 1)
        if count > MOST_VARIANTS:
            raise UsageError(f"That is {count} runs to compare, and the limit is {MOST_VARIANTS}. Give fewer values.")

    def timed(self, world: World) -> World:
        world = replace(world, end=world.start + self.duration) if self.duration else world
        stepping = Stepping(world.stepping.integrator)
        return replace(world, tick=self.tick, stepping=stepping, moments=world.moments[:0]) if self.tick else world

    def variants(self, worlds: Sequence[World], unchanged: Mapping[str, Run], labels: Sequence[str]) -> list[Run]:
        """A run of each body for each mix of changes. `labels` name those that the worlds have already."""
        runs, is_fitted, own = [], worlds[0].is_fitted, worlds[0].stepping.integrator
        integrators: Sequence[Integrator | None] = self.integrators or [None]
        for values, integrator in product(product(*self.changes.values()), integrators):
            if not is_fitted and not values and integrator in (None, own):
                continue
            changes = dict(zip(self.changes, values, strict=True))
            words = [*labels, *(self.changes[name][value] for name, value in changes.items())]
            words += [integrator.name] if integrator and (len(integrators) > 1 or integrator is not own) else []
            words += [f"{1 / self.tick:g} Hz"] if self.tick and is_fitted else []
            changed = {r.name: r for w in worlds for r in _played(self._changed(w, changes, integrator, unchanged))}
            runs += _labelled([changed[name] for name in unchanged], ", ".join(words) or "run freely")
        return runs

    def _changed(
        self, world: World, changes: Mapping[str, float], integrator: Integrator | None, unchanged: Mapping[str, Run]
    ) -> World:
        actors = []
        for actor in world.actors:
            fitted = self.of_events.get(actor.name, {})
            factors = {name: value / fitted[name] for name, value in changes.items() if fitted.get(name)}
            law = changed_law(actor.law, changes, partial(self.change, world, unchanged[actor.name]))
            actors.append(what_if.with_scaled_events(replace(actor, law=law), factors))
        stepping = replace(world.stepping, integrator=integrator) if integrator else world.stepping
        return replace(world, actors=tuple(actors), stepping=stepping)

    def change(self, world: World, unchanged: Run, term: Term, values: Mapping[str, float]) -> Term:
        centre, distance = term.component.centre(term), None
        other = world.paths.get(term.component.chosen.get("with", ""))
        if centre is not None or other:
            radii = abs(unchanged.path - (other(unchanged.t) if other else centre or 0j))
            inside = radii[radii <= (term.edge or math.inf)]
            distance = float(np.mean(inside if len(inside) else radii))
        term, note = changed_term(term, values, distance)
        self.notes += [note] if note and note not in self.notes else []
        return term


def _labelled(runs: Sequence[Run], label: str) -> list[Run]:
    if not label:
        return list(runs)
    return [replace(run, name=f"{run.name}, {label}" if len(runs) > 1 else label) for run in runs]


def _from_fit(source: Result | PathLike, model: Model | None, stage: Stage, plan: _Plan) -> Simulation:
    whole = source if isinstance(source, Result) else replay.read_fit(source)
    result, worlds, replays = replay.flying_only(whole), list[World](), dict[str, Run]()
    plan.notes += [f"The fit of {one_line(b.name)} is {b.verdict}." for b in result.objects if b.verdict != "good"]
    plan.of_events = {body.name: what_if.event_constants(body) for body in result.objects}
    free: list[World] = []
    for recorded, bodies in replay.recorded_worlds(whole):
        recorded = _with_headings(recorded, stage)
        runs = play(recorded)
        world = what_if.open_world(recorded, bodies, runs)
        replays |= {run.name: with_scenery(run, actor) for run, actor in zip(runs, world.actors, strict=True)}
        free.append(world)
        if model is not None:
            laws = (stated_law(model, a.law, partial(plan.change, world, replays[a.name])) for a in world.actors)
            world = replace(world, actors=tuple(map(what_if.under, world.actors, laws, strict=True)))
        worlds.append(world)
    replays = {body.name: replays[body.name] for body in result.objects}
    every = _labelled(list(replays.values()), "fitted")
    if model is not None or stage.labels or plan.changes or plan.integrators or plan.tick or plan.duration:
        worlds = list(map(plan.timed, [staged(worlds[0], stage), *worlds[1:]]))
        plan.check(worlds)
        plan.notes += _strays(free, replays, result.length_unit)
        every += plan.variants(worlds, replays, [worlds[0].actors[0].law.name] * (model is not None) + stage.labels)
    return Simulation(tuple(every), result.length_unit, result if replay.has_rows(result) else None, tuple(plan.notes))


def _strays(worlds: Sequence[World], replays: Mapping[str, Run], length_unit: str | None) -> Iterator[str]:
    """A warning for each body whose flight is so sensitive, or so little understood, that a what-if tells little."""
    for run in (run for world in worlds for run in play(world)):
        replayed = replays[run.name]
        apart = middle(abs(np.interp(replayed.t, run.t, run.path) - replayed.path), 0.9)
        if apart > _STRAYS * extent_of(replayed.path):
            yield (
                f"Even with nothing changed, a free run of {one_line(run.name)} strays from the fit by "
                f"{plain(apart, 2)} {Units(length_unit).length}, so a change shows only in what differs by more."
            )


def _with_headings(world: World, stage: Stage) -> World:
    if all(actor.heading or not actor.needs_heading for actor in world.actors):
        return world
    if not (options.repeats(stage.turn) or options.repeats(stage.steer) or stage.heading is not None):
        raise InputError(
            "This law pushes along the body's heading, which fit.json does not hold. Give the whole result "
            "folder, or state the turns with --heading, --turn or --steer."
        )
    return staged(world, Stage(heading=stage.heading, turn=stage.turn, steer=stage.steer))
