import time
from collections import Counter

import numpy as np
import pytest

import gefx
from gefx.errors import GefxWarning
from gefx.grammar import load_grammar
from gefx.search import Interrupted, Settings, fit_model, make_problem
from gefx.search.sampling import in_few_lengths, sample_rows
from gefx.search.sums import split_sum

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot support a false-alarm rate")


def fitted(X, y=None, progress=None, **settings):
    return fit_model(gefx.Dataset(X, y), Settings(**{"seed": 0} | settings), progress)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("shape", ["plain", "channels", "ragged"])
def test_a_planted_fault_is_found(bumps, preset, shape):
    def data(seed):
        X, y = bumps(80, seed)
        if shape == "channels":
            return np.stack([np.random.default_rng(seed).normal(size=X.shape), X], axis=1), y
        return ([case[: 60 + row % 21] for row, case in enumerate(X)] if shape == "ragged" else X), y

    model, (X, y) = fitted(*data(0), normal=0, preset=preset, false_alarm_rate=None), data(1)
    assert model.evaluate(model.score(X), y)["auroc"] > 0.95
    assert {"plain": "x", "channels": "x1", "ragged": "part("}[shape] in str(model)
    np.testing.assert_array_equal(model.score(X[7:8]), model.score(X)[7:8])


def test_default_formulas_are_short_and_distinct(bumps):
    X, y = bumps(classes=3, height=6)
    model = fitted(X, y, normal=0, n_features=6, false_alarm_rate=None)
    assert max(formula.size for formula in model.formulas) <= 3
    assert np.abs(np.corrcoef(model.transform(X).T) - np.eye(6)).max() < 1 - 1e-9


@pytest.mark.parametrize("fault", ["spike", "gain", "level", "noise", "frequency"])
def test_normal_cases_alone_are_enough(bumps, fault):
    model, X = fitted(bumps(80, classes=1)[0], false_alarm_rate=None), bumps(100, 1, classes=1)[0]
    time, faults = np.arange(80), X[50:]
    faults += {
        "spike": 4 * (time == 10 + np.arange(50)[:, None]),
        "gain": 0.5 * faults,
        "level": 0.4,
        "noise": np.random.default_rng(0).normal(0, 0.4, faults.shape),
        "frequency": np.sin(time / 4.2) - np.sin(time / 5),
    }[fault]
    assert gefx.model.auroc(-model.score(X), np.arange(100) >= 50) > 0.85


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_do_not_matter(bumps, scale, offset):
    (X, y), (T, u) = bumps(height=0.7), bumps(400, 1, height=0.7)
    plain, moved = (
        fitted(X * a + b, y, normal=0, false_alarm_rate=None) for a, b in ((1, 0), (scale, offset))
    )
    expected = plain.evaluate(plain.score(T), u)["auroc"]
    assert moved.evaluate(moved.score(T * scale + offset), u)["auroc"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("cases", [60, 1400])
def test_the_number_of_jobs_changes_nothing(bumps, cases):
    X, y = bumps(cases)
    one, two = (fitted(X, y, normal=0, n_features=2, n_jobs=jobs) for jobs in (1, 2))
    assert (one.formulas, one.threshold) == (two.formulas, two.threshold)
    np.testing.assert_array_equal(one.score(X), two.score(X))


def test_auto_stops_when_held_out_quality_does(bumps):
    model = fitted(*bumps(height=5), normal=0, n_features="auto")
    assert len(model.formulas) == 1
    assert model.run["added"]["held_out"]


def test_a_kept_formula_comes_first_and_a_seed_can_win(bumps):
    X, y = bumps()
    grammar, seed = 'start: "std(x[40:]" WINDOW ")"\n', "mean(x[17:24])"
    model = fitted(X, y, n_features=2, grammar=grammar, keep=["min(x)"], start_from=[seed])
    assert str(model.formulas[0]) == "min(x)"
    assert str(model.formulas[1]).startswith("mean(")


def test_a_grammar_that_runs_out_gives_fewer_features(bumps):
    with pytest.warns(GefxWarning, match="only 2 distinct"):
        assert len(fitted(*bumps(), grammar='start: "mean(x)" | "std(x)" | "2 * std(x)"\n').formulas) == 2


def test_only_a_plain_weighted_sum_is_split_into_terms():
    assert split_sum(load_grammar("default"))[1] == 3
    assert split_sum(load_grammar("paper"))[1] == 1
    assert split_sum(load_grammar('start: t "+" WEIGHT "*" t\nt: "std(x" WINDOW ")"\n'))[1] == 1


def test_an_interruption_keeps_the_finished_features(bumps):
    def progress(stage, done):
        if stage.startswith("feature 3"):
            raise KeyboardInterrupt

    X, y = bumps()
    with pytest.raises(Interrupted) as caught:
        fitted(X, y, progress, normal=0)
    model = caught.value.model
    assert model.transform(X).shape == (60, 2)
    assert model.evaluate(model.score(X), y)["auroc"] > 0.9
    with pytest.raises(gefx.GefxError, match="no threshold yet"):
        model.predict(X)


def test_a_time_limit_cuts_the_generations_short(bumps, monkeypatch):
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    model = fitted(*bumps(), normal=0, preset="paper", time_limit=200)
    assert [1 < len(history) < 41 for history in model.run["history"]] == [True] * 3
    assert model.threshold is not None


def test_a_sample_keeps_rare_faults_and_many_normal_cases():
    labels = np.repeat([0, 1, 2], [5000, 3000, 7])
    problem = make_problem(gefx.Dataset(np.random.default_rng(0).random((8007, 4)), labels), 0)
    rows = sample_rows(problem, np.arange(8007), 1000, np.random.default_rng(0))
    assert Counter(labels[rows].tolist()) == {0: 500, 1: 493, 2: 7}


def test_trimming_takes_little_from_each_end():
    problem = make_problem(gefx.Dataset([np.arange(length, dtype=float) for length in range(5, 400)]))
    trimmed = in_few_lengths(problem).cases
    assert len(set(trimmed.lengths)) < 40
    for case, length in zip(trimmed.series, range(5, 400), strict=True):
        assert max(case[0, 0], length - 1 - case[0, -1]) <= 0.05 * length + 0.5
