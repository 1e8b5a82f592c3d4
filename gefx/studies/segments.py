"""Ways to cut every case into the same segments. Bounds are fractions of a case's length."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

# A change point must explain this share of a case's variance. The paper gives no rule, but found
# five segments on average, as this does on the same data sets.
CHANGE_SHARE = 0.05
CASES_TO_SEGMENT = 50
CANDIDATE_POINTS = 100
SHORTEST_SEGMENT = 5


def whole_series(cases: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    return np.array([0.0, 1.0])


def five_segments(cases: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    return np.linspace(0.0, 1.0, 6)


def change_points(cases: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Segment half of the cases bottom-up, again with their mean number of segments, and average."""
    from ruptures import BottomUp
    from sklearn.preprocessing import StandardScaler

    sample = rng.permutation(len(cases))[: min((len(cases) + 1) // 2, CASES_TO_SEGMENT)]
    signals = [StandardScaler().fit_transform(cases[row].T) for row in sample]
    fits = [
        BottomUp(min_size=SHORTEST_SEGMENT, jump=max(1, len(signal) // CANDIDATE_POINTS)).fit(signal)
        for signal in signals
        if len(signal) >= 2 * SHORTEST_SEGMENT
    ]
    if not fits:
        return whole_series(cases, rng)
    penalties = [CHANGE_SHARE * fit.n_samples * len(cases[0]) for fit in fits]
    count = round(np.mean([len(fit.predict(pen=pen)) for fit, pen in zip(fits, penalties, strict=True)]))
    ends = [
        np.array(fit.predict(n_bkps=count - 1)) / fit.n_samples for fit in fits if len(fit.leaves) >= count
    ]
    return np.concatenate([[0.0], np.mean(ends, axis=0)])


def cut(cases: Sequence[np.ndarray], bounds: np.ndarray) -> list[list[np.ndarray]]:
    """For each channel and segment, its window in every case. A window has at least two points."""
    return [
        [_window(case[channel], start, stop) for case in cases]
        for channel in range(len(cases[0]))
        for start, stop in pairwise(bounds)
    ]


def _window(series: np.ndarray, start: float, stop: float) -> np.ndarray:
    end = max(2, round(stop * len(series)))
    return series[min(round(start * len(series)), end - 2) : end]
