"""The typical series of a group of cases, small enough to draw."""

from dataclasses import dataclass

import numpy as np

from gefx.compute.blocks import split_by_length, time_major
from gefx.model.extents import bounds
from gefx.registry import Function, lookup
from gefx.registry.checking import parameter_values
from gefx.reporting.subject import Group, Subject, per_formula
from gefx.syntax import Call, Name, Node, Part, Slice

MOST_CASES = 60


@dataclass(frozen=True)
class Typical:
    """The median at each point and the quartiles; or, where cases are out of step, one real case alone."""

    line: np.ndarray
    quartiles: np.ndarray | None


def _evaluated(subject: Subject, node: Node, channels: dict[str, np.ndarray], least: int = 0) -> np.ndarray:
    if isinstance(node, Name):
        return channels[node.name]
    if isinstance(node, Slice | Part):
        whole = _evaluated(subject, node.series, channels)
        return whole[slice(*bounds(node, len(whole), least))]
    assert isinstance(node, Call)
    view: Function = lookup("view", node.name)
    series = [_evaluated(subject, one, channels, view.min_length) for one in node.arguments[: view.channels]]
    with np.errstate(all="ignore"):
        return view(series, view.arguments(parameter_values(node, view), subject.features.rate))


def series_of(subject: Subject, node: Node, rows: np.ndarray, count: int) -> np.ndarray:
    """A series of some cases, (count, cases). Cases of other lengths are stretched to `count` points."""
    cases, out = subject.cases.take(rows), np.empty((count, len(rows)))
    for block in split_by_length(cases, lambda _: len(rows)):
        channels = {
            name: time_major(cases, block, place) for name, place in subject.features.program.used.items()
        }
        values = _evaluated(subject, node, channels)
        if len(values) != count:
            at = np.linspace(0, len(values) - 1, count)
            values = np.column_stack([np.interp(at, np.arange(len(values)), case) for case in values.T])
        out[:, block] = values
    return out


def _in_step(values: np.ndarray, median: np.ndarray) -> bool:
    """The median of n unrelated series keeps about 1.6 / n of their variance over time."""
    return bool(median.var() >= min(0.3, 5 / values.shape[1]) * np.median(values.var(axis=0)))


def _loses_peaks(values: np.ndarray, median: np.ndarray) -> bool:
    """Whether clean series have peaks that come at different times, and so are missing from their median."""
    clean = np.median(np.abs(np.diff(values, axis=0))) < 0.2 * np.median(values.std(axis=0))
    return bool(clean and np.ptp(median) < 0.7 * np.median(np.ptp(values, axis=0)))


def typical_series(subject: Subject, node: Node, groups: list[Group], count: int) -> list[Typical]:
    """One for each group. The median of vibrations that are out of step is flat, and typical of nothing."""
    samples = [group.rows[:: len(group.rows) // MOST_CASES + 1] for group in groups]
    series = [series_of(subject, node, rows, count) for rows in samples]
    quartiles = [np.percentile(values, [50, 25, 75], axis=1) for values in series]
    medians = [each[0] for each in quartiles]
    faithful = any(map(_in_step, series, medians)) and not any(map(_loses_peaks, series, medians))
    if faithful or not isinstance(node, Name):
        return [Typical(each[0], each[1:]) for each in quartiles]
    features = [per_formula(subject.standardised[rows]) for rows in samples]
    central = [np.abs(values - np.median(values, axis=0)).sum(axis=1).argmin() for values in features]
    return [Typical(values[:, case], None) for values, case in zip(series, central, strict=True)]


def outline(values: np.ndarray, most: int) -> np.ndarray:
    """At most about `most` points that keep a line's look: the lowest and highest of each stretch."""
    if len(values) <= most:
        return np.arange(len(values))
    width = -(-2 * len(values) // most)
    stretches = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    firsts = np.arange(len(stretches)) * width
    ends = [0, len(values) - 1]
    return np.unique([*ends, *(firsts + stretches.argmin(axis=1)), *(firsts + stretches.argmax(axis=1))])
