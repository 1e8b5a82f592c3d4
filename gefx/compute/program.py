"""Given formulas, applied to any number of cases."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gefx.compute.blocks import split_by_length, time_major
from gefx.compute.steps import Steps
from gefx.compute.threads import in_threads, thread_count
from gefx.compute.windows import window_count
from gefx.data import Cases
from gefx.errors import DataError, FormulaError, suggest
from gefx.registry.checking import calls_in
from gefx.syntax import Name, Node, walk

BLOCK_POINTS = 1 << 15  # a block and its views stay in the processor's cache
MAX_BLOCK_POINTS = 1 << 20
THREADED_POINTS = 1 << 20
INTERPRETED_TURNS = 1_000_000  # of a loop: Python gets through about this many while numba starts up
LANE_TURNS = 5  # a turn on a whole block at once costs about as much as on this many cases


def _block_size(length: int) -> int:
    """A multiple of 32 cases, which vectorises best; but fewer of very long ones, to bound the memory."""
    return max(BLOCK_POINTS // length // 32 * 32, min(32, MAX_BLOCK_POINTS // length), 1)


class Program:
    """Checked trees, for data with these channels and this sampling rate."""

    def __init__(self, trees: Sequence[Node], channels: Sequence[str], rate: float | None = None) -> None:
        self.trees, self.channels, self.rate = list(trees), tuple(channels), rate
        names = (node.name for tree in trees for node in walk(tree) if isinstance(node, Name))
        self.used = {name: self._channel(name) for name in names} or {self.channels[0]: 0}
        for _, function in (pair for tree in trees for pair in calls_in(tree)):
            if function.needs_rate and not rate:
                raise FormulaError(
                    f"{function.name} needs the sampling rate. Give it with --rate, or rate= in Python."
                )
        self._plans: dict[bool, Steps] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def _channel(self, name: str) -> int:
        if name in self.channels or (name == "x" and len(self.channels) == 1):
            return self.channels.index(name) if name in self.channels else 0
        raise FormulaError(
            f'No channel "{name}".{suggest(name, self.channels)} The channels are '
            f"{', '.join(self.channels[:24])}."
        )

    def _steps(self, interpret: bool) -> Steps:
        if interpret not in self._plans:
            self._plans[interpret] = Steps(self.trees, list(self.used), self.rate, interpret)
        return self._plans[interpret]

    def _steps_for(self, points: int, cases: int, together: int) -> Steps:
        """A small job is interpreted, to spare numba's start-up. The bits are the same either way."""
        turns = cases / together * min(together, LANE_TURNS + together / 16)
        small = "numba" not in sys.modules and self._steps(True).check(points) * turns < INTERPRETED_TURNS
        (steps := self._steps(small)).check(points)
        return steps

    def __call__(self, cases: Cases, n_jobs: int | None = None) -> np.ndarray:
        """The values, (cases, formulas). They may be infinite or NaN."""
        out = np.empty((len(self.trees), len(cases)))

        def compute(rows: np.ndarray | slice) -> None:
            block = [time_major(cases, rows, channel) for channel in self.used.values()]
            points, count = block[0].shape
            try:
                plan = self._steps_for(points, len(cases), count)
            except DataError as error:
                first = np.arange(len(cases))[rows][0]
                raise DataError(f"{error}: {cases.name(first)} has {points} points.") from None
            if isinstance(rows, slice):
                plan.run(block, out[:, rows])
            else:
                plan.run(block, values := np.empty((len(self.trees), count)))
                out[:, rows] = values

        self._each(compute, split_by_length(cases, _block_size), cases, n_jobs)
        return out.T

    def sliding(self, cases: Cases, length: int, stride: int, n_jobs: int | None = None) -> np.ndarray:
        """The values in each whole window of equally long cases, (cases, formulas, windows)."""
        points = int(cases.lengths[0])
        if (cases.lengths != points).any():
            raise DataError("Sliding windows need cases of one length. Cut long recordings with --window.")
        if not (windows := window_count(points, length, stride)):
            raise DataError(
                f"A window of {length} points does not fit in cases of {points} (n_features={points})."
            )
        run = max(1, BLOCK_POINTS // length)
        plan = self._steps_for(length, windows * len(cases), min(windows * len(cases), run))
        out = np.empty((len(cases), len(self.trees), windows))

        def compute(rows: np.ndarray | slice) -> None:
            block = [time_major(cases, rows, channel) for channel in self.used.values()]
            count = block[0].shape[1]
            views = [
                np.lib.stride_tricks.sliding_window_view(series, length, axis=0)[::stride] for series in block
            ]
            for first in range(0, windows, step := max(1, run // count)):
                # Each window of each case becomes a case of its own.
                inputs = [
                    np.array(view[first : first + step].transpose(2, 0, 1), order="C") for view in views
                ]
                values = np.empty((len(self.trees), inputs[0].shape[1], count))
                plan.run(
                    [series.reshape(length, -1) for series in inputs], values.reshape(len(self.trees), -1)
                )
                out[rows, :, first : first + step] = values.transpose(2, 0, 1)

        self._each(compute, split_by_length(cases, _block_size), cases, n_jobs)
        return out

    @staticmethod
    def _each(
        compute: Callable[[Any], None], blocks: Sequence[Any], cases: Cases, n_jobs: int | None
    ) -> None:
        worthwhile = len(blocks) > 1 and n_jobs is not None and cases.lengths.sum() > THREADED_POINTS
        for _ in in_threads(compute, blocks, thread_count(n_jobs) if worthwhile else 1):
            pass
