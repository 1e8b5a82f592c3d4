"""The bridge between the engine and the data. Each distinct call is computed once, for all cases."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from gefx.compute.candidates.arithmetic import SCRATCH_ROWS, find_misses, run_programs
from gefx.compute.candidates.calls import call_many, draw_patterns
from gefx.compute.candidates.reading import read_sentence
from gefx.compute.candidates.series import SeriesStore
from gefx.compute.candidates.state import (
    FUNCTION,
    HOME,
    INPUTS,
    MAX_PROGRAM,
    PATTERN,
    POINTS,
    Formulas,
    new_formulas,
)
from gefx.compute.threads import in_threads
from gefx.data import Cases
from gefx.errors import PluginError
from gefx.grammar import BoundGrammar
from gefx.registry import Function
from gefx.registry.contracts import CORE
from gefx.registry.functions import COMPILED

CACHE_BYTES = 128 << 20
TASK_POINTS = 1 << 19  # less work than this is not worth a thread
TASK_SECONDS = 0.05
_NO_PATTERNS = np.zeros((1 << 20, 0))
Span = tuple[int, int]
Task = tuple[Function, np.ndarray, Span]


@cache
def _reader_address(state_type: Any) -> int:
    import numba

    return read_sentence.address(numba.int64, state_type, numba.int32[:, ::1], numba.int32[::1], numba.int64)


class Workspace:
    """Serves the engine as its reader, for generations of up to `rows`. `cases` are sorted by length.

    `heartbeat` is called between pieces of slow work, and may raise to stop it.
    """

    def __init__(
        self,
        grammar: BoundGrammar,
        cases: Cases,
        rows: int,
        rate: float | None = None,
        donors: np.ndarray | None = None,
        threads: int = 1,
        heartbeat: Callable[[str], None] = lambda name: None,
    ) -> None:
        import numba

        donors = np.arange(len(cases)) if donors is None else donors
        self.grammar, self.rate, self.threads, self.heartbeat = grammar, rate, threads, heartbeat
        self.context: Formulas = new_formulas(grammar, cases.lengths, cases.ragged, len(donors), rate, rows)
        self.address = _reader_address(numba.typeof(self.context))
        self.series = SeriesStore(cases, donors, self.context, grammar.functions, rate, threads)
        capacity = SCRATCH_ROWS + min(
            max(CACHE_BYTES // (8 * len(cases)), MAX_PROGRAM), len(self.context.nodes)
        )
        self._cache, self._spreads, self._free = (
            np.empty((capacity, len(cases))),
            np.empty(capacity),
            SCRATCH_ROWS,
        )
        self._out, self._usable = np.empty((rows, len(cases))), np.empty(rows, dtype=bool)
        self._points = int(cases.lengths.sum())
        self.seconds: Counter[str] = Counter()
        self._calls: Counter[str] = Counter()
        self._clock = self._beat = 0.0

    def evaluate(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first `count` programs: values (count, cases), which of them are finite and vary, and sizes."""
        state, first = self.context, 0
        while first < count:
            misses, ends, past = find_misses(state, first, count, self._free, self._spreads)
            self._free += len(misses)
            if len(misses):
                self._clock = time.perf_counter()
                self._fill(misses, ends.tolist())
            run_programs(state, first, past, self._cache, self._spreads, self._out, self._usable)
            if (first := past) < count:
                self._forget_values()
        return self._out[:count], self._usable[:count], state.counts[:count, 1]

    def make_room(self) -> None:
        """Between generations: start afresh if the table of nodes is filling up."""
        state = self.context
        if state.node_count[0] > len(state.nodes) // 2:
            self._forget_values()
            self.series.forget_views()
            state.slots[:], state.node_count[0] = 0, state.channels

    def _forget_values(self) -> None:
        state = self.context
        nodes = state.nodes[state.channels : state.node_count[0]]
        nodes[state.functions[nodes[:, FUNCTION], 0] == 0, HOME] = -1
        self._free = SCRATCH_ROWS

    def _spent(self, function: Function) -> None:
        now = time.perf_counter()
        self.seconds[function.name] += now - self._clock  # type: ignore[assignment]
        self._clock = now
        if now - self._beat > 0.1:
            self._beat = now
            self.heartbeat(function.name)

    def _fill(self, misses: np.ndarray, ends: list[int]) -> None:
        """Compute calls that are grouped by function."""
        if self.series.provide(misses, self._spent):
            threads = self.threads if self._points * len(misses) > 16 * TASK_POINTS else 1
            with np.errstate(all="ignore"):
                for function in in_threads(self._run, self._tasks(misses, ends, threads), threads):
                    self._spent(function)
            return
        nodes = self.context.nodes
        by_input = np.argsort(nodes[misses, INPUTS], kind="stable")
        for half in np.array_split(by_input, 2):
            calls = misses[np.sort(half)]
            self._fill(
                calls, np.searchsorted(nodes[calls, FUNCTION], range(len(ends)), side="right").tolist()
            )

    def _tasks(self, misses: np.ndarray, ends: list[int], threads: int) -> Iterator[Task]:
        """Pieces of work short enough for progress to keep moving, and for threads to share."""
        spans = self.series.spans
        most = (16 if threads > len(spans) else 256) * TASK_POINTS * len(spans) // self._points
        groups = [
            one for one in zip(self.grammar.functions, [0, *ends], ends, strict=False) if one[1] < one[2]
        ]
        for span, (function, first, past) in product(spans, groups):
            step = most
            if function.pack != CORE:  # its speed is unknown until it has been timed
                step = min(
                    step,
                    int(TASK_SECONDS * self._calls[function.name] / (self.seconds[function.name] + 1e-9)),
                )
                self._calls[function.name] += past - first
            for start in range(first, past, step := max(1, step)):
                yield function, misses[start : min(start + step, past)], span

    def patterns(self, calls: np.ndarray) -> np.ndarray:
        """The pattern, if any, of each of these calls of one function. Their series must be stored."""
        state = self.context
        function = state.functions[state.nodes[calls[0], FUNCTION]]
        if function[PATTERN] < 0:
            return _NO_PATTERNS
        drawn = np.empty((len(calls), function[POINTS]))
        draw_patterns(self.series.sources, calls, drawn)
        return drawn

    def parameters(self, call: int, drawn: np.ndarray) -> list[Any]:
        """The parameter values of a call, given its row of `patterns`."""
        state = self.context
        number = state.nodes[call, FUNCTION]
        values: list[Any] = state.parameters[call, : len(self.grammar.functions[number].parameters)].tolist()
        if (place := state.functions[number, PATTERN]) >= 0:
            values[place] = drawn if values[place] >= 0 else self.grammar.patterns[int(-1 - values[place])]
        return values

    def _run(self, task: Task) -> Function:
        function, calls, span = task
        patterns, store = self.patterns(calls) if function.parameters else _NO_PATTERNS, self.series
        if function.form == COMPILED:
            written = np.zeros(0, dtype=bool)
            if (
                patterns.shape[1] and self.grammar.patterns
            ):  # these may have any length, so Python passes them
                place = self.context.functions[self.context.nodes[calls[0], FUNCTION], PATTERN]
                written = self.context.parameters[calls, place] < 0
            if written.any():
                self._call_compiled(function, calls[~written], patterns[~written], span)
                calls, patterns = calls[written], patterns[written]
            else:
                self._call_compiled(function, calls, patterns, span)
                return function
        columns = store.sources.columns.tolist()
        with np.errstate(all="ignore"):
            for call, node, pattern in zip(
                calls.tolist(), self.context.nodes[calls].tolist(), patterns, strict=False
            ):
                arguments = function.arguments(
                    self.parameters(call, pattern) if function.parameters else (), self.rate
                )
                for block in range(*span):
                    result = function(store.windows(node, function, block), arguments)
                    self._cache[node[HOME], columns[block] : columns[block + 1]] = result
        return function

    def _call_compiled(self, function: Function, calls: np.ndarray, patterns: np.ndarray, span: Span) -> None:
        address, example = function.address, function.example_arguments
        try:
            done = call_many(
                address, example, self.series.sources, calls, patterns, span, self.rate or 1.0, self._cache
            )
        except Exception as error:
            raise function.failure(error) from error
        if not done:
            raise PluginError(f'The primitive "{function.name}" must give one number for each case.')
