"""Figures of energy per unit mass."""

from typing import Any

import numpy as np

from trackfit.motion.arrays import dot, vectors
from trackfit.physics.plots import near
from trackfit.reporting.colours import GREEN, INK, PURPLE, SIMULATED
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import compare, mark_edges, shade_modes, time_chart, titled
from trackfit.reporting.figures.style import DASHES
from trackfit.reporting.subject import Subject


def ke_vs_time(subject: Subject) -> Chart:
    rows = subject.rows
    chart = time_chart(subject, "Kinetic energy against time", f"Kinetic energy ({subject.units.energy})")
    compare(chart, subject, (rows.t, rows.kinetic), (rows.t, rows.sim_kinetic), from_zero=True)
    if subject.is_explained:
        shade_modes(chart, subject)
    chart.follow = rows.t, rows.kinetic
    chart.caption = f"Kinetic energy per unit mass from the measured positions{_beside(subject)}."
    return chart


def ke_vs_radius(subject: Subject) -> Chart:
    """Against height under an upright weight with no centre, and otherwise against path length."""
    rows, units, path = subject.rows, subject.units, subject.simulated_path
    if subject.fields:
        name, label, x = "radius", "Distance from the centre", rows.radius
        # The line must not join two rows whose radii are from different centres.
        moved, sim_x = np.hypot(*np.diff(path, axis=0, prepend=np.nan).T), subject.bridged(rows.sim_radius)
        sim_x = np.where(abs(np.diff(sim_x, prepend=np.nan)) > 1.001 * moved, np.nan, sim_x)
    elif (up := subject.law.up) and abs(up.imag) > 0.9:
        name, label, x, sim_x = "height", "Height", dot(vectors(subject.measured), up), dot(vectors(path), up)
    else:
        name, label, x, sim_x = "path length", "Path length", rows.path_length, rows.path_length
    title = titled(subject, f"Kinetic energy against {name}")
    chart = Chart(title, f"{label} ({units.length})", f"Kinetic energy ({units.energy})")
    compare(chart, subject, (x, rows.kinetic), (sim_x, rows.sim_kinetic), from_zero=True)
    mark_edges(chart, subject.fields)
    chart.follow = x, rows.kinetic
    if name == "path length":
        chart.caption = "Against the distance travelled, the slope of the kinetic energy is the force along the path."
    elif len(subject.fields) > 1:
        chart.caption = "The radius is from the centre whose field holds the body, or else from the nearest one."
    else:
        chart.caption = f"If no energy were lost or gained, every pass through one {name} would have the same energy."
    if (check := subject.body.cross_check) and subject.is_explained:
        places, energies = np.interp([check.t1, check.t2], rows.t, x), [check.kinetic1, check.kinetic2]
        look: dict[str, Any] = {"marker": "D", "markersize": 5, "markerfacecolor": "white", "linewidth": 1, "zorder": 4}
        chart.line(places, energies, "Cross-check", INK, **look)
    return chart


def energy_budget(subject: Subject) -> Chart | None:
    rows = subject.rows
    if not (subject.is_explained and subject.body.terms and np.isfinite(rows.sim_kinetic).any()):
        return None
    chart = time_chart(subject, "Energy budget", f"Energy ({subject.units.energy})")
    stored, lost = (
        np.where(np.isfinite(rows.sim_kinetic), np.nan_to_num(part), np.nan)
        for part in (rows.sim_potential, rows.sim_lost)
    )
    floor = np.nanmin(stored)
    driven = np.nanmax(np.fmax.accumulate(lost) - lost) > 0.02 * np.nanmax(rows.sim_kinetic)
    if driven and np.nanmax(stored) == floor:
        return None  # It would only mirror the kinetic energy.
    lines = {"Kinetic": rows.sim_kinetic, "Potential": stored - floor, "Lost less gained" if driven else "Lost": lost}
    for (label, values), colour, dashes in zip(lines.items(), (SIMULATED, GREEN, PURPLE), DASHES, strict=False):
        if label == "Kinetic" or np.nanmax(abs(values)) > 1e-3 * np.nanmax(rows.sim_kinetic):
            chart.line(rows.t, subject.line(values), label, colour, linestyle=dashes, linewidth=1.7)
    total = np.where(subject.counted, rows.kinetic + stored - floor + lost, np.nan)
    chart.dots(rows.t, total, "Sum, measured")
    chart.limit(*lines.values(), near(total, np.concatenate(list(lines.values()))))
    chart.follow = rows.t, rows.sim_kinetic
    chart.caption = (
        "Where the energy goes under the fitted law: with the measured kinetic energy, the sum should stay level."
    )
    return chart


def _beside(subject: Subject) -> str:
    if not subject.is_simulated:
        return ""
    return ", beside a simulation of the " + (
        "fitted law" if subject.is_explained else "closest law, which does not fit"
    )
