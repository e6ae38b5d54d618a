"""Guesses at engines and brakes: which way they push, how hard, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.fitting.guesses import acting
from trackfit.fitting.noise import with_noise
from trackfit.fitting.solver import Fit
from trackfit.fitting.stepping import has_loose_switches
from trackfit.fitting.stillness import Mask
from trackfit.physics.forces import DOWN, TURN_LEAD, Aim, Force, Gravity, LinearDrag, Thrust, unit_vector
from trackfit.physics.kinematics import Vectors, dot, smooth
from trackfit.physics.law import Action, Law, crossings
from trackfit.tracks.record import Floats

_MOST_ENGINES = 4


def _blur(flight: Flight) -> Floats:
    """The error of the smoothed acceleration at each sample."""
    return flight.motion.acceleration_gain * np.hypot(flight.noise, flight.jitter * abs(flight.motion.velocity))


def _is_sharp(blur: Floats) -> Mask:
    return blur < 2 * np.median(blur)


def _has_fitted_burns(action: Action) -> bool:
    return action.force.switched and has_loose_switches(action)


def switched(force: Force, push: Floats, flight: Flight, **others: float) -> Action | None:
    """The force, on wherever this measured push is nearer its full size than nothing."""
    blur = _blur(flight)
    clear = (push > 3.5 * blur) & _is_sharp(blur)
    if clear.sum() < 3:
        return None
    size = float(np.median(push[clear & (push >= 0.6 * np.quantile(push[clear], 0.9))]))
    action = acting(force, {"accel": size, **others}, held=list(others))
    if force.on is not None:
        return action
    if np.median(blur) < 0.15 * size:
        push = np.where(blur < 0.3 * size, push, 0)
    return replace(action, switches=crossings(flight.t, push - size / 2))


def _aimed(flight: Flight, aim: Aim) -> Vectors | float:
    if aim == "heading" and flight.heading is not None:
        return flight.heading
    return unit_vector(flight.motion.velocity) if aim == "velocity" else 1.0


def engine(force: Force, excess: Vectors, flight: Flight, aim: Aim) -> Action | None:
    """The strongest steady push in this acceleration."""
    turned = excess * np.conj(_aimed(flight, aim))
    weight = np.minimum(abs(turned), np.quantile(abs(turned), 0.9)) ** 2 * _is_sharp(_blur(flight))
    directions = np.exp(2j * np.pi * np.arange(24) / 24)
    near = dot(unit_vector(turned), directions[:, None]) > 0.93
    direction = float(np.angle(np.sum((turned * weight)[near[np.argmax(near @ weight)]])))
    square = round(direction / (np.pi / 2)) * (np.pi / 2)
    is_square = aim != "heading" and abs(direction - square) < 0.3
    direction = force.fixed.get("direction", square if is_square else direction)
    action = switched(force, dot(turned, np.exp(1j * direction)), flight, direction=direction)
    if action is None or is_square or "direction" in force.fixed:
        return action and replace(action, aim=aim)
    action = replace(action, aim=aim, held=action.held - {"direction"})
    return (
        action.with_values(turn_lead=TURN_LEAD.guess) if aim == "heading" and np.ndim(_aimed(flight, aim)) else action
    )


def _push_of(action: Action, flight: Flight) -> Vectors:
    """As blurred as the measured acceleration is."""
    width = flight.motion.reach * flight.step * 0.7
    share = action.on_share(flight.t - width, flight.t + width)
    return action.size * share * np.exp(1j * action.values["direction"]) * _aimed(flight, action.aim)


def landers(flight: Flight, gravity: Force | None, thrusts: Sequence[Force] | None) -> Iterator[Law]:
    """Engines on top of gravity or of nothing. With no thrusts given, as many as show."""
    acceleration = flight.motion.acceleration
    sinking = -acceleration.imag[_is_sharp(_blur(flight))]
    if not len(sinking):
        return
    coasting = float(np.median(sinking[sinking >= np.quantile(sinking, 0.9) - 4 * np.median(_blur(flight))]))
    falling = Law((acting(gravity or Gravity(), {"accel": coasting, "direction": DOWN}, held=["direction"]),))
    bases = [falling] if gravity else [Law()] if thrusts or coasting <= 0 else [falling, Law()]
    aims: list[Aim] = ["heading", "fixed"] if flight.turn > 0.05 else ["fixed"]
    for base in bases:
        for aim in aims:
            law, excess = base, acceleration + 1j * coasting * len(base.actions)
            for force in thrusts or [Thrust() for _ in range(_MOST_ENGINES)]:
                first = len(law.actions) == len(base.actions)
                action = engine(force, excess, flight, force.aim or (aim if first else "fixed"))
                if action is None:
                    break
                law, excess = law + action, excess - _push_of(action, flight)
                if not thrusts or force is thrusts[-1]:
                    yield law


def faces_its_path(flight: Flight) -> bool:
    """False if the body is seen to point one way and travel another."""
    if flight.heading is None:
        return True
    velocity = flight.motion.velocity
    travel, unturned = np.sum(abs(velocity)), abs(np.sum(velocity))
    return bool(abs(np.sum(velocity * np.conj(flight.heading))) > max(0.95 * travel, unturned - 0.001 * travel))


def coasts_on_slopes(flight: Flight) -> bool:
    """Whether its speed changes with its direction, as on a ramp, a rope or a wing, rather than at will."""
    tangent = unit_vector(flight.motion.velocity)
    gain = dot(flight.motion.acceleration, tangent)
    design = np.column_stack([tangent.real, tangent.imag, np.ones(len(gain))])
    left = gain - design @ np.linalg.lstsq(design, gain, rcond=1e-3)[0]
    return bool(np.var(left) < 0.4 * np.var(gain))


def unrolled(flight: Flight) -> Flight:
    """The distance along the path in place of the position, so that steering drops out."""
    tangent = unit_vector(smooth(flight.t, flight.z, flight.piece, 4).velocity)
    steps = np.diff(flight.z)
    # Noise across the path would add to a plain length wherever the body is slow.
    lengths = np.where(abs(steps) > 30 * flight.noise, abs(steps), dot(steps, unit_vector(tangent[1:] + tangent[:-1])))
    distance = np.concatenate([[0.0], np.cumsum(lengths)]).astype(complex)
    return with_noise(replace(flight, z=distance, curve=flight.z, axis=1 + 0j, heading=None))


def driving(flight: Flight, thrust: Force | None, brake: Force | None, drag: Force | None) -> Law:
    """On an unrolled flight. The drag is the one that leaves the rest of the acceleration most nearly level."""
    speed, acceleration = flight.motion.velocity.real, flight.motion.acceleration.real
    apart = min(2 * flight.motion.reach + 1, len(flight) // 3)
    gained, faster = acceleration[apart:] - acceleration[:-apart], speed[apart:] - speed[:-apart]
    rates = np.linspace(0, 3, 90)[:, None] * np.ptp(acceleration) / (np.ptp(speed) + 1e-300)
    some = slice(None, None, 1 + len(gained) // 500)
    rate = float(
        rates[np.argmin(np.sqrt(abs(gained[some] + rates * faster[some]) + np.median(_blur(flight))).sum(axis=1)), 0]
    )
    push = acceleration + rate * speed
    slowing = acting(drag, {"rate": rate}) if isinstance(drag, LinearDrag) and rate else None
    actions = [
        thrust and switched(thrust, push, flight, direction=0.0),
        brake and switched(brake, -push, flight),
        slowing,
    ]
    return Law(tuple(action for action in actions if action))


def with_more_pulses(fit: Fit, unseen: Action | None = None) -> Law | None:
    """Brief burns and pauses where the misses most call for them, or the first ones of an `unseen` control."""
    flight, law = fit.flight, fit.law + unseen if unseen else fit.law
    width, most = (3.0, 4) if unseen else (0.2, 2)
    # The multipliers say how much a push on each link would lower chi-squared.
    wish = fit.system().solution[0].view(complex)[:-1, 3]
    start, step = flight.grid.t[:-1], flight.grid.step
    for place, action in enumerate(law):
        if not _has_fitted_burns(action) or (unseen and action is not unseen):
            continue
        alone = Law((action,)).acceleration(
            [1.0], 1.0 if flight.heading is None else flight.grid.spread(flight.heading)
        )
        gain = -dot(wish, unit_vector(alone(flight.grid.t, fit.z, fit.v))[:-1])
        times = np.asarray(action.switches)
        before, after = np.searchsorted(times, start - step), np.searchsorted(times, start + 2 * step)
        gain = np.where(before % 2, -gain, gain) * (before == after)
        peaks = 1 + np.flatnonzero(
            (gain[1:-1] > gain[:-2]) & (gain[1:-1] >= gain[2:]) & (gain[1:-1] > 0.4 * gain.max())
        )
        chosen = peaks[np.argsort(-gain[peaks])][: most + len(start) // 300]
        pulses = start[chosen] + step * (0.5 + np.array([[-width], [width]]))
        law = law.replacing(place, replace(action, switches=np.sort(np.append(times, pulses))))
    return None if law is fit.law else law


def without_brief_spans(fit: Fit) -> Iterator[Law]:
    """Noise passes for brief burns and pauses, and for pairs of them that cancel: drop the briefest, or all."""
    flight, law = fit.flight, fit.law
    engines = [action for action in law if _has_fitted_burns(action)]
    spans = [span for action in engines for span in np.diff(np.asarray(action.switches).clip(*flight.t[[0, -1]]))]
    if brief := [span for span in spans if span < 8 * flight.step]:
        for least in sorted({min(brief), min(max(brief), 4 * flight.step), max(brief)}):
            yield without_slivers(law, flight, 1.001 * least)


def without_slivers(law: Law, flight: Flight, least: float) -> Law:
    """Without burns and pauses that last less than `least`."""
    for place, action in enumerate(law):
        if _has_fitted_burns(action):
            times = np.array(action.switches)
            times[times < flight.t[0] + least], times[times > flight.t[-1] - least] = -np.inf, np.inf
            kept: list[float] = []
            for time in times:
                if kept and (time == kept[-1] or time - kept[-1] < least):
                    kept.pop()
                else:
                    kept.append(time)
            if not np.array_equal(kept, np.asarray(action.switches)):
                law = law.replacing(place, replace(action, switches=np.array(kept)))
    return law
