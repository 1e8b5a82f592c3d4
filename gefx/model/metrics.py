"""How good scores are."""

import numpy as np

from gefx.errors import DataError
from gefx.registry import MULTI_CLASS


def auroc(distances: np.ndarray, is_fault: np.ndarray) -> float:
    """The chance that a fault is farther from normal than a normal case is. Ties count half."""
    normal, faults = np.sort(distances[~is_fault]), distances[is_fault]
    if not len(normal) or not len(faults):
        raise DataError("An AUROC needs both normal cases and faults.")
    nearer = np.searchsorted(normal, faults, side="left") + np.searchsorted(normal, faults, side="right")
    return float(nearer.sum() / (2 * len(normal) * len(faults)))


def quality(task: str, scores: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """{"auroc"}, or {"accuracy", "balanced_accuracy"}, for labels as codes. The first is the headline."""
    if task != MULTI_CLASS:
        return {"auroc": auroc(scores, labels != 0)}
    right = scores.argmax(axis=1) == labels
    by_class = [right[labels == label].mean() for label in np.unique(labels)]
    return {"accuracy": float(right.mean()), "balanced_accuracy": float(np.mean(by_class))}
