import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import gefx

QUICK = gefx.Search(population=30, generations=2)
pytestmark = pytest.mark.filterwarnings("ignore::gefx.errors.GefxWarning")


@parametrize_with_checks(
    [
        gefx.FeatureExtractor(2, search=QUICK, random_state=0),
        gefx.Detector(2, normal=None, search=QUICK, random_state=0),
        gefx.Classifier(4, search=QUICK, random_state=0),
    ],
)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)
