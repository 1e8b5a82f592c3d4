"""What a model remembers of its training cases, in order to explain itself."""

import zlib
from dataclasses import dataclass

import numpy as np

from gefx.data import Cases

MAX_EXAMPLES = 600
MAX_CHECKSUMS = 1000


def checksums(cases: Cases) -> np.ndarray:
    """A number for each case that other cases are unlikely to share."""
    with np.errstate(over="ignore"):
        return np.array([zlib.crc32(np.ascontiguousarray(case, np.float32).data) for case in cases.series])


@dataclass(frozen=True, eq=False)
class Reference:
    """A stratified sample of the training cases: ids as text, label codes and standardised features.

    `checksums` are the smallest of all the training cases' checksums.
    """

    ids: np.ndarray
    labels: np.ndarray
    features: np.ndarray
    checksums: np.ndarray

    def share_trained_on(self, cases: Cases) -> float | None:
        """The share of these cases that were in the training data; None if the sample cannot tell."""
        found = checksums(cases)
        if len(self.checksums) == MAX_CHECKSUMS:
            found = found[found <= self.checksums.max()]
        return float(np.isin(found, self.checksums).mean()) if len(found) else None
