"""Motions that no law of trackfit's describes. Each takes a random generator and gives the position on every tick."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter

from tests.fitting.games import TICK, exact, stepped

_T = TICK * np.arange(240)


def _places(random, count):
    return random.uniform(0, 20, count) + 1j * random.uniform(0, 12, count)


def _eased(places, ease):
    leg, share = np.divmod(_T * (len(places) - 1) / (_T[-1] + TICK), 1)
    return places[leg.astype(int)] + np.diff(places)[leg.astype(int)] * ease(share)


def tween(random):
    eases = [
        lambda u: u * u * (3 - 2 * u),
        lambda u: 1 - (1 - u) ** 4,
        lambda u: 1 + 2.7 * (u - 1) ** 3 + 1.7 * (u - 1) ** 2,
    ]
    return _eased(_places(random, random.integers(3, 6)), eases[random.integers(3)])


def cursor(random):
    """Reaches of least jerk, with a hand's tremor."""
    tremor = lfilter([0.004], [1, -1.8, 0.82], random.normal(size=(len(_T), 2)) @ [1, 1j])
    return _eased(_places(random, 5), lambda u: u**3 * (10 - 15 * u + 6 * u * u)) + tremor


def spline(random):
    count = random.integers(5, 9)
    return CubicSpline(np.linspace(0, _T[-1], count), _places(random, count))(_T)


def sine_wave_enemy(random):
    return random.uniform(3, 6) * _T + 1j * random.uniform(1, 3) * np.sin(random.uniform(3, 6) * _T)


def figure_of_eight(random):
    phase = random.uniform(1.5, 2.5) * _T + random.uniform(0, 6)
    return random.uniform(6, 9) * np.sin(phase) + 1j * random.uniform(2, 5) * np.sin(2 * phase)


def spiral(random):
    return (1 + random.uniform(1, 2) * _T) * np.exp(1j * random.uniform(2, 4) * _T)


def homing(random):
    """A missile of steady speed turns towards a target that it is not shown with."""
    target, gain = spline(random), random.uniform(2, 4)

    def turn(tick, z, v):
        return v * np.exp(1j * gain * TICK * np.angle((target[tick] - z) / v))

    return stepped(turn, -5 + 0j, random.uniform(7, 10) * 1j, len(_T) * TICK)


def steering(random):
    """It seeks one waypoint after another with a bounded force, and slows on arriving."""
    places, most = _places(random, 4), random.uniform(12, 20)

    def seek(tick, z, v):
        wanted = 2 * (places[tick // 60] - z)
        push = 4 * (wanted * min(1, 8 / abs(wanted)) - v)
        return v + push * min(1, most / abs(push)) * TICK

    return stepped(seek, 0j, 0j, len(_T) * TICK)


def double_pendulum(random):
    def rates(_, state):
        (a, b, spin_a, spin_b), apart = state, state[0] - state[1]
        masses = [[2, np.cos(apart)], [np.cos(apart), 1]]
        torques = [-(spin_b**2) * np.sin(apart) - 10 * np.sin(a), spin_a**2 * np.sin(apart) - 5 * np.sin(b)]
        return [spin_a, spin_b, *np.linalg.solve(masses, torques)]

    angles = solve_ivp(rates, (0, _T[-1]), [*random.uniform(1.2, 2.4, 2), 0, 0], t_eval=_T, rtol=1e-8).y[:2]
    return -2j * np.exp(1j * angles).sum(axis=0)


def gusts(random):
    size, rate = random.uniform(3, 6), random.uniform(2.5, 5)
    return exact(lambda t, z, v: size * np.sin(rate * t) - 9.81j, 0, 5 + 19j, len(_T) * TICK)


def rocket(random):
    """Its push grows as its fuel burns."""
    push, burn = random.uniform(7, 9) * np.exp(1j * random.uniform(0.9, 1.3)), random.uniform(0.15, 0.2)
    return exact(lambda t, z, v: push / (1 - burn * t) - 9.81j, 0, -6 + 8j, len(_T) * TICK)


def driven_spring(random):
    stiffness, rate = random.uniform(8, 14), random.uniform(5, 7)
    return exact(lambda t, z, v: -stiffness * z - 0.3 * v + 20j * np.sin(rate * t), 2j, 0, len(_T) * TICK)


LAWLESS = {
    motion.__name__: motion
    for motion in (
        tween,
        cursor,
        spline,
        sine_wave_enemy,
        figure_of_eight,
        spiral,
        homing,
        steering,
        double_pendulum,
        gusts,
        rocket,
        driven_spring,
    )
}
