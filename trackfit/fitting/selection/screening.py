"""Screen laws quickly by their weak form, and extend the best of them in a best-first search.

The law's acceleration is taken at the measured states and integrated twice, and each segment's straight line is left
free. So nothing is differentiated and nothing is simulated, and a stretch that no law explains weighs little.
"""

import math
from dataclasses import dataclass

import numpy as np

from trackfit.fitting.selection.neighbours import Neighbourhood
from trackfit.fitting.selection.score import placing_cost
from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver.constants import NUDGE, Constants
from trackfit.fitting.solver.linear import Linearisation
from trackfit.motion.arrays import Floats, Indices, Mask, Vectors, middle
from trackfit.motion.polynomials import Windows, integrate_twice
from trackfit.motion.segmentation import segment
from trackfit.physics.clues import Clues
from trackfit.physics.law import Key, Law
from trackfit.thresholds import THRESHOLDS

_TOLERANCE = 0.02
"""Of a segment's bend. Finer points are left to the full fit."""
_WARINESS = 1.5
"""Prices are this many times higher here, since the weak form takes the noise for white."""
_FINISHED_AT_EACH_DEPTH = 3
_LITTLE = 0.12
"""Of a misfit."""
_CURABLE = 0.6
"""The share of a law's misfit that further terms are expected to cure."""


@dataclass(frozen=True, eq=False)
class Screened:
    law: Law
    misfit: float
    """Above that of the segments' own polynomials."""
    complexity: float

    @property
    def score(self) -> float:
        return self.misfit + self.complexity

    @property
    def promise(self) -> float:
        """A plain law that misses can be mended by another term, but a pliant one only gets dearer."""
        return (1 - _CURABLE) * self.misfit + self.complexity


class WeakForm:
    """The weak form on one view of the samples."""

    def __init__(self, clues: Clues, task: Task):
        samples = clues.samples
        self.clues, self.task, self.windows = clues, task, samples.windows
        self.bends = self.windows.without_lines(samples.z)
        self.variance = self.windows.mean(samples.errors**2 + (_TOLERANCE * abs(self.bends)) ** 2)
        self.allowance = 3.5 * samples.axes * len(self.windows) + clues.price
        """The misfit that a true law may have."""
        self.floor = self._misfit(samples.z - samples.motion.position)

    def _relative_variances(self, residuals: Vectors) -> Floats:
        """(2, segments), for x and y."""
        return 1 + self.windows.mean(np.array([residuals.real, residuals.imag]) ** 2) / self.variance

    def _misfit(self, residuals: Vectors) -> float:
        total = float(np.log(self._relative_variances(residuals)).sum(axis=0) @ self.windows.count)
        return total if total == total else math.inf

    def _shape(self, acceleration: Vectors) -> Vectors:
        return self.windows.without_lines(integrate_twice(self.clues.samples.t, acceleration))

    def scored(self, law: Law, residuals: Vectors | None = None) -> Screened:
        samples = self.clues.samples
        misfit = self._misfit(self.bends - self._shape(self.clues.predicted(law)) if residuals is None else residuals)
        unknowns = self.task.cost(law) + placing_cost(law, samples) + samples.curve_unknowns / 2
        return Screened(law, misfit - self.floor, _WARINESS * self.clues.price * unknowns)

    def _linearised(self, law: Law, keys: list[Key]) -> tuple[Constants, Linearisation, Vectors, Vectors]:
        constants, stack = Constants(law, keys, self.clues.samples), np.eye(1 + len(keys))[:, :, None]
        accelerations = np.broadcast_to(
            self.clues.predicted(law, overrides=constants.nudged(stack[1:])), (len(stack), len(self.bends))
        )
        shapes = self._shape(np.concatenate([accelerations[:1], (accelerations[0] - accelerations[1:]) / NUDGE]))
        residuals, slopes = self.bends - shapes[0], np.ascontiguousarray(shapes[1:])
        weights = self.windows.spread(self.variance * self._relative_variances(residuals)).T.ravel() ** -0.5
        linear = Linearisation(residuals.view(float) * weights, slopes.view(float) * weights, constants.room())
        return constants, linear, residuals, slopes

    def fitted(self, law: Law, iterations: int) -> Screened:
        """By reweighted Gauss-Newton."""
        keys = [key for key in law.free if _is_dynamic(law, key)]
        best = self.scored(law)
        for _ in range(iterations if keys and math.isfinite(best.misfit) else 0):
            constants, linear, _, _ = self._linearised(best.law, keys)
            changes, earlier = linear.best(range(len(keys))), best
            for fraction in (1, 0.3, 0.1):
                if (moved := self.scored(constants.moved(fraction * changes))).misfit < best.misfit:
                    best = moved
                    break
            if earlier.misfit - best.misfit < 2 + 0.01 * best.misfit:
                break
        # A term that was proposed in error must not take the others down with it.
        kept = [at for at, term in enumerate(best.law) if term.size >= 0 or not term.component.is_positive]
        is_spoilt = best.complexity == math.inf and 1 < len(kept) < len(best.law)
        return self.fitted(self.clues.rescheduled(best.law.only(kept)), iterations) if is_spoilt else best

    def polished(self, best: Screened) -> Screened:
        """With terms and constants added, swapped and dropped, one at a time, while that pays."""
        for _ in range(THRESHOLDS.most_extensions):
            if not math.isfinite(best.misfit):
                break
            near = Neighbourhood(best.law, self.clues, self.task, _is_dynamic)
            constants, linear, residuals, slopes = self._linearised(near.widest, near.keys)
            outcomes = (each for each in near.outcomes(constants, linear) if each[0].freed or each[0].held)
            options = [(move, self.scored(law, residuals + changes @ slopes)) for move, law, changes in outcomes]
            # While much is still missed, it is too early to bend the terms that there are.
            timely = (each for move, each in options if move.added or not move.freed or 2 * each.misfit < best.misfit)
            hopeful = (
                self.fitted(each.law, 3) for each in sorted(timely, key=_score)[:2] if each.score < best.score - 1
            )
            if not (better := next((each for each in hopeful if each.score < best.score - 1), None)):
                break
            best = better
        return best

    def finished(self, screened: Screened) -> list[Screened]:
        """The law polished, and as it was too if that dropped a control: the weak form hardly sees a brief push."""
        best = self.polished(whole := self.fitted(screened.law, 4))
        if any(term.schedule for term in best.law) and not self.explains(best):
            again = self.fitted(self.clues.rescheduled(best.law), 3)
            best = self.polished(again) if again.score < best.score - 1 else best
        is_dropped = any(term.component.switched and term.component.kind not in best.law.kinds for term in whole.law)
        return [best, whole] if is_dropped and whole.misfit < best.misfit - self.clues.price else [best]

    def explains(self, screened: Screened) -> bool:
        return screened.misfit < self.allowance

    def is_whole(self, screened: Screened) -> bool:
        """Whether it has every named term, and leaves nothing that another guess at them could gain."""
        return (
            bool(self.task.model and len(screened.law) == len(self.task.model.components))
            and 3 * screened.misfit < self.allowance
        )

    def nearly_explains(self, screened: Screened) -> bool:
        return screened.misfit < 2.5 * self.allowance

    def kicks(self, law: Law) -> Indices:
        """The samples at which the velocity jumps by far more than the law, and its usual miss, account for.

        Less the law's own bends, a track is made of straight lines, whose corners are easier to find than a curve's.
        """
        clues, samples = self.clues, self.clues.samples
        left = samples.z - integrate_twice(samples.t, clues.predicted(law))
        lines = Windows(
            samples.t, segment(samples.t, left, samples.piece, samples.errors, samples.axes, clues.price / 2, 1)[0]
        )
        spread, duration = lines.sum(lines.offset**2) + 1e-300, lines.count * samples.step
        drift, usual = (
            lines.sum(left * lines.offset) / spread,
            middle(self.windows.spread(abs(clues.unexplained_in_segments(law))), 0.35),
        )
        blur = 3.5 * lines.mean(samples.errors) / np.sqrt(spread) + usual * duration
        blur += lines.mean(abs(clues.motion.acceleration)) * samples.step / 2
        is_kicked = abs(np.diff(drift)) > blur[1:] + blur[:-1]
        # A hit may last a few samples, which are then cut to scraps.
        is_hit = abs(drift[2:] - drift[:-2]) > blur[2:] + blur[:-2] + usual * duration[1:-1]
        hits = 1 + np.flatnonzero(is_hit & (lines.count[1:-1] < 6) & ~is_kicked[1:] & ~is_kicked[:-1])
        first, after = lines.first[hits], lines.last[hits] + 1
        return np.concatenate([lines.first[1:][is_kicked], first, (first + after) // 2, after])

    def misfits(self, law: Law) -> Mask:
        """The samples of the segments that the law misses grossly, and by far more than the others."""
        clues, segments = self.clues, self.clues.segments
        miss = np.abs(clues.unexplained_in_segments(law))
        usual, size = middle(self.windows.spread(miss), 0.35), middle(self.windows.spread(abs(segments.acceleration)))
        bad = (miss > 6 * segments.error + 5 * usual) & (miss > THRESHOLDS.misfit_share * size)
        roughness = self.windows.mean(abs(clues.samples.z - clues.motion.position) ** 2 / clues.samples.errors**2)
        is_rough, astray = roughness > 50 * max(middle(self.windows.spread(roughness)), 1), clues.astray(law)
        return self.windows.spread(bad | is_rough) | (astray > 4 * middle(astray, 0.6) + 6 * clues.samples.errors)


def _is_dynamic(law: Law, key: Key) -> bool:
    return not law[key[0]].component.declared[key[1]].geometric


def _score(screened: Screened) -> float:
    return screened.score


class Screening:
    def __init__(self, clues: Clues, task: Task):
        self.clues, self.task = clues, task
        self._forms: dict[bool, WeakForm] = {}

    def form(self, law: Law) -> WeakForm:
        if law.steered not in self._forms:
            self._forms[law.steered] = WeakForm(self.clues.seen_by(law), self.task)
        return self._forms[law.steered]

    def search(self) -> list[Screened]:
        """Each law that the search came to, the best first.

        It is a best-first search with a bound: no law is extended whose complexity alone costs as much as the leader.
        """
        form = self.form(Law())
        empty = form.scored(Law())
        leader, found = empty, {form_of(empty.law): empty}
        waiting, children, fruitless = [empty], [plain := form.polished(empty)], 0
        for _ in range(THRESHOLDS.most_extensions):
            for child in children:
                known = found.setdefault(form_of(child.law), child)
                if known is child or child.score < known.score - self.clues.price:
                    found[form_of(child.law)] = child
                    waiting = [each for each in waiting if each is not known] + [child]
            earlier, leader = leader, min(found.values(), key=_score)
            fruitless = (fruitless + 1) * (leader.score > (1 - _LITTLE) * earlier.score)
            waiting = [each for each in waiting if self._is_worth_extending(each, leader)]
            if not waiting or fruitless > THRESHOLDS.patience:
                break
            parent = min(waiting, key=lambda each: (each is not empty, each is not plain, each.promise))
            waiting.remove(parent)
            children = self.extensions(parent, leader.score)
        return _distinct(sorted([*found.values(), *children], key=_score))

    def _is_worth_extending(self, each: Screened, leader: Screened) -> bool:
        can_lead = each.complexity + 2 * _WARINESS * self.clues.price < leader.score
        return can_lead and not self.form(each.law).explains(each)

    def with_controls(self, law: Law) -> list[Screened]:
        """The law with each control that explains some of the bends that it misses, whatever the switches cost."""
        form = self.form(law)
        parent = form.fitted(law, 2)
        controls = (component for component in self.task.offered(law) if component.switched)
        laws = (each for component in controls for each in self.task.proposals(component, form.clues, parent.law))
        children = (form.fitted(each, 2) for each in laws if each.steered == law.steered)
        return [each for each in children if each.misfit < parent.misfit - 2 * self.clues.price]

    def extensions(self, parent: Screened, bound: float = math.inf, is_thorough: bool = False) -> list[Screened]:
        """The laws that the components propose from this one and that screen better than it, the best first.

        One whose complexity alone is well above the `bound`, or above the score of one found before it, is passed over,
        unless the search `is_thorough`.
        """
        clues, price = self.clues.seen_by(parent.law), _WARINESS * self.clues.price
        rough: list[Screened] = []
        finished: list[Screened] = []
        for component in self.task.offered(parent.law):
            if parent.complexity + price * component.least_cost() > bound + price:
                continue
            for law in self.task.proposals(component, clues, parent.law):
                each = self.form(law).fitted(law, 2)
                # One that leaves little is finished at once, as it may spare the dearer proposals.
                if each.misfit < _LITTLE * parent.misfit and each.complexity < bound + 2 * price:
                    finished += (forms := self.form(law).finished(each))
                    bound = bound if is_thorough else min(bound, forms[0].score)
                    if self.task.model and self.form(law).is_whole(forms[0]):
                        return forms[:1]
                elif each.misfit < (1 - _LITTLE) * parent.misfit or each.score < parent.score:
                    rough.append(each)
        hopeful = _distinct(sorted((each for each in rough if each.complexity < bound), key=lambda each: each.promise))
        for each in dict.fromkeys([*hopeful[:_FINISHED_AT_EACH_DEPTH], *sorted(hopeful, key=_score)[:1]]):
            finished += self.form(each.law).finished(each)
        return sorted(
            (each for each in finished if each.score < parent.score + 2 * price or 3 * each.misfit < 2 * parent.misfit),
            key=_score,
        )


def form_of(law: Law) -> tuple[object, ...]:
    form = sorted(str((term.name, *term.component.chosen.values(), term.schedule is None)) for term in law)
    return law.steered, *form


def _distinct(laws: list[Screened]) -> list[Screened]:
    """The first of each form."""
    forms: dict[tuple[object, ...], Screened] = {}
    for each in laws:
        forms.setdefault(form_of(each.law), each)
    return list(forms.values())
