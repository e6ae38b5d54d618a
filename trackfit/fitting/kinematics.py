"""Kinematics for each row of a track, measured and simulated, and the work-energy check that they allow."""

from dataclasses import fields, replace

import numpy as np

from trackfit.fitting.result import CrossCheck, Kinematics
from trackfit.fitting.solver.gauss_newton import Fit
from trackfit.fitting.states import States
from trackfit.fitting.transitions import Labels
from trackfit.motion.arrays import Floats, Vectors, dot, middle, path_length, unit
from trackfit.motion.prepare import Prepared
from trackfit.motion.samples import Samples
from trackfit.motion.smoothing import Smoothed, smooth
from trackfit.physics.law import Law
from trackfit.physics.measured import Gauge
from trackfit.physics.step import Dynamics

_SHORTEST_SMOOTHED = 8
_SPEED_NOISE = 0.002
"""Smoothing widens until this share of the speed is left as noise, or the turns forbid more."""


class KinematicsTable:
    def __init__(self, body: Prepared, states: States | None, labels: Labels, t: Floats):
        self.body, self.states, self.labels, self.t = body, states, labels, t
        self.flight = _smoothable(body, states.fit if states else None, labels, t)
        self.motion = _smoothed(self.flight) if len(self.flight) > 1 else None

    def kinematics(self) -> Kinematics:
        whole = self.body.whole
        columns = {field.name: np.full(len(whole), np.nan) for field in fields(Kinematics)}
        velocity = np.where(self.labels == "rest", 0j, complex(np.nan, np.nan))
        acceleration, travelled = velocity.copy(), np.zeros(len(whole))
        if motion := self.motion:
            velocity = self._by_row(
                self.flight, np.where(np.isfinite(motion.velocity_gain), motion.velocity, np.nan), velocity
            )
            acceleration = self._by_row(
                self.flight, np.where(np.isfinite(motion.acceleration_gain), motion.acceleration, np.nan), acceleration
            )
            travelled = np.interp(self.t, self.flight.t, path_length(motion.position))
        columns |= {"t": self.t, "part": self.labels, "path_length": travelled}
        columns |= {"vx": velocity.real, "vy": velocity.imag, "ax": acceleration.real, "ay": acceleration.imag}
        columns |= {"speed": abs(velocity), "kinetic": abs(velocity) ** 2 / 2}
        if len(whole) > 1:
            columns["raw_kinetic"] = abs(np.gradient(whole.z, whole.t)) ** 2 / 2
        if self.states:
            columns |= self._under_law(self.states, acceleration)
            columns["total"] = columns["kinetic"] + columns["potential"]
        if whole.axis is not None:
            missing = "y" if whole.axis == 1 else "x"
            columns |= {prefix + missing: np.full(len(whole), np.nan) for prefix in ("v", "a", "sim_", "sim_v")}
        return Kinematics(**columns)

    def _by_row(self, flight: Samples, values: np.ndarray, otherwise: np.ndarray | None = None) -> np.ndarray:
        """A repeated frame has the values of the one that it repeats."""
        sample = np.minimum(np.searchsorted(flight.t, self.t), len(flight) - 1)
        nothing = complex(np.nan, np.nan) if np.iscomplexobj(values) else np.nan
        return np.where(flight.t[sample] == self.t, values[sample], nothing if otherwise is None else otherwise)

    def _under_law(self, states: States, acceleration: Vectors) -> dict[str, Floats]:
        flight, law, z = states.fit.samples, states.fit.law, self.body.whole.z
        position, velocity = states.path.position, states.path.velocity
        energy = abs(velocity) ** 2 / 2 + law.potential(position)
        lost = self._by_row(flight, energy[0] - energy)
        position, velocity = self._by_row(flight, position), self._by_row(flight, velocity)
        columns = {"sim_x": position.real, "sim_y": position.imag, "sim_vx": velocity.real, "sim_vy": velocity.imag}
        columns |= {"sim_kinetic": abs(velocity) ** 2 / 2, "sim_lost": lost, "potential": law.potential(z)}
        columns["sim_potential"] = np.where(
            np.isnan(lost), np.nan, law.potential(np.where(np.isnan(lost), z, position))
        )
        if pulls := _centres(law):
            centres = np.array(list(pulls.values()))
            chosen = _ruling_centre(law, pulls, z)
            inward = centres[chosen] - z
            others = np.array([self._by_row(flight, _acceleration_without(states, index)) for index in pulls])
            columns |= {"radius": abs(inward), "sim_radius": abs(centres[chosen] - position)}
            columns["pull"] = dot(acceleration - others[chosen, np.arange(len(z))], unit(inward))
        return columns

    def cross_check(self, gauge: Gauge) -> CrossCheck | None:
        """Between two moments at the same level, only friction can have changed the kinetic energy."""
        if not (self.states and self.motion):
            return None
        law, flight, motion = self.states.fit.law, self.flight, self.motion
        level = _level(law, motion.position)
        if level is None:
            return None
        travelled, kinetic = path_length(motion.position), abs(motion.velocity) ** 2 / 2
        gain = motion.velocity_gain
        usable = (gain < 1.5 * middle(gain)) & np.isin(flight.t, self.states.fit.samples.t) & np.isfinite(level)
        first, last = flight.bounds
        piece = np.argmax((travelled[last] - travelled[first]) * (np.add.reduceat(usable, first) > 4))
        samples = first[piece] + np.flatnonzero(usable[first[piece] : last[piece] + 1])
        pair = _furthest_level_pair(level[samples]) if len(samples) > 4 else None
        if pair is None:
            return None
        t1, t2, k1, k2, s1, s2 = (
            float(np.interp(place, np.arange(len(samples)), column[samples]))
            for column in (flight.t, kinetic, travelled)
            for place in pair
        )
        blur = np.hypot(flight.noise, flight.jitter * np.sqrt(k1 + k2)) * np.sqrt(
            min(self.states.fit.slow_variance, motion.reach)
        )
        error = float(middle(gain) * blur * np.sqrt(2 * (k1 + k2)))
        radius = float(level[samples[pair[0]]]) if _centres(law) else None
        friction = gauge.number((k1 - k2) / (s2 - s1), error / (s2 - s1), 1, -2)
        return CrossCheck(t1, t2, k1, k2, s2 - s1, radius, friction)


def _smoothable(body: Prepared, fit: Fit | None, labels: Labels, t: Floats) -> Samples:
    """The moving samples, in pieces that end at every event."""
    flight = body.moving
    if fit is None:
        return flight
    row = np.searchsorted(body.whole.rows, flight.rows)
    flight = replace(flight, t=t[row]).take(~np.isin(labels[row], ("outlier", "rest")))
    flight = flight.take(np.append(True, np.diff(flight.t) > 0))
    known = np.isin(flight.t, fit.samples.t)
    breaks = np.flatnonzero((np.diff(flight.piece) != 0) & ~(known[1:] & known[:-1]) | np.diff(known)) + 1
    starts = np.append(np.searchsorted(flight.t, fit.samples.t[fit.samples.bounds[0]]), breaks)
    switches = np.searchsorted(flight.t, [time for term in fit.law if term.schedule for time in term.schedule.times])
    starts = np.append(starts, _arrivals_at_limits(fit, flight))
    # The velocity is unbroken at a switch, so a burn too brief to smooth by itself is smoothed with its neighbours.
    cuts = np.unique(np.concatenate([starts, switches, [len(flight)]]))
    roomy = np.diff(cuts) >= _SHORTEST_SMOOTHED
    starts = np.append(starts, cuts[1:-1][roomy[1:] & roomy[:-1]])
    return replace(flight, piece=0 * flight.piece).cut(starts[(starts > 0) & (starts < len(flight))])


def _smoothed(flight: Samples) -> Smoothed:
    steps = np.diff(flight.z)
    stride = middle(abs(steps), 0.6) + 1e-300
    blur = np.hypot(flight.noise, flight.jitter * stride / flight.step)
    wanted = (3.1 * blur / (stride * _SPEED_NOISE)) ** (2 / 3)
    apart = max(1, min(len(steps) // 4, int(20 * blur / stride)))
    chords = flight.z[apart:] - flight.z[:-apart]
    turn = middle(abs(np.angle(chords[apart:] * np.conj(chords[:-apart]))), 0.7) / apart if len(chords) > apart else 1
    reach = int(np.clip(min(wanted, 0.55 / (turn + 1e-9), len(flight) / 6), 2, 400))
    return smooth(flight.t, flight.z, flight.piece, reach, 3 if len(flight) > 12 else 2)


def _arrivals_at_limits(fit: Fit, flight: Samples) -> np.ndarray:
    """The samples at which a limit on the state begins or ceases to bind, so that smoothing does not overshoot it."""
    grid, at = fit.problem.grid, fit.trajectory
    limits = at.law.only([index for index, term in enumerate(at.law) if term.schedule is None])
    dynamics = Dynamics(limits, [1.0] * len(limits), fit.problem.tick_surroundings)
    if not dynamics.constraints:
        return np.zeros(0, np.intp)
    faster = at.v * 1.0001
    binds = abs(dynamics.constrained(at.z, faster)[1] - faster) > 1e-6 * abs(at.v)
    changes = np.searchsorted(flight.t, grid.t[1:][np.diff(binds)])
    return changes[np.diff(changes, prepend=-9) > 3] if 10 * len(changes) < len(flight) else changes[:0]


def _centres(law: Law) -> dict[int, complex]:
    """By the index of its term, each fixed point that the law pulls towards."""
    centres = {index: term.component.centre(term) for index, term in enumerate(law)}
    return {index: centre for index, centre in centres.items() if centre is not None}


def _acceleration_without(states: States, index: int) -> Vectors:
    fit, t = states.fit, states.fit.samples.t
    levels = fit.law.levels(t - fit.problem.grid.step / 2, t + fit.problem.grid.step / 2)
    whole, alone = (
        Dynamics(law, own, fit.problem.tick_surroundings).acceleration(t, states.path.position, states.path.velocity)
        for law, own in ((fit.law, levels), (fit.law.only([index]), levels[index : index + 1]))
    )
    return whole - alone


def _field_radii(law: Law, centres: dict[int, complex], z: Vectors) -> tuple[Floats, np.ndarray]:
    """(centres, positions): the distance from each centre, and whether that is inside its field."""
    guards = (law[index].component.guard(law[index], z, 0 * z) for index in centres)
    inside = np.array([np.ones(len(z), bool) if guard is None else guard > 0 for guard in guards])
    return abs(z - np.array(list(centres.values()))[:, None]), inside


def _ruling_centre(law: Law, centres: dict[int, complex], z: Vectors) -> np.ndarray:
    """The nearest centre whose field holds the body, or else the nearest."""
    distance, inside = _field_radii(law, centres, z)
    return np.argmin(distance + 2 * distance.max() * ~inside, axis=0)


def _level(law: Law, z: Vectors) -> Floats | None:
    """What the potential depends on, or NaN outside the fields; None where the check does not apply."""
    pulls, centres = [term for term in law if not term.component.does_even_work], _centres(law)
    if pulls and len(centres) == len(pulls):
        distance, inside = _field_radii(law, centres, z)
        return np.where(inside.sum(axis=0) == 1, (distance * inside).sum(axis=0), np.nan)
    is_conservative = all(
        term.schedule is None and np.any(law.only([law.terms.index(term)]).potential(z)) for term in pulls
    )
    return law.potential(z) if len(pulls) < len(law) and is_conservative else None


def _furthest_level_pair(level: Floats) -> tuple[int, float] | None:
    """An early sample, and the last place between later ones that is as high."""
    if not np.ptp(level):
        return 0, len(level) - 1
    best = None
    for start in np.unique(np.linspace(0, len(level) - 4, 24).astype(int)):
        above = level - level[start]
        crossed = np.flatnonzero(above[start + 2 : -1] * above[start + 3 :] < 0) + start + 2
        if len(crossed):
            end = crossed[-1] + above[crossed[-1]] / (above[crossed[-1]] - above[crossed[-1] + 1])
            best = (int(start), float(end)) if best is None or end - start > best[1] - best[0] else best
    return best
