"""Run the benchmarks and print them as Markdown: python -m tests.benchmarks [SECTION...] [--write]"""

import os
import platform
import re
import tempfile
from importlib import import_module
from pathlib import Path

import click

from tests.benchmarks.measure import ROOT
from trackfit import __version__

_PAGE = ROOT / "docs/benchmarks.md"
_SECTIONS = ("tracking", "fitting", "commands", "scaling", "study")


def _measure(section):
    markdown = import_module(f"tests.benchmarks.{section}").markdown
    if section == "study":
        return markdown()
    with tempfile.TemporaryDirectory() as folder:
        machine = f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}"
        return f"{markdown(Path(folder))}\n\ntrackfit {__version__}, Python {platform.python_version()}, {machine}."


def _put_in_page(section, text):
    between_markers = re.compile(f"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    _PAGE.write_text(between_markers.sub(lambda _: f"{text}\n", _PAGE.read_text("utf-8"), count=1), "utf-8")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(_SECTIONS))
@click.option("--write", is_flag=True, help="Also put the tables in docs/benchmarks.md.")
def main(sections, write):
    """Run these sections, or all of them. Times mean something only on an otherwise idle machine."""
    # As the trackfit command does, and for the peers too: with matrices this small, BLAS threads only add noise.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for section in sections or _SECTIONS:
        text = _measure(section).strip()
        click.echo(f"## {section.capitalize()}\n\n{text}\n")
        if write:
            _put_in_page(section, text)


if __name__ == "__main__":
    main()
