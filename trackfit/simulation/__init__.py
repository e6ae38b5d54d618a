"""Run a stated or fitted law, change it, and compare the runs."""

from trackfit.simulation.experiment import simulate
from trackfit.simulation.outcome import Simulation

__all__ = ["Simulation", "simulate"]
