import ast
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gefx.errors import FormulaError
from gefx.syntax import Binary, Call, Name, Number, Part, Slice, Values, parse, to_text

X = Name("x")
numbers = st.integers(-(10**14), 10**14) | st.floats(allow_nan=False, allow_infinity=False)
series = st.recursive(
    st.sampled_from(["x", "acc_1", "F_x"]).map(Name),
    lambda inner: st.one_of(
        st.builds(Slice, inner, st.none() | st.integers(0, 9), st.none() | st.integers(10, 10**6)),
        st.builds(Part, inner, st.floats(0, 0.4), st.floats(0.5, 1)),
        st.builds(lambda one, width: Call("smooth", (one, Number(width))), inner, numbers),
    ),
    max_leaves=3,
)
patterns = st.lists(numbers.map(float), min_size=1, max_size=4).map(lambda values: Values(tuple(values)))
formulas = st.recursive(
    numbers.map(Number)
    | st.builds(lambda one: Call("mean", (one,)), series)
    | st.builds(lambda one, pattern: Call("match", (one, pattern)), series, patterns),
    lambda inner: st.builds(Binary, st.sampled_from(["+", "-", "*", "aq"]), inner, inner),
    max_leaves=8,
)
TOKENS = [*"()[]:,+-*/. \n'\\\0é²", "x", "mean", "aq", "part", "0", "7", "0.5", "1e999", "9" * 400, "x[1:3]"]


@settings(max_examples=200)
@given(formulas)
def test_what_is_printed_parses_back_and_is_python(tree):
    assert parse(to_text(tree)) == tree
    ast.parse(to_text(tree), mode="eval")


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 - 2 - 3", Binary("-", Binary("-", Number(1), Number(2)), Number(3))),
        ("1 + 2 * -3", Binary("+", Number(1), Binary("*", Number(2), Number(-3)))),
        ("-f(x)", Binary("*", Number(-1), Call("f", (X,)))),
        (" f( x [ :5 ][2:] ,.5e1)\n", Call("f", (Slice(Slice(X, None, 5), 2, None), Number(5.0)))),
        ("aq(1, part(x, 0, 1))", Binary("aq", Number(1), Part(X, 0.0, 1.0))),
    ],
)
def test_it_reads_as_python_does(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends too soon"),
        ("mean(x", "ends too soon"),
        ("mean(x) / 2", "write aq"),
        ("x[5:5]", "empty"),
        ("x[-3:]", "whole numbers from 0"),
        ("x[0.2:0.5]", "write part"),
        ("part(x, 0.5, 0.2)", "rising fractions"),
        ("aq(1)", "two arguments"),
        ("f(x, [1, x])", "numbers only"),
        ("1e999", "too large"),
        ("x.mean()", 'did not expect "."'),
        (None, "is text"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(FormulaError, match=message):
        parse(text)


def test_the_caret_points_at_the_mistake():
    with pytest.raises(FormulaError) as caught:
        parse("mean(x) + " * 20 + "std(x)\t? 2")
    _, shown, caret = str(caught.value).split("\n")
    assert shown[caret.index("^")] == "?"


@pytest.mark.parametrize(
    "text",
    ["f(" * 5000 + "x" + ")" * 5000, "1+" * 9000 + "1", "x" + "[1:]" * 9000, "-" * 9000 + "x", "(" * 10**6],
    ids=["calls", "sum", "slices", "signs", "length"],
)
def test_nesting_thousands_deep_is_refused(text):
    with pytest.raises(FormulaError, match="may"):
        parse(text)


def test_the_deepest_formula_can_be_printed_hashed_and_pickled():
    text = "f(" * 99 + "x" + ")" * 99
    tree = parse("(" * 5000 + text + ")" * 5000)
    assert to_text(tree) == text
    assert {pickle.loads(pickle.dumps(tree))} == {tree}


@settings(max_examples=600)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join) | st.text(max_size=20))
def test_any_text_gives_a_tree_or_a_formula_error(text):
    try:
        tree = parse(text)
    except FormulaError:
        return
    assert parse(to_text(tree)) == tree
