"""What most figures of one object share: a title, a time axis with events, and measurements beside the simulation."""

from collections.abc import Iterable, Sequence

import numpy as np

from trackfit.fitting.result import Body
from trackfit.physics.plots import Field
from trackfit.physics.records import Event
from trackfit.reporting.colours import GREY, MEASURED, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.style import drawable
from trackfit.reporting.finding import event_name, term_name
from trackfit.reporting.subject import Subject
from trackfit.tracks.record import Floats

TIME = "Time (s)"
_MOST_NAMED = 6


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
        if kind.endswith("_field") and len(events) <= _MOST_NAMED:
            for t in times:
                chart.rules([t], event_name(kind))
        else:
            chart.rules(times, event_name(kind, body, len(times)))


def controls(subject: Subject) -> dict[str, list[tuple[float, float]]]:
    """Each engine and brake by name, with the start and the length of each use."""
    body = subject.body
    return {
        term_name(body, place): [
            (on, off - on) for on, off in np.clip(np.where(np.isnan(spans), subject.span, spans), *subject.span)
        ]
        for place, term in enumerate(body.terms)
        if (spans := term.intervals)
    }


def shade_controls(chart: Chart, subject: Subject) -> None:
    for row, (name, bars) in enumerate(controls(subject).items()):
        colour, whole_height = run_colour(row + 1), chart.axes.get_xaxis_transform()
        shade = chart.axes.broken_barh(bars, (0, 1), color=colour, alpha=0.13, linewidth=0, transform=whole_height)
        chart.key(f"{name} on", shade)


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


def near(values: Floats, main: Floats) -> Floats:
    """The values that would no more than double the range of the main ones."""
    main = main[np.isfinite(main)]
    return values[abs(values - (main.min() + main.max()) / 2) <= 1.5 * np.ptp(main)] if len(main) else values
