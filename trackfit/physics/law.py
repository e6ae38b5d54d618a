"""A law: components with values for their constants, and the times at which each acts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from trackfit.physics.schedule import Schedule

if TYPE_CHECKING:
    from trackfit.physics.component import Component

type Key = tuple[int, str]
"""A constant of a law: its term's index, and its name."""


@dataclass(frozen=True, eq=False)
class Term:
    """A component as it acts in one law."""

    component: Component
    values: Mapping[str, float]
    held: frozenset[str] = frozenset()
    """Constants that a fit leaves as they are."""
    schedule: Schedule | None = None
    """None if it always acts."""
    inside: tuple[int, ...] = ()
    """The indices of the terms whose fields it needs. Where fields overlap it acts once for each."""

    @property
    def size(self) -> float:
        """The first constant, which scales the effect."""
        return self.values[self.component.parameters[0].name] if self.component.parameters else 1.0

    @property
    def name(self) -> str:
        return self.component.name(self)

    @property
    def arguments(self) -> dict[str, Any]:
        """The values that its component's physics takes."""
        return {parameter.name: self.values[parameter.name] for parameter in self.component.parameters}

    @property
    def has_field(self) -> bool:
        """Whether it acts only within an edge."""
        return any(parameter.name in self.values for parameter in self.component.edge_parameters[:1])

    @cached_property
    def is_never_on(self) -> bool:
        return self.schedule is not None and not self.schedule.levels.any()

    @property
    def edge(self) -> float | None:
        """How far its field reaches."""
        return self.values[self.component.edge_parameters[0].name] if self.has_field else None

    def point(self, name: str) -> complex:
        """The constants `name`_x and `name`_y as a vector."""
        return self.values[f"{name}_x"] + 1j * self.values[f"{name}_y"]

    def with_values(self, **values: float) -> Term:
        return replace(self, values={**self.values, **values})

    def holding(self, **values: float) -> Term:
        return replace(self, values={**self.values, **values}, held=self.held | set(values))

    def freeing(self, *names: str) -> Term:
        return replace(self, held=self.held - set(names))

    def scheduled(self, schedule: Schedule | None) -> Term:
        return replace(self, schedule=schedule)


@dataclass(frozen=True, eq=False)
class Law:
    terms: tuple[Term, ...] = ()
    steered: bool = False
    """The body steers, so the law tells only how far along its path it is."""

    def __iter__(self) -> Iterator[Term]:
        return iter(self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, index: int) -> Term:
        return self.terms[index]

    def __add__(self, term: Term) -> Law:
        return Law((*self.terms, term), self.steered)

    @cached_property
    def name(self) -> str:
        counts = Counter(term.name for term in self)
        return " + ".join(name if count == 1 else f"{name} (×{count})" for name, count in counts.items()) or "no force"

    @property
    def fields(self) -> tuple[int, ...]:
        """The indices of the terms that have an edge."""
        return tuple(index for index, term in enumerate(self) if term.has_field)

    @property
    def centres(self) -> dict[int, complex]:
        """By the index of its term, each fixed point that the law pulls towards."""
        return {index: z for index, term in enumerate(self) if (z := term.component.centre(term)) is not None}

    @property
    def up(self) -> complex | None:
        """The direction against the body's weight, if it has one."""
        return next(filter(None, (term.component.up(term) for term in self)), None)

    @cached_property
    def free(self) -> list[Key]:
        return [
            (i, p.name) for i, term in enumerate(self) for p in term.component.parameters if p.name not in term.held
        ]

    def of(self, *kinds: type[Component]) -> list[Term]:
        return [term for term in self if isinstance(term.component, kinds)]

    def has(self, *kinds: type[Component]) -> bool:
        return bool(self.of(*kinds))

    @property
    def may_steer(self) -> bool:
        """Whether its terms, of which it has some, can all act along a given path."""
        return bool(self.terms) and all(term.component.along_path for term in self)

    @property
    def has_controls(self) -> bool:
        return any(term.component.switched for term in self)

    @property
    def has_ground(self) -> bool:
        return any(term.component.is_ground(term) for term in self)

    @property
    def kinds(self) -> set[str]:
        return {term.component.kind for term in self}

    def is_within(self, other: Law) -> bool:
        """Whether the other has all of its kinds of term."""
        return Counter(term.component.kind for term in self) <= Counter(term.component.kind for term in other)

    def value(self, key: Key) -> float:
        return self[key[0]].values[key[1]]

    def replacing(self, index: int, term: Term) -> Law:
        return Law((*self.terms[:index], term, *self.terms[index + 1 :]), self.steered)

    def only(self, indices: Sequence[int]) -> Law:
        """The law with just these terms, in this order."""
        kept = [self[index] for index in indices]
        terms = (replace(t, inside=tuple(sorted(indices.index(i) for i in t.inside if i in indices))) for t in kept)
        return Law(tuple(terms), self.steered)

    def without(self, index: int) -> Law:
        return self.only([other for other in range(len(self)) if other != index])

    def levels(self, start: Any, end: Any) -> list[Any]:
        """Each term's mean level over these spans of time."""
        return [1.0 if term.schedule is None else term.schedule.mean(start, end) for term in self]

    def potential(self, position: Any) -> Any:
        """The potential energy, which stays level outside a field."""
        total = 0 * np.real(position)
        for term in self:
            edge = {term.component.edge_parameters[0].name} if term.has_field else set()
            total = total + term.component.potential(position, **term.arguments, **{n: term.values[n] for n in edge})
        return total
