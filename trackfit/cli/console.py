"""What the commands print: results to stdout; notes and progress to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from trackfit.pipeline import Progress
from trackfit.text import printable


def say(text: str) -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    # sys.stderr is looked up now because progress bars put their own in its place, to print above themselves.
    click.echo(printable(text), file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress | None]:
    """Yield a callback that draws a bar for the present stage, or None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    def update(stage: str, done: int, total: int | None) -> None:
        label = stage[:1].upper() + stage[1:]
        if bars.tasks and bars.tasks[0].description != label:
            bars.remove_task(bars.task_ids[0])
        task = bars.task_ids[0] if bars.tasks else bars.add_task(label, total=total)
        bars.update(task, completed=done, total=total)

    with bars:
        yield update
