"""What is seen of a motion whose law is not `good`, with no law assumed, and the one thing most likely to help."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from trackfit.fitting import analysis
from trackfit.fitting.result import Advice, Body, PartLaw, Result
from trackfit.motion.arrays import Floats, Vectors, dot, extent_of, long_runs, middle, runs, unit, vectors
from trackfit.physics import words
from trackfit.physics.component import Component, Model
from trackfit.physics.digits import plain
from trackfit.text import counted
from trackfit.thresholds import THRESHOLDS
from trackfit.tracks.record import Track, Tracks

_FEWEST_ROWS = 20
"""For a stretch to be worth a fit of its own."""
_PROBES = 300
"""How many rows stand for the track when its shape is judged."""
_MOST_STRAYS = 6
"""In a row, for the law still to be said to hold there."""
_MOST_REFITS = 3
_LONGER = "Record a longer stretch of free motion"


@wraps(analysis.fit)
def fit(tracks: Tracks | Sequence[Tracks], model: str | Component | Model | None = None, **options: Any) -> Result:
    result = analysis.fit(tracks, model, **options)
    return advised(result, lambda part: analysis.fit(part, model, **options))


def advised(result: Result, refit: Callable[[Tracks], Result]) -> Result:
    """With advice for each object that is not `good`. `refit` gives the law of a stretch of one."""
    bodies, refits = list(result.objects), 0
    for place, (body, track) in enumerate(zip(result.objects, result.tracks, strict=True)):
        if body.verdict == "good" or not len(track):
            continue
        advice = _advice(body, track, result)
        if body.verdict == "unexplained" and refits < _MOST_REFITS and (rows := _likeliest_part(body, track)):
            refits += 1
            advice = _with_part(advice, refit(replace(result.tracks, objects=(track.rows(rows),))))
        bodies[place] = replace(body, advice=advice)
    return replace(result, objects=tuple(bodies))


def _likeliest_part(body: Body, track: Track) -> slice | None:
    """What the closest law keeps, if it leaves much out. Otherwise the smoothest of the unbroken stretches."""
    t, z = body.kinematics.t, vectors(np.nan_to_num(track.position))
    if body.explained < THRESHOLDS.least_explained:
        parts = [_longest_fitted(body)]
    else:
        parts = [slice(np.searchsorted(t, arc.start), np.searchsorted(t, arc.end, "right")) for arc in body.arcs]

    def roughness(rows: slice) -> float:
        powers = np.vander(np.linspace(-1, 1, len(z[rows])), 5)
        return float(np.std(z[rows] - powers @ np.linalg.lstsq(powers, z[rows])[0]) / (extent_of(z[rows]) or 1e-300))

    parts = [rows for rows in parts if _FEWEST_ROWS <= rows.stop - rows.start < 0.9 * len(t)]
    return min(parts, key=roughness, default=None)


def _with_part(advice: Advice, part: Result) -> Advice:
    body, t = part[0], part.tracks[0].t
    if body.verdict != "good" or not body.terms:
        return advice
    law = PartLaw(float(t[0]), float(t[-1]), body.law, body.terms, body.quantities)
    return replace(advice, step="Fit that part alone.", options=_only(t), part=law)


def _only(t: Floats) -> dict[str, str | None]:
    return {"time": f"{math.floor(t[0] * 1000) / 1000:.15g}:{math.ceil(t[-1] * 1000) / 1000:.15g}", "frames": None}


def _longest(is_in: np.ndarray) -> slice:
    starts, ends = runs(is_in)
    return slice(*max(zip(starts, ends, strict=True), key=lambda run: run[1] - run[0], default=(0, 0)))


def _longest_fitted(body: Body) -> slice:
    is_stray = body.kinematics.part == "outlier"
    return _longest((body.kinematics.part == "flight") | (is_stray & ~long_runs(is_stray, _MOST_STRAYS + 1)))


def _advice(body: Body, track: Track, result: Result) -> Advice:
    rows, tracks = body.kinematics, result.tracks
    is_video, moves = tracks.scene is not None, rows.part != "rest"
    t, z = track.t[moves], vectors(np.nan_to_num(track.position))[moves]
    if len(t) < max(THRESHOLDS.fewest_samples, 0.1 * len(track)) and not body.arcs:
        seen = "It is seen in too few rows." if moves.all() else "It stays in one place."
        step = "Point at an object that moves, in a frame that shows it whole." if is_video else f"{_LONGER}."
        return Advice(seen, step, picks=is_video)

    leaps = _leaps(body, rows.t[moves], z)
    seen = _shape(t, z, rows.speed[moves], [arc.start for arc in body.arcs[1:]])
    if leaps.any():
        seen = f"The track jumps at {_times(t[1:][leaps].tolist())}."
    if result.settings.get("model") and (body.verdict == "unexplained" or any(r.loses_by < 0 for r in body.rivals)):
        return Advice(seen, "Let trackfit search for the law.", {"model": None})
    if is_video and (tracks.doubts or leaps.any()):
        return Advice(seen, "Watch whether the mark stays on the object, in overlay.mp4.", {"overlay": "overlay.mp4"})
    laws = Counter(other.law for other in result.objects if other.verdict == "good" and other.terms)
    if max(laws.values(), default=0) > 2 and not result.settings.get("together"):
        return Advice(seen, "Other objects share one law. Fit it to all of them at once.", {"together": ""})
    if leaps.any() and len(unbroken := t[_longest(~leaps)]) >= _FEWEST_ROWS:
        return Advice(seen, "Fit the longest stretch between the jumps.", _only(unbroken))
    fitted = track.t[_longest_fitted(body)]
    if body.explained < THRESHOLDS.least_explained and _FEWEST_ROWS <= len(fitted) < 0.9 * len(track):
        return Advice(seen, "Fit only the longest stretch in which the law holds.", _only(fitted))
    if body.verdict == "unexplained" and len(t) >= 3 * _FEWEST_ROWS:
        step = "A player or a script may be moving it. Fit a shorter stretch, in which nothing does."
        return Advice(seen, step, _only(t[: len(t) // 3]))
    is_contested = any(rival.loses_by < THRESHOLDS.clear_lead for rival in body.rivals)
    if body.verdict == "doubtful" and is_contested and body.terms and not result.settings.get("model"):
        step = f"{_LONGER}, to tell the laws apart. If you know the law, name it in place of this one."
        return Advice(seen, step, {"model": "+".join(term.kind for term in body.terms)})
    longest = max(body.arcs, key=lambda arc: arc.end - arc.start, default=None)
    unbroken = track.t[(rows.t >= longest.start) & (rows.t <= longest.end)] if longest else t
    if len(body.arcs) > 2 and len(unbroken) >= _FEWEST_ROWS:
        return Advice(seen, "Fit only the longest stretch of unbroken motion.", _only(unbroken))
    return Advice(seen, f"{_LONGER}, in which the speed and the direction change as much as they can.")


def _times(times: Sequence[float]) -> str:
    told = [f"{t:.2f} s" for t in times[:3]]
    return words.listed(told + [counted(len(times) - 3, "later time")] * (len(times) > 3))


def _leaps(body: Body, t: Floats, z: Vectors) -> np.ndarray:
    """For each step, whether it is far longer than those round it, and no event of an accepted law is there."""
    steps = np.abs(np.diff(z))
    if len(steps) < 7:
        return np.zeros(len(steps), bool)
    spans = np.maximum(np.diff(t), middle(np.diff(np.unique(t))) or 1)
    usual = np.sort(np.lib.stride_tricks.sliding_window_view(np.pad(steps / spans, 3, "reflect"), 7))[:, 4] * spans
    events = [event.t for event in body.events if body.verdict != "unexplained"]
    is_told = np.searchsorted(events, t[1:] + spans) > np.searchsorted(events, t[:-1] - spans)
    return (steps > 5 * usual + 0.05 * extent_of(z)) & ~is_told


def _shape(t: Floats, z: Vectors, speed: Floats, breaks: Sequence[float]) -> str:
    """The most telling plain fact about the motion."""
    centred, extent = z - z.mean(), extent_of(z) or 1.0
    along = dot(centred, np.sqrt(unit(np.sum(centred**2))))
    is_straight = abs(np.sum(centred**2)) > 0.995 * np.sum(abs(centred) ** 2)
    # Crossings of the middle count only once it has gone well beyond that.
    sides = np.sign(along[is_far := abs(along) > 0.3 * abs(along).max()])
    crossings = t[is_far][1:][np.diff(sides) != 0]
    periods = crossings[2:] - crossings[:-2]
    if len(periods) > 1 and np.std(periods) < 0.1 * np.mean(periods):
        swept = (centred[1:] * centred[:-1].conj()).imag
        motion = "goes round" if abs(swept.sum()) > 0.8 * abs(swept).sum() and not is_straight else "swings to and fro"
        return f"It {motion} about every {plain(float(np.mean(periods)), 3)} s."
    if len(breaks) > 1:
        return f"Its motion changes abruptly at {_times(breaks)}."
    if is_straight:
        return "It keeps to a straight line."
    if _retraces(z, extent):
        return f"It {'swings to and fro along' if len(crossings) > 1 else 'follows'} a fixed curve."
    speed = speed[np.isfinite(speed)]
    if len(speed) and np.ptp(np.quantile(speed, [0.1, 0.9])) < 0.15 * middle(speed):
        return "It turns while keeping its speed, as if steered."
    if len(crossings) > 2:
        return "It moves to and fro with no steady rhythm."
    bend = 1 - abs(z[-1] - z[0]) / max(float(abs(np.diff(z[:: max(len(z) // 30, 1)])).sum()), abs(z[-1] - z[0]), 1e-300)
    return f"It makes one {'gentle ' * bool(bend < 0.1)}curve, which lasts {plain(float(t[-1] - t[0]), 2)} s."


def _retraces(z: Vectors, extent: float) -> bool:
    """Whether most of the path is passed over again, at another stage of the journey."""
    z = z[:: 1 + len(z) // (10 * _PROBES)]
    travelled = np.append(0, np.cumsum(abs(np.diff(z))))
    if travelled[-1] < 1.4 * extent:
        return False
    places = np.linspace(0, travelled[-1], _PROBES)
    path = np.interp(places, travelled, z)
    chords, offsets = np.diff(path), path[:, None] - path[:-1]
    off = abs(offsets - chords * np.clip(dot(offsets, chords) / (abs(chords) ** 2 + 1e-300), 0, 1))
    is_elsewhere = abs(places[:, None] - places[:-1]) > 0.1 * extent + 2 * places[1]
    return bool(np.mean(np.any((off < 0.004 * extent) & is_elsewhere, axis=1)) > 0.6)
