"""The default preset's fitness functions.

The best of thousands of formulas, judged on a few labels, fits those labels' noise. So `teacher`
first fits a black box to a survey of random formulas, which averages that noise away, and lets it label
many made-up cases. Formulas are then evolved to agree with the black box.
"""

import numpy as np

import gefx
from gefx.plugins.companions import blends, disturbances
from gefx.plugins.explained import CLIP, Scorer, standardised, unexplained
from gefx.plugins.kernel import BALANCE, class_weights, likeness

SURVEY = 1500
COMPONENTS = 24
ONE_CLASS_RIDGE, MULTI_CLASS_RIDGES = 0.25, (0.1, 0.3, 1.0, 3.0)
FEATURE_RIDGE = {"one-class": 0.4, "multi-class": 0.05, "normal-only": 0.5}


def _indicators(context: gefx.FitnessContext) -> tuple[np.ndarray, np.ndarray]:
    """The real cases' classes, and their indicators (cases, classes). All faults are one class."""
    labels = context.labels[context.labels >= 0]
    labels = labels if context.task == "multi-class" else np.minimum(labels, 1)
    return labels, np.eye(labels.max() + 1, dtype=np.float32)[labels]


@gefx.fitness(batch=True, tasks=["one-class", "multi-class", "normal-only"])
def residual(context: gefx.FitnessContext) -> Scorer:
    """What a feature leaves unexplained of the labels; without labels, how far it repeats others."""
    indicators = _indicators(context)[1].T
    targets = np.zeros((len(indicators), len(context.labels)), np.float32)
    targets[:, context.labels >= 0] = indicators / np.sqrt(indicators.sum(axis=1, keepdims=True))
    return unexplained(
        targets[:0] if context.task == "normal-only" else targets, context, FEATURE_RIDGE[context.task]
    )


def best_ridge(kernel: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """The ridge with the least leave-one-out error. Noisy labels call for a larger one."""
    root = np.sqrt(weights)[:, None]
    sizes, axes = np.linalg.eigh(kernel * root * root.T)
    along = axes.T @ (targets * root)

    def error(ridge: float) -> float:
        inverse = 1 / (sizes[:, None] + ridge)
        return np.square(axes @ (along * inverse) / (np.square(axes) @ inverse)).sum()

    return min(MULTI_CLASS_RIDGES, key=error)


def _answers(context: gefx.FitnessContext) -> np.ndarray:
    """What kernel ridge regression on the survey says of every case, (cases, outputs)."""
    real, (labels, indicators) = context.labels >= 0, _indicators(context)
    survey = standardised(context.survey)
    survey -= survey[:, real].mean(axis=1, keepdims=True)
    survey /= survey[:, real].std(axis=1, keepdims=True) + 0.02  # the real cases set the units
    np.clip(survey, -CLIP, CLIP, out=survey)
    known, shares = survey[:, real], indicators / indicators.sum(axis=0)
    means = known @ shares
    within = np.maximum((known * known) @ shares - means * means, 0).mean(axis=1)
    # A formula that tells the classes apart counts for a little more in the kernel's distance.
    relevance = (means.var(axis=1) / (within + 0.05) + 1e-6) ** 0.25
    survey *= (relevance / np.sqrt(2 * (relevance * relevance).sum()))[:, None]
    kernel = likeness(survey.T, survey[:, real].T).astype(np.float64)
    if context.task == "multi-class":
        weights = class_weights(labels, BALANCE)
        targets, prior = indicators, weights @ indicators / len(labels)
        ridge = best_ridge(kernel[real], targets - prior, weights)
    else:  # a case that is like no other is a fault
        weights, targets, prior = class_weights(labels, 1), indicators[:, 1:], np.ones(1)
        ridge = ONE_CLASS_RIDGE
    system = kernel[real] + np.diag(ridge / weights)
    return kernel @ np.linalg.solve(system, targets - prior) + prior


@gefx.fitness(batch=True, companions=blends, survey=SURVEY)
def teacher(context: gefx.FitnessContext) -> Scorer:
    """What a feature leaves unexplained of a black box's answers, on real and made-up cases."""
    if not len(context.survey):
        return residual(context)
    if "lesson" not in context.memo:
        context.memo["lesson"] = _answers(context)
    return unexplained(context.memo["lesson"].T, context, FEATURE_RIDGE[context.task])


def _components(context: gefx.FitnessContext) -> np.ndarray:
    """The survey's main directions over the cases, (components, cases), in units of the normal spread."""
    normal = context.survey[:, context.labels == 0]
    spread = np.sqrt(normal.var(axis=1) + 0.01 * context.survey.var(axis=1))
    scaled = (context.survey - normal.mean(axis=1, keepdims=True)) / (spread[:, None] + 1e-300)
    survey = np.clip(scaled, -4, 4)
    survey -= survey.mean(axis=1, keepdims=True)
    sketch = context.rng.normal(size=(2 * COMPONENTS, survey.shape[1]))
    for _ in range(2):  # subspace iteration: a full decomposition would take longer than the search
        directions = np.linalg.qr(survey @ sketch.T)[0]
        sketch = directions.T @ survey
    sizes, axes = np.linalg.svd(sketch, full_matrices=False)[1:]
    # The power evens the sizes out a little, so that minor directions get features too.
    return (sizes[:, None] ** 0.75 * axes)[:COMPONENTS]


@gefx.fitness(batch=True, tasks=["normal-only"], companions=disturbances, survey=SURVEY // 3)
def coverage(context: gefx.FitnessContext) -> Scorer:
    """What a feature leaves unexplained of how a survey of formulas moves when normal cases are disturbed."""
    if not len(context.survey):
        return residual(context)
    if "components" not in context.memo:
        context.memo["components"] = _components(context)
    return unexplained(context.memo["components"], context, FEATURE_RIDGE[context.task])
