"""The result in a few plain lines."""

import re
from collections.abc import Iterator

from trackfit.fitting.result import Clock, Result
from trackfit.physics import words
from trackfit.physics.digits import plain, with_error
from trackfit.physics.integrators import CONTINUOUS
from trackfit.reporting import finding
from trackfit.reporting.advice import next_command, seen_sentences
from trackfit.reporting.card import card
from trackfit.reporting.fit_json import stamped
from trackfit.reporting.groups import Group, groups
from trackfit.reporting.subject import subjects
from trackfit.reporting.tables import Table
from trackfit.text import counted, one_line, printable

_NUMBER = re.compile(r"[\d.]+ ± [\d.]+")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_MOST_NAMED = 6


def summary(result: Result, command: str | None = None) -> str:
    """The law, the verdict and the next step for each object, then the notes that bear on them.

    `command` is the one that made the result.
    """
    command = stamped(result, command).command
    blocks = ["\n  ".join(filter(None, _lines(group, command))) for group in groups(subjects(result))]
    text = "\n".join(blocks)
    closing = [_clock(result.clock, text), finding.unit_sentence(result)]
    return "\n".join([text, *filter(None, closing)])


def _lines(group: Group, command: str | None) -> Iterator[str]:
    body, first, result = group.body, group.first, group.first.result
    yield one_line(f"{body.name}: {finding.headline(body, result)}")
    law = finding.law_sentences(body)
    if figures := card(body, first.track, result):
        yield from _aligned(figures)
        told = {number for row in figures.rows for number in _NUMBER.findall(row[1])}
        law = [" ".join(each for each in _SENTENCE_END.split(line) if _tells_more(each, told)) for line in law]
    yield from map(one_line, law)
    if len(group.members) > 1:
        names = [one_line(each.body.name) for each in group.members]
        shown = (
            names if len(names) <= _MOST_NAMED else [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
        )
        yield f"They are {words.listed(shown)}." + " The constants are pooled over them." * first.is_explained
    elif len(result.objects) > 1:
        yield f"It starts at {finding.start_of(first.track, first.units)}."
    if len(body.integrators) == 1 and body.integrators[0] != CONTINUOUS.name:
        yield finding.integrator_sentence(body)
    yield f"Verdict: {body.verdict}. {finding.fit_sentence(body, first.units)}".strip()
    yield from (f"- {one_line(reason)}" for reason in body.reasons)
    if advice := body.advice:
        yield from map(one_line, seen_sentences(body))
        yield one_line(f"Next: {advice.step}")
        if again := next_command(advice, command):
            yield f"  {printable(again)}".replace("\n", "\N{REPLACEMENT CHARACTER}")


def _tells_more(sentence: str, told: set[str]) -> bool:
    own = set(_NUMBER.findall(sentence))
    return not own or not own <= told


def _aligned(table: Table) -> Iterator[str]:
    """Each cell has its unit, so the columns need no heads."""
    widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    for row in table.rows:
        yield "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _clock(clock: Clock, text: str) -> str:
    """Only what was corrected, and the tick if the text counts in ticks."""
    notes = []
    if clock.tick_hz and not clock.assumed:
        notes.append(f"The game ticks {with_error(clock.tick_hz, clock.tick_hz_error)} times a second.")
    elif clock.tick_hz and "tick" in text:
        notes.append(f"One tick per frame is assumed: {plain(clock.tick_hz, 4)} a second.")
    if repeats := clock.repeated_frames:
        notes.append(f"{counted(repeats, 'repeated frame')} {'was' if repeats == 1 else 'were'} left out.")
    return " ".join(notes)
