import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import gefx
from gefx.compute import Program
from gefx.compute.windows import part_bounds
from gefx.data import as_cases

X = np.random.default_rng(0).normal(size=(700, 120))


def test_a_formula_is_its_text():
    formula = gefx.Formula("mean(x[20:50]) * skew(x[20:50]) - 2 * aq(std(diff(x)[:9]), max(x))")
    expected = X[:, 20:50].mean(1) * stats.skew(X[:, 20:50], axis=1)
    expected -= 2 * np.diff(X)[:, :9].std(1) / np.sqrt(1 + X.max(1) ** 2)
    for given_as in X, pd.DataFrame(X), X.tolist(), X[:, None], np.asfortranarray(X):
        np.testing.assert_allclose(formula(given_as), expected)
    assert formula.size == 4
    assert gefx.Formula(str(formula)) == formula


def test_parts_follow_each_case_and_ignore_padding():
    ragged = [case[: 10 * (1 + row % 12)] for row, case in enumerate(X[:50])]
    padded = np.array([np.pad(case, (0, 120 - len(case)), constant_values=np.nan) for case in ragged])
    expected = [case[len(case) // 5 : len(case) // 2].mean() for case in ragged]
    for given_as in ragged, padded:
        np.testing.assert_allclose(gefx.Formula("mean(part(x, 0.2, 0.5))")(given_as), expected)


@given(st.integers(1, 200), st.integers(0, 99), st.integers(1, 100), st.integers(1, 10))
def test_a_part_lies_inside_its_series_and_is_wide_enough(points, start, width, least):
    first, past = part_bounds(points, start / 100, min(100, start + width) / 100, least)
    assert 0 <= first < past <= points
    assert past - first >= min(least, points)


def test_channels_go_by_name():
    pairs = X.reshape(700, 2, 60)
    values = gefx.Formula("correlation(left[5:30], right[5:30]) + min(right)")(
        pairs, channels=["left", "right"]
    )
    np.testing.assert_allclose(
        values, stats.pearsonr(*pairs[:, :, 5:30].transpose(1, 0, 2), axis=1)[0] + pairs[:, 1].min(1)
    )
    with pytest.raises(gefx.GefxError, match=r'No channel "rigth"\. Did you mean "right"'):
        gefx.Formula("min(rigth)")(pairs, channels=["left", "right"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mean(x[100:121])", "reaches past"),
        ("std(x[3:4])", "needs 2 points"),
        ("correlation(x, diff(x))", "different lengths"),
    ],
)
def test_a_window_that_does_not_fit_is_refused(text, message):
    with pytest.raises(gefx.GefxError, match=message):
        gefx.Formula(text)(X)


def test_values_depend_on_neither_the_batch_nor_the_threads():
    cases = np.tile(X, (15, 1))
    program = Program([gefx.Formula("kurtosis(x) + trend(smooth(x, 4)[9:80])").tree], ["x"])
    together = program(as_cases(cases), n_jobs=2)
    np.testing.assert_array_equal(together, program(as_cases(cases)))
    np.testing.assert_array_equal(together[33], program(as_cases(cases[33:34]))[0])


def test_a_small_job_needs_no_numba_and_gives_the_same_bits():
    text = "kurtosis(x) + autocorr(x) * shape(x, [1, 2, 0, -1, 3, 1, 0, 2, -2], 2) - crossings(diff(x))"
    script = (
        f"import sys, numpy, gefx; X = numpy.random.default_rng(0).normal(size=(30, 120)); "
        f"print(gefx.Formula({text!r})(X).tolist(), 'numba' in sys.modules)"
    )
    import numba  # noqa: F401 (with numba loaded, the compiled path is taken)

    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert (
        printed.strip()
        == f"{gefx.Formula(text)(np.random.default_rng(0).normal(size=(30, 120))).tolist()} False"
    )
