"""Features by class: alone, and in pairs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from gefx.errors import ModelError
from gefx.model import Model
from gefx.model.extents import extent_of
from gefx.registry import Pattern
from gefx.registry.checking import calls_in, parameter_values
from gefx.reporting.models import as_model
from gefx.reporting.plots import style
from gefx.reporting.subject import USUAL, Subject, feature_place, per_formula

MOST_TICKS = 300
MOST_DOTS = 900
MOST_PATTERNS = 4
_GRID = 70
_LINEAR_REACH = 100  # in standard deviations; past it, normal would shrink to a dot on a linear axis


def _spread_out(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.unique(np.linspace(0, len(values) - 1, most).astype(int))]


def _normal_examples(subject: Subject) -> np.ndarray:
    examples = subject.examples
    return per_formula(examples.features[(examples.codes == 0) & subject.detects])


def plot_distribution(
    model: Any, data: Any, feature: int | str = 0, ax: Axes | None = None, *, case: Any = None
) -> Axes:
    """A feature's values in each class: a tick for each case, a box for the middle half, and the median.

    A detector's usual range is shaded. The id of a `case` marks its value.
    """
    subject = Subject.of(model, data)
    place, features, groups = feature_place(subject.model, feature), subject.features, subject.groups
    values = per_formula(subject.raw)[:, place]
    ax = style.prepared(ax, f"f{place + 1}" + ", mean over its windows" * bool(features.sliding))
    reach = []
    for row, group in enumerate(groups):
        ranked, colour = np.sort(values[group.rows]), style.colour(group)
        ticks = _spread_out(ranked, min(100, MOST_TICKS // len(groups)))
        heights = np.tile([row - 0.2, row + 0.2, np.nan], len(ticks))
        ax.plot(ticks.repeat(3), heights, color=colour, linewidth=0.7, alpha=0.55)
        first, low, middle, high, last = np.percentile(ranked, [1, 25, 50, 75, 99], method="nearest")
        box = [low, low, high, high], [row - 0.3, row + 0.3, row + 0.3, row - 0.3]
        ax.fill(*box, facecolor=f"{colour}30", edgecolor=colour, linewidth=0.9)
        ax.plot([middle] * 2, [row - 0.3, row + 0.3], color=style.INK, linewidth=1.4, solid_capstyle="butt")
        reach += [first, last]
    if len(normal := _normal_examples(subject)):
        usual = np.percentile(normal[:, place], USUAL) * features.scale[place] + features.centre[place]
        ax.axvspan(*usual, color=style.PALETTE[0], alpha=0.1, linewidth=0, zorder=0)
        reach += list(usual)
    if case is not None:
        reach.append(values[subject.row_of(case)])
        ax.axvline(reach[-1], color="black", linewidth=1.3)
    margin = 0.05 * (np.ptp(reach) or abs(reach[0]) or 1)
    ax.set(xlim=(min(reach) - margin, max(reach) + margin), ylim=(len(groups) - 0.4, -0.6))
    ax.set_yticks(range(len(groups)), [style.plain(group.name, 16) for group in groups])
    ax.locator_params("x", nbins=4)
    ax.ticklabel_format(axis="x", scilimits=(-4, 5))
    ax.tick_params("y", length=0)
    return ax


def patterns_of(model: Model, place: int) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each distinct pattern of a feature: its primitive, its points' offsets, and its values."""
    features, found = model.features, []
    points = features.sliding[0] if features.sliding else features.length
    for call, function in dict(calls_in(model.formulas[place].tree)).items():
        given = dict(zip(function.parameters, parameter_values(call, function), strict=True))
        for name, kind in function.parameters.items():
            if isinstance(kind, Pattern):
                values = np.array(given[name])
                window = (
                    points and extent_of(call.arguments[0], points, features.rate, function.min_length).count
                )
                widest = (window - 1) / (len(values) - 1) if window else np.inf
                step = min(np.array(given[kind.step]), max(np.floor(widest), 1)) if kind.step else widest
                found.append((call.name, np.arange(len(values)) * (step if step < np.inf else 1), values))
    return found


def plot_pattern(model: Any, feature: int | str = 0, ax: Axes | None = None) -> Axes:
    """The patterns that a feature looks for. Several are stacked in order, each to its own scale."""
    model = as_model(model)
    if not (patterns := patterns_of(model, place := feature_place(model, feature))[:MOST_PATTERNS]):
        raise ModelError(f"f{place + 1} has no pattern.")
    stacked = len(patterns) > 1
    ax = style.prepared(ax, "points from the start of the pattern", "" if stacked else "pattern")
    for row, (_, offsets, values) in enumerate(patterns):
        heights = 0.75 * ((values - values.min()) / (np.ptp(values) or 1) - 0.5) - row if stacked else values
        ax.plot(offsets, heights, "-o", color=style.INK, markersize=2.5, linewidth=1)
    ax.locator_params("x", integer=True)
    if stacked:
        ax.set_yticks(-np.arange(len(patterns)), [style.plain(name, 9) for name, _, _ in patterns])
        ax.tick_params("y", length=0)
    else:
        ax.locator_params("y", nbins=3)
    return ax


def _fit_axis(ax: Axes, name: str, values: np.ndarray, squeeze: bool) -> np.ndarray:
    """Set an axis's scale and limits for these values, and give a grid that is even on the page."""
    axis = getattr(ax, f"{name}axis")
    low, high = np.percentile(values, [0.2, 99.8], method="nearest")
    squeeze = squeeze and max(-low, high) > _LINEAR_REACH
    if squeeze:
        ax.set(**{f"{name}scale": "asinh", f"{name}label": f"{axis.get_label_text()}, log scale"})
        powers = 10.0 ** np.arange(0, np.log10(max(-low, high)) + 1, np.log10(max(-low, high)) // 4 + 1)
        axis.set_major_locator(FixedLocator([*-powers[:0:-1], 0, *powers[1:]]))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("-", "\N{MINUS SIGN}")))
        low, high = np.arcsinh([low, high])
    margin = 0.08 * (high - low) or 1.0
    grid = np.linspace(low - margin, high + margin, _GRID)
    grid = np.sinh(grid) if squeeze else grid
    ax.set(**{f"{name}lim": grid[[0, -1]]})
    return grid


def _shade_distance(ax: Axes, across: np.ndarray, up: np.ndarray, normal: np.ndarray) -> None:
    away = (across[:, None] - normal[:, 0]) ** 2 + ((up[:, None] - normal[:, 1]) ** 2)[:, None]
    distance = np.sqrt(away.min(axis=2))
    steps = [0.25, 0.5, 1, 2, 4, 8, 16] if distance.max() < 100 else [0.5, 1, 3, 10, 30, 100, 1000]
    levels = [0, *(step for step in steps if step < distance.max()), distance.max() * 1.01 + 1e-9]
    greys = ListedColormap([str(1 - 0.03 * band) for band in range(len(levels) - 1)])
    filled = ax.contourf(
        across, up, distance, levels, cmap=greys, norm=BoundaryNorm(levels, greys.N), zorder=0
    )
    bar = ax.figure.colorbar(filled, cax=ax.inset_axes((1.025, 0, 0.03, 1)), ticks=levels[:-1], format="%g")
    bar.set_label("distance to the nearest normal case")
    bar.ax.tick_params(length=0)
    bar.outline.set(edgecolor=style.GREY, linewidth=0.6)


def plot_map(
    model: Any, data: Any, features: tuple[int | str, int | str] = (0, 1), ax: Axes | None = None
) -> Axes:
    """The cases on two standardised features. For a detector, shaded by distance from normal in those two."""
    subject = Subject.of(model, data)
    pair = [feature_place(subject.model, feature) for feature in features]
    values, normal = per_formula(subject.standardised)[:, pair], _normal_examples(subject)[:, pair]
    ax = style.prepared(ax, *(f"f{place + 1}, in standard deviations" for place in pair))
    shown = [values[_spread_out(group.rows, MOST_DOTS // len(subject.groups))] for group in subject.groups]
    everything = np.concatenate([*shown, normal])
    grid = [
        _fit_axis(ax, name, column, subject.detects) for name, column in zip("xy", everything.T, strict=True)
    ]
    if len(normal):
        _shade_distance(ax, grid[0], grid[1], normal)
    handles = []
    for group, points in zip(subject.groups, shown, strict=True):
        handles += ax.plot(
            *points.T,
            style.MARKERS[group.place % len(style.MARKERS)],
            color=style.colour(group),
            markersize=4.5 if len(everything) < 400 else 3.5,
            markeredgecolor="white",
            markeredgewidth=0.3 * (len(everything) < 400),
            label=style.plain(group.name, 16),
            zorder=2 + group.normal,
        )
    style.legend_above(ax, handles, style.key_columns([str(each.get_label()) for each in handles], 66))
    return ax
