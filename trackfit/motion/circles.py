"""Circles through measured points."""

import numpy as np

from trackfit.motion.arrays import Vectors, unit


def fit_circle(z: Vectors) -> tuple[complex, float]:
    """The centre and the radius, by Kåsa's linear fit and then Gauss-Newton on the true distances."""
    offset = z - z.mean()
    design = np.column_stack([offset.real, offset.imag, np.ones(len(z))])
    x, y, _ = np.linalg.lstsq(design, abs(offset) ** 2 / 2)[0]
    for _ in range(2):
        outward = offset - complex(x, y)
        design[:, 0], design[:, 1] = unit(outward).real, unit(outward).imag
        x, y, _ = np.linalg.lstsq(design, abs(outward))[0] + [x, y, 0]
    return complex(z.mean() + complex(x, y)), float(abs(offset - complex(x, y)).mean())


def likeliest_circle(z: Vectors) -> tuple[complex, float]:
    """Of the circles through drawn triples of points, the one that most points lie nearest to (least median)."""
    random = np.random.default_rng(0)
    a, b, c = random.choice(z, (3, 40))
    ratio = (c - a) / np.where(a == b, 1, b - a)
    centres = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * np.where(abs(ratio.imag) < 1e-6, 1e-6, ratio.imag))
    off = abs(abs(random.choice(z, 60) - centres[:, None]) - abs(a - centres)[:, None])
    best = np.argmin(np.where((a != b) & (b != c) & (a != c), np.sort(off)[:, 40], np.inf))
    return complex(centres[best]), float(abs(a - centres)[best])
