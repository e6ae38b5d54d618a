"""An animation of simulated runs. The world is drawn once, and only the bodies and their trails on each frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trackfit.physics.digits import plain
from trackfit.reporting.colours import INK, MUTED
from trackfit.reporting.figures.runs import Comparison, empty_world
from trackfit.reporting.figures.style import SMALL
from trackfit.video import write_animation

_FPS = 25
_DPI = {".mp4": 150, ".gif": 100}
_SHORTEST, _LONGEST, _PAUSE = 2.0, 20.0, 0.6
"""Seconds. Motion outside these lengths is slowed down or sped up, and the frame says so."""
_MOST_TRAIL_POINTS = 3000
_CLOCK_WIDTH = 1.9
"""Inches."""


def animate(comparison: Comparison, path: Path) -> None:
    write_animation(path, _frames(comparison.side_by_side(), _DPI[path.suffix]), _FPS)


def _frames(comparison: Comparison, dpi: int) -> Iterator[NDArray[np.uint8]]:
    chart, flights = empty_world(comparison), comparison.flights
    of_the_world, chart.keys, axes, canvas = chart.keys, {}, chart.axes, chart.canvas
    moving = []
    for flight in flights:
        flight.draw(chart, *flight.position[:: 1 + len(flight.t) // _MOST_TRAIL_POINTS].T)
        size, trail = 10 if flight.is_measured else 7, axes.lines[-1]
        (body,) = axes.plot([], [], "o", color=flight.look["colour"], markersize=size, markeredgecolor=INK)
        moving.append((flight, trail, body))
    chart.keys |= of_the_world
    chart.lay_out(beside_title=_CLOCK_WIDTH)
    chart.figure.set_dpi(dpi)
    clock = chart.figure.text(0.97, chart.title_height, "", ha="right", size=SMALL, color=MUTED)
    artists = [*(trail for _, trail, _ in moving), *(body for _, _, body in moving), clock]
    for artist in artists:
        artist.set_animated(True)
    canvas.draw()
    world = canvas.copy_from_bbox(chart.figure.bbox)

    start, end = min(run.t[0] for run in comparison.runs), max(run.t[-1] for run in comparison.runs)
    length = min(max(end - start, _SHORTEST), _LONGEST)
    pace = "" if length == end - start else f", at {plain((end - start) / length, 2)}× speed"
    times = np.linspace(start, end, round(length * _FPS) + 1)
    for now in [*times, *[end] * round(_PAUSE * _FPS)]:
        canvas.restore_region(world)
        for flight, trail, body in moving:
            here = flight.position_at(min(now, flight.t[-1]))[None]
            broken = np.where(np.reshape(flight.leaps, (-1, 1)), np.nan, flight.position)
            behind = broken[: np.searchsorted(flight.t, now) : 1 + len(flight.t) // _MOST_TRAIL_POINTS]
            trail.set_data(*(behind if flight.is_measured else np.concatenate([behind, here])).T)
            body.set_data(*here.T)
        clock.set_text(f"{now:.2f} s{pace}")
        for artist in artists:
            chart.figure.draw_artist(artist)
        yield np.asarray(chart.image())
