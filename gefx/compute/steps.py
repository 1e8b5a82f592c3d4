"""Formulas as a flat list of steps over one block of cases. What they have in common is computed once."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gefx.compute.windows import MIN_WINDOW, part_bounds
from gefx.errors import DataError
from gefx.registry import Function, lookup
from gefx.registry.checking import parameter_values
from gefx.registry.functions import COMPILED
from gefx.syntax import Binary, Call, Name, Node, Number, Part, Slice, to_text


def aq(a: Any, b: Any) -> Any:
    """The analytic quotient: a division that cannot divide by zero."""
    return a / np.sqrt(1 + b * b)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "aq": aq,
}
Step = Callable[[list[Any]], Any]  # from the results so far to the next one
Measure = Callable[[list[int]], int]  # from their lengths to the next one's; raises if they do not suit it


class Steps:
    """The first results are the `channels`. With `interpret`, built-in plugins run as plain Python."""

    def __init__(
        self, trees: Sequence[Node], channels: Sequence[str], rate: float | None, interpret: bool
    ) -> None:
        self._rate, self._interpret, self._channels = rate, interpret, len(channels)
        self._slots: dict[tuple[Node, int], int] = {
            (Name(name), 0): slot for slot, name in enumerate(channels)
        }
        self._steps: list[Step] = []
        self._measures: list[Measure] = []
        self._loops: list[tuple[int, int]] = []  # for each compiled call: its input, and its work on a point
        self._work: dict[int, int] = {}
        self._outputs = [self._slot(tree) for tree in trees]

    def check(self, points: int) -> int:
        """Refuse a length that the formulas cannot take. Gives about how many loop turns one case takes."""
        if points not in self._work:
            lengths = [points] * self._channels
            for measure in self._measures:
                lengths.append(measure(lengths))
            self._work[points] = sum(lengths[slot] * work for slot, work in self._loops)
        return self._work[points]

    def run(self, results: list[Any], out: np.ndarray) -> None:
        """From each channel as (points, cases), of a length that was checked, to `out`, (formulas, cases)."""
        with np.errstate(all="ignore"):
            for step in self._steps:
                results.append(step(results))
        for row, slot in enumerate(self._outputs):
            out[row] = results[slot]

    def _slot(self, node: Node, least: int = 0) -> int:
        key = node, least if isinstance(node, Part) else 0
        if key not in self._slots:
            step, measure = self._step(node, least)
            self._slots[key] = self._channels + len(self._steps)
            self._steps.append(step)
            self._measures.append(measure)
        return self._slots[key]

    def _step(self, node: Node, least: int) -> tuple[Step, Measure]:
        match node:
            case Number(value):
                constant = np.array(value, dtype=np.float64)
                return lambda _: constant, lambda _: 0
            case Binary(symbol, left, right):
                apply, a, b = OPERATORS[symbol], self._slot(left), self._slot(right)
                return lambda results: apply(results[a], results[b]), lambda _: 0
            case Slice():
                return self._slice(node, self._slot(node.series))
            case Part():
                return self._part(node, self._slot(node.series), max(least, MIN_WINDOW))
        assert isinstance(node, Call)
        return self._call(node, lookup("primitive", node.name))

    @staticmethod
    def _slice(node: Slice, whole: int) -> tuple[Step, Measure]:
        window = slice(node.start, node.stop)

        def measure(lengths: list[int]) -> int:
            first, past = node.start or 0, lengths[whole] if node.stop is None else node.stop
            if not first < past <= lengths[whole]:
                raise DataError(
                    f"{to_text(node)} reaches past the {lengths[whole]} points of {to_text(node.series)}"
                )
            return past - first

        return lambda results: results[whole][window], measure

    @staticmethod
    def _part(node: Part, whole: int, least: int) -> tuple[Step, Measure]:
        def window(points: int) -> slice:
            return slice(*part_bounds(points, node.start, node.stop, least))

        return (
            lambda results: results[whole][window(len(results[whole]))],
            lambda lengths: len(range(lengths[whole])[window(lengths[whole])]),
        )

    def _call(self, call: Call, function: Function) -> tuple[Step, Measure]:
        inputs = [self._slot(series, function.min_length) for series in call.arguments[: function.channels]]
        arguments = function.arguments(parameter_values(call, function), self._rate)
        interpret, first = self._interpret and function.built_in, inputs[0]

        def measure(lengths: list[int]) -> int:
            if any(lengths[slot] != lengths[first] for slot in inputs):
                raise DataError(f"{to_text(call)} is given windows of different lengths")
            if lengths[first] < function.min_length:
                raise DataError(
                    f"{to_text(call)} needs {function.min_length} points and is given {lengths[first]}"
                )
            return function.view_length(lengths[first]) if function.kind == "view" else 0

        if function.form == COMPILED:
            self._loops.append((first, 1 + sum(np.size(argument) for argument in arguments)))
        if function.form == COMPILED and function.built_in and not interpret and len(inputs) == 1:
            kernel = function.kernel.compiled  # its results need no checks
            return lambda results: kernel(results[first], *arguments), measure
        return lambda results: function([results[slot] for slot in inputs], arguments, interpret), measure
