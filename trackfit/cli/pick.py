"""The command that opens the picker."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from trackfit.cli import options
from trackfit.cli.console import note, say


@click.command()
@click.argument("video", type=options.PATH)
@click.option("-o", "--output", metavar="DIR", type=options.PATH, help="The result folder. Default: NAME-results.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def pick(video: Path, output: Path | None, port: int, no_browser: bool) -> None:
    """Choose objects, ruler, origin and range with the mouse.

    This opens a page that only this computer can reach. The choices are saved beside the video, where run and track
    find them.

    \b
    Example:
      trackfit pick clip.mp4
    """
    import webbrowser

    from trackfit.picker import serving

    output = output or options.results_of(video)
    with suppress(KeyboardInterrupt), serving(video, output, port) as address:
        say(address)
        note("The picker is at this address. Press Ctrl-C here when you are done.")
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(3600)
