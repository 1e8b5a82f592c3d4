"""Estimates and thresholds must come from cases that the search did not fit."""

import numpy as np
import pytest

import gefx
from gefx.errors import GefxWarning
from gefx.plugins.linear import Logistic
from gefx.search import Settings, cross_validate, make_problem


def noise(seed):
    return gefx.Dataset(np.random.default_rng(seed).normal(size=(120, 30)), np.arange(120) % 2)


def offset_groups(seed):
    rng, groups = np.random.default_rng(seed), np.arange(200) // 5
    X = rng.normal(size=(200, 30)) + rng.normal(0, 5, 40)[groups, None]
    return gefx.Dataset(X, rng.permutation(np.arange(40) % 2)[groups], groups=groups)


@pytest.mark.parametrize("make", [noise, offset_groups])
def test_cross_validation_finds_nothing_where_there_is_nothing(make):
    results = [cross_validate(make(seed), Settings(1, normal=0, seed=seed), 4) for seed in range(10)]
    assert np.mean([result["auroc"] for result in results]) == pytest.approx(0.5, abs=0.05)
    assert sum(result["better_than_chance"] for result in results) <= 1


def test_cross_validation_finds_what_is_there(bumps):
    result = cross_validate(gefx.Dataset(*bumps(classes=3)), Settings(3, seed=0), 3)
    assert result["accuracy"] > 0.9
    assert result["better_than_chance"]


@pytest.mark.parametrize(("preset", "normal"), [("default", 0), ("default", None), ("paper", 0)])
def test_the_threshold_keeps_its_word(bumps, preset, normal):
    rates = []
    for seed in range(4):
        search = gefx.Search(population=100, generations=3)
        detector = gefx.Detector(3, normal, preset, search=search, random_state=seed, false_alarm_rate=0.1)
        detector.fit(*bumps(160, seed, classes=1 if normal is None else 2, height=0.4))
        rates.append((detector.predict(bumps(1000, 99, classes=1)[0]) < 0).mean())
    assert 0.04 < np.mean(rates) < 0.16


def test_the_rate_moves_without_a_search_and_says_what_it_can_give(bumps):
    detector, X = gefx.Detector(1, normal=0, random_state=0).fit(*bumps()), bumps(500, 1, classes=1)[0]
    formulas, strict = detector.formulas_, (detector.predict(X) < 0).mean()
    assert (detector.set_params(false_alarm_rate=0.4).predict(X) < 0).mean() > strict + 0.1
    with pytest.warns(GefxWarning, match=r"30 normal cases .* expect 3.2%"):
        detector.set_params(false_alarm_rate=0.001)
    assert detector.formulas_ is formulas


@pytest.mark.parametrize("labels", [np.arange(60) % 2, np.arange(60) // 30, np.arange(60) == 7])
def test_no_fold_splits_a_group(labels):
    groups, rng = np.arange(60) // 6, np.random.default_rng(0)
    problem = make_problem(gefx.Dataset(rng.random((60, 5)), labels * 1, groups=groups), 0)
    for train, test in problem.folds(4, rng) + problem.fitness_folds(3, rng):
        assert not set(groups[train]) & set(groups[test])


def test_a_classifier_that_validates_itself_is_given_whole_groups(bumps):
    groups, splits = np.arange(60) // 6, []

    @gefx.classifier
    class Validating(Logistic):
        @staticmethod
        def fit_split(features, labels, split, rng):
            splits.append(split)
            return Logistic.fit_classes(features, labels, rng)

    gefx.Classifier(1, keep=["std(x)"], classifier="validating").fit(*bumps(), groups)
    [(train, validation)] = splits
    assert len(validation) == 12
    assert not set(groups[train]) & set(groups[validation])
