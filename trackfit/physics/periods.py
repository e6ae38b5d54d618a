"""The time of one swing, bob or turn."""

import numpy as np

from trackfit.motion.arrays import Floats, Mask, Vectors
from trackfit.physics.account import Account
from trackfit.physics.measured import Measured


def period_of_swing(signal: Floats, amplitude: float, account: Account, where: Mask) -> dict[str, Measured]:
    """From the times at which a signal crosses zero. `amplitude` is the swing's, as a length."""
    t, samples = account.samples.t[where], account.samples
    signal = signal[where]
    before = np.flatnonzero((signal[1:] * signal[:-1] < 0) & (np.diff(t) < 5 * samples.step))
    crossings = t[before] + np.diff(t)[before] * signal[before] / (signal[before] - signal[before + 1])
    periods = crossings[2:] - crossings[:-2]
    if not len(periods):
        return {}
    periods = periods[abs(periods / np.quantile(periods, 0.5, method="lower") - 1) < 0.25]
    period = float(periods.mean())
    timing = period / (2 * np.pi) * account.blur / amplitude * np.sqrt(24 / len(t))
    return {"period": account.gauge.number(period, 2 * timing / (len(periods) + 1), 0, 1)}


def period_of_turn(offset: Vectors, account: Account, where: Mask) -> dict[str, Measured]:
    """From the mean rate at which the body goes round a centre, if it makes a whole turn."""
    samples, offset = account.samples, offset[where]
    joined = (np.diff(samples.piece[where]) == 0) & (np.diff(np.flatnonzero(where)) == 1)
    turned = np.cumsum(np.angle(offset[1:] / offset[:-1]) * joined)
    elapsed = np.cumsum(np.diff(samples.t[where]) * joined)
    if not len(turned) or not (turns := int(abs(turned[-1]) / (2 * np.pi))):
        return {}
    period = float(np.interp(2 * np.pi * turns, np.maximum.accumulate(abs(turned)), elapsed)) / turns
    error = account.blur / float(abs(offset).mean()) * np.sqrt(12 / len(offset)) / abs(turned[-1])
    return {"period": account.gauge.number(period, period * error, 0, 1)}
