"""Classifiers that compare a case with the training cases nearest to it."""

import numpy as np

import gefx
from gefx.plugins import lines

State = dict[str, np.ndarray]
MAX_KEPT_CASES = 2_000
MAX_KEPT_VALUES = 200_000


def balanced_sample(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """All the rows; or, if there are over `most`, at most an equal share from each class."""
    if len(labels) <= most:
        return np.arange(len(labels))
    classes = np.unique(labels)
    share = max(2, most // len(classes))
    return np.sort(
        np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:share] for label in classes])
    )


def kept_rows(labels: np.ndarray, columns: int, rng: np.random.Generator) -> np.ndarray:
    """The rows that a model file has room for."""
    return balanced_sample(labels, min(MAX_KEPT_CASES, MAX_KEPT_VALUES // columns), rng)


def squared_distances(features: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """(features, cases). Taken as differences, so that a case's result does not depend on its batch."""
    away = features[:, None, :] - cases
    return np.einsum("ijk,ijk->ij", away, away)


def softened(features: np.ndarray) -> np.ndarray:
    """Unchanged near 0 and logarithmic far out, so that one wild feature does not drown the rest."""
    return 3 * np.arcsinh(features / 3)


def batches(features: np.ndarray, cases: np.ndarray) -> list[np.ndarray]:
    step = max(1, 100_000 // cases.size)
    return [features[first : first + step] for first in range(0, len(features), step)]


def mean_distance(features: np.ndarray, cases: np.ndarray, count: int) -> np.ndarray:
    """The mean distance to the `count` nearest cases."""
    nearest = [np.sort(squared_distances(part, cases))[:, :count].copy() for part in batches(features, cases)]
    return np.sqrt(np.concatenate(nearest)).sum(axis=1) / count


def neighbour_votes(state: State, features: np.ndarray, count: int) -> np.ndarray:
    """Each class's share of the `count` nearest cases, whose votes have the weights in the state."""
    cases, labels = state["cases"], state["labels"]
    order = [
        np.argsort(squared_distances(part, cases), kind="stable")[:, :count].copy()
        for part in batches(features, cases)
    ]
    votes = np.zeros((len(features), len(state["weights"])))
    for rank, voters in enumerate(labels[np.concatenate(order)].T):
        votes[np.arange(len(features)), voters] += state["weights"][voters] * (1 - rank / count)
    return votes / votes.sum(axis=1, keepdims=True)


def remember_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
    normal = features[is_normal]
    return {"cases": normal[kept_rows(np.zeros(len(normal)), features.shape[1], rng)]}


def remember_classes(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
    """A vote counts for less the larger its class is."""
    rows = kept_rows(labels, features.shape[1], rng)
    return {
        "cases": features[rows],
        "labels": labels[rows],
        "weights": 1 / np.maximum(np.bincount(labels[rows]), 1),
    }


@gefx.classifier(name="1nn")
class NearestNeighbour:
    """The distance to the nearest normal case, or the label of the nearest case."""

    fit_normal = staticmethod(remember_normal)
    fit_classes = staticmethod(remember_classes)
    search_distances = lines.nearest_distance
    search_labels = lines.nearest_label

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        return mean_distance(features, state["cases"], 1)

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        return neighbour_votes(state, features, 1)


@gefx.classifier(name="knn")
class Neighbours:
    """The mean distance to the nearest few normal cases, or a vote of the nearest few cases."""

    fit_classes = staticmethod(remember_classes)
    search_distances = staticmethod(lines.neighbours_distance)
    search_labels = staticmethod(lines.neighbours_label)

    @staticmethod
    def fit_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
        cases = remember_normal(features, is_normal, rng)["cases"]
        return {"cases": softened(cases), "count": np.array(lines.neighbour_count(len(cases)))}

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        return mean_distance(softened(features), state["cases"], int(state["count"]))

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        return neighbour_votes(state, features, max(1, int(np.sqrt(len(state["cases"])) / 2)))
