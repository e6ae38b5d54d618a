"""Array types and small operations on them. A vector is a complex number, x + 1j * y."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Vectors = NDArray[np.complexfloating[Any, Any]]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]


def vectors(pairs: Floats) -> Any:
    """Rows of (x, y) as complex numbers."""
    return pairs @ np.array([1, 1j])


def dot(a: Any, b: Any) -> Any:
    """The scalar product of two vectors."""
    return (a * b.conjugate()).real


def unit(vector: Any) -> Any:
    """The vector's direction, and zero where it has none."""
    return vector * (1 / (abs(vector) + 1e-150))


def bounds_of(labels: NDArray[Any]) -> tuple[Indices, Indices]:
    """The first and last index of each run of equal labels."""
    edges = np.flatnonzero(np.concatenate([[True], labels[1:] != labels[:-1], [True]])[: len(labels) + 1])
    return edges[:-1], edges[1:] - 1


def runs(mask: Mask) -> tuple[Indices, Indices]:
    """Where each run of true values starts, and the index after its end."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]])))
    return edges[::2], edges[1::2]


def mask_of(starts: Indices, ends: Indices, length: int) -> Mask:
    """True from each start up to its end."""
    return np.cumsum(np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1))[:length] > 0


def long_runs(mask: Mask, least: int) -> Mask:
    """The mask without its runs of fewer than `least` true values."""
    starts, ends = runs(mask)
    kept = ends - starts >= least
    return mask_of(starts[kept], ends[kept], len(mask))


def path_length(position: Vectors) -> Floats:
    return np.concatenate([[0.0], np.cumsum(abs(np.diff(position)))])


def extent_of(position: Vectors) -> float:
    """The diagonal of the box round these points."""
    return float(np.hypot(np.ptp(position.real), np.ptp(position.imag))) if len(position) else 0.0


def middle(values: NDArray[Any], share: float = 0.5) -> float:
    """The median or another quantile, without interpolation: several times faster than NumPy's on short arrays."""
    rank = int(share * (values.size - 1) + 0.5)
    return float(np.partition(values, rank, axis=None)[rank]) if values.size else 0.0


def typical(values: Floats) -> float:
    """A root mean square that a few wild values do not move."""
    if not len(values):
        return 0.0
    squares = np.sort(values * values)
    level = squares[int(0.7 * (len(squares) - 1))]
    for _ in range(3):
        level = squares[: max(1, int(np.searchsorted(squares, 12 * level, side="right")))].mean()
    return float(np.sqrt(level))
