import numpy as np
import pytest


@pytest.fixture
def bumps():
    """`bumps(cases, seed, height)` gives (X, y): noise, with a bump in points 20 to 25 of the "bad" half."""

    def make(cases=48, seed=0, height=1.0):
        X = np.random.default_rng(seed).normal(size=(cases, 60))
        y = np.resize(["ok", "bad"], cases)
        X[y == "bad", 20:25] += height
        return X, y

    return make
