"""The command that runs a stated or fitted law."""

from pathlib import Path
from typing import Any

import click

import trackfit
from trackfit.cli import options
from trackfit.cli.console import note, say


@click.command()
@click.argument("source", metavar="[FIT]", required=False, type=options.PATH)
@click.option(
    "-o", "--output", metavar="DIR", type=options.PATH, default="simulation", show_default=True, help="Where to write."
)
@click.option(
    "--model", metavar="EXPR", help="The law, with its constants. Beside FIT, it is tried in the fit's place."
)
@click.option("--set", metavar="NAME=VALUE,...", multiple=True, help="Also run with this constant changed; repeatable.")
@click.option("--start", metavar="X,Y", help="Where the body starts. Default: 0,0.")
@click.option("--speed", metavar="V", help="Its speed at the start. Default: at rest.")
@click.option("--angle", metavar="DEG", help="Its direction, counter-clockwise from the x axis.")
@click.option("--entry", metavar="DEG", help="Start at the field's edge, at this angle to its tangent.")
@click.option("--rock", metavar="R", help="The flight ends this far from a centre.")
@click.option("--floor", metavar="Y", multiple=True, help="A level surface; repeatable.")
@click.option("--wall", metavar="X", multiple=True, help="An upright surface; repeatable.")
@click.option(
    "--restitution", metavar="E", help="Of every hit. Default: a surface ends the flight; bodies are elastic."
)
@click.option("--other", metavar="x=X,y=Y,...", help="A second body to hit: x, y, vx, vy, mass and reach.")
@click.option("--tap", metavar="vy=V@T,...", multiple=True, help="Set vx or vy at these times, or add dvx or dvy.")
@click.option("--heading", metavar="DEG", help="The way that it points at first. Default: up, or along its path.")
@click.option("--turn", metavar="RATE@T0..T1", multiple=True, help="Turn the heading by so many degrees a second.")
@click.option("--steer", metavar="RATE@T0..T1", multiple=True, help="Turn the velocity with it, as a car does.")
@click.option(
    "--integrator",
    metavar="NAME,...",
    multiple=True,
    help="explicit_euler, semi_implicit_euler, average_velocity, continuous or all. Default: the fit's, or continuous.",
)
@click.option("--tick", metavar="HZ", help="Ticks a second. Default: the fit's, or 60.")
@click.option("--duration", metavar="SECONDS", help="The longest that it runs. Default: as the fit, or 10.")
@click.option(
    "--animation",
    type=click.Choice(["mp4", "gif", "none"], case_sensitive=False),
    default="mp4",
    show_default=True,
    help="The animation's format.",
)
@options.formats
def simulate(source: Path | None, output: Path, animation: str, formats: tuple[str, ...], **values: Any) -> None:
    """Run a stated or fitted law, and write tracks, plots and an animation.

    FIT is a result folder or a fit.json. Its flight is replayed, and any change is compared with it.

    \b
    Examples:
      trackfit simulate --model "central(strength=65,field_radius=25)+friction(accel=3)" \\
          --speed 25 --entry 38 --rock 6.5
      trackfit simulate --model "gravity(accel=9.81)" --speed 22 --angle 80 --floor 0 --restitution 0.8
      trackfit simulate results --set exponent=-2    # what if gravity were 1/r^2?
    """
    simulation = trackfit.simulate(source, **options.given(values))
    for text in simulation.notes:
        note(text)
    simulation.save(output, animation=None if animation == "none" else animation, formats=formats)
    say(f"{simulation}\nWrote {output}")
