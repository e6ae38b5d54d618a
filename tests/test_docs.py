"""The manual's examples are run in a folder that holds the sample data, and what it quotes of them is checked."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from trackfit import Force
from trackfit.cli import cli
from trackfit.reporting.figures import animation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"(?:^|&&) *(?:\$ )?(?:python3? -m )?trackfit +(.*?)(?= &&| \| | > |$)", re.MULTILINE)
_MEASURED = re.compile(r"([\d.]+) ± ([\d.]*\d)")
_STAND_IN = re.compile(r"""(?:track|read|inspect)\(["'](?!sample_data)""")
"""A call on a file that the reader is to supply."""


def examples(page):
    """("sh", the words after `trackfit`), ("python", code) and ("text", what is quoted)."""
    for language, code in _BLOCK.findall(page.read_text(encoding="utf-8")):
        if language in ("python", "text"):
            yield language, code
        elif language == "sh":
            for line in _COMMAND.findall(code.replace("\\\n", " ")):
                yield language, shlex.split(line, comments=True)


def can_run(words):
    """Parse a command. One that waits for a person, needs a cluster or names a stand-in file goes no further."""
    if words[0].startswith("-") or "--help" in words:
        return True
    name, *rest = words if words[0] in cli.commands else ["run", *words]
    command = cli.commands[name]
    values = command.make_context(name, rest).params
    given = [values[one.name] for one in command.params if isinstance(one, click.Argument)]
    inputs = [Path(path) for value in given for path in (value if isinstance(value, tuple) else [value]) if path]
    are_real = all(path.exists() or path.is_relative_to("sample_data") for path in inputs)
    return are_real and name != "pick" and not values.get("cluster")


def expanded(words):
    """As a shell would pass them."""
    return [str(match) for word in words for match in ("*" in word and sorted(Path().glob(word))) or [word]]


def is_quoted_from(quote, output):
    """Whether a line starts with the same words, and numbers that agree within the quoted errors."""

    def words(text):
        return " ".join(_MEASURED.sub("#", text).split())

    for line in output.splitlines():
        if words(line).startswith(words(quote.split("…")[0])):
            pairs = zip(_MEASURED.findall(quote), _MEASURED.findall(line), strict=False)
            return all(
                abs(float(value) - float(true)) <= 3 * float(error) and 0.2 < float(error) / float(true_error) < 5
                for (value, error), (true, true_error) in pairs
            )
    return False


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(kind != "text" for kind, _ in examples(page))], ids=lambda page: page.name
)
def test_the_examples_work(page, samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data", ignore=shutil.ignore_patterns("*.toml"))
    monkeypatch.chdir(tmp_path)
    # An example's own force must not outlive it, and two frames a second show that an animation works.
    monkeypatch.setattr(Force, "known", dict(Force.known))
    monkeypatch.setattr(animation, "_FPS", 2)
    names, said = {}, ""
    for language, example in examples(page):
        if language == "text":
            assert not said or all(is_quoted_from(line, said) for line in example.splitlines()), f"{example}\n{said}"
            said = ""
        elif language == "python":
            code = compile(example, page.name, "exec")
            if not _STAND_IN.search(example):
                exec(code, names)
        elif can_run(words := expanded(example)):
            result = CliRunner().invoke(cli, words, catch_exceptions=False)
            assert result.exit_code == 0, f"trackfit {shlex.join(example)}\n{result.output}"
            said = result.stdout if "±" in result.stdout and words[0] == "run" else ""


def test_the_readme_runs_the_main_job_on_the_sample():
    commands = [words for language, words in examples(ROOT / "README.md") if language == "sh"]
    assert any("sample_data/orbit.mp4" in words for words in commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = _BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
