"""The world seen from outside: paths over the scene, with centres and fields."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from trackfit.physics.digits import Units, plain
from trackfit.physics.plots import Field, Mark
from trackfit.reporting.colours import GREY, INK
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.evidence import positions
from trackfit.reporting.figures.style import DPI, drawable
from trackfit.reporting.finding import by_rule, capital, event_name
from trackfit.reporting.subject import Subject, common_view
from trackfit.reporting.view import View, is_dark
from trackfit.tracks.record import Scene

_WIDTH = 6.4
_MARK_LOOKS: dict[str, dict[str, Any]] = {
    "point": {"marker": "+", "markersize": 9, "markeredgewidth": 1.3, "linestyle": "none"},
    "solid": {},
    "dotted": {"linestyle": ":"},
}
_DOTS_ACROSS = 45
_MOST_DOTS = 1500
_MOST_EVENTS = 60
_MOST_NAMED = 10
_MOST_SPARSE_ROWS = 500


def world_chart(
    title: str, view: View, fields: Sequence[Field], marks: Sequence[Mark], scene: Scene | None, units: Units
) -> Chart:
    """The scene and its fields, ready for paths to be drawn on."""
    chart = Chart(title, f"x ({units.length})", f"y ({units.length})", width=_WIDTH)
    axes, chart.aspect, chart.is_photograph, pen = chart.axes, view.height / view.width, scene is not None, INK
    if scene:
        picture, extent = (
            view.picture(scene, round(0.87 * _WIDTH * DPI)),
            (view.left, view.right, view.bottom, view.top),
        )
        axes.imshow(picture.convert("RGBA"), extent=extent, aspect="auto", interpolation="none")
        pen = "white" if is_dark(picture) else INK
    axes.set(xlim=(view.left, view.right), ylim=(view.bottom, view.top))

    def outline(label: str, points: Any, **look: Any) -> None:
        chart.line(points.real, points.imag, colour=pen, linewidth=1, zorder=2, **look)
        chart.key(label, Line2D([], [], color=INK, linewidth=1, **look))

    for field in dict.fromkeys(fields):
        centre, circle = complex(*field.centre), np.exp(1j * np.linspace(0, 2 * np.pi, 241))
        if field.radius:
            outline("Field's edge", centre + field.radius * circle, linestyle=(0, (5, 3)))
        if field.rock:
            outline("Impact radius", centre + field.rock * circle, linestyle=":")
        if view.left < centre.real < view.right and view.bottom < centre.imag < view.top:
            outline("Centre", centre, marker="+", markersize=9, markeredgewidth=1.3, linestyle="none")
    for mark in marks:
        outline(mark.label, np.array(mark.points), **_MARK_LOOKS[mark.style])
    return chart


def trajectory(subjects: Sequence[Subject]) -> Chart:
    """A strobe picture of every object. A lone coordinate is drawn against time."""
    result = subjects[0].result
    if len(subjects) == 1 and len(subjects[0].axes) == 1:
        return positions(subjects[0])
    scene, fields = result.tracks.scene, [field for subject in subjects for field in subject.fields]
    view = common_view(subjects)
    chart = world_chart(
        "Trajectory", view, fields, [m for each in subjects for m in each.marks], scene, subjects[0].units
    )
    if len(subjects) == 1 and len(fields) > 1:
        _number_centres(chart, fields)
    of_the_world, chart.keys = chart.keys, {}
    interval = _strobe_interval(max(subjects, key=lambda subject: np.ptp(subject.measured, axis=0).max()), view)
    for subject in subjects:
        t, flashes = subject.rows.t, np.zeros(len(subject.track), bool)
        step = np.median(np.diff(subject.track.t)) if len(t) > 1 else 1.0
        flashes[np.unique(np.round((t - t[0]) / step) // max(1, round(interval / step)), return_index=True)[1]] = True
        name = drawable(subject.body.name, subject.place) if 1 < len(subjects) <= _MOST_NAMED else "Measured"
        rim: dict[str, Any] = {"markersize": 5.5, "markeredgewidth": 0.5, "markeredgecolor": INK}
        marker, colour = "ospdh"[subject.place % 5], subject.colour
        (x, y), fitted, others = subject.measured.T, flashes & subject.counted, flashes & ~subject.counted
        chart.dots(x[fitted], y[fitted], name, colour, marker=marker, zorder=4, **rim)
        chart.dots(x[others], y[others], "Not fitted", GREY, zorder=3.5, **rim)
        if not (subject.is_simulated and subject.is_explained):
            chart.line(subject.line(x), y, colour=colour, linewidth=0.7)
    for subject in subjects:
        if subject.is_explained:
            curve = _curve(subject)
            chart.line(curve.real, curve.imag, "Simulation", linewidth=1.6)
            _mark_events(chart, subject)
    chart.keys |= of_the_world
    path = ", on the path that the fitted law gives" if "Simulation" in chart.keys else ""
    chart.caption = f"The measured position every {plain(interval, 2)} s{path}."
    return chart


def _number_centres(chart: Chart, fields: Sequence[Field]) -> None:
    """As the text numbers their pulls."""
    disc = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": INK, "linewidth": 0.5}
    for number, field in enumerate(fields, 1):
        chart.axes.annotate(
            str(number), field.centre, (7, -13), textcoords="offset points", size=8, bbox=disc, zorder=6
        )


def _curve(subject: Subject) -> np.ndarray:
    """The simulated path. Between sparse rows it follows their velocities, since chords would cut into an orbit."""
    rows, (x, y) = subject.rows, subject.simulated_path.T
    place = subject.line(x) + 1j * y
    if len(place) > _MOST_SPARSE_ROWS:
        return place
    turn = np.diff(rows.sim_vx + 1j * rows.sim_vy) * np.diff(rows.t)
    has_event = np.diff(np.searchsorted(sorted(event.t for event in subject.body.events), rows.t, side="right")) > 0
    bow, share = np.where(has_event | np.isnan(turn), 0, turn)[:, None], np.linspace(0, 1, 6)
    return (place[:-1, None] + share * np.diff(place)[:, None] - share * (1 - share) * bow / 2).ravel()


def _strobe_interval(subject: Subject, view: View) -> float:
    """A whole number of frames, at which the dots stand clear of each other."""
    t, speeds = subject.track.t, subject.rows.speed[subject.counted]
    if len(t) < 2:
        return 1.0
    step, speeds = float(np.median(np.diff(t))), speeds[speeds > 0]
    frames = view.width / _DOTS_ACROSS / np.percentile(speeds, 60) / step if len(speeds) else 1
    return step * max(1, round(min(frames, len(t) / 20)), len(t) // _MOST_DOTS)


def _mark_events(chart: Chart, subject: Subject) -> None:
    for rule, events in by_rule(subject.body):
        kind, marker, times = rule.kind, rule.symbol, np.array([event.t for event in events])
        if marker and len(times) <= _MOST_EVENTS:
            rim: dict[str, Any] = {
                "markersize": 12 if marker == "*" else 8,
                "markeredgewidth": 0.9,
                "markeredgecolor": INK,
            }
            x, y = subject.position_at(times)
            chart.dots(x, y, capital(event_name(kind, subject.body)), "white", marker=marker, zorder=5, **rim)
