"""What most figures of one object share: a title, a time axis with events, and measurements beside the simulation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from trackfit.fitting.result import Body
from trackfit.physics.plots import Field, Mode, near
from trackfit.physics.records import Event
from trackfit.physics.restoring import rule_of
from trackfit.reporting.colours import GREY, MEASURED, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.style import drawable
from trackfit.reporting.finding import event_name
from trackfit.reporting.subject import Subject
from trackfit.tracks.record import Floats

TIME = "Time (s)"
_MOST_NAMED = 6
_MOST_KINDS = 2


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
    """Kinds that belong in the headline, and all while there are few events."""
    kinds = Counter(event.kind for event in events)
    for kind, count in kinds.items():
        rule, times = rule_of(kind), [event.t for event in events if event.kind == kind]
        if len(events) <= _MOST_NAMED and not rule.in_headline:
            for t in times:
                chart.rules([t], event_name(kind, body))
        elif rule.in_headline or count == 1 or len(kinds) <= _MOST_KINDS:
            chart.rules(times, event_name(kind, body, count))


def bars(mode: Mode) -> list[tuple[float, float]]:
    return [(on, off - on) for on, off in mode.intervals]


def shade_modes(chart: Chart, subject: Subject, axis: int | None = None, panel: int = 0) -> None:
    """Those that act on this axis alone, or else those that act on both."""
    for row, mode in enumerate(subject.modes):
        if mode.axis == axis:
            axes, look = chart.panels[panel], dict[str, Any](color=run_colour(row + 1), alpha=0.16, linewidth=0)
            chart.key(mode.label, axes.broken_barh(bars(mode), (0, 1), transform=axes.get_xaxis_transform(), **look))


def mark_edges(chart: Chart, fields: Sequence[Field]) -> None:
    """On an axis of distance from the centre."""
    for number, field in enumerate(fields, 1):
        if field.radius:
            chart.rules([field.radius], "field's edge" if len(fields) == 1 else f"edge {number}")
        if field.rock:
            chart.rules([field.rock], "hits")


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
    is_simulated = np.isfinite(simulated[1]).any()
    if is_simulated and subject.is_explained:
        chart.backing_dots(x[counted], y[counted], panel)
    else:
        # With no law through them, dots alone would not show their order.
        chart.dots(x[counted], y[counted], "Measured", panel=panel)
        chart.line(x, subject.line(y), colour=MEASURED, panel=panel, linewidth=0.6, zorder=1.5)
    if is_simulated:
        chart.line(simulated[0], subject.line(simulated[1]), subject.simulation_label, panel=panel, linewidth=1.6)
    others = ~counted & (subject.rows.t >= subject.span[0]) & (subject.rows.t <= subject.span[1])
    chart.dots(x[others], y[others], "Not fitted", GREY, panel, zorder=1.5)
    main = np.concatenate([y[counted], simulated[1] if subject.is_explained else [], [0.0] * from_zero])
    chart.limit(main, near(y[others], main), panel=panel)
