"""The page's tables, as plain text cells."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from trackfit.fitting.result import Body, CrossCheck, Result
from trackfit.physics import words
from trackfit.physics.component import Component
from trackfit.physics.digits import Units, plain, seconds, show
from trackfit.physics.engines import EngineTick
from trackfit.physics.integrators import CONTINUOUS
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, FittedTerm
from trackfit.physics.restoring import component_of, restored_law, rule_of
from trackfit.physics.words import capital
from trackfit.reporting import finding
from trackfit.reporting.fit_json import as_json_value
from trackfit.thresholds import THRESHOLDS

_ENGINE_TICKS = 60.0
_MOST_ROWS = 40
_RULED_OUT = THRESHOLDS.clear_lead
_NAMES = {
    "accel": "size",
    "per_tick": "speed kept",
    "launch_speed": "starting speed",
    "launch_angle": "starting angle",
    "work_energy_friction": "friction from work and energy",
    "turn_per_tick": "turn per tick",
    "thrust_to_weight": "thrust over weight",
    "impact_radius": "radius at impact",
    "dvx": "Δvx",
    "dvy": "Δvy",
}
_DIRECTION_FROM: dict[str | None, str] = {
    "heading": "direction, from the tracked angle",
    "velocity": "direction, from the path",
}
_PARTS = {
    "rest": "At rest",
    "flight": "Flight, fitted",
    "after_impact": "After the impact",
    "unexplained": "Unexplained",
}


@dataclass(frozen=True)
class Table:
    title: str
    head: tuple[str, ...]
    rows: list[tuple[str, ...]]
    note: str = ""
    whole_length: int = 0
    """How many rows there would be, if not all were made."""


def tables(body: Body, result: Result, told: Container[str] = ()) -> list[Table]:
    """Those that have rows. A law that explains nothing gets no constants, which would be read as findings.

    The quantities in `told` are shown elsewhere.
    """
    units = Units(result.length_unit)
    found = [constants(body, result), _quantities(body, told), _events(body, result), _intervals(body)]
    every = [*(found if finding.has_law(body) else ()), _rivals(body, units), _parts(body)]
    return [_shortened(table) for table in every if table.rows]


def constants(body: Body, result: Result) -> Table:
    rows = [row for place, term in enumerate(body.terms) for row in _constant_rows(body, place, term)]
    note = "Forces are per unit mass. Each ± is one standard deviation."
    if not any(row[2:] != ("",) for row in rows if row[1:]):
        return Table("Constants", ("Constant", "Value"), [row[:2] for row in rows], note)
    if tick := result.clock.tick_hz:
        note += f" A tick is 1/{plain(tick, 4)} s" + (
            ", if there is one in each frame." if result.clock.assumed else "."
        )
    return Table("Constants", ("Constant", "Per second", "Per tick"), rows, note)


def named_constants(body: Body) -> dict[str, tuple[str, Measured]]:
    """Under keys such as `kind.name` and `kind_2.name`, each number with the title that the tables give it."""
    owners: list[tuple[str, FittedTerm | Event]] = [(finding.term_name(body, at), t) for at, t in enumerate(body.terms)]
    owners += [(finding.label(event.kind), event) for event in body.events if event.other][:1]
    found, seen = dict[str, tuple[str, Measured]](), Counter[str]()
    for title, owner in owners:
        seen[owner.kind] += 1
        prefix = owner.kind if seen[owner.kind] == 1 else f"{owner.kind}_{seen[owner.kind]}"
        found |= {f"{prefix}.{key}": (f"{title}: {_name(key)}", number) for key, number in owner.parameters.items()}
    return found | {key: (capital(_name(key)), number) for key, number in body.quantities.items()}


def cross_check_text(check: CrossCheck, units: Units) -> str:
    level = (
        f", both {plain(check.radius)} {units.length} from the centre"
        if check.radius
        else ", at equal potential energy"
    )
    first, second, path = (plain(number, 4) for number in (check.kinetic1, check.kinetic2, check.path_length))
    return (
        f"Between {seconds(check.t1)} and {seconds(check.t2)}{level}, the kinetic energy goes from {first} to {second} "
        f"{units.energy} over a path of {path} {units.length}. The work of friction is the difference, so with no use "
        f"of the fitted constants, friction = ({first} − {second}) / {path} = {show(check.friction, per_mass=True)}."
    )


def settings(result: Result) -> list[str]:
    """The options that were given, as they would be typed."""
    given = as_json_value({**result.tracks.settings, **result.settings})
    return [
        f"--{name}" if item is True else f"--{name} {item:.15g}" if isinstance(item, float) else f"--{name} {item}"
        for name, value in given.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None and item is not False
    ]


def _name(key: str) -> str:
    return _NAMES.get(key, key.replace("_", " "))


def _constant_rows(body: Body, place: int, term: FittedTerm) -> Iterator[tuple[str, ...]]:
    """A heading, which is a row of one cell, and then a row for each constant."""
    yield (f"{finding.term_name(body, place)} {words.where(term, body)}".strip(),)
    is_weight = component_of(term.kind).up is not Component.up
    for key, number in term.parameters.items():
        given = " (given)" * (key in term.fixed)
        if key == "per_tick":
            yield _name(key), "", f"× {show(number)}"
        else:
            per_tick = show(term.per_tick[key]) if key in term.per_tick else ""
            name = _DIRECTION_FROM.get(term.aim, key) if key == "direction" else _name(key)
            yield name, show(number, per_mass=not is_weight) + given, per_tick


def _quantities(body: Body, told: Container[str]) -> Table:
    rows = [
        (capital(_name(key)), show(number, per_mass=True)) for key, number in body.quantities.items() if key not in told
    ]
    return Table("The flight", ("Quantity", "Value"), list(rows))


def _events(body: Body, result: Result) -> Table:
    """What is true of a pair is told once, in a row of its own under the first of the two."""
    rows: list[tuple[str, ...]] = []
    names, note = [each.name for each in result.objects], ""
    for event in body.events[: _MOST_ROWS + 1]:
        shared = {key: event.parameters[key] for key in rule_of(event.kind).of_the_pair if key in event.parameters}
        own = {key: number for key, number in event.parameters.items() if key not in shared}
        rows.append((seconds(event.t), _event_title(event, body), _event_values(own)))
        if shared and event.other not in names[: names.index(body.name)]:
            rows.append(("", f"Both together: {body.name} and {event.other}", _event_values(shared)))
            note = f"Sums over two bodies are for each unit of the mass of {body.name}."
    return Table("Events", ("Time", "Event", "Measured"), rows, note, len(body.events))


def engines(body: Body, result: Result) -> Table:
    rate, law = result.clock.tick_hz or _ENGINE_TICKS, restored_law(body)
    is_exact = body.integrators[:1] == (CONTINUOUS.name,) or not result.clock.tick_hz
    tick = EngineTick.under(sum(term.component.damping(term) for term in law), 1 / rate, is_exact)
    found = (
        [each for term in body.terms for each in component_of(term.kind).engine_settings(term, tick)]
        if tick.kept > 0
        else []
    )
    found += [each for rule, _ in finding.by_rule(body) for each in rule.engine_settings(body)]
    rows: list[tuple[str, ...]] = []
    for engine in sorted({each.engine for each in found}):
        rows += [(engine,), *((each.name, show(each.value)) for each in found if each.engine == engine)]
    note = f"For {plain(rate, 4)} steps a second. Terms that are not here have no setting: apply them as the code does."
    return Table("In a game engine", ("Setting", "Value"), rows, note)


def _event_title(event: Event, body: Body) -> str:
    return capital(finding.event_name(event.kind, body)) + (f" with {event.other}" if event.other else "")


def _event_values(parameters: Mapping[str, Measured]) -> str:
    return "; ".join(f"{_name(key)} {show(number, per_mass=True)}" for key, number in parameters.items())


def _intervals(body: Body) -> Table:
    spans = sorted(
        (on, off, finding.term_name(body, place))
        for place, term in enumerate(body.terms)
        for on, off in term.intervals or ()
    )
    rows = [(name, seconds(on), seconds(off), seconds(off - on)) for on, off, name in spans]
    return Table("When each control is on", ("Control", "From", "To", "For"), list(rows))


def _rivals(body: Body, units: Units) -> Table:
    is_beaten = any(rival.loses_by < -_RULED_OUT for rival in body.rivals)
    standing = "the law that was given" if is_beaten else "the best" if finding.has_law(body) else "the closest"
    rows = [(capital(body.law), plain(body.rms, 2), standing)]
    rows += [(capital(rival.law), plain(rival.rms, 2), _standing(rival.loses_by)) for rival in body.rivals]
    note = (
        "Each miss is over the rows that its law fits. Scores are in chi-squared, after paying for extra constants: "
        f"a law that loses by less than {_RULED_OUT:g} is not ruled out."
    )
    return Table("Rival laws", ("Law", f"Miss, rms ({units.length})", "Standing"), list(rows) if rows[1:] else [], note)


def _standing(loses_by: float) -> str:
    if loses_by < -_RULED_OUT:
        return f"fits far better, by {plain(-loses_by, 2)}"
    return "fits about as well" if loses_by < _RULED_OUT else f"loses by {plain(loses_by, 2)}"


def _parts(body: Body) -> Table:
    rows = [(_PARTS[part.label], seconds(part.start), seconds(part.end)) for part in body.parts]
    return Table("Parts of the track", ("Part", "From", "To"), list(rows) if len(rows) > 1 else [])


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _MOST_ROWS:
        return table
    count = max(len(table.rows), table.whole_length)
    note = f"These are the first {_MOST_ROWS} of {count:,}; fit.json has them all. {table.note}"
    return Table(table.title, table.head, table.rows[:_MOST_ROWS], note.strip())
