"""The windows preset: fixed statistics, or formulas that are evolved to be applied in each window.

To train a network for each candidate would take seconds. Instead a candidate's sequence is pooled
into a few numbers for each case, much as a network's last layer pools it, and the usual fitness
judges those.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gefx.data import Cases
from gefx.errors import GefxWarning, SettingsError, suggest
from gefx.registry import MULTI_CLASS, FitnessContext, FitnessPlugin
from gefx.registry.contracts import Scorer
from gefx.search.extraction import Found, evolve_features
from gefx.search.monitor import Monitor
from gefx.search.plan import Plan
from gefx.search.problem import FITNESS_FOLDS, Problem
from gefx.search.sampling import MAX_VALUES, sample_rows, with_companions
from gefx.search.sliding import EVOLVED, statistic_trees, window_size

OPTIONS = ("length", "stride", "statistics")
SEGMENTS = 4
MAX_WINDOWS = 16_000  # over all the cases of a search


def pooled(values: np.ndarray, cases: int) -> np.ndarray:
    """(formulas, cases * windows) -> (formulas, summaries, cases).

    The summaries are a sequence's mean, its spread, and its mean in each of a few segments.
    """
    windows = values.shape[1] // cases
    sequences = values.reshape(len(values), cases, windows)
    segments = np.array_split(np.arange(windows), min(SEGMENTS, windows))
    summaries = [sequences.mean(axis=2), sequences.std(axis=2)]
    summaries += [sequences[:, :, part[0] : part[-1] + 1].mean(axis=2) for part in segments]
    return np.stack(summaries, axis=1)


def _varying(summaries: np.ndarray) -> np.ndarray:
    """Which summaries are finite, and differ between cases by more than rounding."""
    spreads = np.ptp(summaries, axis=2)
    return np.isfinite(spreads) & (spreads > 1e-12 * np.abs(summaries[:, :, 0]))


def _summary_losses(scorer: Scorer, summaries: np.ndarray) -> np.ma.MaskedArray:
    """(formulas, summaries), masked where a summary cannot be scored."""
    usable = _varying(summaries)
    losses = np.full(usable.shape, np.inf)
    if usable.any():
        losses[usable] = scorer(summaries[usable])
    return np.ma.masked_invalid(losses)


def pooling_fitness(fitness: FitnessPlugin, problem: Problem, labels: np.ndarray) -> FitnessPlugin:
    """A fitness over windows: the mean loss of a formula's summaries.

    `labels` are those of the problem's cases, then of their companions.
    """
    cases = len(labels)
    chosen: list[np.ndarray] = []  # each earlier feature's best summary: all six would soon fit any labels

    def prepare(context: FitnessContext) -> Scorer:
        survey = pooled(context.survey, cases)
        over_cases = replace(
            context,
            task=problem.task,
            labels=labels,
            make_folds=lambda: problem.fitness_folds(FITNESS_FOLDS, context.rng),
            survey=survey[_varying(survey)],
        )

        def next_scorer(growing: bool = False) -> Scorer:
            earlier = np.reshape(chosen, (len(chosen), cases))
            return fitness.scorer(replace(over_cases, earlier=earlier, growing=growing))

        for summaries in pooled(context.earlier[len(chosen) :], cases):
            chosen.append(summaries[_summary_losses(next_scorer(), summaries[None]).argmin()])
        scorer = next_scorer(context.growing)
        if context.growing:  # the last row is part of a sum, and no feature yet
            chosen.pop()
        return lambda values: _summary_losses(scorer, pooled(values, cases)).mean(axis=1).filled(np.inf)

    formulas = math.ceil(fitness.survey / (2 + SEGMENTS))  # each gives that many summaries
    return replace(fitness, definition=prepare, batch=True, companions=None, survey=formulas)


def windows_as_cases(problem: Problem, length: int, stride: int) -> Problem:
    """Each window as a case, labelled with the case that it came from. Long cases give an even sample."""
    series = np.asarray(problem.cases.series)
    cases, channels, _ = series.shape
    windows = sliding_window_view(series, length, axis=2)[:, :, ::stride]
    affordable = min(MAX_WINDOWS, MAX_VALUES // (channels * length)) // cases
    count = min(windows.shape[2], max(SEGMENTS, affordable))
    taken = windows[:, :, np.linspace(0, windows.shape[2] - 1, count).round().astype(int)]
    cut = Cases(taken.transpose(0, 2, 1, 3).reshape(-1, channels, length), problem.cases.channels)
    return Problem(MULTI_CLASS, cut, np.arange(cases).repeat(count), np.arange(cases), rate=problem.rate)


def window_features(
    problem: Problem, rows: np.ndarray, plan: Plan, rng: np.random.Generator, monitor: Monitor
) -> tuple[tuple[int, int], Iterator[Found]]:
    """The window's (length, stride), and the formulas to apply in it. Only `rows` are looked at."""
    options = dict(plan.settings.windows or {})
    for name in options.keys() - set(OPTIONS):
        hint = suggest(str(name), OPTIONS)
        raise SettingsError(f'Windows have no setting "{name}".{hint} There are: {", ".join(OPTIONS)}.')
    size = window_size(problem.cases, options.get("length"), options.get("stride"))
    statistics = "basic" if options.get("statistics") is None else options["statistics"]

    if statistics not in (EVOLVED, [EVOLVED], (EVOLVED,)):
        if plan.settings.grammar not in (None, plan.preset.grammar) or plan.settings.start_from:
            message = "The statistics are fixed, so no grammar is searched. To search: --statistics evolved."
            warnings.warn(message, GefxWarning, stacklevel=2)
        trees = plan.kept + statistic_trees(statistics, problem.cases.channels)
        return size, map(Found, dict.fromkeys(trees))

    sample = problem.take(sample_rows(problem, rows, plan.search.to_dict()["max_cases"], rng))
    accompanied = with_companions(sample, plan.fitness, rng)
    windows = windows_as_cases(accompanied, *size)
    everyone = np.arange(len(windows.labels))
    search = replace(plan.search, max_cases=max(10, len(everyone)))
    plan = replace(plan, fitness=pooling_fitness(plan.fitness, sample, accompanied.labels), search=search)
    return size, evolve_features(windows, everyone, plan, plan.n_features, rng, monitor)
