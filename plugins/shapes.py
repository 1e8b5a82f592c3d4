"""Primitives for the shape of a window. Each takes (points, cases) and gives one number for each case."""

import numpy as np

import gefx
from gefx.plugins.statistics import mean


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


@gefx.primitive(
    batch=True,
    min_length=1,
    parameters={"q": (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)},
    phrase="{q} quantile of {0}",
)
def quantile(x: np.ndarray, q: float) -> np.ndarray:
    """The value that a share q of the points lie below."""
    ranked, place = x.T.copy(), q * (len(x) - 1)
    ranked.sort()
    low, high = ranked[:, int(place)], ranked[:, min(int(place) + 1, len(x) - 1)]
    return low + (high - low) * (place - int(place))


def place_of_extreme(x: np.ndarray, sign: float) -> np.ndarray:
    points, cases = x.shape
    best, place = np.full(cases, -np.inf), np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            value = sign * x[t, c]
            place[c] += (t - place[c]) * (value > best[c])
            best[c] = value if value > best[c] else best[c]
    return place


@gefx.primitive(compiled=True, phrase="position of the highest point of {0}")
def argmax(x: np.ndarray) -> np.ndarray:
    """Where the highest value first comes, in points from the window's start."""
    return place_of_extreme(x, 1.0)


@gefx.primitive(compiled=True, phrase="position of the lowest point of {0}")
def argmin(x: np.ndarray) -> np.ndarray:
    """Where the lowest value first comes, in points from the window's start."""
    return place_of_extreme(x, -1.0)


@gefx.primitive(compiled=True, phrase="count of times that {0} crosses its mean")
def crossings(x: np.ndarray) -> np.ndarray:
    """How often the series crosses its own mean."""
    points, cases = x.shape
    level, count = mean(x), np.zeros(cases)
    for t in range(points - 1):
        for c in range(cases):
            count[c] += 1.0 if (x[t, c] > level[c]) != (x[t + 1, c] > level[c]) else 0.0
    return count


@gefx.primitive(
    compiled=True,
    parameters={"lag": (1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64)},
    phrase="mean change over {lag} points in {0}",
)
def change(x: np.ndarray, lag: int) -> np.ndarray:
    """The mean size of the change over `lag` points, or over the whole window if that is shorter."""
    points, cases = x.shape
    lag, total = min(lag, points - 1), np.zeros(cases)
    for t in range(points - lag):
        for c in range(cases):
            total[c] += abs(x[t + lag, c] - x[t, c])
    for c in range(cases):
        total[c] /= points - lag
    return total


@gefx.primitive(compiled=True, phrase="share of {0} that rises")
def rising(x: np.ndarray) -> np.ndarray:
    """The share of steps that go up."""
    points, cases = x.shape
    count = np.zeros(cases)
    for t in range(points - 1):
        for c in range(cases):
            count[c] += 1.0 if x[t + 1, c] > x[t, c] else 0.0
    for c in range(cases):
        count[c] /= points - 1
    return count
