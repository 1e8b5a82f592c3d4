"""Normal or fault."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.metaestimators import available_if

from gefx.data.names import listing
from gefx.errors import SettingsError
from gefx.estimators.base import Evolved
from gefx.evolution import Search
from gefx.model import auroc
from gefx.registry import MULTI_CLASS
from gefx.search import Problem


class Detector(OutlierMixin, Evolved):
    """Tell normal cases from faults, seen or not, by a few evolved features.

    Parameters
    ----------
    n_features : by default 3, or 20 where there are no faults to learn from.
    false_alarm_rate : the share of normal cases that `predict` may flag. The threshold comes from
        repeating the search within folds; None spares that work, and leaves only `score_samples`.
        `set_params(false_alarm_rate=...)` moves the threshold of a fitted detector at once.

    The other parameters and the attributes are those of `FeatureExtractor`.
    """

    def __init__(
        self,
        n_features: int | str | None = None,
        normal: Any = "auto",
        preset: str = "default",
        grammar: Any = None,
        fitness: Any = None,
        classifier: Any = None,
        search: Search | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        false_alarm_rate: float | None = 0.05,
        *,
        packs: Any = None,
        keep: Any = None,
        start_from: Any = None,
        time_limit: float | None = None,
        rate: float | None = None,
        channels: Any = None,
        windows: Any = None,
    ) -> None:
        self.n_features, self.normal, self.preset, self.grammar = n_features, normal, preset, grammar
        self.fitness, self.classifier, self.search, self.random_state = (
            fitness,
            classifier,
            search,
            random_state,
        )
        self.n_jobs, self.false_alarm_rate, self.packs, self.keep = n_jobs, false_alarm_rate, packs, keep
        self.start_from, self.time_limit, self.rate, self.channels = start_from, time_limit, rate, channels
        self.windows = windows

    def _check_task(self, problem: Problem) -> None:
        if problem.task == MULTI_CLASS:
            raise SettingsError(
                f"A Detector cannot guess which of the labels {listing(problem.names)} is normal. "
                "Pass normal=LABEL, or normal=None to take every case as normal."
            )

    def set_params(self, **params: Any) -> Self:
        if params.get("false_alarm_rate") is not None and hasattr(self, "model_") and self.model_.calibration:
            self.model_ = self.model_.with_false_alarm_rate(params["false_alarm_rate"])
        return super().set_params(**params)

    @property
    def offset_(self) -> float | None:
        """The threshold: a case whose score is below it is a fault."""
        return self.model_.threshold

    def score_samples(self, X: Any) -> np.ndarray:
        """A score for each case. Higher is more normal."""
        return self._model_for(X).score(X, self.n_jobs)

    def decision_function(self, X: Any) -> np.ndarray:
        """The score less the threshold: negative for a fault."""
        return self.score_samples(X) - self.model_.need_threshold()

    def predict(self, X: Any) -> np.ndarray:
        """+1 for a normal case, -1 for a fault."""
        return self._model_for(X).predict(X, self.n_jobs)

    def fit_predict(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Fit, and predict the training cases themselves."""
        return self.fit(X, y, groups).predict(X)

    @available_if(lambda self: self.normal is not None)
    def score(self, X: Any, y: Any) -> float:
        """The AUROC of normal against every other label."""
        return auroc(-self.score_samples(X), self.model_.codes(y) != 0)
