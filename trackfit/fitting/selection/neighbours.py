"""The laws that differ from a fitted one by a term or a constant, all judged from one linearisation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from trackfit.fitting.selection.task import Task
from trackfit.fitting.solver.constants import Constants
from trackfit.fitting.solver.linear import Linearisation
from trackfit.motion.arrays import Floats
from trackfit.physics.clues import Clues
from trackfit.physics.law import Key, Law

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

    def _held_at_usual(self, index: int, name: str) -> list[Move]:
        component, value = self.law[index].component, self.law.value((index, name))
        parameter, (low, high) = component.declared[name], component.bounds[name]
        usual = [each for each in parameter.usual or (parameter.guess,) if low <= each <= high]
        return [Move(held={(index, name): min(usual, key=lambda each: abs(each - value))})] if usual else []

    def outcomes(
        self, constants: Constants, linear: Linearisation, always: Sequence[int] = ()
    ) -> Iterator[tuple[Move, Law, Floats]]:
        """Each move, the first being none, with the law and the changes that the linearisation expects of it."""
        column = {key: at for at, key in enumerate(self.keys)}
        swaps = (a + b for a, b in product(self.simplifications, self.extensions) if b.freed[0][0] not in a.dropped)
        total, least = float(linear.residuals @ linear.residuals), math.inf
        for move in (Move(), *self.extensions, *self.simplifications, *swaps):
            free = [column[key] for key in (*self.free, *move.freed) if key not in move.held]
            given = {
                column[key]: constants.change_to(column[key], to) for key, to in move.held.items() if key in column
            }
            changes = linear.best([*free, *always], given)
            squares = total + changes @ (2 * linear.gradient + linear.products @ changes)
            least = squares if least == math.inf else least
            if squares < _HOPELESS * least + 1e-9 * total:
                yield move, self._law_after(move, constants.moved(changes)), changes

    def _law_after(self, move: Move, law: Law) -> Law:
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
