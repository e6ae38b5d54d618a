"""Figures that show how well the law and the clock fit."""

import numpy as np

from trackfit.motion.arrays import vectors
from trackfit.reporting.colours import GREEN, GREY, INK, MEASURED, MUTED, ORANGE, PURPLE, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import compare, mark_edges, near, time_chart, titled
from trackfit.reporting.figures.style import DASHES
from trackfit.reporting.finding import terms_of
from trackfit.reporting.subject import Subject

_FORMS = {-2.0: "Inverse-square", 0.0: "Constant", 1.0: "Spring"}


def force_vs_radius(subject: Subject) -> Chart | None:
    rows, units, fields = subject.rows, subject.units, subject.fields
    seen = subject.counted & np.isfinite(rows.pull) & (rows.radius > 0)
    if not fields or seen.sum() < 3:
        return None
    title = titled(subject, "Pull against radius")
    chart = Chart(title, f"Distance from the centre ({units.length})", f"Pull ({units.force})")
    radius, pull = rows.radius[seen], rows.pull[seen]
    chart.dots(radius, pull, "Measured")
    mark_edges(chart, fields)
    own = np.argmin([abs(np.hypot(*(subject.measured[seen] - field.centre).T) - radius) for field in fields], axis=0)
    scale = [np.percentile(pull, [3, 97]), np.zeros(1)]
    for place, (term, field) in enumerate(zip(terms_of(subject.body, "central"), fields, strict=True)):
        edge, exponent = field.radius or np.inf, term.parameters["exponent"].value
        inside = (own == place) & (radius < edge)
        if not inside.any():
            continue
        r = np.linspace(radius[inside].min(), field.radius or radius[inside].max(), 100)
        law, outside = term.parameters["strength"].value * r**exponent, [edge, radius.max()] * int(radius.max() > edge)
        label = "Fitted law" if len(fields) == 1 else f"Pull {place + 1}"
        chart.line(
            [*r, *outside], [*law, *np.zeros(len(outside))], label, run_colour(place), linestyle=DASHES[place % 5]
        )
        scale.append(1.3 * law if exponent == 0 else law)
        rivals = _rival_exponents(subject, exponent) if len(fields) == 1 else []
        for power, colour, dashes in zip(rivals, (GREEN, PURPLE), DASHES[1:], strict=False):
            curve = np.median(pull[inside] / radius[inside] ** power) * r**power
            chart.line(r, curve, _FORMS.get(power, f"r^{power:.3g}"), colour, linestyle=dashes)
            scale.append(near(curve, np.concatenate(scale[:3])))
    chart.limit(*scale, near(pull, np.concatenate(scale)))
    chart.follow = rows.radius, rows.pull
    beside = "the fitted law and rival forms scaled to match" if len(fields) == 1 else "the law of each centre"
    chart.caption = f"The measured acceleration towards the centre, less the other forces, beside {beside}."
    return chart


def _rival_exponents(subject: Subject, fitted: float) -> list[float]:
    """The whole powers that came closest, then the well-known ones."""
    pulls = [term for rival in subject.body.rivals for term in rival.terms if term.kind == "central"]
    tried = [term.parameters["exponent"].value for term in pulls]
    return [power for power in dict.fromkeys([-2.0, *tried, *_FORMS]) if power != fitted and power % 1 == 0]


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
