"""NaN at the end of a case is padding; anywhere else it is a gap."""

import math

import numpy as np

from gefx.data.dataset import Series, case_name
from gefx.errors import DataError

MOST_GAPS = 0.5  # share of a channel's points beyond which there is too little to interpolate from
_LOST_POINTS, _LOST_SHARE = 2, 0.02


def all_finite(values: np.ndarray) -> bool:
    """One pass and no temporary. Huge values overflow, so False only means "look closer"."""
    if values.flags.c_contiguous:
        return math.isfinite(np.vdot(values, values))
    with np.errstate(all="ignore"):
        return math.isfinite(values.sum())


def drop_padding(series: Series, length: int | None = None, unequal: bool = False) -> Series:
    """Cut the padding from (channels, time) cases; the result is one array if they are then equally long.

    With `length`, NaN up to that length is no padding. With `unequal`, all trailing NaN is. With neither,
    cases are taken for equally long if most are, and the others lack only their last few points.
    """
    stored = np.array([case.shape[1] for case in series])
    ends = stored.copy()
    last = series[:, :, -1] if isinstance(series, np.ndarray) else np.array([case[:, -1] for case in series])
    for row in np.flatnonzero(np.isnan(last).all(axis=1)):
        present = np.flatnonzero(~np.isnan(series[row]).all(axis=0))
        ends[row] = present[-1] + 1 if len(present) else 1
    longest = int(ends.max())
    lost_few = longest - ends.min() <= max(_LOST_POINTS, _LOST_SHARE * longest)
    if length is None and not unequal and lost_few and (ends == longest).mean() >= 0.5:
        length = longest if stored.min() >= longest else None
    if length is not None:
        ends = np.maximum(ends, np.minimum(stored, length))
    if isinstance(series, np.ndarray) and ends.min() == ends.max():
        return series[:, :, : ends[0]]
    cases = [case[:, :end] for case, end in zip(series, ends, strict=True)]
    return np.stack(cases) if ends.min() == ends.max() else cases


def fill_gaps(series: Series, ids: np.ndarray | None, channels: tuple[str, ...]) -> tuple[Series, int]:
    """Interpolate each gap from its own case and channel, in a copy; also count the points filled."""
    filled, count = series, 0
    for row, case in enumerate(series):
        if all_finite(case):
            continue
        for name, values in zip(channels, case, strict=True):
            where = f'{case_name(ids, row)}, channel "{name}"' if len(channels) > 1 else case_name(ids, row)
            _check(values, where)
        missing = np.isnan(case)
        if missing.any():
            filled = series.copy() if filled is series else filled
            filled[row] = np.array([_interpolated(values) for values in case], dtype=case.dtype)
            count += int(missing.sum())
    return filled, count


def _check(values: np.ndarray, where: str) -> None:
    if (infinite := np.isinf(values)).any():
        raise DataError(
            f"Found infinity in {where}, at point {infinite.argmax()}. Correct it, or make it a gap (NaN)."
        )
    missing = int(np.isnan(values).sum())
    if missing == len(values) or missing > max(MOST_GAPS * len(values), _LOST_POINTS):
        raise DataError(
            f"Too much of {where} is gaps (NaN) to fill: {missing} of {len(values)} points. "
            "Leave the case out."
        )


def _interpolated(values: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known])
