"""Small games, each a plain loop that shares no code with trackfit, and their fits."""

from functools import cache

import numpy as np

import trackfit

TICK = 1 / 60


def tracks_of(*paths, noise=0.05, **more):
    random = np.random.default_rng(0)
    objects = (
        trackfit.Track(
            f"body{n}",
            np.arange(len(z)) * TICK,
            np.column_stack([np.real(z), np.imag(z)]) + random.normal(0, noise, (len(z), 2)),
        )
        for n, z in enumerate(paths)
    )
    return trackfit.Tracks(tuple(objects), "px", **more)


def flown(acceleration, z, v, ticks, substeps=1):
    path, h = [z], TICK / substeps
    for tick in range(ticks * substeps):
        v += acceleration(tick * h, z, v) * h
        z += v * h
        path += [z] * (tick % substeps == substeps - 1)
    return np.array(path)


def platformer(gravity=1500, jump=520, push=700):
    """Runs right, jumps twice on the flat, stops, runs back and jumps once more."""
    z, v, path = 0j, 0j, []
    for tick in range(560):
        key = (30 <= tick < 230) - (310 <= tick < 500)
        vx = v.real + key * push * TICK if key else np.sign(v.real) * max(abs(v.real) - 500 * TICK, 0)
        vy = jump if tick in (70, 160, 380) and z.imag == 0 else v.imag
        v = complex(np.clip(vx, -220, 220), vy - gravity * TICK)
        z += v * TICK
        if z.imag <= 0:
            z, v = complex(z.real, 0), complex(v.real, 0)
        path.append(z)
    return np.array(path)


def pendulum(length=250, gravity=900, drag=0.15):
    angle = flown(lambda t, a, w: -gravity / length * np.sin(a) - drag * w, 1.0, 0.0, 600, substeps=50)
    return 300 + 400j - 1j * length * np.exp(1j * angle)


def bob(stiffness=20):
    return flown(lambda t, z, v: -stiffness * (z - 200 - 300j) - 0.3 * v, 200 + 400j, 0j, 400)


def wrapping(drag=0.2):
    z = flown(lambda t, z, v: -drag * v, 100 + 200j, 520 + 30j, 400)
    return z.real % 640 + 1j * z.imag


def attempts(gravity=600):
    """Three shots from one place, each after a rest."""
    shots = (flown(lambda t, z, v: -1j * gravity, 50 + 50j, v, 80) for v in (300 + 400j, 380 + 330j, 250 + 450j))
    return np.concatenate([part for shot in shots for part in (np.full(30, 50 + 50j), shot)])


def ramp():
    """Slides down a slope with friction, and flies off its end."""
    line = np.exp(-0.5j)
    sliding = 800 * (np.sin(0.5) - 0.2 * np.cos(0.5)) * line
    return flown(lambda t, z, v: sliding if z.real < 300 else -800j, 0 + 400j, 20 * line, 140, substeps=50)


def binary(strength=3e6):
    """The second is twice as heavy as the first."""
    apart = flown(lambda t, r, v: -1.5 * strength * r / abs(r) ** 3, 200 + 0j, 120j, 500)
    return 400 + 300j + apart * 2 / 3, 400 + 300j - apart / 3


def driven(k=9):
    return flown(lambda t, z, v: -k * z.real - 150j, 100 + 500j, 50 + 200j, 200)


GAMES = {
    "platformer": (platformer, None),
    "pendulum": (pendulum, "gravity+rope+linear_drag"),
    "bob": (bob, "spring+linear_drag"),
    "wrapping": (wrapping, "linear_drag(axis=both)"),
    "attempts": (attempts, "gravity"),
    "ramp": (ramp, None),
    "binary": (binary, "attraction"),
    "driven": (driven, "formula(ax=-k*x, ay=-g)"),
}


def played(name, **changes):
    """The path of each body."""
    return np.atleast_2d(GAMES[name][0](**changes))


@cache
def fitted(name):
    return trackfit.fit(tracks_of(*played(name)), GAMES[name][1])


def stray(t, path, truth):
    """How far nearly all of a path lies from the truth at most, as a share of its size. A leap may be a tick out."""
    ticks = np.arange(len(truth)) * TICK
    shared = (ticks >= t[0]) & (ticks <= t[-1])
    assert shared.mean() > 0.8
    return np.quantile(abs(np.interp(ticks, t, path) - truth)[shared], 0.98) / abs(truth - truth[0]).max()
