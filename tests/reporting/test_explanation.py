import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gefx
from gefx.errors import DataError, ModelError
from gefx.reporting.reasons import Reason, supports


@pytest.fixture(scope="module")
def training(data):
    return data(90, ids=np.array([f"train-{row}" for row in range(90)]), rate=100)


@pytest.fixture(scope="module")
def detector(training, known_formulas):
    return gefx.Detector(normal="ok", **known_formulas).fit(training)


def test_a_fault_is_put_down_to_the_feature_that_is_out_of_range(detector, training, data):
    new = data(seed=1, ids=np.array([f"p-{row}" for row in range(45)]))
    found = gefx.explain(detector, new, "p-4")
    normal, value = training.X[::3, 20:30].mean(axis=1), new.X[4, 20:30].mean()
    first = found.reasons[0]
    assert (found.case, found.label, found.prediction) == ("p-4", "bump", "fault")
    assert found.score == pytest.approx(detector.score_samples(new)[4])
    assert (first.feature, first.out_of_range, first.windows) == ("f1", True, ["x between 0.2 s and 0.3 s"])
    assert first.value == pytest.approx(value)
    assert first.usual == pytest.approx(np.percentile(normal, [2.5, 97.5]))
    assert first.deviation == pytest.approx((value - normal.mean()) / normal.std())
    distances = np.linalg.norm(detector.transform(training)[::3] - detector.transform(new)[4], axis=1)
    assert found.nearest == f"train-{3 * distances.argmin()}"
    assert found.nearest_distance == pytest.approx(distances.min())
    assert "above the usual" in str(found) and found.nearest in str(found)
    assert json.loads(json.dumps(found.to_dict()))["reasons"][0]["formula"] == "mean(x[20:30])"


def test_a_training_case_is_not_its_own_neighbour(detector, training):
    assert gefx.explain(detector, training, "train-0").nearest != "train-0"


def test_the_default_case_is_the_least_normal(detector, data):
    X = data(seed=1).X
    assert gefx.explain(detector, X).case == str(detector.score_samples(X).argmin())


def test_ids(detector, data):
    X = data(seed=1).X
    assert gefx.explain(detector, pd.DataFrame(X, index=np.arange(45) + 100), "104.0").score == pytest.approx(
        detector.score_samples(X)[4]
    )
    with pytest.raises(DataError, match="go by 0 to 44"):
        gefx.explain(detector, X, 45)
    with pytest.raises(DataError, match='Did you mean "pump-1"'):
        gefx.explain(detector, gefx.Dataset(X[:2], ids=np.array(["pump-1", "fan"])), "pump1")
    with pytest.raises(DataError, match='2 cases have the id "a"'):
        gefx.explain(detector, gefx.Dataset(X[:2], ids=np.array(["a", "a"])), "a")


@pytest.mark.parametrize("classifier", [None, "1nn"])
def test_a_class_is_put_down_to_the_feature_that_favours_it(classifier, data, known_formulas):
    estimator = gefx.Classifier(classifier=classifier, **known_formulas).fit(data(labels=("ok", "bump")))
    found = gefx.explain(estimator, data(seed=1), 1)
    assert (found.prediction, found.runner_up, found.reasons[0].feature) == ("bump", "ok", "f1")
    assert found.reasons[0].rival[1] < 1 < found.reasons[0].usual[0]
    assert 'What favoured "bump" over "ok"' in str(found)


def test_supports_are_the_terms_of_an_additive_model():
    class Additive:
        def score_features(self, features):
            return np.column_stack([features @ [2.0, -1.0, 0.0], np.zeros(len(features))])

    rivals = np.random.default_rng(0).normal(size=(16, 3))
    found = supports(Additive(), np.array([1.0, 3.0, 5.0]), rivals, 0, 1)
    np.testing.assert_allclose(found, ([1, 3, 5] - rivals.mean(axis=0)) * [2, -1, 0], atol=1e-12)


def test_a_sliding_feature_names_its_window(data, tiny):
    windows = {"length": 10, "stride": 10, "statistics": ["mean"]}
    detector = gefx.Detector(normal="ok", preset="windows", windows=windows, **tiny).fit(data(90))
    new = data(seed=1)
    for given in new, new.take(np.array([1, 1])):
        assert gefx.explain(detector, given, 1).reasons[0].windows == ["x in points 20 to 29"]


def test_models_that_cannot_predict(detector, data):
    model = replace(detector.model_, calibration=None)
    assert "no threshold" in str(gefx.explain(model, data(), 1))
    assert gefx.explain(replace(model, classifier=None), data()).reasons[0].out_of_range
    with pytest.raises(ModelError, match="features only"):
        gefx.explain(replace(model, classifier=None, task="multi-class"), data(), 1)


def test_numbers_keep_the_digits_that_a_narrow_range_needs():
    reason = Reason("f1", "", "", [], 101326.7012, (101325.0123, 101325.4567), True, 9.0)
    assert reason.standing.startswith("101326.7, above the usual 101325.01 to 101325.46 (9.0 standard")


def test_a_notebook_shows_formulas_and_explanations_as_text(detector, data):
    assert (
        "mean of x between 0.2 s and 0.3 s<br><code>mean(x[20:30])"
        in detector._repr_mimebundle_()["text/html"]
    )
    shown = gefx.explain(detector, data(labels=("<b>", "bump")), 0)._repr_html_()
    assert "&lt;b&gt;" in shown and "<b>" not in shown
