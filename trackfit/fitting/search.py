"""Find the law of one flight: the simple families first, and the others only while something is left to explain."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from trackfit.fitting import engines, guesses, moves
from trackfit.fitting.contest import Contest
from trackfit.fitting.evidence import at_noise, explains, scatter
from trackfit.fitting.flight import Flight
from trackfit.fitting.solver import Fit
from trackfit.physics.forces import Brake, Central, Force, Gravity, LinearDrag, Model, Thrust
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Law

_MOST_PLANETS = 4
_ROUGHNESSES = (0.05, 0.12, 0.25)


def search(flight: Flight, model: Model | None, integrator: Integrator | None) -> Contest:
    contest = Contest(flight, integrator, named=model is not None)
    for family in _families(flight) if model is None else _readings(flight, model):
        seeded = [contest.seed(law) for law in family]
        leader = contest.winner(seeded) or contest.winner(_rescued(contest, seeded))
        if leader and (contest.best is None or leader.chi2 < 400 * contest.best.chi2 or len(leader.keys) < 3):
            contest.climb(leader)
        if contest.best and at_noise(contest.best) and (model is not None or any(a.is_central for law in family for a in law)):
            break
    if contest.best is None or at_noise(contest.climb(contest.best)):
        return contest
    contest = _better(contest, _as_car(flight, model, integrator))
    if contest.flight is flight:
        _allow_a_rough_engine(contest)
    return contest


def _rescued(contest: Contest, fits: list[Fit | None]) -> Iterator[Fit | None]:
    """A guess that fails by itself may be sound with a resistance."""
    for fit in fits:
        if fit and not contest.named:
            yield from (contest.vary(fit, law) for law in moves.of_terms(fit))


def _families(flight: Flight) -> Iterator[list[Law]]:
    yield [Law()]
    yield [Law((guesses.downward(flight) if flight.axis != 1 else guesses.plain(Gravity(), flight),))]
    if flight.axis is None:
        yield [Law((guesses.plain(Gravity(), flight),))]
    if len(flight) < 6:
        return
    yield list(_planetary(flight, [Central()]))
    if len(flight) < 20:
        return
    yield list(engines.landers(flight, None, None))
    for count in range(2, min(_MOST_PLANETS, len(flight) // 20) + 1 if flight.axis is None else 0):
        laws = list(_planetary(flight, [Central() for _ in range(count)]))
        yield laws
        if not laws:
            return


def _planetary(flight: Flight, forces: list[Force]) -> Iterator[Law]:
    """With edges where they show; and, if any does, also without."""
    rough = guesses.sketch(flight)
    for edges in (True, False):
        found = guesses.planets(rough, forces, edges)
        left = rough.a - sum(planet.pull(rough.z) for planet in found)
        if len(forces) == 1 or rough.weight @ abs(left) ** 2 < 0.25 * rough.weight @ abs(rough.a) ** 2:
            actions = [guesses.central(force, planet, flight) for force, planet in zip(forces, found, strict=True)]
            # Free exponents let overlapping fields stand in for each other.
            yield Law(tuple(a.holding(exponent=a.values["exponent"]) for a in actions) if len(forces) > 1 else tuple(actions))
        if not any(planet.radius < float("inf") for planet in found):
            return


def _readings(flight: Flight, model: Model) -> Iterator[list[Law]]:
    """First guesses for the user's own terms, the likeliest first."""
    centrals = [force for force in model.forces if isinstance(force, Central)]
    thrusts = [force for force in model.forces if isinstance(force, Thrust)]
    gravity = next((force for force in model.forces if isinstance(force, Gravity)), None)
    found = False
    for core in _planetary(flight, list(centrals)) if centrals else engines.landers(flight, gravity, thrusts) if thrusts else ():
        found = True
        yield [_completed(core, flight, model)]
    if not found:
        planets = guesses.planets(guesses.sketch(flight), centrals, edges=False)
        core = Law(tuple(guesses.central(force, planet, flight) for force, planet in zip(centrals, planets, strict=True)))
        yield [_completed(core, flight, model)]


def _completed(law: Law, flight: Flight, model: Model) -> Law:
    """The law with those of the user's terms that it lacks."""
    fields = law.fields
    for force in model.forces:
        if not any(action.force is force for action in law):
            inside = fields if force.inside or (force.inside is None and force.resists) else ()
            law += replace(guesses.plain(force, flight), inside=inside)
    return law


def _allow_a_rough_engine(contest: Contest) -> None:
    """Where a steady engine leaves too much, let its push vary from tick to tick, as little as will do."""
    fit = contest.winner(f for f in contest.fits if contest.named or sum(a.force.switched for a in f.law) == 1)
    if fit is None or explains(fit) or not any(action.force.switched for action in fit.law):
        return
    for roughness in _ROUGHNESSES:
        rough = contest.vary(fit, Law(tuple(replace(a, roughness=roughness * a.force.switched) for a in fit.law)))
        if rough and scatter(rough) < 2:
            contest.climb(rough)
            return


def _as_car(flight: Flight, model: Model | None, integrator: Integrator | None) -> Contest | None:
    """A body that drives along its path, wherever it steers."""
    forces = [Thrust(), Brake(), LinearDrag()] if model is None else model.forces
    if len(flight) < 20 or flight.axis == 1j or not all(force.resists or force.switched for force in forces):
        return None
    if not engines.faces_its_path(flight):
        return None
    thrust, brake, drag = (next((f for f in forces if isinstance(f, kind)), None) for kind in (Thrust, Brake, LinearDrag))
    line = engines.unrolled(flight)
    contest = Contest(line, integrator, named=model is not None)
    law = engines.car(line, thrust, brake, drag)
    if any(action.force.switched for action in law) and (fit := contest.seed(_completed(law, line, model or Model()))):
        contest.climb(fit)
    return contest


def _better(contest: Contest, car: Contest | None) -> Contest:
    """Steering can mimic any force across the path, so a car wins only where it explains what nothing else does."""
    if car is None or car.best is None or not any(action.force.switched for action in car.best.law):
        return contest
    if car.named and contest.best and scatter(car.best) < scatter(contest.best) / 2:
        return car
    plain = contest.best and explains(contest.best) and contest.best.switch_count <= car.best.switch_count
    sparing = 12 * car.best.switch_count < len(car.flight)
    return car if explains(car.best) and sparing and not plain else contest
