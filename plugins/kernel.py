"""Kernel ridge regression on the features: the default classifier where there are labels."""

import numpy as np

import gefx
from gefx.plugins import lines
from gefx.plugins.neighbours import (
    MAX_KEPT_VALUES,
    State,
    balanced_sample,
    batches,
    softened,
    squared_distances,
)

MAX_CASES = 8_000
CENTRES_A_FEATURE, MAX_CENTRES = 30, 400
RIDGE = 0.25
BALANCE = 0.5  # of class weights: 1 would recall rare classes best, and 0 be right most often
LABEL_WEIGHT = 0.25  # of a real label, against one of the teacher's answers
FAR = 0.7  # what the one-class surface levels off at: a strange case is less surely a fault than a known one
NOVELTY = 0.03
SHARPNESS = 2


def likeness(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The Gaussian kernel, (points, centres), by one matrix product."""
    products = 2 * points @ centres.T
    products -= (points * points).sum(axis=1, keepdims=True)
    products -= (centres * centres).sum(axis=1)
    return np.exp(np.minimum(products, 0, out=products), out=products)


def class_weights(labels: np.ndarray, balance: float) -> np.ndarray:
    """A weight for each case, averaging 1. At `balance` 1 every class weighs the same."""
    weights = np.bincount(labels)[labels] ** -float(balance)
    return weights / weights.mean()


def labelled(
    features: np.ndarray, labels: np.ndarray, one_class: bool, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """A bounded sample of cases, their targets and their weights. The one-class target is 1 for a fault."""
    labels = np.minimum(labels, 1) if one_class else labels
    targets = labels[:, None] * 1.0 if one_class else np.eye(labels.max() + 1)[labels]
    rows = balanced_sample(labels, MAX_CASES, rng)
    return features[rows], targets[rows], class_weights(labels[rows], 1 if one_class else BALANCE)


def regress(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> State:
    """Fit with a sample of the cases as centres. Far from them all, the one-class output is FAR."""
    cases, count = features.shape
    middle, spread = features.mean(axis=0), features.std(axis=0)
    state = {
        "middle": middle,
        "spread": np.where(spread > 0, spread, 1),
        "width": np.array(np.sqrt(2 * count)),
    }
    points = placed(state, features)
    size = min(cases, CENTRES_A_FEATURE * (count + 1), MAX_CENTRES, max(20, MAX_KEPT_VALUES // count))
    centres = points[np.sort(rng.choice(cases, size, replace=False, p=weights / weights.sum()))]
    prior = np.full(1, FAR) if targets.shape[1] == 1 else weights @ targets / weights.sum()
    design = likeness(points, centres) * np.sqrt(weights)[:, None]
    system = design.T @ design + RIDGE * (likeness(centres, centres) + 1e-4 * np.eye(size))
    heights = np.linalg.solve(system, design.T @ ((targets - prior) * np.sqrt(weights)[:, None]))
    return state | {"centres": centres, "heights": np.ascontiguousarray(heights.T), "prior": prior}


def placed(state: State, features: np.ndarray) -> np.ndarray:
    return softened((features - state["middle"]) / state["spread"]) / state["width"]


def outputs(state: State, points: np.ndarray) -> np.ndarray:
    centres, parts = state["centres"], []
    for part in batches(points, centres):
        parts.append(np.einsum("ij,kj->ik", np.exp(-squared_distances(part, centres)), state["heights"]))
    return np.concatenate(parts) + state["prior"]


@gefx.classifier(name="kernel")
class KernelRidge:
    """A smooth surface over the features: 0 among normal cases, 1 among faults, and rising far from both."""

    search_distances = staticmethod(lines.neighbours_distance)  # a quick stand-in on a single feature
    search_labels = staticmethod(lines.neighbours_label)

    @staticmethod
    def fit_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> State:
        points, targets, weights = labelled(features, (~is_normal).astype(int), True, rng)
        return regress(points, targets, weights, rng)

    @staticmethod
    def fit_classes(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> State:
        points, targets, weights = labelled(features, labels, False, rng)
        return regress(points, targets, weights, rng)

    @staticmethod
    def fit_lesson(
        features: np.ndarray,
        labels: np.ndarray,
        examples: np.ndarray,
        answers: np.ndarray,
        rng: np.random.Generator,
    ) -> State:
        """Learn from the labelled cases and from the teacher's answers together."""
        points, targets, weights = labelled(features, labels, answers.shape[1] == 1, rng)
        weights = np.append(weights * LABEL_WEIGHT, np.ones(len(examples)))
        return regress(np.vstack([points, examples]), np.vstack([targets, answers]), weights, rng)

    @staticmethod
    def distance(state: State, features: np.ndarray) -> np.ndarray:
        points = placed(state, features)
        # The surface levels off far from the data, so a second term takes a wild case past any threshold.
        return outputs(state, points)[:, 0] + NOVELTY * (points * points).sum(axis=1)

    @staticmethod
    def probabilities(state: State, features: np.ndarray) -> np.ndarray:
        # Regression shrinks towards the prior, which a power undoes.
        odds = np.maximum(outputs(state, placed(state, features)), 0.02) ** SHARPNESS
        return odds / odds.sum(axis=1, keepdims=True)
