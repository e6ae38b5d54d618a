"""Turn a chart into files, and into a picture for the page."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from trackfit.reporting.embedding import data_url, encoded, photograph_url
from trackfit.reporting.figures.chart import Chart
from trackfit.reporting.figures.style import DPI
from trackfit.tracks.record import Floats

# With no date in them, the same result gives the same bytes.
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True, eq=False)
class Picture:
    """A drawn figure."""

    name: str
    title: str
    caption: str
    size: tuple[int, int]
    url: str
    marker: Floats | None
    """(n, 2) for each row of the track, as shares of the picture from its top left."""


Pictures = dict[int | None, list[Picture]]
"""Each object's under its place, and those of all objects under None."""


def export(chart: Chart, name: str = "", folder: Path | None = None, formats: Iterable[str] = ()) -> Picture:
    """Draw the chart. If there is a folder, write it there as a PNG and in each of the other formats."""
    chart.lay_out()
    chart.canvas.draw()
    image = chart.image()
    if chart.is_photograph:
        png = encoded(image, "png", compress_type=zlib.Z_RLE, dpi=(DPI, DPI))
    else:
        png = encoded(_with_palette(image), "png", compress_level=3, dpi=(DPI, DPI))
    if folder:
        folder.mkdir(exist_ok=True)
        (folder / f"{name}.png").write_bytes(png)
        for kind in set(formats) - {"png"}:
            chart.figure.savefig(folder / f"{name}.{kind}", metadata=_UNDATED[kind])
    url = photograph_url(image) if chart.is_photograph else data_url(png, "png")
    marker = chart.shares(*chart.follow) if chart.follow else None
    return Picture(name, chart.title, chart.caption, image.size, url, marker)


def _with_palette(image: Image.Image) -> Image.Image:
    """A plot has few colours. With a palette it is a third of the size, and quicker to write."""
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    # Each entry is an average, which would leave the paper a shade off white.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or ()])
    return image
