"""law.py: the fitted law as a short program that needs only Python. Its physics is traced from the components."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from textwrap import indent, wrap
from typing import Any

import numpy as np

from trackfit.fitting.result import Arc
from trackfit.motion.arrays import Floats, Vectors, extent_of, vectors
from trackfit.physics.component import Component, Constraint, Moment, Surroundings
from trackfit.physics.digits import with_error
from trackfit.physics.integrators import CONTINUOUS, integrator_named
from trackfit.physics.law import Law, Term
from trackfit.physics.schedule import Schedule
from trackfit.physics.step import Dynamics, Stepping
from trackfit.physics.symbols import HELPERS, Symbol, called, helper_sources, named, number, statements, traceable
from trackfit.reporting import finding
from trackfit.reporting.subject import Subject
from trackfit.text import one_line

_MOST_PIECES = 16
_MOST_STEPS = 900
_TAKEN = {"start", "t", "position", "velocity", "total", "drift", "share", "between", "step", "acceleration", *HELPERS}
_OWN_HELPERS = {
    "share": '''def share(spans, t):
    """The mean level over the step from t, given spans of (from, to, level)."""
    return sum(level * max(min(t + STEP, off) - max(t, on), 0) for on, off, level in spans) / STEP''',
    "between": '''def between(table, t):
    """The value at t, given rows of (time, value)."""
    (t0, one), (t1, other) = next((pair for pair in zip(table, table[1:]) if t <= pair[1][0]), table[-2:])
    return one + (other - one) * (t - t0) / (t1 - t0)''',
}


def program(subject: Subject) -> str | None:
    """None if there is no law, or if a user's own force is more than plain arithmetic."""
    body = subject.body
    if not (subject.is_explained and body.arcs and body.step) or any(t.kind not in Component.known for t in body.terms):
        return None
    try:
        with np.errstate(all="ignore"):
            return _Writer(subject, body.step.seconds, body.step.ticks).source()
    except TypeError, AttributeError:
        return None


class _Writer:
    def __init__(self, subject: Subject, seconds: float, ticks: int):
        self.subject, self.body, self.seconds = subject, subject.body, seconds
        self.stepping = Stepping(integrator_named(self.body.integrators[0]), ticks)
        self.pieces = list(self._pieces())
        self.span = self.pieces[0][0].start, self.pieces[-1][0].start + seconds * self.pieces[-1][1]
        self.constants: list[str] = []
        self.tables: dict[str, str] = {}
        self.t, self.position, self.velocity = (
            named("t", 0.37),
            named("position", 1.3 + 0.7j),
            named("velocity", 0.9 - 1.1j),
        )
        self.step = named("STEP", seconds)
        # What is on is settled once for a whole step, though the step may look at several times.
        is_subdivided = ticks > 1 or self.stepping.integrator is CONTINUOUS
        has_start = is_subdivided and any(term.intervals or term.schedule for term in self.body.terms)
        self.clock = [named("start", 0.37), self.t] if has_start else [self.t]
        self.state = f"{'start, ' * has_start}t, position, velocity"
        self.names = [finding.term_name(self.body, index) for index in range(len(subject.law))]
        self.law = Law(tuple(map(self._symbolic, range(len(subject.law)))), self.body.steered)
        others = {term.other: self._path_of(term.other) for term in self.body.terms if term.other}
        self.surroundings = Surroundings(self.step / ticks, self._heading, others)

    def _pieces(self) -> Iterator[tuple[Arc, int]]:
        """The first few arcs, each with its number of steps."""
        left = _MOST_STEPS
        for arc in self.body.arcs[:_MOST_PIECES]:
            if left > 0:
                yield arc, min(steps := round((arc.end - arc.start) / self.seconds), left)
                left -= steps

    def _stem(self, index: int) -> str:
        return re.sub(r"\W+", "_", self.names[index]).upper()

    def _symbolic(self, index: int) -> Term:
        """An optional constant that was not needed stays a number, so that its part of the physics drops out."""
        term, fitted = self.subject.law[index], self.body.terms[index]
        values: dict[str, Any] = dict(term.values)
        for name in (name for name in term.values if name in fitted.parameters):
            constant, measured = f"{self._stem(index)}_{name.upper()}", fitted.parameters[name]
            values[name] = named(constant, measured.value)
            remark = f"{with_error(measured.value, measured.error)} {measured.unit}".strip()
            self.constants.append(f"{constant} = {number(measured.value, 8)}  # {remark}")
        return replace(term, component=traceable(term.component), values=values)

    def _table(self, name: str, rows: list[str], remark: str) -> Symbol:
        lines = wrap(", ".join(row.replace(" ", "\0") for row in rows) + ",", 110)
        self.tables[name] = f"{name} = [  # {remark}\n{indent('\n'.join(lines), '    ')}\n]".replace("\0", " ")
        return named(name, 0.0)

    def _between(self, name: str, t: Floats, values: Any, tolerance: float, remark: str, when: Any) -> Symbol:
        shown = np.flatnonzero(
            np.isfinite(values) & (np.diff(t, prepend=-np.inf) > 0) & (t <= self.span[1] + self.seconds)
        )
        t, values = t[shown], values[shown]
        rows = [
            f"({number(t[row], 12 if t[0] > 1e4 else 6)}, {number(values[row], 6)})"
            for row in _corners(t, values, tolerance)
        ]
        return called("between", values[0], self._table(name, rows, remark), when)

    def _heading(self, when: Any) -> Symbol:
        rows, angle = self.subject.rows, self.subject.track.angle
        if self.body.steered or angle is None:
            velocity = np.nan_to_num(rows.sim_vx) + 1j * np.nan_to_num(rows.sim_vy)
            clear = abs(velocity) > 0.05 * abs(velocity).max()
            t, angle = rows.t[clear], np.unwrap(np.angle(velocity[clear]), period=np.pi)
        else:
            t, angle = rows.t, np.unwrap(angle)
        return self._between("HEADING", t, angle, 0.01, "The way that it points, in radians, as it was steered", when)

    def _path_of(self, name: str) -> Callable[[Any], Symbol]:
        other = Subject(self.subject.result, [body.name for body in self.subject.result.objects].index(name))
        path = vectors(other.simulated_path if other.is_explained else other.measured)
        tolerance = 0.002 * extent_of(vectors(self.subject.measured))
        remark = f"Where {one_line(name)} is"
        return lambda when: self._between(f"OBJECT_{other.place + 1}", other.rows.t, path, tolerance, remark, when)

    def _level(self, index: int) -> Any:
        term = self.law[index]
        if (guard := term.component.guard(term, self.position, self.velocity)) is not None:
            level = guard > 0
        elif term.schedule is None:
            level = 1.0
        else:
            rows = term.schedule.levels.reshape(len(term.schedule.levels), -1).T
            levels = [
                self._share(index, name, Schedule(term.schedule.times, own))
                for name, own in zip(term.component.level_names, rows, strict=True)
            ]
            level = tuple(levels) if levels[1:] else levels[0]
        return level * sum(map(self._level, term.inside)) if term.inside else level

    def _share(self, index: int, name: str, schedule: Schedule) -> Any:
        edges = np.clip([-math.inf, *schedule.times, math.inf], self.span[0], self.span[1] + self.seconds)
        spans: list[list[Any]] = []
        for on, off, level in zip(edges, edges[1:], schedule.levels, strict=False):
            if spans and spans[-1][1:] == [on, level]:
                spans[-1][1] = off
            elif level and off > on:
                spans.append([on, off, level])
        rows = [f"({on:.4f}, {off:.4f}, {number(level)})" for on, off, level in spans]
        if not rows:
            return 0
        return called(
            "share",
            spans[0][2],
            self._table(f"{self._stem(index)}_{name.upper()}", rows, "From, to and level, as recorded"),
            self.clock[0],
        )

    def _in_order(self) -> list[int]:
        return sorted(range(len(self.law)), key=lambda index: self.law[index].component.stage)

    def _acceleration(self) -> str:
        moment = Moment(
            self.t,
            self.position,
            self.velocity,
            named("total", 0.4 - 2j),
            1.0 if self.law.steered else None,
            self.surroundings,
        )
        lines = ["total = 0j"]
        for index in self._in_order():
            term = self.law[index]
            if (
                isinstance(effect := term.component.effect(moment, self._level(index), **term.arguments), Symbol)
                or effect
            ):
                lines += [f"# {self.names[index]}", *statements({"total +=": effect}, _TAKEN)]
        return _function(f"acceleration({self.state})", [*lines, "return total"])

    def _constrained(self) -> str:
        lines = []
        for index in (index for index in self._in_order() if isinstance(self.law[index].component, Constraint)):
            alone = Dynamics(Law((replace(self.law[index], inside=()),)), [1.0], self.surroundings)
            own = statements(
                {"position, velocity =": alone.constrained(self.position, self.velocity, named("drift", 0.01))}, _TAKEN
            )
            if isinstance(level := self._level(index), Symbol):
                *before, test = statements({"if": level > 0.999}, _TAKEN)
                own = iter([*before, f"{test}:", *(f"    {line}" for line in own)])
            lines += [f"# {self.names[index]}", *own]
        remark = (
            '"""The state that is allowed. What is taken off the velocity is taken off `drift` seconds of travel."""'
        )
        return (
            _function(f"constrained({self.state}, drift=0)", [remark, *lines, "return position, velocity"])
            if lines
            else ""
        )

    def _step(self, is_constrained: bool) -> str:
        integrator, ticks = self.stepping.integrator, self.stepping.ticks
        tick = self.step / ticks
        moved, gained = integrator.step(
            lambda t, *state: called("acceleration", 1j, *self.clock[:-1], t, *state),
            self.t,
            self.position,
            self.velocity,
            tick,
        )
        lines = list(statements({"position, velocity =": (self.position + moved, self.velocity + gained)}, _TAKEN))
        if is_constrained:
            call = f"position, velocity = constrained({self.state}"
            drift = f"{0.5 + integrator.lead:g} * STEP{f' / {ticks}' * (ticks > 1)}".removeprefix("1 * ")
            lines = [f"{call})", *lines, f"{call}, {drift})"]
        if ticks > 1:
            lines = [f"for _ in range({ticks}):", *(f"    {line}" for line in lines), f"    t += STEP / {ticks}"]
        how = finding.INTEGRATORS[integrator.name].replace("exact (no steps)", "fourth-order Runge-Kutta")
        lines = [f'"""One step of {how}."""', *["start = t"] * len(self.clock[1:]), *lines, "return position, velocity"]
        return _function("step(t, position, velocity)", lines)

    def _starts(self) -> str:
        rows, body, lines = self.subject.rows, self.body, []
        for arc, steps in self.pieces:
            row = np.searchsorted(rows.t, arc.start)
            position = vectors(self.subject.simulated[row]) if body.steered else complex(arc.x, arc.y)
            causes = [
                event
                for event in body.events
                if abs(event.t - arc.start) < 4 * self.seconds and event.t < arc.start + self.seconds
            ]
            remark = f"  # {one_line(finding.event_name(causes[-1].kind, body))}" if causes else ""
            lines.append(
                f"    ({arc.start:.12g}, {steps}, {number(position, 9)}, {number(complex(arc.vx, arc.vy), 9)}),{remark}"
            )
        head = "# Each stretch of unbroken motion starts afresh: its time, number of steps, position and velocity."
        return "\n".join([head, "STARTS = [", *lines, "]"])

    def _main(self) -> str:
        if self.law.steered:
            [heading] = statements(
                {"position += moved *": called("turned", 1j, self._heading(self.t + self.step / 2))}, _TAKEN
            )
            update = [
                "# The law gives the speed along the path, and the player gives its direction.",
                "moved, velocity = step(t, 0, velocity)",
                heading,
            ]
        else:
            update = ["position, velocity = step(t, position, velocity)"]
        loop = ['print(f"{t:.6f},{position.real:.6f},{position.imag:.6f}")', *update, "t += STEP"]
        lines = [
            'print("t,x,y")',
            "for t, steps, position, velocity in STARTS:",
            "    for _ in range(steps + 1):",
            *(f"        {line}" for line in loop),
        ]
        return f'if __name__ == "__main__":\n{indent("\n".join(lines), "    ")}'

    def _heading_comment(self) -> str:
        result, body = self.subject.result, self.body
        told = " ".join([f"{finding.headline(body, result)}.", *finding.law_sentences(body)])
        source = f"trackfit fitted this to {body.name}{f' in {result.tracks.source}' * bool(result.tracks.source)}."
        how = (
            f"Lengths are in {self.subject.units.length}, times are in seconds, and y is up. A vector is a complex "
            "number, x + 1j * y, so abs(v) is its length and 1j * v is v turned left."
        )
        paragraphs = ("\n".join(f"# {line}" for line in wrap(one_line(text), 110)) for text in (told, source, how))
        return '"""A fitted law. Run it to print the motion as t,x,y."""\n\n' + "\n#\n".join(paragraphs)

    def source(self) -> str:
        constrained = self._constrained()
        functions = [self._acceleration(), constrained, self._step(bool(constrained))]
        main = self._main()
        code = "\n".join([*functions, main])
        helpers = [*(text for name, text in _OWN_HELPERS.items() if f"{name}(" in code), *helper_sources(code)]
        imports = [f"import {name}" for name in ("cmath", "math") if re.search(rf"\b{name}\.", code + "".join(helpers))]
        constants = [line for line in self.constants if re.search(rf"\b{line.split()[0]}\b", code)]
        constants.append(f"STEP = {number(self.seconds, 12)}  # s")
        top = [
            self._heading_comment(),
            "\n".join(imports),
            "\n".join(constants),
            self._starts(),
            "\n".join(self.tables.values()),
        ]
        return "\n\n\n".join(filter(None, ["\n\n".join(filter(None, top)), *functions, *helpers, main])) + "\n"


def _function(signature: str, lines: list[str]) -> str:
    return f"def {signature}:\n{indent('\n'.join(lines), '    ')}"


def _corners(t: Floats, values: Floats | Vectors, tolerance: float) -> list[int]:
    """Few rows, between which straight lines pass within the tolerance of all."""
    rows = [0, len(t) - 1]
    while (off := abs(values - np.interp(t, t[rows], values[rows]))).max() > tolerance and len(rows) < 120:
        rows = sorted([*rows, int(np.argmax(off))])
    return rows
