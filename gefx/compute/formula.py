"""A formula as users hold it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gefx.compute.program import Program
from gefx.data import as_cases
from gefx.registry.checking import calls_in, check_formula
from gefx.syntax import Node, parse, to_text


class Formula:
    """A function from a case to a number, such as `Formula("mean(x[20:50]) * skew(x[20:50])")`.

    `channels` names the channels of arrays that it is called on, and `rate` is their sampling rate in
    Hz. A formula that comes from a model knows both.
    """

    def __init__(
        self, text: "str | Node | Formula", channels: Sequence[str] | None = None, rate: float | None = None
    ) -> None:
        source = text.tree if isinstance(text, Formula) else text
        self.tree: Node = source if isinstance(source, Node) else parse(source)
        self.channels, self.rate = channels, rate
        check_formula(self.tree)

    def __call__(
        self, X: Any, channels: Sequence[str] | None = None, rate: float | None = None
    ) -> np.ndarray:
        """One value for each case. A Dataset brings its own channel names and rate."""
        if channels is None and getattr(X, "channels", None) is None:
            channels = self.channels
        cases = as_cases(X, channels=channels)
        return Program([self.tree], cases.channels, rate or getattr(X, "rate", None) or self.rate)(cases)[
            :, 0
        ]

    @property
    def primitives(self) -> list[str]:
        """The name of each primitive call, in reading order."""
        return [call.name for call, function in calls_in(self.tree) if function.kind == "primitive"]

    @property
    def size(self) -> int:
        """How many primitive calls it makes."""
        return len(self.primitives)

    def __str__(self) -> str:
        return to_text(self.tree)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.tree == other.tree

    def __hash__(self) -> int:
        return hash(self.tree)
