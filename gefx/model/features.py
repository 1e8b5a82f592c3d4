"""Formulas, the data that they expect, and their standardisation."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gefx.compute import Formula, Program
from gefx.compute.windows import window_count
from gefx.data import Cases, Dataset, as_cases, match_names
from gefx.data.names import listing
from gefx.errors import DataError

FARTHEST = 1e100  # standardised values are held within this, so that their squares stay finite
RATE_TOLERANCE = 0.02


@dataclass(eq=False)
class Features:
    """`length` is None where cases may differ in length. `named` says if the channels had names of their own.

    With `sliding` = (length, stride), each formula is applied in each window and gives a sequence.
    """

    formulas: list[Formula]
    channels: tuple[str, ...]
    named: bool
    length: int | None
    rate: float | None
    centre: np.ndarray
    scale: np.ndarray
    sliding: tuple[int, int] | None = None

    @cached_property
    def program(self) -> Program:
        return Program([formula.tree for formula in self.formulas], self.channels, self.rate)

    @property
    def names(self) -> list[str]:
        """A short name for each column of `flatten`."""
        names = [f"f{number + 1}" for number in range(len(self.formulas))]
        if self.sliding is None:
            return names
        return [
            f"{name}_w{window + 1}"
            for window in range(window_count(self.length or 0, *self.sliding))
            for name in names
        ]

    def first(self, count: int) -> "Features":
        """Only the first features."""
        return replace(
            self, formulas=self.formulas[:count], centre=self.centre[:count], scale=self.scale[:count]
        )

    def cases(self, X: Any) -> Cases:
        """The data, checked against what the formulas were made for, with its channels in their order."""
        cases = as_cases(X, length=self.length, unequal=self.length is None)
        if (
            isinstance(X, Dataset)
            and X.rate
            and self.rate
            and not math.isclose(X.rate, self.rate, rel_tol=RATE_TOLERANCE)
        ):
            raise DataError(f"This model needs data sampled at {self.rate:g} Hz; this is at {X.rate:g} Hz.")
        if cases.channels != self.channels:
            cases = self._in_order(cases)
        if self.length is not None and (cases.ragged or cases.series[0].shape[1] != self.length):
            for row in np.flatnonzero(cases.lengths != self.length)[:1]:
                raise DataError(
                    f"This model needs series of {self.length} points; "
                    f"{cases.name(row)} has {cases.lengths[row]}."
                )
        return cases

    def _in_order(self, cases: Cases) -> Cases:
        places = match_names(self.channels, cases.channels)
        by_name = self.named and cases.named and len(self.channels) + len(cases.channels) > 2
        if by_name or None not in places:
            if missing := [name for name, place in zip(self.channels, places, strict=True) if place is None]:
                raise DataError(
                    f"This model needs the channel(s) {listing(missing)}; "
                    f"the data has {listing(cases.channels)}."
                )
            order: Any = places
            series = (
                [case[order] for case in cases.series] if cases.ragged else np.asarray(cases.series)[:, order]
            )
            return replace(cases, series=series, channels=self.channels)
        if len(cases.channels) != len(self.channels):
            raise DataError(
                f"This model needs {len(self.channels)} channel(s), {listing(self.channels)}; the data has "
                f"{len(cases.channels)}. An array is (cases, time) or (cases, channels, time)."
            )
        if self.named and cases.named:
            raise DataError(
                f'This model needs the channel "{self.channels[0]}"; the data has "{cases.channels[0]}".'
            )
        return replace(cases, channels=self.channels)

    def raw(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """The formulas' own values: (cases, features), or (cases, features, windows) if they slide."""
        cases = self.cases(X)
        values = (
            self.program.sliding(cases, *self.sliding, n_jobs)
            if self.sliding
            else self.program(cases, n_jobs)
        )
        if not np.isfinite(values).all():
            row, feature = np.argwhere(~np.isfinite(values))[0, :2]
            raise DataError(
                f"{self.formulas[feature]} is not finite for {cases.name(row)}. Are its values far too large?"
            )
        return values

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Raw values, in standard deviations from the training mean."""
        centre, scale = (
            (self.centre[:, None], self.scale[:, None]) if self.sliding else (self.centre, self.scale)
        )
        scaled = np.subtract(values, centre, order="C")
        with np.errstate(over="ignore"):
            scaled /= scale
        return np.maximum(np.minimum(scaled, FARTHEST, out=scaled), -FARTHEST, out=scaled)

    def __call__(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        return self.standardise(self.raw(X, n_jobs))


def flatten(values: np.ndarray) -> np.ndarray:
    """Sequences as one row for each case, window after window. Plain features stay as they are."""
    return values if values.ndim == 2 else values.transpose(0, 2, 1).reshape(len(values), -1)
