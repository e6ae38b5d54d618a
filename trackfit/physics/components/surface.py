"""A floor or a straight slope that carries the body."""

import cmath
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from trackfit.motion.arrays import Vectors, long_runs
from trackfit.motion.segments import clusters
from trackfit.physics import words
from trackfit.physics.clues import Clues
from trackfit.physics.component import Constraint, Moment, Parameter
from trackfit.physics.components.gravity import Gravity, downward_gravity, with_gravity
from trackfit.physics.components.jump import ledge
from trackfit.physics.components.speed_limit import SpeedLimit, fall_cap
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.plots import Mark, Mode
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, dry_friction, turned, unit
from trackfit.physics.world import Prop, Replayed

_STEEPEST = math.radians(70)
_GENTLEST_ALONE = math.radians(18)
_MOST_SLOPES = 3


class Surface(Constraint):
    """Holds the body on a line of this slope while it rests on it, with dry friction along the line."""

    parameters = (
        Parameter("slope", angle=True, usual=(0.0,), geometric=True),
        Parameter("friction_coefficient", lower=0, upper=3, optional=True),
    )
    cost = 0.3

    def effect(self, moment: Moment, level: Any, slope: Any, friction_coefficient: Any) -> Any:
        line = turned(slope)
        pressed = -dot(moment.applied, 1j * line)
        speed, applied = dot(moment.velocity, line), dot(moment.applied, line)
        friction = dry_friction(friction_coefficient * abs(pressed), speed, applied, moment.surroundings.step)
        return level * line * (1j * pressed + friction)

    def project(self, position: Any, velocity: Any, slope: Any, friction_coefficient: Any) -> tuple[Any, Any]:
        return position, turned(slope) * dot(velocity, turned(slope))

    def is_ground(self, term: Term) -> bool:
        return abs(term.values["slope"]) < 0.03

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        known = [term.values["slope"] for term in law.of(Surface)]
        if law.steered or clues.samples.axis or len(known) >= _MOST_SLOPES:
            return
        if downward_gravity(law := with_gravity(clues, law)):
            for slope in clues.remembered(_slopes):
                # On a gentle slope alone, a slight roll of the camera would change gravity a great deal.
                is_told = abs(slope) > _GENTLEST_ALONE or not clues.samples.is_straight
                if is_told and all(abs(slope - other) > 0.05 for other in known):
                    surface = self.term(["friction_coefficient"] * bool(slope), slope=slope)
                    yield (carried := self.reschedule(len(law), clues, law + surface))
                    # Where most of each fall is capped, gravity explains too little without that.
                    if not slope and not law.has(SpeedLimit) and (cap := fall_cap(clues)):
                        yield carried + cap

    def hunches(self, clues: Clues, law: Law) -> Iterator[Law]:
        """A steady pull along a straight and tilted path is the part of gravity that a slope leaves."""
        pulls, rubs = law.of(Gravity), [term for term in law if term.component.does_even_work]
        if clues.samples.is_straight and len(pulls) == 1 and len(law) == 1 + len(rubs):
            pull = cmath.rect(pulls[0].size, pulls[0].values["direction"])
            slope = math.atan(pull.imag / (pull.real or 1e-300))
            if pull.imag < 0 and _GENTLEST_ALONE < abs(slope) < _STEEPEST:
                gravity = abs(pull / math.sin(slope))
                grip = sum(term.size for term in rubs) / (gravity * math.cos(slope))
                surface = self.term(slope=slope, friction_coefficient=max(grip, 0.0))
                yield self.reschedule(1, clues, Law((Gravity().term(accel=gravity), surface)))

    def reschedule(self, index: int, clues: Clues, law: Law) -> Law:
        """It carries the body wherever the height above its line stays the same."""
        slope, samples = law[index].values["slope"], clues.samples
        heights = clues.along(1j * cmath.rect(1, slope) if slope else 1j)
        wobble = 3 * samples.noise + 1.5 * max(samples.grain, samples.pixel)
        drift = abs(heights.velocity) * heights.duration + abs(heights.acceleration) * heights.duration**2 / 8
        travel = np.abs(samples.z[heights.windows.last] - samples.z[heights.windows.first])
        is_level = heights.windows.spread(drift < wobble + 0.01 * travel)
        # For a moment at the top of a flight, the height stays the same too.
        gravity = downward_gravity(law)
        hang = math.sqrt(8 * wobble / gravity.size) / samples.step if gravity else 0
        is_whole = np.zeros(len(samples), bool)
        for first, last in zip(*samples.bounds, strict=True):
            is_whole[first : last + 1] = is_level[first : last + 1].all()
        carried = long_runs(is_level, max(4, round(hang))) | is_whole
        return law.replacing(index, law[index].scheduled(clues.schedule_of(carried)))

    def prior_cost(self, term: Term, law: Law) -> float:
        # A runner's keys have their own friction.
        is_twice = "friction_coefficient" not in term.held and any(each.component.switched for each in law)
        return self.cost if downward_gravity(law) and not is_twice else math.inf

    def name(self, term: Term) -> str:
        return "ground" if self.is_ground(term) else "a slope"

    def marks(self, term: Term, path: Vectors) -> Iterator[Mark]:
        yield Mark("Surface", _ends(path, term), "solid")

    def modes(self, term: Term, name: str, start: float, end: float) -> Iterator[Mode]:
        label = "On the slope" if term.values["slope"] else "On the ground"
        yield from (Mode(label, mode.intervals, 1) for mode in super().modes(term, name, start, end))

    def in_free_play(self, index: int, replayed: Replayed) -> tuple[Term, list[Prop]]:
        """It carries the body wherever that comes down on a stretch that it was seen to cover."""
        term, run = replayed.law[index], replayed.run
        if term.schedule is None:
            return term, []
        spans = (run.path[(run.t > on) & (run.t < off)] for on, off in term.schedule.intervals(run.t[0], run.t[-1]))
        normal = 1j * cmath.rect(1, term.values["slope"])
        return term, [ledge(*_ends(path, term), normal, index) for path in spans if len(path) > 1]

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        slope, grip = term.parameters["slope"], term.parameters.get("friction_coefficient")
        on = f"a slope of {show(slope)}" if slope.value else "level ground"
        yield words.sentence("it moves along", on, f", with a coefficient of friction of {show(grip)}" if grip else "")


def _ends(path: Vectors, term: Term) -> tuple[complex, complex]:
    along = dot(path, turned(term.values["slope"]))
    return complex(path[np.argmin(along)]), complex(path[np.argmax(along)])


def _slopes(clues: Clues) -> list[float]:
    """The slopes of the lines that the body keeps to for a while."""
    segments, noise = clues.segments, clues.samples.noise
    windows = segments.windows
    offsets = clues.samples.z - windows.spread(segments.position)
    # Squaring makes the two ways along a line one direction.
    moments = windows.mean(offsets**2)
    along, across = np.sqrt(abs(windows.mean(abs(offsets) ** 2) + abs(moments) * np.array([[1], [-1]])) / 2)
    is_straight = (across < 1.5 * noise + 0.4 * clues.samples.pixel) & (along > 12 * noise) & (segments.count >= 6)
    is_straight &= abs(np.angle(moments)) < 2 * _STEEPEST
    errors = 2 * noise / (along + 1e-100) / np.sqrt(segments.count)
    lines = clusters(unit(moments), errors, is_straight * along * segments.count, 0.03, 2)
    return list(dict.fromkeys(float(slope) * (abs(slope) > 0.02) for slope in np.angle(lines) / 2))
