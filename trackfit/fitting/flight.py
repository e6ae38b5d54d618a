"""The samples that a law is fitted to, and the grid of steps that joins them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackfit.physics.kinematics import Indices, Motion, Vectors, dot, piece_bounds, smooth
from trackfit.tracks.record import Floats

LONGEST_GAP = 400
"""In steps. The motion starts afresh after a longer one."""


@dataclass(frozen=True, eq=False)
class Grid:
    """One node for each integrator step. Samples lie on nodes."""

    t: Floats
    linked: NDArray[np.bool_]
    """Whether each node leads to the next, rather than ending a piece."""
    of_sample: Indices
    step: float

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values at the samples, interpolated to every node."""
        return values if len(values) == len(self.t) else np.interp(self.t, self.t[self.of_sample], values)


@dataclass(frozen=True, eq=False)
class Flight:
    """Distinct positions of a moving body. The velocity may jump between pieces, but not within one."""

    t: Floats
    z: Vectors
    piece: Indices
    rows: Indices
    """Where each sample stands in the track."""
    heading: Vectors | None
    axis: complex | None
    """The one direction that was measured, or None for both."""
    pixel: float
    """The size of a pixel, or a stand-in for it where the source has none."""
    noise: float = 0.0
    """Of one coordinate of one sample."""
    jitter: float = 0.0
    """How far a sample's true time lies from `t`, in seconds."""
    tick: float | None = None
    tick_seen: bool = False
    curve: Vectors | None = None
    """For a body that steers: its true positions, while `z` is the distance along its path."""
    weight: Floats | None = None
    """Where tracks of unlike noise are joined: `noise` over each sample's own."""

    def __len__(self) -> int:
        return len(self.t)

    def take(self, which: Any) -> Flight:
        columns = {name: getattr(self, name) for name in ("t", "z", "piece", "rows", "heading", "curve", "weight")}
        return replace(self, **{name: column[which] for name, column in columns.items() if column is not None})

    def cut(self, starts: Any) -> Flight:
        """The same samples, with a new piece starting at each of these."""
        new = np.concatenate([[False], np.diff(self.piece) != 0])
        new[starts] = True
        return replace(self, piece=np.cumsum(new))

    def without_scraps(self, least: int = 3) -> Flight:
        """Without pieces that are too short to say anything about a force."""
        first, last = piece_bounds(self.piece)
        kept = np.repeat(last - first + 1 >= least, last - first + 1)
        return self if kept.all() or not kept.any() else self.take(kept)

    @property
    def axes(self) -> int:
        return 2 if self.axis is None else 1

    @cached_property
    def bounds(self) -> tuple[Indices, Indices]:
        return piece_bounds(self.piece)

    @cached_property
    def extent(self) -> float:
        return (float(np.hypot(np.ptp(self.z.real), np.ptp(self.z.imag))) if len(self) else 0.0) or 1.0

    @cached_property
    def turn(self) -> float:
        """The range of the body's heading, in radians."""
        return 0.0 if self.heading is None else float(np.ptp(np.unwrap(np.angle(self.heading))))

    @cached_property
    def is_straight(self) -> bool:
        offsets = self.z - self.z.mean()
        return bool(abs(np.sum(offsets**2)) > 0.998 * np.sum(abs(offsets) ** 2))

    @cached_property
    def step(self) -> float:
        """The usual time from one sample to the next."""
        return float(np.median(np.diff(self.t))) if len(self) > 1 else 1.0

    @cached_property
    def motion(self) -> Motion:
        """Smoothed as little as will show the acceleration above the noise."""
        reach, longest = 2, int(np.max(self.bounds[1] - self.bounds[0])) + 1
        while True:
            motion = smooth(self.t, self.z, self.piece, reach)
            blur = self.noise + self.jitter * float(np.mean(abs(motion.velocity)))
            doubt = blur * float(np.median(motion.acceleration_gain))
            size = float(np.quantile(abs(motion.acceleration), 0.75))
            if doubt <= 0.08 * size or 12 * reach >= longest:
                return motion
            wanted = reach * (doubt / (0.06 * size + 1e-300)) ** 0.4
            reach = int(np.clip(wanted, reach + 1, longest / 12 + 1))

    @cached_property
    def grid(self) -> Grid:
        step = self.tick or self.step
        spans = np.diff(self.t)
        linked = self.piece[1:] == self.piece[:-1]
        steps = np.where(linked, np.clip(np.rint(spans / step), 1, LONGEST_GAP), 1).astype(np.intp)
        of_sample = np.concatenate([[0], np.cumsum(steps)])
        t = np.interp(np.arange(of_sample[-1] + 1), of_sample, self.t)
        return Grid(t, np.repeat(linked, steps), of_sample, step)

    @cached_property
    def substeps(self) -> int:
        """How many parts exact motion needs in each step, to follow the sharpest turn."""
        chords = np.diff(self.z)
        clear = (self.piece[2:] == self.piece[:-2]) & (
            np.minimum(abs(chords[1:]), abs(chords[:-1])) > 0.05 * self.extent
        )
        turn = np.max(abs(np.angle(chords[1:] * np.conj(chords[:-1]))), where=clear, initial=0)
        return min(1 + int(turn * self.grid.step / self.step / 0.3), 4)

    @cached_property
    def swing(self) -> Vectors | None:
        """How a point one unit off the body's pivot moves about it, if the body turns."""
        if self.heading is None or self.axis is not None or len(self) < 30:
            return None
        swing = self.heading - self.heading.mean()
        return swing if np.max(abs(swing)) > 0.03 else None

    @cached_property
    def _trust(self) -> tuple[Vectors, Floats]:
        """The direction of travel, and how much less a miss along it counts: a clock's error lies that way."""
        velocity = self.motion.velocity
        return np.exp(1j * np.angle(velocity)), 1 / np.hypot(1, self.jitter * abs(velocity) / self.noise)

    def whiten(self, misses: Vectors) -> Vectors:
        """Misses in position, with the part that the clock's jitter can account for scaled down."""
        misses = misses if self.weight is None else misses * self.weight
        if not self.jitter:
            return misses
        along, trust = self._trust
        return misses - along * (dot(misses, along) * (1 - trust))
