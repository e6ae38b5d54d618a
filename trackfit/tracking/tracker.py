"""`track`: from a video and its options to tracks."""

from contextlib import closing
from functools import partial

import numpy as np

from trackfit.errors import InputError, UsageError
from trackfit.output import PathLike
from trackfit.tracking import options
from trackfit.tracking.notes import camera_doubts, camera_notes, clip_notes, gap_notes
from trackfit.tracking.options import Click, ClicksLike, PointLike
from trackfit.tracking.overlay import write_overlay
from trackfit.tracking.passes import Passes, Progress, Target
from trackfit.tracking.pixel_grid import game_pixel
from trackfit.tracking.templates.segmentation import outline
from trackfit.tracking.templates.silhouette import Silhouette
from trackfit.tracking.world import World
from trackfit.tracks.ranges import RangeLike, format_range, parse_fps, parse_range
from trackfit.tracks.record import Tracks
from trackfit.video import Frame, Video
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
    Without it, the objects that move are found, the player or the body in flight first.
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
    passes = Passes(clip, *options.frame_range(clip, frames, time, times), progress, is_still)
    for end in (rule.start, rule.end) if rule else ():
        options.check_inside(clip, end, f"The end {options.format_point(end)} of --ruler", option="ruler")
    with closing(passes.reel):
        targets, notes = _follow_clicks(passes, clicks) if clicks else _follow_movers(passes)

    world = World.of(passes, targets.values(), zero, rule.scale if rule else scale or 1.0, rectangle)
    pixel = game_pixel(clip.frame(world.reference.start))
    objects = tuple(world.track(name, target, times, pixel) for name, target in targets.items())
    if overlay:
        write_overlay(overlay, passes, world, objects, [target.template.radius for target in targets.values()])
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
    notes = [*clip_notes(clip, passes.last, rate), *camera_notes(passes, world), *notes]
    notes += [note for one in objects for note in gap_notes(one, passes)]
    doubts = camera_doubts(passes, next(iter(targets.values())))
    if not units:
        notes.append("Lengths are in pixels. For metres, give --scale or --ruler.")
    return Tracks(
        objects,
        length_unit="m" if units else "px",
        source=clip.path.name,
        scale_error=rule.relative_error if rule else 0.0,
        time_error=0.0 if rate else clip.time_error,
        doubts=tuple(doubts),
        game_pixel=pixel,
        pixel_size=1 / world.scale if units else 0.0,
        scene=world.scene(passes),
        notes=tuple(notes),
        settings={name: value for name, value in settings.items() if value},
    )


def _follow_clicks(passes: Passes, clicks: list[Click]) -> tuple[dict[str, Target], list[str]]:
    video = passes.video
    by_frame: dict[int, list[Click]] = {}
    for click in clicks:
        options.check_inside(video, click.point, f"--at {click}", option="at", name=click.name)
        number = passes.first if click.frame is None else click.frame
        if not passes.first <= number <= passes.last:
            raise InputError(
                f"--at {click} is in frame {number}, but the frames in use are {passes.first} to {passes.last}. "
                "Point at the object in one of those.",
                "outside_range",
                option="at",
                name=click.name,
            )
        by_frame.setdefault(number, []).append(click)
    targets = {}
    for number, together in by_frame.items():
        shapes = outline(passes.reel, number, [one.point for one in together])
        for click, shape in zip(together, shapes, strict=True):
            if shape is None:
                raise InputError(
                    f"{video.path}: no object stands out from the background at --at {click} in frame {number}. "
                    "Check the pixel and the frame with `trackfit inspect`, or leave out --at.",
                    "no_object",
                    option="at",
                    name=click.name,
                )
            targets[click.name] = Target(number, click.point, partial(_given, shape))
    passes.forwards(list(targets.values()))
    for click in clicks:
        if not targets[click.name].sightings:
            raise InputError(
                f"--at {click} is on an object that another --at already follows. Leave one of them out.",
                "same_object",
                option="at",
                name=click.name,
            )
    passes.backwards(list(targets.values()))
    still = [click for click in clicks if _is_still(targets[click.name])]
    return {click.name: targets[click.name] for click in clicks}, [f"{click.name} does not move." for click in still]


def _given(shape: Silhouette, _: Frame) -> Silhouette:
    return shape


def _is_still(target: Target) -> bool:
    """Whether it neither travels through the world nor turns. A twinkle or a changing digit shifts it a little."""
    path = np.array([seen.world for seen in target.sightings])
    allowed = 1.0 if len(target.bank) == 1 else 1 + 0.25 * target.template.radius
    return (
        len(path) > 1 and bool(np.quantile(abs(path - np.median(path)), 0.99) < allowed) and not target.bank.has_turned
    )


def _follow_movers(passes: Passes) -> tuple[dict[str, Target], list[str]]:
    from trackfit.tracking.detection.survey import MOST_OBJECTS, find_objects

    targets, has_more = find_objects(passes)
    if not targets:
        raise InputError(
            f"{passes.video.path}: nothing was found that moves like an object in frames {passes.first} to "
            f"{passes.last}. If there is one, point at it with --at X,Y@FRAME or with `trackfit pick`.",
            "nothing_moves",
        )
    notes = [
        f"More than {MOST_OBJECTS} things move. To follow one that was left out, point at it with --at."
    ] * has_more
    return {options.default_name(number, len(targets)): target for number, target in enumerate(targets, 1)}, notes
