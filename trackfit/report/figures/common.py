"""What most figures of one object share: a title, a time axis with events, and measurements beside the simulation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from trackfit.fitting.result import Body
from trackfit.physics.events import Event
from trackfit.physics.run import Field
from trackfit.report.colours import GREY
from trackfit.report.figures.chart import Chart
from trackfit.report.figures.style import drawable
from trackfit.report.finding import event_name
from trackfit.report.subject import Subject
from trackfit.tracks.record import Floats

TIME = "Time (s)"


def titled(subject: Subject, title: str) -> str:
    return f"{title}: {drawable(subject.body.name, subject.place)}" if len(subject.result.objects) > 1 else title


def time_chart(subject: Subject, title: str, *y_labels: str, heights: Iterable[float] = (2.4,)) -> Chart:
    chart = Chart(titled(subject, title), TIME, *y_labels, heights=heights)
    start, end = subject.span
    room = 0.02 * (end - start) or 1.0
    chart.axes.set_xlim(start - room, end + room)
    if subject.is_explained:
        mark_events(chart, subject.body.events, subject.body)
    return chart


def mark_events(chart: Chart, events: Sequence[Event], body: Body | None = None) -> None:
    for kind in dict.fromkeys(event.kind for event in events):
        times = [event.t for event in events if event.kind == kind]
        chart.rules(times, event_name(kind, body, len(times)))


def mark_edges(chart: Chart, fields: Sequence[Field]) -> None:
    """On an axis of distance from the centre."""
    for number, field in enumerate(fields, 1):
        if field.radius:
            chart.rules([field.radius], "field's edge" if len(fields) == 1 else f"edge {number}")
        if field.rock:
            chart.rules([field.rock], "impact")


def compare(
    chart: Chart,
    subject: Subject,
    measured: tuple[Floats, Floats],
    simulated: tuple[Floats, Floats],
    *,
    panel: int = 0,
    from_zero: bool = False,
) -> None:
    """Measurements as dots and the simulation as a line. Wild values outside the fit do not set the scale."""
    (x, y), counted = measured, subject.counted
    chart.dots(x[counted], y[counted], "Measured", panel=panel)
    if np.isfinite(simulated[1]).any():
        chart.line(*simulated, subject.simulation_label, panel=panel)
    others = ~counted & (subject.rows.t >= subject.span[0]) & (subject.rows.t <= subject.span[1])
    chart.dots(x[others], y[others], "Not fitted", GREY, panel, zorder=1.5)
    main = np.concatenate([y[counted], simulated[1] if subject.is_explained else [], [0.0] * from_zero])
    chart.limit(main, near(y[others], main), panel=panel)


def near(values: Floats, main: Floats) -> Floats:
    """The values that would no more than double the range of the main ones."""
    main = main[np.isfinite(main)]
    return values[abs(values - (main.min() + main.max()) / 2) <= 1.5 * np.ptp(main)] if len(main) else values


def with_gaps(t: Floats, values: Floats) -> Floats:
    """The values, with a line through them broken wherever the track has a long gap."""
    steps = np.diff(t, prepend=t[0])
    return np.where(steps > 8 * np.percentile(steps, 90), np.nan, values)
