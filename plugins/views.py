"""Other ways to look at a series. Each takes and gives (points, cases)."""

import numpy as np

import gefx


@gefx.view(batch=True, phrase="the slope of {0}")
def diff(x: np.ndarray) -> np.ndarray:
    """The step from each point to the next."""
    return x[1:] - x[:-1]


@gefx.view(
    batch=True,
    min_length=1,
    parameters={"width": (2, 3, 4, 6, 8, 12, 16, 24, 32)},
    phrase="{0} smoothed over {width} points",
)
def smooth(x: np.ndarray, width: int) -> np.ndarray:
    """A centred moving average. The first and last points stand in for those beyond the ends."""
    padded = np.pad(x - x[0], ((width // 2 + 1, (width - 1) // 2), (0, 0)), mode="edge")
    sums = np.cumsum(padded, axis=0)
    return (sums[width:] - sums[:-width]) / width + x[0]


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
