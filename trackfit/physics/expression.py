"""Model expressions such as `central(exponent=0)+friction(accel=0..5)`. They are parsed, never evaluated."""

import difflib
import math
import re
from typing import Any

from trackfit.errors import UsageError
from trackfit.physics.forces import Force, Model

_TERM = re.compile(r"\s*([\w -]+?)\s*(?:\(([^()]*)\))?\s*(\+|$)")
_YES_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def as_model(model: str | Force | Model) -> Model:
    """An expression, a force or a sum of forces as a `Model`."""
    if isinstance(model, Force | Model):
        return Model() + model
    if not isinstance(model, str):
        raise UsageError(f"A model is an expression or forces added together, such as Gravity(), not {model!r}.")
    forces, place, more = [], 0, True
    while more:
        match = _TERM.match(model, place)
        if not match:
            raise UsageError(
                f"The model '{model}' cannot be read from '{model[place:]}'. "
                "Write terms joined by +, such as central(exponent=0)+friction(accel=0..5)."
            )
        kind = re.sub(r"[ -]+", "_", match[1].lower())
        if kind != "none":
            forces.append(_force(kind, match[2] or ""))
        place, more = match.end(), bool(match[3])
    return Model(tuple(forces))


def number(text: str) -> float:
    """A number as typed; one that ends in `deg` is turned into radians."""
    bare = text.strip().replace("−", "-")
    try:
        value = math.radians(float(bare[:-3])) if bare.endswith("deg") else float(bare)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise UsageError(f"'{text}' is not a number. Write it like 9.81, 2e6 or 38deg.")
    return value


def _force(kind: str, arguments: str) -> Force:
    if kind not in Force.known:
        close = difflib.get_close_matches(kind, Force.known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UsageError(f"Unknown force term '{kind}'.{hint} Known terms: {', '.join(Force.known)}, none.")
    settings: dict[str, Any] = {}
    for argument in filter(str.strip, arguments.split(",")):
        name, equals, text = (part.strip().lower() for part in argument.partition("="))
        if not equals:
            raise UsageError(f"In {kind}(...), '{argument.strip()}' needs the form name=value or name=low..high.")
        if name == "on":
            settings.setdefault("on", []).append(_range(text))
        elif name == "aim":
            settings[name] = text
        elif name == "inside":
            if text not in _YES_NO:
                raise UsageError(f"In {kind}(...), inside is yes or no, not '{text}'.")
            settings[name] = _YES_NO[text]
        else:
            settings[name] = _range(text) if ".." in text else number(text)
    return Force.known[kind](**settings)


def _range(text: str) -> tuple[float, float]:
    low, dots, high = text.partition("..")
    if not dots:
        raise UsageError(f"'{text}' is not a range. Write it like 1.4..2.2.")
    return number(low) if low.strip() else -math.inf, number(high) if high.strip() else math.inf
