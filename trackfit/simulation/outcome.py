"""The runs of a simulation, in words and as a folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from trackfit.fitting.result import Body, Result
from trackfit.output import PathLike
from trackfit.physics.kinematics import path_length
from trackfit.physics.run import Run
from trackfit.physics.world import values_of
from trackfit.report import report_simulation
from trackfit.report.digits import Units, plain, seconds
from trackfit.text import counted, distinct, one_line
from trackfit.tracks.record import Track, Tracks

_COUNTED = {"bounce": "bounce", "collision": "collision", "impulse": "tap"}


@dataclass(frozen=True, eq=False)
class Simulation:
    """A run for each body under each variant, the unchanged law first. Printing it gives a summary."""

    runs: tuple[Run, ...]
    length_unit: str | None
    data: Result | None = None
    """The fit whose measurements the runs are compared with."""
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __getitem__(self, key: int | str) -> Run:
        return {run.name: run for run in self.runs}[key] if isinstance(key, str) else self.runs[key]

    @property
    def tracks(self) -> Tracks:
        """The runs as tracks, which `fit` and `write` take."""
        names = distinct(run.name for run in self)
        tracks = (Track(name, run.t, run.position, angle=run.angle) for name, run in zip(names, self, strict=True))
        return Tracks(tuple(tracks), self.length_unit)

    def save(self, folder: PathLike, *, animation: str | None = "mp4", formats: str | Iterable[str] = ("png",)) -> None:
        """Write tracks.csv, plots/ and an animation: "mp4", "gif" or None."""
        report_simulation(
            self.runs,
            folder,
            length_unit=self.length_unit,
            data=self.data,
            animation=animation,
            formats=formats,
            inputs=self.inputs,
        )

    def misses(self) -> list[float]:
        """Each run's root-mean-square distance from the measured flight, while both last."""
        if self.data is None:
            return []
        count = len(self.data.objects)
        return [_miss(run, self.data[i % count], self.data.tracks[i % count]) for i, run in enumerate(self)]

    def __str__(self) -> str:
        units, misses, lines = Units(self.length_unit), self.misses(), []
        for place, run in enumerate(self):
            lines += [one_line(f"{run.name}: {run.law}"), f"  {_story(run, units)}"]
            if misses:
                lines.append(f"  It lies {plain(misses[place], 2)} {units.length} from the measurements (rms).")
        return "\n".join(lines)


def _miss(run: Run, body: Body, track: Track) -> float:
    t = body.kinematics.t
    shared = (body.kinematics.part == "flight") & (t >= run.t[0]) & (t <= run.t[-1])
    simulated = np.column_stack([np.interp(t[shared], run.t, column) for column in run.position.T])
    return float(np.sqrt(np.nansum((simulated - track.position[shared]) ** 2) / max(shared.sum(), 1)))


def _story(run: Run, units: Units) -> str:
    counts = Counter(each.kind for each in run.events)
    told = [counted(counts[kind], noun) for kind, noun in _COUNTED.items() if counts[kind]]
    told += [f"leaves a field {counted(counts['leave_field'], 'time')}"] * bool(counts["leave_field"])
    last, speed = run.events[-1] if run.events else None, float(np.hypot(*run.velocity[-1]))
    size = float(np.abs(run.position).max())
    place = ", ".join(plain(value * (abs(value) > 1e-9 * size), 4) for value in run.position[-1])
    if last and last.kind == "diverge":
        ending = f"The numbers blow up at {seconds(last.t)}, where the force is too sharp for the step"
    elif last and last.kind == "impact":
        ending = f"Hits at {seconds(last.t)} and {plain(values_of(last.parameters)['speed'], 4)} {units.speed}"
    elif speed <= 1e-9 * np.abs(run.velocity).max():
        ending = f"At rest by {seconds(last.t if last and last.kind == 'stop' else run.t[-1])}"
    else:
        ending = f"Still moving at {seconds(run.t[-1])}, at {plain(speed, 4)} {units.speed}"
    length = plain(float(path_length(run.position @ np.array([1, 1j]))[-1]), 4)
    return "; ".join([f"{ending}, at ({place}), after a path of {length} {units.length}", *told]) + "."
