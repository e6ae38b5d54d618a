"""Figures that show how well the law and the clock fit."""

import numpy as np

from trackfit.motion.arrays import vectors
from trackfit.physics.plots import near
from trackfit.reporting.colours import GREY, INK, MEASURED, MUTED, ORANGE
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import compare, time_chart
from trackfit.reporting.subject import Subject


def position_vs_time(subject: Subject) -> Chart | None:
    if subject.fields or len(subject.axes) < 2:
        return None
    return positions(subject)


def positions(subject: Subject) -> Chart:
    t, count = subject.rows.t, len(subject.axes)
    labels = [f"{'xy'[axis]} ({subject.units.length})" for axis in subject.axes]
    chart = time_chart(subject, "Position against time", *labels, heights=[(2.56 / count) - 0.16] * count)
    for panel, axis in enumerate(subject.axes):
        compare(chart, subject, (t, subject.measured[:, axis]), (t, subject.simulated[:, axis]), panel=panel)
    chart.caption = "The measured positions, with no smoothing."
    return chart


def residuals(subject: Subject) -> Chart | None:
    rows, counted = subject.rows, subject.counted
    miss = vectors(subject.measured - subject.simulated)
    if not np.isfinite(miss[counted]).any():
        return None
    if len(subject.axes) == 2:
        miss = miss * np.exp(-1j * np.nan_to_num(np.arctan2(rows.sim_vy, rows.sim_vx)))
        parts = {"Along": miss.real, "Across": miss.imag}
        if np.nanmax(abs(miss.imag[counted])) < 1e-3 * np.nanmax(abs(miss[counted])):
            del parts["Across"]  # A steered path is followed rather than predicted.
    else:
        parts = {"Residual": miss.real + miss.imag}
    labels = [f"{name} ({subject.units.length})" for name in parts]
    chart = time_chart(subject, "Residuals", *labels, heights=[2.56 / len(parts) - 0.16] * len(parts))
    main = np.concatenate([values[counted] for values in parts.values()])
    for panel, values in enumerate(parts.values()):
        chart.panels[panel].axhline(0, color=MUTED, linewidth=0.7)
        chart.dots(rows.t[counted], values[counted], "Fitted", panel=panel)
        chart.dots(rows.t[~counted], values[~counted], "Not fitted", GREY, panel)
        chart.limit(main, -main, near(values[~counted], main), panel=panel)
    split = ", along the path and across it" if len(parts) == 2 else ""
    chart.caption = f"Measured less simulated position{split}: a slow wave comes from the tracking or a missing force."
    return chart


def timing(subject: Subject) -> Chart | None:
    rows, counted = subject.rows, subject.counted
    lag = 1000 * (subject.track.t - rows.t)
    if len(lag) < 3 or np.ptp(lag[counted]) < 0.05 * 1000 * np.median(np.diff(subject.track.t)):
        return None
    labels = f"Energy ({subject.units.energy})", "Lag (ms)"
    chart = time_chart(subject, "Raw against corrected timing", *labels, heights=(1.5, 0.74))
    raw, corrected = rows.raw_kinetic[counted], rows.kinetic[counted]
    chart.dots(rows.t[counted], raw, "On the file's clock", ORANGE, marker="x", markeredgewidth=0.8)
    chart.dots(rows.t[counted], corrected, "On the corrected clock", MEASURED)
    chart.limit(corrected, near(raw, np.append(corrected, [0.0])), [0.0])
    chart.dots(rows.t[counted], lag[counted], colour=INK, panel=1, markersize=2.4)
    chart.caption = (
        "Repeated and late frames put false spikes in the kinetic energy, so each frame's time is corrected by its lag."
    )
    return chart
