import numpy as np
from scipy.stats import zscore

import gefx
from gefx.registry.conformance import assert_conforms

X = np.random.default_rng(0).normal(size=(4, 40))
PROTOTYPE = np.round(np.sin(np.arange(16)), 2)


def textbook_dtw(x):
    cost = np.full((len(x) + 1, 17), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(len(x), 16):
        cost[i + 1, j + 1] = (x[i] - PROTOTYPE[j]) ** 2 + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return np.sqrt(cost[-1, -1])


def values(name, X):
    return gefx.Formula(f"{name}(x, {PROTOTYPE.tolist()})")(X)


def test_the_pack_conforms():
    assert_conforms("elastic")


def test_distances_follow_the_recurrence():
    np.testing.assert_allclose(values("dtw_distance", X), list(map(textbook_dtw, X)))
    np.testing.assert_allclose(values("dtw_shape", 5 * X + 1e4), list(map(textbook_dtw, zscore(X, axis=1))))


def test_a_stretched_prototype_is_at_no_distance():
    assert values("dtw_distance", np.repeat(PROTOTYPE, np.arange(16) % 3 + 1)[None]) == 0
