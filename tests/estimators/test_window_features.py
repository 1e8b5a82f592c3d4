import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from sklearn.utils.estimator_checks import parametrize_with_checks

import gefx
from gefx.errors import DataError, GefxError

X = np.random.default_rng(0).normal(size=(6, 53)).cumsum(axis=1)


def basic(w):
    counts = [len(find(w)[0]) for find in (signal.argrelmax, signal.argrelmin)]
    return [w.max(), w.mean(), np.ptp(w), w.var(), *counts, stats.kurtosis(w)]


def extended(w):
    moments = [np.mean(w**2), np.mean(w**3), *stats.moment(w, [3, 4])]
    slope = np.polyfit(np.arange(len(w)), w, 1)[0]
    return [*basic(w), *moments, slope, abs(w).max(), abs(np.diff(w)).max(), np.diff(w).mean()]


def plain(statistics, X, length=20, stride=10):
    """(cases, windows, statistics), one window at a time."""
    starts = range(0, X.shape[1] - length + 1, stride)
    return np.array([[statistics(case[start : start + length]) for start in starts] for case in X])


@given(length=st.integers(2, 53), stride=st.integers(5, 60))
def test_channels_agree_with_numpy(length, stride):
    found = gefx.WindowFeatures(length, stride, output="channels", standardise=False).fit_transform(X[:2])
    np.testing.assert_allclose(found, plain(basic, X[:2], length, stride).transpose(0, 2, 1), atol=1e-10)


def test_the_interleaved_output_goes_window_after_window():
    windows = gefx.WindowFeatures(20, 10, "extended", standardise=False).fit(X)
    np.testing.assert_allclose(windows.transform(X), plain(extended, X).reshape(6, -1), atol=1e-10)
    assert list(windows.get_feature_names_out()[14:16]) == ["f15_w1", "f1_w2"]


def test_scaling_is_by_the_training_datas_standard_deviation():
    train, test = plain(basic, X), plain(basic, 3 * X)
    expected = (test - train.mean(axis=(0, 1))) / train.std(axis=(0, 1))
    windows = gefx.WindowFeatures(20, 10).fit(X)
    np.testing.assert_allclose(windows.transform(3 * X), expected.reshape(6, -1), atol=1e-10)


def test_a_constant_statistic_stays_at_zero():
    assert abs(gefx.WindowFeatures(4, 2).fit_transform(np.full((7, 30), 0.1))).max() < 1e-12


def test_it_takes_formulas_and_a_users_primitive():
    @gefx.primitive
    def last(x):
        return x[-1]

    windows = gefx.WindowFeatures(20, 10, ["last", "min(x[2:5]) * std(diff(x))"], standardise=False)
    expected = plain(lambda w: [w[-1], w[2:5].min() * np.diff(w).std()], X)
    np.testing.assert_allclose(windows.fit_transform(X), expected.reshape(6, -1))


@pytest.mark.parametrize(
    ("channels", "formulas"),
    [
        (["a", "b"], ["max(a)", "max(b)", "min(a)", "min(b)"]),
        (["x", "y"], ["max(x)", "max(y)", "min(x)"]),
    ],
)
def test_statistics_apply_to_each_channel(channels, formulas):
    windows = gefx.WindowFeatures(20, 10, ["max", "min(x)"], "channels", standardise=False, channels=channels)
    found = windows.fit_transform(np.stack([X, -X], axis=1))
    assert list(map(str, windows.formulas_)) == formulas
    np.testing.assert_array_equal(found[:, 1], plain(np.max, -X))


@pytest.mark.parametrize(("points", "size"), [(500, (20, 10)), (60, (8, 4)), (5, (5, 2))])
def test_the_default_window_follows_the_data(points, size):
    assert gefx.WindowFeatures().fit(np.eye(3, points)).model_.features.sliding == size


def test_it_is_saved_and_loaded(tmp_path):
    windows = gefx.WindowFeatures(20, 10, ["basic", gefx.Formula("min(diff(x))")], "channels").fit(X)
    windows.save(tmp_path / "windows.json")
    loaded = gefx.load(tmp_path / "windows.json")
    np.testing.assert_array_equal(loaded.transform(2 * X), windows.transform(2 * X))
    np.testing.assert_array_equal(loaded.fit_transform(X), windows.transform(X))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 54}, "does not fit in cases of 53"),
        ({"length": 1}, "length must be a whole number"),
        ({"stride": 0}, "stride must be a whole number"),
        ({"stride": 2.5}, "stride must be a whole number"),
        ({"output": "rows"}, "output must be"),
        ({"statistics": []}, "statistics must be"),
        ({"statistics": "extnded"}, 'Did you mean "extended"'),
        ({"statistics": ["kurtossis"]}, 'Did you mean "kurtosis"'),
        ({"statistics": "evolved"}, 'preset="windows"'),
        ({"length": 10, "statistics": "mean(x[5:15])"}, "reaches past the 10 points"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(GefxError, match=message):
        gefx.WindowFeatures(**options).fit(X)


def test_other_lengths_are_refused():
    with pytest.raises(DataError, match="case 1 has 40"):
        gefx.WindowFeatures(20, 10).fit([X[0], X[1, :40]])
    with pytest.raises(DataError, match="needs series of 50 points"):
        gefx.WindowFeatures(20, 10).fit(X[:, :50]).transform(X)


@parametrize_with_checks([gefx.WindowFeatures()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
