"""Figures of when each control is on."""

import numpy as np

from trackfit.reporting.colours import run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import bars, compare, shade_modes, time_chart
from trackfit.reporting.subject import Subject


def burns(subject: Subject) -> Chart | None:
    rows = subject.rows
    controls = {row: mode for row, mode in enumerate(subject.modes) if mode.axis is None}
    if not controls or not any(term.component.switched for term in subject.law):
        return None
    strip = 0.22 * len(controls) + 0.06
    title = "The pedals" if subject.body.steered else "Burns"
    chart = time_chart(subject, title, f"Speed ({subject.units.speed})", "On", heights=(max(1.4, 2.24 - strip), strip))
    compare(chart, subject, (rows.t, rows.speed), (rows.t, np.sqrt(2 * rows.sim_kinetic)), from_zero=True)
    shade_modes(chart, subject)
    for line, (row, mode) in enumerate(controls.items()):
        chart.panels[1].broken_barh(bars(mode), (line - 0.35, 0.7), color=run_colour(row + 1), linewidth=0)
    chart.name_rows([mode.label.removesuffix(" on") for mode in controls.values()], panel=1)
    chart.follow = rows.t, rows.speed
    chart.caption = "The speed, over the times at which the fit finds each control to be on."
    return chart


def velocity_vs_time(subject: Subject) -> Chart | None:
    """For a body whose axes the game treats apart."""
    rows, count = subject.rows, len(subject.axes)
    is_keyed = any(mode.axis is not None for mode in subject.modes)
    if (
        not (is_keyed or any(name in subject.body.quantities for name in ("jump_speed", "top_speed")))
        or subject.body.steered
    ):
        return None
    labels = [f"v{'xy'[axis]} ({subject.units.speed})" for axis in subject.axes]
    chart = time_chart(subject, "Velocity against time", *labels, heights=[(2.9 / count) - 0.16] * count)
    for panel, axis in enumerate(subject.axes):
        measured, fitted = ((rows.vx, rows.sim_vx), (rows.vy, rows.sim_vy))[axis]
        compare(chart, subject, (rows.t, measured), (rows.t, fitted), panel=panel)
        shade_modes(chart, subject, axis, panel)
        shade_modes(chart, subject, None, panel)
    chart.follow = rows.t, (rows.vx, rows.vy)[subject.axes[0]]
    chart.caption = "Each axis's velocity, shaded by what the fit finds to be acting: a slope is an acceleration."
    return chart
