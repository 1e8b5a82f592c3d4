"""What gefx knows of every plugin, and what it asks of a classifier."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gefx.errors import GefxError, PluginError

ONE_CLASS, NORMAL_ONLY, MULTI_CLASS = TASKS = ("one-class", "normal-only", "multi-class")
CORE = "core"

State = dict[str, np.ndarray]
Folds = list[tuple[np.ndarray, np.ndarray]]
Scorer = Callable[[np.ndarray], np.ndarray]


@dataclass(eq=False, kw_only=True)
class Plugin:
    """`kind` is primitive, view, fitness or classifier. `pack` is None for what the user registered."""

    kind: str
    name: str
    definition: Any
    description: str
    pack: str | None = None

    @property
    def module(self) -> str:
        return str(getattr(self.definition, "__module__", ""))

    @cached_property
    def built_in(self) -> bool:
        return self.module.startswith("gefx.")

    def failure(self, error: Exception) -> PluginError:
        """An error that names this plugin, for one that its code raised."""
        return PluginError(f'The {self.kind} "{self.name}" failed: {type(error).__name__}: {error}')

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report whatever goes wrong in the block as this plugin's failure."""
        try:
            yield
        except GefxError:
            raise
        except Exception as error:
            raise self.failure(error) from error


@dataclass(eq=False, kw_only=True)
class ClassifierPlugin(Plugin):
    """A class with `fit_normal` and `distance`, or `fit_classes` and `probabilities`, or all four."""

    @property
    def tasks(self) -> tuple[str, ...]:
        one_class = (ONE_CLASS, NORMAL_ONLY) if hasattr(self.definition, "fit_normal") else ()
        return one_class + ((MULTI_CLASS,) if hasattr(self.definition, "fit_classes") else ())

    @property
    def sequences(self) -> bool:
        """Whether it takes (cases, statistics, windows) in place of (cases, features)."""
        return bool(getattr(self.definition, "sequences", False))

    def fit(self, task: str, features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        """Fit to standardised features. In the one-class tasks, label 0 is normal."""
        with self.blamed():
            if task == MULTI_CLASS:
                state = self.definition.fit_classes(features, labels, rng)
            else:
                state = self.definition.fit_normal(features, labels == 0, rng)
            if not isinstance(state, dict):
                raise TypeError(f"its fit must return a dict of arrays, not {type(state).__name__}")
            return {name: np.asarray(value) for name, value in state.items()}

    def score(self, task: str, state: State, features: np.ndarray) -> np.ndarray:
        """Probabilities (cases, classes), or distances from normal (cases,)."""
        scores = self._scores(task, state, features)
        if not self.built_in and np.isnan(scores).any():  # NaN would pass any threshold as normal
            raise self.failure(ValueError("it gave NaN as a score"))
        return scores

    def _scores(self, task: str, state: State, features: np.ndarray) -> np.ndarray:
        try:
            method = self.definition.probabilities if task == MULTI_CLASS else self.definition.distance
            scores = np.asarray(method(state, features), dtype=np.float64)
            if scores.ndim != 1 + (task == MULTI_CLASS) or len(scores) != len(features):
                raise ValueError(f"it gave scores of shape {scores.shape} for {len(features)} cases")
        except GefxError:
            raise
        except Exception as error:
            raise self.failure(error) from error
        return scores

    def try_features(
        self, task: str, values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        """Fit each row of `values` (candidates, cases) as a lone feature on `train`, and apply it to `test`.

        Gives (candidates, test) distances, or predicted labels. Without a `search_distances` or
        `search_labels` of its own, the classifier is fitted once for each candidate, which is slow.
        """
        with self.blamed():
            if task == MULTI_CLASS and hasattr(self.definition, "search_labels"):
                return self.definition.search_labels(values, labels, train, test)
            if task != MULTI_CLASS and hasattr(self.definition, "search_distances"):
                return self.definition.search_distances(values, train, test)
        results = np.zeros((len(values), len(test)))
        for result, feature in zip(results, values, strict=True):
            scaled = ((feature - feature[train].mean()) / (feature[train].std() or 1.0))[:, None]
            if np.isfinite(scaled).all():
                state = self.fit(task, scaled[train], labels[train], np.random.default_rng(0))
                scores = self._scores(task, state, scaled[test])
                result[:] = scores.argmax(axis=1) if task == MULTI_CLASS else scores
        return results
