"""Turn a screen capture of a game into the game's physics.

import trackfit

tracks = trackfit.track("clip.mp4", scale=12)  # or trackfit.read("table.csv")
result = trackfit.fit(tracks)
trackfit.report(result, "results")
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from trackfit.errors import InputError, UsageError
from trackfit.version import __version__

__all__ = [
    "Brake",
    "Central",
    "Force",
    "Friction",
    "Gravity",
    "InputError",
    "LinearDrag",
    "Parameter",
    "QuadraticDrag",
    "Result",
    "Thrust",
    "Track",
    "Tracks",
    "UsageError",
    "__version__",
    "fit",
    "inspect",
    "load",
    "read",
    "report",
    "simulate",
    "track",
    "write",
]

# Each name is imported when it is first used, so that a command pays only for the libraries that it needs.
_HOMES = {
    "fitting": ("Result", "fit"),
    "physics": (
        "Brake",
        "Central",
        "Force",
        "Friction",
        "Gravity",
        "LinearDrag",
        "Parameter",
        "QuadraticDrag",
        "Thrust",
    ),
    "report": ("load",),
    "simulation": ("simulate",),
    "tracking": ("inspect", "track"),
    "tracks": ("Track", "Tracks", "read", "write"),
}

if TYPE_CHECKING:
    from trackfit.fitting import Result, fit
    from trackfit.physics import Brake, Central, Force, Friction, Gravity, LinearDrag, Parameter, QuadraticDrag, Thrust
    from trackfit.report import load, report
    from trackfit.simulation import simulate
    from trackfit.tracking import inspect, track
    from trackfit.tracks import Track, Tracks, read, write


class _ReportPackage(ModuleType):
    """`trackfit.report` names both a package and its main function, so calling the package calls the function."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.report(*args, **kwargs)


class _LazyPackage(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "report":
            return import_module("trackfit.report")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"trackfit.{home}"), name)
        raise AttributeError(f"module 'trackfit' has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        # Python binds a subpackage here as soon as anything imports it.
        if name == "report" and isinstance(value, ModuleType):
            value.__class__ = _ReportPackage
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _LazyPackage
