import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from gefx.data import Dataset, as_cases, find_labels, label_key, match_names, safe_names
from gefx.errors import DataError

nan = np.nan


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_clean_floats_are_not_copied(dtype, order):
    X = np.ones((5, 20), dtype=dtype, order=order)
    cases = as_cases(X)
    assert np.shares_memory(cases.series, X)
    assert (cases.series.shape, cases.channels, cases.named) == ((5, 1, 20), ("x",), False)
    assert as_cases(cases) is cases


@pytest.mark.parametrize("wrap", [np.array, list, pd.DataFrame, Dataset, lambda X: np.array(X, dtype=object)])
def test_every_container_gives_the_same(wrap):
    assert as_cases(wrap([[1, 2, 3], [4, 5, 6]])).series.tolist() == [[[1, 2, 3]], [[4, 5, 6]]]


def test_a_frame_brings_its_index_as_ids():
    assert as_cases(pd.DataFrame(np.eye(2), index=["a", "b"])).name(1) == 'case "b"'


def test_gaps_are_interpolated_in_a_copy():
    X = np.array([[nan, 1, nan, 3, 4, 5], [0, 0, 0, 0, 0, 0]])
    cases = as_cases(X)
    assert (cases.series[0, 0].tolist(), cases.gaps) == ([1, 1, 2, 3, 4, 5], 2)
    assert np.isnan(X).sum() == 2


def test_masked_points_are_gaps():
    assert as_cases(np.ma.masked_equal([[1, -999, 3]], -999)).series.tolist() == [[[1, 2, 3]]]


def test_padding_is_dropped_but_a_lost_last_reading_is_a_gap():
    X = np.ones((4, 30))
    X[0, -1] = nan
    assert (as_cases(X).ragged, as_cases(X).gaps) == (False, 1)
    X[1, -9:] = nan
    assert (as_cases(X).lengths.tolist(), as_cases(X).gaps) == ([29, 21, 30, 30], 0)
    assert as_cases(X).take([2, 3]).ragged


@pytest.mark.parametrize(("model", "length"), [({"length": 30}, 30), ({"unequal": True}, 29)])
def test_a_model_treats_a_case_alike_in_any_batch(model, length):
    X = np.arange(90.0).reshape(3, 30)
    X[0, -1] = nan
    alone, among = as_cases(X[:1], **model), as_cases(X, **model)
    assert alone.series[0].shape == (1, length)
    np.testing.assert_array_equal(alone.series[0], among.series[0])


def test_huge_values_are_not_taken_for_infinite():
    assert as_cases(np.full((2, 9), 1e300)).series.max() == 1e300


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, np.inf, 2]], "infinity in case 0, at point 1"),
        (Dataset([[1, 2, 3, 4, 5], [1, nan, nan, nan, 5]], ids=["a", "b"]), 'case "b" is gaps'),
        ([[1, 2], [nan, nan]], "case 1 is gaps"),
        (np.empty((0, 3)), "no cases"),
        (np.empty((3, 0)), r"0 feature\(s\)"),
        (np.ones(4), "Reshape your data"),
        (np.ones((2, 4)) * 1j, "Complex data not supported"),
        (scipy.sparse.eye(3), "Sparse"),
        ("pumps.csv", "gefx.read"),
        (pd.DataFrame({"name": ["a"], "t0": [1]}), 'Column "name"'),
        (pd.DataFrame({"id": [7], "t0": [1], "t1": [2]}), 'Column "id"'),
        (np.ones((8, 100, 3)), r"looks like \(cases, time, channels\)"),
        ([np.ones((50, 3)), np.ones((60, 3))], r"look like \(time, channels\)"),
    ],
)
def test_bad_input_is_refused_by_name(X, message):
    with pytest.raises(DataError, match=message):
        as_cases(X)


def test_names_show_that_many_channels_are_meant():
    assert len(as_cases(np.ones((2, 40, 5)), channels=[f"e{n}" for n in range(40)]).channels) == 40


@given(st.lists(st.text(max_size=6), unique=True, max_size=6))
def test_safe_names_are_distinct_identifiers_in_any_order(names):
    safe = safe_names(names)
    assert len(set(safe)) == len(names)
    assert all(name.isidentifier() and name.isascii() for name in safe)
    assert safe_names(names[::-1]) == safe[::-1]


def test_names_stay_readable_and_match_loosely():
    assert safe_names(["F_x", "Accél. X (g)", "class", "1"]) == ("F_x", "Accel_X_g", "class_", "x1")
    assert match_names(["acc_x", "f", "F", "gone"], ["F", "Acc X", "f"]) == [1, 2, 0, None]


def test_spellings_of_a_label():
    assert len({label_key(label) for label in (1, "1", 1.0, "1.0000e+00", np.int8(1), b"1", " 1")}) == 1
    assert label_key(2**63) != label_key(2**63 + 1)
    assert find_labels(["1", 3], [1.0, 2.0, 3.0]).tolist() == [True, False, True]
    with pytest.raises(DataError, match=r'"healthy", "worn". Did you mean "healthy"'):
        find_labels("helthy", ["worn", "healthy"])
