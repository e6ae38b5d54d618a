"""report.html: one file that needs nothing else."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from trackfit.reporting import finding, tables
from trackfit.reporting.figures.export import Pictures
from trackfit.reporting.fit_json import stamped
from trackfit.reporting.player import player_data
from trackfit.reporting.subject import Subject
from trackfit.text import printable

_MOST_BYTES = 4_900_000
_MOST_OBJECTS_WITH_TABLES = 24
_BEFORE_UNIT = re.compile(r"(?<=±) |(?<=\d) (?=(?:m|s|px|units?|tick|Hz|[NJ]/kg)(?![a-z]))")
_BEFORE_ERROR_OR_UNIT = re.compile(f" (?=±)|{_BEFORE_UNIT.pattern}")


def page(subjects: Sequence[Subject], pictures: Pictures) -> str:
    """The page, with as many of the pictures as its size allows."""
    for share in (0.8, 0.6, 0.4, 0.2, 0.0):
        html = _page(subjects, pictures, _that_fit(pictures, int(share * _MOST_BYTES)))
        if len(html.encode()) <= _MOST_BYTES:
            break
    return html


def _page(subjects: Sequence[Subject], pictures: Pictures, shown: Pictures) -> str:
    result = stamped(subjects[0].result)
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
        "headline": finding.headline(body, subject.result),
        "law": finding.law_sentences(body),
        "fit": finding.fit_sentence(body, units),
        "integrators": finding.integrator_sentence(body),
        "cross_check": check and tables.cross_check_text(check, units),
        "simulation": subject.is_simulated and subject.simulation_label,
    }


def render(template: str, **values: Any) -> str:
    return printable(_templates().get_template(template).render(values))


def _that_fit(pictures: Pictures, room: int) -> Pictures:
    """Every object's first figure, then every object's second, and so on while there is room."""
    shown: Pictures = {owner: [] for owner in pictures}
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
    loader = PackageLoader("trackfit.reporting")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters["unbroken"] = _unbroken
    return templates
