"""The whole path from input files to a result folder, as one job that can be run here or sent elsewhere."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from trackfit.choices import FITTING, with_saved
from trackfit.errors import InputError, UsageError
from trackfit.output import check_folder
from trackfit.suffixes import TRACK_SUFFIXES
from trackfit.text import quoted

if TYPE_CHECKING:
    from trackfit.fitting import Result
    from trackfit.tracks import Tracks

Progress = Callable[[str, int, int | None], None]
Note = Callable[[str], None]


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


def execute(job: Job, note: Note = lambda _: None, progress: Progress | None = None) -> Result:
    """Track or read, fit, and write the result folder. `note` is told what was assumed on the way in."""
    check_fitting(job.fitting)
    if job.folder:
        check_folder(job.folder, "fit")
    load = track_video if job.command == "run" else _read_file
    tracks: Tracks | list[Tracks]
    later = ["trackfit.fitting", *["trackfit.reporting.page"] * bool(job.folder)]
    with _importing(later if job.command == "run" else []):
        if len(job.inputs) == 1:
            tracks = load(job.inputs[0], job.reading, note, progress)
            # The report's command must repeat the run without the file of saved choices.
            job = with_choices(job, note)
            if job.command == "run":
                _refuse_if_still(job.inputs[0], tracks)
        else:
            tracks = [load(path, job.reading, partial(_note_of, path, note), progress) for path in job.inputs]

    from trackfit.fitting import fit

    with _blaming(job.inputs):
        result = fit(tracks, **job.fitting, progress=progress)
    if job.folder:
        from trackfit.reporting import report

        if progress:
            progress("Drawing", 0, None)
        report(result, job.folder, formats=job.formats, command=command_line(job), inputs=job.inputs)
    return result


@contextmanager
def _importing(modules: list[str]) -> Iterator[None]:
    """Import these meanwhile: decoding a video leaves the interpreter idle for about as long as that takes."""
    if modules:
        # Two threads must not import one package at once, so what both need comes first.
        import_module("trackfit.tracking")
    with ThreadPoolExecutor(1) as importer:
        importer.map(import_module, modules)
        yield


def check_fitting(options: Mapping[str, Any]) -> None:
    """Refuse a misspelt model or integrator now, rather than after minutes of tracking."""
    if "model" in options:
        from trackfit.physics.expression import as_model

        as_model(options["model"])
    if "integrator" in options:
        from trackfit.physics.integrators import integrator_named

        integrator_named(options["integrator"])


def with_choices(job: Job, note: Note = lambda _: None) -> Job:
    """The job, with the choices that are saved for its first input filled in. `note` is told of those for fitting."""
    if job.command != "run":
        return job
    fitting, saved = with_saved(job.inputs[0], job.fitting, FITTING)
    if saved and fitting.keys() - job.fitting.keys():
        note(saved)
    return replace(job, reading=with_saved(job.inputs[0], job.reading)[0], fitting=fitting)


def _refuse_if_still(video: Path, tracks: Tracks) -> None:
    """A mark on the scenery is a slip, and its empty result must not replace a good one."""
    import numpy as np

    spreads = [np.ptp(np.quantile(track.position, [0.02, 0.98], axis=0), axis=0).max() for track in tracks]
    if max(spreads) < tracks.pixel:
        raise InputError(
            f"{video}: {quoted(tracks[0].name)} does not move, so it shows no law. "
            "Point --at at an object that moves, or choose frames in which it does.",
            "still",
            option="at",
            name=tracks[0].name,
        )


def track_video(video: Path, given: Mapping[str, Any], note: Note, progress: Progress | None = None) -> Tracks:
    """Track with the options given and the choices saved beside the video."""
    if video.suffix.lower() in TRACK_SUFFIXES:
        raise InputError(f"{video} is a track file, not a video. Use: trackfit fit {shlex.quote(str(video))}")
    options, saved = with_saved(video, given)
    if saved:
        note(saved)

    from trackfit.tracking import track

    return _noted(track(video, **options, progress=progress), note)


def _read_file(path: Path, options: Mapping[str, Any], note: Note, progress: Progress | None) -> Tracks:
    from trackfit.tracks import read

    if progress:
        progress("Reading", 0, None)
    return _noted(read(path, **options), note)


def _noted(tracks: Tracks, note: Note) -> Tracks:
    for text in tracks.notes:
        note(text)
    return tracks


def _note_of(path: Path, note: Note, text: str) -> None:
    note(f"{path.name}: {text}")


@contextmanager
def _blaming(inputs: tuple[Path, ...]) -> Iterator[None]:
    """Name the file in a refusal that does not."""
    try:
        yield
    except InputError as error:
        if isinstance(error, UsageError) or len(inputs) > 1 or inputs[0].name in str(error):
            raise
        raise InputError(f"{inputs[0]}: {error}") from error


def command_line(job: Job, as_typed: bool = False) -> str:
    """The command that repeats the job from the folder that holds its inputs, or else with their paths `as_typed`."""
    names = (str(path) if as_typed else path.name for path in job.inputs)
    words = ["trackfit", job.command, *(f"./{name}" if name[0] == "-" else name for name in names)]
    options = {**job.reading, **job.fitting, "format": [kind for kind in job.formats if kind != "png"]}
    options.pop("overlay", None)
    for name, value in options.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [f"--{name}"] if item is True else [f"--{name}", f"{item:.15g}" if type(item) is float else item]
    return shlex.join([*words, "-o", "results"])
