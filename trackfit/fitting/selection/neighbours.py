"""The laws that differ from a fitted one by a term or a constant, all judged from one linearisation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import combinations
from operator import itemgetter

import numpy as np

from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.linear import Linearisation
from trackfit.motion.arrays import Floats
from trackfit.physics.clues import Clues
from trackfit.physics.law import Key, Law

_MOST_PAIRED = 10
_HOPELESS = 4.0
"""A neighbour whose squared residuals are this many times the law's own is not scored."""


@dataclass(frozen=True)
class Move:
    freed: tuple[Key, ...] = ()
    held: dict[Key, float] = field(default_factory=dict)
    added: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()

    def __add__(self, other: Move) -> Move:
        return Move(
            self.freed + other.freed, self.held | other.held, self.added + other.added, self.dropped + other.dropped
        )


class Neighbourhood:
    """`widest` is the law with every term that might be added, at size zero. `keys` are all that might be adjusted."""

    def __init__(self, law: Law, clues: Clues, task: Task, is_adjusted: Callable[[Law, Key], bool] = lambda *_: True):
        self.law, self.task = law, task
        additions = task.additions(clues, law)
        self.widest = Law((*law, *additions), law.steered)
        self.extensions = [
            Move(((index, term.component.parameters[0].name),), added=(index,))
            for index, term in enumerate(additions, len(law))
        ]
        self.simplifications: list[Move] = []
        for index, term in enumerate(law):
            for name in term.component.adjustable(term):
                parameter = term.component.declared[name]
                if task.model and parameter.optional and not parameter.coordinate:
                    continue  # It would make the named law another one.
                if name in term.held and is_adjusted(law, (index, name)):
                    self.extensions.append(Move(((index, name),)))
                elif name not in term.held and is_adjusted(law, (index, name)):
                    self.simplifications += self._held_at_usual(index, name)
            if task.model is None and is_linear(law, index):
                own = [key for key in law.free if key[0] == index]
                self.simplifications.append(
                    Move(held={key: law.value(key) for key in own} | {own[0]: 0.0}, dropped=(index,))
                )
        self.free = [key for key in law.free if is_adjusted(law, key)]
        self.keys = self.free + [move.freed[0] for move in self.extensions]
        self._column = {key: at for at, key in enumerate(self.keys)}
        self._added = range(min(len(additions), _MOST_PAIRED))
        is_signed = [
            not (self.widest[move.freed[0][0]].component.is_positive and move.added) for move in self.extensions
        ]
        self._can_grow = np.array([[True] * len(is_signed), is_signed])
        """Whether each extension may grow upwards, and downwards."""

    def _held_at_usual(self, index: int, name: str) -> list[Move]:
        component, value = self.law[index].component, self.law.value((index, name))
        parameter, (low, high) = component.declared[name], component.bounds[name]
        usual = [each for each in parameter.usual or (parameter.guess,) if low <= each <= high]
        return [Move(held={(index, name): min(usual, key=lambda each: abs(each - value))})] if usual else []

    def outcomes(
        self, constants: Constants, linear: Linearisation, always: Sequence[int] = (), most: int = 3
    ) -> Iterator[tuple[Move, Law, Floats]]:
        """Moves, the first being none, with the law and the changes that the linearisation expects of each.

        Of the extensions, the pairs of those, and the swaps, only the `most` that leave the least are given.
        """
        total = float(linear.residuals @ linear.residuals)

        def solved(move: Move) -> tuple[float, Move, Floats]:
            changes = self.changes(move, constants, linear, always)
            return total + float(changes @ (2 * linear.gradient + linear.products @ changes)), move, changes

        own, simpler = solved(Move()), [solved(move) for move in self.simplifications]
        singles, pairs = self._gains(Move(), own[2], linear, always)
        swaps = [
            (squares - gain, move + other)
            for squares, move, changes in simpler
            for gain, other in self._gains(move, changes, linear, always, with_pairs=False)[0]
            if other.freed[0][0] not in move.dropped
        ]
        chosen = [move for _, move in singles[: most + 1] + pairs[: most - 1]]
        chosen += [move for squares, move in sorted(swaps, key=itemgetter(0))[:most] if squares < _HOPELESS * own[0]]
        for squares, move, changes in (own, *simpler, *map(solved, chosen)):
            if squares <= _HOPELESS * own[0] + 1e-9 * total:
                yield move, self.law_after(move, constants.moved(changes)), changes

    def changes(
        self,
        move: Move,
        constants: Constants,
        linear: Linearisation,
        always: Sequence[int],
        gradient: Floats | None = None,
    ) -> Floats:
        column = self._column
        given = {column[key]: constants.change_to(column[key], to) for key, to in move.held.items() if key in column}
        return linear.best([*self._free_after(move), *always], given, gradient)

    def _free_after(self, move: Move) -> list[int]:
        return [self._column[key] for key in (*self.free, *move.freed) if key not in move.held]

    def _gains(
        self, move: Move, changes: Floats, linear: Linearisation, always: Sequence[int], with_pairs: bool = True
    ) -> tuple[list[tuple[float, Move]], list[tuple[float, Move]]]:
        """What each extension, and each pair of added terms, would take off the squares after this move: most first."""
        if not self.extensions:
            return [], []
        free, new = [*self._free_after(move), *always], slice(len(self.free), len(self.keys))
        across = linear.products[free, new]
        left = linear.products[new, new] - across.T @ np.linalg.solve(linear.normal(free), across)
        sizes = np.sqrt(np.maximum(left.diagonal(), 1e-10 * linear.products.diagonal()[new]) + 1e-300)
        pulls, alike = -(linear.gradient[new] + linear.products[new] @ changes) / sizes, left / sizes / sizes[:, None]
        allowed = np.where(pulls > 0, self._can_grow[0], self._can_grow[1])
        singles = [(pulls[at] ** 2, self.extensions[at]) for at in np.argsort(-abs(pulls)) if allowed[at]]
        pairs = []
        for one, other in combinations(self._added if with_pairs else (), 2):
            if (apart := 1 - alike[one, other] ** 2) > 1e-6:
                first, second = (
                    pulls[one] - alike[one, other] * pulls[other],
                    pulls[other] - alike[one, other] * pulls[one],
                )
                if self._can_grow[int(first < 0), one] and self._can_grow[int(second < 0), other]:
                    pairs.append(((first * pulls[one] + second * pulls[other]) / apart, one, other))
        return singles, [(gain, self.extensions[a] + self.extensions[b]) for gain, a, b in nlargest(3, pairs)]

    def law_after(self, move: Move, law: Law) -> Law:
        for index, name in move.freed:
            law = law.replacing(index, law[index].freeing(name))
        for (index, name), value in move.held.items():
            law = law.replacing(index, law[index].holding(**{name: value}))
        return law.only([index for index in range(len(self.law)) if index not in move.dropped] + list(move.added))


def is_linear(law: Law, index: int) -> bool:
    """Whether the term vanishes as its size goes evenly to zero."""
    term = law[index]
    size = term.component.parameters[0] if term.component.parameters else None
    return bool(size and not (size.by_ratio or size.geometric or size.name in term.held))
