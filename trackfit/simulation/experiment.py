"""Choose the runs to make: the law as it is, and each change that was asked for."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.fitting.result import Result
from trackfit.output import PathLike
from trackfit.physics.expression import as_model
from trackfit.physics.forces import Force, Model
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Action
from trackfit.physics.loop import play
from trackfit.physics.run import Run
from trackfit.physics.world import World, vectors
from trackfit.simulation import options, replay, what_if
from trackfit.simulation.laws import changed_law, check_names, stated_law
from trackfit.simulation.outcome import Simulation
from trackfit.simulation.staging import Stage, staged, stated_world
from trackfit.text import quoted

MOST_VARIANTS = 8


def simulate(
    source: Result | PathLike | None = None,
    *,
    model: str | Force | Model | None = None,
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
    if isinstance(source, Force | Model) or (source is None and model is None):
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
    plan.check(world)
    world = replace(world, integrator=(plan.integrators or [world.integrator])[0])
    unchanged = play(world)
    first = world.integrator.name if len(plan.integrators) > 1 else "as stated" if plan.changes else ""
    variants = plan.variants(world, unchanged, [])
    return Simulation((*_labelled(unchanged, first), *variants), "m", notes=tuple(plan.notes))


@dataclass
class _Plan:
    changes: dict[str, dict[float, str]]
    integrators: list[Integrator]
    tick: float | None
    duration: float | None
    notes: list[str] = field(default_factory=list)

    def check(self, world: World) -> None:
        check_names([actor.law for actor in world.actors], list(self.changes))
        count = math.prod(map(len, self.changes.values())) * max(len(self.integrators), 1)
        if count > MOST_VARIANTS:
            raise UsageError(f"That is {count} runs to compare, and the limit is {MOST_VARIANTS}. Give fewer values.")

    def timed(self, world: World) -> World:
        end = world.start + self.duration if self.duration else world.end
        return replace(world, tick=self.tick or world.tick, end=end)

    def variants(self, world: World, unchanged: Sequence[Run], labels: Sequence[str]) -> list[Run]:
        """A run for each mix of changes. `labels` name those that `world` has already."""
        runs = []
        for values, integrator in product(product(*self.changes.values()), self.integrators or [world.integrator]):
            if not world.is_fitted and not values and integrator is world.integrator:
                continue
            changes = dict(zip(self.changes, values, strict=True))
            actors = tuple(
                replace(actor, law=changed_law(actor.law, changes, partial(self.mean_radius, run)))
                for actor, run in zip(world.actors, unchanged, strict=True)
            )
            words = [*labels, *(self.changes[name][value] for name, value in changes.items())]
            words += [integrator.name] * (len(self.integrators) > 1 or integrator is not world.integrator)
            words += [f"{1 / self.tick:g} Hz"] if self.tick and world.is_fitted else []
            changed = play(replace(world, actors=actors, integrator=integrator))
            runs += _labelled(changed, ", ".join(words) or "run freely")
        return runs

    def mean_radius(self, run: Run, central: Action) -> float:
        """While the force acts."""
        radii = abs(vectors(run.position) - central.centre)
        inside = radii[radii <= central.values.get("field_radius", math.inf)]
        radius = float(np.mean(inside if len(inside) else radii)) or 1.0
        note = (
            f"The new exponent keeps the pull of {central.size * radius ** central.values['exponent']:.4g} at the "
            f"flight's mean radius, {radius:.4g}. Set strength as well to choose another."
        )
        self.notes += [note] * (note not in self.notes)
        return radius


def _labelled(runs: Sequence[Run], label: str) -> list[Run]:
    if not label:
        return list(runs)
    return [replace(run, name=f"{run.name}, {label}" if len(runs) > 1 else label) for run in runs]


def _from_fit(source: Result | PathLike, model: Model | None, stage: Stage, plan: _Plan) -> Simulation:
    result = replay.flying_only(source if isinstance(source, Result) else replay.read_fit(source))
    recorded, has_rows = replay.recorded_world(result), replay.has_rows(result)
    plan.notes += [f"The fit of {body.name} is {body.verdict}." for body in result.objects if body.verdict != "good"]
    is_turned = any(action.aim == "heading" for actor in recorded.actors for action in actor.law)
    if is_turned and not has_rows:
        if not (options.repeats(stage.turn) or options.repeats(stage.steer) or stage.heading is not None):
            raise InputError(
                "This law pushes along the body's heading, which fit.json does not hold. Give the whole result "
                "folder, or state the turns with --heading, --turn or --steer."
            )
        recorded = staged(recorded, Stage(heading=stage.heading, turn=stage.turn, steer=stage.steer))
    fitted = play(recorded)
    world = what_if.open_world(recorded, fitted, result)
    runs = [replace(run, **actor.scenery()) for run, actor in zip(fitted, world.actors, strict=True)]
    runs = _labelled(runs, "fitted")
    if model is not None:
        actors = (
            what_if.under(actor, stated_law(model, actor.law, partial(plan.mean_radius, run)))
            for actor, run in zip(world.actors, fitted, strict=True)
        )
        world = replace(world, actors=tuple(actors))
    if model is not None or stage.labels or plan.changes or plan.integrators or plan.tick or plan.duration:
        world = plan.timed(staged(world, stage))
        plan.check(world)
        runs += plan.variants(world, fitted, [world.actors[0].law.name] * (model is not None) + stage.labels)
    return Simulation(tuple(runs), result.length_unit, result if has_rows else None, tuple(plan.notes))
