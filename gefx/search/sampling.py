"""The cases that one search works on."""

from dataclasses import replace

import numpy as np

from gefx.data import stratified_sample
from gefx.errors import PluginError
from gefx.registry import NORMAL_ONLY, FitnessPlugin
from gefx.search.problem import Problem

MAX_VALUES = 8_000_000  # cases x channels x points
MIN_CASES_A_CLASS = 20


def sample_rows(problem: Problem, rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` of `rows`, and fewer where cases are long. Normal cases make up at least half, if they can."""
    labels, cases = problem.labels[rows], problem.cases
    copies = 2 if problem.task == NORMAL_ONLY else 1  # decoys take room too
    affordable = int(MAX_VALUES / (cases.lengths.mean() * len(cases.channels) * copies))
    size = min(most // copies, max(affordable, MIN_CASES_A_CLASS * (labels.max() + 1)))
    if len(rows) <= size:
        return rows
    if problem.task != "one-class":
        return rows[stratified_sample(labels, max(size, 2 * (labels.max() + 1)), rng)]
    normal, faults = rows[labels == 0], rows[labels != 0]
    normal = rng.permutation(normal)[: max(size // 2, size - len(faults))]
    return np.union1d(normal, faults[stratified_sample(problem.labels[faults], size - len(normal), rng)])


def with_decoys(problem: Problem, fitness: FitnessPlugin, rng: np.random.Generator) -> Problem:
    """Normal cases, followed by the stand-in faults that the fitness makes of them, with label 1."""
    if problem.task != NORMAL_ONLY or fitness.decoys is None:
        return problem

    def decoys_of(block: np.ndarray) -> np.ndarray:
        assert fitness.decoys is not None
        with fitness.blamed():
            made = np.asarray(fitness.decoys(np.array(block, dtype=np.float64), rng), dtype=np.float64)
        if made.shape != block.shape or not np.isfinite(made).all():
            raise PluginError(
                f'The decoys of the fitness "{fitness.name}" must be finite, and shaped like its cases.'
            )
        return made

    real = problem.cases.series
    series = (
        real + [decoys_of(case[None])[0] for case in real]
        if isinstance(real, list)
        else np.concatenate([real, decoys_of(real)])
    )
    twice = problem.take(np.tile(np.arange(len(real)), 2))
    return replace(twice, cases=replace(twice.cases, series=series), labels=np.repeat([0, 1], len(real)))
