"""Are the error bars and verdicts honest? Seeded games with known laws, recorded with the flaws of real captures.

python -m tests.benchmarks.study [TRACKS_PER_SYSTEM]
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np

import trackfit
from tests import studio
from tests.benchmarks.measure import table
from tests.fitting.paths import told

TRACKS_PER_SYSTEM = 30
METHOD = (
    "Each track is a pymunk game with drawn constants, integrator and tick, recorded at 30 or 60 frames a second with "
    "0.03 to 0.3 px of correlated noise. Some are drawn on whole pixels, stutter, or have gaps and outliers. "
    "Intervals are the value ± 1.96 errors, counted for every constant of each track whose law was found. "
    "The pendulum and the glider have no law that trackfit knows."
)
RESISTANCES = [{}, {"friction": (0.5, 3)}, {"linear": (0.05, 0.3)}, {"quadratic": (0.002, 0.01)}]


def draw_scene(system, seed):
    random = np.random.default_rng([seed, 7])
    given = {}
    if system in ("orbit", "satellite", "projectile", "bounce"):
        drawn = {name: random.uniform(*span) for name, span in RESISTANCES[random.integers(4)].items()}
        given |= {"friction": 0.0, "linear": 0.0, "quadratic": 0.0} | drawn
    if system in ("orbit", "satellite"):
        given["exponent"] = float(random.choice([0, 0, -2, -2, 1, -1.5]))
    if system not in ("car", "collision", "pendulum"):
        integrators = ["semi_implicit_euler", "continuous", "average_velocity", "explicit_euler"]
        given["integrator"] = str(random.choice(integrators, p=[0.6, 0.2, 0.1, 0.1]))
    if system == "taps":
        given["adds"] = bool(random.integers(2))
    return studio.SCENES[system](seed, tick=float(random.choice([60, 60, 60, 50, 30])), **given)


def draw_recording(scene, seed):
    random = np.random.default_rng([seed, 8])
    flaws = {"fps": float(random.choice([30, 60])), "noise": float(np.exp(random.uniform(np.log(0.03), np.log(0.3))))}
    flaws["correlation"] = float(random.uniform(0, 0.8))
    rare = {"snap": True, "stutter": 0.08, "gaps": 0.05, "outliers": 0.01}
    flaws |= {name: size for name, size in rare.items() if random.random() < 0.2}
    return studio.record(scene, seed, **flaws), flaws


@dataclass
class Outcome:
    verdict: str
    is_right: bool
    misses: dict
    """Each constant's distance from the truth, in error bars."""
    told: str = ""


def compare(body, actor):
    if actor.terms is None:
        return Outcome(body.verdict, False, {}, told(body))
    is_right = {term.kind for term in body.terms} == {term.kind for term in actor.terms}
    misses = {}
    for place, truth in enumerate(actor.terms if is_right else ()):
        size = next(iter(truth.parameters))
        near = ("centre_x", "centre_y") if truth.kind == "central" else (size,)
        found = min(
            (term.parameters for term in body.terms if term.kind == truth.kind),
            key=lambda numbers: sum(abs(numbers[name].value - truth.parameters[name]) for name in near),
        )
        if truth.kind == "central":
            exponent = found["exponent"]
            is_right &= abs(exponent.value - truth.parameters["exponent"]) < max(0.1, 3 * exponent.error)
            is_right &= sum(term.kind == "central" for term in body.terms) == len(actor.terms_of("central"))
        for name, value in truth.parameters.items():
            # A value that was rounded to the truth, such as an exponent of 0, would flatter the count.
            if (
                name in found
                and found[name].error
                and found[name].value != value
                and name not in ("direction", "per_tick")
            ):
                misses[f"{place}.{truth.kind}.{name}"] = abs(found[name].value - value) / found[name].error
    for kind, name in (("bounce", "restitution"), ("collision", "restitution"), ("collision", "mass_ratio")):
        reported = [event.parameters for event in body.events if event.kind == kind]
        if actor.events_of(kind) and reported and is_right:
            number = body.quantities[name] if kind == "bounce" else reported[0][name]
            misses[f"{kind}.{name}"] = abs(number.value - actor.events_of(kind)[0].parameters[name]) / number.error
    return Outcome(body.verdict, is_right, misses if is_right else {}, told(body))


def outcome(system, seed):
    scene = draw_scene(system, seed)
    return compare(trackfit.fit(draw_recording(scene, seed)[0])[0], scene.actor)


def row(name, outcomes):
    misses = np.array([miss for o in outcomes for miss in o.misses.values()])
    counts = Counter((o.is_right, o.verdict == "good") for o in outcomes)
    covered = f"{np.mean(misses < 1.96):.1%} of {len(misses)}" if len(misses) else "–"
    doubted = counts[False, False]
    return [name, len(outcomes), counts[True, True], counts[True, False], doubted, counts[False, True], covered]


def markdown(tracks=TRACKS_PER_SYSTEM):
    results = {system: [outcome(system, 1000 + seed) for seed in range(tracks)] for system in studio.SCENES}
    rows = [row(system.replace("_", " "), outcomes) for system, outcomes in results.items()]
    rows.append(row("**All**", [o for outcomes in results.values() for o in outcomes]))
    header = ["System", "Tracks", "Right, `good`", "Right, doubted", "Wrong, doubted", "Wrong, `good`"]
    return f"{METHOD}\n\n{table([*header, '95% intervals that hold the truth'], rows)}"


if __name__ == "__main__":
    print(markdown(*map(int, sys.argv[1:])))
