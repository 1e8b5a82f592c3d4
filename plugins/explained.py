"""How much of some targets a feature explains, beyond what the earlier features do."""

from collections.abc import Callable

import numpy as np

import gefx
from gefx.jit import summing_kernel

Scorer = Callable[[np.ndarray], np.ndarray]
CLIP = 3.0  # standard deviations: beyond this, an outlier counts no more
GUARD = 0.05  # against features that differ from an earlier one by noise alone


def standardise_into(feature: np.ndarray, out: np.ndarray) -> None:
    first, total, squares = feature[0], 0.0, 0.0
    for case in range(len(feature)):
        total += feature[case] - first
        squares += (feature[case] - first) * (feature[case] - first)
    mean, variance = first + total / len(feature), squares / len(feature) - (total / len(feature)) ** 2
    unit = 1 / np.sqrt(variance) if variance > 1e-300 else 0.0
    for case in range(len(feature)):
        scaled = (feature[case] - mean) * unit
        scaled = scaled if scaled < CLIP else CLIP
        out[case] = scaled if scaled > -CLIP else -CLIP


@summing_kernel
def _standardised(values: np.ndarray) -> np.ndarray:
    out = np.empty(values.shape, np.float32)
    for row in range(len(values)):
        standardise_into(values[row], out[row])
    return out


def standardised(values: np.ndarray) -> np.ndarray:
    """Each row with mean 0 and spread 1, then clipped. Single precision is enough to rank candidates."""
    return _standardised(np.ascontiguousarray(values))


def squared_products(feature: np.ndarray, directions: np.ndarray) -> float:
    """The sum of the squared dot products with the rows of `directions`, which come in fours."""
    total = 0.0
    for row in range(0, len(directions), 4):
        one, two, three, four = directions[row], directions[row + 1], directions[row + 2], directions[row + 3]
        a = b = c = d = np.float32(0)
        for case in range(len(feature)):
            a += feature[case] * one[case]
            b += feature[case] * two[case]
            c += feature[case] * three[case]
            d += feature[case] * four[case]
        total += float(a * a + b * b + c * c + d * d)
    return total


@summing_kernel
def _shares(values: np.ndarray, targets: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """For each candidate, the shares of its variance that lie along the targets, and along the basis."""
    shares, feature = np.empty((2, len(values))), np.empty(values.shape[1], np.float32)
    for row in range(len(values)):
        standardise_into(values[row], feature)
        total = squares = np.float32(0)
        for case in range(len(feature)):
            total += feature[case]
            squares += feature[case] * feature[case]
        size = squares - total * total / len(feature) + 1e-9
        shares[0, row], shares[1, row] = (
            squared_products(feature, targets) / size,
            squared_products(feature, basis) / size,
        )
    return shares


def _in_fours(rows: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(rows) + -len(rows) % 4, rows.shape[1]), np.float32)
    padded[: len(rows)] = rows
    return padded


def unexplained(targets: np.ndarray, context: gefx.FitnessContext, ridge: float) -> Scorer:
    """A loss: the share of the variance of `targets` (outputs, cases) that a candidate would still leave.

    The earlier features are fitted with a ridge, so that a later one may repeat a little of the signal.
    Without targets, the loss is how much of the candidate itself the earlier features explain.
    """
    earlier = standardised(context.earlier).astype(np.float64)
    earlier -= earlier.mean(axis=1, keepdims=True)
    gram = earlier @ earlier.T + ridge * earlier.shape[1] * np.eye(len(earlier))
    basis = np.linalg.inv(np.linalg.cholesky(gram)) @ earlier
    targets = targets - targets.mean(axis=1, keepdims=True)
    targets /= np.sqrt((targets * targets).sum()) + 1e-300
    fitted = targets @ basis.T
    left, remaining = targets - fitted @ basis, 1 - (fitted * fitted).sum()
    if context.growing and len(targets) > 1:  # a further term must serve the same purpose as the first
        left = fitted[:, -1:].T @ left / (np.linalg.norm(fitted[:, -1]) + 1e-300)
    left, basis = _in_fours(left), _in_fours(basis)

    def loss(values: np.ndarray) -> np.ndarray:
        useful, known = _shares(np.ascontiguousarray(values), left, basis)
        return remaining - useful / (1 + GUARD + ridge - known) if len(left) else known

    return loss
