"""Other ways to look at a series. Each takes and gives (points, cases)."""

import numpy as np

import gefx


@gefx.view(compiled=True, phrase="the slope of {0}")
def diff(x: np.ndarray) -> np.ndarray:
    """The step from each point to the next."""
    points, cases = x.shape
    steps = np.empty((points - 1, cases))
    for t in range(points - 1):
        for c in range(cases):
            steps[t, c] = x[t + 1, c] - x[t, c]
    return steps


@gefx.view(
    compiled=True,
    min_length=1,
    parameters={"width": (2, 3, 4, 6, 8, 12, 16, 24, 32)},
    phrase="{0} smoothed over {width} points",
)
def smooth(x: np.ndarray, width: int) -> np.ndarray:
    """A centred moving average. The first and last points stand in for those beyond the ends."""
    points, cases = x.shape
    means, total, share = np.empty((points, cases)), np.zeros(cases), 1 / width
    for t in range(-((width - 1) // 2), points):
        entering, leaving, now = min(t + (width - 1) // 2, points - 1), max(t - width // 2 - 1, 0), max(t, 0)
        for c in range(cases):
            total[c] += x[entering, c] - x[leaving, c]
            means[now, c] = x[0, c] + total[c] * share
    return means


@gefx.view(batch=True, phrase="the spectrum of {0}")
def spectrum(x: np.ndarray) -> np.ndarray:
    """The Fourier amplitudes about the mean: point k is k cycles in the series."""
    amplitudes = np.abs(np.fft.rfft(x - x[0], axis=0)) * (2 / len(x))
    amplitudes[0] = 0
    return amplitudes


@gefx.view(name="abs", batch=True, min_length=1, phrase="the size of {0}")
def size(x: np.ndarray) -> np.ndarray:
    """Each point without its sign."""
    return np.abs(x)
