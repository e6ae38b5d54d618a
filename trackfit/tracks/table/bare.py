"""What the columns of a table with no header are, from the numbers alone."""

from itertools import combinations

import numpy as np

from trackfit.errors import InputError
from trackfit.tracks.limits import LARGEST
from trackfit.tracks.rounding import even_times
from trackfit.tracks.table.headers import Column
from trackfit.tracks.track import Floats

_MOST_ROWS = 2_000
_MOST_COLUMNS = 30
_ALIKE, _UNLIKE = 0.08, 0.2
"""Misfits, relative to a column's own size, between which it is unclear whether one column follows from another."""
_ADVICE = "Say what the columns are with --columns, such as"


def infer_columns(numbers: Floats, names: int | None, has_fps: bool) -> list[Column]:
    """`numbers` holds the rows of one object; `names` is the column that holds words, if one does."""
    numbers = np.where(np.abs(numbers[:_MOST_ROWS]) < LARGEST, numbers[:_MOST_ROWS], np.nan)
    filled = [int(index) for index in np.flatnonzero(np.isfinite(numbers).mean(axis=0) > 0.2)]
    if len(filled) > _MOST_COLUMNS:
        raise InputError(f"it has {len(filled)} columns and no header. {_ADVICE} t,x,y.")
    roles: dict[int, str] = {} if names is None else {names: "object"}
    clock = _clock(numbers, filled)
    t = numbers[:, clock]
    others = [index for index in filled if index != clock]
    roles[clock] = "t"
    if not (t[np.isfinite(t)] % 1).any():
        roles[clock] = "frame"
        if len(others) > 2 and _is_even(numbers[:, others[0]]) and (np.nan_to_num(numbers[:, others[0]]) % 1).any():
            clock = others.pop(0)
            roles[clock], t = "t", numbers[:, clock]
        elif not has_fps:
            raise InputError(
                "it has no header, and its first column holds whole numbers. If they are frames, give --fps. "
                "If they are times, give --columns t,x,y for seconds or --columns t_ms,x,y for milliseconds."
            )
    # Tables side by side each start with a clock of their own.
    clocks = [clock, *(index for index in others[1:] if _is_same_clock(numbers[:, index], t))]
    for start, end in zip(clocks, [*clocks[1:], numbers.shape[1]], strict=True):
        own = {index: numbers[:, index] for index in others if start < index < end}
        roles |= {start: roles[clock]} | _position_roles(numbers[:, start], own)
    return [Column(roles.get(index)) for index in range(numbers.shape[1])]


def _clock(numbers: Floats, filled: list[int]) -> int:
    """The first column, unless only another goes in even steps as time does."""
    even = [index for index in filled if _is_even(numbers[:, index])]
    even = [index for index in even if index == filled[0] or (np.nan_to_num(numbers[:, index]) % 1).any()]
    if filled and (filled[0] in even or (not even and _rises(numbers[:, filled[0]]))):
        return filled[0]
    raise InputError(f"it has no header, and its first column does not look like time. {_ADVICE} x,y,t or t,x,y.")


def _position_roles(t: Floats, columns: dict[int, Floats]) -> dict[int, str]:
    """Positions are the columns that do not follow from earlier ones as a velocity, a speed or an angle would."""
    positions = []
    for index, column in columns.items():
        earlier = [other for place, other in columns.items() if place < index]
        misfits = [_misfit_as_rate(t, column, other) for other in earlier]
        # A second column is nearly always y, so it takes a closer match to make it a velocity.
        alike, unlike = (_ALIKE / 8, _ALIKE) if len(earlier) == 1 else (_ALIKE, _UNLIKE)
        if min(misfits, default=np.inf) < alike or _is_polar(t, column, earlier):
            continue
        # In t, x, y, vx, vy a velocity stands two columns after its position.
        if earlier and (misfits[-2:][0] < unlike or (len(earlier) > 1 and _is_scaled_rate(t, column, earlier[-2]))):
            raise InputError(
                f"it has no header, and column {index + 1} may be a velocity or a position. "
                f"{_ADVICE} t,x,y or t,y,vy or t,x,y,vx,vy or t,x,y,x,y."
            )
        positions.append(index)
    if len(positions) == 1:
        return {positions[0]: "y"}
    if len(positions) % 2:
        raise InputError(
            f"it has no header, and {len(positions)} columns that may be positions. {_ADVICE} t,x,y,_ or t,_,x,y."
        )
    return {index: "xy"[place % 2] for place, index in enumerate(positions)}


def _rises(column: Floats) -> bool:
    steps = np.diff(column[np.isfinite(column)])
    return bool((steps > 0).any() and (steps > 0).sum() >= 2 * (steps < 0).sum())


def _is_even(column: Floats) -> bool:
    """Whether it goes up or down in equal steps, but for rounding and missing rows."""
    values = column[np.isfinite(column)]
    return any(even_times(ordered) for ordered in (values, values[::-1]) if (np.diff(ordered) > 0).all())


def _is_same_clock(column: Floats, t: Floats) -> bool:
    steps = np.diff(column) - np.diff(t)
    steps = steps[np.isfinite(steps)]
    return len(steps) > 1 and bool(np.quantile(np.abs(steps), 0.6) < 1e-3 * np.nanmedian(np.abs(np.diff(t))))


def _rate(t: Floats, column: Floats) -> Floats:
    """Central differences, NaN at the ends and wherever time does not go on."""
    span = t[2:] - t[:-2]
    return np.pad((column[2:] - column[:-2]) / np.where(span > 0, span, np.nan), 1, constant_values=np.nan)


def _misfit(got: Floats, want: Floats) -> float:
    both = np.isfinite(got) & np.isfinite(want)
    size = np.abs(want[both]).sum()
    return float(np.abs(got - want)[both].sum() / size) if both.sum() >= 3 and size else np.inf


def _misfit_as_rate(t: Floats, rate: Floats, column: Floats) -> float:
    """Differences suit a velocity that was made from the positions; sums suit a true one beside noisy positions."""
    summed = np.nancumsum(np.diff(t) * (rate[1:] + rate[:-1]) / 2)
    moved = np.nancumsum(np.diff(column) + 0 * (rate[1:] + rate[:-1]))
    steps = np.diff(column) / np.where(np.diff(t) > 0, np.diff(t), np.nan)
    differenced = _misfit(_rate(t, column), rate), _misfit(steps, rate[1:]), _misfit(steps, rate[:-1])
    return min(*differenced, _misfit(summed - summed.mean(), moved - moved.mean()))


def _is_scaled_rate(t: Floats, column: Floats, position: Floats) -> bool:
    """As a momentum is, or a velocity per frame."""
    rate = _rate(t, position)
    both = np.isfinite(rate) & np.isfinite(column)
    rate, column = rate[both], column[both]
    if len(rate) <= 5 or not rate @ rate:
        return False
    scaled = rate * (rate @ column) / (rate @ rate)
    return bool(np.std(scaled - column) < 0.1 * column.std()) and _misfit(scaled, column) < 0.1


def _is_polar(t: Floats, column: Floats, earlier: list[Floats]) -> bool:
    """Whether the column is the size or the direction of a position or a velocity."""
    pairs = [*combinations(earlier[-4:], 2), *combinations(earlier[:2], 2)]
    made = [f for x, y in pairs for f in (np.hypot(x, y), np.arctan2(y, x), np.degrees(np.arctan2(y, x)))]
    speeds = [np.hypot(_rate(t, x), _rate(t, y)) for x, y in pairs]
    return any(_misfit(one, column) < 2e-3 for one in made) or any(_misfit(one, column) < _ALIKE for one in speeds)
