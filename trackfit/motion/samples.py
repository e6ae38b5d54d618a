"""The measured positions that a law is fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats, Indices, Vectors, bounds_of, dot, extent_of, middle, runs
from trackfit.motion.polynomials import Motion, Windows
from trackfit.motion.segmentation import segment
from trackfit.thresholds import THRESHOLDS

_COLUMNS = ("t", "z", "rows", "piece", "segment", "heading", "curve", "tangent", "weight")


@dataclass(frozen=True, eq=False)
class Samples:
    """Distinct positions of one body, in order of time."""

    t: Floats
    z: Vectors
    rows: Indices
    """Where each sample stands in the track."""
    piece: Indices
    """Position and velocity may jump between pieces, but not within one."""
    segment: Indices
    """Within a segment, the motion is a parabola to within the noise."""
    heading: Floats | None = None
    axis: complex | None = None
    """The one direction that was measured, or None for both."""
    pixel: float = 0.0
    """The size of a pixel, or zero where the source has none."""
    grain: float = 0.0
    """The grid that positions are rounded to, or zero."""
    is_drawn: bool = False
    """It is known to come from a screen and not through a lens."""
    least_noise: float = 0.0
    """A tracker's errors are never less, however smooth they are."""
    drift: float = 0.0
    """How far a tracker may err in a way so slow that a fit takes it for motion."""
    noise: float = 0.0
    """Of one coordinate of one sample."""
    jitter: float = 0.0
    """How far a sample's true time lies from `t`, in seconds."""
    tick: float | None = None
    tick_seen: bool = False
    curve: Vectors | None = None
    """For a body that steers: its smoothed path, while `z` is the distance along that path and off it."""
    tangent: Vectors | None = None
    curve_unknowns: int = 0
    weight: Floats | None = None
    """`noise` over each sample's own, where some stretches or joined tracks are measured less well."""

    def __len__(self) -> int:
        return len(self.t)

    def take(self, which: Any) -> Samples:
        columns = {name: getattr(self, name) for name in _COLUMNS}
        return replace(self, **{name: column[which] for name, column in columns.items() if column is not None})

    def cut(self, starts: Any) -> Samples:
        """The same samples, with a new piece starting at each of these."""
        new = np.diff(self.piece, prepend=self.piece[:1]) != 0
        new[starts] = True
        return self.with_pieces(np.cumsum(new))

    def with_pieces(self, piece: Indices) -> Samples:
        new = (np.diff(piece, prepend=piece[:1]) != 0) | (np.diff(self.segment, prepend=self.segment[:1]) != 0)
        return replace(self, piece=piece, segment=np.cumsum(new))

    def without(self, left_out: Any) -> Samples:
        """Without these stretches, after each of which the motion starts afresh."""
        starts, ends = runs(~left_out)
        # A scrap beyond the last of them fits only by chance.
        if len(starts) > 1 and ends[-1] - starts[-1] < min(20, 0.1 * len(self)) and starts[-1] - ends[-2] > 3:
            left_out = left_out | (np.arange(len(self)) >= starts[-1])
        return self.cut(1 + np.flatnonzero(np.diff(left_out))).take(~left_out).without_scraps()

    def without_scraps(self) -> Samples:
        """Without the pieces that are too short to say anything about a force."""
        first, last = self.bounds
        is_kept = last - first + 1 >= THRESHOLDS.fewest_samples
        return self if is_kept.all() else self.take(np.repeat(is_kept, last - first + 1))

    def without_strays(self) -> Samples:
        """Without the samples that belong to no parabola, unless most are such."""
        is_stray = self.windows.spread(self.windows.count < 3)
        return self.take(~is_stray) if 0 < is_stray.mean() < 0.5 else self

    def within_pieces(self, times: Floats) -> Floats:
        """Those of the times that fall between two samples of one piece."""
        after = np.searchsorted(self.t, times)
        return times[(after > 0) & (after < len(self)) & (self.piece[after - 1] == self.piece[after % len(self)])]

    def in_world(self, measured: Samples) -> Samples:
        """With the positions and headings of these same rows as they were measured, if the path was unrolled."""
        return self if self.curve is None else replace(self, z=measured.z, heading=measured.heading, axis=measured.axis)

    def segmented(self) -> tuple[Samples, float]:
        """With its segments found afresh, and the score of describing it by those alone."""
        price = THRESHOLDS.price(len(self)) * 2 / (2 + self.axes)
        labels, score = segment(self.t, self.z, self.piece, self.errors, self.axes, price)
        return replace(self, segment=labels), score

    @property
    def axes(self) -> int:
        return 2 if self.axis is None else 1

    @property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.weight is None else self.weight

    @cached_property
    def bounds(self) -> tuple[Indices, Indices]:
        return bounds_of(self.piece)

    @cached_property
    def extent(self) -> float:
        """The size of the path. A long one may scroll on for ever, so it is that of a screen's worth."""
        whole, parts = extent_of(self.z) or 1.0, np.array_split(self.z, max(len(self) // 200, 1))
        return min(whole, 3 * middle(np.array([*map(extent_of, parts)]), 0.7) or whole) if len(parts) > 4 else whole

    @property
    def largest_slip(self) -> float:
        """How far the tracked point may shift on the body. A longer leap is the body's own."""
        return min(THRESHOLDS.largest_slip * max(self.pixel, self.grain, 2 * self.noise), 0.03 * self.extent)

    @cached_property
    def middle(self) -> complex:
        """Of the box round the path."""
        return complex(self.z.real.min() + self.z.real.max(), self.z.imag.min() + self.z.imag.max()) / 2

    @cached_property
    def step(self) -> float:
        """The usual time from one sample to the next."""
        return middle(np.diff(self.t)) or 1.0

    @cached_property
    def is_straight(self) -> bool:
        offsets = self.z - self.z.mean()
        along, total = abs(np.sum(offsets**2)), np.sum(abs(offsets) ** 2)
        # A long level looks like a line from afar, but not its jumps.
        strides = self.z[3:] - self.z[:-3]
        strides = strides[abs(strides) <= 2 * middle(abs(strides), 0.9)]
        is_thin = total - along < 2 * len(self) * (5 * self.noise) ** 2
        return bool(along > 0.998 * total and (is_thin or abs(np.sum(strides**2)) > 0.98 * np.sum(abs(strides) ** 2)))

    @property
    def goes_one_way(self) -> bool:
        """Along a straight line."""
        return self.is_straight and bool(abs(self.motion.velocity.sum()) > 0.95 * abs(self.motion.velocity).sum())

    @cached_property
    def errors(self) -> Floats:
        """The larger standard deviation of each sample.

        It is never under a small share of the stride: no parabola follows exact data to their last digit.
        """
        strides = np.abs(np.diff(self.z))
        errors = np.full(len(self), max(self.noise, 0.002 * middle(strides[strides > 5 * self.noise], 0.8)))
        if self.jitter and len(self) > 2:
            speeds = np.pad(strides / np.diff(self.t), 1, mode="edge")
            errors = np.hypot(errors, self.jitter * np.minimum(speeds[1:], speeds[:-1]))
        return errors if self.weight is None else errors / self.weight

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.t, self.segment)

    @cached_property
    def motion(self) -> Motion:
        """The segments' polynomials."""
        return self.windows.motion(self.z, middle(self.errors))

    @cached_property
    def _trust(self) -> tuple[Vectors, Floats]:
        """The direction of travel, and how much less a residual along it counts: a clock's error lies that way."""
        velocity = self.motion.velocity
        return np.exp(1j * np.angle(velocity)), 1 / np.hypot(1, self.jitter * abs(velocity) / self.noise)

    def whiten(self, residuals: Vectors) -> Vectors:
        """The residuals, with the part that the clock's jitter can account for scaled down."""
        residuals = residuals if self.weight is None else residuals * self.weight
        if not self.jitter:
            return residuals
        along, trust = self._trust
        return residuals - along * (dot(residuals, along) * (1 - trust))
