"""Signatures of river flow: a primitive in each form, and a view."""

import numpy as np

import gefx


@gefx.primitive
def flashiness(x: np.ndarray) -> float:
    """The Richards-Baker index: the path that the flow travels, over the total flow."""
    total = np.abs(x[1:]).sum()
    return np.abs(np.diff(x)).sum() / total if total else 0.0


@gefx.primitive(batch=True, parameters={"share": (0.05, 0.1, 0.5, 0.9, 0.95)})
def flow_exceeded(x: np.ndarray, share: float) -> np.ndarray:
    """The flow that is exceeded for this share of the time."""
    return np.quantile(x, 1 - share, axis=0)


@gefx.primitive(compiled=True, phrase="longest recession of {0}")
def longest_recession(x: np.ndarray) -> np.ndarray:
    """The most steps in a row for which the flow falls."""
    points, cases = x.shape
    run, longest = np.zeros(cases), np.zeros(cases)
    for t in range(1, points):
        for c in range(cases):
            run[c] = run[c] + 1 if x[t, c] < x[t - 1, c] else 0.0
            longest[c] = max(longest[c], run[c])
    return longest


@gefx.view(compiled=True, parameters={"alpha": (0.9, 0.925, 0.95, 0.98)}, phrase="the quick flow of {0}")
def quickflow(x: np.ndarray, alpha: float) -> np.ndarray:
    """What runs off after rain, above the base flow: one pass of the Lyne-Hollick filter."""
    quick = np.zeros_like(x)
    for t in range(1, len(x)):
        for c in range(x.shape[1]):
            quick[t, c] = max(0.0, alpha * quick[t - 1, c] + (1 + alpha) / 2 * (x[t, c] - x[t - 1, c]))
    return quick
