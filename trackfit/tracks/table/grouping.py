"""Sort a table's columns into the objects that they describe."""

from dataclasses import dataclass, field, replace

import numpy as np

from trackfit.errors import InputError
from trackfit.text import quoted
from trackfit.tracks import vocabulary as words
from trackfit.tracks.limits import LARGEST
from trackfit.tracks.table.headers import AXES, FACTS, POSITIONS, SCREEN, Column
from trackfit.tracks.track import Floats

_SHARED = ("t", "frame", "object", *FACTS)


@dataclass
class Group:
    """One object's columns, or those of all objects where a column holds their names."""

    owner: str
    places: dict[str, int] = field(default_factory=dict)
    """The column that has each role."""


def group_columns(columns: list[Column], numbers: Floats) -> list[Group]:
    """The objects of a table whose rows hold these numbers."""
    columns = _without_lesser(columns)
    finite = np.where(np.abs(numbers) < LARGEST, numbers, np.nan)
    spans = np.fmax.reduce(finite, initial=-LARGEST) - np.fmin.reduce(finite, initial=LARGEST)
    groups: list[Group] = []
    for place, column in enumerate(columns):
        if column.role is None or column.role in _SHARED:
            continue
        group = next((g for g in reversed(groups) if g.owner == column.owner), None)
        if group is None or column.role in group.places:
            groups.append(group := Group(column.owner))
        group.places[column.role] = place
    for group in groups:
        _choose_plane(group, columns, list(spans > 0))
    has_pair = any({*AXES} <= g.places.keys() for g in groups)
    has_world = any(g.places.keys() & AXES for g in groups)
    has_screen = any(g.places.keys() & SCREEN for g in groups)
    wanted = {*AXES} if has_world else {*SCREEN} if has_screen else {"angle"}
    groups = [g for g in groups if (wanted <= g.places.keys() if has_pair else wanted & g.places.keys())]
    for group in groups:
        for role in _SHARED:
            if (nearest := _shared(role, group, columns, groups, spans)) is not None:
                group.places[role] = nearest
    if len(groups) == 1 and not _names_an_object(groups[0], columns):
        groups[0].owner = ""
    return groups


def _names_an_object(group: Group, columns: list[Column]) -> bool:
    """Whether the other words of a lone object's headers are its name, unlike "x (tiles)" or "distance fallen"."""
    column = columns[next(iter(group.places.values()))]
    return not (column.weak or group.owner.isdigit() or column.title.endswith((f"({group.owner})", f"[{group.owner}]")))


def _without_lesser(columns: list[Column]) -> list[Column]:
    """Drop what gives way to a better column: "height" beside y, a_x beside x, pixels beside metres."""
    strong = {column.role for column in columns if not column.weak}
    has_plain = any(column.role in AXES and not column.owner and not column.weak for column in columns)
    in_metres = {(column.role, column.owner) for column in columns if column.unit in words.METRES}

    def is_lesser(column: Column) -> bool:
        if column.weak:
            stronger = {"x": {"x", "y"}, "angle": {"angle", *POSITIONS}}.get(column.role or "", {column.role})
            return bool(strong & stronger)
        is_derived = has_plain and column.owner.casefold() in words.DERIVED_LETTERS
        return is_derived or (column.unit in words.PIXELS and (column.role, column.owner) in in_metres)

    return [replace(column, role=None) if is_lesser(column) else column for column in columns]


def _choose_plane(group: Group, columns: list[Column], varies: list[bool]) -> None:
    if "z" not in group.places:
        return
    axes = [group.places.pop(axis) for axis in "xyz" if axis in group.places]
    if len(axes) == 3:
        still = [place for place in axes if not varies[place]]
        if not still:
            raise InputError(
                f"{', '.join(quoted(columns[place].title) for place in axes)} all change, and trackfit fits motion "
                "in a plane. Choose the two to use with --columns, such as t,x,y,_ or t,x,_,y."
            )
        axes.remove(still[-1])
    group.places |= dict(zip(reversed(AXES), reversed(axes), strict=False))


def _shared(role: str, group: Group, columns: list[Column], groups: list[Group], spans: Floats) -> int | None:
    """The object's own column for the role, or else the one on the side where its table keeps such columns."""
    places = [place for place, column in enumerate(columns) if column.role == role]
    owners = {other.owner for other in groups}
    if group.owner and (own := [place for place in places if columns[place].owner == group.owner]):
        places = own
    elif plain := [place for place in places if not columns[place].owner]:
        places = plain
    elif len(places) > 1 or role != "t":
        places = [place for place in places if role == "t" or columns[place].owner not in owners]
    if role == "t" and len(places) > len(groups):
        places = _agreeing_clocks(places, columns, spans)
    if len(places) < 2:
        return places[0] if places else None
    # Of several clocks in a row, the first counts.
    places = [place for place in places if place - 1 not in places]
    first = min(group.places.values())
    if places[0] < min(min(other.places[r] for r in other.places if r not in _SHARED) for other in groups):
        return max(place for place in places if place < first or place == places[0])
    return min(place for place in places if place > first or place == places[-1])


def _agreeing_clocks(places: list[int], columns: list[Column], spans: Floats) -> list[int]:
    """Of more time columns than objects: those with a unit of time, or else with none, provided that they agree."""
    stated = [place for place in places if columns[place].unit in words.SECONDS]
    places = stated or [place for place in places if not columns[place].unit] or places
    seconds = [spans[place] * words.SECONDS.get(columns[place].unit, 1) for place in places]
    if max(seconds) > 1.02 * min(seconds):
        raise InputError(
            f"{' and '.join(quoted(columns[place].title) for place in places)} may each be the time, and they differ. "
            "Choose one with --columns, such as t,_,x,y or _,t,x,y."
        )
    return places
