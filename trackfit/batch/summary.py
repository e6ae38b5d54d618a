"""The two files that compare a batch's results: summary.csv and index.html."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from trackfit.batch.inputs import INDEX, SUMMARY
from trackfit.batch.worker import Outcome
from trackfit.output import atomic_folder
from trackfit.text import counted, printable
from trackfit.tracks.csv_table import write_csv
from trackfit.version import __version__

_TEXTS = ("input", "folder", "status", "reason", "object", "verdict", "law", "length_unit")
_NUMBERS = ("tick_hz", "rms")
# These place a scene rather than describe its physics, so the page leaves them to the table.
_NOT_COMPARED = ("_x", "_y", "_t", "direction", "normal", "recoil", "_before", "_after", "path_length", "_angle")
_MASS_RATIO = ".mass_ratio"


@dataclass(frozen=True)
class _Row:
    """One object of one input, or one input that failed."""

    facts: dict[str, Any]
    constants: dict[str, tuple[float, float, str]]


def write_summary(outcomes: Sequence[Outcome], folder: Path, inputs: Iterable[Path]) -> None:
    rows = [row for outcome in outcomes for row in _rows(outcome)]
    with atomic_folder(folder, inputs=inputs) as staging:
        _write_table(rows, staging / SUMMARY)
        (staging / INDEX).write_text(_page(rows, outcomes), encoding="utf-8")


def _rows(outcome: Outcome) -> list[_Row]:
    status = "failed" if outcome.status == "failed" else "done"
    facts = {"input": outcome.input, "folder": outcome.folder, "status": status, "reason": outcome.reason}
    if outcome.fit is None:
        return [_Row(facts, {})]
    facts |= {"length_unit": outcome.fit["length_unit"], "tick_hz": outcome.fit["clock"]["tick_hz"]}
    return [
        _Row(
            facts
            | {key: body[key] for key in ("verdict", "law", "rms") if key != "law" or body["verdict"] != "unexplained"}
            | {"object": body["name"], "reason": " ".join(body["reasons"]), "headline": headline},
            constants,
        )
        for body, constants, headline in zip(outcome.fit["objects"], outcome.constants, outcome.headlines, strict=True)
    ]


def _write_table(rows: list[_Row], path: Path) -> None:
    table = {key: np.array([row.facts.get(key) or "" for row in rows], object) for key in _TEXTS}
    table |= {key: np.array([row.facts.get(key) for row in rows], float) for key in _NUMBERS}
    for name in dict.fromkeys(name for row in rows for name in row.constants):
        pairs = [row.constants.get(name, (None, None))[:2] for row in rows]
        table[name], table[f"{name}_error"] = np.array(pairs, float).T
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [table], rounded=table)


def _page(rows: list[_Row], outcomes: Sequence[Outcome]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("trackfit.batch", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    fitted = [row for row in rows if row.facts["status"] == "done"]
    page = templates.get_template(INDEX).render(
        heading=f"{counted(len(outcomes), 'input')} compared",
        fitted=[row.facts for row in fitted],
        failed=[row.facts for row in rows if row.facts["status"] == "failed"],
        charts=_charts(fitted, {key: title for outcome in outcomes for key, title in outcome.titles.items()}),
        version=__version__,
    )
    return printable(page)


def _charts(rows: list[_Row], titles: dict[str, str]) -> list[dict[str, Any]]:
    """For each constant in each unit, every object's value and error bar on one axis."""
    from trackfit.physics.digits import show
    from trackfit.physics.measured import Measured

    found: dict[tuple[str, str], list[tuple[_Row, float, float]]] = {}
    for row in rows:
        ratio = next((name for name in row.constants if name.endswith(_MASS_RATIO)), None)
        owner, is_heavier = ratio and ratio.removesuffix(_MASS_RATIO), ratio and row.constants[ratio][0] < 1
        for name, (value, error, unit) in row.constants.items():
            # Each of two bodies that collide has the other's numbers, with the ratio of masses turned over.
            is_mirror = is_heavier and name.startswith(f"{owner}.") and (name == ratio or name.endswith("restitution"))
            if not name.endswith(_NOT_COMPARED) and math.isfinite(value) and not is_mirror:
                found.setdefault((name, unit), []).append((row, value, error))
    objects = Counter(row.facts["input"] for row in rows)
    charts = []
    # The constants of forces come before quantities such as the launch speed.
    for (name, unit), entries in sorted(found.items(), key=lambda item: ("." not in item[0][0], -len(item[1]))):
        values = [value for _, value, _ in entries]
        margin = max(
            median(error if math.isfinite(error) else 0 for *_, error in entries) * 2, 0.1 * (max(values) - min(values))
        )
        low, high = min(values) - (margin or 1), max(values) + (margin or 1)
        points = [
            {
                "folder": row.facts["folder"],
                "name": row.facts["input"] + f": {row.facts['object']}" * (objects[row.facts["input"]] > 1),
                "is_good": row.facts["verdict"] == "good",
                "text": show(Measured(value, error, unit)),
                "places": [_place(number, low, high) for number in (value - error, value, value + error)],
            }
            for row, value, error in entries
        ]
        title = titles[name].removesuffix(": size") + ", heavier over lighter" * name.endswith(_MASS_RATIO)
        middle = {
            "text": show(Measured(float(f"{median(values):.4g}"), 0, unit)),
            "place": _place(median(values), low, high),
        }
        charts.append({"title": title, "points": points, "median": middle})
    return charts


def _place(value: float, low: float, high: float) -> float:
    """How far along its chart a value is, in percent."""
    return round(100 * min(1, max(0, (value - low) / (high - low or 1))), 2)
