from pathlib import Path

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
