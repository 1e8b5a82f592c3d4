"""A threshold from the distances of normal cases that the search did not fit."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from gefx.errors import SettingsError

_EXACT_RANKS = 500


def check_rate(rate: object) -> float:
    if isinstance(rate, bool) or not isinstance(rate, Real) or not 0 < float(rate) < 1:
        raise SettingsError(f"false_alarm_rate must lie between 0 and 1, such as 0.05 for 5%; got {rate!r}.")
    return float(rate)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of `count` held-out normal cases, the one at each of `ranks` (1 is the farthest) had that distance."""

    count: int
    ranks: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, distances: np.ndarray) -> "Calibration":
        """Keep the farthest cases exactly, and thin out the rest."""
        count = len(distances)
        thinned = np.geomspace(1, count, _EXACT_RANKS).round().astype(np.int64)
        ranks = np.union1d(np.arange(1, min(count, _EXACT_RANKS) + 1), thinned)
        return cls(count, ranks, np.sort(distances)[count - ranks])

    def at(self, rate: float) -> tuple[float, float]:
        """The threshold for a false-alarm rate, and the rate that it gives.

        A new normal case exceeds the k-th farthest of n with chance k / (n + 1), so no rate below
        1 / (n + 1) can be had. Between two such rates, the threshold lies between their distances.
        """
        rate = min(max(rate, 1 / (self.count + 1)), self.count / (self.count + 1))
        return float(np.interp(rate * (self.count + 1), self.ranks, self.distances)), rate
