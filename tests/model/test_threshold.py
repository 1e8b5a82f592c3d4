import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from gefx.model import Calibration, auroc

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(("count", "asked", "given"), [(99, 0.05, 0.05), (30, 0.05, 0.05), (9, 0.05, 0.1)])
def test_new_normal_cases_pass_the_threshold_at_the_stated_rate(count, asked, given):
    thresholds, rates = zip(*(Calibration.of(RNG.random(count)).at(asked) for _ in range(1500)), strict=True)
    assert rates[0] == pytest.approx(given)
    assert 1 - np.mean(thresholds) == pytest.approx(given, abs=0.006)


def test_many_cases_are_thinned_without_moving_the_threshold():
    calibration = Calibration.of(np.arange(100_000.0))
    assert len(calibration.ranks) < 1000
    assert calibration.at(1e-4)[0] == pytest.approx(99_990, abs=0.01)
    assert calibration.at(0.05)[0] == pytest.approx(95_000, abs=0.1)


def test_auroc_agrees_with_scikit_learn_on_ties():
    faults = RNG.random(200) < 0.3
    distances = RNG.integers(5, size=200) + faults
    assert auroc(distances, faults) == pytest.approx(roc_auc_score(faults, distances))
