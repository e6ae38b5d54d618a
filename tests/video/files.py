"""Small video files in which each frame shows its own number."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import wraps

import av
import numpy as np

WIDTH, HEIGHT = 128, 64
_BITS, _BAR = 8, 16


def picture(number):
    """The number in binary as bars along the bottom, and a red square at the top left."""
    image = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    image[:16, :16] = (220, 30, 30)
    image[32:] = 255 * (number >> np.arange(_BITS) & 1).repeat(_BAR)[:, None]
    return image


def number_in(frame):
    return int((frame.rgb()[48, _BAR // 2 :: _BAR, 1] > 128) @ 2 ** np.arange(_BITS))


def _in_own_thread(function):
    """Run as root, SVT-AV1 gives its caller real-time priority for good, under which later tests can spin for ever."""

    @wraps(function)
    def call(*arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments, **options).result()

    return call


@_in_own_thread
def write(
    path, codec="libx264", pixels="yuv420p", *, milliseconds=range(0, 1600, 40), prepare=None, muxing=None, options=None
):
    """One frame for each timestamp. `prepare` may change the stream before the first."""
    with path.open("wb") as file, av.open(file, "w", container_options=muxing or {}) as container:
        options = options or ({"x265-params": "log-level=none"} if codec == "libx265" else {})
        stream = container.add_stream(codec, 25, options)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt, context.gop_size = WIDTH, HEIGHT, pixels, 12
        context.time_base = Fraction(1, 25 if path.suffix == ".avi" else 1000)
        if prepare:
            prepare(stream)
        for number, stamp in enumerate(milliseconds):
            frame = av.VideoFrame.from_ndarray(picture(number), "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def restamp(source, path, stamps):
    """A copy whose packets have these timestamps, in milliseconds, which an encoder might refuse."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet, stamp in zip(old.demux(), stamps, strict=False):
            packet.stream, packet.pts, packet.dts = stream, stamp, stamp
            new.mux(packet)
    return path


def write_pictures(path, codec, pixels, pictures, layout, prepare=None):
    """Pictures whose arrays are in the pixel format `layout`, stored in the format `pixels`."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, width=WIDTH, height=HEIGHT, pix_fmt=pixels)
        if prepare:
            prepare(stream)
        for image in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, layout)))
        container.mux(stream.encode())
    return path
