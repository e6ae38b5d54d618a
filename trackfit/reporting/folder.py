"""Write a whole result folder."""

from collections.abc import Iterable
from pathlib import Path

from trackfit.errors import UsageError
from trackfit.fitting.result import Result
from trackfit.output import PathLike, atomic_folder
from trackfit.reporting.fit_json import stamped
from trackfit.reporting.store import save
from trackfit.text import quoted

FORMATS = ("png", "svg", "pdf")


def report(
    result: Result,
    folder: PathLike,
    *,
    formats: str | Iterable[str] = ("png",),
    command: str | None = None,
    inputs: Iterable[PathLike] = (),
) -> Path:
    """Write the data files, the plots, law.py and report.html, and give the path of the last.

    Plots are always written as PNG, and also in each of `formats`. `command` is shown as the way to repeat the
    analysis. No file in `inputs` is ever replaced, and any earlier result stays whole until the new one is ready.
    """
    from trackfit.reporting.figures import draw_all
    from trackfit.reporting.groups import featured
    from trackfit.reporting.page import page
    from trackfit.reporting.program import program
    from trackfit.reporting.subject import subjects

    formats, result = checked_formats(formats), stamped(result, command)
    with atomic_folder(folder, inputs=inputs) as staging:
        save(result, staging)
        every = subjects(result)
        programs = {
            each.place: (f"law{suffix}.py", code) for each, suffix in featured(every) if (code := program(each))
        }
        for name, code in programs.values():
            (staging / name).write_text(code, encoding="utf-8")
        html = page(every, draw_all(every, staging / "plots", formats), programs)
        (staging / "report.html").write_text(html, encoding="utf-8")
    return Path(folder, "report.html")


def checked_formats(formats: str | Iterable[str]) -> list[str]:
    kinds = [kind.lower() for kind in ([formats] if isinstance(formats, str) else formats)]
    for kind in kinds:
        if kind not in FORMATS:
            raise UsageError(f"Plots cannot be written as {quoted(kind)}. Choose from: {', '.join(FORMATS)}.")
    return kinds
