"""A spring from a fixed anchor."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from trackfit.motion.arrays import Floats, Vectors
from trackfit.motion.circles import fit_circle
from trackfit.physics import words
from trackfit.physics.account import Account
from trackfit.physics.clues import Clues
from trackfit.physics.component import Force, Parameter
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.digits import show
from trackfit.physics.engines import PYMUNK, EngineTick, Setting
from trackfit.physics.law import Law, Term
from trackfit.physics.measured import Measured
from trackfit.physics.periods import period_of_swing
from trackfit.physics.plots import Mark, Plot, Trace
from trackfit.physics.records import Findings, FittedTerm
from trackfit.physics.scalars import dot, unit
from trackfit.physics.swings import swing_plots


class Spring(Force):
    """A pull of stiffness * (distance - rest_length) towards an anchor."""

    parameters = (
        Parameter("stiffness", 0, -2, guess=1.0, by_ratio=True),
        Parameter("rest_length", 1, lower=0, usual=(0.0,)),
        Parameter("anchor_x", 1, coordinate=True),
        Parameter("anchor_y", 1, coordinate=True),
    )
    cost = 0.5

    def acceleration(
        self, t: Any, position: Any, velocity: Any, stiffness: Any, rest_length: Any, anchor_x: Any, anchor_y: Any
    ) -> Any:
        inward = (anchor_x + 1j * anchor_y) - position
        return stiffness * (inward - rest_length * unit(inward))

    def potential(self, position: Any, stiffness: Any, rest_length: Any, anchor_x: Any, anchor_y: Any) -> Any:
        return stiffness * (abs(position - (anchor_x + 1j * anchor_y)) - rest_length) ** 2 / 2

    def guess(self, position: Any, velocity: Any, acceleration: Any) -> dict[str, float]:
        offset = position - position.mean()
        stiffness = -float(dot(acceleration, offset).sum() / (dot(offset, offset).sum() + 1e-300)) or 1e-9
        anchor = position.mean() + acceleration.mean() / stiffness
        return {"stiffness": stiffness, "anchor_x": anchor.real, "anchor_y": anchor.imag}

    def propose(self, clues: Clues, law: Law) -> Iterator[Law]:
        if law.steered or len(law):
            return
        # Less than a quarter of a bob is any gentle curve.
        if (bobbing := self.started(clues, law)).size * np.ptp(clues.samples.t) ** 2 > (math.pi / 2) ** 2:
            yield law + bobbing
        if not clues.samples.is_straight:
            yield from self._swinging(clues)

    def _swinging(self, clues: Clues) -> Iterator[Law]:
        """Given the anchor, the stiffness, the rest length, gravity and a drag all follow by regression."""
        index, error = clues.probes
        z, v, seen = (getattr(clues.motion, name)[index] for name in ("position", "velocity", "acceleration"))

        def regression(anchors: Vectors) -> tuple[Floats, Floats]:
            inward = anchors[:, None] - z
            columns = np.stack(np.broadcast_arrays(inward, -unit(inward), -1j, -v), axis=1) / error
            columns, wanted = columns.view(float), (seen / error).view(float)
            normal, gradient = columns @ columns.swapaxes(1, 2), columns @ wanted
            sizes = np.linalg.solve(normal * (1 + 1e-9 * np.eye(4)) + 1e-100 * np.eye(4), gradient[..., None])[..., 0]
            return np.sum(sizes * gradient, axis=1) * (sizes[:, :2] > 0).all(axis=1), sizes

        anchor = clues.best_place(lambda anchors: regression(anchors)[0], np.array([fit_circle(z)[0]]), 1.5)
        [gain], [(stiffness, preload, gravity, _)] = regression(np.array([anchor]))
        if gain > 0.9 * np.sum(abs(seen / error) ** 2):
            spring = self.term(
                stiffness=stiffness, rest_length=preload / stiffness, anchor_x=anchor.real, anchor_y=anchor.imag
            )
            yield Law((Gravity().term(accel=gravity), spring))

    def prior_cost(self, term: Term, law: Law) -> float:
        is_crowded = any(each.component.centre(each) is not None for each in law)
        return self.cost if term.size > 0 and not is_crowded else math.inf

    def quantities(self, term: Term, account: Account) -> dict[str, Measured]:
        offset, always = account.path.position - term.point("anchor"), account.is_on(term)
        if term.values["rest_length"]:
            stretch = abs(offset) - abs(offset).mean()
        else:
            stretch = dot(offset, np.sqrt(unit(np.sum(offset**2))))
        return period_of_swing(stretch, float(abs(stretch).max()), account, always)

    def doubts(self, term: Term, account: Account) -> Iterator[str]:
        if math.sqrt(abs(term.size)) * len(account.samples) * account.samples.step < math.tau:
            yield "Less than one full bob is seen, too little to be sure that it is a spring."

    def marks(self, term: Term, path: Vectors) -> Iterator[Mark]:
        anchor, rest = term.point("anchor"), term.values["rest_length"]
        yield Mark("Anchor" if rest else "Point of balance", (anchor,))
        if rest:
            outward = unit(np.mean(path - anchor))
            angles = np.angle((path - anchor) / outward)
            arc = anchor + rest * outward * np.exp(1j * np.linspace(angles.min() - 0.1, angles.max() + 0.1, 40))
            yield Mark("Rest length", tuple(arc.tolist()), "dotted")

    def plots(self, term: Term, trace: Trace) -> Iterator[Plot]:
        """With no rest length, the stretch is the distance from the anchor along the line of the bob."""
        anchor, rest = term.point("anchor"), term.values["rest_length"]
        offsets = trace.position - anchor, trace.fitted_position - anchor
        line = np.sqrt(unit(np.nansum(offsets[1] ** 2)))
        line *= np.sign(dot(line, 1 + 1j)) or 1
        ways = [unit(offset) if rest else line for offset in offsets]
        stretches = dot(offsets[0], ways[0]) - rest, dot(offsets[1], ways[1]) - rest
        rates = dot(trace.velocity, ways[0]), dot(trace.fitted_velocity, ways[1])
        yield from swing_plots("stretch", trace.units.length, stretches, rates, np.ones(len(trace.t), bool), trace)

    @classmethod
    def engine_settings(cls, term: FittedTerm, tick: EngineTick) -> Iterator[Setting]:
        yield Setting(PYMUNK, "DampedSpring stiffness, for a mass of 1", term.parameters["stiffness"])
        yield Setting(PYMUNK, "DampedSpring rest_length", term.parameters["rest_length"])

    @classmethod
    def sentences(cls, term: FittedTerm, body: Findings) -> Iterator[str]:
        stiffness, rest = show(term.parameters["stiffness"]), term.parameters["rest_length"]
        anchor = words.point(term, "anchor")
        if rest.value:
            yield f"A spring from {anchor} has k/m = {stiffness} and a rest length of {show(rest)}."
        else:
            yield f"A spring pulls it towards {anchor} with k/m = {stiffness}."
        if period := body.quantities.get("period"):
            yield f"The period is {show(period)}."
