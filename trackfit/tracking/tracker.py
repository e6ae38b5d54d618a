"""`track`: from a video and its options to tracks."""

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.output import PathLike
from trackfit.tracking import options
from trackfit.tracking.movers import follow_movers
from trackfit.tracking.notes import camera_notes, clip_notes, gap_notes
from trackfit.tracking.options import Click, ClicksLike, PointLike
from trackfit.tracking.overlay import write_overlay
from trackfit.tracking.sweep import Progress, Sweep, Trail
from trackfit.tracking.world import World
from trackfit.tracks.ranges import RangeLike, format_range, parse_fps, parse_range
from trackfit.tracks.record import Tracks
from trackfit.video import Video
from trackfit.video.animation import check_animation_name


def track(
    video: PathLike,
    *,
    at: ClicksLike | None = None,
    scale: float | None = None,
    ruler: str | None = None,
    plane: str | None = None,
    camera: str | None = None,
    origin: PointLike | None = None,
    frames: RangeLike | None = None,
    time: RangeLike | None = None,
    fps: float | str | None = None,
    overlay: PathLike | None = None,
    progress: Progress | None = None,
) -> Tracks:
    """Follow objects through a video. The options are those of `trackfit track`.

    `at` is "bird=317,328@30", (317, 328, 30), a list of such points, or {"bird": (317, 328, 30)}.
    Without it, the objects that move are found, the one in flight first.
    """
    clicks, rule, zero = options.parse_clicks(at), options.parse_ruler(ruler), options.parse_origin(origin)
    scale, rate = options.parse_scale(scale), parse_fps(fps)
    ranges = {"frames": parse_range(frames, "--frames"), "time": parse_range(time)}
    rectangle, is_still = options.parse_plane(plane), options.parse_camera(camera)
    units = [name for name, value in (("--scale", scale), ("--ruler", rule), ("--plane", rectangle)) if value]
    if units[1:]:
        raise UsageError(f"{units[0]} and {units[1]} both set the unit of length. Give only one of them.")
    if overlay:
        check_animation_name(overlay)

    clip = Video(video)
    times = np.arange(len(clip)) / rate if rate else clip.times
    sweep = Sweep(clip, *options.frame_range(clip, frames, time, times), progress, is_still)
    for end in (rule.start, rule.end) if rule else ():
        options.check_inside(clip, end, f"The end {options.format_point(end)} of --ruler", option="ruler")
    trails = _follow_clicks(sweep, clicks) if clicks else _follow_movers(sweep)

    world = World.of(sweep, zero, rule.scale if rule else scale or 1.0, rectangle)
    objects = tuple(world.track(name, trail, times) for name, trail in trails.items())
    if overlay:
        write_overlay(overlay, sweep, world, objects, [trail.look.radius for trail in trails.values()])
    settings = {
        "at": [str(click) for click in clicks],
        "scale": scale,
        "ruler": ruler,
        "plane": plane,
        "camera": "still" if is_still else None,
        "origin": None if zero is None else options.format_point(zero),
        **{name: bounds and format_range(bounds) for name, bounds in ranges.items()},
        "fps": rate,
    }
    notes = [*clip_notes(clip, sweep.last, rate), *camera_notes(sweep, world)]
    notes += [note for one in objects for note in gap_notes(one, sweep)]
    if not units:
        notes.append("Lengths are in pixels. For metres, give --scale or --ruler.")
    return Tracks(
        objects,
        length_unit="m" if units else "px",
        source=clip.path.name,
        scale_error=rule.relative_error if rule else 0.0,
        time_error=0.0 if rate else clip.time_error,
        scene=world.scene(clip),
        notes=tuple(notes),
        settings={name: value for name, value in settings.items() if value},
    )


def _follow_clicks(sweep: Sweep, clicks: list[Click]) -> dict[str, Trail]:
    video = sweep.video
    by_frame: dict[int, list[Click]] = {}
    for click in clicks:
        options.check_inside(video, click.point, f"--at {click}", option="at", name=click.name)
        number = sweep.first if click.frame is None else click.frame
        if not sweep.first <= number <= sweep.last:
            raise InputError(
                f"--at {click} is in frame {number}, but the frames in use are {sweep.first} to {sweep.last}. "
                "Point at the object in one of those.",
                "outside_range",
                option="at",
                name=click.name,
            )
        by_frame.setdefault(number, []).append(click)
    trails = {}
    for number, together in by_frame.items():
        for click, shape in zip(together, sweep.outline(number, [one.point for one in together]), strict=True):
            if shape is None:
                raise InputError(
                    f"{video.path}: no object stands out from the background at --at {click} in frame {number}. "
                    "Check the pixel and the frame with `trackfit inspect`, or leave out --at.",
                    "no_object",
                    option="at",
                    name=click.name,
                )
            trails[click.name] = Trail(number, click.point, shape)
    sweep.follow_forwards(list(trails.values()))
    for click in clicks:
        if not trails[click.name].sightings:
            raise InputError(
                f"--at {click} is on an object that another --at already follows. Leave one of them out.",
                "same_object",
                option="at",
                name=click.name,
            )
    sweep.follow_backwards(list(trails.values()))
    return {click.name: trails[click.name] for click in clicks}


def _follow_movers(sweep: Sweep) -> dict[str, Trail]:
    trails = follow_movers(sweep)
    if not trails:
        raise InputError(
            f"{sweep.video.path}: nothing was found that moves like an object in frames {sweep.first} to {sweep.last}. "
            "If there is one, point at it with --at X,Y@FRAME or with `trackfit pick`.",
            "nothing_moves",
        )
    return {options.default_name(number, len(trails)): trail for number, trail in enumerate(trails, 1)}
