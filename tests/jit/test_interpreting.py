import numpy as np
import pytest

from gefx.jit import interpreted
from gefx.registry import everything
from gefx.registry.functions import COMPILED, probe_series

BUILT_IN = [one for one in everything() if getattr(one, "form", None) == COMPILED and one.built_in]


@pytest.mark.parametrize("cases", [2, 40])
@pytest.mark.parametrize("function", BUILT_IN, ids=lambda function: function.name)
def test_a_built_in_gives_the_same_bits_interpreted_and_compiled(function, cases):
    series = [probe_series(90, cases, channel) for channel in range(function.channels)]
    series[0][:, 0] = 3.0
    arguments = function.arguments(function.example_values(), 100)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(
            interpreted(function.definition)(*series, *arguments), function.kernel(*series, *arguments)
        )
