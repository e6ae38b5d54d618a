"""Model expressions such as `central(exponent=0)+friction(accel=0..5)`. They are parsed, never evaluated."""

import difflib
import math
import re
from itertools import accumulate, pairwise
from typing import Any

from trackfit.errors import UsageError
from trackfit.physics.component import Component, Model

_TERM = re.compile(r"\s*([\w -]+?)\s*(?:\((.*)\))?\s*", re.DOTALL)
_YES_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def as_model(model: str | Component | Model) -> Model:
    """An expression, a force or a sum of forces as a `Model`."""
    if isinstance(model, Component | Model):
        return Model() + model
    if not isinstance(model, str):
        raise UsageError(f"A model is an expression or forces added together, such as Gravity(), not {model!r}.")
    components = []
    for text in _split(model, "+"):
        if not (match := _TERM.fullmatch(text)):
            raise UsageError(
                f"The model '{model}' cannot be read from '{text}'. "
                "Write terms joined by +, such as central(exponent=0)+friction(accel=0..5)."
            )
        if (kind := re.sub(r"[ -]+", "_", match[1].lower())) != "none":
            components.append(_component(kind, match[2] or ""))
    return Model(tuple(components))


def _split(text: str, mark: str) -> list[str]:
    """At each such mark that is outside all brackets."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    cuts = [
        place for place, (letter, depth) in enumerate(zip(text, depths, strict=True)) if letter == mark and not depth
    ]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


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


def _component(kind: str, arguments: str) -> Component:
    if kind not in Component.known:
        close = difflib.get_close_matches(kind, Component.known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise UsageError(f"Unknown force term '{kind}'.{hint} Known terms: {', '.join(Component.known)}, none.")
    settings: dict[str, Any] = {}
    for argument in filter(str.strip, _split(arguments, ",")):
        name, equals, typed = (part.strip() for part in argument.partition("="))
        text = typed.lower()
        name = name.lower()
        if not equals:
            raise UsageError(f"In {kind}(...), '{argument.strip()}' needs the form name=value or name=low..high.")
        if name == "on":
            settings.setdefault("on", []).append(_range(text))
        elif name in (choices := Component.known[kind].choices):
            settings[name] = text if choices[name] else typed
        elif name == "inside":
            if text not in _YES_NO:
                raise UsageError(f"In {kind}(...), inside is yes or no, not '{text}'.")
            settings[name] = _YES_NO[text]
        else:
            settings[name] = _range(text) if ".." in text else number(text)
    return Component.known[kind](**settings)


def _range(text: str) -> tuple[float, float]:
    low, dots, high = text.partition("..")
    if not dots:
        raise UsageError(f"'{text}' is not a range. Write it like 1.4..2.2.")
    return number(low) if low.strip() else -math.inf, number(high) if high.strip() else math.inf
