"""The figures. Each is one function that gives a chart, or None where it does not suit the motion."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from trackfit.reporting.figures import controls, energy, evidence
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.export import Pictures, export
from trackfit.reporting.figures.mechanics import own_charts
from trackfit.reporting.figures.paths import trajectory
from trackfit.reporting.figures.style import house_style
from trackfit.reporting.groups import featured
from trackfit.reporting.subject import Subject

type Drawing = Callable[[Subject], Chart | None]
_ALWAYS: tuple[Drawing, ...] = (energy.ke_vs_time, energy.ke_vs_radius)
_OF_A_LAW: tuple[Drawing, ...] = (controls.burns, energy.energy_budget)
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
    for subject, suffix in featured(subjects):
        for name, chart in _charts_of(subject):
            yield subject.place, name + suffix, chart


def _charts_of(subject: Subject) -> Iterator[tuple[str, Chart]]:
    """Those that are particular to the motion come first."""
    drawings = (*_ALWAYS, *_CHECKS)
    if subject.is_explained:
        yield from own_charts(subject)
        drawings = (controls.velocity_vs_time, *_ALWAYS, *_OF_A_LAW, *_CHECKS)
    yield from ((drawing.__name__, chart) for drawing in drawings if (chart := drawing(subject)))
