"""One whole fit: how many features, the search, the classifier, the threshold."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from gefx.compute.threads import thread_count
from gefx.data import Dataset, stratified_sample
from gefx.errors import DataError, GefxWarning
from gefx.model import Calibration, Model, Reference
from gefx.model.reference import MAX_CHECKSUMS, MAX_EXAMPLES, checksums
from gefx.registry import MULTI_CLASS, ONE_CLASS
from gefx.registry.contracts import Folds
from gefx.search.blas import one_blas_thread
from gefx.search.contributions import training_contributions
from gefx.search.crossfit import HeldOut, cross_fit, quality_curve
from gefx.search.monitor import Deadline, Monitor, Progress
from gefx.search.plan import Plan, make_plan
from gefx.search.problem import Problem, make_problem
from gefx.search.settings import Settings
from gefx.search.training import CLASSIFYING, FOLDING, SAMPLING, SEARCHING, Extraction, fit_classifier, stream

FOLDS = 4
AUTO_STAGES = (5, 10, 20, 40)
AUTO_PATIENCE = 3
AUTO_TOLERANCE = 0.003  # a gain in AUROC or accuracy that is not worth another formula


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a fit. `model` has the features that were finished, and no threshold."""

    def __init__(self, model: Model) -> None:
        super().__init__(f"Interrupted with {len(model.formulas)} feature(s) finished.")
        self.model = model


def _choose_count(
    problem: Problem, plan: Plan, folds: Folds, deadline: Deadline, progress: Progress | None
) -> tuple[int, list[HeldOut]]:
    """The fewest features that do about as well, on held-out cases, as any number tried."""
    least = max(1, len(plan.kept))
    for most in (least - 1 + stage for stage in AUTO_STAGES):
        results = cross_fit(
            problem,
            plan,
            folds,
            range(1, most + 1),
            deadline.share(0.4),
            progress,
            f"trying up to {most} features",
        )
        if not (curve := quality_curve(problem.task, results)):
            raise DataError(
                'There are too few faults to hold any out, so give a number of features in place of "auto".'
            )
        count = next(
            k for k in range(least, most + 1) if curve[k - 1] >= max(curve[least - 1 :]) - AUTO_TOLERANCE
        )
        if count + AUTO_PATIENCE <= most:
            break
    return count, results


def _assemble(problem: Problem, plan: Plan, extraction: Extraction) -> Model:
    rows = np.arange(len(problem.labels))
    features, values = extraction.standardised(problem, rows, thread_count(plan.settings.n_jobs))
    run: dict[str, Any] = {
        "cases": len(rows),
        "gaps": problem.cases.gaps,
        "candidates": sum(found.candidates for found in extraction.found),
        "history": [
            [float(f"{loss:.5g}") if loss < np.inf else None for loss in found.history]
            for found in extraction.found
        ],
        "added": None if features.sliding else training_contributions(problem.task, values, problem.labels),
    }
    shown = (
        rows[:0]
        if features.sliding
        else stratified_sample(problem.labels, MAX_EXAMPLES, stream(plan, SAMPLING))
    )
    ids = (rows if problem.cases.ids is None else problem.cases.ids)[shown].astype(str)
    smallest = np.unique(checksums(problem.cases))[:MAX_CHECKSUMS]
    model = Model(
        problem.task,
        features,
        problem.names,
        reference=Reference(ids, problem.labels[shown], values[shown], smallest),
        settings=plan.record(),
        layout=problem.layout,
        run=run,
        seconds=dict(extraction.found[-1].seconds.most_common()),
    )
    if not plan.settings.features_only:
        rng, lesson = stream(plan, CLASSIFYING, 0), extraction.lesson(features)
        model.classifier = plan.classifier
        model.state = fit_classifier(problem, rows, plan.classifier, values, rng, lesson)
    return model


def _fit(problem: Problem, plan: Plan, extraction: Extraction, progress: Progress | None) -> Model:
    settings, count, results = plan.settings, plan.n_features, None
    deadline = Deadline(settings.time_limit)
    rate = None if problem.task == MULTI_CLASS or settings.features_only else settings.false_alarm_rate
    folds = problem.folds(FOLDS, stream(plan, FOLDING)) if rate or settings.n_features == "auto" else []
    if settings.n_features == "auto":
        count, results = _choose_count(problem, plan, folds, deadline, progress)
    searches = 1 + 0.75 * len(folds) * (results is None)
    monitor = Monitor(progress, deadline.share(0.95 / searches), thread_count(settings.n_jobs))
    extraction.run(problem, np.arange(len(problem.labels)), plan, count, stream(plan, SEARCHING, 0), monitor)
    if len(extraction.found) < count and not plan.preset.slides:
        message = f"The grammar gives only {len(extraction.found)} distinct feature(s) on this data."
        warnings.warn(message, GefxWarning, stacklevel=3)
    count = len(extraction.found)
    if rate and results is None:
        counts = range(1, count + 1) if problem.task == ONE_CLASS and not plan.preset.slides else [count]
        results = cross_fit(
            problem, plan, folds, counts, deadline.share(0.95), progress, "setting the threshold"
        )
    if progress is not None:
        progress("fitting the classifier", 1.0)
    model = _assemble(problem, plan, extraction)
    if results and not plan.preset.slides and (curve := quality_curve(problem.task, results)):
        measure = "accuracy" if problem.task == MULTI_CLASS else "auroc"
        model.run["added"] = {"measure": measure, "held_out": True, "values": curve}
    if rate and results:
        normal = np.concatenate([result.scores[count][result.labels == 0] for result in results])
        model = replace(model, calibration=Calibration.of(normal)).with_false_alarm_rate(rate)
    return model


@one_blas_thread()
def fit_model(data: Dataset | Problem, settings: Settings, progress: Progress | None = None) -> Model:
    """Evolve features and fit a model to them. Ctrl-C raises `Interrupted` once a feature is finished."""
    problem = data if isinstance(data, Problem) else make_problem(data, settings.normal)
    plan, extraction = make_plan(problem, settings), Extraction([])
    try:
        return _fit(problem, plan, extraction, progress)
    except KeyboardInterrupt:
        if (
            len(extraction.found) <= len(plan.kept) or plan.classifier.sequences
        ):  # a network is too slow to wait for
            raise
    model = _assemble(problem, plan, extraction)
    model.run["interrupted"] = True
    raise Interrupted(model)
