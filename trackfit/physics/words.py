"""Small pieces of the sentences in which components word themselves."""

import math
from collections.abc import Iterable

from trackfit.physics.digits import show
from trackfit.physics.measured import Measured
from trackfit.physics.records import Findings, FittedTerm


def sentence(*parts: str) -> str:
    return capital(" ".join(filter(None, parts)).replace(" ,", ",")) + "."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = items
    return f"{', '.join(most)} {last} {final}" if most else final


def how_often(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def per_mass(term: FittedTerm, name: str) -> str:
    """A constant, with an acceleration written as a force per unit mass."""
    return show(term.parameters[name], per_mass=True)


def point(term: FittedTerm, name: str) -> str:
    """For instance "(3.1 ± 0.2 m, 8.0 ± 0.1 m)", from `name`_x and `name`_y."""
    return f"({show(term.parameters[f'{name}_x'])}, {show(term.parameters[f'{name}_y'])})"


def number_among_kind(term: FittedTerm, body: Findings) -> int:
    """Its number among the terms of its kind, counted from 1, or 0 if it is the only one."""
    alike = [other for other in body.terms if other.kind == term.kind]
    return next(number for number, other in enumerate(alike, 1) if other is term) if len(alike) > 1 else 0


def subject(noun: str, term: FittedTerm, body: Findings) -> str:
    """For instance "the engine", or "engine 2" where there are several."""
    number = number_among_kind(term, body)
    return f"{noun} {number}" if number else f"the {noun}"


def where(term: FittedTerm, body: Findings) -> str:
    """For instance "inside field 2", or nothing for a force that acts everywhere."""
    numbers = [number_among_kind(body.terms[index], body) for index in term.inside]
    if not any(numbers):
        return "inside the field" if numbers else ""
    if len(numbers) > 1:
        return f"inside fields {listed(map(str, sorted(numbers)))}, taken to be the same in each"
    return f"inside field {numbers[0]}"


def times_used(term: FittedTerm) -> str:
    return f", and is used {how_often(len(term.intervals))}" if term.intervals else ""


def quarter_turns(direction: Measured) -> int | None:
    """0 to 3 if the direction lies along an axis, to within its error."""
    quarters = round(direction.value / (math.pi / 2))
    is_square = abs(direction.value - quarters * math.pi / 2) <= max(2 * direction.error, math.radians(0.5))
    return quarters % 4 if is_square else None
