"""The second paper's statistics that the first lacks. Each takes (points, cases) and gives (cases,)."""

import numpy as np

import gefx
from gefx.plugins.statistics import mean_rise

PACK = "windows"
ORDERS = {"order": range(2, 7)}


def mean_power(x: np.ndarray, origin: np.ndarray, rise: np.ndarray, order: int) -> np.ndarray:
    """The mean power of each case's distance from `origin + rise`, two terms that are never added."""
    points, cases = x.shape
    total, power = np.zeros(cases), np.empty(cases)
    for t in range(points):
        for c in range(cases):
            power[c] = x[t, c] - origin[c] - rise[c]
        for _ in range(order - 2):
            for c in range(cases):
                power[c] *= x[t, c] - origin[c] - rise[c]
        for c in range(cases):
            total[c] += power[c] * (x[t, c] - origin[c] - rise[c])
    for c in range(cases):
        total[c] /= points
    return total


@gefx.primitive(compiled=True, parameters=ORDERS, phrase="central moment {order} of {0}")
def moment(x: np.ndarray, order: int) -> np.ndarray:
    """A moment about the mean."""
    return mean_power(x, x[0], mean_rise(x), order)


@gefx.primitive(compiled=True, parameters=ORDERS, min_length=1, phrase="moment {order} about zero of {0}")
def raw_moment(x: np.ndarray, order: int) -> np.ndarray:
    """A moment about zero."""
    zero = np.zeros(x.shape[1])
    return mean_power(x, zero, zero, order)


@gefx.primitive(compiled=True, phrase="variance of {0}")
def variance(x: np.ndarray) -> np.ndarray:
    """The mean squared distance from the mean."""
    return moment(x, 2)


@gefx.primitive(compiled=True, phrase="count of troughs in {0}")
def troughs(x: np.ndarray) -> np.ndarray:
    """How many points are lower than both their neighbours."""
    points, cases = x.shape
    count = np.zeros(cases)
    for t in range(points - 2):
        for c in range(cases):
            count[c] += 1.0 if (x[t + 1, c] < x[t, c]) & (x[t + 1, c] < x[t + 2, c]) else 0.0
    return count


@gefx.primitive(batch=True, min_length=1, phrase="peak value of {0}")
def abs_max(x: np.ndarray) -> np.ndarray:
    """The largest distance from zero."""
    return np.abs(x).max(axis=0)


@gefx.primitive(batch=True, phrase="largest step of {0}")
def max_change(x: np.ndarray) -> np.ndarray:
    """The size of the largest step from one point to the next."""
    return np.abs(x[1:] - x[:-1]).max(axis=0)
