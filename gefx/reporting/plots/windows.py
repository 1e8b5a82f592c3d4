"""A feature's windows, shaded over the typical series."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gefx.errors import SettingsError
from gefx.model.extents import FREQUENCY, TIME, Extent, extent_of
from gefx.registry.checking import calls_in
from gefx.reporting.choices import Look, looks_of
from gefx.reporting.plots import style
from gefx.reporting.subject import Group, Subject, feature_place, per_formula
from gefx.reporting.typical import outline, series_of, typical_series
from gefx.syntax import Name, Node, to_text, walk

MOST_COLOURED = 6
MOST_BANDS = 3
KEY_LETTERS = 110
MOST_LANES = 4
MOST_POINTS = 1_000  # over all the lines of a plot, which keeps a page small


def panels_of(subject: Subject, place: int) -> dict[Node, list[Look]]:
    """A feature's windows, by the series whose axis they lie on. A view in time shares its channel's."""
    features, tree = subject.features, subject.model.formulas[place].tree
    if features.sliding:
        return {node: [] for node in walk(tree) if isinstance(node, Name)}
    panels: dict[Node, list[Look]] = {}
    for look in looks_of(tree, subject.points, features.rate):
        panels.setdefault(look.extent.base, []).append(look)
    return panels


def axis_units(subject: Subject, whole: Extent) -> tuple[float, str]:
    """What to multiply an extent's positions by, and the name of the axis."""
    rate, ragged = subject.features.rate, subject.features.length is None
    if whole.axis == FREQUENCY:
        if rate or ragged:
            return (rate, "frequency (Hz)") if rate else (1, "cycles per point")
        return 1 / whole.step, "cycles in the series"
    if ragged:
        return 100 / whole.count, "% of the length"
    return (1 / rate, "time (s)") if rate and whole.axis == TIME else (1, "point")


def _marks(looks: list[Look]) -> list[tuple[Extent, str]]:
    """Each distinct window, with the calls on it, such as "std of diff"."""
    found: dict[tuple[float, float], list[Look]] = {}
    for look in looks:
        found.setdefault((look.extent.start, look.extent.stop), []).append(look)
    marks = []
    for alike in found.values():
        names = []
        for look in alike:
            hidden = [view.name for view, _ in calls_in(look.series)]
            names.append(
                " of ".join([look.call.name, *hidden[: len(hidden) - len(calls_in(look.extent.base))]])
            )
        names = list(dict.fromkeys(names))
        marks.append((alike[0].extent, ", ".join(names) if len(names) < 4 else f"{len(alike)} calls"))
    return marks


def _shade(ax: Axes, marks: list[tuple[Extent, str]], unit: float) -> None:
    """Each window gets a named bar above the series. Bars that would touch go in different lanes."""
    width, height = (
        np.array(ax.bbox.size) * 72 / ax.figure.dpi
    )  # in typographic points, as are letters and lanes
    (start, end), lane = ax.get_xlim(), 13 / height
    filled: list[float] = []  # how far each lane is taken
    across = ax.get_xaxis_transform()
    for extent, name in sorted(marks, key=lambda mark: mark[0].start):
        left, right = (extent.start - extent.step / 2) * unit, (extent.stop - extent.step / 2) * unit
        words = (len(name := style.plain(name, 40)) + 1) * 5.2 / width * (end - start)
        at = max(start + 0.006 * (end - start), min(left, end - words))
        row = next((row for row, taken in enumerate(filled) if taken < at), len(filled))
        top = 1 - lane * (min(row, MOST_LANES - 1) + 0.85)
        if len(marks) == 1 or right - left < 0.95 * (end - start):  # all of it shaded would dull the others
            ax.axvspan(left, right, 0, top, color=style.SHADE, alpha=0.22, linewidth=0, zorder=0)
        if row < MOST_LANES:
            filled[row : row + 1] = [max(at + words, right + 0.01 * (end - start))]
            ax.plot([left, right], [top, top], color=style.INK, linewidth=1.2, transform=across)
            ax.text(at, top + 0.2 * lane, name, va="baseline", transform=across)
    low, high = ax.get_ylim()
    ax.set_ylim(low, low + (high - low) / max(1 - lane * len(filled), 0.3))


def coloured_groups(subject: Subject, place: int, beside_case: bool) -> list[Group]:
    """Of many groups, normal and those that the feature sets farthest apart. Beside a case, normal alone."""
    if beside_case and subject.groups[0].normal:
        return subject.groups[:1]
    if len(groups := subject.groups) <= MOST_COLOURED:
        return groups
    values = per_formula(subject.raw)[:, place]
    ranked = sorted(groups, key=lambda group: np.median(values[group.rows]))
    places = {group.place for group in (*ranked[:2], *ranked[-2:])}
    return [group for group in groups if group.normal or group.place in places]


def plot_windows(
    model: Any,
    data: Any,
    feature: int | str = 0,
    ax: Axes | None = None,
    *,
    panel: int = 0,
    case: Any = None,
    legend: bool = True,
) -> Axes:
    """A feature's windows over each class's typical series, and over one `case` if its id is given.

    A formula that reads several channels, or a spectrum too, has a `panel` for each, counted from 0.
    """
    subject = Subject.of(model, data)
    place = feature_place(subject.model, feature)
    panels = list(panels_of(subject, place).items())
    if not 0 <= panel < len(panels):
        raise SettingsError(f"f{place + 1} has {len(panels)} panel(s), counted from 0; got panel={panel}.")
    base, looks = panels[panel]
    whole = extent_of(base, subject.points, subject.features.rate)
    unit, axis = axis_units(subject, whole)
    at, groups = (
        (whole.start + whole.step * np.arange(whole.count)) * unit,
        coloured_groups(subject, place, case is not None),
    )
    typical = typical_series(subject, base, groups, whole.count)
    ax = style.prepared(ax, axis, style.plain(to_text(base), 20))
    banded = [group.normal or len(groups) <= MOST_BANDS for group in groups]
    most, handles = min(MOST_POINTS // (len(groups) + sum(banded)), 500), []
    for group, each, band in zip(groups, typical, banded, strict=True):
        if band and each.quartiles is not None:
            firsts = np.arange(0, whole.count, 2 * whole.count // most + 1)
            low, high = (
                np.minimum.reduceat(each.quartiles[0], firsts),
                np.maximum.reduceat(each.quartiles[1], firsts),
            )
            middles = (at[firsts] + at[np.append(firsts[1:], whole.count) - 1]) / 2
            ax.fill_between(middles, low, high, color=style.colour(group), alpha=0.16, linewidth=0)
        kept = outline(each.line, most)
        width = 1.3 if each.quartiles is not None and case is None else 0.9
        look: dict[str, Any] = style.line_style(group) | {"linewidth": width, "zorder": 2 + group.normal}
        handles += ax.plot(at[kept], each.line[kept], label=style.plain(group.name), **look)
    if case is not None:
        own = series_of(subject, base, np.array([subject.row_of(case)]), whole.count)[:, 0]
        kept, name = outline(own, 500), f"case {style.plain(case)}"
        handles += ax.plot(at[kept], own[kept], color="black", linewidth=1.3, zorder=4, label=name)
    ax.set_xlim(at[0] - whole.step * unit / 2, at[-1] + whole.step * unit / 2)
    ax.set_xlabel(
        f"{axis}; {'a typical case' if typical[0].quartiles is None else 'the median'} of each class"
    )
    _shade(ax, _marks(looks), unit)
    if legend:
        style.legend_above(
            ax, handles, style.key_columns([str(each.get_label()) for each in handles], KEY_LETTERS)
        )
    return ax
