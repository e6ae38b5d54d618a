"""The track record, its readers and its writer."""

from trackfit.tracks.record import Scene, Track, Tracks

__all__ = ["Scene", "Track", "Tracks"]
