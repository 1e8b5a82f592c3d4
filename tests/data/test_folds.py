import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gefx.data import make_folds, stratified_sample
from gefx.errors import DataError


def rng(seed=0):
    return np.random.default_rng(seed)


def spans_of(count, window=10, stride=4):
    return np.arange(count)[:, None] * stride + [0, window]


def test_folds_are_stratified_and_shrink_to_the_smallest_class():
    labels = np.repeat(["a", "b"], [30, 3])
    folds = make_folds(labels, 5, rng())
    assert [sorted(labels[test]) for _, test in folds] == [["a"] * 10 + ["b"]] * 3
    assert all(sorted([*train, *test]) == list(range(33)) for train, test in folds)


@given(st.integers(0, 999), st.integers(2, 6), st.integers(4, 20))
def test_no_fold_splits_a_group(seed, n_folds, n_groups):
    groups = rng(seed).permutation(np.arange(60) % n_groups)
    labels = groups % 2 if seed % 2 else rng(seed).permutation(np.arange(60) % 3)
    folds = make_folds(labels, n_folds, rng(seed), groups)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(60))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels)


def test_one_recording_is_folded_by_time_with_no_shared_points():
    spans = spans_of(40)
    folds = make_folds(np.zeros(40), 4, rng(), np.zeros(40), spans)
    assert [test.tolist() for _, test in folds] == np.arange(40).reshape(4, 10).tolist()
    for train, test in folds:
        tested = {point for span in spans[test] for point in range(*span)}
        assert train.tolist() == [row for row in range(40) if tested.isdisjoint(range(*spans[row]))]


def test_only_the_class_with_one_recording_is_cut():
    groups = np.repeat(np.arange(4), 30)
    for train, test in make_folds(groups == 3, 3, rng(), groups, np.tile(spans_of(30), (4, 1))):
        assert set(groups[train]) & set(groups[test]) == {3}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", "a", "b"],), 'Class "b" has only 1 case'),
        ((["a", "a", "b", "b"], [1, 2, 3, 3]), 'class "b" is in one group'),
        (([0, 0, 0], [1, 1, 1], spans_of(3)), "too little of the data"),
    ],
)
def test_impossible_folds_are_refused(arguments, message):
    with pytest.raises(DataError, match=message):
        make_folds(arguments[0], 3, rng(), *arguments[1:])


def test_a_sample_keeps_small_classes_whole():
    labels = np.repeat([0, 1, 2], [500, 4, 300])
    rows = stratified_sample(labels, 100, rng())
    assert np.bincount(labels[rows]).tolist() == [48, 4, 48]
    assert (np.diff(rows) > 0).all()
