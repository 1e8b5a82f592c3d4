"""Given formulas, applied to any number of cases. What they have in common is computed once."""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gefx.compute.blocks import split_by_length, time_major
from gefx.compute.threads import in_threads, thread_count
from gefx.compute.windows import MIN_WINDOW, part_bounds, window_count
from gefx.data import Cases
from gefx.errors import DataError, FormulaError, suggest
from gefx.registry import Function, lookup
from gefx.registry.checking import calls_in, parameter_values
from gefx.registry.functions import COMPILED
from gefx.syntax import Binary, Call, Name, Node, Number, Part, Slice, to_text, walk

BLOCK_POINTS = 1 << 15  # a block and its views stay in the processor's cache
THREADED_POINTS = 1 << 20
INTERPRETED_POINTS = 400_000  # Python gets through about this many while numba starts up


def aq(a: Any, b: Any) -> Any:
    """The analytic quotient: a division that cannot divide by zero."""
    return a / np.sqrt(1 + b * b)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "aq": aq,
}
Step = Callable[[list[Any]], Any]  # from the results so far to the next


class _Plan:
    """The steps for cases of one length. Lengths are checked here, once, so that the steps need not."""

    def __init__(self, program: "Program", points: int, interpret: bool) -> None:
        self.rate, self.interpret = program.rate, interpret
        self.slots: dict[tuple[Node, int], int] = {
            (Name(name), 0): slot for slot, name in enumerate(program.used)
        }
        self.lengths = [points] * len(self.slots)
        self.steps: list[Step] = []
        self.work = 0
        self.outputs = [self._slot(tree) for tree in program.trees]

    def _slot(self, node: Node, least: int = 0) -> int:
        key = node, least if isinstance(node, Part) else 0
        if key not in self.slots:
            step, length = self._step(node, least)
            self.slots[key] = len(self.lengths)
            self.lengths.append(length)
            self.steps.append(step)
        return self.slots[key]

    def _step(self, node: Node, least: int) -> tuple[Step, int]:
        match node:
            case Number(value):
                return lambda _: np.float64(value), 0
            case Binary(symbol, left, right):
                apply, a, b = OPERATORS[symbol], self._slot(left), self._slot(right)
                return lambda results: apply(results[a], results[b]), 0
            case Slice() | Part():
                whole = self._slot(node.series)
                points = self.lengths[whole]
                if isinstance(node, Part):
                    first, past = part_bounds(points, node.start, node.stop, max(least, MIN_WINDOW))
                else:
                    first, past = node.start or 0, points if node.stop is None else node.stop
                if not first < past <= points:
                    raise DataError(
                        f"{to_text(node)} reaches past the {points} points of {to_text(node.series)}"
                    )
                return lambda results: results[whole][first:past], past - first
        assert isinstance(node, Call)
        return self._call(node, lookup("primitive", node.name))

    def _call(self, call: Call, function: Function) -> tuple[Step, int]:
        inputs = [self._slot(series, function.min_length) for series in call.arguments[: function.channels]]
        points = self.lengths[inputs[0]]
        if any(self.lengths[slot] != points for slot in inputs):
            raise DataError(f"{to_text(call)} is given windows of different lengths")
        if points < function.min_length:
            raise DataError(f"{to_text(call)} needs {function.min_length} points and is given {points}")
        arguments = function.arguments(parameter_values(call, function), self.rate)
        interpret, length = self.interpret and function.built_in, 0
        if function.form == COMPILED:
            self.work += points * (1 + sum(np.size(argument) for argument in arguments))
        if function.kind == "view":
            length = function.view_length(points)
        if function.form == COMPILED and function.built_in and not interpret and len(inputs) == 1:
            kernel, slot = function.kernel.compiled, inputs[0]  # its results need no checks
            return lambda results: kernel(results[slot], *arguments), length
        return lambda results: function([results[slot] for slot in inputs], arguments, interpret), length

    def run(self, results: list[Any], out: np.ndarray) -> None:
        """From each used channel as (points, cases) to `out`, (formulas, cases)."""
        with np.errstate(all="ignore"):
            for step in self.steps:
                results.append(step(results))
        for row, slot in enumerate(self.outputs):
            out[row] = results[slot]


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
        self._plans: dict[tuple[int, bool], _Plan] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def _channel(self, name: str) -> int:
        if name in self.channels or (name == "x" and len(self.channels) == 1):
            return self.channels.index(name) if name in self.channels else 0
        raise FormulaError(
            f'No channel "{name}".{suggest(name, self.channels)} The channels are {", ".join(self.channels[:24])}.'
        )

    def _plan(self, points: int, interpret: bool) -> _Plan:
        if (points, interpret) not in self._plans:
            if len(self._plans) > 1000:
                self._plans = {}
            self._plans[points, interpret] = _Plan(self, points, interpret)
        return self._plans[points, interpret]

    def _interpreting(self, points: int, count: int) -> bool:
        """Built-in primitives give the same bits either way."""
        return "numba" not in sys.modules and self._plan(points, True).work * count < INTERPRETED_POINTS

    def __call__(self, cases: Cases, n_jobs: int | None = None) -> np.ndarray:
        """The values, (cases, formulas). They may be infinite or NaN."""
        out = np.empty((len(self.trees), len(cases)))

        def compute(rows: np.ndarray | slice) -> None:
            block = [time_major(cases, rows, channel) for channel in self.used.values()]
            points, count = block[0].shape
            try:
                plan = self._plan(points, self._interpreting(points, len(cases)))
            except DataError as error:
                first = np.arange(len(cases))[rows][0]
                raise DataError(f"{error}: {cases.name(first)} has {points} points.") from None
            if isinstance(rows, slice):
                plan.run(block, out[:, rows])
            else:
                plan.run(block, values := np.empty((len(self.trees), count)))
                out[:, rows] = values

        self._each(compute, split_by_length(cases, BLOCK_POINTS), cases, n_jobs)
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
        plan = self._plan(length, self._interpreting(length, windows * len(cases)))
        out = np.empty((len(cases), len(self.trees), windows))
        run = max(1, BLOCK_POINTS // length)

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

        self._each(compute, split_by_length(cases, BLOCK_POINTS), cases, n_jobs)
        return out

    @staticmethod
    def _each(
        compute: Callable[[Any], None], blocks: Sequence[Any], cases: Cases, n_jobs: int | None
    ) -> None:
        worthwhile = len(blocks) > 1 and n_jobs is not None and cases.lengths.sum() > THREADED_POINTS
        for _ in in_threads(compute, blocks, thread_count(n_jobs) if worthwhile else 1):
            pass
