"""From a picture as it is stored to the picture as a player shows it: rotation, mirroring and pixel aspect."""

import av
import numpy as np

from trackfit.video.frame import Planes, rgb_matrix

# The shares of red and blue in the luma, by FFmpeg's number for the colour space.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_STANDARD_DEFINITION = (0.299, 0.114)
_FULL_RANGE = 2


class Display:
    """How one video's pictures are shown, as read from the first of them."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        self._stretched = (max(round(first.width * pixel_aspect), 1), first.height)
        stored = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist() if stored else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._mirror = (slice(None, None, -1 if down < 0 else 1), slice(None, None, -1 if across < 0 else 1))
        self.size = self._stretched[::-1] if self._transposed else self._stretched

        name = first.format.name
        self._format = name if name in ("yuv420p", "yuvj420p") else "yuv420p" if "420" in name else "yuv444p"
        sample = self._planar(first)
        shares = _LUMA_SHARES.get(sample.colorspace, _STANDARD_DEFINITION)
        self.to_rgb = rgb_matrix(*shares, full_range=sample.color_range == _FULL_RANGE)

    def planes(self, picture: av.VideoFrame) -> Planes:
        """Views of the picture's planes; the usual 8-bit video is not copied."""
        views = (
            np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
            for plane in self._planar(picture).planes
        )
        return tuple((view.T if self._transposed else view)[self._mirror] for view in views)

    def _planar(self, picture: av.VideoFrame) -> av.VideoFrame:
        if picture.format.name == self._format and (picture.width, picture.height) == self._stretched:
            return picture
        from_rgb = picture.format.is_rgb or picture.format.has_palette
        colour_space = "ITU601" if from_rgb else None
        return picture.reformat(*self._stretched, self._format, dst_colorspace=colour_space, interpolation="BICUBIC")
