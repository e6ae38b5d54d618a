"""The result in a few plain lines."""

from __future__ import annotations

from trackfit.fitting.result import Body, Result
from trackfit.report import finding
from trackfit.report.digits import Units, show
from trackfit.text import one_line

_FLIGHT = {
    "launch_speed": "launched at {}",
    "entry_angle": "enters the field at {} to its edge",
    "impact_radius": "hits {} from the centre",
}


def summary(result: Result) -> str:
    """The law, the verdict and its reasons for each object, then the clock and the unit of length."""
    units = Units(result.length_unit)
    blocks = ["\n  ".join(one_line(line) for line in _lines(body, units) if line) for body in result.objects]
    closing = [finding.clock_sentence(result.clock), finding.unit_sentence(result)]
    return "\n".join([*blocks, *(one_line(line) for line in closing if line)])


def _lines(body: Body, units: Units) -> list[str]:
    lines = [f"{body.name}: {finding.headline(body)}", *finding.law_sentences(body)]
    if body.verdict != "unexplained":
        flight = [text.format(show(body.quantities[name])) for name, text in _FLIGHT.items() if name in body.quantities]
        if flight:
            lines.append(finding.capital("; ".join(flight)) + ".")
        if body.cross_check:
            lines.append(f"Work and energy alone give a friction of {show(body.cross_check.friction, per_mass=True)}.")
    verdict = f"Verdict: {body.verdict}. {finding.fit_sentence(body, units)}"
    return [*lines, finding.integrator_sentence(body), verdict, *(f"- {reason}" for reason in body.reasons)]
