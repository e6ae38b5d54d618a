"""Make sample_data/ again: python -m tests.studio.samples"""

from pathlib import Path

import numpy as np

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
}
"""Each clip's scene, with its usual constants, and how it is filmed."""


def _write_table(name, header, columns):
    np.savetxt(FOLDER / name, np.column_stack(columns), fmt="%.5f", delimiter=",", header=header, comments="")


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, (make_scene, filming) in CLIPS.items():
        clip = studio.film(make_scene(), FOLDER / f"{name}.mp4", **_QUALITY | filming)
        print(f"{clip.path.name}: --at {' --at '.join(clip.at())} --ruler {clip.ruler}, origin {clip.origin}")

    throw = studio.record(studio.projectile(quadratic=0.02, integrator="continuous"), fps=30, noise=0.2)[0]
    _write_table("throw.csv", "t (s),x (m),y (m)", [throw.t, throw.position])

    drop = studio.record(studio.bounce(speed=0, rest=0.5, tick=20, seconds=1.05), fps=20)[0]
    _write_table("drop.csv", "t (s),y (m)", [drop.t, drop.position[:, 1]])


if __name__ == "__main__":
    main()
