import numpy as np
import pycatch22
import pytest

import gefx
from gefx.grammar import load_grammar
from gefx.registry import pack
from gefx.registry.conformance import assert_conforms

X = np.random.default_rng(0).normal(size=(3, 150)).cumsum(axis=1)
NAMES = [f"c22_{row['short_name']}" for row in pycatch22.feature_table()]


def test_the_pack_and_its_grammar_hold_all_22():
    assert [plugin.name for plugin in pack("catch22")] == sorted(NAMES)
    assert [choice.symbols[0].text for choice in load_grammar("catch22").rules["catch22"]] == NAMES
    assert_conforms("catch22")


@pytest.mark.parametrize("scale", [1, 2.0**-600, 2.0**600])
def test_values_are_pycatch22s_even_at_scales_that_crash_it(scale):
    found = np.column_stack([gefx.Formula(f"{name}(x)")(X * scale) for name in NAMES])
    np.testing.assert_array_equal(found, [pycatch22.catch22_all(x)["values"] for x in X])


def test_one_tiny_value_among_zeros():
    assert np.isfinite(gefx.Formula("c22_outlier_timing_pos(x)")(np.eye(50)[-1:] * 1e-200))
