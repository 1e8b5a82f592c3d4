import numpy as np
import pytest

import gefx


def make_data(cases=45, channels=1, ragged=False, seed=0, labels=("ok", "bump", "tone"), **known):
    """Noise; the second label has a bump at points 20 to 29 of the last channel, and the third a tone."""
    rng = np.random.default_rng(seed)
    codes = np.arange(cases) % len(labels)
    X = rng.normal(size=(cases, channels, 80)) * 0.3
    X[codes == 1, -1, 20:30] += 3
    X[codes == 2, 0] += np.sin(np.arange(80) * 2 * np.pi * 0.2)
    X = X[:, 0] if channels == 1 else X
    if ragged:
        X = [case[..., : rng.integers(50, 81)] for case in X]
    return gefx.Dataset(X, np.array(labels)[codes], **known)


@pytest.fixture(scope="session")
def data():
    return make_data


@pytest.fixture(scope="session")
def tiny():
    return {"search": gefx.Search(population=30, generations=3), "random_state": 0}


@pytest.fixture(scope="session")
def known_formulas():
    """The first sees the bump, the second the tone, and the third nothing."""
    keep = ["mean(x[20:30])", "max(spectrum(x)[14:19])", "mean(x[60:80])"]
    return {"n_features": 3, "keep": keep, "random_state": 0}
