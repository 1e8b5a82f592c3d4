"""The probes of a fitness function and of a classifier. Each says what is wrong, or gives None."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from gefx.registry.catalogue import everything
from gefx.registry.conformance.timing import best_seconds, in_words
from gefx.registry.contracts import (
    MULTI_CLASS,
    NORMAL_ONLY,
    ClassifierPlugin,
    Folds,
    State,
)
from gefx.registry.fitness_contract import FitnessContext, FitnessPlugin

CASES = 90


def _example(task: str) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and (4, cases) features: one that tells the labels apart, then noise."""
    labels = np.arange(CASES) % 3 if task == MULTI_CLASS else (np.arange(CASES) % 3 == 2).astype(np.int64)
    features = np.random.default_rng(0).normal(size=(4, CASES))
    features[0] += 8 * labels
    return labels, features


def _in_every_task(tasks: tuple[str, ...], probes: dict[str, Any]) -> dict[str, Callable[[], str | None]]:
    def run(probe: Callable[[str], str | None]) -> str | None:
        return next((f"In the {task} task: {problem}" for task in tasks if (problem := probe(task))), None)

    return {name: partial(run, probe) for name, probe in probes.items()}


class FitnessProbes:
    def __init__(self, fitness: FitnessPlugin) -> None:
        self.fitness = fitness

    def by_name(self) -> dict[str, Callable[[], str | None]]:
        probes = {
            "finite": self.finite,
            "deterministic": self.deterministic,
            "lower is better": self.lower_is_better,
            "input unchanged": self.input_unchanged,
        }
        return _in_every_task(self.fitness.tasks, probes)

    def _scorer(self, task: str, earlier: int = 0) -> Callable[[np.ndarray], np.ndarray]:
        labels, features = _example(task)
        trains = np.ones(CASES, dtype=bool) if task == MULTI_CLASS else labels == 0
        tests = [np.arange(CASES) * 3 // CASES == fold for fold in range(3)]
        folds: Folds = [(np.flatnonzero(trains & ~test), np.flatnonzero(test)) for test in tests]
        classifiers = [
            plugin
            for plugin in everything()
            if isinstance(plugin, ClassifierPlugin) and task in plugin.tasks and not plugin.sequences
        ]
        method = "search_labels" if task == MULTI_CLASS else "search_distances"
        quickest = max(classifiers, key=lambda plugin: (plugin.built_in, hasattr(plugin.definition, method)))
        rng = np.random.default_rng(1)
        survey = (
            rng.normal(size=(self.fitness.survey, CASES)) + rng.normal(size=(self.fitness.survey, 1)) * labels
        )
        return self.fitness.scorer(
            FitnessContext(task, labels, features[4 - earlier :], quickest, rng, lambda: folds, survey)
        )

    def _losses(self, task: str, earlier: int = 0) -> np.ndarray:
        return self._scorer(task, earlier)(_example(task)[1][:2])

    def finite(self, task: str) -> str | None:
        for earlier in 0, 2:
            if not np.isfinite(self._losses(task, earlier)).all():
                return f"it gives NaN or infinity for an ordinary feature, after {earlier} earlier ones."
        return None

    def deterministic(self, task: str) -> str | None:
        same = np.array_equal(self._losses(task), self._losses(task))
        return None if same else "the same input gave two losses. Draw random numbers from context.rng alone."

    def lower_is_better(self, task: str) -> str | None:
        telling, noise = self._losses(task)
        if task == NORMAL_ONLY or telling < noise:  # without real faults, a fitness may want other things
            return None
        return f"a feature that separates the labels has loss {telling:.3g}, and noise has {noise:.3g}."

    def input_unchanged(self, task: str) -> str | None:
        self._scorer(task)(given := _example(task)[1])
        return None if np.array_equal(given, _example(task)[1]) else "it writes into its input."

    def speed(self) -> str:
        task = self.fitness.tasks[0]
        scorer, values = self._scorer(task), np.tile(_example(task)[1], (10, 1))
        return f"{in_words(best_seconds(lambda: scorer(values)) / len(values))} a candidate, on {CASES} cases"


class ClassifierProbes:
    def __init__(self, classifier: ClassifierPlugin) -> None:
        self.classifier = classifier
        self._state = cache(lambda task: self._fit(task, self._features(task)))  # a network's fit is slow

    def by_name(self) -> dict[str, Callable[[], str | None]]:
        probes = {
            "shape": self.shape,
            "can be saved": self.can_be_saved,
            "learns": self.learns,
            "deterministic": self.deterministic,
            "cases apart": self.cases_apart,
            "constant features": self.constant_features,
            "input unchanged": self.input_unchanged,
        }
        return _in_every_task(self.classifier.tasks, probes)

    def _features(self, task: str) -> np.ndarray:
        features = np.ascontiguousarray(_example(task)[1].T)
        return np.repeat(features[:, :, None], 8, axis=2) if self.classifier.sequences else features

    def _fit(self, task: str, features: np.ndarray) -> State:
        """To two thirds of the cases, or in the normal-only task to the normal ones among those."""
        labels, train = _example(task)[0], slice(2 * CASES // 3)
        rows = np.flatnonzero(labels[train] == 0) if task == NORMAL_ONLY else train
        return self.classifier.fit(task, features[rows], labels[rows], np.random.default_rng(0))

    def _scores(self, task: str, features: np.ndarray | None = None) -> np.ndarray:
        """Of the example; or of other features, after a fit to those."""
        if features is None:
            return self.classifier.score(task, self._state(task), self._features(task))
        return self.classifier.score(task, self._fit(task, features), features)

    def shape(self, task: str) -> str | None:
        scores = self._scores(task)
        if task != MULTI_CLASS or (
            scores.shape[1] == 3 and scores.min() >= 0 and np.allclose(scores.sum(1), 1)
        ):
            return None
        return "probabilities must have a column for each class, and add up to 1."

    def can_be_saved(self, task: str) -> str | None:
        for name, value in self._state(task).items():
            if not isinstance(name, str) or value.dtype.kind not in "fiub" or not np.isfinite(value).all():
                return f'"{name}" in its state is no array of finite numbers, so no model file can hold it.'
        return None

    def learns(self, task: str) -> str | None:
        scores, labels = self._scores(task)[-CASES // 3 :], _example(task)[0][-CASES // 3 :]
        if task == MULTI_CLASS:
            right = (scores.argmax(axis=1) == labels).mean()
            return None if right > 0.7 else f"it gets only {right:.0%} of well-separated classes right."
        farther = np.median(scores[labels == 1]) > np.median(scores[labels == 0])
        return None if farther else "plain faults get no greater distance than normal cases."

    def deterministic(self, task: str) -> str | None:
        same = np.array_equal(self._scores(task), self._scores(task, self._features(task)))
        return None if same else "the same input gave two results. Draw random numbers from rng alone."

    def cases_apart(self, task: str) -> str | None:
        features = self._features(task)
        score = partial(self.classifier.score, task, self._state(task))
        alone = np.concatenate([score(features[[case]]) for case in range(3)])
        same = np.allclose(score(features)[:3], alone, atol=1e-6)
        return None if same else "a case's score depends on the cases that are scored with it."

    def constant_features(self, task: str) -> str | None:
        features = self._features(task)
        features[:, 1] = 0
        finite = np.isfinite(self._scores(task, features)).all()
        return None if finite else "a constant feature gives scores that are not finite."

    def input_unchanged(self, task: str) -> str | None:
        self._scores(task, given := self._features(task))
        return None if np.array_equal(given, self._features(task)) else "it writes into its input."

    def speed(self) -> str:
        task = self.classifier.tasks[0]
        seconds = best_seconds(lambda: self._scores(task, self._features(task)))
        return f"{in_words(seconds)} to fit and score {CASES} cases"
