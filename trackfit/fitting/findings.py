"""Everything that is reported about one body."""

import math

import numpy as np

from trackfit.fitting import verdict
from trackfit.fitting.kinematics import KinematicsTable
from trackfit.fitting.result import Arc, Body, Rival, Step, Verdict
from trackfit.fitting.selection.choice import Choice
from trackfit.fitting.states import States
from trackfit.fitting.terms import fitted_terms, in_order_met, rough_terms
from trackfit.fitting.transitions import explained_share, parts_of, tell_apart
from trackfit.motion.arrays import dot, unit
from trackfit.motion.prepare import Prepared
from trackfit.physics.account import Account
from trackfit.physics.event_rule import EventRule
from trackfit.physics.integrators import CONTINUOUS, Integrator
from trackfit.physics.measured import Gauge, Measured, from_draws
from trackfit.physics.records import Event
from trackfit.thresholds import THRESHOLDS


def unfitted(name: str, body: Prepared) -> Body:
    """An object that stands still, or whose track is too short or too broken for any law."""
    labels = np.where(body.rest, "rest", "unexplained")
    still = bool(len(labels)) and body.rest.mean() > 0.9
    broken = f"It is not seen in smooth motion for {THRESHOLDS.fewest_samples} points in a row."
    reason = "It does not move, so it shows no law." if still else broken
    kinematics = KinematicsTable(body, None, labels, body.t).kinematics()
    judged: Verdict = "doubtful" if still else "unexplained"
    law, parts = "at rest" if still else "unknown", parts_of(labels, body.t)
    return Body(name, law, judged, (reason,), 0.0, 0.0, (), (), {}, (), (), parts, None, kinematics)


class Findings:
    def __init__(self, name: str, body: Prepared, choice: Choice, gauge: Gauge):
        fit = choice.fit
        self.body, self.choice, self.gauge = body, choice, gauge
        self.states = states = States(fit, choice.covariance)
        rows = np.searchsorted(body.whole.rows, fit.samples.rows)
        self.t = body.t.copy()
        self.t[rows] = fit.samples.t
        self.t = np.maximum.accumulate(
            np.minimum(self.t, np.append(fit.samples.t, np.inf)[np.searchsorted(rows, np.arange(len(self.t)))])
        )
        start, transitions, self.labels = tell_apart(body, states, self.t)
        held = {key: fit.law.value(key) + error * states.normal_draws() for key, error in choice.held_errors.items()}
        self.account = Account(
            name=name,
            law=fit.law,
            samples=fit.samples.in_world(body.whole.take(rows)),
            seen=body.seen,
            path=states.path,
            gauge=gauge,
            constants=states.constants | held,
            start=start,
            state_at=states.near,
            transitions=transitions,
            unclaimed=list(transitions),
            is_exact=fit.problem.stepping.integrator is CONTINUOUS,
            normal_draws=states.normal_draws,
            blur=fit.samples.noise * math.sqrt(max(fit.slow_variance, 2)),
        )

    def told(self, doubts: tuple[str, ...]) -> Body:
        """`doubts` are the tracks' own."""
        account, choice, gauge = self.account, self.choice, self.gauge
        fit, samples, path = choice.fit, account.samples, account.path
        events, quantities, own_doubts = _story(account)
        table = KinematicsTable(self.body, self.states, self.labels, self.t)
        if check := table.cross_check(gauge):
            quantities["work_energy_friction"] = check.friction
        quantities["path_length"] = self._path_length()
        explained, rms = explained_share(self.labels), float(np.sqrt(np.mean(abs(samples.z - path.position) ** 2)))
        judged, reasons = verdict.judge(choice, explained, rms, [*doubts, *own_doubts], gauge.length_unit or "")
        return Body(
            name=account.name,
            law=fit.law.only(in_order_met(fit.law)).name,
            verdict=judged,
            reasons=reasons,
            rms=rms,
            explained=explained,
            terms=fitted_terms(account),
            events=tuple(events),
            quantities=quantities,
            integrators=self._integrators(),
            rivals=tuple(
                Rival(each.law.name, each.score, each.miss, rough_terms(each.law, gauge)) for each in choice.rivals
            ),
            parts=parts_of(self.labels, self.t),
            cross_check=check,
            kinematics=table.kinematics(),
            arcs=self._arcs(),
            step=Step(fit.problem.grid.step, fit.problem.stepping.ticks),
            steered=fit.law.steered,
        )

    def _arcs(self) -> tuple[Arc, ...]:
        states, samples = self.states, self.choice.fit.samples
        first, last = samples.bounds
        nodes = self.choice.fit.problem.grid.of_sample[first]
        z, v = states.position[nodes], states.stored_velocity[nodes]
        return tuple(
            Arc(*row)
            for row in np.column_stack([samples.t[first], samples.t[last], z.real, z.imag, v.real, v.imag]).tolist()
        )

    def _path_length(self) -> Measured:
        """A break is bridged by way of its corner, unless the body leaps there or is long unseen."""
        account = self.account
        z, t, is_break = account.path.position, account.samples.t, np.diff(account.samples.piece) != 0
        length = float(np.sum(abs(np.diff(z))[~is_break]))
        corners = 0.0
        bridged = [each for each in account.transitions if each.gap < 2 * THRESHOLDS.longest_gap * account.samples.step]
        for each in bridged:
            after = int(np.searchsorted(t, each.t))
            for sample, place, is_flying in (
                (after - 1, each.place, not each.from_rest),
                (after, each.place + each.leap, each.is_flying or each.from_rest),
            ):
                if is_flying and 0 <= sample < len(t):
                    corners += abs(z[sample] - place)
        # A game's corner is cut by the tick that holds it, so only half of what it adds is sure.
        strides = np.array([abs(each.change[0]) for each in bridged]) * (self.gauge.tick or 0)
        error = math.hypot(math.sqrt(2 * self.choice.fit.slow_variance) * account.samples.noise, 0.25 * strides.sum())
        return self.gauge.number(length + corners, error, 1)

    def _integrators(self) -> tuple[str, ...]:
        # A camera's frames fall at any moment after a release, but a game's fall on its ticks.
        alike, is_seen = self.choice.integrators, self.choice.fit.samples.tick_seen
        starting = [each for each in alike if self._starts_on_a_tick(each) or (each is CONTINUOUS and not is_seen)]
        return tuple(integrator.name for integrator in starting or alike)

    def _starts_on_a_tick(self, integrator: Integrator) -> bool:
        """A release from rest has no velocity on one tick, which shifts a path by half a tick between integrators."""
        account, tick = self.account, self.gauge.tick
        start, first = account.start, next(iter(account.transitions), None)
        is_released = first and first.from_rest and abs(first.after[0]) < 0.3 * abs(start.a) * account.samples.step
        if (
            not (tick and is_released)
            or any(term.schedule for term in account.law)
            or self.choice.fit.problem.stepping.ticks > 1
        ):
            return True
        ticks = from_draws(dot(start.v, unit(start.a)) / (abs(start.a) * tick))
        doubt = THRESHOLDS.sure * ticks.error + 0.05
        return doubt > 0.3 or abs(math.remainder(ticks.value - integrator.lead, 1)) < doubt


def _story(account: Account) -> tuple[list[Event], dict[str, Measured], list[str]]:
    """The events, quantities and doubts that the law's components and then the event rules give."""
    events: list[Event] = []
    quantities: dict[str, Measured] = {}
    doubts: list[str] = []
    for term in account.law:
        events += term.component.events(term, account)
        quantities |= term.component.quantities(term, account)
        doubts += term.component.doubts(term, account)
    for rule in sorted((kind() for kind in EventRule.known.values()), key=lambda rule: rule.turn):
        claimed = account.claim(rule.claims(account))
        events += rule.events(claimed, account)
        own = sorted((event for event in events if event.kind == rule.kind), key=lambda event: event.t)
        quantities |= rule.quantities(claimed, account) | (rule.summary(own) if own else {})
        doubts += rule.doubts(claimed, account)
    return sorted(events, key=lambda event: event.t), quantities, doubts
