"""Means and their standard errors."""

from typing import NamedTuple

import numpy as np

from hopscape.engine.arrays import Floats

_WINDOW = 6  # autocorrelations are summed up to this many times their own sum (Madras and Sokal)
ENOUGH_TIMES = 100  # a series shorter than this many autocorrelation times understates its error


class Estimate(NamedTuple):
    """Values and their standard errors, of one shape."""

    value: Floats
    error: Floats


def over_runs(values: Floats) -> Estimate:
    """Return the mean of independent runs, which lie along the first axis."""
    return Estimate(np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values)))


def autocorrelation_time(series: Floats) -> float:
    """Return the integrated autocorrelation time, in samples: 1/2 if they are independent."""
    if not np.ptp(series):
        return 0.5
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    covariances = np.fft.irfft(power)[: len(series) // 2]
    times = np.cumsum(covariances) / covariances[0] - 0.5
    closed = np.arange(len(times)) >= _WINDOW * np.maximum(times, 0.5)
    return max(float(times[closed.argmax()] if closed.any() else times.max()), 0.5)


def over_time(series: Floats) -> tuple[float, float]:
    """Return the mean of a stationary series, and an error that allows for autocorrelation."""
    variance = 2 * autocorrelation_time(series) * series.var(ddof=1) / len(series)
    return float(series.mean()), float(np.sqrt(variance))
