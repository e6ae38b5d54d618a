"""What was assumed, corrected or lost in tracking, as plain sentences."""

from trackfit.text import counted
from trackfit.tracking.sweep import Sweep
from trackfit.tracking.world import World
from trackfit.tracks.record import Track
from trackfit.video import Video


def clip_notes(video: Video, last: int, fps: float | None = None) -> list[str]:
    notes = list(video.notes)
    if not (video.has_timestamps or fps):
        notes.append(
            f"The file has no timestamps, so {video.fps:.4g} frames a second are assumed. --fps sets the rate."
        )
    if video.is_cut_off and last == len(video) - 1:
        notes.append(f"The recording is cut off: it ends at frame {last}, at {video.times[-1]:.6g} s.")
    return notes


def camera_notes(sweep: Sweep, world: World) -> list[str]:
    views = world.views
    notes = [f"The scene changes at frame {number}; no track crosses that cut." for number in sorted(sweep.cuts)]
    if world.reference > sweep.first:
        notes.append(f"The scale and the origin are those of frame {world.reference}, where this scene starts.")
    if sweep.unmeasured:
        notes.append(
            f"In {counted(len(sweep.unmeasured), 'frame')} from frame {min(sweep.unmeasured)} on, no scenery showed "
            "how the camera moved. It was taken to keep its pace, so x and y may be off from there on."
        )
    middle = complex(sweep.video.width, sweep.video.height) / 2
    pan = max(abs(view.undo(middle) - middle) for view in views.values())
    zoom = max(abs(view.zoom - 1) for view in views.values())
    if pan >= 1 or zoom >= 0.005:
        zooms = f" and zooms by up to {zoom:.0%}" if zoom >= 0.005 else ""
        notes.append(f"The camera pans by up to {pan:.0f} px{zooms}. Its motion is removed from x and y.")
    return notes


def gap_notes(one: Track, sweep: Sweep) -> list[str]:
    assert one.frame is not None
    first, last = int(one.frame[0]), int(one.frame[-1])
    if len(one) == sweep.last - sweep.first + 1:
        return []
    missing = last - first + 1 - len(one)
    but = f", but for {counted(missing, 'frame')} in which it could not be seen" if missing else ""
    return [f"{one.name} was measured from frame {first} to frame {last}{but}."]
