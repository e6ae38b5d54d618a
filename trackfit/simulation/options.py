"""The values of the simulator's options, typed as on the command line or given as Python numbers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from trackfit.errors import UsageError
from trackfit.physics.encounters import tap
from trackfit.physics.expression import number
from trackfit.physics.integrators import INTEGRATORS, Integrator, integrator_named
from trackfit.physics.records import Event
from trackfit.text import quoted

_LARGEST = 1e100


def finite(option: str, value: Any, lowest: float = -math.inf) -> float:
    try:
        found = number(str(value))
    except UsageError as error:
        raise UsageError(f"--{option}: {error}") from None
    if not abs(found) < _LARGEST:
        raise UsageError(f"--{option} must be a finite number, not {quoted(value)}.")
    if found < lowest:
        raise UsageError(f"--{option} must be at least {lowest:g}, not {found:g}.")
    return found


def positive(option: str, value: Any) -> float:
    if (found := finite(option, value)) < 1 / _LARGEST:
        raise UsageError(f"--{option} must be more than 0, not {found:g}.")
    return found


def degrees(option: str, value: Any) -> float:
    """In radians."""
    return math.radians(finite(option, str(value).strip().removesuffix("deg").removesuffix("°")))


def repeats(value: Any) -> list[Any]:
    """The values of an option that may be given once, several times or not at all."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def listed(value: Any) -> list[Any]:
    """Like `repeats`, where commas also part the values."""
    return [part for item in repeats(value) for part in (item.split(",") if isinstance(item, str) else [item])]


def point(option: str, value: Any) -> complex:
    if len(parts := listed(value)) != 2:
        raise UsageError(f"--{option} takes X,Y, such as 0,1.5, not {quoted(value)}.")
    return complex(*(finite(option, part) for part in parts))


def named(option: str, value: Any, known: tuple[str, ...]) -> dict[str, float]:
    """From `name=value,name=value`, or a mapping."""
    pairs = value.items() if isinstance(value, Mapping) else (str(item).partition("=")[::2] for item in listed(value))
    found = {}
    for name, text in pairs:
        if name.strip() not in known or text == "":
            raise UsageError(f"--{option} takes name=value with the names {', '.join(known)}, not {quoted(name)}.")
        found[name.strip()] = finite(option, text)
    return found


def integrators(value: Any) -> list[Integrator]:
    names = [str(name) for name in listed(value)]
    if "all" in names:
        return sorted(INTEGRATORS, key=lambda integrator: integrator.name != "continuous")
    return list(dict.fromkeys(map(integrator_named, names)))


def taps(value: Any) -> list[Event]:
    """From `vy=9@0.5,1.2`, which sets the velocity, or `dvy=9@0.5,1.2`, which adds to it."""
    found = []
    for text in map(str, repeats(value)):
        change, at, times = text.partition("@")
        if not at:
            raise UsageError(f"--tap takes a change and its times, such as vy=9@0.5,1.2, not {quoted(text)}.")
        parts = named("tap", change, ("vx", "vy", "dvx", "dvy"))
        found += [tap(finite("tap", t, lowest=0), **parts) for t in listed(times)]
    return found


def turns(option: str, value: Any) -> tuple[np.ndarray, np.ndarray]:
    """Times, and the angle turned by each, from `60@1..1.5,3..4` in degrees a second."""
    spans = []
    for text in map(str, repeats(value)):
        rate, _, times = text.partition("@")
        for span in listed(times):
            start, dots, end = span.partition("..")
            if not dots or finite(option, start) >= finite(option, end):
                raise UsageError(f"--{option} takes degrees a second and when, such as 60@1..1.5, not {quoted(text)}.")
            spans.append((finite(option, start), finite(option, end), degrees(option, rate)))
    t = np.unique([0.0, *(moment for span in spans for moment in span[:2])])
    return t, sum((rate * (np.clip(t, start, end) - start) for start, end, rate in spans), 0 * t)


def changes(value: Any) -> dict[str, dict[float, str]]:
    """The values to try for each constant, each with its label, from `exponent=-1,-2`, several such, or a mapping."""
    found: dict[str, dict[float, str]] = {}
    pairs = value.items() if isinstance(value, Mapping) else (str(text).partition("=")[::2] for text in repeats(value))
    for typed, values in pairs:
        if not listed(values) or (isinstance(values, str) and (not values or "=" in values)):
            raise UsageError(f"--set takes one constant and its values, such as exponent=-1,-2. Check {quoted(typed)}.")
        name = typed.strip().lower()
        found.setdefault(name, {}).update({finite("set", each): label(name, each) for each in listed(values)})
    return found


def label(name: str, value: Any) -> str:
    """An option or a constant with its value, much as it was typed."""
    return f"{name}=" + ",".join(
        f"{each:g}" if isinstance(each, float) else str(each).strip() for each in listed(value)
    )
