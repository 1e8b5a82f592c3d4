from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import gefx
from gefx.errors import DataError, ModelError, SettingsError
from gefx.reporting import plots
from gefx.reporting.choices import coverage, shares
from gefx.reporting.typical import outline


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def detector(data, known_formulas):
    return gefx.Detector(normal="ok", **known_formulas).fit(data(90, rate=100))


def shaded(ax):
    return [(patch.get_x(), patch.get_x() + patch.get_width()) for patch in ax.patches]


def test_windows_are_shaded_in_seconds_and_hertz(detector, data, ax):
    assert plots.plot_windows(detector, data(), "f1", ax) is ax
    assert shaded(ax) == [pytest.approx((0.195, 0.295))]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), np.median(data().X[1::3], axis=0))
    ax = plots.plot_windows(detector, data(), 1, Figure().subplots())
    assert shaded(ax) == [pytest.approx((13.5 * 1.25, 18.5 * 1.25))] and "Hz" in ax.get_xlabel()
    at, heights = ax.lines[2].get_data()
    assert at[heights.argmax()] == pytest.approx(20)


@pytest.mark.parametrize(
    "X",
    [
        np.sin(np.arange(80) + np.linspace(0, 2 * np.pi, 40)[:, None]),
        np.linspace(0, 1, 80) + 3 * np.eye(40, 80),
    ],
    ids=["vibrations", "spikes"],
)
def test_cases_out_of_step_are_shown_by_a_real_one(detector, X, ax):
    plots.plot_windows(detector, gefx.Dataset(X, ["ok"] * 40), 0, ax)
    assert any(np.array_equal(ax.lines[0].get_ydata(), case) for case in X)


def test_a_thinned_line_keeps_its_spikes():
    values = np.zeros(100_003)
    values[[777, 100_001]] = 5, -3
    kept = outline(values, 300)
    assert len(kept) <= 302 and {777, 100_001} <= set(kept) and kept.max() == 100_002


def test_the_roc_curve_and_its_threshold(detector, data, ax):
    new = data(seed=1)
    new.X[:] += np.random.default_rng(0).normal(size=new.X.shape) * np.linspace(0, 4, 45)[:, None]
    plots.plot_roc(detector, new, ax)
    alarms, caught = ax.lines[1].get_data()
    assert np.trapezoid(caught, alarms) == pytest.approx(
        roc_auc_score(new.y == "ok", detector.score_samples(new))
    )
    flagged = detector.predict(new) < 0
    assert ax.lines[2].get_xydata().tolist() == [
        [flagged[new.y == "ok"].mean(), flagged[new.y != "ok"].mean()]
    ]
    with pytest.raises(DataError, match="labels"):
        plots.plot_roc(detector, new.X, ax)


def test_confusion_and_quality_by_count(data, known_formulas, ax):
    training, new = data(), data(seed=1)
    new = replace(new, y=np.where(np.arange(45) < 7, "ok", new.y))
    estimator = gefx.Classifier(**known_formulas).fit(training)
    plots.plot_confusion(estimator, new, ax)
    wanted = confusion_matrix(new.y, estimator.predict(new), normalize="true")
    np.testing.assert_allclose(ax.images[0].get_array(), wanted)
    fitted, tested = estimator.transform(training), estimator.transform(new)
    wanted = [
        KNeighborsClassifier(1).fit(fitted[:, :k], training.y).score(tested[:, :k], new.y) for k in (1, 2, 3)
    ]
    np.testing.assert_allclose(
        plots.plot_added(estimator, new, Figure().subplots()).lines[0].get_ydata(), wanted
    )
    # Were a training case its own neighbour, even the blind third feature would look perfect.
    assert plots.plot_added(estimator, training, Figure().subplots()).lines[1].get_ydata()[2] < 0.6


def test_a_pattern_is_drawn_at_its_spacing(data, ax):
    parameters = {"pattern": gefx.Pattern(3, "step"), "step": [1, 4]}
    gefx.primitive(lambda x, pattern, step: x[: 3 * step : step] @ pattern, name="dot", parameters=parameters)
    estimator = gefx.FeatureExtractor(2, keep=["dot(x, [1, 5, 2], 4)", "mean(x)"]).fit(data())
    assert plots.plot_pattern(estimator, 0, ax).lines[0].get_xydata().tolist() == [[0, 1], [4, 5], [8, 2]]
    with pytest.raises(ModelError, match="f2 has no pattern"):
        plots.plot_pattern(estimator, "f2", ax)
    with pytest.raises(SettingsError, match="No feature 'f3'"):
        plots.plot_pattern(estimator, "f3", ax)


def test_counting_choices():
    texts = ["mean(x[0:4]) + 2 * std(diff(x)[2:6])", "mean(x[8:]) * max(spectrum(x))"]
    trees = [gefx.Formula(text).tree for text in texts]
    assert shares(trees, "primitive") == {"mean": 0.5, "std": 0.25, "max": 0.25}
    assert shares(trees, "operator") == {"+": 0.5, "*": 0.5}
    assert shares(trees, "view") == {"(none)": 0.5, "diff": 0.25, "spectrum": 0.25}
    assert coverage(trees, 10, None).tolist() == [0.25, 0.25, 0.5, 0.5, 0.25, 0.25, 0, 0, 0.5, 0.5]


def test_chance_follows_the_grammar_and_repeats_are_counted(data, tiny, tmp_path, ax):
    grammar = tmp_path / "odds.lark"
    grammar.write_text('%declare WINDOW\nstart: "mean(x" WINDOW ")" -> w3\n | "std(x" WINDOW ")"\n')
    model = gefx.FeatureExtractor(1, grammar=grammar, keep=["mean(x)"], **tiny).fit(data()).model_
    model.run["repeats"] = [["mean(x)", "std(x)"]]
    plots.plot_choices(model, data(), "primitive", ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["std", "mean"]
    assert [bar.get_width() for bar in ax.patches] == [1, 0]
    np.testing.assert_allclose(ax.lines[0].get_xdata(), [0.25, 0.75], atol=0.04)


def test_a_plot_makes_its_own_axes(detector, data):
    pyplot.switch_backend("agg")
    ax = plots.plot_map(detector, data(), ("f1", "f3"))
    np.testing.assert_allclose(ax.lines[0].get_xydata(), detector.transform(data())[::3, ::2])
    pyplot.close(ax.figure)
