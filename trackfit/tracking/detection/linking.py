"""Link the blobs of one glance after another into tracklets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import NamedTuple

import numpy as np

from trackfit.tracking.detection.foreground import Blob
from trackfit.tracking.geometry import Points

_LONGEST_PAUSE = 3
_FEWEST_BLOBS = 4
_TRIAL_BLOBS = 4
_STARTS = 6
_MOST_TRACKLETS, _MOST_OF_A_SIZE = 40, 8


class Tracklet(NamedTuple):
    """Something that travelled smoothly for a while, as sparkles and digits do not."""

    starts: list[list[Blob]]
    """A few runs of its blobs, early to late, each from one of its usual size."""
    substance: float
    alone: list[Blob]
    """A run from where it is clearly smaller, as if it had parted from a neighbour, or nothing."""


def link(glances: Iterable[list[Blob]], size: complex) -> Iterator[Tracklet]:
    """`size` is the width + 1j * the height of the picture."""
    chains: dict[int, list[Blob]] = {}
    last_seen: dict[int, int] = {}
    for count, blobs in enumerate(glances):
        for key in _extend(chains, blobs, max(size.real, size.imag) / 4):
            last_seen[key] = count
        for key in [key for key, seen in last_seen.items() if seen < count - _LONGEST_PAUSE]:
            del last_seen[key]
            yield from _tracklets(chains.pop(key), size)
    for chain in chains.values():
        yield from _tracklets(chain, size)


def smooth_travel(path: np.ndarray) -> float:
    """The length of the steps that carry on from the step before."""
    steps = np.diff(path)
    return float(np.maximum(abs(steps[1:]) - 0.7 * abs(np.diff(steps)), 0).sum())


def is_central(places: Points, size: complex) -> bool:
    """Whether these pixels are mostly where a camera would keep a player, and not along the edge like a score line."""
    return bool(0.1 < np.median(places.real) / size.real < 0.9 and 0.15 < np.median(places.imag) / size.imag < 0.92)


def _tracklets(chain: list[Blob], picture: complex) -> Iterator[Tracklet]:
    if len(chain) < _FEWEST_BLOBS:
        return
    frames, places, path, sizes = (np.array(column) for column in zip(*(blob[:4] for blob in chain), strict=True))
    size, travel = np.quantile(sizes, 0.45), smooth_travel(path)
    if travel <= 0.2 * abs(np.diff(path)).sum() or abs(path - path[0]).max() <= 0.4 * size + 4:
        return
    # The first blob may be joined to what it left. A flame enlarges it, and a likeness to the scenery shrinks it.
    oddness = abs(np.log(sizes / size))
    skips = range(1, len(chain) - 2, max(len(chain) // _STARTS + 1, 4))
    firsts = {skipped + int((oddness[skipped:] < 0.08).argmax()) for skipped in skips}
    substance = travel * min(size, 40) * np.sqrt(np.ptp(frames)) * np.mean(oddness < 0.25)
    if abs(np.diff(places.real)).sum() < 0.5 * abs(np.diff(path.real)).sum():
        substance *= 4 if is_central(places, picture) else 0.1
    # One of two like things that touch has half their area.
    halves = np.flatnonzero(np.convolve(abs(np.log(2 * (sizes / size) ** 2)) < 0.2, [1, 1], "valid") == 2)
    halves = halves[halves > min(firsts)]
    starts = [chain[first:][: 1 + _TRIAL_BLOBS] for first in sorted(firsts)]
    yield Tracklet(starts, float(substance), chain[halves[0] :][: 1 + _TRIAL_BLOBS] if len(halves) else [])


def _extend(chains: dict[int, list[Blob]], blobs: list[Blob], longest_step: float) -> list[int]:
    """Give each blob to the chain that it suits best, greedily, or start a new one. Gives the chains' keys."""
    keys: dict[int, int] = {}
    if chains and blobs:
        lasts = [chain[-1] for chain in chains.values()]
        befores = [chain[-min(len(chain), 2)] for chain in chains.values()]
        (frame, _, places, sizes, colours), (then, _, ends, last_sizes, last_colours), (earlier, _, starts, _, _) = (
            [np.array(column) for column in zip(*(blob[:5] for blob in group), strict=True)]
            for group in (blobs, lasts, befores)
        )
        is_new = then == earlier
        steps = (ends - starts) * (frame[0] - then) / (then - earlier + is_new)
        reach = np.where(is_new, longest_step, 2.2 * abs(steps) + last_sizes)
        costs = abs(places - (ends + steps)[:, None]) / reach[:, None] + 0.3 * is_new[:, None]
        costs += 0.4 * abs(np.log(sizes / last_sizes[:, None])) + abs(colours - last_colours[:, None]).sum(axis=2) / 150
        names = list(chains)
        while costs.min() < 1.3:
            which, index = divmod(int(costs.argmin()), len(blobs))
            keys[index] = names[which]
            costs[which] = costs[:, index] = np.inf
    for index, blob in enumerate(blobs):
        chains.setdefault(keys.setdefault(index, id(blob)), []).append(blob)
    return list(keys.values())


def most_promising(tracklets: Iterable[Tracklet]) -> list[Tracklet]:
    """The best, and the best few of each size, so that a cloud of specks cannot crowd out a body. Best first."""

    def octave(tracklet: Tracklet) -> int:
        return int(np.log2(tracklet.starts[0][0].size))

    kept: list[Tracklet] = []
    for batch in batched(tracklets, 200, strict=False):
        ranked, kept = sorted([*kept, *batch], key=lambda one: -one.substance), []
        counts: Counter[int] = Counter()
        for rank, one in enumerate(ranked):
            counts[octave(one)] += 1
            is_leading = rank < _MOST_TRACKLETS or counts[octave(one)] <= _MOST_OF_A_SIZE
            kept += [one] * (is_leading and one.substance > 0.005 * ranked[0].substance)
    return kept
