import numpy as np

import gefx
from gefx.registry.conformance import assert_conforms

STORM = np.array([[2.0, 6.0, 4.0, 3.0, 2.0, 3.0]])


def test_every_plugin_keeps_its_contract():
    assert_conforms("hydrology")


def test_values_worked_by_hand():
    assert gefx.Formula("flashiness(x)")(STORM) == 0.5
    assert gefx.Formula("flow_exceeded(x, 0.5)")(STORM) == 3
    assert gefx.Formula("longest_recession(x)")(STORM) == 3
    assert np.isclose(gefx.Formula("max(quickflow(x, 0.9))")(STORM), 0.95 * 4)
