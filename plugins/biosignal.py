"""Heartbeats, brain waves and body motion. Each takes (points, cases); times are in points."""

import numpy as np

import gefx

PACK = "biosignal"

PEAKS = {"height": (0.0, 0.2, 0.4, 0.6), "gap": (1, 3, 5, 8, 12, 20, 30, 50, 80, 120, 200, 300)}


def find_peaks(case: np.ndarray, least: float) -> np.ndarray:
    """Where one case has a local maximum of at least `least`. A flat top counts once, at its middle."""
    found, count, top = np.empty(len(case) // 2, dtype=np.int64), 0, -1
    for t in range(1, len(case)):
        if case[t] > case[t - 1]:
            top = t
        elif case[t] < case[t - 1]:
            if top >= 0 and case[top] >= least:
                found[count] = (top + t - 1) // 2
                count += 1
            top = -1
    return found[:count]


def peak_intervals(case: np.ndarray, height: float, gap: int) -> np.ndarray:
    """The points from each peak to the next, for peaks at least `height` of the way from mean to maximum.

    Of two peaks less than `gap` apart, the lower gives way.
    """
    rise, highest = 0.0, case[0]
    for value in case:
        rise, highest = rise + (value - case[0]), max(highest, value)
    mean = case[0] + rise / len(case)
    peaks = find_peaks(case, mean + height * (highest - mean))
    kept = np.ones(len(peaks), dtype=np.bool_)
    for peak in np.argsort(case[peaks], kind="mergesort")[::-1]:
        for side in (-1, 1):
            other = peak + side
            while kept[peak] and 0 <= other < len(peaks) and abs(peaks[other] - peaks[peak]) < gap:
                kept[other] = False
                other += side
    peaks = peaks[kept]
    return peaks[1:] - peaks[:-1]


def interval_statistics(x: np.ndarray, height: float, gap: int) -> np.ndarray:
    """(3, cases): the intervals' mean, standard deviation and RMS change."""
    found = np.zeros((3, x.shape[1]))
    for c in range(x.shape[1]):
        intervals = peak_intervals(x[:, c].copy(), height, gap)
        count = len(intervals)
        mean = intervals.sum() / count if count else float(len(x))
        squares = changes = 0.0
        for k in range(count):
            squares += (intervals[k] - mean) * (intervals[k] - mean)
            changes += (intervals[k] - intervals[max(k - 1, 0)]) ** 2
        found[0, c] = mean
        found[1, c], found[2, c] = np.sqrt(squares / max(count - 1, 1)), np.sqrt(changes / max(count - 1, 1))
    return found


@gefx.primitive(compiled=True, min_length=8, parameters=PEAKS, phrase="time between the peaks of {0}")
def peak_interval(x: np.ndarray, height: float, gap: int) -> np.ndarray:
    """The mean interval between peaks, in points; the window's length if it has fewer than two."""
    return interval_statistics(x, height, gap)[0].copy()


@gefx.primitive(compiled=True, min_length=8, parameters=PEAKS, phrase="spread of the peak intervals of {0}")
def interval_std(x: np.ndarray, height: float, gap: int) -> np.ndarray:
    """The standard deviation of the intervals between peaks (SDNN), in points."""
    return interval_statistics(x, height, gap)[1].copy()


@gefx.primitive(compiled=True, min_length=8, parameters=PEAKS, phrase="beat-to-beat change of {0}")
def interval_rmssd(x: np.ndarray, height: float, gap: int) -> np.ndarray:
    """The RMS change from each interval between peaks to the next (RMSSD), in points."""
    return interval_statistics(x, height, gap)[2].copy()


def quotient(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros_like(above), where=below != 0)


def entropy(shares: np.ndarray) -> np.ndarray:
    """Of each row of shares, from 0 to 1 for an even spread."""
    return (shares * np.log(1 / np.maximum(shares, 1e-300))).sum(axis=1) / np.log(shares.shape[1])


@gefx.primitive(batch=True, phrase="Hjorth activity of {0}")
def hjorth_activity(x: np.ndarray) -> np.ndarray:
    """The variance."""
    return np.ascontiguousarray((x - x[0]).T).var(axis=1)


@gefx.primitive(batch=True, min_length=3, phrase="Hjorth mobility of {0}")
def hjorth_mobility(x: np.ndarray) -> np.ndarray:
    """The spread of the slope over that of the signal: about its mean frequency, in radians a point."""
    return np.sqrt(quotient(hjorth_activity(np.diff(x, axis=0)), hjorth_activity(x)))


@gefx.primitive(batch=True, min_length=4, phrase="Hjorth complexity of {0}")
def hjorth_complexity(x: np.ndarray) -> np.ndarray:
    """The mobility of the slope over that of the signal: 1 for a sine, and more for a mixture."""
    return quotient(hjorth_mobility(np.diff(x, axis=0)), hjorth_mobility(x))


@gefx.primitive(batch=True, min_length=8, phrase="spectral entropy of {0}")
def spectral_entropy(x: np.ndarray) -> np.ndarray:
    """How evenly the power is spread over the frequencies, from 0 for one tone to 1."""
    power = np.abs(np.fft.rfft(np.ascontiguousarray((x - x[0]).T))[:, 1:]) ** 2
    power[:, (len(x) - 1) // 2 :] /= 2  # half the sampling rate has no mirror image
    return entropy(quotient(power, power.sum(axis=1, keepdims=True)))


@gefx.primitive(
    batch=True,
    min_length=8,
    parameters={"lag": (1, 2, 3, 4, 6, 8, 12, 16)},
    phrase="permutation entropy of {0}",
)
def permutation_entropy(x: np.ndarray, lag: int) -> np.ndarray:
    """How evenly three points `lag` apart fall into their six orders, from 0 to 1. Ties count as rising."""
    if len(x) <= 2 * lag:
        return np.zeros(x.shape[1])
    first, second, third = x[: -2 * lag], x[lag:-lag], x[2 * lag :]
    order = (first > second) * np.uint8(3) + (first > third) + (second > third)
    return entropy(np.stack([(order == code).mean(axis=0) for code in range(6)], axis=1))


@gefx.view(batch=True, min_length=1, phrase="the magnitude of {0}, {1} and {2}")
def magnitude(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The length of the vector of three axes, which does not change when the sensor is turned."""
    return np.sqrt(a * a + b * b + c * c)
