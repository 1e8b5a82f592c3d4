"""The default preset's other primitives and views, against NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal, stats

import gefx
from gefx.registry import lookup

X = np.random.default_rng(0).normal(size=(37, 90))
PATTERN = np.array([1, -2, 0.5, 3, -1, 0, -0.5, -2, 1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("span(x)", np.ptp(X, axis=1)),
        ("peaks(x)", [len(signal.find_peaks(case)[0]) for case in X]),
        ("quantile(x, 0.9)", np.quantile(X, 0.9, axis=1)),
        ("argmax(x[10:])", X[:, 10:].argmax(1)),
        ("argmin(x)", X.argmin(1)),
        ("crossings(x)", np.count_nonzero(np.diff(np.sign(X - X.mean(1, keepdims=True))), axis=1)),
        ("change(x, 6)", np.abs(X[:, 6:] - X[:, :-6]).mean(1)),
        ("change(x[:4], 6)", np.abs(X[:, 3] - X[:, 0])),
        ("rising(x)", (np.diff(X) > 0).mean(1)),
    ],
)
def test_primitives(text, expected):
    np.testing.assert_allclose(gefx.Formula(text)(X), expected)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("diff", (), np.diff(X)),
        ("abs", (), np.abs(X)),
        ("smooth", (3,), ndimage.uniform_filter1d(X, 3, mode="nearest")),
        ("smooth", (12,), ndimage.uniform_filter1d(X, 12, mode="nearest")),
        ("spectrum", (), np.abs(np.fft.rfft(X - X.mean(1, keepdims=True))) / 45),
    ],
)
def test_views(name, arguments, expected):
    np.testing.assert_allclose(lookup("view", name)([X.T.copy()], arguments).T, expected, atol=1e-12)


@given(st.integers(9, 90), st.integers(1, 64), st.sampled_from([0.0, 1e6]))
def test_patterns_slide_along_the_window(points, step, offset):
    fitted = min(step, (points - 1) // 8)
    pieces = sliding_window_view(X[:, :points], 8 * fitted + 1, axis=1)[:, :, ::fitted]

    def values(name, pattern, more=""):
        return gefx.Formula(f"{name}(x[:{points}], {pattern.tolist()}, {step}{more})")(X + offset)

    best = stats.pearsonr(pieces, PATTERN, axis=2)[0].max(1)
    np.testing.assert_allclose(
        values("match", PATTERN + offset), np.sqrt(((pieces - PATTERN) ** 2).mean(2).min(1))
    )
    np.testing.assert_allclose(values("shape", PATTERN), np.sqrt(1 - best), atol=1e-7)
    np.testing.assert_allclose(
        values("share", PATTERN, ", 0.1"), (pieces @ PATTERN > 0.1 * PATTERN @ PATTERN).mean(1)
    )


@pytest.mark.parametrize("call", ["match(x, {}, 3)", "shape(x, {}, 3)", "share(x, {}, 3, 0.5)"])
def test_patterns_are_finite_on_short_and_constant_windows(call):
    for windows in X[:, :2], np.ones((3, 30)):
        assert np.isfinite(gefx.Formula(call.format(PATTERN.tolist()))(windows)).all()
