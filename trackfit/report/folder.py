"""Write a whole result folder."""

from __future__ import annotations

from collections.abc import Iterable

from trackfit.fitting.result import Result
from trackfit.output import PathLike, atomic_folder
from trackfit.report.fit_json import stamped
from trackfit.report.store import save


def report(
    result: Result,
    folder: PathLike,
    *,
    formats: Iterable[str] = ("png",),
    command: str | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write the data files, the plots and report.html. Any earlier result stays whole until all are ready."""
    with atomic_folder(folder, inputs=inputs) as staging:
        save(stamped(result, command), staging)
