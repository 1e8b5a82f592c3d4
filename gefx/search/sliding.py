"""The size of a sliding window, and the fixed statistics that can be taken in it."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from gefx.compute import Formula
from gefx.compute.windows import MIN_WINDOW
from gefx.data import Cases
from gefx.errors import DataError, SettingsError, suggest
from gefx.registry import find, lookup
from gefx.syntax import Call, Name, Node
from gefx.syntax.tree import map_children

EVOLVED = "evolved"
_BASIC = ("max", "mean", "span", "variance", "peaks", "troughs", "kurtosis")
_MOMENTS = ("raw_moment(x, 2)", "raw_moment(x, 3)", "moment(x, 3)", "moment(x, 4)")
STATISTICS = {
    "basic": _BASIC,
    "extended": (*_BASIC, *_MOMENTS, "trend", "abs_max", "max_change", "mean_change"),
}
LENGTHS_IN_A_CASE = 25
USUAL_LEAST_LENGTH = 8  # moments and counts of peaks say little on fewer points


def window_size(cases: Cases, length: Any = None, stride: Any = None) -> tuple[int, int]:
    """The checked (length, stride). Unless given, a window is a 25th of a case, and moves half its length."""
    points = int(cases.lengths[0])
    for row in (cases.lengths != points).nonzero()[0][:1]:
        raise DataError(
            f"Sliding windows need cases of one length, but {cases.name(0)} has {points} points and "
            f"{cases.name(row)} has {cases.lengths[row]}. Cut them to one length, or use the default preset."
        )
    for name, value, least in ("length", length, MIN_WINDOW), ("stride", stride, 1):
        if value is not None and (not isinstance(value, Integral) or int(value) < least):
            raise SettingsError(f"A window's {name} must be a whole number from {least}; got {value!r}.")
    if length is None:
        length = max(MIN_WINDOW, min(points, USUAL_LEAST_LENGTH), points // LENGTHS_IN_A_CASE)
    if length > points:
        raise DataError(
            f"A window of {length} points does not fit in cases of {points} (n_features={points})."
        )
    return int(length), int(stride or length // 2)


def _on_channel(node: Node, channel: str) -> Node:
    return Name(channel) if node == Name("x") else map_children(node, lambda part: _on_channel(part, channel))


def statistic_trees(statistics: Any, channels: Sequence[str]) -> list[Node]:
    """The distinct formulas for a set's name, a primitive's name, a formula, or a list of those.

    Sets and primitives apply to every channel. So does a formula in `x`, unless a channel has that name.
    """
    items = list(statistics) if isinstance(statistics, list | tuple) else [statistics]
    if not items or not all(isinstance(item, str | Formula) for item in items):
        raise SettingsError(
            f'statistics must be "basic", "extended", or a list of primitives\' names and formulas; '
            f"got {statistics!r}."
        )
    trees: list[Node] = []
    for item in map(str, items):
        if item == EVOLVED:
            raise SettingsError(
                f'"{EVOLVED}" goes alone, in a search with preset="windows"; add fixed formulas with keep.'
            )
        if item not in STATISTICS and item.isidentifier() and find("primitive", item) is None:
            if hint := suggest(item, [*STATISTICS, EVOLVED]):
                raise SettingsError(f'No statistics "{item}".{hint}')
            lookup("primitive", item)
        each_channel = item.isidentifier() or "x" not in channels
        for text in STATISTICS.get(item, [item]):
            tree = Formula(Call(text, (Name("x"),)) if text.isidentifier() else text).tree
            trees += [_on_channel(tree, channel) for channel in channels] if each_channel else [tree]
    return list(dict.fromkeys(trees))
