"""Figures for particular kinds of motion: bounces, burns, collisions and taps."""

import numpy as np

from trackfit.physics.digits import show
from trackfit.reporting.colours import INK, MEASURED, SIMULATED, run_colour
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.common import TIME, compare, controls, shade_controls, time_chart, titled
from trackfit.reporting.figures.style import drawable
from trackfit.reporting.finding import events_of, is_tapped
from trackfit.reporting.subject import Subject

_SAME_MOMENT = 0.02
"""Seconds."""


def bounce_heights(subject: Subject) -> Chart | None:
    """The top of each hop above the floor, which is any surface that faces against gravity."""
    rows, up = subject.rows, subject.up
    if up is None:
        return None
    normals = [
        (e.t, e.parameters["normal"].value) for e in events_of(subject.body, "bounce") if "normal" in e.parameters
    ]
    landings = np.array([t for t, angle in normals if up @ [np.cos(angle), np.sin(angle)] > 0.9])
    height, simulated = np.where(subject.counted, subject.measured @ up, -np.inf), subject.simulated @ up
    tops = {}
    for number, hop in enumerate(np.split(np.arange(len(height)), np.searchsorted(rows.t, landings))):
        # A hop counts only if its top was seen.
        if len(hop) > 2 and (top := hop[np.argmax(height[hop])]) != hop[-1] and (top != hop[0] or number == 0):
            tops[number] = top
    if len(tops) < 2:
        return None
    before = np.maximum(np.searchsorted(rows.t, landings) - 1, 0)
    rising = np.nan_to_num(np.column_stack([rows.sim_vx, rows.sim_vy])[before]) @ up
    floor = np.median(subject.measured[before] @ up + rising * (landings - rows.t[before]))
    numbers, top_rows = np.array(list(tops), float), list(tops.values())
    chart = Chart(titled(subject, "Bounce heights"), "Bounces so far", f"Height reached ({subject.units.length})")
    chart.dots(numbers, height[top_rows] - floor, "Measured", markersize=7 if len(tops) < 40 else 3.6)
    chart.line(numbers, simulated[top_rows] - floor, "Simulation")
    chart.limit(height[top_rows] - floor, simulated[top_rows] - floor, [0.0])
    chart.counts = True
    chart.caption = "The top of each hop: without drag, each is the one before times the restitution squared."
    return chart


def restitution(subject: Subject) -> Chart | None:
    bounces = enumerate(events_of(subject.body, "bounce"), 1)
    found = {number: event.parameters["restitution"] for number, event in bounces if "restitution" in event.parameters}
    if len(found) < 2:
        return None
    numbers = np.array(list(found), float)
    values, errors = np.array([(number.value, number.error) for number in found.values()]).T
    chart = Chart(titled(subject, "Restitution of each bounce"), "Bounce", "Restitution")
    bars = np.column_stack([values - errors, values + errors, np.full(len(values), np.nan)])
    chart.line(np.repeat(numbers, 3), bars.ravel(), colour=MEASURED, linewidth=1)
    chart.dots(numbers, values, "Each bounce")
    if overall := subject.body.quantities.get("restitution"):
        chart.line(numbers[[0, -1]], [overall.value] * 2, f"Overall, {show(overall)}", SIMULATED)
    around = np.nanmedian(values) + np.array([-1, 1]) * max(0.02, 2 * np.nanmedian(errors))
    reach = np.fmin(errors, 3 * np.nanmedian(errors))
    chart.limit(values, values - reach, values + reach, around)
    chart.counts = True
    chart.caption = "The share of its speed into the surface that each bounce gives back, with one standard deviation."
    return chart


def burns(subject: Subject) -> Chart | None:
    rows, body = subject.rows, subject.body
    engines = controls(subject)
    if not engines:
        return None
    strip = 0.22 * len(engines) + 0.06
    title = "Throttle and brake" if any(term.kind == "brake" for term in body.terms) else "Burns"
    chart = time_chart(subject, title, f"Speed ({subject.units.speed})", "On", heights=(max(1.4, 2.24 - strip), strip))
    compare(chart, subject, (rows.t, rows.speed), (rows.t, np.sqrt(2 * rows.sim_kinetic)), from_zero=True)
    shade_controls(chart, subject)
    for row, bars in enumerate(engines.values()):
        chart.panels[1].broken_barh(bars, (row - 0.35, 0.7), color=run_colour(row + 1), linewidth=0)
    chart.name_rows(list(engines), panel=1)
    chart.follow = rows.t, rows.speed
    chart.caption = "The speed, over the times at which the fit finds each control to be on."
    return chart


def taps(subject: Subject) -> Chart | None:
    rows = subject.rows
    if not is_tapped(subject.body) or 1 not in subject.axes:
        return None
    chart = time_chart(subject, "Taps", f"Upward velocity ({subject.units.speed})")
    compare(chart, subject, (rows.t, rows.vy), (rows.t, rows.sim_vy))
    chart.follow = rows.t, rows.vy
    chart.caption = "A tap that sets the velocity always jumps to one level; one that adds to it jumps by one amount."
    return chart


def momentum(subject: Subject) -> Chart | None:
    """For the first collision with a later object, so that each pair is drawn once."""
    later = {body.name: place for place, body in enumerate(subject.result.objects) if place > subject.place}
    collisions = events_of(subject.body, "collision")
    hit = next((e for e in collisions if e.other in later and {"mass_ratio", "normal"} <= set(e.parameters)), None)
    if hit is None or hit.other is None:
        return None
    other, t = Subject(subject.result, later[hit.other]), subject.rows.t
    angle, names = hit.parameters["normal"].value, [drawable(each.body.name, each.place) for each in (subject, other)]
    chart = Chart("Momentum along the line of impact", TIME, f"Momentum ({subject.units.speed})")
    chart.rules([hit.t], "collision")
    if (other.position_at(hit.t) - subject.position_at(hit.t)) @ [np.cos(angle), np.sin(angle)] < 0:
        angle += np.pi
    # Only as far as the pair's other events, at which a wall or a third body takes momentum.
    others = np.array([event.t for each in (subject, other) for event in each.body.events]) - hit.t
    start = hit.t + others[others < -_SAME_MOMENT].max(initial=subject.span[0] - hit.t)
    end = hit.t + others[others > _SAME_MOMENT].min(initial=subject.span[1] - hit.t)
    # Adding the two across the hit would show a spike that is only the interpolation's.
    total = np.where(abs(t - hit.t) < 1.01 * np.median(np.diff(other.rows.t)), np.nan, 0.0)
    for each, name, mass, marker in zip(
        (subject, other), names, (1, hit.parameters["mass_ratio"].value), "os", strict=True
    ):
        rows = each.rows
        along = mass * (np.nan_to_num(rows.vx) * np.cos(angle) + np.nan_to_num(rows.vy) * np.sin(angle))
        along = np.where(
            np.isfinite(rows.speed) & (each.counted | (rows.part == "rest")) & (rows.t >= start) & (rows.t <= end),
            along,
            np.nan,
        )
        chart.dots(rows.t, along, name, each.colour, marker=marker)
        total = total + np.interp(t, rows.t, along, left=np.nan, right=np.nan)
    chart.line(t, total, "Both together", INK)
    chart.caption = (
        f"Momentum per unit of {names[0]}'s mass: the collision moves it from one to the other and keeps the sum."
    )
    return chart
