"""report.html: one file that needs nothing else."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from trackfit.report import finding, tables
from trackfit.report.figures.export import Picture
from trackfit.report.fit_json import stamped
from trackfit.report.player import player_data
from trackfit.report.subject import Subject
from trackfit.text import printable

_ROOM_FOR_FIGURES = 2_800_000
"""Characters. With the player and the tables, the page stays under 5 MB."""
_MOST_OBJECTS_WITH_TABLES = 24
_BEFORE_UNIT = re.compile(r"(?<=±) |(?<=\d) (?=(?:m|s|px|units?|Hz|[NJ1]/\w+)(?![a-z]))")
_BEFORE_ERROR_OR_UNIT = re.compile(f" (?=±)|{_BEFORE_UNIT.pattern}")


def page(subjects: Sequence[Subject], pictures: Mapping[int | None, list[Picture]]) -> str:
    """`pictures` has each object's under its place, and those of all objects under None."""
    result, shown = stamped(subjects[0].result), _that_fit(pictures)
    objects = [
        words(subject)
        | {
            "pictures": shown[subject.place],
            "left_out": [picture.name for picture in pictures[subject.place][len(shown[subject.place]) :]],
            "tables": tables.tables(subject.body, result) if subject.place < _MOST_OBJECTS_WITH_TABLES else [],
        }
        for subject in subjects
    ]
    return render(
        "page.html",
        result=result,
        objects=objects,
        overview=shown[None],
        player=player_data(subjects, shown),
        clock=finding.clock_sentence(result.clock),
        unit=finding.unit_sentence(result),
        settings=tables.settings(result),
    )


def words(subject: Subject) -> dict[str, Any]:
    """What is said of one object."""
    body, units = subject.body, subject.units
    check = body.cross_check if subject.is_explained else None
    return {
        "body": body,
        "headline": finding.headline(body),
        "law": finding.law_sentences(body),
        "fit": finding.fit_sentence(body, units),
        "integrators": finding.integrator_sentence(body),
        "cross_check": check and tables.cross_check_text(check, units),
        "simulation": subject.is_simulated and subject.simulation_label,
    }


def render(template: str, **values: Any) -> str:
    return printable(_templates().get_template(template).render(values))


def _that_fit(pictures: Mapping[int | None, list[Picture]]) -> dict[int | None, list[Picture]]:
    """Every object's first figure, then every object's second, and so on while there is room."""
    shown: dict[int | None, list[Picture]] = {owner: [] for owner in pictures}
    room = _ROOM_FOR_FIGURES
    for rank in range(max(map(len, pictures.values()))):
        for owner, own in pictures.items():
            if rank < len(own) and (room := room - len(own[rank].url)) >= 0:
                shown[owner].append(own[rank])
    return shown


def _unbroken(text: str, errors: bool = True) -> str:
    """Keep each number on one line with its unit and, if asked, with its error."""
    return (_BEFORE_ERROR_OR_UNIT if errors else _BEFORE_UNIT).sub("\N{NO-BREAK SPACE}", text)


@cache
def _templates() -> Environment:
    loader = PackageLoader("trackfit.report")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters["unbroken"] = _unbroken
    return templates
