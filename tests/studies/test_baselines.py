import runpy

import numpy as np
import pandas as pd
import pycatch22
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gefx
from gefx.search import Settings
from gefx.studies import dtw, segments
from gefx.studies.fixed_features import catch22, nearest_by_features, primitives
from gefx.studies.methods import METHODS
from gefx.studies.scoring import Task, unreported

SEEDED = Settings(seed=0)


def plain_dtw(a, b, window):
    cost = np.full((a.shape[1] + 1, b.shape[1] + 1), np.inf)
    cost[0, 0] = 0
    for i in range(a.shape[1]):
        for j in range(max(0, i - window), min(b.shape[1], i + window + 1)):
            cost[i + 1, j + 1] = np.sum((a[:, i] - b[:, j]) ** 2) + min(
                cost[i, j], cost[i, j + 1], cost[i + 1, j]
            )
    return np.sqrt(cost[-1, -1])


def test_dtw_scores_each_case_by_its_nearest_normal_one(monkeypatch):
    monkeypatch.setattr(dtw, "PAIRS_IN_A_PIECE", 7)
    rng, y = np.random.default_rng(0), np.resize([0, 1], 12)
    train, test = (gefx.Dataset(rng.normal(size=(12, 2, 15)), y) for _ in range(2))
    nearest = [min(plain_dtw(case, normal, 2) for normal in train.X[y == 0]) for case in test.X]
    outcome = dtw.nearest_within(2, train, test, Task(("0",)), None, unreported)
    assert outcome.score == pytest.approx(roc_auc_score(y, nearest))


def spikes(places, heights):
    X = np.zeros((len(places), 1, 100))
    X[np.arange(len(places)), 0, places] = heights
    return X


def test_the_dtw_window_is_wide_where_shifts_are_noise_and_narrow_where_they_are_the_class():
    y, task = np.resize([0, 1], 12), Task(("0",))
    shifts_are_noise = gefx.Dataset(spikes(10 + np.arange(12) // 2 * 8, 1 + y / 5), y)
    shifts_are_the_class = gefx.Dataset(spikes(50 + 2 * y, 1), y)
    assert dtw.choose_windows(shifts_are_noise, [task], SEEDED, unreported) == [10]
    assert dtw.choose_windows(shifts_are_the_class, [task], SEEDED, unreported) == [1]
    assert dtw.choose_windows(shifts_are_the_class.take(y == 0), [task], SEEDED, unreported) == [10]


def test_dtw_is_left_out_on_series_too_long_for_its_table():
    data = gefx.Dataset(np.zeros((4, 1, dtw.MAX_POINTS + 1)), np.array([0, 0, 1, 1]))
    (outcome,) = dtw.nearest_by_dtw(data, data, [Task()], SEEDED, unreported)
    assert np.isnan(outcome.score)
    assert "5,000 points" in outcome.note


@pytest.mark.parametrize("unit", [1, 1e-9])
def test_change_points_find_planted_steps(unit):
    rng = np.random.default_rng(0)
    cases = np.repeat([0.0, 4, -3], [40, 100, 60]) + rng.normal(scale=0.3, size=(10, 1, 200))
    assert segments.change_points(list(cases * unit), rng) == pytest.approx([0, 0.2, 0.7, 1], abs=0.03)


@given(st.integers(2, 80))
def test_five_segments_cover_a_case_with_two_points_or_more_each(length):
    windows = [window for (window,) in segments.cut([np.arange(length)[None]], np.linspace(0, 1, 6))]
    assert min(map(len, windows)) >= 2
    assert set(np.concatenate(windows)) == set(range(length))
    assert length < 10 or sum(map(len, windows)) == length


def test_catch22_keeps_its_values_at_a_scale_that_would_crash_it():
    series = np.random.default_rng(0).normal(size=80).cumsum()
    assert catch22([series * 1e-200])[0] == pytest.approx(pycatch22.catch22_all(series)["values"])


def test_the_primitives_are_the_papers(shared):
    oracle = runpy.run_path(str(shared / "oracle" / "plain.py"))["PRIMITIVES"]
    windows = [np.random.default_rng(length).normal(size=length) for length in (9, 30, 12)]
    expected = [[function(window[None])[0] for function in oracle.values()] for window in windows]
    np.testing.assert_allclose(primitives(windows), expected, atol=1e-9)


def test_multi_class_1nn_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    train, test = rng.normal(size=(2, 300, 3)) * [1, 100, 0.01]
    labels = rng.integers(4, size=300)
    expected = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(train, labels).predict(test)
    assert (nearest_by_features(train, labels, test, Task()) == expected).all()


def test_catch22_reproduces_the_published_figure(shared):
    train, test = (
        gefx.read(shared / f"data/ucr/GunPoint/GunPoint_{part}.tsv.gz") for part in ("TRAIN", "TEST")
    )
    train.X, test.X = train.X[:, None], test.X[:, None]
    outcomes = METHODS["catch22-whole"](train, test, [Task(("1",)), Task(("2",))], SEEDED, unreported)
    published = pd.read_csv(shared / "peers" / "one_class.csv", index_col="set").catch22_1nn["GunPoint"]
    assert 100 * np.mean([outcome.score for outcome in outcomes]) == pytest.approx(published, abs=0.5)
