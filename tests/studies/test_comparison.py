import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import gefx
from gefx.errors import DataError, SettingsError
from gefx.studies.methods import METHODS

QUICK = {
    "search": gefx.Search(population=30, generations=3),
    "n_features": 2,
    "fitness": "residual",
    "random_state": 0,
}
BASELINES = ["dtw", "catch22", "primitives"]


def test_the_searches_score_as_the_estimators_do(bumps):
    (X, y), test = bumps(), bumps(seed=1)
    table = gefx.compare(X, y, test=test, normal="ok", skip=BASELINES, **QUICK)
    at_random = QUICK | {"search": gefx.Search(population=30, generations=3, fresh=1)}
    expected = [
        gefx.Detector(normal="ok", false_alarm_rate=None, **each).fit(X, y).score(*test)
        for each in (QUICK, at_random)
    ]
    assert table.score.tolist() == pytest.approx(expected)
    table = gefx.compare(X, y, test=test, skip=BASELINES, **QUICK)
    assert table.attrs["metric"] == "accuracy"
    assert table.score["gefx"] == pytest.approx(gefx.Classifier(**QUICK).fit(X, y).score(*test))


def test_every_method_runs_in_folds_reports_progress_and_ignores_the_jobs(bumps):
    (X, y), seen = bumps(24, height=6), {}
    one = gefx.compare(X, y, normal="ok", cv=2, progress=seen.__setitem__, **QUICK)
    two = gefx.compare(X, y, normal="ok", cv=2, n_jobs=2, **QUICK)
    pd.testing.assert_frame_equal(one.drop(columns="seconds"), two.drop(columns="seconds"))
    assert list(one.index) == [stage.split()[0] for stage in seen] == list(METHODS)
    assert min(seen.values()) == pytest.approx(1)
    assert one.features[["gefx", "primitives-whole", "primitives-five", "catch22-five"]].tolist() == [
        2,
        17,
        85,
        110,
    ]
    assert one.score[["gefx", "dtw", "primitives-five"]].min() > 0.9


def test_channels_match_by_name_and_lengths_may_differ():
    rng, y = np.random.default_rng(0), np.resize([0, 1], 20)
    train, test = (
        [rng.normal(size=(2, rng.integers(20, 30))) + np.array([[5 * label], [0]]) for label in y]
        for _ in "ab"
    )
    train[0][0, 5] = np.nan
    swapped = gefx.Dataset([case[::-1] for case in test], y, channels=("b", "a"))
    table = gefx.compare(train, y, test=swapped, channels=("a", "b"), **QUICK)
    assert table.features["catch22-whole"] == 44
    assert table.score[["gefx", "dtw", "primitives-whole"]].min() > 0.9


def test_a_trait_of_the_group_earns_nothing():
    rng, groups = np.random.default_rng(0), np.arange(24).repeat(4)
    X = rng.normal(size=(24, 30))[groups] + rng.normal(scale=0.01, size=(96, 30))
    options = {"skip": ["gefx", "random", "catch22", "dtw"], "random_state": 0}
    assert gefx.compare(X, groups % 2, **options).score.min() > 0.95
    assert gefx.compare(X, groups % 2, groups=groups, **options).score.max() < 0.8


def test_training_on_normal_cases_alone_needs_test_data(bumps):
    X, y = bumps(height=6)
    normal = X[y == "ok"], y[y == "ok"]
    assert gefx.compare(*normal, test=bumps(seed=1, height=6), **QUICK).score["dtw"] > 0.9
    with pytest.raises(DataError, match="only normal cases"):
        gefx.compare(*normal)


def test_bad_input_is_refused(bumps):
    X, y = bumps()
    with pytest.raises(SettingsError, match='Did you mean "dtw"'):
        gefx.compare(X, y, skip="dwt")
    for test, message in [
        ((X, None), "needs labels"),
        ((X, y[:5]), "48 cases and 5 labels"),
        ((X[::2], y[::2]), "both normal cases and faults"),
        ((X[:, :50], y), "60 points"),
    ]:
        with pytest.raises(DataError, match=message):
            gefx.compare(X, y, test=test, normal="ok")


@pytest.fixture
def benchmark_script():
    return runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "comparison.py"))


def test_the_benchmarks_correction_is_holms(benchmark_script):
    p_values = [0.04, 0.001, 0.03, 0.6, 0.011, 0.9]
    assert benchmark_script["holm"](p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_benchmark_resumes(benchmark_script, bumps, tmp_path, capsys):
    for seed, name in enumerate(["a/a_TRAIN", "a/a_TEST", "b/b_TRAIN", "b/b_TEST"]):
        X, y = bumps(12, seed)
        (path := tmp_path / "sets" / f"{name}.tsv").parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, np.column_stack([y == "ok", X]), delimiter="\t", fmt="%g")
    arguments = [
        str(tmp_path / "sets"),
        "--cache",
        str(tmp_path),
        "--methods",
        "gefx@paper",
        "catch22-whole",
    ]
    benchmark_script["main"]([*arguments, "--first", "1"])
    capsys.readouterr()
    benchmark_script["main"](arguments)
    printed = capsys.readouterr()
    assert (printed.err.count(" on a:"), printed.err.count(" on b:")) == (0, 2)
    assert "p (Holm)" in printed.out
