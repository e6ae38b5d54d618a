"""How far to trust a law, and why."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from trackfit.fitting.result import Verdict
from trackfit.fitting.selection.choice import Choice
from trackfit.fitting.solver import uncertainty
from trackfit.fitting.solver.gauss_newton import Fit
from trackfit.physics.digits import percent, plain
from trackfit.thresholds import THRESHOLDS


def judge(
    choice: Choice, explained: float, rms: float, doubts: Iterable[str], unit: str
) -> tuple[Verdict, tuple[str, ...]]:
    """`doubts` are those of the components and of the tracks."""
    fit, samples = choice.fit, choice.fit.samples
    miss, size = fit.miss, f"{plain(rms, 2)} {unit}".strip()
    # A fit that has not settled may leave more than its residuals show.
    is_adrift = not fit.converged and rms > THRESHOLDS.hopeless_miss * samples.extent
    if fit.misses_hopelessly or (is_adrift and fit.excess > 3 * THRESHOLDS.at_noise):
        share = plain(100 * rms / samples.extent, 2)
        return "unexplained", (
            f"The closest law, {fit.law.name}, misses the path by {size}, which is {share}% of its extent.",
        )
    if explained < THRESHOLDS.hopeless_explained:
        return "unexplained", (
            f"The closest law, {fit.law.name}, accounts for only {percent(explained)} of the flight.",
        )
    reasons = []
    # A pliant law gets no benefit of the doubt, unless the track is known to be a tracker's.
    forgiven = 2 * THRESHOLDS.tracking_error * samples.pixel * bool(samples.least_noise or not fit.is_pliant)
    if fit.excess > 1.3 * THRESHOLDS.at_noise and miss > forgiven:
        times = plain(math.sqrt(fit.excess), 2)
        reasons.append(
            f"The law misses the path by {size}, {times} times the track's noise, so something else acts too."
        )
    elif choice.lead_over_curve < _least_lead(fit):
        reasons.append("A smooth curve that obeys no law describes the path more simply, so the law is hardly tested.")
    elif fit.lens and rms > (
        max(forgiven, 2.5 * miss) if fit.is_pliant else THRESHOLDS.hopeless_miss * samples.extent / 2
    ):
        reasons.append(f"The law misses the path by {size}, unless the view is far from square on.")
    if explained < THRESHOLDS.least_explained:
        reasons.append(
            f"The law accounts for only {percent(explained)} of the flight; the rest is left out of the fit."
        )
    reasons += [*_weak_data(fit), *dict.fromkeys(doubts), *_loose_constants(choice), *_close_rivals(choice)]
    return "doubtful" if reasons else "good", tuple(reasons)


def _least_lead(fit: Fit) -> float:
    """By how much a law must beat a smooth curve. A pliant one must win, but a plain one need only come near."""
    if not fit.is_pliant and fit.miss < THRESHOLDS.tracking_error * fit.samples.pixel:
        return -math.inf
    # A curve through a short piece is cheap, but it does not say why the pieces are alike.
    # Taps of the right lengths can follow any curve, so each must gain clearly.
    taps = sum(fit.law[index].component.switched for index in fit.iterate.switches.term)
    return THRESHOLDS.clear_lead * (fit.is_pliant * max(taps + 1, 2) - len(fit.samples.bounds[0]))


def _weak_data(fit: Fit) -> Iterator[str]:
    samples = fit.samples
    if samples.axes * len(samples) - fit.unknowns < THRESHOLDS.fewest_spare or len(samples) < 10:
        yield f"{len(samples)} points are too few to test a law."
    elif not fit.converged and fit.excess > THRESHOLDS.at_noise:
        yield "The fit did not settle on one best set of constants."
    elif (blur := samples.noise * math.sqrt(max(fit.excess, 1)) / samples.extent) > (
        0.02 if len(samples) >= 20 else 0.005
    ):
        yield f"The track is rough for its {len(samples)} points: its noise is {plain(100 * blur, 2)}% of its extent."


def _loose_constants(choice: Choice) -> Iterator[str]:
    law = choice.fit.law
    loose = uncertainty.unmeasured(choice.fit.iterate.constants, choice.covariance, THRESHOLDS.loosest_constant)
    for (index, name), error in loose:
        what = "size" if name == law[index].component.parameters[0].name else name.replace("_", " ")
        how = f"{error:.0%} of it" if error < 1 else "larger than it"
        yield f"The {what} of the {law[index].name.removeprefix('a ')} is barely constrained: its error is {how}."
    for index, name in law.free:
        if (value := law.value((index, name))) in law[index].component.bounds[name] and np.isfinite(value):
            yield f"The {name} of the {law[index].name} ended on its bound, {value:g}."


def _close_rivals(choice: Choice) -> Iterator[str]:
    if better := [rival.law.name for rival in choice.rivals if rival.score < -THRESHOLDS.clear_lead]:
        yield f"Another law fits far better: {better[0]}."
    elif close := [rival.law.name for rival in choice.rivals if rival.score < THRESHOLDS.clear_lead]:
        yield f"Other laws fit about as well: {'; '.join(close[:3])}."
