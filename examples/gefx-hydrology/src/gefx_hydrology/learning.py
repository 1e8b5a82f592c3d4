"""A fitness and a classifier for those who want a plain allowed range for each feature."""

import numpy as np

import gefx


@gefx.fitness(tasks=["one-class"])
def overlap(values: np.ndarray, context: gefx.FitnessContext) -> float:
    """The share of faults that lie in the normal range of this feature and of every earlier one."""
    features, is_normal = np.vstack([context.earlier, values]), context.labels == 0
    normal, faults = features[:, is_normal], features[:, ~is_normal]
    inside = (normal.min(axis=1)[:, None] <= faults) & (faults <= normal.max(axis=1)[:, None])
    return inside.all(axis=0).mean() + 0.1 * inside[-1].mean()


@gefx.classifier
class Box:
    """How far the worst feature lies from the middle of its normal range, in half ranges."""

    @staticmethod
    def fit_normal(features: np.ndarray, is_normal: np.ndarray, rng: np.random.Generator) -> dict:
        low, high = features[is_normal].min(axis=0), features[is_normal].max(axis=0)
        return {"middle": (low + high) / 2, "reach": np.where(high > low, (high - low) / 2, 1.0)}

    @staticmethod
    def distance(state: dict, features: np.ndarray) -> np.ndarray:
        return (np.abs(features - state["middle"]) / state["reach"]).max(axis=1)
