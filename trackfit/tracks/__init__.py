"""The track record, its readers and its writer."""

from trackfit.tracks.reader import read
from trackfit.tracks.record import Scene, Track, Tracks
from trackfit.tracks.writer import write

__all__ = ["Scene", "Track", "Tracks", "read", "write"]
