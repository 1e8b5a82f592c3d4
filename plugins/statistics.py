"""The 17 primitives of the first paper.

Each takes windows as (points, cases) and gives one number for each case. The inner loops run across
the cases, which lets the compiler vectorise them. Moments are taken about a window's first point, so
that a large offset costs no precision and a constant window gives exact zeros.
"""

import numpy as np

import gefx


def mean_rise(x: np.ndarray) -> np.ndarray:
    """How far each case's mean lies above its first point."""
    points, cases = x.shape
    total = np.zeros(cases)
    for t in range(1, points):
        for c in range(cases):
            total[c] += x[t, c] - x[0, c]
    for c in range(cases):
        total[c] /= points
    return total


def standard_moment(x: np.ndarray, order: int, usual: float) -> np.ndarray:
    """The third or fourth standardised moment less its `usual` value; 0 for a constant window."""
    points, cases = x.shape
    rise, second, higher = mean_rise(x), np.zeros(cases), np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            away = x[t, c] - x[0, c] - rise[c]
            second[c] += away * away
            higher[c] += away * away * (away if order == 3 else away * away)
    for c in range(cases):
        variance = second[c] / points
        unit = variance * (np.sqrt(variance) if order == 3 else variance)
        higher[c] = higher[c] / points / unit - usual if variance != 0 else 0.0
    return higher


@gefx.primitive(compiled=True, min_length=1, phrase="mean of {0}")
def mean(x: np.ndarray) -> np.ndarray:
    """The average level."""
    level = mean_rise(x)
    for c in range(len(level)):
        level[c] += x[0, c]
    return level


@gefx.primitive(compiled=True, phrase="spread of {0}")
def std(x: np.ndarray) -> np.ndarray:
    """The standard deviation."""
    points, cases = x.shape
    total, squares = np.zeros(cases), np.zeros(cases)
    for t in range(1, points):
        for c in range(cases):
            away = x[t, c] - x[0, c]
            total[c] += away
            squares[c] += away * away
    for c in range(cases):
        squares[c] = np.sqrt(abs(squares[c] - total[c] * total[c] / points) / points)
    return squares


@gefx.primitive(batch=True, min_length=1, phrase="median of {0}")
def median(x: np.ndarray) -> np.ndarray:
    """The middle value."""
    ranked = x.T.copy()
    ranked.sort()
    return (ranked[:, (len(x) - 1) // 2] + ranked[:, len(x) // 2]) / 2


@gefx.primitive(compiled=True, phrase="skewness of {0}")
def skew(x: np.ndarray) -> np.ndarray:
    """Positive where the values have a long upper tail."""
    return standard_moment(x, 3, 0.0)


@gefx.primitive(compiled=True, phrase="kurtosis of {0}")
def kurtosis(x: np.ndarray) -> np.ndarray:
    """Excess kurtosis: high where a few values lie far out."""
    return standard_moment(x, 4, 3.0)


def extreme(x: np.ndarray, sign: float) -> np.ndarray:
    """The highest value if `sign` is 1, and the lowest if it is -1."""
    points, cases = x.shape
    best = np.full(cases, -np.inf)
    for t in range(points):
        for c in range(cases):
            best[c] = sign * x[t, c] if sign * x[t, c] > best[c] else best[c]
    for c in range(cases):
        best[c] *= sign
    return best


@gefx.primitive(name="max", compiled=True, min_length=1, phrase="highest value of {0}")
def highest(x: np.ndarray) -> np.ndarray:
    """The highest value."""
    return extreme(x, 1.0)


@gefx.primitive(name="min", compiled=True, min_length=1, phrase="lowest value of {0}")
def lowest(x: np.ndarray) -> np.ndarray:
    """The lowest value."""
    return extreme(x, -1.0)


def count_signed(x: np.ndarray, sign: float) -> np.ndarray:
    points, cases = x.shape
    count = np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            count[c] += 1.0 if sign * x[t, c] > 0 else 0.0
    return count


@gefx.primitive(compiled=True, min_length=1, phrase="count of points above zero in {0}")
def above0(x: np.ndarray) -> np.ndarray:
    """How many points are above zero."""
    return count_signed(x, 1.0)


@gefx.primitive(compiled=True, min_length=1, phrase="count of points below zero in {0}")
def below0(x: np.ndarray) -> np.ndarray:
    """How many points are below zero."""
    return count_signed(x, -1.0)


@gefx.primitive(compiled=True, min_length=1, phrase="total size of {0}")
def abs_energy(x: np.ndarray) -> np.ndarray:
    """The sum of the absolute values."""
    points, cases = x.shape
    total = np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            total[c] += abs(x[t, c])
    return total


@gefx.primitive(compiled=True, phrase="autoregression coefficient of {0}")
def ar1(x: np.ndarray) -> np.ndarray:
    """The multiple of each point that best predicts the next."""
    points, cases = x.shape
    products, squares = np.zeros(cases), np.zeros(cases)
    for t in range(points - 1):
        for c in range(cases):
            products[c] += x[t, c] * x[t + 1, c]
            squares[c] += x[t, c] * x[t, c]
    for c in range(cases):
        products[c] = products[c] / squares[c] if squares[c] != 0 else 0.0
    return products


@gefx.primitive(compiled=True, phrase="correlation between {0} and {1}")
def correlation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Pearson's correlation of two series; 0 if either is constant."""
    points, cases = a.shape
    rise_a, rise_b = mean_rise(a), mean_rise(b)
    products, squares_a, squares_b = np.zeros(cases), np.zeros(cases), np.zeros(cases)
    for t in range(points):
        for c in range(cases):
            away_a = a[t, c] - a[0, c] - rise_a[c]
            away_b = b[t, c] - b[0, c] - rise_b[c]
            products[c] += away_a * away_b
            squares_a[c] += away_a * away_a
            squares_b[c] += away_b * away_b
    for c in range(cases):
        unit = np.sqrt(squares_a[c]) * np.sqrt(squares_b[c])
        products[c] = products[c] / unit if unit != 0 else 0.0
    return products


@gefx.primitive(compiled=True, phrase="smoothness (lag-1 autocorrelation) of {0}")
def autocorr(x: np.ndarray) -> np.ndarray:
    """The correlation of each point with the next."""
    return correlation(x[:-1], x[1:])


@gefx.primitive(compiled=True, phrase="roughness of {0}")
def complexity(x: np.ndarray) -> np.ndarray:
    """The root of the summed squares of the steps."""
    points, cases = x.shape
    total = np.zeros(cases)
    for t in range(points - 1):
        for c in range(cases):
            total[c] += (x[t + 1, c] - x[t, c]) * (x[t + 1, c] - x[t, c])
    for c in range(cases):
        total[c] = np.sqrt(total[c])
    return total


@gefx.primitive(batch=True, phrase="strongest Fourier amplitude of {0}")
def fft_peak(x: np.ndarray) -> np.ndarray:
    """The amplitude of the largest Fourier coefficient, the constant one included."""
    return np.abs(np.fft.rfft(x, axis=0)).max(axis=0)


@gefx.primitive(compiled=True, phrase="trend of {0}")
def trend(x: np.ndarray) -> np.ndarray:
    """The slope of the least-squares line, per point."""
    points, cases = x.shape
    slope = np.zeros(cases)
    for t in range(points):
        weight = (t - (points - 1) / 2) * 12 / (points * (points * points - 1.0))
        for c in range(cases):
            slope[c] += weight * (x[t, c] - x[0, c])
    return slope


@gefx.primitive(compiled=True, phrase="mean step of {0}")
def mean_change(x: np.ndarray) -> np.ndarray:
    """The mean step from one point to the next."""
    points, cases = x.shape
    step = np.empty(cases)
    for c in range(cases):
        step[c] = (x[points - 1, c] - x[0, c]) / (points - 1)
    return step


@gefx.primitive(compiled=True, phrase="time-reversal asymmetry of {0}")
def tras(x: np.ndarray) -> np.ndarray:
    """Time-reversal asymmetry: far from zero where rises and falls differ in shape."""
    points, cases = x.shape
    total = np.zeros(cases)
    for t in range(points - 2):
        for c in range(cases):
            total[c] += x[t + 1, c] * (x[t + 2, c] - x[t, c]) * (x[t + 2, c] + x[t, c])
    for c in range(cases):
        total[c] /= max(points - 2, 1)
    return total
