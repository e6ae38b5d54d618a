"""Games with known physics, and recordings of them.

    scene = studio.orbit(seed=3, exponent=-2)     # without a seed: the usual constants
    tracks = studio.record(scene, fps=30, stutter=0.1)
    clip = studio.film(scene, "orbit.mp4", seed=3, camera="pan")

The motion comes from pymunk and never from trackfit, so that the two cannot share a mistake.
"""

from tests.studio.arcade import car, lander, platformer, taps
from tests.studio.balls import bounce, collision, glider, pendulum, projectile
from tests.studio.camera import Clip, film
from tests.studio.recorder import record, shown_times
from tests.studio.scene import Actor, Scene
from tests.studio.space import orbit, satellite, two_planets

__all__ = [
    "SCENES",
    "Actor",
    "Clip",
    "Scene",
    "bounce",
    "car",
    "collision",
    "film",
    "glider",
    "lander",
    "orbit",
    "pendulum",
    "platformer",
    "projectile",
    "record",
    "satellite",
    "shown_times",
    "taps",
    "two_planets",
]

SCENES = {
    make.__name__: make
    for make in (orbit, satellite, two_planets, projectile, bounce, collision, lander, car, taps, pendulum, glider)
}
