"""Are the error bars and verdicts honest? Seeded motions, recorded with the flaws of real captures.

python -m tests.benchmarks.study [--seed S] [--count TRACKS_PER_SYSTEM] [SYSTEM...]
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from types import SimpleNamespace

import click
import numpy as np

import trackfit
from tests import studio
from tests.benchmarks.measure import table
from tests.fitting.games import GAMES, TICK, Play, reported
from tests.fitting.lawless import LAWLESS
from tests.fitting.paths import events, kinds, told
from tests.studio.scene import Term

FIRST_SEED, TRACKS_PER_SYSTEM = 30_000, 10
UNKNOWN = ["glider", *LAWLESS]
KNOWN = [name for name in studio.SCENES | GAMES if name not in UNKNOWN]
METHOD = (
    "The tracks are games and exact motions with drawn constants, on seeds that were not used in development. They "
    "have up to 0.3 px of correlated noise, and some have coarse pixels, stutter, shifting poses, a lens, idle time, "
    "gaps or outliers. A law is right if it has the true terms, and no constant is missing or off by both 10% and four "
    "errors."
)
_PIXELS_ACROSS = 600
RESISTANCES = [{}, {"friction": (0.5, 3)}, {"linear": (0.05, 0.3)}, {"quadratic": (0.002, 0.01)}]


def draw_scene(system, seed):
    random = np.random.default_rng([seed, 7])
    given = {}
    if system in ("orbit", "satellite", "projectile", "bounce"):
        drawn = {name: random.uniform(*span) for name, span in RESISTANCES[random.integers(4)].items()}
        given |= {"friction": 0.0, "linear": 0.0, "quadratic": 0.0} | drawn
    if system in ("orbit", "satellite"):
        given["exponent"] = float(random.choice([0, 0, -2, -2, 1, -1.5]))
    if system not in ("car", "collision"):
        integrators = ["semi_implicit_euler", "continuous", "average_velocity", "explicit_euler"]
        given["integrator"] = str(random.choice(integrators, p=[0.6, 0.2, 0.1, 0.1]))
    if system == "taps":
        given["adds"] = bool(random.integers(2))
    return studio.SCENES[system](seed, tick=float(random.choice([60, 60, 60, 50, 30])), **given)


def as_scene(system, play):
    """With as many pixels across its path as a usual capture has."""
    radius = 12 * abs(complex(np.ptp(play.z.real), np.ptp(play.z.imag))) / _PIXELS_ACROSS
    paths = {"ball": play.z} | {f"other {index}": z for index, z in enumerate(play.others, 1)}
    actors = tuple(studio.Actor(name, "ball", radius, z, np.zeros(len(z)), None, []) for name, z in paths.items())
    constants = SimpleNamespace(tick=1 / TICK, integrator="semi_implicit_euler")
    return studio.Scene(system, constants, 1 / TICK, actors, (), "")


def draw_recording(scene, seed):
    random = np.random.default_rng([seed, 8])
    flaws = {"fps": float(random.choice([30, 60])), "noise": float(np.exp(random.uniform(np.log(0.03), np.log(0.3))))}
    flaws["correlation"] = float(random.uniform(0, 0.8))
    rare = {"snap": True, "stutter": 0.08, "gaps": 0.05, "outliers": 0.01}
    flaws |= {name: size for name, size in rare.items() if random.random() < 0.2}
    return studio.record(scene, seed, **flaws), flaws


def draw_rougher_recording(scene, seed):
    """In metres, with the screen's pixels beside them as the tracker gives them, and with at most one more flaw."""
    tracks, flaws = draw_recording(scene, seed)
    random, pixel = np.random.default_rng([seed, 9]), scene.actor.radius / 12
    flaw = str(random.choice(["none", "coarse", "poses", "lens", "idle"], p=[0.6, 0.1, 0.1, 0.1, 0.1]))
    middle, objects = scene.actor.path.mean() / pixel, []
    for track in tracks:
        t, z = track.t, track.position @ [1, 1j] / pixel
        if flaw == "coarse":
            z = 3 * np.round(z / 3)
        elif flaw == "poses":
            z += (random.uniform(-0.7, 0.7, (4, 2)) @ [1, 1j])[(8 * t).astype(int) % 4]
        elif flaw == "lens":
            z += 0.02 * (z - middle) * abs((z - middle) / _PIXELS_ACROSS) ** 2
        elif flaw == "idle":
            t, z = np.append(t[0] - np.arange(200, 0, -1) / flaws["fps"], t), np.pad(z, (200, 0), mode="edge")
        screen = np.column_stack([z.real, z.imag])
        objects.append(trackfit.Track(track.name, t, screen * pixel, screen=screen * [1, -1]))
    return replace(tracks, objects=tuple(objects)), flaws | ({} if flaw == "none" else {flaw: True})


@dataclass
class Outcome:
    verdict: str
    is_right: bool
    misses: dict
    """Each constant's distance from the truth, in error bars."""
    told: str

    @property
    def misleads(self):
        return self.verdict == "good" and not self.is_right


def compare_with_scene(body, actor):
    """Whether the law is right, and each constant as a (fitted, true) pair."""
    if actor.terms is None:
        return False, {}
    truths = [as_reported(term) for term in actor.terms]
    is_right = {term.kind for term in body.terms} == {term.kind for term in truths}
    pairs = {}
    for index, truth in enumerate(truths if is_right else ()):
        near = ("centre_x", "centre_y") if truth.kind == "central" else list(truth.parameters)[:1]
        found = min(
            (term.parameters for term in body.terms if term.kind == truth.kind),
            key=lambda numbers: sum(abs(numbers[name].value - truth.parameters[name]) for name in near),
        )
        if truth.kind == "central":
            exponent = found["exponent"]
            is_right &= abs(exponent.value - truth.parameters["exponent"]) < max(0.1, 3 * exponent.error)
            is_right &= kinds(body).count("central") == len(actor.terms_of("central"))
        for name in (truth.parameters.keys() & found.keys()) - {"direction", "per_tick"}:
            pairs[f"{index}.{truth.kind}.{name}"] = found[name], truth.parameters[name]
    for kind, name in (("bounce", "restitution"), ("collision", "restitution"), ("collision", "mass_ratio")):
        if is_right and actor.events_of(kind):
            numbers = body.quantities if kind == "bounce" else next((e.parameters for e in events(body, kind)), {})
            pairs[f"{kind}.{name}"] = numbers.get(name), actor.events_of(kind)[0].parameters[name]
    return is_right, pairs


def as_reported(term):
    """The search calls a linear pull with no edge a spring."""
    if term.parameters.get("exponent") == 1 and "field_radius" not in term.parameters:
        return Term("spring", {"stiffness": term.parameters["strength"]})
    return term


def compare_with_play(body, play):
    numbers = reported(body)
    is_right = play.kinds is None or kinds(body) == sorted(play.kinds)
    return is_right, {name: (numbers.get(name), value) for name, value in play.truth.items()}


def draw(system, seed):
    """The tracks, their flaws, and a function that compares a fit with the truth."""
    random = np.random.default_rng([seed, 6])
    if system in GAMES:
        play = GAMES[system](random)
        return *draw_rougher_recording(as_scene(system, play), seed), lambda body: compare_with_play(body, play)
    if system in LAWLESS:
        scene = as_scene(system, Play(LAWLESS[system](random), None, {}))
        return *draw_rougher_recording(scene, seed), lambda body: (False, {})
    scene = draw_scene(system, seed)
    return *draw_recording(scene, seed), lambda body: compare_with_scene(body, scene.actor)


def outcome(system, seed):
    tracks, flaws, compare = draw(system, seed)
    body = trackfit.fit(tracks)[0]
    has_terms, pairs = compare(body)
    wrong, misses = [], {}
    for name, (number, truth) in pairs.items() if has_terms else ():
        if number is None:
            wrong.append(f"No {name}.")
        # A value that was rounded to the truth, such as an exponent of 0, would flatter the count.
        elif number.error and number.value != truth:
            misses[name] = abs(number.value - truth) / number.error
            if truth and misses[name] > 4 and abs(number.value / truth - 1) > 0.1:
                wrong.append(f"{name} is {number.value:.4g} ± {number.error:.2g} for {truth:.4g}.")
    recording = ", ".join(name if size is True else f"{name} {size:.2g}" for name, size in flaws.items())
    return Outcome(
        body.verdict, has_terms and not wrong, misses, " ".join([told(body).strip(), *wrong, f"({recording})"])
    )


def row(name, outcomes):
    misses = np.array([miss for o in outcomes for miss in o.misses.values()])
    counts = Counter((o.is_right, o.verdict == "good") for o in outcomes)
    covered = f"{np.mean(misses < 1.96):.1%} of {len(misses)}" if len(misses) else "–"
    doubted = counts[False, False]
    return [name, len(outcomes), counts[True, True], counts[True, False], doubted, counts[False, True], covered]


def run(systems, first_seed, count):
    """Each system's outcomes. Each seed is used once, so that the systems do not share their flaws."""
    seeds, results = iter(range(first_seed, 2**63)), {}
    for system in systems:
        for seed in islice(seeds, count):
            results.setdefault(system, []).append(found := outcome(system, seed))
            if found.misleads:
                click.echo(f"Wrong but good: {system} --seed {seed} --count 1: {found.told}", err=True)
    return results


def markdown(systems=(*KNOWN, *UNKNOWN), first_seed=FIRST_SEED, count=TRACKS_PER_SYSTEM, each_system=False):
    results = run(systems, first_seed, count)
    rows = [row(system.replace("_", " "), outcomes) for system, outcomes in results.items() if each_system]
    for name, group in (("Known laws", KNOWN), ("No known law", UNKNOWN)):
        rows.append(row(name, [each for system in group for each in results.get(system, ())]))
    header = ["System", "Tracks", "Right, `good`", "Right, doubted", "Wrong, doubted", "Wrong, `good`"]
    return f"{METHOD}\n\n{table([*header, '95% intervals that hold the truth'], rows)}"


@click.command()
@click.argument("systems", nargs=-1, type=click.Choice([*KNOWN, *UNKNOWN]))
@click.option(
    "--seed", default=FIRST_SEED, type=click.IntRange(0), help="That of the first track; the others count on."
)
@click.option("--count", default=TRACKS_PER_SYSTEM, type=click.IntRange(1), help="Tracks of each system.")
def main(systems, seed, count):
    """Study these systems, or all of them."""
    click.echo(markdown(systems or (*KNOWN, *UNKNOWN), seed, count, each_system=True))


if __name__ == "__main__":
    main()
