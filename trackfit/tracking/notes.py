"""What was assumed, corrected or lost in tracking, as plain sentences."""

import numpy as np

from trackfit.text import counted
from trackfit.tracking.camera.own_layer import is_own_layer
from trackfit.tracking.passes import Passes, Target
from trackfit.tracking.world import World
from trackfit.tracks.record import Track
from trackfit.video import Video

_MOST_CUTS_NAMED = 8


def clip_notes(video: Video, last: int, fps: float | None = None) -> list[str]:
    notes = list(video.notes)
    if not (video.has_timestamps or fps):
        notes.append(
            f"The file has no timestamps, so {video.fps:.4g} frames a second are assumed. --fps sets the rate."
        )
    if video.is_cut_off and last == len(video) - 1:
        notes.append(f"The recording is cut off: it ends at frame {last}, at {video.times[-1]:.6g} s.")
    return notes


def camera_notes(passes: Passes, world: World) -> list[str]:
    notes, views, cuts = [], set(world.views.values()), passes.camera.cuts
    if cuts:
        named = ", ".join(map(str, cuts[:_MOST_CUTS_NAMED])) + " and more" * (len(cuts) > _MOST_CUTS_NAMED)
        notes.append(
            f"The scene changes at frame{'s' * (len(cuts) > 1)} {named}. "
            "Each scene has the scale and the origin of its own first frame."
        )
    middle = complex(passes.video.width, passes.video.height) / 2
    pan = max(abs(view.undo(middle) - middle) for view in views)
    zoom, roll = max(abs(view.zoom - 1) for view in views), np.degrees(max(abs(view.roll) for view in views))
    if pan >= 1 or zoom >= 0.005 or roll >= 0.2:
        more = f" and zooms by up to {zoom:.0%}" * (zoom >= 0.005) + f" and rolls by up to {roll:.1f}°" * int(
            roll >= 0.2
        )
        notes.append(f"The camera pans by up to {pan:.0f} px{more}. Its motion is removed from x and y.")
    return notes


def camera_doubts(passes: Passes, target: Target) -> list[str]:
    """Why the world positions of this object may be wrong."""
    frames = np.array([seen.frame for seen in target.sightings])
    blind = np.intersect1d(frames, passes.camera.unmeasured)
    if len(blind) > 0.1 * passes.video.fps:
        return [
            f"In {counted(len(blind), 'frame')} from frame {blind[0]} on, no scenery showed how the camera moved. "
            "It was taken to keep its pace, so x and y may be off from there on."
        ]
    for first, last in passes.skyline.unexplained_shifts(passes.views):
        if ((first <= frames) & (frames <= last)).any():
            return [
                f"The scenery shifts between frames {first} and {last}, but has too little detail to show how the "
                "camera moved, so x and y may be off. If the camera is still, give --camera still."
            ]
    if passes.camera.parallax.is_ambiguous():
        return [
            "A few things scroll faster than the rest of the scenery, and were taken for objects. If they are the "
            "ground, every speed and force is too small. Record with more of the ground in view."
        ]
    screen = np.array([seen.pose.position for seen in target.sightings])
    world = np.array([passes.views[seen.frame].undo(seen.pose.position) for seen in target.sightings])
    if passes.camera.parallax.has_depth() or is_own_layer(passes.video, frames, screen, world, target.template.radius):
        return []
    return [
        "The camera moves, and nothing shows that the scenery in view is as near as the object. If it is a far "
        "backdrop, every speed and force is too small. Record with the ground in view, or with a still camera."
    ]


def gap_notes(one: Track, passes: Passes) -> list[str]:
    assert one.frame is not None
    first, last = int(one.frame[0]), int(one.frame[-1])
    if len(one) == passes.last - passes.first + 1:
        return []
    missing = last - first + 1 - len(one)
    but = f", but for {counted(missing, 'frame')} in which it could not be seen" if missing else ""
    return [f"{one.name} was measured from frame {first} to frame {last}{but}."]
