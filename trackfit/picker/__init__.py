"""A local page for choosing objects, ruler, origin and range with the mouse."""

from trackfit.picker.server import serving

__all__ = ["serving"]
