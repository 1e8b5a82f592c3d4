"""The 1NN-DTW baseline, with its warping window chosen by cross-validation."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from gefx.data import Dataset, make_folds, stratified_sample
from gefx.errors import DataError
from gefx.search import Settings
from gefx.search.parallel import run_all
from gefx.studies.scoring import Outcome, Report, Task, labels_of

# The paper tries every window up to a tenth of the length, on every case. Scores change slowly with
# the window and each try costs a matrix of distances, so a few windows on a sample stand in.
WINDOW_SHARES = (0.0, 0.02, 0.05, 0.1)
CASES_TO_CHOOSE_ON = 100
FOLDS = 10
MAX_POINTS = 5000  # tslearn fills a table of points x points for each pair, whatever the window
PAIRS_IN_A_PIECE = 2000


def distances(cases: Dataset, others: Dataset | None, window: int) -> np.ndarray:
    """DTW distances from the cases to others, or to each other."""
    from tslearn.metrics import cdist_dtw

    columns = None if others is None else [case.T for case in others.X]
    return cdist_dtw([case.T for case in cases.X], columns, sakoe_chiba_radius=window)


def candidate_windows(train: Dataset) -> list[int]:
    length = max(case.shape[1] for case in train.X)
    return sorted({max(1, round(share * length)) for share in WINDOW_SHARES})


def _held_out_scores(
    sample: Dataset, matrices: list[np.ndarray], task: Task, rng: np.random.Generator
) -> list[float]:
    labels = labels_of(sample)
    is_reference = task.references(labels)
    folds = make_folds(task.targets(labels), FOLDS, rng, sample.groups, sample.spans)
    folds = [(rows[is_reference[rows]], tested) for rows, tested in folds]
    truth = np.concatenate([labels[tested] for _, tested in folds])
    answers = (
        [task.nearest(matrix[np.ix_(tested, rows)], labels[rows]) for rows, tested in folds]
        for matrix in matrices
    )
    return [task.score(np.concatenate(by_fold), truth) for by_fold in answers]


def choose_windows(train: Dataset, tasks: Sequence[Task], settings: Settings, report: Report) -> list[int]:
    """For each task, the narrowest window that does best; the widest if no faults can be held out."""
    rng, windows = np.random.default_rng(settings.seed), candidate_windows(train)
    chosen = [windows[-1]] * len(tasks)
    if len(np.unique(Task().targets(train.y))) < 2:
        return chosen
    sample, matrices = train.take(stratified_sample(train.y, CASES_TO_CHOOSE_ON, rng)), []
    for matrix in run_all(distances, [(sample, None, window) for window in windows], settings.n_jobs):
        matrices.append(matrix)
        report(len(matrices) / len(windows))
    for place, task in enumerate(tasks):
        with suppress(DataError):
            chosen[place] = windows[int(np.argmax(_held_out_scores(sample, matrices, task, rng)))]
    return chosen


def _answers(test: Dataset, rows: np.ndarray, references: Dataset, task: Task, window: int) -> np.ndarray:
    return task.nearest(distances(test.take(rows), references, window), labels_of(references))


def nearest_within(
    window: int, train: Dataset, test: Dataset, task: Task, n_jobs: int | None, report: Report
) -> Outcome:
    """1NN-DTW with a given window."""
    references = train.take(task.references(train.y))
    count = min(len(test), math.ceil(len(test) * len(references) / PAIRS_IN_A_PIECE))
    pieces = [(test, rows, references, task, window) for rows in np.array_split(np.arange(len(test)), count)]
    answers = []
    for answer in run_all(_answers, pieces, n_jobs):
        answers.append(answer)
        report(len(answers) / count)
    return Outcome(task.score(np.concatenate(answers), test.y), None, f"window {window}")


def nearest_by_dtw(
    train: Dataset, test: Dataset, tasks: Sequence[Task], settings: Settings, report: Report
) -> list[Outcome]:
    if max(case.shape[1] for case in (*train.X, *test.X)) > MAX_POINTS:
        return [Outcome(math.nan, None, f"left out: over {MAX_POINTS:,} points")] * len(tasks)
    choosing = len(WINDOW_SHARES) * min(len(train), CASES_TO_CHOOSE_ON) ** 2 / 2
    pairs = np.cumsum([0, choosing, *(len(test) * task.references(train.y).sum() for task in tasks)])

    def stage(number: int) -> Callable[[float], None]:
        return lambda done: report(float(np.interp(number + done, range(len(pairs)), pairs / pairs[-1])))

    windows = choose_windows(train, tasks, settings, stage(0))
    return [
        nearest_within(window, train, test, task, settings.n_jobs, stage(number))
        for number, (task, window) in enumerate(zip(tasks, windows, strict=True), start=1)
    ]
