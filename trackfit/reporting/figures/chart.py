"""A figure of one or more panels over a shared x axis.

It is laid out by measuring its few texts, which takes a small part of the time of Matplotlib's layout engines.
"""

import math
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from PIL import Image

from trackfit.physics.digits import plain
from trackfit.reporting.colours import CROWDED, GREY, MEASURED, MUTED, SIMULATED
from trackfit.reporting.figures.style import DPI, SMALL
from trackfit.tracks.record import Floats

# Lengths on the figure are in inches.
_EDGE, _TITLE, _LABEL, _ROW, _GAP, _BELOW_AXES = 0.1, 0.3, 0.24, 0.205, 0.16, 0.52
_RIGHT = 0.22
_DOT_CELLS = (400, 200)
_CROWD = 150
_MOST_RULES = 40
_RULE_DASHES = ((0, (4, 2)), (0, (1, 1.5)), "-")
_MOST_KEYS = 16
_MOST_SWEEPS = 60


class Chart:
    def __init__(self, title: str, x_label: str, *y_labels: str, heights: Iterable[float] = (2.4,), width: float = 5.8):
        self.title, self.x_label, self.y_labels = title, x_label, y_labels
        self.heights, self.width = list(heights), width
        self.caption = ""
        self.follow: tuple[Floats, Floats] | None = None
        """Where the player's marker is at each row of the track."""
        self.aspect: float | None = None
        """The height over the width of a panel that must keep its shape."""
        self.is_photograph = False
        self.counts = False
        """Whether x takes only whole numbers."""
        self.figure = Figure(dpi=DPI)
        self.canvas = FigureCanvasAgg(self.figure)
        self.panels = [self.figure.add_axes((0, 0, 1, 1)) for _ in y_labels]
        self.axes = self.panels[0]
        self.keys: dict[str, Artist] = {}
        self._rule_labels: list[tuple[float, str]] = []
        self._set_dashes = cycle(_RULE_DASHES)
        self._named_ticks: dict[Axes, list[str]] = {}
        self._ruler = RendererAgg(1, 1, DPI)

    def line(
        self, x: ArrayLike, y: ArrayLike, label: str = "", colour: str = SIMULATED, panel: int = 0, **look: Any
    ) -> None:
        look.setdefault("zorder", 3)
        if (sweeps := _sweeps(y)) > _MOST_SWEEPS and "marker" not in look:
            # At its usual width the line would fill the panel and hide the measurements.
            self.key(label, Line2D([], [], color=colour))
            look |= {"linewidth": max(0.15, _MOST_SWEEPS / sweeps), "linestyle": "-"}
        self.key(label, self.panels[panel].plot(x, y, color=colour, **look)[0])

    def dots(self, x: Floats, y: Floats, label: str = "", colour: str = MEASURED, panel: int = 0, **look: Any) -> None:
        x, y = _visible(x, y)
        if len(x):
            size = 5.5 if len(x) < 60 else 4.6 if len(x) < 1000 else 3.2
            usual = {"linestyle": "none", "marker": "o", "markersize": size, "markeredgewidth": 0, "zorder": 2}
            self.line(x, y, label, colour, panel, **usual | look)

    def backing_dots(self, x: Floats, y: Floats, panel: int = 0) -> None:
        """Measurements over which a line will be drawn."""
        if len(x) < _CROWD:
            self.dots(x, y, "Measured", panel=panel)
        else:
            self.dots(x, y, "Measured", CROWDED, panel, markersize=6.2 if len(x) < 5000 else 4.6)

    def rules(self, places: Iterable[float], label: str) -> None:
        """Upright lines, the first of them named above the panel. A crowd of them becomes short ticks."""
        x = np.fromiter(places, float)
        if not len(x):
            return
        crowded = len(x) > _MOST_RULES
        # Only the first of a set is named, so each set has dashes of its own.
        dashes = "-" if crowded else next(self._set_dashes) if len(x) > 1 else _RULE_DASHES[0]
        for axes in self.panels[: 1 if crowded else None]:
            ends = np.tile([0.97 if crowded else 0, 1, np.nan], len(x))
            look: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": dashes}
            axes.plot(np.repeat(x, 3), ends, transform=axes.get_xaxis_transform(), zorder=1, **look)
        self._rule_labels.append((x[0], label))

    def key(self, label: str, sample: Artist) -> None:
        if label:
            self.keys.setdefault(label, sample)

    def limit(self, *values: ArrayLike, panel: int = 0) -> None:
        """Let these values alone set a panel's range."""
        finite = np.concatenate([np.ravel(part) for part in values]).astype(float)
        finite = finite[np.isfinite(finite)]
        if len(finite) and (room := 0.06 * np.ptp(finite)) > 1e-12 * abs(finite).max():
            low, high = finite.min(), finite.max()
            self.panels[panel].set_ylim(low - room * (0.4 if low == 0 else 1), high + room)

    def name_rows(self, names: list[str], panel: int) -> None:
        """Put names, from the top down, in place of a panel's numbers."""
        self._named_ticks[self.panels[panel]] = names
        self.panels[panel].set_ylim(len(names) - 0.4, -0.6)

    def lay_out(self, beside_title: float = 0.0) -> None:
        left = _EDGE + _LABEL + max(map(self._tick_y, self.panels, self.heights, strict=False)) + 0.13
        across = self.width - left - _RIGHT
        heights = [across * self.aspect] if self.aspect else self.heights
        self._tick_x(across)
        bottom = _EDGE + self._legend() + _BELOW_AXES
        top = bottom + sum(heights) + _GAP * (len(heights) - 1)
        rows_of_labels = self._place_rule_labels(left, across)
        height = top + _ROW * len(rows_of_labels) + _TITLE + _EDGE
        self.figure.set_size_inches(self.width, height)
        inches = self.figure.dpi_scale_trans

        def write(x: float, y: float, text: str, ha: str = "center", **look: Any) -> None:
            self.figure.text(x / self.width, y / height, text, ha=ha, **look)

        size = 11.5 * min(1, (self.width - 2 * _EDGE - beside_title) / self._measure(self.title, 11.5, "bold"))
        write(_EDGE, height * self.title_height, self.title, ha="left", size=size, weight="bold")
        write(left + across / 2, bottom - _BELOW_AXES + 0.08, self.x_label)
        for row, labels in enumerate(rows_of_labels):
            for x, label in labels:
                write(x, top + 0.06 + row * _ROW, label, size=SMALL, color=MUTED)
        for axes, label, tall in zip(self.panels, self.y_labels, heights, strict=True):
            axes.set_position((left / self.width, (top - tall) / height, across / self.width, tall / height))
            size = 10.5 * min(1, (tall + _GAP / 2) / max(self._measure(label, 10.5), 0.1))
            write(_EDGE + 0.09, top - tall / 2, label, rotation=90, va="center", size=size)
            # Placed labels save Matplotlib from measuring every tick to place its own.
            axes.xaxis.set_label_coords(0, 0, inches)
            axes.yaxis.set_label_coords(0, 0, inches)
            axes.set_title("", y=1)
            top -= tall + _GAP

    @property
    def title_height(self) -> float:
        """The title's baseline once it is laid out, as a share of the figure's height."""
        return 1 - (_EDGE + 0.15) / self.figure.get_figheight()

    def image(self) -> Image.Image:
        """What is on the canvas just now."""
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")

    def shares(self, x: Floats, y: Floats) -> Floats:
        """Where points of the first panel lie, as shares of the figure from its top left. NaN if out of view."""
        pixels, box = self.axes.transData.transform(np.column_stack([x, y])), self.axes.bbox.padded(1)
        inside = ((pixels >= box.min) & (pixels <= box.max)).all(axis=1, keepdims=True)
        return np.where(inside, pixels / self.figure.bbox.size * [1, -1] + [0, 1], np.nan)

    def _measure(self, text: str, size: float = SMALL, weight: str = "normal") -> float:
        font = FontProperties(size=size, weight=weight)
        return self._ruler.get_text_width_height_descent(text, font, ismath=False)[0] / DPI

    def _tick_y(self, axes: Axes, height: float) -> float:
        """Number a y axis, and give the width of its numbers."""
        if names := self._named_ticks.get(axes):
            axes.set_yticks(range(len(names)), names)
        else:
            places, names = _ticks(axes.get_ylim(), max(3, round(2.4 * height)))
            axes.set_yticks(places, names)
            if not self.aspect:
                axes.yaxis.grid(True)
        return self._measure(max(names, key=len, default=""))

    def _tick_x(self, across: float) -> None:
        low, high = limits = self.axes.get_xlim()
        for count in (8, 5, 3, 2):
            places, names = _ticks(limits, count, self.counts)
            if len(names) * ((widest := self._measure(max(names, key=len, default=""))) + 0.25) < across:
                break
        shown = (high - places) / (high - low) * across + _RIGHT > widest / 2
        for axes in self.panels:
            axes.set_xlim(limits)
            axes.set_xticks(places[shown], np.array(names)[shown] if axes is self.panels[-1] else [""] * shown.sum())

    def _legend(self) -> float:
        """Put the legend at the foot, in as few rows as fit, and give its height."""
        labels = list(self.keys)[-_MOST_KEYS:]
        if len(labels) < 2:
            return 0.0
        widths = np.array([self._measure(label) + 3.5 * SMALL / 72 for label in labels])
        for rows in range(1, len(labels) + 1):
            columns = math.ceil(len(labels) / rows)
            if sum(column.max() for column in np.array_split(widths, columns)) < self.width:
                break
        samples, place = [self.keys[label] for label in labels], (self.width / 2, _EDGE)
        legend = self.figure.legend(samples, [" "] * len(labels), ncols=columns, loc="lower center")
        legend.set_bbox_to_anchor(place, self.figure.dpi_scale_trans)
        # Set afterwards, because a legend hides a label that starts with an underscore.
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return rows * _ROW

    def _place_rule_labels(self, left: float, across: float) -> list[list[tuple[float, str]]]:
        """In one row, or in two if that would push a label off its own line."""
        low, high = self.axes.get_xlim()
        wanted = sorted(
            (left + (x - low) / (high - low) * across, text) for x, text in self._rule_labels if low <= x <= high
        )
        start = left - _EDGE  # Any further left is where the top number of the y axis may stand.
        row = self._spread(wanted, start)
        pushed = (abs(x - at) > 0.45 * self._measure(text) for (x, text), (at, _) in zip(wanted, row, strict=False))
        if len(wanted) > 1 and (len(row) < len(wanted) or any(pushed)):
            return [self._spread(wanted[first::2], start) for first in (0, 1)]
        return [row] if row else []

    def _spread(self, wanted: list[tuple[float, str]], start: float) -> list[tuple[float, str]]:
        """Each label as near to its place as its neighbours allow. Those for which there is no room are left off."""
        halves = [self._measure(text) / 2 + 0.05 for _, text in wanted]
        while 2 * sum(halves) > self.width - start:
            del halves[-1]
        places, edge = [], start
        for (x, _), half in zip(wanted, halves, strict=False):
            places.append(max(x, edge + half))
            edge = places[-1] + half
        edge = self.width
        for index in reversed(range(len(places))):
            places[index] = min(places[index], edge - halves[index])
            edge = places[index] - halves[index]
        return [(x, text) for x, (_, text) in zip(places, wanted, strict=False)]


def _ticks(limits: tuple[float, float], count: int, whole: bool = False) -> tuple[Floats, list[str]]:
    low, high = limits
    places = np.asarray(MaxNLocator(count, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    step = places[1] - places[0]
    places = places[(places >= low) & (places <= high)]
    last = math.floor(math.log10(step * 1.001))
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    if last >= 6 or largest < -4:
        return places, [plain(round(place, -last) + 0.0, largest - last + 1) for place in places]
    grouping = "," * (largest >= 4)
    return places, [f"{round(place, -last) + 0.0:{grouping}.{max(0, -last)}f}".replace("-", "−") for place in places]


def _sweeps(values: ArrayLike) -> float:
    """How many times a line crosses its own range."""
    numbers = np.asarray(values, float)
    finite = numbers[np.isfinite(numbers)]
    return float(abs(np.diff(finite)).sum() / (np.ptp(finite) or 1)) if len(finite) else 0.0


def _visible(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The points that exist, less those that another would hide. Unlike every n-th point, this keeps each stray one."""
    points = np.column_stack([x, y])[np.isfinite(x) & np.isfinite(y)]
    if len(points) > 2000:
        low, high = np.percentile(points, [1, 99], axis=0)
        cells = np.round(np.clip((points - low) / np.where(high > low, high - low, 1), -1e3, 1e3) * _DOT_CELLS)
        points = points[np.unique(cells[:, 0] * 1e6 + cells[:, 1], return_index=True)[1]]
    return points[:, 0], points[:, 1]
