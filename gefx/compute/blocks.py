"""Cases as the primitives take them: equally long ones together, time-major."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gefx.data import Cases

CACHE_LINE = 64


def aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty array that starts on a cache line, which makes vector loads a third cheaper."""
    size = math.prod(shape)
    room = np.empty(size + CACHE_LINE // 8)
    return room[-room.ctypes.data % CACHE_LINE // 8 :][:size].reshape(shape)


def split_by_length(cases: Cases, size: Callable[[int], int]) -> Sequence[np.ndarray | slice]:
    """The rows of each block of equally long cases, shortest first. `size(length)` is the most in a block."""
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
