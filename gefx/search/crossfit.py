"""The whole search repeated within folds, so that each case is scored by features that never saw it."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import partial

import numpy as np

from gefx.compute.threads import thread_count
from gefx.model import quality
from gefx.model.model import classifier_input
from gefx.registry import MULTI_CLASS
from gefx.registry.contracts import Folds
from gefx.search.blas import one_blas_thread
from gefx.search.monitor import Monitor, Progress
from gefx.search.parallel import backend_chosen, run_all
from gefx.search.plan import Plan
from gefx.search.problem import Problem
from gefx.search.sampling import MAX_VALUES
from gefx.search.training import CLASSIFYING, SEARCHING, Extraction, fit_classifier, stream


@dataclass
class HeldOut:
    """One fold's test labels, and their scores from the first k features, for each k that was asked for."""

    labels: np.ndarray
    scores: dict[int, np.ndarray]


@one_blas_thread()
def _one_fold(
    problem: Problem,
    plan: Plan,
    fold: int,
    train: np.ndarray,
    test: np.ndarray,
    counts: Sequence[int],
    monitor: Monitor,
) -> HeldOut:
    extraction = Extraction([])
    extraction.run(problem, train, plan, max(counts), stream(plan, SEARCHING, fold), monitor)
    features, values = extraction.standardised(problem, train, monitor.threads)
    scores, lesson = {}, extraction.lesson(features)
    for count in counts:
        used = values if plan.preset.slides else values[:, :count]
        state = fit_classifier(problem, train, plan.classifier, used, stream(plan, CLASSIFYING, fold), lesson)
        scores[count] = plan.classifier.score(
            problem.task, state, classifier_input(plan.classifier, used[test])
        )
    return HeldOut(problem.labels[test], scores)


def cross_fit(
    problem: Problem,
    plan: Plan,
    folds: Folds,
    counts: Sequence[int],
    seconds: float,
    progress: Progress | None,
    stage: str,
) -> list[HeldOut]:
    """Search each fold's training rows, within `seconds` in all."""
    jobs, remote = thread_count(plan.settings.n_jobs), backend_chosen()
    # Searches that fill their caches take turns, with threads inside each, to hold one at a time.
    searched = min(len(problem.labels), plan.search.to_dict()["max_cases"])
    large = searched * problem.cases.lengths.mean() * len(problem.cases.channels) > MAX_VALUES / 4
    side_by_side = 1 if large and not remote else min(jobs, len(folds))
    rounds, done, wanted = -(-len(folds) // side_by_side), [0.0] * len(folds), True

    def note(fold: int, _: str, share: float) -> None:
        if not wanted:
            raise CancelledError  # a thread cannot be stopped from outside
        done[fold] = share
        if progress is not None:
            progress(stage, sum(done) / len(folds))

    def monitor(fold: int) -> Monitor:
        if remote:
            return Monitor(None, seconds / rounds)
        return Monitor(partial(note, fold), seconds / rounds, jobs if side_by_side == 1 else 1)

    tasks = [(problem, plan, fold + 1, *rows, counts, monitor(fold)) for fold, rows in enumerate(folds)]
    results: list[HeldOut] = []
    try:
        for result in run_all(_one_fold, tasks, side_by_side):
            note(len(results), stage, 1.0)
            results.append(result)
    finally:
        wanted = False
    return results


def fold_quality(task: str, results: list[HeldOut], count: int) -> list[dict[str, float]]:
    """The quality of each fold that has the labels to measure it."""
    usable = [
        one for one in results if task == MULTI_CLASS or 0 < np.count_nonzero(one.labels) < len(one.labels)
    ]
    return [quality(task, one.scores[count], one.labels) for one in usable]


def quality_curve(task: str, results: list[HeldOut]) -> list[float]:
    """The mean headline figure for each count of features; empty if no fold can measure it."""
    by_count = [
        [next(iter(figures.values())) for figures in fold_quality(task, results, count)]
        for count in results[0].scores
    ]
    return [float(np.mean(figures)) for figures in by_count if figures]
