"""Turn rows as they stand in a file into tracks: named, timed, in order, and cut to the part that was asked for."""

from dataclasses import replace

import numpy as np

from trackfit.errors import InputError
from trackfit.text import counted, distinct, one_line, quoted
from trackfit.tracks.limits import FEWEST_ROWS, check_objects, check_shape
from trackfit.tracks.ranges import Range, format_range
from trackfit.tracks.reading import Reading
from trackfit.tracks.rounding import even_times
from trackfit.tracks.track import Floats, Track

_MOST_CLASHES = 0.2
_MOST_NOTES = 12


def tidy(raw: Reading, *, fps: float | None, frames: Range | None, time: Range | None) -> Reading:
    count, is_exact = len(raw.objects), raw.is_exact
    check_objects(count)
    notes: list[str] = []
    names = [one_line(track.name) for track in raw.objects]
    names = [name or (f"object {n}" if count > 1 else "object") for n, name in enumerate(names, 1)]
    if len(set(names)) < len(names):
        names = distinct(names)
    tracks = [replace(track, name=name) for track, name in zip(raw.objects, names, strict=True)]
    tracks = _long_enough(tracks, is_exact, notes)
    tracks = [_in_order(_timed(track, fps), notes) for track in tracks]
    stated = tracks = [_without_repeats(track, notes) for track in tracks]
    if not is_exact:
        tracks = _unrounded(tracks, notes)
    if fps:
        stated = tracks = [replace(track, t=_frames(track, notes) / fps) for track in tracks]
        notes.append(f"Time is the frame number divided by {fps:.10g}.")
    if frames or time:
        tracks = _cut(tracks, stated, frames, time, notes)
    tracks = _long_enough([replace(track, angle=_unwrapped(track.angle)) for track in tracks], is_exact, notes)
    said = list(dict.fromkeys([*raw.notes, *notes]))
    if len(said) > _MOST_NOTES:
        said[_MOST_NOTES:] = [f"There are {counted(len(said) - _MOST_NOTES, 'more remark')} like these."]
    return replace(raw, objects=tuple(tracks), notes=tuple(said), time_error=0.0 if fps else raw.time_error)


def _long_enough(tracks: list[Track], is_exact: bool, notes: list[str]) -> list[Track]:
    longest = max(map(len, tracks), default=0)
    check_shape(longest)
    if longest < FEWEST_ROWS:
        raise InputError(
            f"no object has more than {counted(longest, 'row')} with a time and a position. "
            f"A track needs {FEWEST_ROWS} or more."
        )
    fewest = 1 if is_exact else FEWEST_ROWS
    notes += [f"Left out {quoted(t.name)}, which has {counted(len(t), 'row')}." for t in tracks if len(t) < fewest]
    return [track for track in tracks if len(track) >= fewest]


def _timed(track: Track, fps: float | None) -> Track:
    if not np.isnan(track.t[0]):
        return track
    if not fps:
        raise InputError("it counts frames, and has no times. Give --fps to turn the frames into seconds.")
    frame = np.arange(len(track)) if track.frame is None else track.frame
    return replace(track, t=frame / fps, frame=frame)


def _in_order(track: Track, notes: list[str]) -> Track:
    if (np.diff(track.t) >= 0).all():
        return track
    notes.append(f"The rows of {quoted(track.name)} were out of order, and were sorted by time.")
    return track.rows(np.argsort(track.t, kind="stable"))


def _without_repeats(track: Track, notes: list[str]) -> Track:
    repeats = np.diff(track.t, prepend=-np.inf) == 0
    if not repeats.any():
        return track
    steps = np.nansum(np.abs(np.diff(track.position, axis=0, prepend=np.nan)), axis=1)
    clashes = repeats & (steps > 0)
    if clashes.sum() > 1 and _is_one_path(track.position) and (even := even_times(track.t, track.frame)):
        notes.append("The times were rounded so far that some were equal; they were spaced evenly again.")
        return replace(track, t=even[0])
    first = f"{track.t[np.argmax(clashes if clashes.any() else repeats)]:.10g} s"
    if clashes.mean() > _MOST_CLASHES:
        raise InputError(
            f"{quoted(track.name)} has different positions at the same time in {counted(int(clashes.sum()), 'row')}, "
            f"first at {first}. If they are several objects, add a column named object; if the times are rounded, "
            "export them with more digits."
        )
    kind = "with the time of an earlier row but another position" if clashes.any() else "that repeated an earlier one"
    notes.append(f"Left out {counted(int(repeats.sum()), 'row')} of {quoted(track.name)} {kind}, first at {first}.")
    return track.rows(~repeats)


def _is_one_path(position: Floats) -> bool:
    """Whether each row is next to the one before it, which it is not if objects take turns."""
    near, *far = (
        np.nansum(np.abs(position[lag:] - position[:-lag])) / max(len(position) - lag, 1) for lag in range(1, 5)
    )
    return bool(near < min(far))


def _unrounded(tracks: list[Track], notes: list[str]) -> list[Track]:
    # Objects on one clock must stay on one clock, so their times are first tried as a whole.
    moments = np.unique(np.concatenate([track.t for track in tracks]))
    whole = even_times(moments) if len(tracks) > 1 else None
    result = []
    for track in tracks:
        own = None if whole else even_times(track.t, track.frame)
        t = whole[0][np.searchsorted(moments, track.t)] if whole else own[0] if own else track.t
        step, shift = np.median(np.diff(t)) if len(t) > 1 else 0, np.abs(t - track.t).max()
        # Times such as 0, 0.1, 0.3, 0.4 may be exact, with rows missing. The positions tell.
        if shift <= 1e-6 * step or (shift > 0.05 * step and _roughness(t, track) >= _roughness(track.t, track)):
            t = track.t
        elif shift > 1e-4 * step:
            notes.append(f"The times were rounded in the file; they were put back on even steps of {step:.5g} s.")
        result.append(replace(track, t=t))
    return result


def _roughness(t: Floats, track: Track) -> float:
    velocity = np.diff(track.position, axis=0) / np.diff(t)[:, None]
    return float(np.nansum(np.abs(np.diff(velocity, axis=0))))


def _frames(track: Track, notes: list[str]) -> Floats:
    """The track's frame numbers, counted from its times where it has none."""
    if track.frame is not None:
        return track.frame.astype(float)
    gaps = np.diff(track.t)
    step = np.median(gaps) if len(gaps) else np.nan
    if not np.abs(gaps / step - np.round(gaps / step).clip(min=1)).max(initial=0) < 0.25 or np.isnan(step):
        raise InputError("it has no frame numbers and its times are uneven, so --fps and --frames do not apply.")
    notes.append(f"The table has no frame numbers, so frames were counted from time 0 in steps of {step:.5g} s.")
    return np.round(track.t[0] / step) + np.concatenate([[0], np.cumsum(np.round(gaps / step))])


def _cut(
    tracks: list[Track], stated: list[Track], frames: Range | None, time: Range | None, notes: list[str]
) -> list[Track]:
    kept = []
    for track, as_stated in zip(tracks, stated, strict=True):
        keep = np.ones(len(track), bool)
        if time:
            keep &= _within(track.t, time) | _within(as_stated.t, time)
        if frames:
            keep &= _within(_frames(track, notes), frames)
        kept.append(track.rows(keep))
    if (most := max(map(len, kept))) < FEWEST_ROWS:
        asked = " with ".join(f"--{name} {format_range(r)}" for name, r in (("frames", frames), ("time", time)) if r)
        first, last = min(track.t[0] for track in tracks), max(track.t[-1] for track in tracks)
        raise InputError(
            f"{asked} leaves {counted(most, 'row')}. The file runs from {first:.6g} s to {last:.6g} s; widen the range."
        )
    return kept


def _within(values: Floats, bounds: Range) -> np.ndarray:
    return (values >= bounds[0] - 1e-9) & (values <= bounds[1] + 1e-9)


def _unwrapped(angle: Floats | None) -> Floats | None:
    if angle is not None:
        angle = angle.copy()
        angle[~np.isnan(angle)] = np.unwrap(angle[~np.isnan(angle)])
    return angle
