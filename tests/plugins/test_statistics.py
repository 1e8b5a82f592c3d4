import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import gefx
from gefx.search.presets import PAPER_PRIMITIVES

RNG = np.random.default_rng(0)
KINDS = {
    "plain": lambda points: RNG.normal(size=(40, points)),
    "constant": lambda points: np.repeat([[0.0], [0.1], [-7.3], [1e6 + 0.1]], points, axis=1),
    "integer": lambda points: RNG.integers(-3, 4, size=(40, points)),
    "offset": lambda points: RNG.normal(size=(40, points)) + 1e6,
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_primitives_agree_with_the_oracle(oracle, kind):
    assert set(PAPER_PRIMITIVES) == set(oracle.PRIMITIVES)
    for points in 2, 3, 4, 17, 150:
        windows = KINDS[kind](points)
        for name, primitive in oracle.PRIMITIVES.items():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                expected = primitive(windows.astype(float))
            # Where the right value is 0, the oracle itself is only as good as its rounding.
            slack = 1e-6 * np.abs(expected).max() + 1e-14 * np.abs(windows).max()
            found = gefx.Formula(f"{name}(x)")(windows)
            np.testing.assert_allclose(
                found, expected, rtol=0, atol=slack, err_msg=f"{name}, {points} points"
            )


@given(st.integers(0, 1000), st.integers(3, 60), st.integers(1, 40))
def test_the_primitives_agree_with_scipy_on_any_shape(seed, points, cases):
    X = np.random.default_rng(seed).exponential(size=(cases, points))
    expected = {
        "std": X.std(1),
        "median": np.median(X, axis=1),
        "skew": stats.skew(X, axis=1),
        "kurtosis": stats.kurtosis(X, axis=1),
        "trend": np.polyfit(np.arange(points), X.T, 1)[0],
        "autocorr": stats.pearsonr(X[:, 1:], X[:, :-1], axis=1)[0],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(gefx.Formula(f"{name}(x)")(X), values, atol=1e-9)
