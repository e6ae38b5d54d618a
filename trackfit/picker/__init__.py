"""A local page for choosing objects, calibration and range with the mouse."""

from trackfit.picker.server import serving

__all__ = ["serving"]
