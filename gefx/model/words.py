"""A formula as a plain sentence, built from its plugins' phrases."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from gefx.compute import Formula
from gefx.model.extents import FREQUENCY, TIME, extent_of
from gefx.model.features import Features
from gefx.registry import Function, Hertz, Pattern, lookup
from gefx.registry.checking import calls_in, parameter_values
from gefx.syntax import Binary, Call, Name, Node, Number, Part, Slice, to_text, walk

MOST_CALLS = 5  # a longer formula is summed up: nobody could follow it word for word
MOST_NAMED = 4
_ANY_LENGTH = 1_000_000  # stands in where cases differ in length
_JOINS = {"+": "plus", "-": "minus", "*": "times", "aq": "damped by"}
_BINDING = {"+": 1, "-": 1, "*": 2, "aq": 2}


def joined(items: Sequence[str]) -> str:
    """a, b and c"""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def _rounded(value: float, step: float) -> str:
    """With digits enough to tell the value from its neighbours, `step` away."""
    text = f"{value:.{max(0, math.ceil(-math.log10(step) - 1e-9))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _phrase(call: Call, series: Sequence[str]) -> str:
    function: Function = lookup("primitive", call.name)
    values: dict[str, Any] = {}
    for (name, kind), value in zip(
        function.parameters.items(), parameter_values(call, function), strict=True
    ):
        if isinstance(value, tuple):
            named = f"{name} {{{name}}}" in function.phrase
            values[name] = f"of {len(value)} points" if named else f"a {len(value)}-point pattern"
        elif isinstance(kind, Hertz) and "Hz" not in function.phrase and f"{{{name}}}" in function.phrase:
            values[name] = f"{value:g} Hz"
        else:
            values[name] = value if value % 1 else int(value)
    return function.phrase.format(*series, **values)


def _series_of(call: Call) -> tuple[Node, ...]:
    return call.arguments[: lookup("primitive", call.name).channels]


def _bare(call: Call) -> str:
    """A call's phrase without its series."""
    phrase = _phrase(call, ["\0"] * len(_series_of(call)))
    return re.sub(r" (of|in|between) \0( and \0)*$", "", phrase).replace("\0", "it")


def _has_pattern(call: Call) -> bool:
    return any(isinstance(kind, Pattern) for kind in lookup("primitive", call.name).parameters.values())


def _arithmetic(node: Node, say: Callable[[Call], str], pause: str) -> str:
    if not isinstance(node, Binary):
        return say(node) if isinstance(node, Call) else to_text(node)

    def side(operand: Node, least: int) -> str:
        if isinstance(operand, Binary) and _BINDING[operand.operator] < least:
            return f"({_arithmetic(operand, say, '')})"
        return _arithmetic(operand, say, pause)

    binding = _BINDING[node.operator]
    comma = (
        pause
        if binding == 1 or (not isinstance(node.left, Number) and not isinstance(node.right, Number))
        else ""
    )
    return f"{side(node.left, binding)}{comma} {_JOINS[node.operator]} {side(node.right, binding + 1)}"


class Wording:
    """Words for series, in the units of cases with this length (None if it varies) and sampling rate."""

    def __init__(self, length: int | None, rate: float | None) -> None:
        self.length, self.rate = length, rate

    def span(self, points: int) -> str:
        """A stretch of time."""
        return f"{points / self.rate:.4g} s" if self.rate else f"{points} point{'s' * (points != 1)}"

    def window(self, window: Slice | Part, least: int = 0) -> str:
        """Where a window lies."""
        extent, rate = extent_of(window, self.length or _ANY_LENGTH, self.rate, least), self.rate
        in_parts = self.length is None and any(isinstance(node, Part) for node in walk(window))
        if extent.axis == FREQUENCY and (in_parts or (self.length and rate)):
            unit, step = (rate or 1.0), max(extent.step, 1e-3 * in_parts)
            low, high = (_rounded(edge * unit, step * unit / 3) for edge in (extent.start, extent.last))
            if not rate:
                return f"between {low} and {high} cycles per point"
            return f"at {low} Hz" if low == high else f"between {low} Hz and {high} Hz"
        if in_parts:
            whole = extent_of(extent.base, _ANY_LENGTH, rate).count
            low, high = (_rounded(100 * edge / whole, 0.1) for edge in (extent.start, extent.stop))
            return f"between {low}% and {high}% of its length"
        endless = self.length is None and extent.count > _ANY_LENGTH / 10
        if extent.axis == TIME and rate:
            low, high = (_rounded(edge / rate, 1 / rate) for edge in (extent.start, extent.stop))
            return f"from {low} s on" if endless else f"between {low} s and {high} s"
        step = extent.step if extent.axis == FREQUENCY else 1
        first, last = round(extent.start / step), round(extent.stop / step) - 1
        if extent.axis == FREQUENCY:
            return f"at {first}{' or more' if endless else f' to {last}' * (last > first)} cycles"
        if endless:
            return f"from point {first} on"
        return f"in points {first} to {last}" if last > first else f"at point {first}"

    def series(self, node: Node, least: int = 0) -> str:
        """A channel, with the views and windows taken of it."""
        if isinstance(node, Call):
            return self.call(node)
        if isinstance(node, Slice | Part):
            whole = node.series
            while isinstance(whole, Slice | Part):
                whole = whole.series
            return f"{self.series(whole)} {self.window(node, least)}"
        assert isinstance(node, Name)
        return node.name

    def inputs(self, call: Call) -> list[str]:
        """Each series of a call. A window that they share is named once, after the last."""
        least, series = lookup("primitive", call.name).min_length, _series_of(call)
        words = [self.series(node, least) for node in series]
        windows = [self.window(node, least) for node in series if isinstance(node, Slice | Part)]
        if len(windows) == len(series) and len(set(windows)) == 1:
            return [*(text.removesuffix(f" {windows[0]}") for text in words[:-1]), words[-1]]
        return words

    def call(self, call: Call) -> str:
        """A call of a primitive or a view."""
        return _phrase(call, self.inputs(call))


def _primitive_calls(formula: Formula) -> list[Call]:
    return [call for call, function in calls_in(formula.tree) if function.kind == "primitive"]


def _most_common(texts: Sequence[str], noun: str) -> str:
    ranked = [text for text, _ in Counter(texts).most_common()]
    rest = len(ranked) - MOST_NAMED
    return joined([*ranked[:MOST_NAMED], f"{rest} other {noun}"] if rest > 1 else ranked)


def wording_of(features: Features) -> Wording:
    """The units of a model's formulas. Those that slide see one window at a time."""
    return Wording(features.sliding[0] if features.sliding else features.length, features.rate)


def windows_of(formula: Formula, features: Features) -> list[str]:
    """Each distinct series that a formula's primitives look at."""
    wording = wording_of(features)
    return list(dict.fromkeys(joined(wording.inputs(call)) for call in _primitive_calls(formula)))


def describe(formula: Formula, features: Features) -> str:
    """Such as "spread of the slope of acc_x between 0.42 s and 0.52 s"."""
    wording, calls = wording_of(features), _primitive_calls(formula)
    looked_at = [joined(wording.inputs(call)) for call in calls]
    if len(calls) > MOST_CALLS:
        measures = _most_common([_bare(call) for call in calls], "measures")
        sentence = f"a combination of {measures} ({len(calls)} calls) of {_most_common(looked_at, 'windows')}"
    elif len(calls) > 1 and len(set(looked_at)) == 1 and not any(map(_has_pattern, calls)):
        sentence = f"{_arithmetic(formula.tree, _bare, '')}, each of {looked_at[0]}"
    else:
        sentence = _arithmetic(formula.tree, wording.call, ",")
    if features.sliding:
        length, stride = map(wording.span, features.sliding)
        sentence += f", in a window of {length} that moves on by {stride}"
    return sentence
