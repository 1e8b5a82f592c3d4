"""The folds that studies score on."""

from numbers import Integral

import numpy as np

from gefx.errors import DataError, SettingsError
from gefx.registry import MULTI_CLASS, NORMAL_ONLY
from gefx.registry.contracts import Folds
from gefx.search import Problem


def scorable_folds(problem: Problem, count: int, rng: np.random.Generator) -> Folds:
    """At most `count` folds, each of which holds out what its score needs."""
    if not isinstance(count, Integral) or count < 2:
        raise SettingsError(f"cv must be a whole number of folds, at least 2; got {count!r}.")
    if problem.task == NORMAL_ONLY:
        raise DataError(
            "This data has only normal cases, so its folds hold no faults or classes to score against."
        )
    folds = [
        (train, test)
        for train, test in problem.folds(count, rng)
        if problem.task == MULTI_CLASS or 0 < np.count_nonzero(problem.labels[test]) < len(test)
    ]
    if len(folds) < 2:
        raise DataError("There are too few faults, or groups with faults, to hold some out in two folds.")
    return folds
