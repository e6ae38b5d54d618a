"""The page's tables, as plain text cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from trackfit.fitting.result import Body, CrossCheck, Result
from trackfit.physics import words
from trackfit.physics.digits import Units, plain, seconds, show
from trackfit.physics.measured import Measured
from trackfit.physics.records import Event, FittedTerm
from trackfit.physics.words import capital
from trackfit.reporting import finding
from trackfit.reporting.fit_json import as_json_value
from trackfit.thresholds import THRESHOLDS

_MOST_ROWS = 40
_RULED_OUT = THRESHOLDS.clear_lead
_NAMES = {
    "accel": "size",
    "per_tick": "speed kept",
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


def tables(body: Body, result: Result) -> list[Table]:
    """Those that have rows. A law that explains nothing gets no constants, which would be read as findings."""
    units = Units(result.length_unit)
    found = [constants(body, result), _quantities(body), _events(body), _intervals(body)]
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
    for key, number in term.parameters.items():
        given = " (given)" * (key in term.fixed)
        if key == "per_tick":
            yield _name(key), "", f"× {show(number)}"
        else:
            per_tick = show(term.per_tick[key]) if key in term.per_tick else ""
            name = _DIRECTION_FROM.get(term.aim, key) if key == "direction" else _name(key)
            yield name, show(number, per_mass=term.kind != "gravity") + given, per_tick


def _quantities(body: Body) -> Table:
    start = "launch" if finding.events_of(body, "launch") else "starting"
    rows = [
        (capital(_name(key).replace("launch", start)), show(number, per_mass=True))
        for key, number in body.quantities.items()
    ]
    return Table("The flight", ("Quantity", "Value"), list(rows))


def _events(body: Body) -> Table:
    rows = [(seconds(event.t), _event_title(event, body), _event_values(event.parameters)) for event in body.events]
    return Table("Events", ("Time", "Event", "Measured"), list(rows))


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
    note = f"These are the first {_MOST_ROWS} of {len(table.rows):,}; fit.json has them all. {table.note}"
    return Table(table.title, table.head, table.rows[:_MOST_ROWS], note.strip())
