"""Odd input gives the right result, or one clear message."""

import numpy as np
import pytest

import gefx

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(40, 30)), np.arange(40) % 2
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::gefx.errors.GefxWarning")


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (gefx.Detector(normal="ok"), (X, Y), 'labels are "0", "1"'),
        (gefx.Detector(), (X, Y), "cannot guess"),
        (gefx.Detector(normal=1), (X,), "no labels"),
        (gefx.Detector(normal=1), (X, np.arange(40) < 2), "too few normal"),
        (gefx.Classifier(), (X, np.arange(40) < 1), "has 1 case"),
        (gefx.Classifier(), (X, Y * 0), "only one class"),
        (gefx.Classifier(), (X, RNG.random(40)), "continuous"),
        (gefx.Classifier(), (X, Y[:39]), "one label for each case"),
        (gefx.Classifier(), (X, Y, Y[:5]), "groups"),
        (gefx.Classifier(), (X, np.where(Y, np.nan, 1)), "missing label"),
        (gefx.Classifier(), (np.where(X > 2, np.inf, X), Y), "inf"),
        (gefx.Classifier(), (X * 0 + 3, Y), "Every value"),
        (gefx.Classifier(), (X * 0 + X[0], Y), "all alike"),
        (gefx.Detector(), (X * 0 + X[0],), "all alike"),
        (gefx.Classifier(), (X * 1e300, Y), "Change the data's units"),
        (gefx.Classifier(), (X * 1e-300, Y), "Change the data's units"),
        (gefx.Classifier(), (X[:, :1], Y), "at least 2 points"),
        (gefx.Classifier(0), (X, Y), "n_features"),
        (gefx.Classifier(preset="papers"), (X, Y), 'Did you mean "paper"'),
        (gefx.Classifier(classifier="centre"), (X, Y), "cannot do a multi-class task"),
        (gefx.Detector(fitness="paper"), (X,), "cannot do a normal-only task"),
        (gefx.Detector(false_alarm_rate=5), (X,), "between 0 and 1"),
        (gefx.Detector(keep=["mean(x[:99])"]), (X,), "reaches past"),
    ],
)
def test_one_clear_message(estimator, data, message):
    with pytest.raises(gefx.GefxError, match=message):
        estimator.fit(*data)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    "data",
    [
        (X[:, :2] + 6 * Y[:, None], Y),
        ((X + 6 * Y[:, None]) * 1e90, Y),
        ((X + 6 * Y[:, None]) * 1e-90, Y),
        (X + 6 * (np.arange(40) == 1)[:, None], (np.arange(40) == 1) * 1),
        ((X + 6 * Y[:, None])[:6], Y[:6]),
        (np.stack([X * 0, X + 6 * Y[:, None]], axis=1), Y),
        ([case[: 2 + row % 9] + 6 * Y[row] for row, case in enumerate(X)], Y),
        ((X + 6 * Y[:, None]).round().astype(np.int8), Y),
    ],
    ids=["two points", "huge", "tiny", "one fault", "six cases", "dead channel", "short and ragged", "int8"],
)
def test_the_right_result(preset, data):
    search = gefx.Search(population=100, generations=2)
    detector = gefx.Detector(2, normal=0, preset=preset, search=search, random_state=0).fit(*data)
    assert detector.score(*data) > 0.95
    assert np.isfinite(detector.decision_function(data[0])).all()


def test_normal_cases_that_are_all_the_same_still_give_a_detector():
    data = X * Y[:, None], Y
    np.testing.assert_array_equal(
        gefx.Detector(normal=0, random_state=0).fit(*data).predict(data[0]), 1 - 2 * Y
    )


def test_data_that_a_model_was_not_made_for_is_refused():
    detector = gefx.Detector(1, keep=["std(x)"], rate=100).fit(X)
    for data, message in [
        (X[:, :20], "30 points"),
        ([X[0], X[1, :20], X[2]], "case 1 has 20"),
        (np.stack([X, X], axis=1), "1 channel"),
        (X * 1e300, "not finite for case 0"),
        (gefx.Dataset(X, rate=50), "100 Hz"),
    ]:
        with pytest.raises(gefx.GefxError, match=message):
            detector.predict(data)
