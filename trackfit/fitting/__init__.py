"""The solver, the game's clock, the search for a law, and its uncertainty."""

from trackfit.fitting.diagnosis import fit
from trackfit.fitting.result import Result

__all__ = ["Result", "fit"]
