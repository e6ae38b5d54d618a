"""Kinematics for each row of a track, measured and simulated, and the work-energy check that they allow."""

from dataclasses import fields, replace

import numpy as np

from trackfit.fitting.flight import Flight
from trackfit.fitting.measures import Gauge
from trackfit.fitting.parts import Labels
from trackfit.fitting.prepare import Subject
from trackfit.fitting.result import CrossCheck, Kinematics
from trackfit.fitting.solver import Fit
from trackfit.fitting.states import States, acceleration_at
from trackfit.physics.forces import Friction, Gravity, unit_vector
from trackfit.physics.kinematics import Motion, Vectors, dot, path_length, smooth
from trackfit.physics.law import Law
from trackfit.tracks.record import Floats

_SHORTEST_SMOOTHED = 8
_SPEED_NOISE = 0.002
"""Smoothing widens until this share of the speed is left as noise, or the turns forbid more."""


class Table:
    def __init__(self, subject: Subject, states: States | None, labels: Labels, t: Floats):
        self.subject, self.states, self.labels, self.t = subject, states, labels, t
        self.flight = _smoothable(subject, states.fit if states else None, labels, t)
        self.motion = _smoothed(self.flight) if len(self.flight) > 1 else None

    def kinematics(self) -> Kinematics:
        whole = self.subject.whole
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

    def _by_row(self, flight: Flight, values: np.ndarray, otherwise: np.ndarray | None = None) -> np.ndarray:
        """A repeated frame has the values of the one that it repeats."""
        sample = np.minimum(np.searchsorted(flight.t, self.t), len(flight) - 1)
        nothing = complex(np.nan, np.nan) if np.iscomplexobj(values) else np.nan
        return np.where(flight.t[sample] == self.t, values[sample], nothing if otherwise is None else otherwise)

    def _under_law(self, states: States, acceleration: Vectors) -> dict[str, Floats]:
        fit, z = states.fit, self.subject.whole.z
        flight, law, nodes = fit.flight, fit.law, fit.flight.grid.of_sample
        position, velocity = flight.z - fit.misses, states.velocity[nodes]
        if flight.curve is not None:
            tangent = unit_vector(smooth(flight.t, flight.curve, flight.piece, 3).velocity)
            position, velocity = flight.curve + tangent * (position - flight.z).real, tangent * velocity.real
        energy = abs(velocity) ** 2 / 2 + law.potential(position)
        lost = self._by_row(flight, energy[0] - energy)
        position, velocity = self._by_row(flight, position), self._by_row(flight, velocity)
        columns = {"sim_x": position.real, "sim_y": position.imag, "sim_vx": velocity.real, "sim_vy": velocity.imag}
        columns |= {"sim_kinetic": abs(velocity) ** 2 / 2, "sim_lost": lost, "potential": law.potential(z)}
        columns["sim_potential"] = np.where(
            np.isnan(lost), np.nan, law.potential(np.where(np.isnan(lost), z, position))
        )
        if places := [place for place, action in enumerate(law) if action.is_central]:
            centres = np.array([law[place].centre for place in places])
            chosen = _ruling_centre(law, places, z)
            inward = centres[chosen] - z
            pulls = [acceleration_at(fit, law.only([place]), nodes) for place in places]
            others = np.array([self._by_row(flight, states.acceleration[nodes] - pull) for pull in pulls])
            columns |= {"radius": abs(inward), "sim_radius": abs(centres[chosen] - position)}
            columns["pull"] = dot(acceleration - others[chosen, np.arange(len(z))], unit_vector(inward))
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
        usable = (gain < 1.5 * np.median(gain)) & np.isin(flight.t, self.states.fit.flight.t) & np.isfinite(level)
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
            min(self.states.fit.inflation, motion.reach)
        )
        error = float(np.median(gain) * blur * np.sqrt(2 * (k1 + k2)))
        radius = float(level[samples[pair[0]]]) if law.has_centre else None
        friction = gauge.number((k1 - k2) / (s2 - s1), error / (s2 - s1), 1, -2)
        return CrossCheck(t1, t2, k1, k2, s2 - s1, radius, friction)


def _smoothable(subject: Subject, fit: Fit | None, labels: Labels, t: Floats) -> Flight:
    """The moving samples, in pieces that end at every event."""
    flight = subject.flight
    if fit is None:
        return flight
    row = np.searchsorted(subject.whole.rows, flight.rows)
    flight = replace(flight, t=t[row]).take(~np.isin(labels[row], ("outlier", "rest")))
    flight = flight.take(np.append(True, np.diff(flight.t) > 0))
    known = np.isin(flight.t, fit.flight.t)
    breaks = np.flatnonzero((np.diff(flight.piece) != 0) & ~(known[1:] & known[:-1]) | np.diff(known)) + 1
    starts = np.append(np.searchsorted(flight.t, fit.flight.t[fit.flight.bounds[0]]), breaks)
    switches = np.searchsorted(flight.t, [time for a in fit.law if a.switches is not None for time in a.switches])
    # The velocity is unbroken at a switch, so a burn too brief to smooth by itself is smoothed with its neighbours.
    cuts = np.unique(np.concatenate([starts, switches, [len(flight)]]))
    roomy = np.diff(cuts) >= _SHORTEST_SMOOTHED
    starts = np.append(starts, cuts[1:-1][roomy[1:] & roomy[:-1]])
    return replace(flight, piece=0 * flight.piece).cut(starts[(starts > 0) & (starts < len(flight))])


def _smoothed(flight: Flight) -> Motion:
    steps = np.diff(flight.z)
    stride = float(np.quantile(abs(steps), 0.6)) + 1e-300
    blur = np.hypot(flight.noise, flight.jitter * stride / flight.step)
    wanted = (3.1 * blur / (stride * _SPEED_NOISE)) ** (2 / 3)
    apart = max(1, min(len(steps) // 4, int(20 * blur / stride)))
    chords = flight.z[apart:] - flight.z[:-apart]
    turn = (
        np.quantile(abs(np.angle(chords[apart:] * np.conj(chords[:-apart]))), 0.7) / apart if len(chords) > apart else 1
    )
    reach = int(np.clip(min(wanted, 0.55 / (turn + 1e-9), len(flight) / 6), 2, 400))
    return smooth(flight.t, flight.z, flight.piece, reach, 3 if len(flight) > 12 else 2)


def _ruling_centre(law: Law, places: list[int], z: Vectors) -> np.ndarray:
    """The nearest centre whose field holds the body, or else the nearest."""
    distance = np.array([abs(z - law[place].centre) for place in places])
    radii = np.array([law[place].values.get("field_radius", np.inf) for place in places])
    return np.argmin(distance + 2 * distance.max() * (distance > radii[:, None]), axis=0)


def _level(law: Law, z: Vectors) -> Floats | None:
    """What the potential depends on, or NaN outside the fields; None where the check does not apply."""
    pulls = [action for action in law if not isinstance(action.force, Friction)]
    has_friction = len(pulls) < len(law.actions)
    if pulls and all(action.is_central for action in pulls):
        distance = np.array([abs(z - action.centre) for action in pulls])
        inside = distance < np.array([action.values.get("field_radius", np.inf) for action in pulls])[:, None]
        return np.where(inside.sum(axis=0) == 1, (distance * inside).sum(axis=0), np.nan)
    if has_friction and all(isinstance(action.force, Gravity) for action in pulls):
        return law.potential(z)
    return None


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
