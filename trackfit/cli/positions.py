"""The commands that give positions without a fit: track, convert and inspect."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import trackfit
from trackfit import pipeline
from trackfit.cli import options
from trackfit.cli.console import note, progress_bars, say
from trackfit.text import counted, file_name

if TYPE_CHECKING:
    from trackfit.tracks import Tracks

_STDOUT = Path("-")


@click.command()
@click.argument("video", type=options.PATH)
@options.tracks_output
@options.tracking
def track(video: Path, output: Path, **tracking: Any) -> None:
    """Follow objects in a video and save their positions.

    \b
    Example:
      trackfit track clip.mp4 --at bird=317,328@30 --scale 12 -o bird.csv
    """
    from trackfit.tracks.writer import check_target

    if output != _STDOUT:
        check_target(output, inputs=[video])
    with progress_bars() as progress:
        tracks = pipeline.track_video(video, options.given(tracking), note, progress)
    _save(tracks, output, video)


@click.command()
@click.argument("file", metavar="TRACKS", type=options.PATH)
@options.tracks_output
@options.reading
def convert(file: Path, output: Path, **reading: Any) -> None:
    """Save any readable track file as tracks.csv.

    It says what it took each column to be.

    \b
    Example:
      trackfit convert pucks.txt --columns t,x,y,x,y -o pucks.csv
    """
    tracks = trackfit.read(file, **reading)
    note("\n".join(tracks.notes))
    _save(tracks, output, file)


@click.command()
@click.argument("video", type=options.PATH)
@click.option("-o", "--output", metavar="FILE", type=options.PATH, help="The picture. Default: NAME-inspect.png.")
@options.part
def inspect(video: Path, output: Path | None, **part: Any) -> None:
    """Show a clip's facts, and a picture of what moves in it.

    The picture has a pixel grid, from which to read off --at, --ruler and --origin.

    \b
    Example:
      trackfit inspect clip.mp4 --frames 30:
    """
    with progress_bars() as progress:
        found = trackfit.inspect(video, **part, progress=progress)
    output = output or Path(f"{file_name(video.stem)}-inspect.png")
    found.save(output)
    say(f"{found}\nWrote {output}")


def _save(tracks: Tracks, output: Path, source: Path) -> None:
    from trackfit.tracks.writer import write, write_text

    if output == _STDOUT:
        with click.open_file("-", "w", encoding="utf-8") as stdout:
            write_text(tracks, stdout)
        return
    write(tracks, output, inputs=[source])
    for one in tracks:
        say(f"{one.name}: {counted(len(one), 'row')}, from {one.t[0]:.6g} s to {one.t[-1]:.6g} s")
    say(f"Wrote {output}")
