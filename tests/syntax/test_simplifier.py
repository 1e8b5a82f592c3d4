import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gefx.syntax import Binary, Number, parse, simplify, to_text

CALLS = ["mean(x)", "mean(x[2:9][1:4])", "mean(x[:][3:])", "mean(x[4:][:5])"]
formulas = st.recursive(
    st.sampled_from(CALLS).map(parse) | st.sampled_from([0, 1, -1, 0.1, 2.5]).map(Number),
    lambda inner: st.builds(Binary, st.sampled_from(["+", "-", "*", "aq"]), inner, inner),
    max_leaves=10,
)


def value_in_python(tree):
    names = {"mean": np.mean, "aq": lambda a, b: a / np.hypot(1, b), "x": np.cos(np.arange(12.0) ** 2)}
    return eval(to_text(tree), names)


@given(formulas)
def test_the_value_stays_the_same(tree):
    assert value_in_python(simplify(tree)) == pytest.approx(value_in_python(tree), abs=1e-9)


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        ("f(x) + 2 * f(x) - g(x)", "3 * f(x) - g(x)"),
        ("0.1 * f(x) + f(x) * 0.2", "0.3 * f(x)"),
        ("f(x) - f(x)", "0"),
        ("f(x[10:50][5:20]) + g(x[0:])", "f(x[15:30]) + g(x)"),
    ],
)
def test_it_shortens(text, simple):
    assert to_text(simplify(parse(text))) == simple


def balanced_sum(first, past):
    middle = (first + past) // 2
    return (
        f"f{first}(x)"
        if past - first == 1
        else f"({balanced_sum(first, middle)} + {balanced_sum(middle, past)})"
    )


@pytest.mark.parametrize("text", ["f(x[0:5][2:10])", "1e200 * 1e200 * f(x)"])
def test_it_neither_mends_a_bad_window_nor_overflows(text):
    assert simplify(parse(text)) == parse(text)


def test_a_long_sum_stays_shallow_enough_to_parse():
    simple = simplify(parse(balanced_sum(0, 256)))
    assert parse(to_text(simple)) == simple
