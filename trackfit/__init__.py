"""Turn a screen capture of a game into the game's physics."""

from trackfit.version import __version__

__all__ = ["__version__"]
