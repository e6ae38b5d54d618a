"""The commands that give a law and its report: run, fit and report."""

import json
from collections import Counter
from pathlib import Path
from textwrap import indent
from typing import Any, Literal

import click

import trackfit
from trackfit.batch.inputs import find_inputs, is_folder_of_inputs
from trackfit.batch.worker import Outcome
from trackfit.cli import options
from trackfit.cli.console import note, progress_bars, say
from trackfit.errors import UsageError
from trackfit.pipeline import Job, command_line, execute, with_choices

_FITTING = ("model", "together", "tick", "clock", "integrator")


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "-o", "--output", metavar="DIR", type=options.PATH, help="The result folder. Default: NAME-results, or results."
)
@options.tracking
@options.fitting
@options.formats
@options.batch
def run(videos: tuple[Path, ...], output: Path | None, formats: tuple[str, ...], **rest: Any) -> None:
    """Track, fit and report.

    \b
    Examples:
      trackfit run clip.mp4 --ruler 102,410,102,351=4.9m -o results
      trackfit run clips/ -o out    # a result for each clip, and a summary
    """
    _analyse("run", videos, output, formats, **rest)


@click.command()
@click.argument("files", metavar="TRACKS...", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", metavar="DIR", type=options.PATH, help="Also write the result folder.")
@click.option("--json", "as_json", is_flag=True, help="Print fit.json in place of the law in words.")
@options.reading
@options.fitting
@options.formats
@options.batch
def fit(files: tuple[Path, ...], output: Path | None, formats: tuple[str, ...], **rest: Any) -> None:
    """Find the law behind track files.

    \b
    Examples:
      trackfit fit throw.trk --model gravity+quadratic_drag -o results
      trackfit fit a.csv b.csv --together    # one law for both
      trackfit fit class/ -o out             # a result for each file, and a summary
    """
    _analyse("fit", files, output, formats, **rest)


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
    result = trackfit.load(folder)
    say(f"Wrote {trackfit.report(result, folder.parent if folder.is_file() else folder, formats=formats)}")


def _analyse(
    command: Literal["run", "fit"],
    paths: tuple[Path, ...],
    output: Path | None,
    formats: tuple[str, ...],
    jobs: int | None,
    cluster: str | None,
    as_json: bool = False,
    **values: Any,
) -> None:
    reading = options.given(values)
    fitting = {name: reading.pop(name) for name in _FITTING if name in reading}
    inputs = find_inputs(command, paths)
    is_one_file = len(paths) == 1 and not is_folder_of_inputs(paths[0])
    if cluster and "together" in fitting and not is_one_file:
        raise UsageError("--together makes one job of all the inputs, so there is nothing for --cluster to share out.")
    if "overlay" in reading and (cluster or not is_one_file):
        raise UsageError("--overlay writes one file, so it takes one video and no --cluster.")
    if command == "run":
        output = output or (options.results_of(paths[0]) if is_one_file else Path("results"))
    job = Job(command, inputs, output, reading, fitting, formats)
    if not cluster and (is_one_file or "together" in fitting):
        _one(job, as_json)
    elif not _many(job, jobs, cluster, as_json):
        raise SystemExit(1)


def _one(job: Job, as_json: bool) -> None:
    with progress_bars() as progress:
        result = execute(job, note, progress)

    from trackfit import reporting

    say(
        reporting.to_json(result)
        if as_json
        else reporting.summary(result, command_line(with_choices(job), as_typed=True))
    )
    if job.folder:
        (note if as_json else say)(f"Wrote {job.folder / 'report.html'}")


def _many(job: Job, jobs: int | None, cluster: str | None, as_json: bool) -> bool:
    """Run the batch, and say whether every input gave a result."""
    from trackfit.batch.runner import run_batch

    with progress_bars() as progress:
        outcomes = run_batch(job, jobs=jobs, cluster=cluster, progress=progress)
    _note_once(outcomes)
    for outcome in outcomes:
        if outcome.fit is None:
            note(f"{outcome.input} failed: {outcome.reason}")
        elif job.folder and not as_json:
            laws = (
                body["verdict"] if body["verdict"] == "unexplained" else "{law} ({verdict})".format(**body)
                for body in outcome.fit["objects"]
            )
            say(f"{outcome.input}: {', '.join(laws)}")
        elif not as_json:
            say(f"{outcome.input}\n{indent(outcome.summary, '  ')}")
    if as_json:
        listed = [{"input": o.input, "error": o.reason or None, "fit": o.fit} for o in outcomes]
        say(json.dumps(listed, indent=1, allow_nan=False))
    counts = Counter(outcome.status for outcome in outcomes)
    closing = ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) + "."
    written = f" Wrote {job.folder / 'index.html'} and {job.folder / 'summary.csv'}" if job.folder else ""
    (note if as_json else say)(closing + written)
    return not counts["failed"]


def _note_once(outcomes: list[Outcome]) -> None:
    """Sixty inputs mostly have the same things to say."""
    sources: dict[str, list[str]] = {}
    for outcome in outcomes:
        for text in outcome.notes:
            sources.setdefault(text, []).append(outcome.input)
    for text, inputs in sources.items():
        note(f"{inputs[0]}{f' and {len(inputs) - 1} more' * (len(inputs) > 1)}: {text}")
