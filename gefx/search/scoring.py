"""How well the user's own formulas do as features, with no search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gefx.compute import Formula, Program
from gefx.data import Dataset
from gefx.errors import DataError, SettingsError
from gefx.registry import NORMAL_ONLY
from gefx.search.fitting import fit_model
from gefx.search.problem import make_problem
from gefx.search.settings import Settings
from gefx.search.validation import cross_validate

FOLDS = 5


def _spread(values: np.ndarray, labels: Any) -> dict[str, dict[str, float]]:
    """The quartiles of a formula's values, for each label."""
    names = np.full(len(values), "all") if labels is None else np.asarray(labels).ravel()
    by_label = {str(name): values[names == name] for name in np.unique(names)}
    return {
        name: dict(zip(("q1", "median", "q3"), np.quantile(part, (0.25, 0.5, 0.75)).tolist(), strict=True))
        for name, part in by_label.items()
    }


def score_formulas(
    formulas: Sequence[str | Formula],
    data: Dataset,
    settings: Settings | None = None,
    test: Dataset | None = None,
) -> dict[str, Any]:
    """Fit the settings' classifier to each formula alone, and to all together.

    Gives the "task", an entry in "formulas" for each, and "together" if there are several. An entry has
    "cv" (as from `cross_validate`) where the data has faults or classes, and "test" where there is a test.
    """
    texts = [str(Formula(formula)) for formula in ([formulas] if isinstance(formulas, str) else formulas)]
    if not texts:
        raise SettingsError("There is no formula to score.")
    settings = replace(settings or Settings(seed=0), false_alarm_rate=None)
    problem = make_problem(data, settings.normal)
    values = Program([Formula(text).tree for text in texts], problem.cases.channels, problem.rate)(
        problem.cases
    )
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise DataError(f"{texts[column]} is not finite for {problem.cases.name(row)}.")

    def quality(chosen: list[str]) -> dict[str, Any]:
        fixed, found = replace(settings, keep=chosen, n_features=len(chosen)), {}
        if problem.task != NORMAL_ONLY:
            found["cv"] = cross_validate(data, fixed, FOLDS)
        if test is not None and (problem.task != NORMAL_ONLY or len(problem.names)):
            model = fit_model(problem, fixed)
            found["test"] = model.evaluate(model.score(test), test.y)
        return found

    alone = [
        {"formula": text, "values": _spread(column, data.y)} | quality([text])
        for text, column in zip(texts, values.T, strict=True)
    ]
    return {"task": problem.task, "formulas": alone} | (
        {"together": quality(texts)} if len(texts) > 1 else {}
    )
