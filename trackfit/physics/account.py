"""What a component may look at in order to tell what happened: the fitted flight, with draws that carry its errors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats, Vectors
from trackfit.motion.polynomials import Motion
from trackfit.motion.samples import Samples
from trackfit.physics.law import Key, Law, Term
from trackfit.physics.measured import Gauge, Measured


@dataclass(frozen=True, eq=False)
class State:
    """The motion near one moment. `z` and `v` are draws."""

    t: float
    z: Vectors
    v: Vectors
    a: complex

    def position(self, t: Any) -> Vectors:
        return self.z + (self.v + 0.5 * self.a * (t - self.t)) * (t - self.t)

    def velocity(self, t: Any) -> Vectors:
        return self.v + self.a * (t - self.t)


@dataclass(frozen=True, eq=False)
class Transition:
    """A moment at which the motion starts afresh. Velocities are draws, and are zero at rest."""

    t: float
    place: complex
    before: Vectors
    after: Vectors
    leap: complex = 0j
    """How far the position jumps."""
    acceleration_before: complex = 0j
    acceleration_after: complex = 0j
    gap: float = 0.0
    """For how many seconds round it the body was not seen under the law."""
    from_rest: bool = False
    to_rest: bool = False
    is_last: bool = False
    """No law explains what follows, so `after` is only a rough measurement."""

    @property
    def change(self) -> Vectors:
        return self.after - self.before

    def carried_on(self, seconds: float) -> Transition:
        """As it would be if the motion after it were taken up this much later."""
        gain = self.acceleration_after * seconds
        leap = self.leap + complex(self.after[0] + gain / 2) * seconds
        return replace(self, t=self.t + seconds, after=self.after + gain, leap=leap)

    @property
    def is_flying(self) -> bool:
        """Whether the body is under the law on both sides of it."""
        return not (self.from_rest or self.to_rest or self.is_last)


@dataclass(eq=False)
class Account:
    name: str
    law: Law
    samples: Samples
    """In the world's coordinates, even for a body that steers."""
    seen: Samples
    """Every moment at which it was measured, at rest too."""
    path: Motion
    """The fitted motion at each sample."""
    gauge: Gauge
    constants: Mapping[Key, Floats]
    """Draws of each constant that has an error."""
    start: State
    state_at: Callable[[float], State]
    transitions: list[Transition]
    unclaimed: list[Transition]
    """The transitions that no event explains yet."""
    is_exact: bool
    """Whether the motion was fitted as exact, with no ticks."""
    normal_draws: Callable[[], Floats]
    """Fresh draws of a number that is zero, with an error of one."""
    blur: float
    """The noise of one sample that would be as harmful as the track's errors are, if none hung together."""
    others: list[Account] = field(default_factory=list)
    _remembered: dict[Any, Any] = field(default_factory=dict)

    def remembered[T](self, work: Callable[[Account], T]) -> T:
        """The result of a function of the account alone, worked out only once."""
        if work not in self._remembered:
            self._remembered[work] = work(self)
        return self._remembered[work]

    def draws(self, term: Term, name: str) -> Floats:
        known = self.constants.get((self.law.terms.index(term), name))
        return np.full(len(self.start.z), term.values[name]) if known is None else known

    def number(self, term: Term, name: str) -> Measured:
        return self.gauge.of(self.draws(term, name), *term.component.dimension(name, term.values))

    def is_on(self, term: Term) -> Any:
        """At each sample."""
        return np.ones(len(self.samples), bool) if term.schedule is None else term.schedule.at(self.samples.t) != 0

    def switches(self, term: Term) -> Floats:
        """The times at which it is seen to go on or off, in unbroken flight."""
        return self.samples.within_pieces(term.schedule.times) if term.schedule else np.zeros(0)

    def claim(self, transitions: Iterable[Transition]) -> list[Transition]:
        """Take these out of those that are not explained yet."""
        claimed = list(transitions)
        taken = set(claimed)
        self.unclaimed = [transition for transition in self.unclaimed if transition not in taken]
        return claimed
