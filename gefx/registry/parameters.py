"""The kinds of parameter that the search can evolve."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Real

import numpy as np

from gefx.errors import PluginError

MAX_PARAMETERS = 4
MAX_PATTERN = 16
MAX_CHOICES = 100_000


@dataclass(frozen=True)
class Choice:
    """One of some numbers, in rising order. A formula may use any number between the first and the last."""

    values: tuple[int | float, ...]

    @property
    def whole(self) -> bool:
        return all(isinstance(value, int) for value in self.values)


@dataclass(frozen=True)
class Hertz:
    """A frequency, drawn on a log scale. Unset bounds are one cycle a case, and half the rate."""

    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if not all(isinstance(bound, Real) and 0 < bound < np.inf for bound in bounds) or bounds != sorted(
            bounds
        ):
            raise PluginError(f"The bounds of a frequency are positive numbers, the lower first; got {self}.")

    def choices(self, rate: float, length: int) -> tuple[float, ...]:
        """The frequencies that a search may use, to three digits."""
        high = min(self.high or rate / 2, rate / 2)
        low = min(self.low or rate / length, high)
        return tuple(sorted({float(f"{value:.3g}") for value in np.geomspace(low, high, 256)}))


@dataclass(frozen=True)
class Pattern:
    """A few rounded points from one training case, taken from the window that the primitive is given.

    `step` names the whole-number parameter that gives their spacing; without it they span the window.
    `form` is "raw", "centred" (mean 0) or "shape" (mean 0 and standard deviation 1).
    """

    points: int = 9
    step: str | None = None
    form: str = "raw"

    FORMS = ("raw", "centred", "shape")

    def __post_init__(self) -> None:
        if (
            not (isinstance(self.points, int) and 2 <= self.points <= MAX_PATTERN)
            or self.form not in self.FORMS
        ):
            raise PluginError(
                f"A pattern has 2 to {MAX_PATTERN} points and a form in {self.FORMS}; got {self}."
            )


Parameter = Choice | Hertz | Pattern


def as_parameter(name: str, declared: object) -> Parameter:
    """A declaration as an author writes it: numbers in a list or range, Hertz() or Pattern()."""
    if isinstance(declared, Choice | Hertz | Pattern):
        return declared
    values = list(islice(declared, MAX_CHOICES + 1)) if isinstance(declared, Iterable) else []
    if not 0 < len(values) <= MAX_CHOICES or not all(
        isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 2**53
        for value in values
    ):
        raise PluginError(
            f'Parameter "{name}" needs a list or range of up to {MAX_CHOICES:,} numbers, gefx.Hertz() or '
            f"gefx.Pattern(); got {reprlib.repr(declared)}."
        )
    return Choice(tuple(np.unique(values).tolist()))
