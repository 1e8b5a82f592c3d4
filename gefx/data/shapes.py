"""From whatever holds a user's numbers to float arrays with a channel axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gefx.data.dataset import Series
from gefx.errors import DataError

_SHAPES = "(cases, time), (cases, channels, time) or a list of per-case arrays"
_NEVER_SIGNAL = ("id", "label", "class", "target", "group", "time", "timestamp", "unnamed: 0")


class NotNumbersError(DataError, TypeError):
    """Input of the wrong type, for which scikit-learn expects a TypeError."""


def looks_transposed(shape: Sequence[int]) -> bool:
    """Whether an array of this shape is far more likely (cases, time, channels) than the reverse."""
    if len(shape) != 3:
        return False
    _, middle, last = shape
    return (last == 1 and middle > 1) or (last <= 64 and middle > max(2 * last, 11))


def check_axes(shape: Sequence[int], channels: Sequence[str] | None) -> None:
    """Refuse an array that looks transposed, unless a name for each channel shows that it is not."""
    if looks_transposed(shape) and len(channels or ()) != shape[1]:
        raise DataError(
            f"The data has shape {tuple(shape)}, which looks like (cases, time, channels). gefx takes "
            "(cases, channels, time): pass X.transpose(0, 2, 1), or for a file --channels-last. If there "
            f"really are {shape[1]} channels, name them: gefx.Dataset(X, channels=...), or --channels."
        )


def as_series(X: Any) -> Series:
    """(cases, channels, time), or a list of (channels, time) where the cases differ in length."""
    if hasattr(X, "toarray"):
        raise NotNumbersError("Sparse data is not supported: pass X.toarray().")
    if hasattr(X, "columns") and hasattr(X, "iloc"):
        X = _frame_values(X)
    elif not isinstance(X, list | tuple):
        X = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    if isinstance(X, list | tuple) or (X.dtype == object and X.ndim == 1):
        cases = [_floats(case) for case in X]
        if len({case.shape for case in cases}) > 1:
            return _unequal(cases)
        X = np.array(cases)
    values = _floats(X)
    if values.ndim and not len(values):
        raise DataError(f"There are no cases: 0 sample(s) (shape={values.shape}).")
    if values.ndim not in (2, 3):
        raise DataError(
            f"Expected {_SHAPES}; got shape {values.shape}. Reshape your data: one series is X[None, :]."
        )
    if not values.size:
        raise DataError(
            f"The cases are empty: 0 feature(s) (shape={values.shape}) while a minimum of 1 is required."
        )
    return values[:, None] if values.ndim == 2 else values


def _unequal(cases: list[np.ndarray]) -> list[np.ndarray]:
    for row, case in enumerate(cases):
        if case.ndim not in (1, 2) or not case.size:
            raise DataError(f"Case {row} has shape {case.shape}; a case is (time,) or (channels, time).")
    cases = [np.atleast_2d(case) for case in cases]
    for row, case in enumerate(cases):
        if len(case) != len(cases[0]):
            same_width = len({case.shape[1] for case in cases}) == 1
            hint = " They look like (time, channels): pass [case.T for case in X]." if same_width else ""
            raise DataError(f"Case 0 has {len(cases[0])} channel(s) and case {row} has {len(case)}.{hint}")
    return cases


def _frame_values(frame: Any) -> np.ndarray:
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if isinstance(name, str) and name.strip().lower() in _NEVER_SIGNAL:
            raise DataError(f'Column "{name}" is no point of a series. Drop it from X, or make it the index.')
        if dtype.kind == "c":
            return frame.to_numpy()
        if dtype.kind not in "biuf" and dtype != np.dtype(object):
            raise NotNumbersError(f'Column "{name}" holds {dtype}, not numbers. Drop it from X.')
    if any(dtype == np.dtype(object) for dtype in frame.dtypes):
        return frame.to_numpy(dtype=object, na_value=np.nan)
    single = all(dtype == np.float32 for dtype in frame.dtypes)
    return frame.to_numpy(dtype=np.float32 if single else np.float64, na_value=np.nan)


def _floats(values: Any) -> np.ndarray:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, _floats(values.data))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise DataError("The channels of a case must be equally long: pad the shorter with NaN.") from error
    if array.dtype in (np.float64, np.float32):
        return array
    if array.dtype.kind == "c":
        raise DataError("Complex data not supported: pass its size, or its parts as two channels.")
    if array.dtype.kind not in "biufO":
        found = f'"{array.flat[0]}"' if array.size else array.dtype
        raise NotNumbersError(f"Expected numbers, as {_SHAPES}; found {found}. Files go through gefx.read.")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotNumbersError(f"Expected numbers, as {_SHAPES}: {error}.") from error
