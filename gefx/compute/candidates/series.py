"""The channels of a search's cases, and a bounded store of their views."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from gefx.compute.blocks import aligned, split_by_length, time_major
from gefx.compute.candidates.calls import Sources
from gefx.compute.candidates.nodes import window_bounds
from gefx.compute.candidates.state import FUNCTION, HOME, INPUTS, TYPICAL, Formulas
from gefx.compute.threads import in_threads
from gefx.data import Cases
from gefx.registry import Function

VIEW_BYTES = 480_000_000  # room for every view of the default grammar, on the largest sample
BLOCK_CASES = 256  # a few points of so many cases stay in the fastest cache
MAX_VIEWS = 2048
SPAN_POINTS = 1 << 19


class SeriesStore:
    """`cases` are sorted by length. `donors` are the rows that patterns may come from.

    `spans` are runs of blocks, each of about SPAN_POINTS points or else a single block.
    """

    def __init__(
        self,
        cases: Cases,
        donors: np.ndarray,
        state: Formulas,
        functions: list[Function],
        rate: float | None,
        threads: int,
    ) -> None:
        self.state, self.functions, self.rate, self.cases = state, functions, rate, len(cases)
        blocks = split_by_length(
            cases, lambda length: BLOCK_CASES if len(cases) > 2 * BLOCK_CASES else len(cases)
        )
        columns = np.cumsum([0, *(len(np.arange(len(cases))[rows]) for rows in blocks)])
        donor_blocks = np.searchsorted(columns, donors, side="right") - 1
        stretch = (np.cumsum(cases.lengths) - cases.lengths)[columns[:-1]] // SPAN_POINTS
        self.spans = list(pairwise([0, *(np.flatnonzero(np.diff(stretch)) + 1).tolist(), len(blocks)]))
        self._threads = threads if len(self.spans) > 1 else 1
        self.arrays: dict[int, list[np.ndarray]] = {}
        addresses, lengths = np.zeros((2, state.channels + MAX_VIEWS, len(blocks)), dtype=np.int64)
        self.sources = Sources(
            state.nodes,
            state.parameters,
            state.functions,
            state.ragged,
            addresses,
            lengths,
            columns,
            np.column_stack([donor_blocks, donors - columns[donor_blocks]]),
        )
        for channel in range(state.channels):
            self._store(channel, partial(time_major, cases, channel=channel), blocks)
        self.bytes = 0

    def _store(self, node: int, compute: Callable[[Any], np.ndarray], blocks: Sequence[Any]) -> None:
        def stored(block: Any) -> np.ndarray:
            array = aligned((values := compute(block)).shape)
            array[:] = values
            return array

        arrays = list(in_threads(stored, blocks, self._threads))
        home = self.state.nodes[node, HOME] = len(self.arrays)
        self.sources.addresses[home] = [array.ctypes.data for array in arrays]
        self.sources.lengths[home] = [len(array) for array in arrays]
        self.arrays[node] = arrays

    def forget_views(self) -> None:
        for node in list(self.arrays)[self.state.channels :]:
            self.state.nodes[node, HOME] = -1
            del self.arrays[node]
        self.bytes = 0

    def windows(self, node: list[int], function: Function, block: int) -> list[np.ndarray]:
        """The inputs, in one block, of the node with this row of columns."""
        found = []
        for column in range(INPUTS, INPUTS + 3 * function.channels, 3):
            source, start, stop = node[column : column + 3]
            series = self.arrays[source][block]
            first, past = window_bounds(len(series), start, stop, function.min_length, self.state.ragged)
            found.append(series[first:past])
        return found

    def _missing(self, calls: np.ndarray) -> list[int]:
        """The views that these calls need and that are not stored, each after its own inputs."""
        nodes, missing = self.state.nodes, set()
        while len(calls):
            inputs = nodes[calls, INPUTS::3]
            calls = inputs[nodes[inputs, HOME] < 0]
            if len(calls):
                missing |= set((calls := np.unique(calls)).tolist())
        return sorted(missing)

    def _fits(self, views: list[int]) -> bool:
        size = 8 * self.cases * int(self.state.nodes[views, TYPICAL].sum())
        return self.bytes + size <= VIEW_BYTES and len(self.arrays) + len(views) <= len(self.sources.lengths)

    def _view(self, view: int, block: int) -> np.ndarray:
        node = self.state.nodes[view].tolist()
        function = self.functions[node[FUNCTION]]
        values = self.state.parameters[view, : len(function.parameters)].tolist()
        with np.errstate(all="ignore"):
            return function(self.windows(node, function, block), function.arguments(values, self.rate))

    def provide(self, calls: np.ndarray, spent: Callable[[Function], None]) -> bool:
        """Store every series that these calls read. False if there are too many to hold at once."""
        missing = self._missing(calls)
        if missing and not self._fits(missing):
            self.forget_views()
            missing = self._missing(calls)
            if len(calls) > 1 and not self._fits(missing):
                return False
        for view in missing:
            self._store(view, partial(self._view, view), range(len(self.sources.columns) - 1))
            self.bytes += sum(array.nbytes for array in self.arrays[view])
            spent(self.functions[self.state.nodes[view, FUNCTION]])
        return True
