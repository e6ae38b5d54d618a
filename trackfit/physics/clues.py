"""What a component may look at in order to propose itself: the motion, measured with no law."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.motion.arrays import Floats, Indices, Vectors, dot, middle
from trackfit.motion.decoding import decode_modes, without_explained_breaks
from trackfit.motion.polynomials import cubic_between
from trackfit.motion.samples import Samples
from trackfit.motion.segmentation import label_modes
from trackfit.motion.segments import Segments, clusters
from trackfit.motion.steering import unrolled
from trackfit.physics.component import Surroundings
from trackfit.physics.law import Key, Law, Term
from trackfit.physics.schedule import Schedule
from trackfit.physics.step import Dynamics
from trackfit.thresholds import THRESHOLDS

_PROBES = 72
"""How many samples stand for the track in a search over places."""


class Clues:
    def __init__(self, samples: Samples, others: Mapping[str, Samples] | None = None):
        self.samples, self.others = samples, others or {}
        self.price = THRESHOLDS.price(len(samples))
        self._along: dict[complex, Segments] = {}
        self._remembered: dict[Any, Any] = {}
        self._tap_price: float | None = None

    def of(self, samples: Samples) -> Clues:
        return self if samples is self.samples else Clues(samples, self.others)

    def seen_by(self, law: Law) -> Clues:
        """These clues, or for the law of a body that steers, those of its path unrolled."""
        return self._unrolled if law.steered and self.samples.curve is None else self

    @cached_property
    def _unrolled(self) -> Clues:
        return Clues(unrolled(self.samples))

    def remembered[T](self, work: Callable[[Clues], T]) -> T:
        """The result of a function of the clues alone, worked out only once."""
        if work not in self._remembered:
            self._remembered[work] = work(self)
        return self._remembered[work]

    @property
    def motion(self) -> Any:
        return self.samples.motion

    @cached_property
    def segments(self) -> Segments:
        return Segments(self.samples)

    def along(self, direction: complex) -> Segments:
        """The segments of the motion in this one direction alone, since games treat the axes apart."""
        if direction not in self._along:
            alone = replace(self.samples, z=dot(self.samples.z, direction), axis=1 + 0j)
            self._along[direction] = Segments(alone.segmented()[0])
        return self._along[direction]

    @cached_property
    def surroundings(self) -> Surroundings:
        samples = self.samples
        heading = samples.heading if samples.heading is not None else 0 * samples.t
        others = {name: _path_of(other) for name, other in self.others.items()}
        blur = 2 * middle(samples.errors) / samples.step / 5 + 0.015 * middle(abs(self.motion.velocity), 0.9)
        return Surroundings(samples.tick or samples.step, lambda t: np.interp(t, samples.t, heading), others, blur)

    def predicted(
        self, law: Law, levels: Mapping[int, Any] = {}, overrides: Mapping[Key, Any] | None = None
    ) -> Vectors:
        """The law's acceleration at each measured state. `levels` stand in for the schedules of some terms."""
        t, half = self.samples.t, self.samples.step / 2
        own = [levels.get(index, level) for index, level in enumerate(law.levels(t - half, t + half))]
        dynamics = Dynamics(law, own, self.surroundings, overrides)
        return dynamics.acceleration(t, self.motion.position, self.motion.velocity)

    def astray(self, law: Law) -> Floats:
        """How far each sample lies from where the law's constraints allow."""
        t, half, z = self.samples.t, self.samples.step / 2, self.samples.z
        return abs(Dynamics(law, law.levels(t - half, t + half), self.surroundings).constrained(z, 0 * z)[0] - z)

    def unexplained(self, law: Law) -> Vectors:
        """The measured acceleration less the law's, at each sample."""
        return self.motion.acceleration - self.predicted(law)

    def unexplained_in_segments(self, law: Law) -> Vectors:
        return self.segments.acceleration - self.segments.mean(self.predicted(law))

    def schedule_of(self, levels: NDArray[Any]) -> Schedule:
        """From a level for each sample."""
        levels = levels.astype(float) if levels.dtype == bool else levels
        changes = np.flatnonzero((levels[1:] != levels[:-1]).reshape(len(levels) - 1, -1).any(axis=1))
        t, is_break = self.samples.t, np.diff(self.samples.piece)[changes] != 0
        return Schedule(
            np.where(is_break, t[changes + 1] - 1e-3 * self.samples.step, (t[changes] + t[changes + 1]) / 2),
            levels[np.append(0, changes + 1)],
        )

    def modes(self, law: Law, options: Sequence[Mapping[int, Any]], direction: complex | None = None) -> Indices:
        """For each sample, which of these sets of levels the motion follows: as a whole, or in one direction."""
        samples, accelerations = self.samples, [self.predicted(law, levels) for levels in options]
        z = samples.z if direction is None else dot(samples.z, direction)
        accelerations = accelerations if direction is None else [dot(each, direction) for each in accelerations]
        if self._tap_price is not None:
            velocity = self.motion.velocity if direction is None else dot(self.motion.velocity, direction)
            return decode_modes(samples, z, velocity, accelerations, self._tap_price)
        return label_modes(samples.t, z, samples.piece, samples.errors, accelerations, self.price)

    def scheduled(self, law: Law, options: Sequence[Mapping[int, float]]) -> Law:
        """The law with the terms in `options` switched, at each moment, to the option that the motion follows."""
        modes = self.modes(law, options, 1 + 0j if law.steered else None)
        for index in options[0]:
            levels = np.array([option[index] for option in options])[modes]
            law = law.replacing(index, law[index].scheduled(self.schedule_of(levels)))
        return law

    def rescheduled(self, law: Law, only_controls: bool = False) -> Law:
        """The law with its switches found afresh, but for those that the user gave."""
        for index, term in enumerate(law.terms):
            is_due = term.component.switched or (term.schedule is not None and not only_controls)
            if is_due and term.component.on is None:
                law = term.component.reschedule(index, self, law)
        return law

    def decoded(self, law: Law, price: float) -> tuple[Law, Samples]:
        """The law with its controls found to the briefest tap, and the samples without the breaks that those make.

        It needs constants that are nearly right.
        """
        strict = copy(self)
        strict._tap_price = price
        law = strict.rescheduled(law, only_controls=True)
        return law, without_explained_breaks(self.samples, self.predicted(law))

    def with_control(self, law: Law, term: Term) -> Iterator[Law]:
        """The law and this term, at the size that the law's misses suggest and on when they do."""
        size = term.component.parameters[0].name
        each = self.segments.mean(self.predicted(law + term.with_values(**{size: 1.0})) - self.predicted(law))
        norm = abs(each) + 1e-100
        sizes = dot(self.unexplained_in_segments(law), each) / norm**2
        for value in clusters(np.maximum(sizes, 0), self.segments.error / norm, self.segments.count, 0.1, 1):
            yield term.component.reschedule(len(law), self, law + term.with_values(**{size: value}))

    @cached_property
    def probes(self) -> tuple[Indices, Floats]:
        """Samples spread over the track, and the standard deviation to allow in the acceleration of each."""
        index = np.unique(np.linspace(0, len(self.samples) - 1, _PROBES + 2).astype(np.intp)[1:-1])
        error = self.samples.windows.spread(self.segments.error)[index]
        return index, np.hypot(2 * error, 0.05 * middle(abs(self.motion.acceleration[index]), 0.7))

    def best_place(self, gain: Callable[[Vectors], Floats], seeds: Vectors, reach: float = 1.0) -> complex:
        """Where the gain is greatest: among the seeds and a grid of `reach` extents each way, then near the best."""
        centre, spacing = self.samples.middle, reach * self.samples.extent / 5
        grid = (np.arange(-5, 6) + 1j * np.arange(-5, 6)[:, None]).ravel()
        places, near = np.concatenate([centre + spacing * grid, seeds]), grid[abs(grid) < 2.3]
        for _ in range(3):
            best, spacing = places[np.argmax(np.nan_to_num(gain(places), nan=-np.inf))], spacing / 3
            places = best + spacing * near
        return complex(best)


def _path_of(samples: Samples) -> Callable[[Any], Any]:
    """The smoothed position at any time."""
    samples = samples.without_strays()
    motion, (start, end) = samples.motion, samples.t[[0, -1]] + 2 * samples.step * np.array([-1, 1])
    return lambda t: cubic_between(samples.t, motion.position, motion.velocity, np.clip(t, start, end))
