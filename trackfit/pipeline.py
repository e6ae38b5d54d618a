"""The whole path from input files to a result folder, as one job that can be run here or sent elsewhere."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from trackfit.output import check_folder

if TYPE_CHECKING:
    from trackfit.fitting import Result
    from trackfit.tracks import Tracks

Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Job:
    """What `trackfit run` does for one video, or `trackfit fit` for one file or for several together."""

    command: Literal["run", "fit"]
    inputs: tuple[Path, ...]
    folder: Path | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for `track` or `read`."""
    fitting: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for `fit`."""
    formats: tuple[str, ...] = ("png",)


def execute(job: Job, note: Callable[[str], None] = lambda _: None, progress: Progress | None = None) -> Result:
    """Track or read, fit, and write the result folder. `note` is told what was assumed on the way in."""
    if job.folder:
        check_folder(job.folder)
    load = track_video if job.command == "run" else _read_file
    sources = []
    for path in job.inputs:
        sources.append(load(path, job.reading, progress))
        for text in sources[-1].notes:
            note(f"{path.name}: {text}" if len(job.inputs) > 1 else text)

    from trackfit.fitting import fit

    if progress:
        progress("Fitting", 0, None)
    result = fit(sources[0] if len(sources) == 1 else sources, **job.fitting)
    if job.folder:
        from trackfit.report import report

        if progress:
            progress("Drawing", 0, None)
        report(result, job.folder, formats=job.formats, command=command_line(job), inputs=job.inputs)
    return result


def track_video(video: Path, options: Mapping[str, Any], progress: Progress | None = None) -> Tracks:
    from trackfit.tracking import track

    return track(video, **options, progress=progress)


def _read_file(path: Path, options: Mapping[str, Any], progress: Progress | None) -> Tracks:
    from trackfit.tracks import read

    if progress:
        progress("Reading", 0, None)
    return read(path, **options)


def command_line(job: Job) -> str:
    """The command that repeats the job from the folder that holds its inputs. It names no local folder."""
    words = ["trackfit", job.command, *(f"./{p.name}" if p.name[0] == "-" else p.name for p in job.inputs)]
    options = {**job.reading, **job.fitting, "format": [kind for kind in job.formats if kind != "png"]}
    options.pop("overlay", None)
    for name, value in options.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [f"--{name}"] if item is True else [f"--{name}", f"{item:.15g}" if type(item) is float else item]
    return shlex.join([*words, "-o", "results"])
