"""A rope or a rod: a fixed distance from a pivot."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from trackfit.motion.arrays import Mask, Vectors, long_runs, middle, runs
from trackfit.motion.circles import fit_circle, likeliest_circle
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Constraint, Moment, Parameter
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.periods import period_of_swing, period_of_turn
from trackfit.physics.plots import Mark, Mode, Plot, Trace
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, unit
from trackfit.physics.swings import swing_plots

_FEWEST_ON_ROPE = 8


class Rope(Constraint):
    """Keeps the body at `length` from a pivot, throughout or between a catch and a release. It does no work."""

    parameters = (
        Parameter("length", 1, guess=1.0, lower=0, geometric=True),
        Parameter("pivot_x", 1, geometric=True, coordinate=True),
        Parameter("pivot_y", 1, geometric=True, coordinate=True),
    )
    # On a rope, two of the four numbers of a fresh start are not free.
    cost = -1.0
    needs_exact_motion = True

    def effect(self, moment: Moment, level: Any, length: Any, pivot_x: Any, pivot_y: Any) -> Any:
        outward = moment.position - (pivot_x + 1j * pivot_y)
        swing = dot(moment.velocity, 1j * unit(outward))
        # A game only puts the body back on its circle after each tick, which takes a little speed from it.
        level = level * (level < 0.999) if moment.is_tick else level
        return -level * unit(outward) * (dot(moment.applied, unit(outward)) + swing**2 / (abs(outward) + 1e-30))

    def project(self, position: Any, velocity: Any, length: Any, pivot_x: Any, pivot_y: Any) -> tuple[Any, Any]:
        pivot = pivot_x + 1j * pivot_y
        outward = unit(position - pivot)
        return pivot + length * outward, velocity - outward * dot(velocity, outward)

    def started(self, clues: Clues, law: Law) -> Term:
        return self._round(*fit_circle(clues.samples.z))

    def _round(self, pivot: complex, length: float) -> Term:
        return self.term(length=length, pivot_x=pivot.real, pivot_y=pivot.imag)

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        samples = clues.samples
        if law.steered or samples.axis or not all(isinstance(term.component, Gravity | Rope) for term in law):
            return
        if not law.has(Gravity):
            law += Gravity().term()
        if not law.has(Rope) and (whole := clues.remembered(_whole_circle)):
            yield (tied := law + self._round(*whole))
            if long_runs(clues.astray(tied) > 6 * samples.noise + 0.02 * whole[1], _FEWEST_ON_ROPE).any():
                yield self.reschedule(len(law), clues, tied)
            return
        is_free = np.ones(len(samples), bool)
        for term in law.of(Rope):
            is_free &= False if term.schedule is None else term.schedule.at(samples.t) == 0
        if arc := _best_arc(clues, law, is_free):
            yield self.reschedule(len(law), clues, law + self._round(*arc))

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        term = law[index]
        is_near = _is_on_circle(clues, term.point("pivot"), term.values["length"])
        holds = is_near & (clues.modes(law, [{index: 0.0}, {index: 1.0}]) == 1)
        return law.replacing(index, term.scheduled(clues.schedule_of(long_runs(holds, _FEWEST_ON_ROPE))))

    def prior_cost(self, term: Term, law: Law) -> float:
        return self.cost + 1.5 * (term.schedule is not None) + 4 * _hangs_askew(law)

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        offset, holds = account.path.position - term.point("pivot"), account.is_on(term)
        if not holds.any() or term is not account.law.of(Rope)[0]:
            return {}
        hanging = next((cmath.rect(each.size, each.values["direction"]) for each in account.law.of(Gravity)), 0j)
        angle = np.angle(offset / (hanging or offset[holds].mean()))
        reach = float(abs(angle[holds]).max())
        found = period_of_turn(offset, account, holds) or period_of_swing(angle, term.size * reach, account, holds)
        if gravity := next(iter(account.law.of(Gravity)), None):
            small = 2 * np.pi * np.sqrt(abs(account.draws(term, "length") / account.draws(gravity, "accel")))
            found["small_swing_period"] = account.gauge.of(small, 0, 1)
        return found

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        outward = (account.path.position - term.point("pivot"))[account.is_on(term)]
        if len(outward) < _FEWEST_ON_ROPE or (term.schedule and np.ptp(np.unwrap(np.angle(outward))) < 0.5):
            yield "The swing is too short to be sure that it is round a pivot."
        if _hangs_askew(account.law):
            yield "Its weight would have to pull sideways, so it may be an orbit that is not quite round."

    def marks(self, term: Term, path: Vectors) -> Iterator[Mark]:
        yield Mark("Pivot", (term.point("pivot"),))
        yield Mark("Rope", (term.point("pivot"), complex(path[0])), "dotted")

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        yield from (replace(mode, label="On the rope") for mode in super().modes(term, name, start, end))

    def plots(self, term: Term, trace: Trace) -> Iterator[Plot]:
        """The angle is counted from where the body would hang."""
        is_on = np.ones(len(trace.t), bool) if term.schedule is None else term.schedule.at(trace.t) != 0
        offsets = [(z - term.point("pivot")) / -(trace.law.up or 1j) for z in (trace.position, trace.fitted_position)]
        angle = np.unwrap(np.angle(offsets[0]) * is_on)
        angles = np.degrees(angle), np.degrees(angle + np.angle(offsets[1] / offsets[0]))
        rate, fitted_rate = (
            np.degrees((v / (z - term.point("pivot"))).imag)
            for z, v in ((trace.position, trace.velocity), (trace.fitted_position, trace.fitted_velocity))
        )
        yield from swing_plots("angle", "°", angles, (rate, fitted_rate), is_on, trace)

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        length, pivot = show(term.parameters["length"]), words.point(term, "pivot")
        if any(other.kind == Gravity.kind for other in body.terms):
            when = f"from {term.intervals[0][0]:.2f} s to {term.intervals[0][1]:.2f} s" if term.intervals else ""
            yield words.sentence(f"it swings on a rope or rod of length {length} about {pivot}", when)
        else:
            yield f"It goes round a circle of radius {length} about {pivot}."
        if (period := body.quantities.get("period")) and words.number_among_kind(term, body) < 2:
            yield f"The period is {show(period)}."


def _hangs_askew(law: Law) -> bool:
    return any(abs(math.cos(each.values["direction"])) > 0.2 for each in law.of(Gravity))


def _is_on_circle(clues: Clues, pivot: complex, length: float) -> Mask:
    return abs(abs(clues.motion.position - pivot) - length) < 3 * clues.samples.noise + 0.001 * length


def _whole_circle(clues: Clues) -> tuple[complex, float] | None:
    """The circle that nearly all of the track lies on, as far as a real rope and real marks allow."""
    z = clues.samples.z
    pivot, length = likeliest_circle(z)
    for _ in range(2):
        off = abs(abs(z - pivot) - length)
        pivot, length = fit_circle(kept := z[off <= 3 * middle(off, 0.7)])
    bulge = length * (1 - math.cos(min(np.ptp(np.angle((kept - pivot) / (kept.mean() - pivot))) / 2, math.pi / 2)))
    is_round = middle(off, 0.7) < min(0.2 * bulge, 0.04 * length)
    is_swept = np.sum(abs(np.diff(kept))) > 1.5 * clues.samples.extent or middle(off, 0.9) < 4 * clues.samples.noise
    return (pivot, length) if is_round and is_swept and bulge > 4 * clues.samples.noise else None


def _best_arc(clues: Clues, law: Law, is_free: Mask) -> tuple[complex, float] | None:
    """The circle that holds the longest stretch which the law does not explain."""
    segments, z = clues.segments, clues.samples.z
    windows = segments.windows
    is_odd = abs(clues.unexplained_in_segments(law)) > 5 * segments.error + 0.1 * abs(segments.acceleration)
    is_odd &= is_free[windows.first] & is_free[windows.last]
    best, most = None, _FEWEST_ON_ROPE
    for index in sorted(np.flatnonzero(is_odd), key=lambda index: -windows.count[index])[:4]:
        start, end = windows.first[index], windows.last[index] + 1
        for _ in range(3 if end - start > 4 else 0):
            circle = fit_circle(z[start:end])
            starts, ends = runs(_is_on_circle(clues, *circle) & is_free)
            if not len(starts) or circle[1] > 3 * clues.samples.extent:
                break
            longest = np.argmax(np.minimum(ends, end) - np.maximum(starts, start))
            start, end = starts[longest], ends[longest]
            if end - start < 5:
                break
            if (
                end - start > most
                and abs(z[end - 1] - z[start]) + abs(z[(start + end) // 2] - z[start]) > 0.5 * circle[1]
            ):
                best, most = circle, end - start
    return best
