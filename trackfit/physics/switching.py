"""Which terms of a simulated body's law are on: by their schedules, or by its state."""

import math
from bisect import bisect_right
from typing import Any

from trackfit.physics.law import Law


class Switching:
    def __init__(self, law: Law, follows_schedules: bool):
        """Unless it `follows_schedules`, a term that the state can switch is switched by that."""
        self.law = law
        self.guarded = [
            index
            for index, term in enumerate(law)
            if term.component.guard(term, 0j, 0j) is not None and not (follows_schedules and term.schedule)
        ]
        self.times = {
            index: term.schedule.times.tolist()
            for index, term in enumerate(law)
            if term.schedule and index not in self.guarded
        }
        self._changes = [*sorted(t for times in self.times.values() for t in times), math.inf]

    def next_change(self, t: float) -> float:
        return self._changes[bisect_right(self._changes, t)]

    def guard(self, index: int, position: complex, velocity: complex) -> float:
        return float(self.law[index].component.guard(self.law[index], position, velocity))

    def levels(self, start: float, end: float) -> list[Any]:
        """Each schedule's mean level over this span, and 1 for the other terms."""
        levels: list[Any] = [1.0] * len(self.law)
        for index, times in self.times.items():
            schedule, passed = self.law[index].schedule, bisect_right(times, start)
            assert schedule is not None
            is_steady = passed == bisect_right(times, end)
            levels[index] = (schedule.levels[passed] if is_steady else schedule.mean(start, end)).tolist()
        return levels
