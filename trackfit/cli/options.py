"""The options that several commands share. The library parses and checks their values."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from trackfit.text import file_name

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# A missing file is bad input (exit 1) rather than a wrong call (exit 2), so click checks nothing.
PATH = click.Path(path_type=Path, readable=False)


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def results_of(video: Path) -> Path:
    """The default result folder."""
    return Path(f"{file_name(video.stem)}-results")


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: value for name, value in options.items() if value not in (None, ()) and value is not False}


part = _together(
    click.option("--frames", metavar="A:B", help="Use only these frames, counted from 0. Both ends are included."),
    click.option("--time", metavar="T0:T1", help="Use only these seconds. Both ends are included."),
)
fps = click.option(
    "--fps", metavar="N", help="The real frame rate: for slow motion, sped-up GIFs and tables of frame numbers."
)
tracking = _together(
    click.option(
        "--at",
        metavar="[NAME=]X,Y[@FRAME]",
        multiple=True,
        help="A pixel on an object to follow; repeat it for more objects. Default: find what moves.",
    ),
    click.option("--scale", metavar="PX_PER_M", type=float, help="Pixels per metre. Default: results in pixels."),
    click.option(
        "--ruler", metavar="X1,Y1,X2,Y2=4.9m", help="Two pixels and the length between them, such as 4.9m or 4.9+-0.1m."
    ),
    click.option(
        "--plane",
        metavar="X1,Y1,...,X4,Y4=WxH",
        help="The corners of a rectangle in the plane of motion, and its size, such as 2x1.5m. Removes perspective.",
    ),
    click.option(
        "--camera", metavar="auto|still", help="With still, screen positions are world positions. Default: auto."
    ),
    click.option("--origin", metavar="X,Y", help="The pixel that is world (0, 0). Default: bottom left."),
    part,
    fps,
    click.option("--overlay", metavar="FILE", type=PATH, help="Also write an .mp4 or .gif with the track drawn on."),
)
reading = _together(
    click.option(
        "--columns",
        metavar="t,x,y,...",
        help="What each column is, where the file does not say. Add units as in t_ms,x_cm; skip a column with _.",
    ),
    part,
    fps,
)
fitting = _together(
    click.option(
        "--model",
        metavar="EXPR",
        help="The law to fit, such as gravity+quadratic_drag or 'central(exponent=0)+friction'. Default: find it.",
    ),
    click.option("--together", is_flag=True, help="Fit one law to all the tracks, each with its own start."),
    click.option(
        "--tick",
        metavar="HZ",
        type=click.FloatRange(0, min_open=True),
        help="The game's ticks per second. Default: find it.",
    ),
    click.option(
        "--clock",
        type=click.Choice(["auto", "file"]),
        help="file: trust the timestamps. Default: mend repeated and skipped frames where the motion shows them.",
    ),
    click.option(
        "--integrator",
        metavar="NAME",
        help="explicit_euler, semi_implicit_euler, average_velocity or continuous. Default: try each.",
    ),
)
formats = click.option(
    "--format",
    "formats",
    type=click.Choice(["png", "svg", "pdf"], case_sensitive=False),
    multiple=True,
    callback=lambda _context, _option, chosen: tuple(dict.fromkeys(["png", *chosen])),
    help="Save the figures in this format as well as PNG; repeatable.",
)
batch = _together(
    click.option(
        "-j",
        "--jobs",
        metavar="N",
        type=click.IntRange(1),
        help="How many inputs to work on at once. Default: all cores.",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Send the jobs to this Dask scheduler, over a shared folder."),
)
tracks_output = click.option(
    "-o", "--output", metavar="FILE", type=PATH, default="tracks.csv", show_default=True, help="Or - for stdout."
)
