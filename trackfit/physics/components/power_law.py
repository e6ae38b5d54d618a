"""What a pull towards a fixed centre and a pull towards another body share."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from trackfit.errors import UsageError
from trackfit.motion.arrays import Floats
from trackfit.physics.account import Account
from trackfit.physics.component import Force, Parameter
from trackfit.physics.digits import plain, show
from trackfit.physics.law import Law, Term
from trackfit.physics.records import FittedTerm

STRENGTH = Parameter("strength", 1, -2, guess=1.0, by_ratio=True)
EXPONENT = Parameter("exponent", lower=-6, upper=6, usual=(0, -2, -1, 1, -3, 2))
_NAMES = {0.0: "constant pull", -2.0: "inverse-square pull", 1.0: "spring"}
_LOOSEST_EXPONENT = 0.1
_STEEPEST = 20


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
        if len({other.size > 0 for other in law.of(PowerLaw)}) > 1:
            return math.inf
        return self.cost + 5 * is_near_miss + 1.0 * (not is_usual) + 0.5 * is_mixed + 2 * (term.size < 0) + 4 * is_spring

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
