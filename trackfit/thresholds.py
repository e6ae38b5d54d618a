"""Every number by which the fitter decides something. Scores and prices are in units of chi-squared."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # The score
    price_per_log_row: float = 2.2
    """A constant, a switch time or a coordinate of a fresh start costs this many times the log of the row count."""
    price_growth: float = 0.4
    """That price grows by this share for each factor of e by which the residuals' variance exceeds the noise's."""
    plausible_miss: float = 0.003
    """Of the path's extent: how large a smooth error of measurement may well be."""
    large_miss_price: float = 4.0
    """In the price of constants, for each factor of e by which the residuals' variance exceeds that."""
    left_out_row: float = 0.8
    """For each row of a stretch that the law does not explain, beside the price of describing it by parabolas."""
    clear_lead: float = 10.0
    """A rival that loses by less is not ruled out."""
    slowest_band: int = 10
    """How many of the residuals' slowest cosines share one variance. Fewer would forgive any smooth miss."""
    lens: float = 0.006
    """How far a lens or a slanted view may bend a path, as a share of its reach: one standard deviation."""

    # Cutting a track into smooth pieces
    longest_segment: int = 48
    """In samples. It bounds the cost of segmentation; longer stretches are joined again afterwards."""
    longest_gap: float = 8.5
    """In samples. After a longer gap the motion starts afresh."""
    kick: float = 40.0
    """The velocity jumps where a smooth join fits worse than a free one by this much."""
    largest_slip: float = 7.0
    """In pixels: how far a change of pose may shift the tracked point."""
    outlier: float = 4.5
    """In standard deviations."""
    fewest_samples: int = 4
    """For any fit at all."""

    # The clock
    longest_freeze: int = 12
    """In frames. A longer stop is rest, and not a repeated frame."""
    most_ticks_a_frame: int = 6
    lag_price: float = 3.5
    """For each tick by which a frame is early or late."""

    # The search
    most_extensions: int = 10
    """How many laws are extended by another term."""
    patience: int = 3
    """How many of those in a row may fail to give a new leader."""
    excerpt: int = 1200
    """In samples. The law of a longer track is chosen on this many, and then fitted to all."""
    long_excerpt: int = 4_500
    """In samples. No more than three times as many are ever searched, which bounds the memory."""
    misfit_share: float = 0.2
    """A stretch may be left out if the law misses its acceleration by this share, and by far more than elsewhere."""

    # The verdict
    at_noise: float = 1.9
    """Residuals with up to this many times the noise's variance are the noise: smooth noise is measured too small."""
    least_explained: float = 0.9
    """Of the moving rows, for `good`."""
    hopeless_explained: float = 0.5
    """Of the moving rows. Below this the track is `unexplained`."""
    hopeless_miss: float = 0.01
    """Of the path's extent. A law that misses by more, and by more than the noise, leaves it `unexplained`."""
    finest_tracking: float = 0.06
    """In pixels. The noise of a track from a video is taken to be no less."""
    tracking_drift: float = 0.04
    """In pixels. The error bars allow for a tracker's slowest errors to be at least this."""
    heading_error: float = 0.003
    """In radians. The error bars allow for each of a few slow waves of this size in a measured heading."""
    pivot_error: float = 0.7
    """In pixels. The error bars allow for the tracked point of a body that turns to be this far off on each axis."""
    tracking_error: float = 0.35
    """In pixels. A smaller miss may be the tracker's own, however smooth it is."""
    faintest_effect: float = 0.3
    """In pixels. A term that changes the fitted path by less is not claimed."""
    loose_constant: float = 0.2
    """A constant with a larger relative error costs two more in the score."""
    loosest_constant: float = 0.3
    """One with a larger relative error is not measured, and the law is doubted."""
    fewest_spare: int = 8
    """Measurements beyond the unknowns, for a law to have been tested."""
    sure: float = 4.0
    """In standard deviations: a value that lies further off is ruled out."""

    def price(self, rows: int) -> float:
        """What one more unknown must gain."""
        return self.price_per_log_row * math.log(max(rows, 30))

    def wariness(self, excess: float) -> float:
        """The factor on prices where a law misses by this many times what the noise accounts for.

        Such a miss has a shape, which a wrong term may share by chance.
        """
        return 1 + self.price_growth * math.log(min(max(excess, 1), 10))


THRESHOLDS = Thresholds()
