"""From formulas to standardised features and a fitted classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gefx.compute import Formula
from gefx.data import make_folds
from gefx.data.dataset import take_rows
from gefx.model import Features
from gefx.model.model import classifier_input
from gefx.registry import MULTI_CLASS, ClassifierPlugin
from gefx.registry.contracts import State
from gefx.search.extraction import Found, evolve_features
from gefx.search.monitor import Monitor
from gefx.search.plan import Plan
from gefx.search.problem import Problem

SEARCHING, CLASSIFYING, FOLDING, SAMPLING = range(4)
SPLIT_FOLDS = 5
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
        """Features scaled on `rows` (the normal ones, if there is a normal), and every case's values."""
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
    problem: Problem,
    rows: np.ndarray,
    classifier: ClassifierPlugin,
    values: np.ndarray,
    rng: np.random.Generator,
    lesson: Lesson | None = None,
) -> State:
    """Fit to `rows` of the standardised values.

    A classifier with `fit_lesson` also gets the lesson, if there is one. One with `fit_split` holds cases
    out for itself, and is told which where there are groups to keep whole.
    """
    features, labels = classifier_input(classifier, values[rows]), problem.labels[rows]
    with classifier.blamed():
        if lesson is not None and hasattr(classifier.definition, "fit_lesson"):
            examples = lesson[0][:, : features.shape[1]]
            return classifier.definition.fit_lesson(features, labels, examples, lesson[1], rng)
        if problem.groups is not None and hasattr(classifier.definition, "fit_split"):
            split = make_folds(
                labels, SPLIT_FOLDS, rng, problem.groups[rows], take_rows(problem.spans, rows)
            )[0]
            return classifier.definition.fit_split(features, labels, split, rng)
    return classifier.fit(problem.task, features, labels, rng)
