"""Cutting long recordings into cases."""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gefx.data.dataset import Dataset, take_rows
from gefx.data.gaps import MOST_GAPS
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import SECONDS
from gefx.errors import DataError, SettingsError

MOST_VALUES = 1_000_000_000  # in all windows together: 8 GB


def as_points(value: int | str, name: str, rate: float | None, fewest: int) -> int:
    """A length in points, from a number of points or a time such as "2.5s"."""
    match = re.fullmatch(r"(\d{1,12})|(\d{0,12}\.?\d{1,12}) ?(ms|s|min|h|d)", str(value).strip())
    if match and match[3] and rate is None:
        raise SettingsError(f'A {name} of "{value}" needs the sampling rate: give --rate.')
    points = 0 if not match else int(match[1] or round(float(match[2]) * SECONDS[match[3]] * (rate or 0)))
    if points < fewest:
        raise SettingsError(f'{name} must be {fewest} or more points, or a time such as "2s"; got {value!r}.')
    return points


def cut_windows(found: Recordings, window: int, stride: int, training: bool) -> Dataset:
    """Windows that are mostly gaps are left out; so are, in `training`, those in which the label changes."""
    names = np.arange(len(found.series)) if found.ids is None else found.ids
    lengths = np.array([case.shape[1] for case in found.series])
    if lengths.min() < window:
        raise DataError(
            f'Recording "{names[lengths.argmin()]}" has {lengths.min()} points; a window has {window}.'
        )
    planned = int(((lengths - window) // stride + 1).sum())
    if planned * window * len(found.series[0]) > MOST_VALUES:
        raise DataError(
            f"{planned} windows of {window} points are more than gefx holds at once. Raise --stride."
        )

    kept, gappy = [], 0
    for row, case in enumerate(found.series):
        firsts = np.arange(0, case.shape[1] - window + 1, stride)
        whole = (_count_within(np.isnan(case), firsts, window) <= MOST_GAPS * window).all(axis=0)
        gappy += int((~whole).sum())
        if training and found.point_labels:
            labels = found.point_labels[row]
            whole &= _count_within(labels[1:] != labels[:-1], firsts, window - 1) == 0
        kept.append(firsts[whole])
    owners, firsts = np.repeat(np.arange(len(kept)), [len(each) for each in kept]), np.concatenate(kept)
    if not len(firsts):
        raise DataError(f"Every window of {window} points is mostly gaps, or has more than one label.")
    left_out = {"mostly gaps": gappy, "the label changes": planned - gappy - len(firsts)}
    found.notes += [f"{count} window(s) left out: {why}" for why, count in left_out.items() if count]

    cuts = [
        sliding_window_view(case, window, axis=1).swapaxes(0, 1)[at]
        for case, at in zip(found.series, kept, strict=True)
    ]
    return Dataset(
        X=cuts[0] if len(cuts) == 1 else np.concatenate(cuts),
        y=_at(found.point_labels, kept, window // 2)
        if found.point_labels
        else take_rows(found.labels, owners),
        ids=names.astype(str)[owners] + "@" + firsts.astype(str),
        groups=(names if found.groups is None else found.groups)[owners],
        starts=_at(found.times, kept, 0) if found.times else firsts / found.rate if found.rate else firsts,
        spans=np.column_stack([firsts, firsts + window]),
        recordings=names[owners],
    )


def _count_within(flags: np.ndarray, firsts: np.ndarray, width: int) -> np.ndarray:
    totals = np.insert(np.cumsum(flags, axis=-1), 0, 0, axis=-1)
    return totals[..., firsts + width] - totals[..., firsts]


def _at(per_point: list[np.ndarray], kept: list[np.ndarray], offset: int) -> np.ndarray:
    return np.concatenate([values[firsts + offset] for values, firsts in zip(per_point, kept, strict=True)])
