"""Turn a screen capture of a game into the game's physics.

import trackfit

tracks = trackfit.track("clip.mp4", scale=12)  # or trackfit.read("table.csv")
result = trackfit.fit(tracks)
trackfit.report(result, "results")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from trackfit.errors import InputError, UsageError
from trackfit.version import __version__

if TYPE_CHECKING:
    from trackfit.fitting import Result as Result
    from trackfit.library import fit as fit
    from trackfit.library import load as load
    from trackfit.physics import Force as Force
    from trackfit.physics import Parameter as Parameter
    from trackfit.physics.components import Attraction as Attraction
    from trackfit.physics.components import Brake as Brake
    from trackfit.physics.components import Central as Central
    from trackfit.physics.components import FallingGravity as FallingGravity
    from trackfit.physics.components import Formula as Formula
    from trackfit.physics.components import Friction as Friction
    from trackfit.physics.components import Gravity as Gravity
    from trackfit.physics.components import Gust as Gust
    from trackfit.physics.components import JumpCut as JumpCut
    from trackfit.physics.components import JumpHold as JumpHold
    from trackfit.physics.components import Keys as Keys
    from trackfit.physics.components import LinearDrag as LinearDrag
    from trackfit.physics.components import Magnus as Magnus
    from trackfit.physics.components import QuadraticDrag as QuadraticDrag
    from trackfit.physics.components import Rope as Rope
    from trackfit.physics.components import SpeedLimit as SpeedLimit
    from trackfit.physics.components import Spring as Spring
    from trackfit.physics.components import Surface as Surface
    from trackfit.physics.components import Thrust as Thrust
    from trackfit.reporting import report as report
    from trackfit.simulation import simulate as simulate
    from trackfit.tracking import inspect as inspect
    from trackfit.tracking import track as track
    from trackfit.tracks import Track as Track
    from trackfit.tracks import Tracks as Tracks
    from trackfit.tracks import read as read
    from trackfit.tracks import write as write

# Each name is imported when it is first used, so that a command pays only for the libraries that it needs.
_NAMES = {
    "fitting": "Result",
    "library": "fit load",
    "physics": "Force Parameter",
    "physics.components": "Attraction Brake Central FallingGravity Formula Friction Gravity Gust JumpCut JumpHold Keys "
    "LinearDrag Magnus QuadraticDrag Rope SpeedLimit Spring Surface Thrust",
    "reporting": "report",
    "simulation": "simulate",
    "tracking": "inspect track",
    "tracks": "Track Tracks read write",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
__all__ = ["InputError", "UsageError", "__version__"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'trackfit' has no attribute {name!r}")
    return getattr(import_module(f"trackfit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
