"""The result in a few plain lines."""

from trackfit.fitting.result import Body, Result
from trackfit.physics.digits import Units
from trackfit.reporting import finding
from trackfit.text import one_line


def summary(result: Result) -> str:
    """The law, the verdict and its reasons for each object, then the clock and the unit of length."""
    blocks = ["\n  ".join(one_line(line) for line in _lines(body, result) if line) for body in result.objects]
    closing = [finding.clock_sentence(result.clock), finding.unit_sentence(result)]
    return "\n".join([*blocks, *(one_line(line) for line in closing if line)])


def _lines(body: Body, result: Result) -> list[str]:
    lines = [f"{body.name}: {finding.headline(body, result)}", *finding.law_sentences(body)]
    verdict = f"Verdict: {body.verdict}. {finding.fit_sentence(body, Units(result.length_unit))}"
    return [*lines, finding.integrator_sentence(body), verdict, *(f"- {reason}" for reason in body.reasons)]
