"""What the page's player needs: the stage, and where each marker is at each moment."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from trackfit.physics.plots import Mark
from trackfit.reporting.colours import INK
from trackfit.reporting.embedding import photograph_url
from trackfit.reporting.figures.export import Pictures
from trackfit.reporting.subject import Subject, common_view
from trackfit.reporting.view import is_dark
from trackfit.tracks.record import Floats

_STAGE_WIDTH = 1200
_MOST_POINTS = 72_000
"""Over all objects and markers. Longer tracks are thinned, which keeps the page small."""


def player_data(subjects: Sequence[Subject], pictures: Pictures) -> dict[str, Any]:
    """Places are in pixels on the stage, or in thousandths of a figure."""
    view, scene = common_view(subjects), subjects[0].result.tracks.scene
    zoom = _STAGE_WIDTH / view.width

    def on_stage(points: Any) -> Floats:
        return (np.asarray(points) - [view.left, view.top]) * [zoom, -zoom]

    def outline(mark: Mark) -> str:
        places = [f"{x:.1f} {y:.1f}" for x, y in on_stage([(z.real, z.imag) for z in mark.points])]
        return f"M{'L'.join(places)}" + "m-9 0h18m-9 -9v18" * (mark.style == "point")

    picture = view.picture(scene, _STAGE_WIDTH) if scene else None
    objects: list[dict[str, Any]] = []
    for subject in subjects:
        markers = {p.name: p.marker for p in pictures.get(subject.place, ()) if p.marker is not None}
        t, (start, end) = subject.rows.t, subject.span
        rows = np.flatnonzero((t >= start) & (t <= end))
        most = max(2, _MOST_POINTS // len(subjects) // (len(markers) + 3))
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)]
        steps = np.diff(t[rows])
        objects.append(
            {
                "name": subject.body.name,
                "colour": subject.colour,
                "t": t[rows].round(4).tolist(),
                "leaps": (np.flatnonzero(np.diff(np.cumsum(subject.leaps)[rows]))).tolist(),
                "longestStep": 3 * float(np.percentile(steps, 90)) if len(steps) else 0,
                "measured": _pairs(on_stage(subject.measured[rows])),
                "simulated": _pairs(on_stage(subject.simulated_path[rows])) if subject.is_simulated else [],
                "markers": {name: _pairs(1000 * marker[rows]) for name, marker in markers.items()},
            }
        )
    fields = dict.fromkeys(field for subject in subjects for field in subject.fields)
    return {
        "size": (_STAGE_WIDTH, round(view.height * zoom)),
        "scene": picture and photograph_url(picture),
        "pen": "white" if picture and is_dark(picture) else INK,
        "fields": [
            (*on_stage(field.centre).round(1).tolist(), round((field.radius or 0) * zoom, 1)) for field in fields
        ],
        "marks": [{"style": mark.style, "path": outline(mark)} for subject in subjects for mark in subject.marks],
        "start": min(each["t"][0] for each in objects),
        "end": max(each["t"][-1] for each in objects),
        "objects": objects,
    }


def _pairs(points: Floats) -> list[Any]:
    """None for a point that does not exist."""
    return [pair if math.isfinite(sum(pair)) else None for pair in points.round(1).tolist()]
