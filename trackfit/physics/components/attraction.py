"""A pull towards another tracked body."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from trackfit.errors import UsageError
from trackfit.motion.samples import Samples
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Moment, Parameter
from trackfit.physics.components.power_law import EXPONENT, STRENGTH, PowerLaw, form_of
from trackfit.physics.digits import show
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured, from_draws
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, unit
from trackfit.text import one_line, quoted

_BARYCENTRE = ("centre_x", "centre_y", "drift_x", "drift_y")


class Attraction(PowerLaw):
    """A pull of strength * r ** exponent towards another object.

    The noise of the other's track would push this body about. So where the two are alone, and their centre of mass
    moves evenly, the other's place is taken from that: it is `recoil` times as far from the centre, on the far side.
    """

    parameters = (
        STRENGTH,
        replace(EXPONENT, guess=-2.0),
        Parameter("recoil", optional=True, geometric=True, coordinate=True),
        *(Parameter(name, 1, -name.startswith("drift"), optional=True, coordinate=True) for name in _BARYCENTRE),
        Parameter("centre_t", 0, 1, optional=True, geometric=True, coordinate=True),
    )
    choices: ClassVar = {"with": (), "pair": ("no", "yes")}
    cost = 0.0

    def effect(self, moment: Moment, level: Any, strength: Any, exponent: Any, **pair: Any) -> Any:
        inward = self._inward(moment.t, moment.position, moment.surroundings.others, **pair)
        return level * inward * strength * (abs(inward) + 1e-30) ** (exponent - 1)

    def _inward(self, t: Any, position: Any, others: Any, recoil: Any, centre_t: Any, **centre: Any) -> Any:
        if self.choice("pair") == "no":
            return others[self.chosen["with"]](t) - position
        drifted = (centre["drift_x"] + 1j * centre["drift_y"]) * (t - centre_t)
        return (centre["centre_x"] + 1j * centre["centre_y"] + drifted - position) * (1 + recoil)

    def started(self, clues: Clues, law: Law) -> Term:
        names = [self.chosen["with"]] if "with" in self.chosen else list(clues.others)
        if not names or not set(names) <= set(clues.others):
            there = ", ".join(map(quoted, clues.others)) or "none"
            raise UsageError(f"attraction needs another tracked object to pull towards. The others are: {there}.")
        return max((self._towards(name, -2.0, clues, law) for name in names), key=lambda found: found[0])[1]

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        taken = {term.component.chosen["with"] for term in law.of(Attraction)}
        names = [] if law.steered else [name for name in clues.others if name not in taken]
        found = [self._towards(name, exponent, clues, law) for name in names for exponent in (-2.0, 0.0)]
        share, term = max(found, key=lambda each: each[0], default=(0.0, None))
        if term and share > 0.6:
            if not len(law) and (pair := _barycentre(clues.samples, clues.others[term.component.chosen["with"]])):
                pair_term = Attraction.chosen_as(term.component.chosen | {"pair": "yes"}).term(
                    _BARYCENTRE, **{**term.values, **pair[0]}
                )
                yield law + pair_term.holding(recoil=pair[0]["recoil"], centre_t=pair[0]["centre_t"])
            yield law + term

    def _towards(self, name: str, exponent: float, clues: Clues, law: Law) -> tuple[float, Term]:
        """The share of what is left that a pull towards this object explains, and that pull."""
        index, error = clues.probes
        inward = clues.surroundings.others[name](clues.samples.t[index]) - clues.motion.position[index]
        pull, left = unit(inward) * (abs(inward) + 1e-30) ** exponent / error, clues.unexplained(law)[index] / error
        strength = float(dot(left, pull).sum() / (dot(pull, pull).sum() + 1e-300))
        share = strength * dot(left, pull).sum() / (dot(left, left).sum() + 1e-300)
        return share, Attraction.chosen_as({"with": name}).term(strength=strength, exponent=exponent)

    def adjustable(self, term: Term) -> list[str]:
        return [name for name in super().adjustable(term) if name == "exponent"]

    def prior_cost(self, term: Term, law: Law) -> float:
        """The other body's track has given the centre of mass already."""
        return super().prior_cost(term, law) - len(_BARYCENTRE) * (self.choice("pair") == "yes")

    def name(self, term: Term) -> str:
        return f"{super().name(term)} towards {one_line(self.chosen['with'])}"

    def derived(self, term: Term, account: Account) -> dict[str, Measured]:
        other = next((each.samples for each in account.others if each.name == self.chosen["with"]), None)
        if not other or not (pair := _barycentre(account.samples, other)):
            return {}
        recoil = (term.values["recoil"] or pair[0]["recoil"]) + pair[1] * account.normal_draws()
        found = {"mass_ratio": from_draws(1 / recoil)} if recoil[0] > 5 * pair[1] else {}
        if self.choice("pair") == "no":
            return found
        strength = account.draws(term, "strength") * ((1 + recoil[0]) / (1 + recoil)) ** term.values["exponent"]
        found["strength"] = account.gauge.of(strength, *self.dimension("strength", term.values))
        return found | {"recoil": from_draws(recoil)}

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        pull = abs(account.path.acceleration / term.size) + 1e-300
        yield from self.exponent_doubts(term, account, pull ** (1 / (term.values["exponent"] or 1)))

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        other = one_line(term.other or "the other body")
        yield words.sentence("the pull towards", other, form_of(term))
        if ratio := term.parameters.get("mass_ratio"):
            yield f"The mass of {other} is {show(ratio)} times its own."


def _barycentre(own: Samples, other: Samples) -> tuple[dict[str, float], float] | None:
    """The constants of the pair and the error of the recoil, if their centre of mass moves evenly."""
    t, here, there = np.intersect1d(own.t, other.t, assume_unique=True, return_indices=True)
    if len(t) < 12:
        return None
    line, _ = np.linalg.qr(np.column_stack([np.ones(len(t)), t - t[0]]))
    mine, theirs = (z - line @ (line.T @ z) for z in (own.z[here], other.z[there]))
    recoil = -float(dot(theirs, mine).sum() / dot(mine, mine).sum())
    miss = float(np.sqrt(np.mean(abs(theirs + recoil * mine) ** 2) / 2))
    error = 2 * miss / float(np.linalg.norm(mine))
    if recoil < -4 * error or miss > 3 * np.hypot(other.noise, recoil * own.noise) + 0.3 * own.pixel:
        return None
    drift, centre = np.polyfit(t - t[0], (other.z[there] + recoil * own.z[here]) / (1 + recoil), 1)
    values = dict(zip(_BARYCENTRE, (centre.real, centre.imag, drift.real, drift.imag), strict=True))
    return values | {"recoil": recoil, "centre_t": float(t[0])}, error
