"""report.html: one file that needs nothing else."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from trackfit.reporting import finding, tables
from trackfit.reporting.advice import next_command, seen_sentences
from trackfit.reporting.card import card, card_keys
from trackfit.reporting.embedding import data_url, encoded
from trackfit.reporting.figures.export import Pictures
from trackfit.reporting.fit_json import stamped
from trackfit.reporting.groups import Group, groups
from trackfit.reporting.player import player_data
from trackfit.reporting.subject import Subject
from trackfit.text import printable

_MOST_BYTES = 4_900_000
_MOST_OBJECTS_WITH_TABLES = 24
_BEFORE_UNIT = re.compile(r"(?<=±) |(?<=\d) (?=(?:m|s|px|units?|tick|Hz|[NJ]/kg)(?![a-z]))")
_BEFORE_ERROR_OR_UNIT = re.compile(f" (?=±)|{_BEFORE_UNIT.pattern}")


def page(subjects: Sequence[Subject], pictures: Pictures, programs: Mapping[int, tuple[str, str]]) -> str:
    """The page, with as many of the pictures as its size allows. `programs` are file names and code, by place."""
    for share in (0.8, 0.6, 0.4, 0.2, 0.0):
        html = _page(subjects, pictures, _that_fit(pictures, int(share * _MOST_BYTES)), programs)
        if len(html.encode()) <= _MOST_BYTES:
            break
    return html


def _page(
    subjects: Sequence[Subject], pictures: Pictures, shown: Pictures, programs: Mapping[int, tuple[str, str]]
) -> str:
    result, every = stamped(subjects[0].result), groups(subjects)
    featured = [
        {
            "name": subject.body.name,
            "pictures": shown[subject.place],
            "left_out": [picture.name for picture in pictures[subject.place][len(shown[subject.place]) :]],
        }
        for subject in subjects
        if subject.place in pictures
    ]
    return render(
        "page.html",
        result=result,
        findings=list(map(words, every)),
        featured=featured,
        numbers=[_numbers(subject) for subject in subjects[:_MOST_OBJECTS_WITH_TABLES]],
        code=[
            {
                "name": group.first.body.name,
                "engines": tables.engines(group.body, result),
                "program": programs.get(group.first.place),
            }
            for group in every[:_MOST_OBJECTS_WITH_TABLES]
            if group.first.is_explained
        ],
        simulations=list(dict.fromkeys(each.simulation_label for each in subjects if each.is_simulated)),
        overview=shown[None],
        player=player_data(subjects, shown),
        clock=finding.clock_sentence(result.clock),
        unit=finding.unit_sentence(result),
        settings=tables.settings(result),
    )


def words(group: Group) -> dict[str, Any]:
    """What is said of one object, or of several that share a law."""
    body, first, result = group.body, group.first, group.first.result
    return {
        "body": body,
        "members": [_identity(each) for each in group.members],
        "headline": finding.headline(body, result),
        "card": card(body, first.track, result),
        "law": finding.law_sentences(body),
        "is_pooled": len(group.members) > 1 and first.is_explained,
        "fit": finding.fit_sentence(body, first.units),
        "integrators": finding.integrator_sentence(body),
        "seen": seen_sentences(body),
        "next_command": body.advice and next_command(body.advice, stamped(result).command),
    }


def _identity(subject: Subject) -> dict[str, Any]:
    picture = subject.track.picture
    return {
        "name": subject.body.name,
        "start": finding.start_of(subject.track, subject.units),
        "picture": picture is not None and data_url(encoded(Image.fromarray(picture), "png"), "png"),
    }


def _numbers(subject: Subject) -> dict[str, Any]:
    body = subject.body
    check = body.cross_check if subject.is_explained else None
    text = check and tables.cross_check_text(check, subject.units)
    return {"name": body.name, "tables": tables.tables(body, subject.result, card_keys(body)), "cross_check": text}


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
