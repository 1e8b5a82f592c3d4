import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import gefx


def test_a_pipeline_with_pandas_output(bumps):
    X, y = bumps()
    frame = pd.DataFrame(X, index=[f"p{row}" for row in range(60)]).add_prefix("t")
    pipeline = make_pipeline(gefx.FeatureExtractor(2, random_state=0), LogisticRegression())
    assert cross_val_score(pipeline, frame, y, cv=3).mean() > 0.9
    features = pipeline.set_output(transform="pandas").fit(frame, y)[0].transform(frame)
    assert (list(features.columns), list(features.index)) == (["f1", "f2"], list(frame.index))


def test_a_grid_search_over_a_detector(bumps):
    grid = {"grammar": ['start: "std(x[50:])"\n', "default"]}
    search = GridSearchCV(gefx.Detector(1, normal=0, false_alarm_rate=None, random_state=0), grid, cv=3)
    assert search.fit(*bumps()).best_params_ == {"grammar": "default"}


def test_scikit_learn_s_workers_get_the_user_s_plugins(bumps):
    gefx.primitive(lambda x: x[18:23].mean(), name="bump")
    assert cross_val_score(gefx.Classifier(1, keep=["bump(x)"]), *bumps(), cv=2, n_jobs=2).mean() > 0.9


def test_features_are_the_formulas_standardised_on_the_normal_training_cases(bumps):
    (X, y), T = bumps(), bumps(seed=1)[0]
    extractor = gefx.FeatureExtractor(normal=0, random_state=0).fit(X, y)
    for column, formula in zip(extractor.transform(T).T, extractor.formulas_, strict=True):
        again = gefx.Formula(str(formula))
        np.testing.assert_allclose(column, (again(T) - again(X[y == 0]).mean()) / again(X[y == 0]).std())
    assert extractor.n_candidates_ > 1000


@pytest.mark.parametrize(
    ("normal", "task"),
    [
        (1, "one-class"),
        ("1", "one-class"),
        ([1.0, 2], "one-class"),
        (None, "normal-only"),
        ("auto", "multi-class"),
    ],
)
def test_the_task_follows_from_the_labels(bumps, normal, task):
    assert gefx.FeatureExtractor(1, normal, keep=["std(x)"]).fit(*bumps(classes=3)).model_.task == task


@pytest.mark.parametrize("names", [["01", "é b"], [False, True], [-1.0, 2.0], [7, 3]])
def test_labels_come_back_as_they_went_in(bumps, tmp_path, names):
    X, y = bumps(height=4)
    labels = [names[label] for label in y]
    gefx.Classifier(1, keep=["max(x[15:25])"]).fit(X, pd.Series(labels)).save(tmp_path / "m.json")
    assert repr(gefx.load(tmp_path / "m.json").predict(X).tolist()) == repr(labels)


def test_channels_match_by_name_in_any_order(bumps):
    X, y = bumps()
    both = np.stack([X[::-1, ::-1] * 0.1, X], axis=1)
    classifier = gefx.Classifier(2, channels=["Gyro", "acc x"], random_state=0).fit(both, y)
    swapped = gefx.Dataset(both[:, ::-1], channels=("ACC X", "gyro"))
    np.testing.assert_array_equal(classifier.predict_proba(swapped), classifier.predict_proba(both))
    with pytest.raises(gefx.GefxError, match=r'channel.* "Gyro"'):
        classifier.predict(gefx.Dataset(both, channels=("acc x", "mag")))


def test_a_rare_class_is_recalled(bumps):
    X, y = bumps(600, height=0.7)
    rare = (y == 0) | (np.arange(600) < 30)
    T, u = bumps(400, 1, height=0.7)
    assert gefx.Classifier(3, random_state=0).fit(X[rare], y[rare]).predict(T[u == 1]).mean() > 0.7
