"""A result as it shows itself in a notebook: the finding, the constants and the main figures, with no script."""

from trackfit.fitting.result import Result
from trackfit.reporting import finding, tables
from trackfit.reporting.figures import energy, trajectory
from trackfit.reporting.figures.export import export
from trackfit.reporting.figures.style import house_style
from trackfit.reporting.groups import groups
from trackfit.reporting.page import render, words
from trackfit.reporting.subject import subjects

_MOST_OBJECTS_WITH_FIGURES = 3


def as_html(result: Result) -> str:
    every = subjects(result)
    with house_style():
        drawings = (energy.ke_vs_time, energy.ke_vs_radius)
        charts = [trajectory(every), *(draw(each) for each in every[:_MOST_OBJECTS_WITH_FIGURES] for draw in drawings)]
        pictures = [export(chart) for chart in charts]
    objects = [
        words(each) | {"constants": each.first.is_explained and tables.constants(each.body, result)}
        for each in groups(every)
    ]
    notes = [finding.clock_sentence(result.clock), finding.unit_sentence(result)]
    return render("notebook.html", objects=objects, pictures=pictures, notes=notes)
