"""The kinds of parameter that the search can evolve."""

from dataclasses import dataclass

import numpy as np

from gefx.errors import PluginError

MAX_PARAMETERS = 4
MAX_PATTERN = 16


@dataclass(frozen=True)
class Choice:
    """One of some numbers, in rising order. A formula may use any number between the first and the last."""

    values: tuple[int | float, ...]

    @property
    def whole(self) -> bool:
        return all(isinstance(value, int) for value in self.values)


@dataclass(frozen=True)
class Hertz:
    """A frequency, drawn on a log scale. Unset bounds follow the data: one cycle a case, and half the rate."""

    low: float | None = None
    high: float | None = None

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
        if not 2 <= self.points <= MAX_PATTERN or self.form not in self.FORMS:
            raise PluginError(
                f"A pattern has 2 to {MAX_PATTERN} points and a form in {self.FORMS}; got {self}."
            )


Parameter = Choice | Hertz | Pattern


def as_parameter(name: str, declared: object) -> Parameter:
    """A declaration as an author writes it: numbers in a list or range, Hertz() or Pattern()."""
    if isinstance(declared, Choice | Hertz | Pattern):
        return declared
    values = np.asarray(declared)
    if values.ndim != 1 or not values.size or values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise PluginError(
            f'Parameter "{name}" needs a list or range of numbers, gefx.Hertz() or gefx.Pattern(); got {declared!r}.'
        )
    return Choice(tuple(np.unique(values).tolist()))
