"""Time, memory and error of tracking, beside bare decoding, a matchTemplate script and CSRT."""

import sys

import numpy as np
import pandas as pd

from tests import studio
from tests.benchmarks.measure import PEERS, TRACKFIT, clicks, cost, peer_python, table

_SCENES = ("orbit", "two_planets", "projectile", "bounce", "lander", "car", "taps")
_FILMINGS = ({"fps": 60}, {"fps": 30, "stutter": 0.1, "camera": "pan"})
_HELD = 0.98
_RIGHT_PX = 2


def _radius(clip):
    return clip.scene.actor.radius * clip.scale


def _peer(python, method):
    def command(clip, output):
        x, y = clip.screen[clip.scene.actor.name][0].round()
        return python, PEERS / "trackers.py", method, clip.path, x, y, _radius(clip), output

    return command


def _scatter(misses):
    """The RMS distance about the mean offset."""
    return float(np.sqrt(misses.var(axis=0).sum()))


def _errors(clip, output):
    """The error in pixels of the file's first object, on the screen and in the world. Infinite if it was not held."""
    rows = pd.read_csv(output)
    rows = rows[rows.object == next(iter(rows.object), None)]
    name, frames = clip.scene.actor.name, rows.frame.to_numpy(int)
    screen = rows[["screen_x_px", "screen_y_px"]].to_numpy(float)
    misses = screen - clip.screen[name][frames]
    held = np.hypot(*misses.T) < _radius(clip)
    if held.sum() < _HELD * len(clip.times):
        return np.inf, np.inf
    world = rows[["x_px", "y_px"]].to_numpy(float) if "x_px" in rows else screen * (1, -1)
    return _scatter(misses[held]), _scatter((world - clip.scale * clip.world[name][frames])[held])


def _accuracy(command, clips, output):
    errors = []
    for clip in clips:
        output.unlink(missing_ok=True)
        cost(*command(clip, output))
        errors.append(_errors(clip, output))
    screen, world = np.transpose(errors)
    held = screen[np.isfinite(screen)]
    return [f"{len(held)} of {len(clips)}", f"{np.median(held):.2f} px", f"{(world < _RIGHT_PX).sum()} of {len(clips)}"]


def varied_clips(folder):
    cases = [(name, filming) for name in _SCENES for filming in _FILMINGS]
    return [
        studio.film(studio.SCENES[name](seed), folder / f"{name}{seed}.mp4", seed, size=(960, 540), sprite=1, **filming)
        for seed, (name, filming) in enumerate(cases)
    ]


def markdown(folder):
    trackers = {
        "trackfit, one click": lambda clip, output: (*TRACKFIT, "track", clip.path, *clicks(clip), "-o", output),
        "trackfit, no click": lambda clip, output: (*TRACKFIT, "track", clip.path, "-o", output),
        "`matchTemplate` script": _peer(sys.executable, "match_template"),
        "OpenCV CSRT": _peer(peer_python(), "csrt"),
    }
    long = studio.film(studio.satellite(seconds=30), folder / "long.mp4", size=(1920, 1080), fps=60, scale=16)
    clips, output = varied_clips(folder), folder / "tracks.csv"
    floor = cost(*_peer(sys.executable, "decode")(long, output), repeats=3)

    def speed(spent):
        return [f"{spent.seconds:.2f} s", f"{spent.seconds / floor.seconds:.2f}×", f"{spent.megabytes:.0f} MB"]

    rows = [["Bare decoding", *speed(floor), "", "", ""]]
    for name, command in trackers.items():
        output.unlink()
        rows.append([name, *speed(cost(*command(long, output), repeats=3)), *_accuracy(command, clips, output)])
    return table(
        ["Tracker", "Time", "Over decoding", "Peak memory", "Clips held", "Median error", "Right in the world"], rows
    )
