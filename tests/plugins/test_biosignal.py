from collections import Counter

import numpy as np
import pytest
from scipy import signal, stats

import gefx
from gefx.plugins.biosignal import find_peaks
from gefx.registry.conformance import assert_conforms

X = np.random.default_rng(0).normal(size=(6, 300))


def values(text, X=X):
    return gefx.Formula(text)(X)


def test_the_pack_conforms():
    assert_conforms("biosignal")


@pytest.mark.parametrize(("height", "gap"), [(0, 1), (0.2, 5), (0.4, 20)])
def test_intervals_agree_with_scipys_find_peaks(height, gap):
    found = [signal.find_peaks(x, x.mean() + height * (x.max() - x.mean()), distance=gap)[0] for x in X]
    intervals = list(map(np.diff, found))
    expected = {
        "peak_interval": [one.mean() for one in intervals],
        "interval_std": [one.std(ddof=1) for one in intervals],
        "interval_rmssd": [np.sqrt(np.mean(np.diff(one) ** 2)) for one in intervals],
    }
    for name, wanted in expected.items():
        np.testing.assert_allclose(values(f"{name}(x, {height}, {gap})"), wanted)


def test_flat_tops_count_as_scipy_counts_them():
    for x in np.round(X):
        np.testing.assert_array_equal(find_peaks(x, 1.0), signal.find_peaks(x, 1.0)[0])


def test_too_few_peaks():
    hill = -np.abs(np.arange(21.0)[None] - 10)
    assert values("peak_interval(x, 0, 1)", hill) == 21
    assert values("interval_std(x, 0, 1) + interval_rmssd(x, 0, 1)", hill) == 0


def test_hjorth_parameters():
    sine = 3 * np.sin(0.2 * np.arange(20_000.0))[None] + 1e6
    found = [values(f"hjorth_{name}(x)", sine)[0] for name in ("activity", "mobility", "complexity")]
    np.testing.assert_allclose(found, [4.5, 2 * np.sin(0.1), 1], rtol=1e-3)
    np.testing.assert_allclose(values("hjorth_complexity(x)"), np.sqrt(3) / np.sqrt(2), rtol=0.05)


@pytest.mark.parametrize("points", [64, 65])
def test_spectral_entropy(points):
    power = signal.periodogram(X[:, :points])[1][:, 1:]
    expected = stats.entropy(power, base=power.shape[1], axis=1)
    np.testing.assert_allclose(values(f"spectral_entropy(x[:{points}])"), expected)


def test_permutation_entropy():
    tied = np.round(X * 2)
    orders = [Counter(tuple(np.argsort(x[t : t + 7 : 3], kind="stable")) for t in range(294)) for x in tied]
    expected = [stats.entropy(list(counts.values()), base=6) for counts in orders]
    np.testing.assert_allclose(values("permutation_entropy(x, 3)", tied), expected)


def test_magnitude_ignores_how_the_sensor_is_turned():
    cases = X.reshape(2, 3, 300)
    formula = gefx.Formula("max(magnitude(a, b, c))", channels=["a", "b", "c"])
    turned = stats.special_ortho_group.rvs(3, random_state=0) @ cases
    np.testing.assert_allclose(formula(turned), np.linalg.norm(cases, axis=1).max(axis=1))
