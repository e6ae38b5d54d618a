"""The figures that the law's components and the event rules describe for themselves."""

from collections.abc import Iterator

import numpy as np

from trackfit.motion.arrays import vectors
from trackfit.physics.plots import Plot, Series, Trace
from trackfit.reporting.colours import GREEN, INK, MEASURED, PURPLE, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import compare, time_chart, titled
from trackfit.reporting.figures.style import DASHES, drawable
from trackfit.reporting.finding import by_rule
from trackfit.reporting.subject import Subject


def own_charts(subject: Subject) -> Iterator[tuple[str, Chart]]:
    trace = _trace(subject)
    firsts = {term.component.kind: term for term in reversed(subject.law.terms)}
    # Rows that were not fitted are NaN.
    with np.errstate(invalid="ignore", divide="ignore"):
        plots = [plot for rule, events in by_rule(subject.body) for plot in rule.plots(events, trace)]
        plots += [plot for term in reversed(firsts.values()) for plot in term.component.plots(term, trace)]
    for name, plot in {plot.name: plot for plot in plots}.items():
        yield name, _chart(plot, subject)


def _trace(subject: Subject) -> Trace:
    rows, names = subject.rows, [body.name for body in subject.result.objects]

    def planar(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.where(0 in subject.axes, x, 0) + 1j * np.where(1 in subject.axes, y, 0)

    return Trace(
        name=drawable(subject.body.name, subject.place),
        place=subject.place,
        body=subject.body,
        law=subject.law,
        rivals=tuple(term for rival in subject.body.rivals for term in rival.terms),
        units=subject.units,
        t=rows.t,
        is_fitted=subject.counted,
        is_resting=rows.part == "rest",
        position=vectors(subject.measured),
        velocity=planar(rows.vx, rows.vy),
        fitted_position=vectors(subject.simulated),
        fitted_velocity=planar(rows.sim_vx, rows.sim_vy),
        radius=rows.radius,
        pull=rows.pull,
        other=lambda name: _trace(Subject(subject.result, names.index(name))) if name in names else None,
    )


def _chart(plot: Plot, subject: Subject) -> Chart:
    if plot.x_label is None:
        chart = time_chart(subject, plot.title, plot.y_label)
    else:
        chart = Chart(titled(subject, plot.title), plot.x_label, plot.y_label)
    if plot.measured and plot.fitted:
        compare(chart, subject, plot.measured, plot.fitted)
    for series in plot.series:
        _draw(series, chart, subject)
    for x, label in plot.rules:
        chart.rules([x], label)
    if plot.in_range:
        chart.limit(*plot.in_range)
    chart.follow, chart.counts, chart.caption = plot.measured, plot.counts, plot.caption
    return chart


def _draw(series: Series, chart: Chart, subject: Subject) -> None:
    x, y, label, number = series.x, series.y, series.label, series.number
    match series.style:
        case "dots" if number:
            chart.dots(x, y, label, Subject(subject.result, number - 1).colour, marker="ospdh"[(number - 1) % 5])
        case "dots":
            chart.dots(x, y, label)
        case "bars":
            chart.line(x, y, label, MEASURED, linewidth=1)
        case "law":
            chart.line(x, y, label, run_colour(number), linestyle=DASHES[number % len(DASHES)])
        case "rival":
            chart.line(x, y, label, (GREEN, PURPLE)[number % 2], linestyle=DASHES[1 + number % 2])
        case "sum":
            chart.line(x, y, label, INK)
