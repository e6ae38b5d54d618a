"""Tracks from closed forms and plain loops, and ways to read a result."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from trackfit import Track, Tracks


def tracks_of(t, z, noise=0.0, seed=0, unit="m", others=()):
    """`z` is x + 1j * y, and so is each of the other objects' paths."""
    random, objects = np.random.default_rng(seed), []
    for index, path in enumerate([z, *others]):
        position = np.column_stack([np.real(path), np.imag(path)]) + random.normal(0, noise, (len(t), 2))
        objects.append(Track(f"other {index}" if index else "ball", np.asarray(t, float), position))
    return Tracks(tuple(objects), unit)


def integrated(acceleration, z, v, seconds, fps=30):
    """The times and the exact path under an acceleration of (t, z, v), by SciPy."""
    t = np.arange(round(seconds * fps)) / fps

    def rates(now, state):
        return [state[1], acceleration(now, *state)]

    return t, solve_ivp(rates, (0, seconds), [complex(z), complex(v)], "DOP853", t, rtol=1e-10, atol=1e-10).y[0]


def heights_of(t, y, noise=0.0, seed=0):
    tracks = tracks_of(t, 1j * np.asarray(y), noise, seed)
    tracks[0].position[:, 0] = np.nan
    return tracks


def throw(seconds=2.0, fps=30, gravity=9.81):
    t = np.arange(round(seconds * fps)) / fps
    return t, (6 + 11j) * t - 0.5j * gravity * t**2


def kinds(body):
    return sorted(term.kind for term in body.terms)


def constant(body, kind, name):
    assert kind in kinds(body), told(body)
    return next(term for term in body.terms if term.kind == kind).parameters[name]


def quantity(body, name):
    assert name in body.quantities, told(body)
    return body.quantities[name]


def told(body):
    return f"{body.law}, {body.verdict}. {' '.join(body.reasons)}"


def events(body, kind):
    return [event for event in body.events if event.kind == kind]


def assert_good(body, *expected):
    assert (body.verdict, kinds(body)) == ("good", sorted(expected)), told(body)


def assert_measures(number, truth, share):
    """The value is within this share of the truth, and its error bar neither lies nor says too little."""
    assert number.value == pytest.approx(truth, rel=share)
    assert abs(number.value - truth) <= 4 * number.error
    assert number.error < share * abs(truth)
