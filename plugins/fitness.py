"""The default fitness functions."""

from collections.abc import Callable

import numpy as np

import gefx
from gefx.jit import summing_kernel

Scorer = Callable[[np.ndarray], np.ndarray]


@summing_kernel
def _closeness(values: np.ndarray, normal: np.ndarray, weights: np.ndarray, widen: float) -> np.ndarray:
    candidates, cases = values.shape
    losses = np.empty(candidates)
    for candidate in range(candidates):
        feature = values[candidate]
        centre = overall = 0.0
        for case in range(cases):
            centre += normal[case] * feature[case]
        variance = 0.0
        for case in range(cases):
            away = feature[case] - centre
            variance += (normal[case] + widen / cases) * away * away
        for case in range(cases):
            away = feature[case] - centre
            overall += weights[case] / (1 + away * away / (4 * variance))
        losses[candidate] = overall
    return losses


@gefx.fitness(batch=True, tasks=["one-class"])
def separation(context: gefx.FitnessContext) -> Scorer:
    """How near to normal the faults lie, above all those that earlier features miss."""
    is_normal = context.labels == 0
    normal, widen = is_normal / is_normal.sum(), 2 / is_normal.sum()
    away = (context.earlier - (context.earlier * normal).sum(axis=1, keepdims=True)) ** 2
    far = (away / (away * (normal + widen / len(normal))).sum(axis=1, keepdims=True)).sum(axis=0)
    weights = ~is_normal / (1 + far / 4)
    weights /= weights.sum()
    return lambda values: _closeness(values, normal, weights, widen)


def shuffled(cases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.stack([np.roll(case, rng.integers(case.shape[1]), axis=1) for case in cases])


gefx.fitness(lambda context: separation(context), name="stability", batch=True, tasks=[], decoys=shuffled)


@gefx.fitness(batch=True, tasks=["multi-class"])
def residual(context: gefx.FitnessContext) -> Scorer:
    """How little a feature explains of what the earlier ones get wrong."""
    earlier = np.vstack([np.ones(len(context.labels)), context.earlier])
    basis = np.linalg.qr(earlier.T)[0]
    targets = np.eye(context.labels.max() + 1)[context.labels]
    targets -= basis @ (basis.T @ targets)

    def loss(values: np.ndarray) -> np.ndarray:
        values = values - values.mean(axis=1, keepdims=True)
        return -((values @ targets) ** 2).sum(axis=1) / (values * values).sum(axis=1) / (targets**2).sum()

    return loss
