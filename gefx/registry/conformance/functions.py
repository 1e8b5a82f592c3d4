"""The probes of a primitive or view. Each says what is wrong, or gives None."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from gefx.errors import PluginError
from gefx.registry.conformance.timing import best_seconds, in_words
from gefx.registry.functions import COMPILED, PLAIN, PROBE_RATE, Function, probe_series
from gefx.registry.parameters import Choice, Hertz

CASES = 5
TIMED_POINTS, TIMED_CASES = 500, 100
SLOW_SECONDS = 2e-3  # for one call on the timed cases; a search makes thousands of calls


class FunctionProbes:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.points = max(100, 2 * function.min_length)
        self.usual = function.example_values()

    def by_name(self) -> dict[str, Callable[[], str | None]]:
        return {
            "shape": self.shape,
            "finite": lambda: self._finite(self._series(self.points), "on ordinary input"),
            "deterministic": self.deterministic,
            "cases apart": self.cases_apart,
            "short windows": self.short_windows,
            "constant windows": self.constant_windows,
            "input unchanged": self.input_unchanged,
        }

    def _series(self, points: int, cases: int = CASES) -> list[np.ndarray]:
        return [probe_series(points, cases, channel) for channel in range(self.function.channels)]

    def _call(self, series: list[np.ndarray], values: Any = None) -> np.ndarray:
        arguments = self.function.arguments(self.usual if values is None else values, PROBE_RATE)
        return self.function([one.copy() for one in series], arguments)

    def _corners(self) -> Iterator[tuple[Any, ...]]:
        """Each parameter at its lowest, a usual and its highest value, in every combination."""
        options = []
        for kind, usual in zip(self.function.parameters.values(), self.usual, strict=True):
            if isinstance(kind, Choice | Hertz):
                values = kind.values if isinstance(kind, Choice) else kind.choices(PROBE_RATE, self.points)
                options.append(list(dict.fromkeys([usual, values[0], values[-1]])))
            else:
                options.append([usual, np.zeros_like(usual)])
        return product(*options)

    def _where(self, where: str, values: tuple[Any, ...]) -> str:
        given = zip(self.function.parameters, values, strict=True)
        settings = ", ".join(f"{name}={value:g}" for name, value in given if not np.ndim(value))
        return f"{where}, with {settings}" if settings else where

    def _finite(self, series: list[np.ndarray], where: str) -> str | None:
        for values in self._corners():
            try:
                if not np.isfinite(self._call(series, values)).all():
                    return f"It gives NaN or infinity {self._where(where, values)}."
            except PluginError as error:
                return f"{str(error).rstrip('.')} ({self._where(where, values)})."
        return None

    def shape(self) -> None:
        """A call checks its own result."""
        for points, cases in (self.points, CASES), (self.points + 1, 1):
            self._call(self._series(points, cases))
        if self.function.form == COMPILED and self.function.kind == "primitive":
            _ = self.function.address  # how a search calls it

    def deterministic(self) -> str | None:
        first = self._call(self._series(self.points)).copy()
        self._call(self._series(self.points + 7))
        if not np.array_equal(first, self._call(self._series(self.points)), equal_nan=True):
            return "The same input gave two results. Keep no state, and draw no random numbers."
        return None

    def cases_apart(self) -> str | None:
        series = self._series(self.points)
        together = self._call(series)
        alone = np.concatenate([self._call([one[:, [case]] for one in series]) for case in range(CASES)], -1)
        slack = 1e-9 * np.abs(np.nan_to_num(together, posinf=0, neginf=0)).max()
        if not np.allclose(together, alone, rtol=1e-6, atol=slack, equal_nan=True):
            return "A case's result depends on the other cases. Reduce along axis 0, which is time."
        return None

    def short_windows(self) -> str | None:
        for points in range(self.function.min_length, self.function.min_length + 4):
            where = f"on a window of {points} point(s)"
            if problem := self._out_of_bounds(points, where) or self._finite(self._series(points), where):
                return f"{problem} Handle that, or raise min_length."
        return None

    def _out_of_bounds(self, points: int, where: str) -> str | None:
        """Compiled code reads past an array's end without complaint; the same code in Python does not."""
        for values in self._corners() if self.function.form == COMPILED else ():
            with suppress(ArithmeticError, TypeError, ValueError):  # these raise in Python alone
                try:
                    self.function.definition(
                        *self._series(points), *self.function.arguments(values, PROBE_RATE)
                    )
                except IndexError:
                    return f"It indexes past the end of an array {self._where(where, values)}."
        return None

    def constant_windows(self) -> str | None:
        for level in 0.0, 3.0:
            series = [np.full((self.points, CASES), level)] * self.function.channels
            if problem := self._finite(series, f"where every value is {level:g}"):
                return f"{problem} A stuck sensor would stop the model: return 0 there."
        return None

    def input_unchanged(self) -> str | None:
        series = self._series(self.points)
        before = [one[:, 0] for one in series] if self.function.form == PLAIN else series
        given = [one.copy() for one in before]
        self.function.definition(*given, *self.function.arguments(self.usual, PROBE_RATE))
        return None if np.array_equal(given, before) else "It writes into its input. Work on x.copy()."

    def speed(self) -> str:
        points = max(TIMED_POINTS, self.function.min_length)
        series = list(np.random.default_rng(0).normal(size=(self.function.channels, points, TIMED_CASES)))
        arguments = self.function.arguments(self.usual, PROBE_RATE)
        seconds = best_seconds(lambda: self.function(series, arguments))
        remark = "; slow for a search" if seconds > SLOW_SECONDS else ""
        return f"{in_words(seconds)} for {TIMED_CASES} cases of {points} points{remark}"
