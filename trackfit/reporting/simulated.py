"""Write the folder of a simulation."""

from collections.abc import Iterable, Sequence

from trackfit.errors import UsageError
from trackfit.fitting.result import Result
from trackfit.output import PathLike, atomic_folder, check_folder
from trackfit.physics.run import Run
from trackfit.reporting.folder import checked_formats
from trackfit.text import distinct, quoted
from trackfit.tracks import Track, Tracks, write

ANIMATIONS = ("mp4", "gif")


def as_tracks(runs: Sequence[Run], length_unit: str | None) -> Tracks:
    names = distinct(run.name for run in runs)
    tracks = (Track(name, run.t, run.position, angle=run.angle) for name, run in zip(names, runs, strict=True))
    return Tracks(tuple(tracks), length_unit)


def report_simulation(
    runs: Sequence[Run],
    folder: PathLike,
    *,
    length_unit: str | None,
    data: Result | None = None,
    animation: str | None = "mp4",
    formats: str | Iterable[str] = ("png",),
) -> None:
    """Write tracks.csv, the plots and, unless `animation` is None, animation.mp4 or animation.gif.

    Runs are compared with the tracks of `data`, on its corrected clock, or else with the first of them.
    """
    from trackfit.reporting.figures.animation import animate
    from trackfit.reporting.figures.export import export
    from trackfit.reporting.figures.runs import Comparison, charts
    from trackfit.reporting.figures.style import house_style

    formats = checked_formats(formats)
    if animation not in (None, *ANIMATIONS):
        raise UsageError(f"An animation cannot be written as {quoted(animation)}. Choose {' or '.join(ANIMATIONS)}.")
    check_folder(folder, "simulation")
    comparison = Comparison(runs, length_unit, data)
    with atomic_folder(folder) as staging, house_style():
        write(as_tracks(runs, length_unit), staging / "tracks.csv")
        for name, chart in charts(comparison):
            export(chart, name, staging / "plots", formats)
        if animation:
            animate(comparison, staging / f"animation.{animation}")
