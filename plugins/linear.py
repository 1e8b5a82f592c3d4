"""The two simplest classifiers."""

import numpy as np

import gefx
from gefx.plugins import lines
from gefx.plugins.neighbours import State, balanced_sample

MAX_CASES = 50_000


@gefx.classifier
class Centre:
    """The distance from the mean of the normal cases."""

    search_distances = staticmethod(lines.centre_distance)

    @staticmethod
    def fit_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
        return {"centre": features[is_normal].mean(axis=0)}

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        return np.sqrt(((features - state["centre"]) ** 2).sum(axis=1))


@gefx.classifier
class Logistic:
    """Logistic regression, with classes weighted equally."""

    search_labels = staticmethod(lines.centre_label)  # on a single feature, close to the nearest class mean

    @staticmethod
    def fit_classes(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        from sklearn.linear_model import LogisticRegression

        rows = balanced_sample(labels, MAX_CASES, rng)
        fitted = LogisticRegression(class_weight="balanced", max_iter=1000).fit(features[rows], labels[rows])
        weights, offsets = fitted.coef_, fitted.intercept_
        if len(weights) == 1:  # of two classes, scikit-learn gives the second's odds only
            weights, offsets = np.vstack([0 * weights, weights]), np.append(0, offsets)
        return {"weights": weights, "offsets": offsets}

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        logits = np.einsum("ik,jk->ij", features, state["weights"]) + state["offsets"]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
