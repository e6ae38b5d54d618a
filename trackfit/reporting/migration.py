"""Fill in the keys that results of trackfit 0.1 lack."""

import math
from typing import Any

from trackfit.physics.restoring import component_of


def with_present_keys(body: dict[str, Any]) -> dict[str, Any]:
    """One object of a fit.json. The arcs are left out, since a replay finds them again from the rows."""
    if "arcs" in body:
        return body
    terms = list(map(_term, body["terms"]))
    pedals = [term for term in terms if "intervals" in term]
    is_along_path = all(component_of(term["kind"]).along_path for term in terms)
    steered = bool(pedals) and is_along_path and all(term.get("aim", "velocity") == "velocity" for term in pedals)
    return body | {"terms": terms, "steered": steered}


def _term(term: dict[str, Any]) -> dict[str, Any]:
    """A control that was on at the start, or still on at the end, could have null for that time."""
    term = term | ({"choices": {"aim": term["aim"]}} if "aim" in term else {})
    if spans := term.get("intervals"):
        term["intervals"] = [(-math.inf if on is None else on, math.inf if off is None else off) for on, off in spans]
    return term
