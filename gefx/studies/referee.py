"""Scoring settings on cases that their search never saw."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gefx.model import quality
from gefx.registry import MULTI_CLASS
from gefx.search import Problem, Settings, fit_model
from gefx.search.parallel import portable, run_all
from gefx.studies.folds import scorable_folds
from gefx.studies.space import Space, Values

REPEATS = 2


class OutOfTime(Exception):
    """The time for this part of the work is up."""


class Fold(NamedTuple):
    """Every trial searches a fold from the same seed."""

    train: np.ndarray
    test: np.ndarray
    seed: int


@dataclass(frozen=True)
class Verdict:
    """The mean scores of the defaults and of the best trial on fresh folds and seeds."""

    defaults: float
    tuned: float
    noise: float

    @property
    def gain(self) -> float:
        return self.tuned - self.defaults

    @property
    def beats_noise(self) -> bool:
        return self.gain > max(self.noise, 1e-9)

    @classmethod
    def of(cls, defaults: Sequence[float], tuned: Sequence[float], held_out: float) -> "Verdict":
        """From paired scores. `held_out` is the ratio of tested to trained cases in a fold.

        Folds share training cases, so the plain standard error of their mean is too small. The noise is
        that error with Nadeau and Bengio's correction.
        """
        gains = np.subtract(tuned, defaults)
        noise = gains.std(ddof=1) * math.sqrt(1 / len(gains) + held_out)
        return cls(float(np.mean(defaults)), float(np.mean(tuned)), float(noise))


def held_out_score(problem: Problem, settings: Settings, fold: Fold) -> float:
    """The AUROC or accuracy of a whole fit on the fold's training rows. No threshold is needed for it."""
    settings = replace(settings, seed=fold.seed, n_jobs=1, false_alarm_rate=None, features_only=False)
    scores = fit_model(problem.take(fold.train), settings).score(problem.cases.take(fold.test))
    figures = quality(
        problem.task, scores if problem.task == MULTI_CLASS else -scores, problem.labels[fold.test]
    )
    return next(iter(figures.values()))


class Referee:
    """Runs fits side by side. `after_fit` is called after each, and may raise OutOfTime."""

    def __init__(self, problem: Problem, space: Space, n_folds: int, after_fit: Callable[[], None]) -> None:
        self.problem, self.space, self.n_folds, self.after_fit = problem, space, n_folds, after_fit
        self.fits, self.seconds = 0, 0.0

    def folds(self, repeat: int) -> list[Fold]:
        """Repeat 0 is for the trials; the others are fresh."""
        rng = np.random.default_rng([self.space.settings.seed or 0, repeat])
        folds = scorable_folds(self.problem, self.n_folds, rng)
        return [Fold(train, test, int(rng.integers(1 << 31))) for train, test in folds]

    def scores(self, points: Sequence[Values], folds: Sequence[Fold]) -> Iterator[list[float]]:
        """For each point in turn, its score in each fold."""
        candidates = [portable(self.space.settings_at(values)) for values in points]
        tasks = [(self.problem, settings, fold) for settings in candidates for fold in folds]
        row, last = [], time.monotonic()
        with closing(run_all(held_out_score, tasks, self.space.settings.n_jobs, "processes")) as results:
            for done, score in enumerate(results, start=1):
                if self.fits:  # the first also waits for the workers to start
                    self.seconds += time.monotonic() - last
                self.fits, last = self.fits + 1, time.monotonic()
                row.append(score)
                if len(row) == len(folds):
                    yield row
                    row = []
                if done < len(tasks):
                    self.after_fit()

    def verdict(self, values: Values) -> Verdict:
        """Measure the defaults and these values again, on folds and seeds that no trial was scored on."""
        folds = [fold for repeat in range(REPEATS) for fold in self.folds(1 + repeat)]
        defaults, tuned = self.scores([{}, values], folds)
        return Verdict.of(
            defaults, tuned, float(np.mean([len(fold.test) / len(fold.train) for fold in folds]))
        )
