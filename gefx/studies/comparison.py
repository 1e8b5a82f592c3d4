"""gefx beside the baselines, on the same cases."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gefx.data import Dataset, label_key
from gefx.errors import DataError, SettingsError, suggest
from gefx.model import Features
from gefx.registry import MULTI_CLASS
from gefx.search import Problem, Progress, Settings, make_plan, make_problem
from gefx.search.parallel import backend_chosen, portable, run_all
from gefx.studies.folds import scorable_folds
from gefx.studies.methods import METHODS, warm_up
from gefx.studies.scoring import Outcome, Report, Task, labels_of, unreported

if TYPE_CHECKING:
    import pandas as pd

FOLDS = 4
Split = tuple[Dataset, Dataset]


def compare(
    X: Any,
    y: Any = None,
    *,
    test: Dataset | tuple[Any, Any] | None = None,
    groups: Any = None,
    cv: int = FOLDS,
    skip: str | Iterable[str] = (),
    progress: Progress | None = None,
    **parameters: Any,
) -> "pd.DataFrame":
    """A table with a row for gefx and for each baseline: score, error, features, seconds and a note.

    The score is the AUROC if `normal` is given, and otherwise the accuracy; `attrs["metric"]` says which.
    It is measured on `test`, which is a Dataset or (X, y), or else in `cv` folds of the data. `skip`
    leaves methods out, by name or by family ("catch22"). `parameters` are those of `FeatureExtractor`.
    """
    from gefx.estimators import FeatureExtractor

    parameters.setdefault("n_features", None)  # the preset's own number for the task
    estimator = FeatureExtractor(**parameters)
    data = estimator.dataset(X, y, groups)
    if isinstance(test, tuple):
        test = estimator.dataset(*test)
    return compare_on(data, data.test if test is None else test, estimator.settings(), cv, skip, progress)


def chosen_methods(skip: str | Iterable[str]) -> list[str]:
    unwanted = {skip} if isinstance(skip, str) else set(skip)
    spellings = {name: {name, name.partition("-")[0]} for name in METHODS}
    for name in unwanted.difference(*spellings.values()):
        raise SettingsError(f'No method "{name}".{suggest(name, METHODS)} There are: {", ".join(METHODS)}.')
    if not (names := [name for name in METHODS if not spellings[name] & unwanted]):
        raise SettingsError("Every method is skipped, so there is nothing to compare.")
    return names


def cleaned(data: Dataset, test: Dataset | None, problem: Problem) -> tuple[Dataset, Dataset | None]:
    """Both with their gaps filled, shaped (channels, time), and the test's channels in the data's order."""
    cases = problem.cases
    length = None if cases.ragged else int(cases.lengths[0])
    expected = Features([], cases.channels, cases.named, length, problem.rate, np.zeros(0), np.ones(0))

    def clean(part: Dataset, series: Any) -> Dataset:
        if len(labels := np.ravel(labels_of(part))) != len(series):
            raise DataError(
                f"There are {len(series)} cases and {len(labels)} labels: give one for each case."
            )
        return replace(part, X=series, y=labels, channels=cases.channels, test=None)

    return clean(data, cases.series), None if test is None else clean(test, expected.cases(test).series)


def _check_test(test: Dataset, train: Dataset, task: Task) -> None:
    wanted = task.targets(test.y)
    if task.normal and (wanted.all() or not wanted.any()):
        raise DataError("The test data needs both normal cases and faults, or there is no AUROC to compare.")
    if not task.normal and not np.isin(wanted, task.targets(train.y)).any():
        raise DataError("None of the test data's labels is one of the training data's.")


def _run(name: str, splits: Sequence[Split], task: Task, settings: Settings, report: Report) -> list[Outcome]:
    """Folds run side by side; a lone split has the jobs to itself."""
    method = METHODS[name]
    if len(splits) == 1:
        return method(*splits[0], [task], settings, report)
    shares = [0.0] * len(splits)

    def watch(fold: int) -> Report:
        def note(done: float) -> None:
            shares[fold] = done
            report(sum(shares) / len(shares))

        return unreported if backend_chosen() else note

    alone = replace(portable(settings), n_jobs=1)
    tasks = [(*split, [task], alone, watch(fold)) for fold, split in enumerate(splits)]
    return [outcome for (outcome,) in run_all(method, tasks, settings.n_jobs)]


def _row(outcomes: list[Outcome], seconds: float) -> dict[str, Any]:
    scores = [outcome.score for outcome in outcomes]
    counts = [outcome.features for outcome in outcomes if outcome.features is not None]
    return {
        "score": float(np.mean(scores)),
        "error": float(np.std(scores, ddof=1) / math.sqrt(len(scores))) if len(scores) > 1 else math.nan,
        "features": round(np.mean(counts)) if counts else None,
        "seconds": seconds,
        "note": outcomes[0].note,
    }


def compare_on(
    data: Dataset,
    test: Dataset | None,
    settings: Settings,
    cv: int = FOLDS,
    skip: str | Iterable[str] = (),
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """As `compare`, for a Dataset and Settings."""
    import pandas as pd

    names = chosen_methods(skip)
    problem = make_problem(data, settings.normal)
    if not len(problem.names) or (test is not None and test.y is None):
        raise DataError("A comparison needs labels, in the training data and in the test data.")
    settings = replace(settings, seed=make_plan(problem, settings).seed)
    task = Task(() if problem.task == MULTI_CLASS else tuple(map(label_key, problem.names)))
    data, test = cleaned(data, test, problem)
    if test is None:
        folds = scorable_folds(problem, cv, np.random.default_rng(settings.seed))
        splits = [(data.take(train), data.take(tested)) for train, tested in folds]
    else:
        _check_test(test, data, task)
        splits = [(data, test)]
    rows: dict[str, dict[str, Any]] = {}
    for name in names:

        def report(done: float, stage: str = f"{name} ({len(rows) + 1} of {len(names)})") -> None:
            if progress is not None:
                progress(stage, done)

        report(0.0)
        warm_up(name, splits[0][0], task, settings)
        started = time.perf_counter()
        rows[name] = _row(_run(name, splits, task, settings, report), time.perf_counter() - started)
    table = pd.DataFrame.from_dict(rows, orient="index").astype({"features": "Int64"}).rename_axis("method")
    table.attrs = {"metric": task.metric, "folds": len(splits) if test is None else None}
    return table
