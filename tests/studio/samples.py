"""Make sample_data/ again: python -m tests.studio.samples"""

from functools import partial
from pathlib import Path

import pandas as pd

from tests import studio

FOLDER = Path(__file__).parents[2] / "sample_data"
_QUALITY = {"size": (960, 540), "fps": 60, "crf": 18, "preset": "slow"}

CLIPS = {
    "orbit": (studio.orbit, {"size": (1280, 720), "scale": 12}),
    "two_planets": (studio.two_planets, {"scale": 7, "fps": 30, "stutter": 0.06, "hue": 0.14}),
    "bounce": (studio.bounce, {"scale": 50, "clouds": True}),
    "collision": (studio.collision, {"scale": 80}),
    "lander": (studio.lander, {"scale": 18, "hue": 0.12}),
    "car": (studio.car, {"scale": 8}),
    "taps": (studio.taps, {"scale": 36, "hue": 0.14}),
    "platformer": (studio.platformer, {"scale": 48, "pixel": 3, "camera": "follow", "trail": False, "crf": 23}),
    "pendulum": (partial(studio.pendulum, seconds=9.0), {"scale": 90, "trail": False, "hue": 0.6}),
}
"""Each clip's scene, with its usual constants, and how it is filmed."""

TABLES = {
    "throw": (partial(studio.projectile, quadratic=0.02, integrator="continuous"), {"fps": 30, "noise": 0.2}),
    "drop": (partial(studio.bounce, speed=0, rest=0.5, tick=20, seconds=1.05), {"fps": 20}),
}
"""Each table's scene, and how it is recorded."""
_HEIGHT_ONLY = ("drop",)


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, (make_scene, filming) in CLIPS.items():
        clip = studio.film(make_scene(), FOLDER / f"{name}.mp4", **_QUALITY | filming)
        print(f"{clip.path.name}: --at {' --at '.join(clip.at())} --ruler {clip.ruler}, origin {clip.origin}")
    for name, (make_scene, recording) in TABLES.items():
        track = studio.record(make_scene(), **recording)[0]
        table = pd.DataFrame({"t (s)": track.t, "x (m)": track.position[:, 0], "y (m)": track.position[:, 1]})
        table = table.drop(columns="x (m)") if name in _HEIGHT_ONLY else table
        table.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%.5f")


if __name__ == "__main__":
    main()
