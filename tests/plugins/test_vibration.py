import numpy as np
import pytest
from scipy import signal, stats

import gefx
from gefx.registry import lookup
from gefx.registry.conformance import assert_conforms

RATE = 1000.0


@pytest.fixture(params=[200, 201])
def X(request):
    return np.random.default_rng(0).normal(size=(5, request.param)).cumsum(axis=1) + 3


def values(text, X):
    return gefx.Formula(text, rate=RATE)(X)


def viewed(name, X, *parameters):
    view = lookup("view", name)
    return view([X.T.copy()], view.arguments(parameters, RATE)).T


def test_the_pack_conforms():
    assert_conforms("vibration")


def test_levels(X):
    rms = np.linalg.norm(X, axis=1) / np.sqrt(X.shape[1])
    np.testing.assert_allclose(values("rms(x)", X), rms)
    np.testing.assert_allclose(values("crest_factor(x)", X), np.abs(X).max(axis=1) / rms)


def test_spectral_measures_agree_with_scipys_periodogram(X):
    hertz, power = signal.periodogram(X, RATE, scaling="spectrum")
    band = power[:, (hertz > 42) & (hertz < 333)].sum(axis=1)
    np.testing.assert_allclose(values("band_energy(x, 42, 333)", X + 1e6), band, rtol=1e-6)
    np.testing.assert_allclose(values("band_energy(x, 0, 500)", X), X.var(axis=1))
    assert not values("band_energy(x, 333, 42)", X).any()
    spectra = [stats.rv_discrete(values=(hertz, row / row.sum())) for row in power]
    np.testing.assert_allclose(values("spectral_centroid(x)", X), [one.mean() for one in spectra])
    np.testing.assert_allclose(
        values("spectral_kurtosis(x)", X), [one.stats(moments="k") + 3 for one in spectra]
    )


def test_envelopes_agree_with_scipys_hilbert(X):
    envelope = np.abs(signal.hilbert(signal.detrend(X, type="constant")))
    np.testing.assert_allclose(viewed("hilbert_envelope", X), envelope)
    power = signal.periodogram(envelope, scaling="spectrum")[1]
    np.testing.assert_allclose(viewed("envelope_spectrum", X), np.sqrt(power), atol=1e-12)


def test_tone_is_one_line_of_welchs_spectrum(X):
    hertz, power = signal.welch(X, RATE, nperseg=96, scaling="spectrum")  # 24 cycles of 250 Hz
    np.testing.assert_allclose(values("tone(x, 250)", X), np.sqrt(2 * power[:, hertz == 250][:, 0]))
    assert not values("tone(x, 501) + tone(x, 0)", X).any()


def test_a_modulated_carrier_shows_its_depth_at_its_own_frequency():
    time = np.arange(4000)[None] / RATE
    depth = 0.4 * np.sin(2 * np.pi * 17 * time)
    X = (1 + depth) * np.sin(2 * np.pi * 300 * time) + 5 * np.sin(2 * np.pi * 50 * time)
    np.testing.assert_allclose(viewed("band_envelope", X, 250, 350), 1 + depth, atol=1e-9)
    assert values("tone(band_envelope(x, 250, 350), 17)", X) == pytest.approx(0.4, rel=0.01)
    assert values("tone(band_envelope(x, 250, 350), 21)", X) < 0.01
