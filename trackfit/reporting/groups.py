"""Bodies that share a law, told as one with their constants pooled."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackfit.fitting.result import Body, Result
from trackfit.physics.measured import Measured, pooled
from trackfit.physics.restoring import rule_of
from trackfit.reporting.card import card_keys
from trackfit.reporting.subject import Subject
from trackfit.text import distinct, file_name
from trackfit.thresholds import THRESHOLDS

_ALIKE = 0.005
"""Constants that differ by a smaller share are taken for one, whatever their error bars."""
_MOST_FEATURED = 3
"""Of a group: how many of its bodies get figures and code of their own."""
_FEWEST_UNEXPLAINED = 4
"""For bodies with no law to be told as one."""


@dataclass(frozen=True, eq=False)
class Group:
    members: Sequence[Subject]

    @property
    def first(self) -> Subject:
        return self.members[0]

    @cached_property
    def body(self) -> Body:
        """What holds for all of them."""
        bodies = [each.body for each in self.members]
        if len(bodies) == 1:
            return bodies[0]
        result = self.first.result
        terms = (
            replace(
                own[0],
                parameters=_pooled([term.parameters for term in own], result),
                per_tick=_pooled([term.per_tick for term in own], result),
            )
            for own in zip(*(body.terms for body in bodies), strict=True)
        )
        quantities = _pooled([body.quantities for body in bodies], result)
        events = (event for body in bodies for event in body.events if rule_of(event.kind).in_headline)
        return replace(
            bodies[0],
            name=f"{len(bodies)} objects",
            reasons=tuple(dict.fromkeys(reason for body in bodies for reason in body.reasons))[:2],
            rms=float(np.sqrt(np.mean([body.rms**2 for body in bodies]))),
            explained=float(np.mean([body.explained for body in bodies])),
            terms=tuple(terms) if self.first.is_explained else (),
            events=tuple(sorted(events, key=lambda event: event.t)),
            quantities={n: q for n, q in quantities.items() if all(_agree(b.quantities[n], q) for b in bodies)},
            integrators=tuple(n for n in bodies[0].integrators if all(n in body.integrators for body in bodies)),
            cross_check=None,
        )


def groups(subjects: Sequence[Subject]) -> list[Group]:
    """A law that several bodies share comes first."""
    found: list[list[Subject]] = []
    lawless = [each for each in subjects if each.body.verdict == "unexplained"]
    for subject in subjects:
        if len(lawless) >= _FEWEST_UNEXPLAINED and subject in lawless:
            found += [lawless] * (subject is lawless[0])
        elif own := next((group for group in found if _share_a_law(group[0], subject)), None):
            own.append(subject)
        else:
            found.append([subject])
    return list(map(Group, sorted(found, key=lambda group: -len(group) * group[0].is_explained if group[1:] else 0)))


def featured(subjects: Sequence[Subject]) -> Iterator[tuple[Subject, str]]:
    """The objects that get files of their own, each with what it adds to their names. The first adds nothing."""
    names = distinct(file_name(each.body.name) for each in subjects)
    for subject in sorted(
        (m for group in groups(subjects) for m in group.members[:_MOST_FEATURED]), key=lambda s: s.place
    ):
        yield subject, f"-{names[subject.place]}" if subject.place else ""


def _share_a_law(one: Subject, other: Subject) -> bool:
    """Bodies that a player moves, or that hit each other, have too much of their own to tell."""
    if not all(
        each.law and not card_keys(each.body) and not any(e.other for e in each.body.events) for each in (one, other)
    ):
        return False
    forms = [
        [(t.kind, t.inside, t.choices, t.intervals, set(t.parameters)) for t in each.body.terms]
        for each in (one, other)
    ]
    if forms[0] != forms[1] or (one.body.law, one.body.verdict) != (other.body.law, other.body.verdict):
        return False
    extent = float(np.nanmax(np.ptp(one.measured, axis=0)))
    places = [{p.name for p in term.component.parameters if p.coordinate} for term in one.law]
    return all(
        _agree(number, theirs.parameters[name], extent if name in coordinates else None)
        for own, theirs, coordinates in zip(one.body.terms, other.body.terms, places, strict=True)
        for name, number in own.parameters.items()
    )


def _agree(one: Measured, other: Measured, size: float | None = None) -> bool:
    allowed = max(THRESHOLDS.sure * math.hypot(one.error, other.error), _ALIKE * abs(size or one.value))
    return abs(one.value - other.value) <= allowed


def _pooled(each: Sequence[Mapping[str, Measured]], result: Result) -> dict[str, Measured]:
    return {name: _mean([own[name] for own in each], result) for name in each[0] if all(name in own for own in each)}


def _mean(numbers: Sequence[Measured], result: Result) -> Measured:
    """The ruler and the clock are the same for all, so their errors do not average away."""
    surest = min(numbers, key=lambda number: number.error)
    if result.settings.get("together") or len({number.value for number in numbers}) == 1:
        return surest
    mean, clock = pooled(numbers), result.clock
    shared = math.hypot(
        result.tracks.scale_error, 2 * result.tracks.time_error, 2 * clock.tick_hz_error / (clock.tick_hz or 1)
    )
    return replace(mean, error=max(mean.error, min(shared * abs(mean.value), surest.error)))
