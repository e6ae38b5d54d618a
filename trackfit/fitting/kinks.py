"""Sudden changes of velocity, and lone bad points, found without any law."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trackfit.fitting.flight import LONGEST_GAP, Flight
from trackfit.fitting.noise import roughness
from trackfit.fitting.stillness import Mask, mask_of, runs
from trackfit.physics.forces import unit_vector
from trackfit.physics.kinematics import Indices, Vectors, dot, own_bounds
from trackfit.tracks.record import Floats

_LONGEST_CONTACT = 0.07
"""In seconds. A longer push is a force."""


def spikes(flight: Flight, trust_clock: bool) -> Mask:
    """Samples far off a path that is smooth without them."""
    count = len(flight)
    found = np.zeros(count, bool)
    if count < 9:
        return found
    centre = np.arange(3, count - 3)
    rough = roughness(flight.t, flight.z, centre + np.arange(-2, 3)[:, None])
    step = (flight.z[centre + 1] - flight.z[centre - 1]) / 2
    blur = np.hypot(flight.noise, flight.jitter * abs(step) / flight.step)
    across = abs((rough * np.conj(unit_vector(step))).imag)
    allowed = 5 * blur if trust_clock else 5 * blur + 2 * abs(step)
    odd = (across > 5 * flight.noise + 0.3 * abs(rough) * (not trust_clock)) | (abs(rough) > allowed)
    centre, rough, blur = centre[odd], rough[odd], blur[odd]
    without = [
        abs(roughness(flight.t, flight.z, centre + np.array(others)[:, None]))
        for others in ((-3, -2, -1, 1, 2), (-2, -1, 1, 2, 3))
    ]
    found[centre[np.maximum(*without) < np.minimum(0.35 * abs(rough), 0.03 * abs(rough) + 3 * blur)]] = True
    return found


def split_at_kinks(flight: Flight, trust_clock: bool) -> Flight:
    """Start a new piece at each kink. Until the clock is known, only a change of direction counts."""
    flight = flight.cut(1 + np.flatnonzero(np.diff(flight.t) > LONGEST_GAP * (flight.tick or flight.step)))
    reach = 1
    while len(flight) >= 6 * reach and (reach <= 2 or reach * flight.step <= _LONGEST_CONTACT):
        gaps = _kinks(flight, reach, trust_clock)
        if len(gaps):
            touching = _in_contact(flight, gaps, reach) if trust_clock else np.zeros(len(flight), bool)
            flight = flight.cut(gaps + 1).take(~touching)
        reach *= 2
    return flight


def _jumps(flight: Flight, reach: int, trust_clock: bool) -> tuple[Vectors, Floats]:
    """For the gap after each sample: the acceleration between the chords on either side, and its error."""
    t, z = flight.t, flight.z
    first, last = own_bounds(flight.piece)
    gap = np.arange(len(t) - 1)
    early, late = np.maximum(gap - reach, first[:-1]), np.minimum(gap + 1 + reach, last[:-1])
    usable = (early < gap) & (late > gap + 1)
    spans = np.where(usable, [t[gap] - t[early], t[late] - t[gap + 1]], np.nan)
    with np.errstate(invalid="ignore"):
        before, after = (z[gap] - z[early]) / spans[0], (z[late] - z[gap + 1]) / spans[1]
        slower = np.minimum(abs(before), abs(after))
        jump = after - before if trust_clock else slower * (unit_vector(after) - unit_vector(before))
        blur = np.hypot(flight.noise, flight.jitter * np.maximum(abs(before), abs(after)))
        if not trust_clock:
            # Under a heavy jitter, kinks swell the measured noise and would hide behind it.
            blur = min(flight.noise, max(flight.pixel, 0.2 * flight.noise)) if flight.jitter else flight.noise
        between = np.diff(t) + spans.mean(axis=0)
        return jump / between, blur * np.sqrt(2 * np.sum(spans**-2.0, axis=0)) / between


def _kinks(flight: Flight, reach: int, trust_clock: bool) -> Indices:
    """Gaps at which the acceleration stands out from that on both sides."""
    jump, error = _jumps(flight, reach, trust_clock)
    count, far = len(jump), 2 * reach + 1
    padded = np.pad(jump, far, constant_values=np.nan)
    excess, level, sides = np.full(count, np.nan), np.zeros(count), []
    for side in (-1, 1):
        near, beyond = (padded[far + side * offset :][:count] for offset in (reach + 1, far))
        excess = np.fmin(excess, np.fmin(abs(jump - near), abs(jump - beyond)))
        level = np.fmax(level, np.fmin(abs(near), abs(beyond)))
        sides.append(near)
    # Where both sides agree, a jump shows even against a strong pull.
    margin = np.fmin(level, 0.25 * level + abs(sides[0] - sides[1])) if trust_clock else 2.5 * level
    strength = np.where((excess > 5.5 * error + margin) & (trust_clock | (abs(jump) > level)), excess, 0.0)
    strongest = sliding_window_view(np.pad(strength, reach + 1), 2 * reach + 3).argmax(axis=1) == reach + 1
    return _sharpest(flight, np.flatnonzero(strongest & (strength > 0)), jump, reach)


def _sharpest(flight: Flight, gaps: Indices, jump: Vectors, reach: int) -> Indices:
    """Move each gap to where the lines of travel before and after it meet."""
    t, z = flight.t, flight.z
    first, last = own_bounds(flight.piece)
    early, late = np.maximum(gaps - 1, first[gaps] + 1), np.minimum(gaps + 2, last[gaps] - 1)
    earlier, later = np.maximum(early - reach, first[gaps]), np.minimum(late + reach, last[gaps])
    before, after = (z[early] - z[earlier]) / (t[early] - t[earlier]), (z[later] - z[late]) / (t[later] - t[late])
    apart = z[late] + after * (t[early] - t[late]) - z[early]
    meeting = t[early] - dot(apart, after - before) / (abs(after - before) ** 2 + 1e-300)
    moved = np.searchsorted(t, meeting) - 1
    return np.where((abs(moved - gaps) <= 1) & (dot(after - before, jump[gaps]) > 0), moved, gaps)


def _in_contact(flight: Flight, gaps: Indices, reach: int) -> Mask:
    """Samples during a soft contact, which belong to neither side of its kink."""
    if reach == 1:
        return np.zeros(len(flight), bool)
    jump, error = _jumps(flight, 1, True)
    usual = complex(np.nanmedian(jump.real), np.nanmedian(jump.imag))
    starts, ends = runs(abs(jump - usual) > 5 * error + 0.2 * abs(usual))
    holds_kink = np.searchsorted(gaps, ends) > np.searchsorted(gaps, starts)
    soft = holds_kink & (ends - starts > 3) & (ends - starts < 6 * reach)
    return mask_of(starts[soft] + 1, ends[soft], len(flight))
