"""The report's plots. Each takes a model, mostly data too, and an optional Axes, and returns the Axes.

A model is a fitted estimator, a Model or a model file. Labels come with the data: `gefx.Dataset(X, y)`.
A feature goes by its name, "f1", or by its position from 0.
"""

from gefx.reporting.plots.features import plot_distribution, plot_map, plot_pattern
from gefx.reporting.plots.quality import plot_added, plot_confusion, plot_roc
from gefx.reporting.plots.search import plot_choices, plot_progress, plot_time_points
from gefx.reporting.plots.windows import plot_windows

__all__ = [
    "plot_added", "plot_choices", "plot_confusion", "plot_distribution", "plot_map", "plot_pattern",
    "plot_progress", "plot_roc", "plot_time_points", "plot_windows",
]  # fmt: skip
