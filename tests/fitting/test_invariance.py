"""A result does not depend on the units, the origin, a mirror, or the time at which the clock starts."""

from functools import cache

import numpy as np
import pytest

import trackfit
from tests.fitting import games
from tests.fitting.paths import kinds, told, tracks_of

# For each game, a quantity that a mirror leaves alone, and the powers of length and of time in its unit.
WATCHED = {
    "shuttlecock": ("terminal_speed", 1, -1),
    "flapper": ("max_fall_speed", 1, -1),
    "pendulum": ("rope.length", 1, 0),
    "bobbing_weight": ("spring.stiffness", 0, -2),
    "ramp": ("surface.friction_coefficient", 0, 0),
}


@cache
def fitted(name, length=1.0, time=1.0, origin=0j, mirror=1, start=0.0):
    (track,) = games.GAMES[name](np.random.default_rng(1)).tracks(every=3)
    return trackfit.fit(
        tracks_of(start + time * track.t, length * (track.position @ [mirror, 1j] + origin), unit=None)
    )[0]


def drawn(change, random):
    return {
        "units": {"length": 10 ** random.uniform(-6, 9), "time": 10 ** random.uniform(-1, 1)},
        "origin and start": {"origin": complex(*random.normal(0, 1000, 2)), "start": random.uniform(-100, 10_000)},
        "mirror": {"mirror": -1},
    }[change]


@pytest.mark.parametrize("change", ["units", "origin and start", "mirror"])
@pytest.mark.parametrize("name", WATCHED)
def test_the_law_its_events_and_its_constants_stay(name, change):
    how, (watched, length, time) = drawn(change, np.random.default_rng(list(name.encode()))), WATCHED[name]
    plain, changed = fitted(name), fitted(name, **how)
    assert (kinds(changed), changed.verdict) == (kinds(plain), plain.verdict), f"{told(changed)} {how}"
    assert [event.kind for event in changed.events] == [event.kind for event in plain.events]
    factor = how.get("length", 1) ** length * how.get("time", 1) ** time
    before, after = (games.reported(body)[watched] for body in (plain, changed))
    assert after.value / factor == pytest.approx(before.value, abs=before.error)
    # The bars also reach the reading with a hidden tick of 60 a second, which other units of time rule out.
    assert after.error / factor == pytest.approx(before.error, rel=0.9 if "time" in how else 0.3)
