"""From formulas to standardised features and a fitted classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gefx.compute import Formula
from gefx.model import Features
from gefx.model.model import classifier_input
from gefx.registry import MULTI_CLASS, ClassifierPlugin
from gefx.registry.contracts import State
from gefx.search.extraction import Found, evolve_features
from gefx.search.monitor import Monitor
from gefx.search.plan import Plan
from gefx.search.problem import Problem

SEARCHING, CLASSIFYING, FOLDING, SAMPLING = range(4)
Lesson = tuple[np.ndarray, np.ndarray]


def stream(plan: Plan, *place: int) -> np.random.Generator:
    """The random numbers of one piece of work, whichever thread or process does it, and whenever."""
    return np.random.default_rng(np.random.SeedSequence(plan.seed, spawn_key=place))


@dataclass
class Extraction:
    """The features found so far, and the sliding (length, stride) that they are applied in, if any."""

    found: list[Found]
    sliding: tuple[int, int] | None = None

    def run(
        self,
        problem: Problem,
        rows: np.ndarray,
        plan: Plan,
        count: int,
        rng: np.random.Generator,
        monitor: Monitor,
    ) -> None:
        """Search `rows`. What has been finished stays in `found` if this is interrupted."""
        source: Iterator[Found]
        if plan.preset.slides:
            from gefx.search.windows import window_features

            self.sliding, source = window_features(problem, rows, plan, rng, monitor)
        else:
            source = evolve_features(problem, rows, plan, count, rng, monitor)
        for found in source:
            self.found.append(found)  # one at a time, for the sake of an interruption

    def standardised(self, problem: Problem, rows: np.ndarray, threads: int) -> tuple[Features, np.ndarray]:
        """Features scaled on `rows` (on the normal ones, in the one-class tasks), and their values for every case."""
        cases, count = problem.cases, len(self.found)
        formulas = [Formula(found.tree, cases.channels, problem.rate) for found in self.found]
        length = None if cases.ragged else int(cases.lengths[0])
        features = Features(
            formulas,
            cases.channels,
            cases.named,
            length,
            problem.rate,
            np.zeros(count),
            np.ones(count),
            self.sliding,
        )
        raw = features.raw(cases, threads)
        axes = (0, 2) if self.sliding else 0
        usual = raw[rows if problem.task == MULTI_CLASS else rows[problem.labels[rows] == 0]]
        centre, scale = usual.mean(axis=axes), np.ones(count)
        for values in (
            raw[rows],
            usual,
        ):  # a feature that is constant on the normal cases takes everyone's spread
            spread = values.std(axis=axes)
            scale = np.where(spread > 1e-13 * np.abs(centre), spread, scale)
        features = replace(features, centre=centre, scale=scale)
        return features, features.standardise(raw)

    def lesson(self, features: Features) -> Lesson | None:
        """The fitness's lesson, with the features standardised."""
        if self.sliding or (lesson := self.found[-1].lesson) is None:
            return None
        return features.standardise(lesson[0]), lesson[1]


def fit_classifier(
    task: str,
    classifier: ClassifierPlugin,
    features: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    lesson: Lesson | None = None,
) -> State:
    """A classifier with a `fit_lesson` method learns from the lesson, where there is one, and the labels."""
    if lesson is None or not hasattr(classifier.definition, "fit_lesson"):
        return classifier.fit(task, classifier_input(classifier, features), labels, rng)
    with classifier.blamed():
        return classifier.definition.fit_lesson(
            features, labels, lesson[0][:, : features.shape[1]], lesson[1], rng
        )


def fit_and_score(
    task: str,
    classifier: ClassifierPlugin,
    train: np.ndarray,
    labels: np.ndarray,
    test: np.ndarray,
    rng: np.random.Generator,
    lesson: Lesson | None = None,
) -> np.ndarray:
    """Distances or probabilities for `test`, from a classifier fitted to `train`."""
    state = fit_classifier(task, classifier, train, labels, rng, lesson)
    return classifier.score(task, state, classifier_input(classifier, test))
