"""What a pull towards a fixed centre and a pull towards another body share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from trackfit.errors import UsageError
from trackfit.motion.arrays import Floats
from trackfit.physics.account import Account
from trackfit.physics.component import Force, Parameter
from trackfit.physics.digits import plain, show
from trackfit.physics.law import Law, Term
from trackfit.physics.plots import Plot, Series, Trace, near
from trackfit.physics.records import FittedTerm

STRENGTH = Parameter("strength", 1, -2, guess=1.0, by_ratio=True)
EXPONENT = Parameter("exponent", lower=-6, upper=6, usual=(0, -2, -1, 1, -3, 2))
_NAMES = {0.0: "constant pull", -2.0: "inverse-square pull", 1.0: "spring"}
_LOOSEST_EXPONENT = 0.1
_STEEPEST = 20
_FORMS = {-2.0: "Inverse-square", 0.0: "Constant", 1.0: "Spring"}


class PowerLaw(Force, abstract=True):
    """A pull of strength * r ** exponent."""

    def dimension(self, name: str, values: Mapping[str, float]) -> tuple[float, float]:
        return (1 - values["exponent"], -2) if name == "strength" else super().dimension(name, values)

    def prior_cost(self, term: Term, law: Law) -> float:
        """Games use a constant or an inverse-square pull, and give all their planets the same one."""
        exponent = term.values["exponent"]
        is_mixed = any(other.values["exponent"] != exponent for other in law.of(PowerLaw))
        is_usual = "exponent" in term.held and exponent in (0, -2)
        # A linear restoring force is a spring's.
        is_spring = abs(exponent - 1) < 0.05 and not term.has_field
        # No game's exponent is a little off a whole number, but a slight zoom makes it look so.
        is_near_miss = "exponent" not in term.held and abs(math.remainder(exponent, 1)) < 0.15
        if len({other.size >= 0 for other in law.of(PowerLaw)}) > 1:
            return math.inf
        return (
            self.cost + 5 * is_near_miss + 1.0 * (not is_usual) + 0.5 * is_mixed + 2 * (term.size < 0) + 4 * is_spring
        )

    def name(self, term: Term) -> str:
        exponent = term.values["exponent"]
        held = _NAMES.get(exponent, f"pull as r^{exponent:.3g}")
        pull = held if "exponent" in term.held else "pull as a free power of r"
        return pull.replace("pull", "push") if term.size < 0 else pull

    def changed(self, term: Term, values: Mapping[str, float], distance: float | None) -> tuple[Term, str]:
        """Strength has another unit under another exponent, so it is the pull that is kept."""
        if abs(exponent := values.get("exponent", 0)) > _STEEPEST:
            raise UsageError(f"The exponent must lie between -{_STEEPEST} and {_STEEPEST}, not {exponent:g}.")
        if "exponent" not in values or "strength" in values or not distance:
            return term.with_values(**values), ""
        pull = term.size * distance ** term.values["exponent"]
        note = (
            f"The new exponent keeps the pull of {plain(pull, 4)} at the flight's mean radius, {plain(distance, 4)}. "
            "Set strength as well to choose another."
        )
        return term.with_values(**values, strength=pull / distance**exponent), note

    def exponent_doubts(self, term: Term, account: Account, distance: Floats) -> Iterator[str]:
        error, exponent = account.number(term, "exponent").error, term.values["exponent"]
        if error > _LOOSEST_EXPONENT:
            swing = float(np.ptp(distance) / 2 / np.mean(distance))
            why = f": the distance from the centre changes by only {swing:.1%}" if swing < 0.15 else ""
            yield f"The data hardly tell how the pull changes with distance (exponent ± {plain(error, 2)}){why}."
        elif (
            "exponent" not in term.held
            and abs(math.remainder(exponent, 1)) < 0.15
            and self.bounds["exponent"] == (-6, 6)
        ):
            yield (
                f"The exponent is near {round(exponent)} but not on it. "
                "A weak force that the law lacks, or a slight zoom or tilt of the view, would do that."
            )


def form_of(term: FittedTerm) -> str:
    """For instance "is inverse-square, k/r² with k = ..."."""
    exponent, signed = term.parameters["exponent"], term.parameters["strength"]
    strength = show(replace(signed, value=abs(signed.value)), per_mass=True)
    match exponent.value:
        case 0:
            return f"has a constant size of {strength}"
        case -2:
            return f"is inverse-square, k/r² with k = {strength}"
        case 1:
            return f"is a spring's, k·r with k = {strength}"
    # The unit of k would have a power that is no whole number.
    return f"is k·rⁿ with n = {show(exponent)}, and k = {show(replace(signed, value=abs(signed.value), unit=''))}"


def pull_plot(terms: Sequence[Term], trace: Trace) -> Iterator[Plot]:
    """The pull towards these terms' centres against the distance from them."""
    seen = trace.is_fitted & np.isfinite(trace.pull) & (trace.radius > 0)
    if seen.sum() < 3:
        return
    radius, pull, is_alone = trace.radius[seen], trace.pull[seen], len(terms) == 1
    own = np.argmin([abs(abs(trace.position[seen] - term.point("centre")) - radius) for term in terms], axis=0)
    series, scale, rules = [Series(radius, pull, "Measured")], [np.percentile(pull, [3, 97]), np.zeros(1)], []
    for number, term in enumerate(terms):
        edge, exponent = term.edge or np.inf, term.values["exponent"]
        rules += [(edge, "field's edge" if is_alone else f"edge {number + 1}")] if term.edge else []
        if not (inside := (own == number) & (radius < edge)).any():
            continue
        r = np.linspace(radius[inside].min(), term.edge or radius[inside].max(), 100)
        law = -term.component.acceleration(0.0, term.point("centre") + r, 0j, **term.arguments).real
        outside, label = [edge, radius.max()] * int(radius.max() > edge), f"Pull {number + 1}"
        line = [*r, *outside], [*law, *np.zeros(len(outside))]
        series.append(Series(*line, "Fitted law" if is_alone else label, "law", number))
        scale.append(1.3 * law if exponent == 0 else law)
        for rank, power in enumerate(_rival_exponents(trace, exponent)[: 2 * is_alone]):
            curve = np.median(pull[inside] / radius[inside] ** power) * r**power
            series.append(Series(r, curve, _FORMS.get(power, f"r^{power:.3g}"), "rival", rank))
            scale.append(near(curve, np.concatenate(scale[:3])))
    beside = "the fitted law and rival forms scaled to match" if is_alone else "the law of each centre"
    yield Plot(
        "force_vs_radius",
        "Pull against radius",
        f"Distance from the centre ({trace.units.length})",
        f"Pull ({trace.units.force})",
        f"The measured acceleration towards the centre, less the other forces, beside {beside}.",
        series,
        measured=(trace.radius, trace.pull),
        rules=rules,
        in_range=[*scale, near(pull, np.concatenate(scale))],
    )


def _rival_exponents(trace: Trace, fitted: float) -> list[float]:
    """The whole powers that came closest, then the well-known ones."""
    tried = [term.parameters["exponent"].value for term in trace.rivals if "exponent" in term.parameters]
    return [power for power in dict.fromkeys([-2.0, *tried, *_FORMS]) if power != fitted and power % 1 == 0]
