"""Find objects in a video, follow them, and remove the camera's motion."""

from trackfit.tracking.inspection import Inspection, Mover, inspect
from trackfit.tracking.tracker import track

__all__ = ["Inspection", "Mover", "inspect", "track"]
