"""One module for each mechanic. Importing a module makes its component known to the search, simulator and report."""

from trackfit.physics.components.attraction import Attraction
from trackfit.physics.components.bounce import Bounce
from trackfit.physics.components.brake import Brake
from trackfit.physics.components.central import Central
from trackfit.physics.components.collision import Collision
from trackfit.physics.components.falling_gravity import FallingGravity
from trackfit.physics.components.formula import Formula
from trackfit.physics.components.friction import Friction
from trackfit.physics.components.gravity import Gravity
from trackfit.physics.components.gust import Gust
from trackfit.physics.components.impact import Impact, Stop
from trackfit.physics.components.impulse import Impulse
from trackfit.physics.components.jump import Jump, Land
from trackfit.physics.components.jump_cut import JumpCut
from trackfit.physics.components.jump_hold import JumpHold
from trackfit.physics.components.keys import Keys
from trackfit.physics.components.launch import Launch
from trackfit.physics.components.linear_drag import LinearDrag
from trackfit.physics.components.magnus import Magnus
from trackfit.physics.components.quadratic_drag import QuadraticDrag
from trackfit.physics.components.respawn import Respawn
from trackfit.physics.components.rope import Rope
from trackfit.physics.components.set_speed import SetSpeed
from trackfit.physics.components.speed_limit import SpeedLimit
from trackfit.physics.components.spring import Spring
from trackfit.physics.components.surface import Surface
from trackfit.physics.components.thrust import Thrust
from trackfit.physics.components.wrap import Wrap

__all__ = [
    "Attraction",
    "Bounce",
    "Brake",
    "Central",
    "Collision",
    "FallingGravity",
    "Formula",
    "Friction",
    "Gravity",
    "Gust",
    "Impact",
    "Impulse",
    "Jump",
    "JumpCut",
    "JumpHold",
    "Keys",
    "Land",
    "Launch",
    "LinearDrag",
    "Magnus",
    "QuadraticDrag",
    "Respawn",
    "Rope",
    "SetSpeed",
    "SpeedLimit",
    "Spring",
    "Stop",
    "Surface",
    "Thrust",
    "Wrap",
]
