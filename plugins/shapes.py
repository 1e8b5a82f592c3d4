"""Primitives for the shape of a window. Each takes (points, cases) and gives one number for each case."""

import numpy as np

import gefx


@gefx.primitive(batch=True, min_length=1, phrase="range of {0}")
def span(x: np.ndarray) -> np.ndarray:
    """The highest value less the lowest."""
    return x.max(axis=0) - x.min(axis=0)


@gefx.primitive(compiled=True, phrase="count of peaks in {0}")
def peaks(x: np.ndarray) -> np.ndarray:
    """How many points are higher than both their neighbours."""
    points, cases = x.shape
    count = np.zeros(cases)
    for t in range(points - 2):
        for c in range(cases):
            count[c] += 1.0 if (x[t + 1, c] > x[t, c]) & (x[t + 1, c] > x[t + 2, c]) else 0.0
    return count
