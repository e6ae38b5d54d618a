"""The moments at which a fitted motion starts afresh, and a label for every row of the track."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from trackfit.fitting.result import Part
from trackfit.fitting.states import States
from trackfit.motion.arrays import Floats, Vectors, bounds_of, dot, long_runs, middle, path_length, runs
from trackfit.motion.prepare import Prepared
from trackfit.motion.samples import Samples
from trackfit.physics.account import State, Transition
from trackfit.thresholds import THRESHOLDS

type Labels = NDArray[np.str_]
_CONTACT = 0.15
"""In seconds. Rows that are left out for no longer, between two pieces, are the contact itself."""
_MAIN_FLIGHT = 0.6
"""Of the distance moved. What follows a shorter flight is more of the motion, and not its aftermath."""
_AIMING = 0.3
"""Of the launch speed. Slower motion before it is the player's aiming."""


@dataclass(frozen=True)
class _Stretch:
    """A piece of flight or a rest, by its first and last row."""

    first: int
    last: int
    start: State
    end: State
    is_rest: bool = False


def tell_apart(body: Prepared, states: States, t: Floats) -> tuple[State, list[Transition], Labels]:
    """The state at the start of the flight, the transitions, and each row's label. `t` is the time of each row."""
    samples, z = states.fit.samples, body.whole.z
    rows = np.searchsorted(body.whole.rows, samples.rows)
    first, last = samples.bounds
    flights = list(map(_Stretch, rows[first], rows[last], states.at(first), states.at(last), strict=True))
    rests = [_rest(body, start, end, t, flights[0].start) for start, end in zip(*runs(body.rest), strict=True)]
    rests = [each for each in rests if not np.any((rows[first] < each.first) & (each.last < rows[last]))]
    labels = np.where(body.rest, "rest", "unexplained").astype("<U12")
    for flight in flights:
        span = slice(flight.first, flight.last + 1)
        labels[span] = np.where(body.rest[span], "flight", "outlier")
    labels[np.isin(t, samples.t) & ~body.rest] = "flight"
    is_main = abs(np.diff(samples.z))[np.diff(samples.piece) == 0].sum() > _MAIN_FLIGHT * _travel(body)

    transitions: list[Transition] = []
    stretches = sorted(flights + rests, key=lambda stretch: stretch.first)
    for before, after in pairwise([None, *stretches, None]):
        between = slice(before.last + 1 if before else 0, after.first if after else len(t))
        is_open = labels[between] == "unexplained"
        is_brief = len(np.unique(t[between][is_open])) <= max(5, _CONTACT / samples.step)
        if before and after and (is_brief or _is_glitch(before, after, samples)):
            transitions += (
                [] if before.is_rest and after.is_rest else [_meeting(before, after, samples.step, samples.noise)]
            )
            label = "outlier"
        elif is_brief and is_open.sum() < 3:
            label = "outlier"
        elif before and not before.is_rest and (ending := _ending(before, z[between], t[between], samples.step)):
            transitions.append(ending)
            goes_on = after and not after.is_rest and abs(z[after.first] - z[after.first - 1]) < 0.05 * samples.extent
            label = "after_impact" if is_main and not goes_on else "unexplained"
        elif before and before.is_rest and labels[max(before.first - 1, 0)] == "after_impact":
            label = "after_impact"
        else:
            following = next((each for each in flights if each.first >= between.stop), None)
            speed = path_length(z[between])[-1] / (np.ptp(t[between]) + samples.step)
            is_aiming = (
                is_main and following and speed < _AIMING * abs(following.start.v[0]) and (not before or before.is_rest)
            )
            label = "rest" if is_aiming else "unexplained"
            if is_aiming and after is following and after:
                transitions.append(
                    _meeting(
                        _rest(body, after.first - 1, after.first, t, after.start), after, samples.step, samples.noise
                    )
                )
        labels[between][is_open] = label
    return flights[0].start, [each for each in transitions if not _is_seamless(each, samples)], labels


def _is_seamless(transition: Transition, samples: Samples) -> bool:
    """Whether the motion goes on just as it was, as after a gap in the track."""
    # Across a gap, the law's own push can hide a change.
    unseen = max(0.1 * samples.step, 0.5 * (transition.gap - samples.step))
    slack = 0.01 * abs(transition.before[0]) + abs(transition.acceleration_before) * unseen
    slack += abs(transition.acceleration_after - transition.acceleration_before) * samples.step * bool(samples.tick)
    is_met = abs(transition.leap) < 3 * samples.noise + slack * (unseen - 0.1 * samples.step)
    # The tracked point may slip on the body, which no force would make it do.
    is_slip = 5 * samples.noise < abs(transition.leap) < samples.largest_slip
    slack += is_slip * THRESHOLDS.sure * float(np.std(transition.change))
    return transition.is_flying and abs(transition.change[0]) < slack and (is_met or is_slip)


def _is_glitch(before: _Stretch, after: _Stretch, samples: Samples) -> bool:
    """Whether the flight goes on unchanged after a short stretch in which the track was astray."""
    is_short = after.start.t - before.end.t < 2 * THRESHOLDS.longest_gap * samples.step
    return is_short and _is_seamless(_meeting(before, after, samples.step, samples.noise), samples)


def _travel(body: Prepared) -> float:
    steps = abs(np.diff(body.whole.z)) * ~body.rest[1:]
    return float(np.minimum(steps, 3 * middle(steps[steps > 0], 0.95)).sum())


def _rest(body: Prepared, start: int, end: int, t: Floats, like: State) -> _Stretch:
    def state(some: slice, row: int) -> State:
        z = body.whole.z[start:end][some]
        return State(t[row], np.full(len(like.z), complex(middle(z.real), middle(z.imag))), 0 * like.v, 0j)

    return _Stretch(start, end - 1, state(slice(12), start), state(slice(-12, None), end - 1), True)


def _meeting(before: _Stretch, after: _Stretch, step: float, noise: float) -> Transition:
    """At the moment at which the two, each carried on, come closest."""
    one, other = before.end, after.start
    moving, resting = (other, one) if before.is_rest else (one, other)
    gap, is_gentle = other.t - one.t, False
    if (before.is_rest or after.is_rest) and abs(moving.a) * step**2 > 1e-6 * noise:
        # A body that is let go starts where its speed is zero, and one that slides to a stop ends there.
        t = moving.t - float(dot(moving.v[0], moving.a)) / abs(moving.a) ** 2
        near = 6 * noise + abs(moving.a) * step**2
        is_slow = abs(moving.velocity(t)[0]) < 0.3 * abs(moving.a) * (abs(moving.t - t) + step)
        is_gentle = is_slow and abs(moving.position(t)[0] - resting.z[0]) < near and abs(t - moving.t) < gap + 30 * step
    if not is_gentle:
        t = (one.t + other.t) / 2
        for _ in range(3):
            apart, closing = (other.position(t)[0] - one.position(t)[0]), other.velocity(t)[0] - one.velocity(t)[0]
            t = min(max(t - float(dot(apart, closing)) / (abs(closing) ** 2 + 1e-300), one.t - step), other.t + step)
        if abs(apart) > 2 * abs(closing) * step + 10 * noise:
            t = (one.t + other.t) / 2
    place = complex(one.position(t)[0])
    leap = complex(other.position(t)[0]) - place
    return Transition(
        t, place, one.velocity(t), other.velocity(t), leap, one.a, other.a, gap, before.is_rest, after.is_rest
    )


def _ending(flight: _Stretch, z: Vectors, t: Floats, step: float) -> Transition | None:
    """A hit, if the body is checked as soon as the law stops holding."""
    end = flight.end
    for at in range(0, min(len(z), 5), 2):
        later = min(len(z) - 1, at + 3)
        if t[later] == t[at] or t[at] - end.t > 6 * step:
            break
        velocity, expected = (z[later] - z[at]) / (t[later] - t[at]), end.velocity((t[at] + t[later]) / 2)[0]
        if abs(velocity - expected) > (0.25 + 0.03 * at) * max(abs(expected), 0.5 * abs(flight.start.v[0])):
            rough = State(t[at], np.full(len(end.z), z[at]), np.full(len(end.z), velocity), 0j)
            return replace(_meeting(flight, _Stretch(0, 0, rough, rough), step, np.inf), is_last=True)
    return None


def explained_share(labels: Labels) -> float:
    """Of the moving rows. A few rows at each contact do not count against the law."""
    is_missed = (labels == "unexplained") | long_runs(labels == "outlier", 4)
    flight = int(np.sum(labels == "flight"))
    return flight / max(flight + int(is_missed.sum() + np.sum(labels == "outlier") // 4), 1)


def parts_of(labels: Labels, t: Floats) -> tuple[Part, ...]:
    broad = np.where(labels == "outlier", "flight", labels)
    first, last = bounds_of(broad)
    return tuple(map(Part, broad[first].tolist(), t[first].tolist(), t[last].tolist(), strict=True))
