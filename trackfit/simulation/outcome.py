"""The runs of a simulation, in words and as a folder."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from trackfit.fitting.result import Body, Result
from trackfit.output import PathLike
from trackfit.physics import words
from trackfit.physics.digits import Units, plain, seconds
from trackfit.physics.restoring import rule_of
from trackfit.physics.run import DIVERGES, Run
from trackfit.reporting.simulated import as_tracks, report_simulation
from trackfit.text import one_line
from trackfit.tracks.record import Track, Tracks

_ROUNDING = 1e-7
"""Of a run's largest: a length or a speed that counts as none."""


@dataclass(frozen=True, eq=False)
class Simulation:
    """A run for each body under each variant, the unchanged law first. Printing it gives a summary."""

    runs: tuple[Run, ...]
    length_unit: str | None
    data: Result | None = None
    """The fit whose measurements the runs are compared with."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __getitem__(self, key: int | str) -> Run:
        return {run.name: run for run in self.runs}[key] if isinstance(key, str) else self.runs[key]

    @property
    def tracks(self) -> Tracks:
        """The runs as tracks, which `fit` and `write` take."""
        return as_tracks(self.runs, self.length_unit)

    def save(self, folder: PathLike, *, animation: str | None = "mp4", formats: str | Iterable[str] = ("png",)) -> None:
        """Write tracks.csv, plots/ and an animation: "mp4", "gif" or None."""
        report_simulation(
            self.runs, folder, length_unit=self.length_unit, data=self.data, animation=animation, formats=formats
        )

    def misses(self) -> list[float]:
        """Each run's root-mean-square distance from the measured flight, while both last or the run lies at rest."""
        if self.data is None:
            return []
        count = len(self.data.objects)
        return [_miss(run, self.data[i % count], self.data.tracks[i % count]) for i, run in enumerate(self)]

    def __str__(self) -> str:
        units, misses, lines = Units(self.length_unit), self.misses(), []
        for place, run in enumerate(self):
            lines += [one_line(run.name if run.name.endswith(run.law) else f"{run.name}: {run.law}")]
            lines += [f"  {_story(run, units)}"]
            if misses:
                lines.append(f"  {self._distance(place, misses[place], units)}")
            if run.taken_up:
                times = words.how_often(len(run.taken_up))
                lines.append(
                    f"  Its events do not account for all that changed, so it took up the fitted state {times}."
                )
        return "\n".join(lines)

    def _distance(self, place: int, miss: float, units: Units) -> str:
        """A replay runs on from one start, so it may lie further off than the fit, which has one for each piece."""
        text = f"It lies {plain(miss, 2)} {units.length} from the measurements (rms)"
        if self.data and place < len(self.data.objects) and miss > 1.2 * (fitted := self.data[place].rms):
            return (
                f"{text}; the fit, which starts afresh at each event, lies {plain(fitted, 2)} {units.length} from them."
            )
        return f"{text}."


def _miss(run: Run, body: Body, track: Track) -> float:
    t = body.kinematics.t
    shared = (body.kinematics.part == "flight") & (t >= run.t[0]) & ((t <= run.t[-1]) | (not run.velocity[-1].any()))
    # Between two rows that a leap parts, the run is nowhere. Nor does a leap a moment late make it a screen away.
    leapt = np.append(0, np.cumsum(run.leaps))
    margin = 2 * np.median(np.diff(run.t)) if len(run.t) > 1 else 0.0
    shared &= np.interp(t - margin, run.t, leapt) == np.interp(t + margin, run.t, leapt)
    simulated = np.column_stack([np.interp(t[shared], run.t, column) for column in run.position.T])
    return float(np.sqrt(np.nansum((simulated - track.position[shared]) ** 2) / max(shared.sum(), 1)))


def _story(run: Run, units: Units) -> str:
    path = run.path
    nothing = _ROUNDING * float(abs(path).max())
    place = ", ".join(plain(value * (abs(value) > nothing), 4) for value in run.position[-1])
    length = plain(float(abs(np.diff(path))[~run.leaps].sum()), 4)
    counts = Counter(each.event.kind for each in run.happenings)
    told = filter(None, (rule_of(kind).tally(count) for kind, count in counts.items()))
    return "; ".join([f"{_ending(run, units)}, at ({place}), after a path of {length} {units.length}", *told]) + "."


def _ending(run: Run, units: Units) -> str:
    last, speeds = run.events[-1] if run.events else None, np.hypot(*run.velocity.T)
    arrival = np.flatnonzero(speeds > _ROUNDING * speeds.max()).max(initial=-1) + 1
    if last and last.kind == DIVERGES:
        return f"The numbers blow up after {seconds(last.t)}, as the force is too sharp for the step"
    if last and rule_of(last.kind).is_hit:
        return f"Hits at {seconds(last.t)} and {plain(last.parameters['speed'].value, 4)} {units.speed}"
    if arrival == len(run.t):
        return f"Still moving at {seconds(run.t[-1])}, at {plain(speeds[-1], 4)} {units.speed}"
    return f"At rest by {seconds(last.t if last and rule_of(last.kind).ends_flight else run.t[arrival])}"
