import numpy as np
import pytest

import gefx
from gefx.errors import GefxWarning, SettingsError
from gefx.search import Settings, make_problem, windows
from gefx.search.monitor import Monitor
from gefx.search.plan import make_plan

SMALL = gefx.Search(population=30, generations=3)
CHOICE = """
%declare CHANNEL
start: name "(" CHANNEL ")"
name: "mean" | "std" | "trend" | "skew"
"""


def recordings(seed=0, cases=40):
    """Noise whose spread tells the classes apart, on a level that says nothing."""
    rng = np.random.default_rng(seed)
    y = np.arange(cases) % 2
    return rng.normal(size=(cases, 80)) * (1 + y[:, None]) + rng.normal(0, 5, (cases, 1)), y


def evolving(kind=gefx.Classifier, **options):
    defaults = {"n_features": 3, "search": SMALL, "random_state": 0}
    return kind(preset="windows", windows={"length": 10, "statistics": "evolved"}, **defaults | options)


def test_fixed_statistics_are_those_of_the_transformer():
    X, y = recordings()
    model = gefx.Classifier(preset="windows", windows={"length": 20, "stride": 10}, random_state=0).fit(X, y)
    np.testing.assert_allclose(model.transform(X), gefx.WindowFeatures(20, 10).fit_transform(X))
    assert model.score(*recordings(1)) > 0.9


def test_pooling():
    values = np.arange(32.0).reshape(2, 16) ** 2
    second_case = values[1, 8:]
    expected = [second_case.mean(), second_case.std(), *second_case.reshape(4, 2).mean(axis=1)]
    np.testing.assert_allclose(windows.pooled(values, cases=2)[1, :, 1], expected)


@pytest.mark.parametrize("fitness", ["residual", "teacher", "paper"])
def test_the_search_finds_the_statistic_that_tells_classes_apart(fitness):
    assert str(evolving(grammar=CHOICE, fitness=fitness).fit(*recordings()).formulas_[0]) == "std(x)"


def test_a_sample_of_the_windows_is_enough(monkeypatch):
    monkeypatch.setattr(windows, "MAX_WINDOWS", 10)
    X, y = recordings()
    cut = windows.windows_as_cases(make_problem(gefx.Dataset(X, y)), 10, 5)
    np.testing.assert_array_equal(cut.cases.series[[4, 7], 0], [X[1, :10], X[1, -10:]])
    assert str(evolving(grammar=CHOICE).fit(X, y).formulas_[0]) == "std(x)"


def test_evolved_formulas_classify_and_follow_the_seed_whatever_the_jobs():
    first, second = (evolving(n_jobs=jobs, keep=["max(x)"]).fit(*recordings()) for jobs in (1, 2))
    assert first.formulas_ == second.formulas_
    assert len(set(first.formulas_)) == 3 and str(first.formulas_[0]) == "max(x)"
    assert first.score(*recordings(1)) > 0.9


@pytest.mark.parametrize("options", [{"normal": 0}, {"normal": 0, "fitness": "paper"}, {"normal": None}])
def test_a_detector_works_on_evolved_windows(options):
    (X, y), (X_test, y_test) = recordings(), recordings(1)
    rows = y <= (options["normal"] is not None)
    detector = evolving(gefx.Detector, grammar=CHOICE, n_features=4, **options).fit(X[rows], y[rows])
    flagged = detector.predict(X_test * (1 + y_test[:, None])) == -1
    assert flagged[y_test == 1].mean() > 0.9 and flagged[y_test == 0].mean() < 0.3


def test_a_grammar_of_sums_works_in_windows():
    assert evolving(grammar="default").fit(*recordings()).score(*recordings(1)) > 0.9


def test_only_the_given_rows_are_searched():
    X, y = recordings()
    settings = Settings(3, preset="windows", search=SMALL, windows={"statistics": "evolved"}, seed=0)

    def search(X):
        problem = make_problem(gefx.Dataset(X, y))
        plan, rng = make_plan(problem, settings), np.random.default_rng(0)
        found = windows.window_features(problem, np.arange(20), plan, rng, Monitor())[1]
        return [(one.tree, one.history) for one in found]

    assert search(X) == search(np.vstack([X[:20], 9 * X[20:]]))


def test_mistakes_are_pointed_out():
    with pytest.raises(SettingsError, match='Did you mean "stride"'):
        gefx.Classifier(preset="windows", windows={"strid": 3}).fit(*recordings())
    with pytest.warns(GefxWarning, match="no grammar is searched"):
        gefx.Classifier(preset="windows", grammar=CHOICE).fit(*recordings())
