"""Tracks from closed forms and plain loops, and ways to read a result."""

import numpy as np
import pytest

from trackfit import Track, Tracks


def tracks_of(t, z, noise=0.0, seed=0, unit="m"):
    """`z` is x + 1j * y."""
    position = np.column_stack([np.real(z), np.imag(z)]) + np.random.default_rng(seed).normal(0, noise, (len(t), 2))
    return Tracks((Track("ball", np.asarray(t, float), position),), unit)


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
    return next(term for term in body.terms if term.kind == kind).parameters[name]


def events(body, kind):
    return [event for event in body.events if event.kind == kind]


def assert_measures(number, truth, share):
    """The value is within this share of the truth, and its error bar neither lies nor says too little."""
    assert number.value == pytest.approx(truth, rel=share)
    assert abs(number.value - truth) <= 4 * number.error
    assert number.error < share * abs(truth)
