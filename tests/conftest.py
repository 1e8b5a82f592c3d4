import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

from gefx.registry.catalogue import scratch

settings.register_profile("gefx", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("gefx")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that need it skip where it is absent."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def forget_plugins():
    """A plugin that a test registers must not join the searches of the tests after it."""
    with scratch():
        yield


@pytest.fixture(scope="session")
def oracle(shared):
    """The paper's primitives and fitness, written the obvious way."""
    return SimpleNamespace(**runpy.run_path(str(shared / "oracle" / "plain.py")))


@pytest.fixture(scope="session")
def bumps():
    """`bumps(cases, seed)` gives (X, y): noisy waves, where class k above 0 has a bump around point 20 k."""

    def make(cases=60, seed=0, classes=2, height=1.5):
        rng, time = np.random.default_rng(seed), np.arange(80)
        y = np.arange(cases) % classes
        bump = height * (y[:, None] > 0) * np.exp(-(((time - 20 * y[:, None]) / 4) ** 2))
        return np.sin(time / 5) + rng.normal(0, 0.3, (cases, 80)) + bump, y

    return make
