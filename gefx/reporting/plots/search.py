"""How the search went, and what it preferred."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from gefx.errors import ModelError
from gefx.model.extents import extent_of
from gefx.reporting.choices import chosen_formulas, coverage, shares
from gefx.reporting.models import as_model
from gefx.reporting.plots import style
from gefx.reporting.plots.windows import axis_units
from gefx.reporting.subject import Subject
from gefx.reporting.typical import outline, typical_series
from gefx.syntax import Name

MOST_BARS = 24
BY_CHANCE = "the grammar alone"
_OPERATORS = {"+": "a + b", "-": "a - b", "*": "a * b", "aq": "aq(a, b)"}


def plot_progress(model: Any, ax: Axes | None = None) -> Axes:
    """The best loss in each generation, feature after feature. It is no measure of accuracy."""
    histories = as_model(model).run.get("history", [])
    if not any(histories):
        raise ModelError("This model's features were not evolved, so there is no progress to show.")
    ax = style.prepared(ax, "feature, over its generations", "best loss (not accuracy)")
    for number, history in enumerate(histories, 1):
        losses, at = np.array(history, dtype=float), number + np.linspace(-0.4, 0.4, len(history))
        ax.plot(
            at,
            losses,
            "-o",
            color=style.PALETTE[0],
            linewidth=1.2,
            markersize=3,
            markevery=[-1] * len(at[:1]),
        )
    numbers = range(1, len(histories) + 1, -(-len(histories) // 10))
    ax.set_xticks(numbers, [f"f{number}" for number in numbers])
    ax.set_xlim(0.4, len(histories) + 0.6)
    return ax


def choice_shares(subject: Subject, kind: str) -> dict[str, tuple[float, float]]:
    """For each choice of a kind, its share in the searches and by chance."""
    chosen, chance = shares(chosen_formulas(subject.model), kind), shares(subject.unselected, kind)
    return {name: (chosen.get(name, 0.0), chance.get(name, 0.0)) for name in [*(chosen | chance)][:MOST_BARS]}


def plot_choices(model: Any, data: Any, kind: str = "primitive", ax: Axes | None = None) -> Axes:
    """How often each "primitive", "operator", "view" or "channel" was chosen, against the grammar alone."""
    found = choice_shares(Subject.of(model, data), kind)
    chosen, chance = np.array(list(found.values())).reshape(-1, 2).T
    ax, rows = style.prepared(ax, f"share of {kind}s"), np.arange(len(found))
    bars = ax.barh(rows, chosen, 0.66, color=style.PALETTE[5], label="chosen")
    marks = ax.plot(chance, rows, "|", color=style.INK, markersize=9, markeredgewidth=1.5, label=BY_CHANCE)
    ax.set_yticks(rows, [_OPERATORS.get(name) or style.plain(name, 18) for name in found])
    ax.set(ylim=(len(found) - 0.4, -0.6), xlim=(0, None))
    ax.locator_params("x", nbins=5)
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    ax.tick_params("y", length=0)
    style.legend_above(ax, [bars, *marks])
    return ax


def plot_time_points(model: Any, data: Any, ax: Axes | None = None) -> Axes:
    """How often each point in time lies in a chosen window, against the grammar alone."""
    subject = Subject.of(model, data)
    features, points = subject.features, subject.points
    channel = Name(next(iter(features.program.used)))
    unit, axis = axis_units(subject, extent_of(channel, points, features.rate))
    chosen, chance = (
        coverage(trees, points, features.rate)
        for trees in (chosen_formulas(subject.model), subject.unselected)
    )
    ax, kept = style.prepared(ax, axis, "share of windows"), outline(chosen, 1000)
    handles: list[Any] = [
        ax.fill_between(
            kept * unit,
            chosen[kept],
            step="mid",
            color=style.PALETTE[5],
            alpha=0.55,
            linewidth=0,
            label="chosen",
        )
    ]
    kept = outline(chance, 500)
    handles += ax.plot(kept * unit, chance[kept], "--", color=style.INK, linewidth=1.2, label=BY_CHANCE)
    top = 1.05 * max(chosen.max(), chance.max()) or 1.0
    if len(features.channels) == 1:
        line = typical_series(subject, channel, subject.groups[:1], points)[0].line
        kept, name = (
            outline(line, 500),
            f"typical series of {style.plain(subject.groups[0].name)}, not to scale",
        )
        scaled = (line - line.min()) / (np.ptp(line) or 1) * 0.9 * top + 0.05 * top
        handles += ax.plot(kept * unit, scaled[kept], color=style.GREY, linewidth=0.8, label=name)
    ax.set(xlim=(0, (points - 1) * unit), ylim=(0, top))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    style.legend_above(ax, handles)
    return ax
