"""Link the blobs of one glance after another into tracklets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from trackfit.tracking.detection.foreground import Blob

_LONGEST_PAUSE = 3
_FEWEST_BLOBS = 4
_TRIAL_BLOBS = 4
_STARTS = 3


class Tracklet(NamedTuple):
    """Something that travelled smoothly for a while, as sparkles and digits do not."""

    start: Blob
    """An early blob of its usual size."""
    following: list[tuple[int, complex]]
    """Its next few frames, and its place in each."""
    travel: float
    frames: int

    @property
    def substance(self) -> float:
        return float(self.travel * np.sqrt(min(self.start.size / 2, 20) * self.frames))


def link(glances: Iterable[list[Blob]], longest_step: float) -> Iterator[Tracklet]:
    chains: dict[int, list[Blob]] = {}
    last_seen: dict[int, int] = {}
    for count, blobs in enumerate(glances):
        for key in _extend(chains, blobs, longest_step):
            last_seen[key] = count
        for key in [key for key, seen in last_seen.items() if seen < count - _LONGEST_PAUSE]:
            del last_seen[key]
            yield from _tracklets(chains.pop(key))
    for chain in chains.values():
        yield from _tracklets(chain)


def smooth_travel(path: np.ndarray) -> float:
    """The length of the steps that carry on from the step before."""
    steps = np.diff(path)
    return float(np.maximum(abs(steps[1:]) - 0.7 * abs(np.diff(steps)), 0).sum())


def _tracklets(chain: list[Blob]) -> Iterator[Tracklet]:
    if len(chain) < _FEWEST_BLOBS:
        return
    path, sizes = np.array([blob.world for blob in chain]), np.array([blob.size for blob in chain])
    size, travel = np.median(sizes), smooth_travel(path)
    if travel > 0.2 * abs(np.diff(path)).sum() and abs(path - path[0]).max() > 0.4 * size + 4:
        # The first blob may be joined to what it left. A flame enlarges it, and a likeness to the scenery shrinks it.
        is_usual = abs(np.log(sizes / np.quantile(sizes, 0.45))) < 0.08
        is_usual[0] = False
        # Later starts are for a second try.
        for count, skipped in enumerate(range(0, len(chain) - _FEWEST_BLOBS + 1, max(len(chain) // _STARTS + 1, 10))):
            first = skipped + max(int(is_usual[skipped:].argmax()), 1)
            following = [(blob.frame, blob.point) for blob in chain[first + 1 :][:_TRIAL_BLOBS]]
            yield Tracklet(chain[first], following, travel / (1 + 2 * count), chain[-1].frame - chain[0].frame)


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
