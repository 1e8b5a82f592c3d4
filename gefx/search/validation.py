"""Honest estimates of quality."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from gefx.data import Dataset
from gefx.errors import DataError, SettingsError
from gefx.model import Model, quality
from gefx.registry import MULTI_CLASS, NORMAL_ONLY
from gefx.search.crossfit import HeldOut, cross_fit, fold_quality
from gefx.search.fitting import fit_model
from gefx.search.monitor import Deadline, Progress
from gefx.search.plan import Plan, make_plan
from gefx.search.problem import Problem, make_problem
from gefx.search.settings import Settings
from gefx.search.training import FOLDING, stream

_SIGMAS = 2.0


def _chance_error(problem: Problem) -> float:
    """The standard error of guessing. A group counts once, since its cases are not independent."""
    labels = problem.labels if problem.task == MULTI_CLASS else (problem.labels != 0).astype(int)
    units = np.arange(len(labels)) if problem.groups is None else problem.groups
    sizes = np.array([len(np.unique(units[labels == label])) for label in range(labels.max() + 1)])
    if problem.task != MULTI_CLASS:
        return math.sqrt((sizes.sum() + 1) / (12 * sizes.prod()))
    chance = 1 / len(sizes)
    return math.sqrt((chance * (1 - chance) / sizes).sum()) / len(sizes)


def _choosing_within(
    problem: Problem, plan: Plan, train: np.ndarray, test: np.ndarray, seconds: float
) -> HeldOut:
    """With n_features="auto", the choice of how many is part of what must not see the test rows."""
    limit = max(seconds, 1e-3) if math.isfinite(seconds) else None
    model = fit_model(
        problem.take(train), replace(plan.settings, seed=plan.seed, false_alarm_rate=None, time_limit=limit)
    )
    scores = model.score(problem.cases.take(test))
    return HeldOut(
        problem.labels[test], {plan.n_features: scores if problem.task == MULTI_CLASS else -scores}
    )


def cross_validate(
    data: Dataset, settings: Settings, n_folds: int, progress: Progress | None = None
) -> dict[str, Any]:
    """Repeat the whole search within each fold.

    Gives the mean "auroc" (or "accuracy" and "balanced_accuracy"), each fold's figure as "folds", the
    standard "error", and "better_than_chance".
    """
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise SettingsError(f"Cross-validation needs at least 2 folds; got {n_folds!r}.")
    problem = make_problem(data, settings.normal)
    if problem.task == NORMAL_ONLY:
        raise DataError(
            "Cross-validation needs faults or classes to score against, and this data has only normal cases."
        )
    plan, deadline = make_plan(problem, settings), Deadline(settings.time_limit)
    folds = problem.folds(n_folds, stream(plan, FOLDING, 1))
    if settings.n_features == "auto":
        results = []
        for done, rows in enumerate(folds):
            if progress is not None:
                progress("cross-validating", done / len(folds))
            results.append(_choosing_within(problem, plan, *rows, deadline.share(1 / (len(folds) - done))))
    else:
        results = cross_fit(
            problem, plan, folds, [plan.n_features], deadline.share(1), progress, "cross-validating"
        )
    if len(figures := fold_quality(problem.task, results, plan.n_features)) < 2:
        raise DataError("There are too few faults, or groups with faults, to hold some out in two folds.")
    by_name = {name: [fold[name] for fold in figures] for name in figures[0]}
    headline, *_ = judged = list(by_name.values())
    fair, chance = judged[-1], 1 / len(problem.names) if problem.task == MULTI_CLASS else 0.5
    doubt = max(_chance_error(problem), float(np.std(fair, ddof=1)) / math.sqrt(len(fair)))
    return {name: float(np.mean(values)) for name, values in by_name.items()} | {
        "folds": headline,
        "error": float(np.std(headline, ddof=1)) / math.sqrt(len(headline)),
        "better_than_chance": bool(np.mean(fair) - chance > min(_SIGMAS * doubt, 0.98 * (1 - chance))),
    }


def quality_by_count(model: Model, train: Dataset, test: Dataset) -> list[float]:
    """AUROC or accuracy on `test` with the first 1, 2, ... features, refitting to `train` each time."""
    if model.classifier is None or model.features.sliding:
        return []
    fitted, tested, wanted = model.features(train), model.features(test), model.codes(test.y)
    labels = np.zeros(len(fitted), dtype=np.int64) if model.task == NORMAL_ONLY else model.codes(train.y)
    rng = np.random.default_rng(model.settings.get("seed"))
    scores = []
    for count in range(1, len(model.formulas)):
        state = model.classifier.fit(model.task, fitted[:, :count], labels, rng)
        scores.append(model.classifier.score(model.task, state, tested[:, :count]))
    scores.append(model.score_features(tested) * (1 if model.task == MULTI_CLASS else -1))
    return [next(iter(quality(model.task, score, wanted).values())) for score in scores]
