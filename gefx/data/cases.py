"""The one validator of data in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from gefx.data.dataset import Dataset, Series, case_name, take_rows
from gefx.data.gaps import all_finite, drop_padding, fill_gaps
from gefx.data.names import safe_names
from gefx.data.shapes import as_series, check_axes
from gefx.errors import DataError


@dataclass(eq=False, slots=True)
class Cases:
    """Finite series, ready to compute on.

    series    (cases, channels, time), or a list of (channels, time) where lengths differ. float64, or
              float32 where it came so. It may be the caller's own memory: never write into it.
    channels  the identifiers that formulas use
    named     whether those came from the user
    gaps      how many points were filled in the data that these cases came from
    """

    series: Series
    channels: tuple[str, ...] = ("x",)
    named: bool = False
    ids: np.ndarray | None = None
    gaps: int = 0

    def __len__(self) -> int:
        return len(self.series)

    @property
    def ragged(self) -> bool:
        return isinstance(self.series, list)

    @property
    def lengths(self) -> np.ndarray:
        if isinstance(self.series, list):
            return np.array([case.shape[1] for case in self.series], dtype=np.int64)
        return np.full(len(self.series), self.series.shape[2])

    def take(self, rows: Any) -> "Cases":
        """The cases at `rows`. Part of ragged data stays ragged, so that every fold is treated alike."""
        return replace(self, series=take_rows(self.series, rows), ids=take_rows(self.ids, rows))

    def name(self, row: int) -> str:
        """For messages: 'case "p-17"', or 'case 17' without ids."""
        return case_name(self.ids, row)


def as_cases(
    X: Any,
    *,
    channels: Sequence[str] | None = None,
    ids: Any = None,
    length: int | None = None,
    unequal: bool = False,
) -> Cases:
    """Check data, drop its padding and fill its gaps. Clean float input is not copied.

    A model passes `length` if it was trained on equally long cases (trailing NaN up to there is a gap)
    and `unequal` if not (trailing NaN is padding), so that no case depends on the rest of its batch.
    """
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype.char in "df" and X.size:
        series: Series = X[:, None]
    elif isinstance(X, Cases):
        return X
    else:
        if isinstance(X, Dataset):
            channels = X.channels if channels is None else channels
            ids = X.ids if ids is None else ids
            if X.layout and length is None and not unequal:  # a reader has told gaps from padding already
                length = X.X.shape[-1] if isinstance(X.X, np.ndarray) else None
        elif ids is None and hasattr(X, "iloc") and type(X.index).__name__ != "RangeIndex":
            ids = X.index
        series = as_series(X.X if isinstance(X, Dataset) else X)
        from_reader = isinstance(X, Dataset) and bool(X.layout)
        if isinstance(series, np.ndarray) and not from_reader:
            check_axes(series.shape, None if channels is None else tuple(channels))
    count = series.shape[1] if isinstance(series, np.ndarray) else len(series[0])
    names = _channel_names(None if channels is None else tuple(channels), count)
    if ids is not None and len(ids := np.asarray(ids)) != len(series):
        raise DataError(f"There are {len(ids)} ids for {len(series)} cases.")
    gaps = 0
    if isinstance(series, list) or not all_finite(series):
        series, gaps = fill_gaps(drop_padding(series, length, unequal), ids, names)
    return Cases(series, names, channels is not None, ids, gaps)


@lru_cache(maxsize=32)
def _channel_names(given: tuple[str, ...] | None, count: int) -> tuple[str, ...]:
    if given is None:
        return ("x",) if count == 1 else tuple(f"x{place}" for place in range(count))
    if len(given) != count:
        raise DataError(f"There are {len(given)} channel names for {count} channel(s).")
    return safe_names(given)
