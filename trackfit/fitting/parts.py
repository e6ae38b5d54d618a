"""Label every row of a track: rest, flight, after the impact, unexplained, or an outlier."""

import numpy as np
from numpy.typing import NDArray

from trackfit.fitting.flight import Flight
from trackfit.fitting.prepare import Subject
from trackfit.fitting.result import Part
from trackfit.fitting.solver import Fit
from trackfit.fitting.stillness import mask_of, runs
from trackfit.physics.kinematics import piece_bounds
from trackfit.tracks.record import Floats

Labels = NDArray[np.str_]
MAIN_FLIGHT = 0.6
"""Of the distance moved. What follows a shorter flight is more of the motion, not its aftermath."""


def label_rows(subject: Subject, fit: Fit | None, t: Floats) -> Labels:
    """`t` is the game's time of each row."""
    whole = subject.whole
    labels = np.where(subject.rest, "rest", "unexplained").astype("<U12")
    if fit is None:
        return labels
    flight = fit.flight
    first, last = (np.searchsorted(whole.rows, flight.rows[ends]) for ends in flight.bounds)
    # A few samples between two pieces are the contact itself.
    reach = np.where(first[1:] - last[:-1] <= max(4, 0.07 / whole.step), first[1:], last[:-1] + 1)
    spanned = mask_of(first, np.append(reach, last[-1] + 1), len(whole))
    fitted = np.isin(t, flight.t) & ~subject.rest
    labels[(spanned & ~subject.rest) | fitted] = "outlier"
    labels[fitted] = "flight"

    travel = np.concatenate([[0.0], np.cumsum(abs(np.diff(whole.z)) * ~subject.rest[1:])])
    main = np.sum(travel[last] - travel[first]) >= MAIN_FLIGHT * travel[-1]
    unexplained = labels == "unexplained"
    starts, ends = (np.searchsorted(whole.rows, subject.flight.rows[bound]) for bound in subject.flight.bounds)
    if main and (np.any(abs(ends - last[-1]) <= 3) or _is_checked(fit, subject.flight)):
        labels[last[-1] :][unexplained[last[-1] :]] = "after_impact"
    if main and np.any(abs(starts - first[0]) <= 3) and first[0] > 0:
        aiming = travel[first[0]] / (t[first[0]] - t[0] + whole.step)
        if aiming < 0.3 * abs(fit.v[0]):
            labels[: first[0]][unexplained[: first[0]]] = "rest"
    for start, end in zip(*runs(labels == "unexplained"), strict=True):
        if end - start <= 2:
            labels[start:end] = "outlier"
    return labels


def _is_checked(fit: Fit, whole: Flight) -> bool:
    """Whether the body loses much of its speed as soon as the law stops holding, as in a glancing hit."""
    end = int(np.searchsorted(whole.rows, fit.flight.rows[-1]))
    if end + 4 >= len(whole):
        return False
    before, after = (
        abs(whole.z[b] - whole.z[a]) / (whole.t[b] - whole.t[a]) for a, b in ((end - 3, end), (end + 1, end + 4))
    )
    return bool(after < 0.75 * before and before > 0.5 * np.median(abs(fit.v)))


def explained_share(labels: Labels) -> float:
    counted = np.isin(labels, ("flight", "outlier", "unexplained"))
    return float(np.mean(labels[counted] == "flight")) if counted.any() else 0.0


def parts_of(labels: Labels, t: Floats) -> tuple[Part, ...]:
    broad = np.where(labels == "outlier", "flight", labels)
    first, last = piece_bounds(broad)
    return tuple(map(Part, broad[first].tolist(), t[first].tolist(), t[last].tolist(), strict=False))
