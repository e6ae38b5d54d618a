"""Run one job for each input, and gather what became of them."""

from concurrent.futures import Future, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from itertools import count
from pathlib import Path

from trackfit.batch.executors import Processes, cluster_executor, cores
from trackfit.batch.inputs import folder_names, labels
from trackfit.batch.summary import write_summary
from trackfit.batch.worker import STAMP, Outcome, failure, work
from trackfit.errors import UsageError
from trackfit.output import check_folder
from trackfit.pipeline import Job, Progress, check_fitting


def run_batch(
    batch: Job, *, jobs: int | None = None, cluster: str | None = None, progress: Progress | None = None
) -> list[Outcome]:
    """Do `batch` for each of its inputs alone, with a folder for each inside its own. Outcomes are in input order."""
    check_fitting(batch.fitting)
    if batch.folder:
        check_folder(batch.folder, "batch")
    shown = labels(batch.inputs)
    # A cluster's workers have working folders of their own.
    each = [
        replace(batch, inputs=(path.absolute(),), folder=batch.folder and batch.folder.absolute() / name)
        for path, name in zip(batch.inputs, folder_names(shown), strict=True)
    ]
    with cluster_executor(cluster) if cluster else Processes(jobs or cores()) as executor:
        futures = [executor.submit(work, job, label) for job, label in zip(each, shown, strict=True)]
        if progress:
            progress("Working", 0, len(futures))
        for done, _ in enumerate(as_completed(futures), 1):
            if progress:
                progress("Working", done, len(futures))
        outcomes = list(map(_outcome, futures, each, shown, strict=False))
    if all(outcome.is_wrong_call for outcome in outcomes):
        raise UsageError(outcomes[0].reason)
    if batch.folder:
        for job, outcome in zip(each, outcomes, strict=True):
            if job.folder and outcome.status == "failed":
                _withdraw(job.folder)
        write_summary(outcomes, batch.folder, batch.inputs)
    return outcomes


def _withdraw(folder: Path) -> None:
    """Set aside the result of an input that now fails, so that it is neither lost nor taken for today's."""
    if (folder / STAMP).is_file():
        names = (folder.with_name(f"{folder.name}.earlier{f'-{number}' * (number > 1)}") for number in count(1))
        folder.rename(next(name for name in names if not name.exists()))


def _outcome(future: Future[Outcome], job: Job, label: str) -> Outcome:
    try:
        outcome = future.result()
    except BrokenProcessPool:
        return failure(job, label, "its process ended abruptly, perhaps out of memory. Try it alone, or with -j 1.")
    except Exception as error:  # Whatever befalls one input, the others' results must still be listed.
        return failure(job, label, f"{type(error).__name__}: {error}. Run it alone to see more.")
    if job.folder and outcome.folder and not (job.folder / STAMP).is_file():
        return failure(
            job, label, "its result is not visible here. Workers must share the folder, under the same path."
        )
    return outcome
