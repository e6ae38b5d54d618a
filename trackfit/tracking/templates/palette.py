"""The colours of an object, which stay the same whatever its pose."""

import cv2
import numpy as np

from trackfit.video import Pixels

_BINS = (16, 32, 32)


class Palette:
    """A smoothed histogram of luma and chromas."""

    def __init__(self, colours: Pixels) -> None:
        counts = np.bincount(_bins(colours).ravel(), minlength=np.prod(_BINS)).astype(np.float32)
        across_chromas = cv2.GaussianBlur(counts.reshape(_BINS).transpose(1, 2, 0).copy(), (3, 3), 0).transpose(2, 0, 1)
        smooth: Pixels = cv2.GaussianBlur(across_chromas.reshape(_BINS[0], -1), (1, 3), 0).ravel()
        self._shares = smooth / max(float(smooth.sum()), 1.0)

    def odds(self, pixels: Pixels, other: Palette) -> Pixels:
        """For each pixel, the probability that its colour comes from this palette and not the other."""
        bins = _bins(pixels)
        own = self._shares[bins]
        return own / (own + other._shares[bins] + 1e-4)

    def overlap(self, other: Palette) -> float:
        """The Bhattacharyya coefficient: 1 for the same colours in the same shares, and 0 for none in common."""
        return float(np.sqrt(self._shares) @ np.sqrt(other._shares))


def _bins(colours: Pixels) -> Pixels:
    luma, blue, red = np.moveaxis(colours.clip(0, 255).astype(np.intp), -1, 0)
    return (luma >> 4 << 10) + (blue >> 3 << 5) + (red >> 3)
