"""Find the law of one flight: the simple families first, and the others only while something is left to explain."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting import guesses, moves
from trackfit.fitting.contest import ROUGH_ENOUGH, Contest
from trackfit.fitting.engines import coasts_on_slopes, driving, faces_its_path, landers, unrolled, with_more_pulses
from trackfit.fitting.evidence import at_noise, explains, room, scatter, usual_miss
from trackfit.fitting.flight import Flight
from trackfit.physics.forces import Brake, Central, Force, Gravity, LinearDrag, Model, Thrust
from trackfit.physics.integrators import Integrator
from trackfit.physics.law import Law

_MOST_PLANETS = 4
_ROOM_FOR_PLANETS = 3.0
_ROOM_FOR_ENGINES = 4.0
_PLAINLY_STEERS = 1.0
"""In radians. A body that turns so far, and faces its path all along, is no lander."""
_ROUGHNESSES = (0.05, 0.12, 0.25)


def search(flight: Flight, model: Model | None, integrator: Integrator | None, engines: bool = True) -> Contest:
    contest = Contest(flight, integrator, named=model is not None)
    _try_each(contest, _guesses(contest) if model is None else _readings(flight, model))
    if not (engines and _has_room(contest, _ROOM_FOR_ENGINES if model is None else 1)):
        return _polished(contest)
    car = _as_car(flight, model, integrator)
    if car and car.best and at_noise(car.best) and flight.turn > _PLAINLY_STEERS and _better(contest, car) is car:
        return car
    if model is None:
        _try_engines(contest)
    _allow_a_rough_engine(_polished(contest))
    return _better(contest, car)


def _try_each(contest: Contest, laws: Iterable[Law]) -> None:
    for law in laws:
        fit, best = contest.seed(law), contest.best
        if fit and (best is None or len(fit.keys) < 3 or fit.chi2 < (4 if at_noise(best) else 400) * best.chi2):
            contest.climb(fit)
        if contest.named and (best := contest.best) and at_noise(best):
            break


def _try_engines(contest: Contest) -> None:
    """One engine, then two, and so on. Only the likeliest guesses of each count are worth improving."""
    plain = contest.best
    laws = list(landers(contest.flight, None, None))
    for count in sorted({law.engine_count for law in laws}):
        if not _has_room(contest, _ROOM_FOR_ENGINES):
            break
        fits = [fit for law in laws if law.engine_count == count and (fit := contest.seed(law))]
        least = min((fit.chi2 for fit in fits), default=0.0)
        for fit in sorted(fits, key=lambda fit: fit.chi2)[:2]:
            if fit.chi2 < min(3 * least, plain.chi2 if plain else math.inf):
                contest.climb(fit)


def _polished(contest: Contest) -> Contest:
    if best := contest.best:
        contest.climb(best)
    return contest


def _has_room(contest: Contest, needed: float = 1) -> bool:
    """Whether a law that must cut the misfit by this factor could win."""
    return len(contest.flight) >= 20 and not ((best := contest.best) and room(best) <= needed)


def _guesses(contest: Contest) -> Iterator[Law]:
    flight = contest.flight
    yield Law()
    yield Law((guesses.downward(flight) if flight.axis != 1 else guesses.plain(Gravity(), flight),))
    if flight.axis is None:
        yield Law((guesses.plain(Gravity(), flight),))
    if len(flight) >= 6:
        yield from (law for i, law in enumerate(_planetary(flight, [Central()])) if not i or _has_room(contest))
        contest.retry_central()
    for count in range(2, min(_MOST_PLANETS, len(flight) // 20) + 1 if flight.axis is None else 0):
        best = contest.best
        follows = count == 2 or (best and len(best.law.fields) == count - 1 and not explains(best))
        if follows and _has_room(contest, _ROOM_FOR_PLANETS):
            for law in _planetary(flight, [Central() for _ in range(count)], most_left=0.3):
                if _has_room(contest, _ROOM_FOR_PLANETS):
                    # Without a resistance to take up the lost energy, the fit would drag a planet away to do it.
                    yield law + moves.resistance(LinearDrag(), law.fields)


def _planetary(flight: Flight, forces: Sequence[Force], most_left: float = math.inf) -> Iterator[Law]:
    """With edges to the fields or without, or both where rough accelerations cannot tell; the likelier first."""
    rough = guesses.sketch(flight)
    found = [guesses.planets(rough, forces, edges) for edges in (False, True)[: 1 + (len(flight) >= 12)]]
    found[1:] = [(planets, 1.25 * left) for planets, left in found[1:]]
    least = min(left for _, left in found)
    for planets, left in sorted(found, key=lambda entry: entry[1]):
        if left < 3 * least + 0.002 and left <= most_left:
            actions = [guesses.central(force, planet, flight) for force, planet in zip(forces, planets, strict=True)]
            # Free exponents let overlapping fields stand in for each other.
            yield Law(
                tuple(a.holding(exponent=a.values["exponent"]) for a in actions) if len(forces) > 1 else tuple(actions)
            )


def _readings(flight: Flight, model: Model) -> Iterator[Law]:
    """First guesses for the user's own terms, the likeliest first."""
    centrals = [force for force in model.forces if isinstance(force, Central)]
    thrusts = [force for force in model.forces if isinstance(force, Thrust)]
    gravity = next((force for force in model.forces if isinstance(force, Gravity)), None)
    cores = _planetary(flight, centrals) if centrals else landers(flight, gravity, thrusts) if thrusts else []
    for core in list(cores) or [Law()]:
        yield _completed(core, flight, model)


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
    fit = contest.winner(f for f in contest.fits if contest.named or f.law.engine_count == 1)
    if fit is None or explains(fit) or not fit.law.engine_count:
        return
    for roughness in _ROUGHNESSES:
        rough = contest.vary(fit, Law(tuple(replace(a, roughness=roughness * a.force.switched) for a in fit.law)))
        if rough and scatter(rough) < ROUGH_ENOUGH:
            contest.climb(rough)
            return


def _as_car(flight: Flight, model: Model | None, integrator: Integrator | None) -> Contest | None:
    """A body that drives along its path, wherever it steers."""
    forces = [Thrust(), Brake(), LinearDrag()] if model is None else model.forces
    if len(flight) < 20 or flight.axis == 1j or not all(force.resists or force.switched for force in forces):
        return None
    if not faces_its_path(flight) or (model is None and coasts_on_slopes(flight)):
        return None
    thrust, brake, drag = (
        next((f for f in forces if isinstance(f, kind)), None) for kind in (Thrust, Brake, LinearDrag)
    )
    line = unrolled(flight)
    contest = Contest(line, integrator, named=model is not None)
    law = driving(line, thrust, brake, drag)
    if law.engine_count and (fit := contest.seed(_completed(law, line, model or Model()))):
        fit = contest.climb(fit)
        # A light touch of the brake is lost in rough accelerations, but shows in the misses.
        if brake and fit.law.engine_count == 1 and not any(action.force is brake for action in fit.law):
            unseen = replace(guesses.acting(brake, {"accel": fit.law[0].size / 2}), switches=np.zeros(0))
            if (braking := with_more_pulses(fit, unseen)) and (other := contest.vary(fit, braking)):
                contest.climb(other)
    return contest


def _better(contest: Contest, car: Contest | None) -> Contest:
    """Steering can mimic any force across the path, so a car wins only where it explains what nothing else does."""
    if car is None or not car.best or not car.best.law.engine_count:
        return contest
    if contest.best is None:
        return car
    gain = usual_miss(contest.best) / usual_miss(car.best)
    if car.named:
        return car if gain > 1.5 else contest
    flight = car.flight
    leeway = 3 if contest.flight.turn > _PLAINLY_STEERS else 1
    exact = scatter(car.best) < 3 * leeway or usual_miss(car.best) < 0.12 * leeway * flight.pixel
    plain = explains(contest.best) and not contest.best.law.engine_count
    simpler = contest.best.switch_count >= car.best.switch_count and gain > 0.7
    sparing = 12 * car.best.switch_count < len(flight)
    return car if exact and sparing and not plain and (gain > 4 or simpler) else contest
