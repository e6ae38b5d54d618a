"""One input of a batch, as it runs in a worker: here or on another machine."""

import gc
import json
import threading
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from trackfit.errors import InputError, UsageError
from trackfit.output import atomic_file, digest, is_intact
from trackfit.pipeline import Job, command_line, execute, with_choices
from trackfit.version import __version__

STAMP = ".trackfit-batch.json"
"""In each result folder of a batch: what the result was made from, and its outcome."""

# Matplotlib's settings are global, and a Dask worker may run jobs in several threads.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    """What became of one input. It holds only JSON values, and no local path."""

    input: str
    status: Literal["done", "unchanged", "failed"]
    folder: str = ""
    """The name of its result folder, if it has one."""
    reason: str = ""
    is_wrong_call: bool = False
    notes: list[str] = field(default_factory=list)
    summary: str = ""
    fit: dict[str, Any] | None = None
    """The content of fit.json."""
    constants: list[dict[str, tuple[float, float, str]]] = field(default_factory=list)
    """For each object: the value, error and unit under names such as gravity.accel."""
    titles: dict[str, str] = field(default_factory=dict)
    """What the report calls each of those."""
    headlines: list[str] = field(default_factory=list)


def work(job: Job, label: str) -> Outcome:
    try:
        with _ONE_AT_A_TIME:
            return _work(job, label)
    except (InputError, OSError) as error:
        return failure(job, label, str(error), is_wrong_call=isinstance(error, UsageError))
    finally:
        gc.collect()  # Figures hold their pixels in cycles, which would pile up from job to job.


def failure(job: Job, label: str, reason: str, is_wrong_call: bool = False) -> Outcome:
    for path in (job.inputs[0], job.folder):
        if path and path.name:
            reason = reason.replace(str(path.absolute()), path.name).replace(str(path), path.name)
    name = job.inputs[0].name
    reason = f"it{reason[len(name) :]}" if reason.startswith(f"{name} ") else reason.removeprefix(f"{name}: ")
    return Outcome(label, "failed", reason=reason, is_wrong_call=is_wrong_call)


def _work(job: Job, label: str) -> Outcome:
    if job.folder is None:
        return _analyse(job, label)
    made_from = [__version__, command_line(with_choices(job)), digest(job.inputs[0])]
    if earlier := _earlier(job.folder, made_from):
        return replace(earlier, input=label, folder=job.folder.name, status="unchanged")
    outcome = replace(_analyse(job, label), folder=job.folder.name)
    stamp = {"made_from": made_from, "fit": digest(job.folder / "fit.json"), "outcome": asdict(outcome)}
    with atomic_file(job.folder / STAMP) as path:
        path.write_text(json.dumps(stamp), encoding="utf-8")
    return outcome


def _earlier(folder: Path, made_from: list[str | None]) -> Outcome | None:
    """The outcome in the folder, if the same version made it from the same bytes and options, and it is whole."""
    try:
        stamp = json.loads((folder / STAMP).read_bytes())
        is_current = stamp["made_from"] == made_from and stamp["fit"] == digest(folder / "fit.json")
        return Outcome(**stamp["outcome"]) if is_current and is_intact(folder) else None
    except OSError, ValueError, LookupError, TypeError:
        return None


def _analyse(job: Job, label: str) -> Outcome:
    notes: list[str] = []
    result = execute(job, notes.append)

    from trackfit.reporting import summary, to_json
    from trackfit.reporting.finding import headline
    from trackfit.reporting.tables import named_constants

    # The numbers of a law that does not hold are not worth comparing.
    named = [named_constants(body) if body.verdict != "unexplained" else {} for body in result.objects]
    constants = [{key: (float(n.value), float(n.error), n.unit) for key, (_, n) in own.items()} for own in named]
    return Outcome(
        label,
        "done",
        notes=notes,
        summary=summary(result, command_line(job)),
        fit=json.loads(to_json(result)),
        constants=constants,
        headlines=[headline(body, result) for body in result.objects],
        titles={key: title for own in named for key, (title, _) in own.items()},
    )
