import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

import gefx
from gefx.registry import everything, lookup
from gefx.search import make_problem

RNG = np.random.default_rng(0)
LABELS = np.arange(61) % 3


def scorer_and_folds(normal, earlier):
    problem = make_problem(gefx.Dataset(RNG.normal(size=(61, 5)), LABELS), normal)
    folds = problem.fitness_folds(3, RNG)
    context = gefx.FitnessContext(
        problem.task, problem.labels, earlier, lookup("classifier", "1nn"), RNG, lambda: folds
    )
    return lookup("fitness", "paper").scorer(context), folds


@pytest.mark.parametrize("count", [0, 1, 3])
def test_equation_2_agrees_with_the_oracle(oracle, count):
    earlier = RNG.normal(size=(count, 61)) + 1e6
    scorer, folds = scorer_and_folds(0, earlier)
    plain = RNG.normal(size=(8, 61)) + LABELS
    values = np.vstack([plain, plain + 1e6, plain.round(), [LABELS * 1.0]])
    expected = [oracle.fitness(row, LABELS == 0, [train for train, _ in folds], earlier) for row in values]
    assert len(folds) == 3
    np.testing.assert_allclose(scorer(values), expected, atol=1e-6)


def test_with_several_classes_it_is_the_balanced_error_of_1nn():
    scorer, folds = scorer_and_folds("auto", np.empty((0, 61)))
    feature = (RNG.normal(size=61) + LABELS)[:, None]
    guesses = [
        KNeighborsClassifier(1).fit(feature[train], LABELS[train]).predict(feature[test])
        for train, test in folds
    ]
    scores = [
        balanced_accuracy_score(LABELS[test], guess) for (_, test), guess in zip(folds, guesses, strict=True)
    ]
    assert scorer(feature.T)[0] == pytest.approx(1 - np.mean(scores))


@pytest.mark.parametrize("task", ["one-class", "multi-class"])
def test_it_works_with_every_classifier(bumps, task):
    usable = [
        one for one in everything() if one.kind == "classifier" and task in one.tasks and not one.sequences
    ]
    assert len(usable) >= 4
    for classifier in usable:
        options = {"preset": "paper", "classifier": classifier.name, "random_state": 0}
        options["search"] = gefx.Search(population=100, generations=3)
        one_class = gefx.Detector(1, 0, false_alarm_rate=None, **options)
        estimator = one_class if task == "one-class" else gefx.Classifier(1, **options)
        assert estimator.fit(*bumps()).score(*bumps(seed=1)) > 0.85, classifier.name
