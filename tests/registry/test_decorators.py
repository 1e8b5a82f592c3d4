import numpy as np
import pytest

import gefx
from gefx.errors import FormulaError, PluginError
from gefx.registry import FitnessContext, lookup, pack, users_own

X = np.random.default_rng(0).normal(size=(6, 40))
CELL = "import gefx\n@gefx.primitive\ndef level(x):\n    return x[{}]\n"


def test_the_three_forms_agree():
    options = {"parameters": {"lag": range(1, 4)}, "min_length": 4}

    @gefx.primitive(**options)
    def plain(x, lag, rate):
        """A rise.

        More words.
        """
        return (x[lag] - x[0]) * rate

    gefx.primitive(plain, name="batch", batch=True, **options)
    gefx.primitive(plain, name="compiled", compiled=True, **options)
    for name in "plain", "batch", "compiled":
        values = gefx.Formula(f"{name}(x[5:], 3)", rate=50)(X)
        np.testing.assert_array_equal(values, (X[:, 8] - X[:, 5]) * 50)
    assert lookup("primitive", "plain").description == "A rise."
    assert plain([1, 3], 1, 2) == 4


def test_two_channels_and_a_view():
    gefx.primitive(lambda a, b: a @ b, name="inner")
    gefx.view(lambda x: x[::2], name="halved")
    cases = X.reshape(3, 2, 40)
    values = gefx.Formula("inner(halved(p), halved(q))", channels=["p", "q"])(cases)
    np.testing.assert_allclose(values, (cases[:, 0, ::2] * cases[:, 1, ::2]).sum(axis=1))


def test_a_cell_that_is_run_again_replaces_its_plugin():
    for point in 0, 7:
        exec(CELL.format(point), {"__name__": "__main__"})
        np.testing.assert_array_equal(gefx.Formula("level(x)")(X), X[:, point])
    assert [plugin.name for plugin in users_own()] == ["level"]


@pytest.mark.parametrize(
    ("name", "owner"),
    [("mean", "from gefx"), ("diff", "from gefx"), ("rms", "vibration"), ("level", "other")],
)
def test_a_clash_is_an_error_that_leaves_the_first_in_place(name, owner):
    exec(CELL.format(0), {"__name__": "other"})
    first = lookup("primitive", name)
    with pytest.raises(PluginError, match=owner):
        gefx.primitive(lambda x: 0.0, name=name)
    assert lookup("primitive", name) is first


def undeclared(x, lag: int):
    return x[lag]


LAG = {"parameters": {"lag": [1, 2]}}


@pytest.mark.parametrize(
    ("definition", "options", "message"),
    [
        ("name", {}, "by keyword"),
        (lambda x: 0, {"name": None}, "cannot be named"),
        (lambda x: 0, {"name": "part"}, "cannot call"),
        (lambda x: 0, {"name": "for"}, "cannot call"),
        (lambda x: 0, {"min_lenght": 3}, 'mean "min_length"'),
        (lambda x: 0, {"min_length": 2.5}, "min_length"),
        (lambda x: 0, {"phrase": "{lag} of {0}"}, "only fields"),
        (lambda: 0, {}, "1 to 2 series"),
        (lambda a, b, c: 0, {}, "1 to 2 series"),
        (lambda x, rate, lag: 0, LAG, "then"),
        (lambda x, floor=0.1, lag=1: 0, LAG, "by position"),
        (lambda x, *, lag: 0, LAG, "by position"),
        (lambda x, floor=0.1: 0, {"compiled": True}, 'extra "floor"'),
        (undeclared, {}, 'the number "lag"'),
        (lambda x, lag: 0, {"parameters": ["lag"]}, "parameters like"),
        (lambda x, lag: 0, {"parameters": {"lag": "12"}}, "list or range"),
        (lambda x, lag: 0, {"parameters": {"lag": [1, np.nan]}}, "list or range"),
        (lambda x, lag: 0, {"parameters": {"lag": range(10**12)}}, "100,000"),
        (lambda x, p: 0, {"parameters": {"p": gefx.Pattern(step="lag")}}, "step"),
    ],
)
def test_a_bad_declaration_is_refused(definition, options, message):
    with pytest.raises(PluginError, match=message):
        gefx.primitive(definition, **{"name": "mine"} | options)
    assert not users_own()


@pytest.mark.parametrize(
    "make", [lambda: gefx.Hertz(0, 5), lambda: gefx.Hertz(9, 5), lambda: gefx.Pattern(99)]
)
def test_a_bad_parameter_is_refused(make):
    with pytest.raises(PluginError):
        make()


def overwrite(x):
    x[0] = 0
    return x[1].copy()


@pytest.mark.parametrize(
    ("definition", "options", "message"),
    [
        (lambda x: 1 // 0, {}, "ZeroDivisionError"),
        (lambda x: None if x[0] < 0 else 1.0, {}, "real numbers"),
        (lambda x: np.fft.rfft(x)[1], {}, "real numbers"),
        (lambda x: x, {}, "one number for each case"),
        (lambda x: x.mean(axis=1), {"batch": True}, "one number for each case"),
        (overwrite, {"compiled": True}, "writes into its input"),
    ],
)
def test_a_wrong_result_names_the_plugin(definition, options, message):
    gefx.primitive(definition, name="mine", **options)
    with pytest.raises(PluginError, match=f'"mine".*{message}'):
        gefx.Formula("mine(x)")(X)


@pytest.mark.parametrize("batch", [False, True])
def test_uncompiled_code_cannot_change_the_data(batch):
    gefx.primitive(overwrite, batch=batch)
    np.testing.assert_allclose(gefx.Formula("overwrite(x) + mean(x)")(X), X[:, 1] + X.mean(axis=1))


@pytest.mark.parametrize("definition", [lambda x, lag: x[lag:], lambda x, lag: x[x > 0]])
def test_a_view_whose_length_wanders_is_refused(definition):
    gefx.view(definition, name="mine", **LAG)
    with pytest.raises(PluginError, match='"mine"'):
        gefx.Formula("mean(mine(x, 1))")(X)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mine(x)", r"Write mine\(series, lag, shape\)"),
        ("mine(x, 3, [1, 2])", "from 1 to 2"),
        ("mine(x, 1.5, [1, 2])", "whole number"),
        ("mine(x, 1, [1, 2, 3])", "list of 2 numbers"),
        ("mean(mean(x))", "needs a series"),
        ("x + 1", "needs a number"),
    ],
)
def test_a_call_must_fit_its_declaration(text, message):
    gefx.primitive(lambda x, lag, shape: 0, name="mine", parameters={"lag": [1, 2], "shape": gefx.Pattern(2)})
    with pytest.raises(FormulaError, match=message):
        gefx.Formula(text)


def test_a_mistyped_name_gets_the_closest():
    with pytest.raises(PluginError, match='mean "kurtosis"'):
        gefx.Formula("kurtossis(x)")
    with pytest.raises(PluginError, match='mean "vibration"'):
        pack("vibrations")


def test_a_fitness_that_returns_nothing_is_an_error():
    gefx.fitness(lambda values, context: None, name="mine")
    context = FitnessContext("one-class", np.arange(40) % 2, X[:0], None, np.random.default_rng(0), list)
    with pytest.raises(PluginError, match='fitness "mine" failed'):
        lookup("fitness", "mine").scorer(context)(X)


def test_a_classifier_needs_both_of_a_pair_and_real_scores():
    class Mine:
        fit_normal = staticmethod(lambda features, is_normal, rng: {})

    with pytest.raises(PluginError, match="needs fit_normal and distance"):
        gefx.classifier(Mine)
    Mine.distance = staticmethod(lambda state, features: features[:, 0] * np.nan)
    gefx.classifier(Mine)
    with pytest.raises(PluginError, match=r'"mine".*NaN'):
        lookup("classifier", "mine").score("one-class", {}, X)
