"""From data and settings to a model: presets, folds, feature after feature, calibration."""

from gefx.search.fitting import Interrupted, fit_model
from gefx.search.monitor import Progress
from gefx.search.plan import Plan, make_plan
from gefx.search.presets import PRESETS
from gefx.search.problem import Problem, make_problem
from gefx.search.settings import Settings
from gefx.search.validation import cross_validate, quality_by_count

__all__ = [
    "PRESETS", "Interrupted", "Plan", "Problem", "Progress", "Settings",
    "cross_validate", "fit_model", "make_plan", "make_problem", "quality_by_count",
]  # fmt: skip
