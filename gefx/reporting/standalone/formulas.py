"""A formula as a Python function that calls the carried primitives."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gefx.compute import Formula
from gefx.compute.windows import MIN_WINDOW, part_bounds
from gefx.registry import Function, lookup
from gefx.registry.checking import parameter_values
from gefx.registry.functions import PLAIN
from gefx.reporting.standalone.literals import docstring, literal, wrapped
from gefx.syntax import Call, Name, Node, Part, Slice, children, to_text
from gefx.syntax.tree import map_children

INDENT = "    "


def part(series: np.ndarray, start: float, stop: float, least: int = MIN_WINDOW) -> np.ndarray:
    """A window in fractions of the series' length."""
    return series[slice(*part_bounds(len(series), start, stop, least))]


def each_case(function: Callable[..., Any], series: Sequence[np.ndarray], *arguments: Any) -> np.ndarray:
    """Apply a function that takes one case at a time."""
    cases = zip(*(np.array(one.T, order="C") for one in series), strict=True)
    return np.array([function(*windows, *arguments) for windows in cases], dtype=np.float64).T.copy()


def all_cases(function: Callable[..., Any], series: Sequence[np.ndarray], *arguments: Any) -> np.ndarray:
    """Apply a function that takes all cases at once, to copies that it is free to change."""
    return np.ascontiguousarray(function(*map(np.array, series), *arguments), dtype=np.float64)


def adapter_for(function: Function) -> Callable[..., Any] | None:
    """What a plugin has to be called through, if anything."""
    return each_case if function.form == PLAIN else None if function.built_in else all_cases


class FormulaWriter:
    """`names` gives the module's name for each plugin; `channels`, the variable for each channel."""

    def __init__(
        self, names: dict[str, str], channels: dict[str, str], rate: float | None, free: Callable[[str], str]
    ) -> None:
        self.names, self.channels, self.rate, self.free = names, channels, rate, free

    def _spelled(self, node: Node, least: int = 0) -> Node:
        """The tree with Python's names and types in it, so that the formula printer writes Python."""
        if isinstance(node, Name):
            return Name(self.channels[node.name])
        if isinstance(node, Part):
            numbers = (node.start, node.stop, *[least] * (least > MIN_WINDOW))
            return Call("part", (self._spelled(node.series), *(Name(literal(each)) for each in numbers)))
        if not isinstance(node, Call):
            return map_children(node, self._spelled)
        function: Function = lookup("primitive", node.name)
        series = tuple(self._spelled(one, function.min_length) for one in node.arguments[: function.channels])
        values = function.arguments(parameter_values(node, function), self.rate)
        arguments = tuple(Name(literal(value)) for value in values)
        if (adapter := adapter_for(function)) is None:
            return Call(self.names[node.name], series + arguments)
        listed = Name(f"[{', '.join(map(to_text, series))}]")
        return Call(adapter.__name__, (Name(self.names[node.name]), listed, *arguments))

    def source(self, name: str, formula: Formula, sentence: str, parameters: Sequence[str]) -> str:
        """What a formula works out more than once gets a variable."""
        tree, uses = self._spelled(formula.tree), Counter[Node]()
        lines, variables = [], dict[Node, Name]()

        def count(node: Node) -> None:
            uses[node] += 1
            for child in children(node) if uses[node] == 1 else ():
                count(child)

        def shared(node: Node) -> Node:
            if node in variables:
                return variables[node]
            short = map_children(node, shared)
            if uses[node] == 1 or not isinstance(node, Call | Slice):
                return short
            stem = node.name.rstrip("_") if isinstance(node, Call) else "window"
            variable = self.free(f"{stem}_{len(variables) + 1}")
            variables[node] = Name(variable + "_" * (variable in parameters))
            lines.append(wrapped(f"{variables[node].name} = ", to_text(short), INDENT))
            return variables[node]

        count(tree)
        result = wrapped("return ", to_text(shared(tree)), INDENT)
        return "\n".join(
            [f"def {name}({', '.join(parameters)}):", docstring(sentence, INDENT), *lines, result]
        )
