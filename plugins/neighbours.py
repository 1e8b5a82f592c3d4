"""Classifiers that compare a case with the training cases nearest to it."""

import numpy as np

import gefx
from gefx.jit import kernel

State = dict[str, np.ndarray]
MAX_KEPT_CASES = 2_000
MAX_KEPT_VALUES = 200_000


def kept_rows(labels: np.ndarray, columns: int, rng: np.random.Generator) -> np.ndarray:
    """The rows to remember: all of them, or an equal sample of each class if that would make a large model."""
    most = min(MAX_KEPT_CASES, MAX_KEPT_VALUES // columns)
    if len(labels) <= most:
        return np.arange(len(labels))
    classes = np.unique(labels)
    share = max(2, most // len(classes))
    return np.sort(
        np.concatenate([rng.permutation(np.flatnonzero(labels == label))[:share] for label in classes])
    )


def squared_distances(features: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """(features, cases). Taken as differences, so that a case's result does not depend on its batch."""
    away = features[:, None, :] - cases
    return np.einsum("ijk,ijk->ij", away, away)


def batches(features: np.ndarray, cases: np.ndarray) -> list[np.ndarray]:
    step = max(1, 100_000 // cases.size)
    return [features[first : first + step] for first in range(0, len(features), step)]


def nearest_distance(features: np.ndarray, cases: np.ndarray, count: int) -> np.ndarray:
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


@kernel
def _nearest_on_a_line(values: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The distance from each test case to its nearest training case. Comparing all pairs vectorises; sorting does not."""
    distances, points = np.empty((len(values), len(test))), np.empty(len(test))
    last = len(train) - 1
    for candidate in range(len(values)):
        feature, nearest = values[candidate], distances[candidate]
        for case in range(len(test)):
            points[case], nearest[case] = feature[test[case]], np.inf
        for first in range(0, len(train), 4):
            a, b = feature[train[first]], feature[train[min(first + 1, last)]]
            c, d = feature[train[min(first + 2, last)]], feature[train[min(first + 3, last)]]
            for case in range(len(test)):
                point = points[case]
                nearer = lesser(
                    lesser(abs(point - a), abs(point - b)), lesser(abs(point - c), abs(point - d))
                )
                nearest[case] = lesser(nearer, nearest[case])
    return distances


def lesser(a: float, b: float) -> float:
    return a if a < b else b


@kernel
def _label_on_a_line(
    values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    found, points, nearest = (
        np.zeros((len(values), len(test)), np.int64),
        np.empty(len(test)),
        np.empty(len(test)),
    )
    for candidate in range(len(values)):
        feature, chosen = values[candidate], found[candidate]
        for case in range(len(test)):
            points[case], nearest[case] = feature[test[case]], np.inf
        for row in train:
            value, label = feature[row], labels[row]
            for case in range(len(test)):
                distance = abs(points[case] - value)
                chosen[case] = label if distance < nearest[case] else chosen[case]
                nearest[case] = lesser(distance, nearest[case])
    return found


@gefx.classifier(name="1nn")
class NearestNeighbour:
    """The distance to the nearest normal case, or the label of the nearest case."""

    fit_normal = staticmethod(remember_normal)
    fit_classes = staticmethod(remember_classes)
    search_distances = _nearest_on_a_line
    search_labels = _label_on_a_line

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        return nearest_distance(features, state["cases"], 1)

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        return neighbour_votes(state, features, 1)


@gefx.classifier(name="knn")
class Neighbours:
    """The mean distance to the nearest quarter of the normal cases, or a vote of the nearest few cases."""

    fit_normal = staticmethod(remember_normal)
    fit_classes = staticmethod(remember_classes)

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        return nearest_distance(features, state["cases"], max(1, len(state["cases"]) // 4))

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        return neighbour_votes(state, features, int(np.sqrt(len(state["cases"]))))
