"""Frames and timestamps in, animations out. The only importer of PyAV."""

from trackfit.video.animation import write_animation
from trackfit.video.frame import Frame, Pixels, Window
from trackfit.video.reader import Video

__all__ = ["Frame", "Pixels", "Video", "Window", "write_animation"]
