"""Equation 2 of the first paper."""

from collections.abc import Callable

import numpy as np

import gefx
from gefx.jit import kernel, summing_kernel


@kernel
def _auroc(distances: np.ndarray, normal: int) -> np.ndarray:
    """For each row, whose first `normal` columns are normal cases and the rest faults. Ties count half."""
    candidates, cases = distances.shape
    areas = np.empty(candidates)
    for candidate in range(candidates):
        faults, wins = distances[candidate, normal:], 0
        for case in range(normal):
            distance = distances[candidate, case]
            for fault in range(len(faults)):
                wins += int(faults[fault] > distance) + int(faults[fault] >= distance)
        areas[candidate] = wins / (2 * normal * (cases - normal))
    return areas


@summing_kernel
def _redundancy(values: np.ndarray, rows: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The mean squared correlation, over `rows`, with earlier features (centred, of unit length)."""
    result, feature = np.zeros(len(values)), np.empty(len(rows))
    for candidate in range(len(values)):
        total = squares = 0.0
        for case in range(len(rows)):
            feature[case] = values[candidate, rows[case]] - values[candidate, rows[0]]
            total += feature[case]
        for case in range(len(rows)):
            feature[case] -= total / len(rows)
            squares += feature[case] * feature[case]
        for other in range(len(earlier) if squares > 0 else 0):
            product = 0.0
            for case in range(len(rows)):
                product += feature[case] * earlier[other, case]
            result[candidate] += product * product / squares / len(earlier)
    return result


@kernel
def _varies(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    result = np.zeros(len(values), np.bool_)
    for candidate in range(len(values)):
        for row in rows:
            if values[candidate, row] != values[candidate, rows[0]]:
                result[candidate] = True
                break
    return result


def _unit_rows(features: np.ndarray) -> np.ndarray:
    centred = features - features[:, :1]
    centred = centred - centred.mean(axis=1, keepdims=True)
    lengths = np.sqrt((centred * centred).sum(axis=1, keepdims=True))
    return np.ascontiguousarray(centred / np.where(lengths > 0, lengths, 1))


@gefx.fitness(batch=True)
def paper(context: gefx.FitnessContext) -> Callable[[np.ndarray], np.ndarray]:
    """The chosen classifier's error in three folds, plus the mean squared correlation with earlier features.

    The error is 1 - AUROC, or with several classes 1 - balanced accuracy.
    """
    labels, multi_class = context.labels, context.task == "multi-class"
    folds = []
    for train, test in context.folds:
        test = test[np.argsort(labels[test], kind="stable")]
        sizes = np.bincount(labels[test])
        weights = 1 / (sizes[labels[test]] * np.count_nonzero(sizes))
        folds.append((train, test, sizes[0], weights, _unit_rows(context.earlier[:, train])))
    must_vary = np.arange(len(labels)) if multi_class else np.flatnonzero(labels == 0)

    def loss(values: np.ndarray) -> np.ndarray:
        total = np.where(_varies(values, must_vary), float(len(folds)), np.inf)
        for train, test, normal, weights, earlier in folds:
            results = context.classifier.try_features(context.task, values, labels, train, test)
            total -= (
                ((results == labels[test]) * weights).sum(axis=1) if multi_class else _auroc(results, normal)
            )
            if len(earlier):
                total += _redundancy(values, train, earlier)
        return total / len(folds)

    return loss
