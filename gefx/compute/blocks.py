"""Cases as the primitives take them: equally long ones together, time-major."""

from collections.abc import Sequence

import numpy as np

from gefx.data import Cases


def split_by_length(
    cases: Cases, most_points: int | None = None, least_cases: int = 16
) -> Sequence[np.ndarray | slice]:
    """The rows of each block of equally long cases, shortest first. A block has about `most_points` a channel."""

    def size(length: int) -> int:
        return len(cases) if most_points is None else max(least_cases, most_points // length // 16 * 16)

    if isinstance(cases.series, np.ndarray):
        step = size(cases.series.shape[2])
        return [slice(first, first + step) for first in range(0, len(cases), step)]
    lengths = cases.lengths
    order = np.argsort(lengths, kind="stable")
    blocks: list[np.ndarray] = []
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        step = size(lengths[rows[0]])
        blocks += [rows[first : first + step] for first in range(0, len(rows), step)]
    return blocks


def time_major(cases: Cases, rows: np.ndarray | slice, channel: int) -> np.ndarray:
    """One channel of a block, as a new array of (points, cases)."""
    if isinstance(cases.series, np.ndarray):
        return np.array(cases.series[rows, channel].T, dtype=np.float64, order="C")
    return np.stack([cases.series[row][channel] for row in rows], axis=1, dtype=np.float64)  # type: ignore[union-attr]
