"""The group of commands, and the exit status of each kind of failure."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from trackfit.cli.analyse import fit, report, run
from trackfit.cli.pick import pick
from trackfit.cli.positions import convert, inspect, track
from trackfit.cli.simulate import simulate
from trackfit.errors import InputError, UsageError
from trackfit.suffixes import TRACK_SUFFIXES
from trackfit.text import printable
from trackfit.version import __version__


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and self._is_input(args[0], ctx):
            args = ["fit" if Path(args[0]).suffix.lower() in TRACK_SUFFIXES else "run", *args]
        return super().parse_args(ctx, args)

    def _is_input(self, word: str, ctx: click.Context) -> bool:
        if word in self.commands or word in (*ctx.help_option_names, "--version"):
            return False
        is_misspelt_command = word.isalpha() and get_close_matches(word, self.commands)
        return os.path.lexists(word) or not (is_misspelt_command or word == "help")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            failure = click.UsageError if isinstance(error, UsageError) else click.ClickException
            raise failure(printable(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has had enough.
        except OSError as error:
            raise click.ClickException(printable(str(error))) from error
        except MemoryError:
            raise click.ClickException("Out of memory. Use a part of the input, or close other programs.") from None


@click.group(
    cls=_Commands,
    commands=[run, track, fit, report, convert, simulate, inspect, pick],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Turn a screen capture of a game into the game's physics.

    \b
    Examples:
      trackfit clip.mp4         # the same as: trackfit run clip.mp4
      trackfit fit table.csv    # the law behind a track that you already have
    """
