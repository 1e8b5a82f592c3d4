"""Primitives and views: the functions that a formula can call."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gefx.errors import PluginError
from gefx.jit import Kernel, interpreted
from gefx.registry.contracts import Plugin
from gefx.registry.parameters import Choice, Hertz, Parameter, Pattern

PLAIN, BATCH, COMPILED = "plain", "batch", "compiled"
PROBE_RATE = 100.0


def probe_series(points: int, cases: int, channel: int = 0) -> np.ndarray:
    """Fixed, irregular series (points, cases), the same in every release: model files depend on them."""
    time, case = np.arange(points)[:, None], np.arange(cases) + 1.0
    wave = np.sin(0.37 * case * time + channel) + 0.5 * np.cos(0.113 * time * time + case + 2 * channel)
    return np.ascontiguousarray(wave * case**2 + 0.01 * time + (case - 1))


@dataclass(eq=False, kw_only=True)
class Function(Plugin):
    """Its arguments are `channels` series, then `parameters`, then the sampling rate if it `takes_rate`.

    `form` says what a series is: one window (plain), or (points, cases) (batch and compiled).
    `phrase` puts a call into words, with {0}, {1} for the series and {name} for the parameters.
    """

    form: str
    channels: int
    parameters: dict[str, Parameter]
    takes_rate: bool
    min_length: int
    phrase: str

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("kernel", "address")}

    @cached_property
    def kernel(self) -> Kernel:
        compiled = Kernel(self.definition)
        if not self.built_in:  # it is given the search's own data, where the other forms are given copies
            points = max(64, self.min_length)
            series = [probe_series(points, 3, channel) for channel in range(self.channels)]
            given = [one.copy() for one in series]
            with self.blamed():
                compiled(*given, *self.arguments(self.example_values(), PROBE_RATE))
            if not np.array_equal(given, series):
                raise PluginError(f'The {self.kind} "{self.name}" writes into its input. Work on x.copy().')
        return compiled

    @property
    def needs_rate(self) -> bool:
        return self.takes_rate or any(isinstance(kind, Hertz) for kind in self.parameters.values())

    def arguments(self, values: Sequence[Any], rate: float | None) -> tuple[Any, ...]:
        """The arguments after the series, each of the type that the definition is always given."""
        typed: list[Any] = []
        for kind, value in zip(self.parameters.values(), values, strict=True):
            if isinstance(kind, Pattern):
                typed.append(np.array(value, dtype=np.float64))
            else:
                typed.append(int(value) if isinstance(kind, Choice) and kind.whole else float(value))
        return (*typed, float(rate or 1.0)) if self.takes_rate else tuple(typed)

    def example_values(self, rate: float = PROBE_RATE) -> list[Any]:
        """A plausible value for each parameter."""
        values: list[Any] = []
        for position, kind in enumerate(self.parameters.values()):
            if isinstance(kind, Pattern):
                values.append(probe_series(kind.points, 1)[:, 0])
            else:
                choices = kind.values if isinstance(kind, Choice) else kind.choices(rate, 64)
                values.append(choices[len(choices) * (position + 1) // (len(self.parameters) + 1)])
        return values

    @cached_property
    def example_arguments(self) -> tuple[Any, ...]:
        """Arguments of the right types, for compiling."""
        return (np.zeros((2, 1)),) * self.channels + self.arguments(self.example_values(), None)

    @cached_property
    def address(self) -> int:
        """Where a compiled primitive's machine code starts."""
        import numba

        with self.blamed():
            return self.kernel.address(numba.float64[::1], *map(numba.typeof, self.example_arguments))

    def __call__(
        self, series: Sequence[np.ndarray], arguments: Sequence[Any], interpret: bool = False
    ) -> np.ndarray:
        """Apply it to series of (points, cases). A primitive gives (cases,) and a view (points, cases).

        `interpret` runs a compiled definition through NumPy, which spares a small job numba's start-up.
        """
        result = self._apply(series, arguments, interpret)
        if self.kind == "view" and len(result) != self.view_length(len(series[0])):
            raise PluginError(
                f'The view "{self.name}" turned {len(series[0])} points into {len(result)}, and not '
                f"{self.view_length(len(series[0]))}. Its length may depend on its input's length alone."
            )
        return result

    def _apply(self, series: Sequence[np.ndarray], arguments: Sequence[Any], interpret: bool) -> np.ndarray:
        cases = series[0].shape[1]
        try:
            if self.form == COMPILED:
                result = (interpreted(self.definition) if interpret else self.kernel)(*series, *arguments)
            elif self.form == BATCH:  # a copy keeps a careless plugin from changing the data
                result = self.definition(*(series if self.built_in else map(np.array, series)), *arguments)
            else:
                rows = zip(*(np.array(one.T, order="C") for one in series), strict=True)
                result = np.array([self.definition(*windows, *arguments) for windows in rows]).T
            if (result := np.asarray(result)).dtype.kind not in "fiub":  # NumPy would cast None or 1j quietly
                raise TypeError(f"it must give real numbers, and gave {reprlib.repr(result.tolist())}")
            result = np.ascontiguousarray(result, dtype=np.float64)
        except PluginError:
            raise
        except Exception as error:
            raise self.failure(error) from error
        if result.shape[-1] != cases or result.ndim != (2 if self.kind == "view" else 1):
            wanted = "a series" if self.kind == "view" else "one number"
            raise PluginError(
                f'The {self.kind} "{self.name}" must give {wanted} for each case; '
                f"for {cases} cases it gave shape {result.shape}."
            )
        return result

    def probe(self, points: int, values: Sequence[Any], rate: float | None) -> np.ndarray:
        """Its results on three fixed cases."""
        series = [probe_series(points, 3, channel) for channel in range(self.channels)]
        with np.errstate(all="ignore"):
            return self._apply(series, self.arguments(values, rate), interpret=self.built_in)

    def view_length(self, points: int) -> int:
        """How many points a view makes of so many."""
        m, a, d = self.length_rule
        return (m * points + a) // d

    @cached_property
    def length_rule(self) -> tuple[int, int, int]:
        """(m, a, d) such that a view turns n points into (m * n + a) // d, whatever its parameters."""
        base = 12 * max(2, self.min_length)
        sizes = [base, base + 1, base + 2, base + 3, 2 * base]
        lengths = [len(self.probe(size, self.example_values(), PROBE_RATE)) for size in sizes]
        for m, d in ((1, 1), (1, 2), (0, 1), (1, 3), (1, 4)):
            for a in range(lengths[0] * d - m * base, (lengths[0] + 1) * d - m * base):
                if all((m * size + a) // d == length for size, length in zip(sizes, lengths, strict=True)):
                    return m, a, d
        raise PluginError(
            f'The view "{self.name}" turns {sizes} points into {lengths}. Its length must be fixed, or the '
            "input's length (or a half, third or quarter of it) plus or minus a fixed number."
        )
