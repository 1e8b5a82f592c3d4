from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("gefx", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("gefx")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that need it skip where it is absent."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
