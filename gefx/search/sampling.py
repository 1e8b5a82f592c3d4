"""The cases that one search works on."""

from dataclasses import replace

import numpy as np

from gefx.data import stratified_sample
from gefx.errors import PluginError
from gefx.registry import ONE_CLASS, FitnessPlugin
from gefx.search.problem import Problem

MAX_VALUES = 6_000_000  # cases x channels x points
MIN_CASES_A_CLASS = 20
LENGTH_STEP = 1.11


def sample_rows(problem: Problem, rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` of `rows`, and fewer where cases are long. Half are normal, if there are as many."""
    labels, cases = problem.labels[rows], problem.cases
    affordable = int(MAX_VALUES / (cases.lengths.mean() * len(cases.channels)))
    size = min(most, max(affordable, MIN_CASES_A_CLASS * (labels.max() + 1)))
    if len(rows) <= size:
        return rows
    if problem.task != ONE_CLASS:
        return rows[stratified_sample(labels, max(size, 2 * (labels.max() + 1)), rng)]
    normal, faults = rows[labels == 0], rows[labels != 0]
    normal = rng.permutation(normal)[: max(size // 2, size - len(faults))]
    return np.union1d(normal, faults[stratified_sample(problem.labels[faults], size - len(normal), rng)])


def in_few_lengths(problem: Problem) -> Problem:
    """Trim up to 5% from each end of a case, so that it is as long as others and is computed along with them.

    Only the search sees this. Features, scaling and thresholds come from the whole cases.
    """
    if not problem.cases.ragged:
        return problem
    trimmed, shortest = {}, 0
    for length in np.unique(problem.cases.lengths).tolist():
        shortest = trimmed[length] = shortest if length <= shortest * LENGTH_STEP else length
    series = []
    for case in problem.cases.series:
        kept = trimmed[case.shape[1]]
        series.append(case[:, (case.shape[1] - kept) // 2 :][:, :kept])
    return replace(problem, cases=replace(problem.cases, series=series))


def with_companions(problem: Problem, fitness: FitnessPlugin, rng: np.random.Generator) -> Problem:
    """The cases, followed by any that the fitness makes up from them, which have label -1."""
    cases = problem.cases
    room = int(MAX_VALUES * 1.5 / (cases.lengths.mean() * len(cases.channels))) - len(cases)
    if fitness.companions is None or room < 1:
        return problem
    with fitness.blamed():
        given = [np.array(case, dtype=np.float64) for case in cases.series]
        made = [
            np.asarray(case, dtype=np.float64)
            for case in fitness.companions(given, problem.labels, rng, room)
        ]
    shapes = {case.shape for case in given}
    if not all(case.shape in shapes and np.isfinite(case).all() for case in made):
        raise PluginError(
            f'The companions of the fitness "{fitness.name}" must be finite, and shaped like real cases.'
        )
    series = given + made if cases.ragged else np.stack(given + made)
    labels = np.concatenate([problem.labels, np.full(len(made), -1)])
    return replace(
        problem, cases=replace(cases, series=series, ids=None), labels=labels, groups=None, spans=None
    )
