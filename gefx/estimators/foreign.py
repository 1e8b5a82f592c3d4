"""Any scikit-learn estimator in the place of a classifier plugin. A model that uses one cannot be saved."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from gefx.registry import ClassifierPlugin

State = dict[str, np.ndarray]


class _Wrapped:
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, rng: np.random.Generator, *data: np.ndarray) -> State:
        estimator = clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, int(rng.integers(1 << 31))))
        holder = np.empty((), dtype=object)
        holder[()] = estimator.fit(*data)
        return {"estimator": holder}


class _MultiClass(_Wrapped):
    def fit_classes(self, features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        return self._fit(rng, features, labels)

    def probabilities(self, state: State, features: np.ndarray) -> np.ndarray:
        estimator = state["estimator"].item()
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(features)
        return estimator.predict(features)[:, None] == estimator.classes_


class _OneClass(_Wrapped):
    def fit_normal(self, features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
        return self._fit(rng, features[is_normal])

    def distance(self, state: State, features: np.ndarray) -> np.ndarray:
        return -state["estimator"].item().score_samples(features)


def as_plugin(classifier: Any) -> Any:
    """Wrap a classifier, or an outlier detector that has `score_samples`. Anything else stays as it is."""
    if isinstance(classifier, type) or not hasattr(classifier, "get_params"):
        return classifier
    definition = _MultiClass(classifier) if is_classifier(classifier) else _OneClass(classifier)
    return ClassifierPlugin(
        kind="classifier", name=type(classifier).__name__, definition=definition, description=""
    )
