"""The figures. Each is one function that gives a chart, or None where it does not suit the motion."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from trackfit.reporting.figures import energy, evidence, happenings
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.export import Pictures, export
from trackfit.reporting.figures.paths import trajectory
from trackfit.reporting.figures.style import house_style
from trackfit.reporting.subject import Subject
from trackfit.text import distinct, file_name

Drawing = Callable[[Subject], Chart | None]
_ALWAYS: tuple[Drawing, ...] = (energy.ke_vs_time, energy.ke_vs_radius)
_OF_A_LAW: tuple[Drawing, ...] = (
    evidence.force_vs_radius,
    happenings.bounce_heights,
    happenings.restitution,
    happenings.burns,
    happenings.taps,
    happenings.momentum,
    energy.energy_budget,
)
_CHECKS: tuple[Drawing, ...] = (evidence.position_vs_time, evidence.residuals, evidence.timing)


def draw_all(subjects: Sequence[Subject], folder: Path, formats: Sequence[str]) -> Pictures:
    """Write every figure that suits."""
    pictures: Pictures = {}
    with house_style():
        for owner, name, chart in charts(subjects):
            pictures.setdefault(owner, []).append(export(chart, name, folder, formats))
    return pictures


def charts(subjects: Sequence[Subject]) -> Iterator[tuple[int | None, str, Chart]]:
    """Each chart that suits, after its owner and its file's name. The first object's names are the plain ones."""
    yield None, "trajectory", trajectory(subjects)
    for subject, owner in zip(subjects, distinct(file_name(each.body.name) for each in subjects), strict=True):
        for drawing in (*_ALWAYS, *(_OF_A_LAW if subject.is_explained else ()), *_CHECKS):
            if chart := drawing(subject):
                yield subject.place, drawing.__name__ + (f"-{owner}" if subject.place else ""), chart
