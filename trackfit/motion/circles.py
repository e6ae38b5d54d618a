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
