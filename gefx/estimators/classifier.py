"""One of several classes."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import column_or_1d

from gefx.data import Dataset
from gefx.errors import DataError
from gefx.estimators.base import Evolved
from gefx.evolution import Search
from gefx.registry import MULTI_CLASS
from gefx.search import Problem


class Classifier(ClassifierMixin, Evolved):
    """Classify time series by evolved features. The parameters are those of `FeatureExtractor`."""

    def __init__(
        self,
        n_features: int | str = 20,
        preset: str = "default",
        grammar: Any = None,
        fitness: Any = None,
        classifier: Any = None,
        search: Search | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        *,
        packs: Any = None,
        keep: Any = None,
        start_from: Any = None,
        time_limit: float | None = None,
        rate: float | None = None,
        channels: Any = None,
        windows: Any = None,
    ) -> None:
        self.n_features, self.preset, self.grammar, self.fitness = n_features, preset, grammar, fitness
        self.classifier, self.search, self.random_state, self.n_jobs = (
            classifier,
            search,
            random_state,
            n_jobs,
        )
        self.packs, self.keep, self.start_from, self.time_limit = packs, keep, start_from, time_limit
        self.rate, self.channels, self.windows = rate, channels, windows

    def dataset(self, X: Any, y: Any = None, groups: Any = None) -> Dataset:
        data = super().dataset(X, y if y is None else column_or_1d(y, warn=True), groups)
        if data.y is None:
            raise DataError("A Classifier requires y to be passed, but the target y is None.")
        return data

    def _check_task(self, problem: Problem) -> None:
        if problem.task != MULTI_CLASS:
            raise DataError("There is only one class. To learn what normal looks like, use a Detector.")

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.labels

    def predict_proba(self, X: Any) -> np.ndarray:
        """(cases, classes), in the order of `classes_`."""
        return self._model_for(X).score(X, self.n_jobs)

    def predict(self, X: Any) -> np.ndarray:
        """A label for each case, spelled as in training."""
        return self._model_for(X).predict(X, self.n_jobs)
