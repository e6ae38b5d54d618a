"""Fit the tracks of one recording, or of several together."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from trackfit.errors import UsageError
from trackfit.fitting.clock import describe, joint_clock
from trackfit.fitting.findings import Findings, unfitted
from trackfit.fitting.result import Body, Result
from trackfit.fitting.selection.choice import Choice, choose
from trackfit.fitting.selection.task import Task
from trackfit.fitting.together import choose_together, merge
from trackfit.motion.prepare import Prepared, prepare
from trackfit.motion.samples import Samples
from trackfit.physics.clues import Clues
from trackfit.physics.component import Component, Model
from trackfit.physics.expression import as_model
from trackfit.physics.integrators import integrator_named
from trackfit.physics.measured import Gauge
from trackfit.thresholds import THRESHOLDS
from trackfit.tracks.record import Tracks

type Progress = Callable[[str, int, int | None], None]


def fit(
    tracks: Tracks | Sequence[Tracks],
    model: str | Component | Model | None = None,
    *,
    together: bool = False,
    tick: float | None = None,
    clock: str = "auto",
    integrator: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find the law of each object, or fit the one that `model` names.

    Parameters
    ----------
    tracks
        Of one recording, or of several if `together` is set.
    model
        An expression such as "gravity+quadratic_drag", or components added together.
    together
        Fit one law to all the objects, each with its own start.
    tick
        The game's ticks a second, where they are known.
    clock
        "file" trusts the timestamps; "auto" mends repeated and skipped frames where the motion shows them.
    integrator
        The game's way of stepping, where it is known.
    progress
        It is told each stage, how many objects are done, and how many there are if there are several.
    """
    if tick is not None and not (math.isfinite(tick) and tick > 0):
        raise UsageError(f"The tick rate must be a positive number of ticks a second, not {tick}.")
    if clock not in ("auto", "file"):
        raise UsageError(f"The clock is auto or file, not {clock}.")
    task = Task(None if model is None else as_model(model), integrator_named(integrator) if integrator else None)
    settings = {"model": task.model and repr(task.model), "together": together, "tick": tick, "integrator": integrator}
    settings["clock"] = clock if clock != "auto" else None
    sources = [_with_angles_as_circles(each) for each in ([tracks] if isinstance(tracks, Tracks) else tracks)]
    if len(sources) != 1 and not (together and sources):
        raise UsageError("fit takes one set of tracks, or several with together=True.")
    merged = merge(sources)
    tell = progress or (lambda *_: None)
    # A law that is tried may blow up, which its score then shows.
    with np.errstate(all="ignore"):
        tell("Checking the clock", 0, None)
        recordings = [_Recording(source, tick, clock == "file") for source in sources]
        choices, names, bodies = (
            _choices(recordings, task, together, tell),
            (track.name for track in merged),
            list[Body](),
        )
        for recording in recordings:
            own = [next(choices) if _can_be_fitted(body) else None for body in recording.bodies]
            bodies += recording.told(list(islice(names, len(own))), own)
        clocks = [describe(each.timeline, [body.moving for body in each.bodies]) for each in recordings]
    return Result(
        merged, joint_clock(clocks), tuple(bodies), {name: value for name, value in settings.items() if value}
    )


def _choices(
    recordings: Sequence[_Recording], task: Task, together: bool, progress: Progress
) -> Iterator[Choice | None]:
    """For each body that can be fitted."""
    every = [clues for recording in recordings for clues in recording.clues()]
    if together and len(every) > 1:
        progress("Finding the law", 0, None)
        yield from choose_together([clues.samples for clues in every], task)
        return
    for done, clues in enumerate(every):
        progress("Finding the law", done, len(every) if len(every) > 1 else None)
        yield choose(clues, task)


def _can_be_fitted(body: Prepared) -> bool:
    return len(body.moving) >= THRESHOLDS.fewest_samples


class _Recording:
    """The objects of one video or file."""

    def __init__(self, tracks: Tracks, tick: float | None, trust_clock: bool):
        self.tracks = tracks
        self.timeline, self.bodies = prepare(tracks, tick, trust_clock)
        time_error = math.hypot(self.timeline.tick_error, tracks.time_error)
        self.gauge = Gauge(tracks.length_unit, tracks.scale_error, self.timeline.tick, time_error)

    def clues(self) -> list[Clues]:
        """For each body that can be fitted."""
        seen: dict[str, Samples] = {
            track.name: body.seen for track, body in zip(self.tracks, self.bodies, strict=True) if len(body.seen) > 5
        }
        return [
            Clues(body.moving, {name: other for name, other in seen.items() if other is not body.seen})
            for body in self.bodies
            if _can_be_fitted(body)
        ]

    def told(self, names: Sequence[str], choices: Sequence[Choice | None]) -> list[Body]:
        every = list(zip(names, self.bodies, choices, strict=True))
        found = {name: Findings(name, body, choice, self.gauge) for name, body, choice in every if choice}
        for findings in found.values():
            findings.account.others = [other.account for other in found.values() if other is not findings]
        return [
            found[name].told(self.tracks.doubts) if choice else unfitted(name, body) for name, body, choice in every
        ]


def _with_angles_as_circles(tracks: Tracks) -> Tracks:
    """A body that only turns is fitted as a point on it, one unit from its pivot, that hangs down in mid-swing."""
    objects, notes = [], list(tracks.notes)
    for track in tracks:
        if (
            track.angle is not None
            and len(track)
            and np.isfinite(track.angle).all()
            and _only_turns(track.position, track.angle, track.height)
        ):
            turned = np.unwrap(track.angle)
            turned -= (turned.max() + turned.min()) / 2
            track = replace(track, position=np.column_stack([np.sin(turned), -np.cos(turned)]))
            notes.append(f"{track.name} only turns, so it is shown as a point that is one unit from its pivot.")
        objects.append(track)
    if len(notes) == len(tracks.notes):
        return tracks
    alone: dict[str, Any] = (
        {"length_unit": None, "scene": None, "pixel_size": 0.0} if len(notes) - len(tracks.notes) == len(tracks) else {}
    )
    return replace(tracks, objects=tuple(objects), notes=tuple(notes), **alone)


def _only_turns(position: np.ndarray, angle: np.ndarray, height: float | None) -> bool:
    if np.isnan(position).all():
        return True
    return bool(np.ptp(np.unwrap(angle)) > 0.2 and np.nanmax(np.ptp(position, axis=0)) <= 0.1 * (height or 0))
