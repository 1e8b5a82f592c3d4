"""Classifiers on a single feature, for use inside a search. `values` is (candidates, cases)."""

import numpy as np

from gefx.jit import kernel


@kernel
def nearest_distance(values: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Each test case's distance to its nearest training case. All pairs are tried, since that vectorises."""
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
def nearest_label(values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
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


def neighbour_count(cases: int) -> int:
    return max(1, int(np.sqrt(cases) / 2))


def nearest_run(points: np.ndarray, point: float, count: int) -> int:
    """Where the `count` sorted points that lie nearest to `point` start."""
    low, high = 0, len(points) - count
    while low < high:
        middle = (low + high) // 2
        if point - points[middle] > points[middle + count] - point:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _neighbour_scores(
    ranked: np.ndarray, labels: np.ndarray, points: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean distance from each point to its neighbours among the sorted values, and their vote."""
    count, votes = neighbour_count(ranked.shape[1]), np.zeros(len(weights))
    distances, winners = np.zeros(points.shape), np.zeros(points.shape, np.int64)
    for row in range(len(points)):
        for case in range(points.shape[1]):
            first = nearest_run(ranked[row], points[row, case], count)
            for label in range(len(votes)):
                votes[label] = 0
            for other in range(first, first + count):
                label = labels[row, other]
                distances[row, case] += abs(ranked[row, other] - points[row, case]) / count
                votes[label] += weights[label]
                winners[row, case] = label if votes[label] > votes[winners[row, case]] else winners[row, case]
    return distances, winners


def _neighbours(
    values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    order = train[np.argsort(values[:, train], axis=1, kind="stable")]
    arrays = np.take_along_axis(values, order, axis=1), labels[order], values[:, test]
    return _neighbour_scores(
        *map(np.ascontiguousarray, arrays), 1 / np.maximum(np.bincount(labels[train]), 1)
    )


def neighbours_distance(values: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return _neighbours(values, np.zeros(values.shape[1], np.int64), train, test)[0]


def neighbours_label(
    values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    return _neighbours(values, labels, train, test)[1]


def centre_distance(values: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return np.abs(values[:, test] - values[:, train].mean(axis=1, keepdims=True))


def centre_label(values: np.ndarray, labels: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    classes = np.unique(labels[train])
    return classes[
        np.argmin([centre_distance(values, train[labels[train] == label], test) for label in classes], axis=0)
    ]
