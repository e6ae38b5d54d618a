"""The result in a few plain lines."""

from trackfit.fitting.result import Body, Result
from trackfit.report import finding
from trackfit.report.digits import Units, show
from trackfit.text import one_line

_FLIGHT = {
    "entry_angle": "enters the field at {} to its edge",
    "impact_radius": "hits {} from the centre",
}


def summary(result: Result) -> str:
    """The law, the verdict and its reasons for each object, then the clock and the unit of length."""
    blocks = ["\n  ".join(one_line(line) for line in _lines(body, result) if line) for body in result.objects]
    closing = [finding.clock_sentence(result.clock), finding.unit_sentence(result)]
    return "\n".join([*blocks, *(one_line(line) for line in closing if line)])


def _lines(body: Body, result: Result) -> list[str]:
    lines = [f"{body.name}: {finding.headline(body, result)}", *finding.law_sentences(body)]
    if finding.has_law(body):
        flight = [text.format(show(body.quantities[name])) for name, text in _FLIGHT.items() if name in body.quantities]
        if finding.events_of(body, "launch") and (speed := body.quantities.get("launch_speed")):
            flight.insert(0, f"launched at {show(speed)}" if speed.value > 3 * speed.error else "starts from rest")
        if flight:
            lines.append(finding.capital("; ".join(flight)) + ".")
        if body.cross_check and any(term.kind == "friction" for term in body.terms):
            lines.append(f"Work and energy alone give a friction of {show(body.cross_check.friction, per_mass=True)}.")
    verdict = f"Verdict: {body.verdict}. {finding.fit_sentence(body, Units(result.length_unit))}"
    return [*lines, finding.integrator_sentence(body), verdict, *(f"- {reason}" for reason in body.reasons)]
