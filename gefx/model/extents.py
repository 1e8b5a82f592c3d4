"""Where a series inside a formula lies: in time, in frequency, or along a view's own points."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gefx.compute.windows import MIN_WINDOW, part_bounds
from gefx.errors import PluginError
from gefx.registry import Function, lookup
from gefx.registry.checking import parameter_values
from gefx.registry.functions import probe_series
from gefx.syntax import Call, Name, Node, Part, Slice

TIME, FREQUENCY, OTHER = "time", "frequency", "other"


@dataclass(frozen=True)
class Extent:
    """`count` points from `start`, `step` apart: in points of the case, cycles per point, or its own points.

    `base` is the whole series that has this axis: a channel, or the last view that left time behind.
    """

    axis: str
    base: Node
    start: float
    step: float
    count: int

    @property
    def stop(self) -> float:
        return self.start + self.step * self.count

    @property
    def last(self) -> float:
        return self.stop - self.step


@lru_cache(maxsize=256)
def _axis(view: Function, arguments: tuple[float, ...]) -> str:
    """Views do not declare their axis, so it is found by trial, and a user's view is understood too."""
    points = 256 + 4 * view.min_length
    spikes = 0.01 * probe_series(points, 1).repeat(3, axis=1)
    spikes[[points // 4, points // 2], [1, 2]] += 1
    low, high, carrier = np.sin(2 * np.pi * np.outer([20, 33, 80], np.arange(points)) / points)
    # Two tones, and the same two as the envelope of a third.
    waves = np.column_stack([low, high, (1 + low) * carrier, (1 + high) * carrier])
    try:
        with np.errstate(all="ignore"):
            spiked, tones = (view([x] * view.channels, arguments, view.built_in) for x in (spikes, waves))
    except PluginError:
        return OTHER
    if len(tones) - points // 2 in (0, 1) and [20, 33] in tones.argmax(axis=0).reshape(2, 2).tolist():
        return FREQUENCY
    change = np.nan_to_num(np.abs(spiked[:, 1:] - spiked[:, :1]))
    early, late = (change >= 0.5 * change.max(axis=0)).argmax(axis=0)
    times, _, divisor = view.length_rule
    return TIME if times and abs((late - early) * divisor / times - points / 4) <= points / 16 else OTHER


def bounds(window: Slice | Part, points: int, least: int = MIN_WINDOW) -> tuple[int, int]:
    """The first and the past-last point of a window on a series of so many points."""
    if isinstance(window, Part):
        return part_bounds(points, window.start, window.stop, max(least, MIN_WINDOW))
    return window.start or 0, points if window.stop is None else window.stop


def extent_of(series: Node, points: int, rate: float | None, least: int = MIN_WINDOW) -> Extent:
    """For a case of so many points. `least` is the fewest points that the series' consumer can take."""
    if isinstance(series, Name):
        return Extent(TIME, series, 0, 1, points)
    if isinstance(series, Slice | Part):
        whole = extent_of(series.series, points, rate)
        first, past = bounds(series, whole.count, least)
        return replace(whole, start=whole.start + first * whole.step, count=past - first)
    assert isinstance(series, Call)
    view: Function = lookup("view", series.name)
    given = extent_of(series.arguments[0], points, rate, view.min_length)
    axis, count = (
        _axis(view, view.arguments(parameter_values(series, view), rate)),
        view.view_length(given.count),
    )
    if axis == TIME:
        times, _, divisor = view.length_rule
        return replace(given, step=given.step * divisor / times, count=count)
    if axis == FREQUENCY and given.axis == TIME:
        return Extent(FREQUENCY, series, 0, 1 / (given.count * given.step), count)
    return Extent(OTHER, series, 0, 1, count)
