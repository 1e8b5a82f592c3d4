import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import signal, stats

import gefx

PLAIN = {
    "variance(x)": lambda w: w.var(axis=1),
    "troughs(x)": lambda w: [len(signal.argrelmin(row)[0]) for row in w],
    "abs_max(x)": lambda w: np.linalg.norm(w, np.inf, axis=1),
    "max_change(x)": lambda w: np.linalg.norm(np.diff(w), np.inf, axis=1),
}
for k in range(2, 7):
    PLAIN[f"moment(x, {k})"] = lambda w, k=k: stats.moment(w, k, axis=1)
    PLAIN[f"raw_moment(x, {k})"] = lambda w, k=k: (w**k).mean(axis=1)

quarters = st.integers(-12, 12).map(lambda n: n / 4)


@pytest.mark.filterwarnings("ignore:Precision loss")
@given(arrays(float, st.tuples(st.integers(1, 9), st.integers(2, 30)), elements=quarters))
def test_each_agrees_with_numpy_and_scipy(windows):
    for text, plain in PLAIN.items():
        np.testing.assert_allclose(gefx.Formula(text)(windows), plain(windows), 1e-9, 1e-10, err_msg=text)


@pytest.mark.parametrize("text", ["variance(x)", "moment(x, 3)"])
def test_an_offset_costs_no_precision(text):
    windows = np.random.default_rng(0).integers(-9, 9, (5, 21)) / 8
    np.testing.assert_allclose(gefx.Formula(text)(windows + 1e12), PLAIN[text](windows), rtol=1e-10)
    assert gefx.Formula(text)(np.full((1, 21), 0.1)) == 0
