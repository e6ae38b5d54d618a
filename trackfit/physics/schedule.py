"""When a term acts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats
from trackfit.physics.records import StoredSchedule


@dataclass(frozen=True, eq=False)
class Schedule:
    """A level that changes in steps: usually 1 for on and 0 for off, but a component may use rows of vectors."""

    times: Floats
    levels: NDArray[Any]
    """Before the first time, between each two, and after the last."""

    @staticmethod
    def on_during(intervals: Sequence[tuple[float, float]]) -> Schedule:
        """On in each of these intervals, which may overlap and may be endless."""
        times = np.unique([t for interval in intervals for t in interval if np.isfinite(t)])
        probes = np.concatenate([times[:1] - 1, (times[1:] + times[:-1]) / 2, times[-1:] + 1]) if len(times) else [0.0]
        return Schedule(times, np.array([float(any(a < t < b for a, b in intervals)) for t in probes]))

    @staticmethod
    def from_stored(stored: StoredSchedule) -> Schedule:
        levels = np.array(stored.levels) @ np.array([1, 1j])
        return Schedule(np.array(stored.times), levels[:, 0].real if levels.shape[1] == 1 else levels)

    def stored(self) -> StoredSchedule:
        rows = self.levels.reshape(len(self.levels), -1).astype(complex).tolist()
        return StoredSchedule(tuple(self.times.tolist()), tuple(tuple((z.real, z.imag) for z in row) for row in rows))

    def at(self, t: Any) -> Any:
        """The level at each time, with the times on the last axis."""
        return self.levels[np.searchsorted(self.times, t, side="right")].T

    def mean(self, start: Any, end: Any) -> Any:
        """The mean level over each span of time, with the spans on the last axis."""
        if not len(self.times):
            return self.at(start)
        levels = self.levels.T
        sums = np.cumsum(levels[..., :-1] * np.diff(self.times, prepend=self.times[0]), axis=-1)

        def total(t: Any) -> Any:
            passed = np.searchsorted(self.times, t, side="right")
            latest = np.maximum(passed - 1, 0)
            return sums[..., latest] + levels[..., passed] * (t - self.times[latest])

        return (total(end) - total(start)) / (end - start)

    def moved_to(self, times: Floats) -> Schedule:
        """With the switches at these times. Two that would pass each other meet half way, unless their axes differ.

        A switch of both axes becomes two.
        """
        moments, changes = [], []
        for part, unit in [(self.levels.real, 1)] + [(self.levels.imag, 1j)] * np.iscomplexobj(self.levels):
            steps = np.diff(part, axis=0)
            is_own = steps.any(axis=tuple(range(1, steps.ndim)))
            own = times[is_own]
            moments.append((np.maximum.accumulate(own) + np.minimum.accumulate(own[::-1])[::-1]) / 2)
            changes.append(unit * steps[is_own])
        order = np.argsort(merged := np.concatenate(moments), kind="stable")
        return Schedule(merged[order], np.cumsum([self.levels[0], *np.concatenate(changes)[order]], axis=0))

    def without(self, intervals: Sequence[tuple[float, float]]) -> Schedule:
        """Off in these intervals, and otherwise on where it was."""
        off = Schedule.on_during(intervals)
        times = np.union1d(self.times, off.times)
        levels = self.at(probes := np.append(-np.inf, times)) * (1 - off.at(probes))
        changes = np.flatnonzero(np.diff(levels))
        return Schedule(times[changes], levels[np.append(0, changes + 1)])

    def steadiness(self, t: Floats) -> float:
        """The share of these times that is spent at the commonest level that is on."""
        levels, spent = (
            self.levels.reshape(len(self.levels), -1)[:, 0],
            np.diff(np.searchsorted(t, self.times), prepend=0, append=len(t)),
        )
        return float(np.max((levels == levels[:, None]) @ spent * (levels != 0))) / len(t)

    def intervals(self, start: float, end: float) -> tuple[tuple[float, float], ...]:
        """The spans between these times in which the level, or the first of a row of them, is not zero."""
        edges = np.clip(np.concatenate([[start], self.times, [end]]), start, end).tolist()
        found: list[tuple[float, float]] = []
        for on, off, level in zip(edges, edges[1:], self.levels.reshape(len(self.levels), -1)[:, 0], strict=False):
            if level and off > on:
                found.append((found.pop()[0] if found and found[-1][1] == on else on, off))
        return tuple(found)
