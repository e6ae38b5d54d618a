"""From a picture as it is stored to the picture as a player shows it: rotation, pixel aspect, colour and alpha."""

import av
import numpy as np

from trackfit.video.frame import Pixels, Planes

# The shares of red and blue in the luma, by FFmpeg's number for the colour space.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_STANDARD_DEFINITION = (0.299, 0.114)
_UNSPECIFIED, _YCGCO = 2, 8
_FULL_RANGE = 2
_BACKDROPS = np.array([(255, 255, 255), (0, 0, 0), (128, 128, 128), (0, 160, 0), (200, 0, 200)])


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
        self._backdrop = _backdrop(first.to_ndarray(format="rgba")) if _has_alpha(first) else None
        stated = _UNSPECIFIED if _is_rgb(first) or _has_alpha(first) else first.colorspace
        self.to_rgb = _rgb_matrix(stated, full_range=self._planar(first).color_range == _FULL_RANGE)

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
        if self._backdrop is not None:
            picture = _flattened(picture, self._backdrop)
        if not _is_rgb(picture):
            # Only the layout changes, and FFmpeg's scaler refuses some colour spaces even for that.
            picture.colorspace = _UNSPECIFIED
        colour_space = "ITU601" if _is_rgb(picture) else None
        return picture.reformat(*self._stretched, self._format, dst_colorspace=colour_space, interpolation="BICUBIC")


def _is_rgb(picture: av.VideoFrame) -> bool:
    return picture.format.is_rgb or picture.format.has_palette


def _has_alpha(picture: av.VideoFrame) -> bool:
    return picture.format.has_palette or any(component.is_alpha for component in picture.format.components)


def _backdrop(rgba: Pixels) -> Pixels:
    """The colour to show through clear pixels: the one that is least like the opaque ones."""
    opaque = rgba[rgba[..., 3] > 127, :3]
    if not len(opaque):
        return _BACKDROPS[2]
    sample = opaque[:: len(opaque) // 10_000 + 1]
    distances = np.linalg.norm(sample - _BACKDROPS[:, None], axis=2)
    return _BACKDROPS[np.argmax(np.quantile(distances, 0.05, axis=1))]


def _flattened(picture: av.VideoFrame, backdrop: Pixels) -> av.VideoFrame:
    rgba = picture.to_ndarray(format="rgba")
    if rgba[..., 3].min() == 255:
        return av.VideoFrame.from_ndarray(rgba, "rgba")
    opacity = rgba[..., 3:] / np.float32(255)
    blended = opacity * rgba[..., :3] + (1 - opacity) * backdrop.astype(np.float32)
    return av.VideoFrame.from_ndarray(blended.round().astype(np.uint8), "rgb24")


def _rgb_matrix(colour_space: int, full_range: bool) -> Pixels:
    """The 3x4 matrix from a luma and two chromas to RGB."""
    red, blue = _LUMA_SHARES.get(colour_space, _STANDARD_DEFINITION)
    green = 1 - red - blue
    u, v = 2 * (1 - blue), 2 * (1 - red)
    matrix = np.array([[1, 0, v], [1, -u * blue / green, -v * red / green], [1, u, 0]])
    if colour_space == _YCGCO:
        matrix = np.array([[1.0, -1, 1], [1, 1, 0], [1, -1, -1]])
    if not full_range:
        matrix *= [255 / 219, 255 / 224, 255 / 224]
    return np.column_stack([matrix, -matrix @ [0 if full_range else 16, 128, 128]])
