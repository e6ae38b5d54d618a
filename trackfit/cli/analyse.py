"""The commands that give a law and its report: run, fit and report."""

from pathlib import Path
from typing import Any

import click

import trackfit
from trackfit.cli import options
from trackfit.cli.console import note, progress_bars, say
from trackfit.pipeline import Job, execute
from trackfit.text import file_name

_FITTING = ("model", "together", "tick", "integrator")


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", metavar="DIR", type=options.PATH, help="The result folder. Default: NAME-results.")
@options.tracking
@options.fitting
@options.formats
def run(videos: tuple[Path, ...], output: Path | None, formats: tuple[str, ...], **rest: Any) -> None:
    """Track, fit and report.

    \b
    Examples:
      trackfit run clip.mp4 --ruler 102,410,102,351=4.9m -o results
    """
    output = output or Path(f"{file_name(videos[0].stem)}-results")
    _analyse(Job("run", videos, output, *_split(rest), formats))


@click.command()
@click.argument("files", metavar="TRACKS...", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", metavar="DIR", type=options.PATH, help="Also write the result folder.")
@click.option("--json", "as_json", is_flag=True, help="Print fit.json in place of the law in words.")
@options.reading
@options.fitting
@options.formats
def fit(files: tuple[Path, ...], output: Path | None, as_json: bool, formats: tuple[str, ...], **rest: Any) -> None:
    """Find the law behind track files.

    \b
    Examples:
      trackfit fit throw.trk --model gravity+quadratic_drag -o results
    """
    _analyse(Job("fit", files, output, *_split(rest), formats), as_json)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.formats
def report(folder: Path, formats: tuple[str, ...]) -> None:
    """Draw a result folder's plots and page again.

    This needs neither the video nor a new fit.

    \b
    Example:
      trackfit report results --format svg
    """
    trackfit.report(trackfit.load(folder), folder, formats=formats)
    say(f"Wrote {folder / 'report.html'}")


def _split(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options given for tracking or reading, and those for fitting."""
    reading = options.given(values)
    return reading, {name: reading.pop(name) for name in _FITTING if name in reading}


def _analyse(job: Job, as_json: bool = False) -> None:
    with progress_bars() as progress:
        result = execute(job, note, progress)

    import trackfit.report as reporting

    say(reporting.to_json(result) if as_json else reporting.summary(result))
    if job.folder:
        (note if as_json else say)(f"Wrote {job.folder / 'report.html'}")
